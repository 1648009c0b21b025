if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "PETSCOPENCL_FUZZ needs libFuzzer; configure a new folder with CC=clang.")
endif()

# The reader is compiled again here, so that nothing else is instrumented.
set(reader amgx.c archive.c column.c decimal.c foreign.c hypre.c input.c lines.c matrix_market.c
           petsc_binary.c source.c words.c)
list(TRANSFORM reader PREPEND "${PROJECT_SOURCE_DIR}/plugin/command/files/")
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_executable(fuzz_reader reader.c ${reader})
target_include_directories(fuzz_reader PRIVATE "${PROJECT_SOURCE_DIR}" ${OpenCL_INCLUDE_DIRS})
target_compile_options(fuzz_reader PRIVATE -g -O1 ${sanitizers})
target_link_options(fuzz_reader PRIVATE ${sanitizers})
target_link_libraries(fuzz_reader PRIVATE PETSc::PETSc ZLIB::ZLIB m)
