# Turns each name.cl into a C array, `const char name_cl[]`.
if(CMAKE_SCRIPT_MODE_FILE)
  get_filename_component(name "${SOURCE}" NAME_WE)
  file(READ "${SOURCE}" text)
  string(HEX "\n#line 1 \"${name}.cl\"\n${text}" bytes)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(WRITE "${OUTPUT}" "const char ${name}_cl[] = {${bytes}0};\n")
  return()
endif()

# Replaces the .cl files in the named list by the C files that are generated from them.
function(embed_kernels list_name)
  set(result "")
  foreach(source IN LISTS ${list_name})
    if(source MATCHES "\\.cl$")
      set(input "${PROJECT_SOURCE_DIR}/${source}")
      set(source "${PROJECT_BINARY_DIR}/embedded/${source}.c")
      add_custom_command(
        OUTPUT "${source}"
        COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${input}" "-DOUTPUT=${source}" -P
                "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS "${input}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        VERBATIM)
    endif()
    list(APPEND result "${source}")
  endforeach()
  set(${list_name} "${result}" PARENT_SCOPE)
endfunction()
