# Turns each name.cl into a C array, `const char name_cl[]`.

# A driver sees none of our files, so each `#include "path/from/root.cl"` is resolved here, and its text
# comes before the file's own. Nothing keeps a file from being included twice.
function(read_kernel path result)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" text)
  set(included "")
  while(text MATCHES "#include \"([^\"]+)\"")
    string(REPLACE "${CMAKE_MATCH_0}" "" text "${text}")
    read_kernel("${ROOT}/${CMAKE_MATCH_1}" other)
    string(APPEND included "${other}")
  endwhile()
  set(${result} "${included}\n#line 1 \"${name}\"\n${text}" PARENT_SCOPE)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  get_filename_component(name "${SOURCE}" NAME_WE)
  read_kernel("${SOURCE}" text)
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(WRITE "${OUTPUT}" "const char ${name}_cl[] = {${bytes}0};\n")
  return()
endif()

# Replaces the .cl files in the named list by the C files that are generated from them.
function(embed_kernels list_name)
  set(result "")
  set(every_kernel "${${list_name}}")
  list(FILTER every_kernel INCLUDE REGEX "\\.cl$")
  list(TRANSFORM every_kernel PREPEND "${PROJECT_SOURCE_DIR}/")
  foreach(source IN LISTS ${list_name})
    if(source MATCHES "\\.cl$")
      set(input "${PROJECT_SOURCE_DIR}/${source}")
      set(source "${PROJECT_BINARY_DIR}/embedded/${source}.c")
      add_custom_command(
        OUTPUT "${source}"
        COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DSOURCE=${input}"
                "-DOUTPUT=${source}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS ${every_kernel} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        VERBATIM)
    endif()
    list(APPEND result "${source}")
  endforeach()
  set(${list_name} "${result}" PARENT_SCOPE)
endfunction()
