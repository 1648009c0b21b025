cmake_minimum_required(VERSION 3.20)
project(petsc-opencl VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Gives PETSc programs a GPU through OpenCL")

option(BUILD_TESTING "Build the tests, which need Google Test and a C++ compiler" ON)
option(PETSCOPENCL_WERROR "Treat warnings as errors" OFF)
option(PETSCOPENCL_FUZZ "Build the fuzzer of the file reader; needs Clang" OFF)
option(PETSCOPENCL_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(PETSCOPENCL_CUDA_PEERS "Build the programs that time NVIDIA's libraries; needs nvcc" OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/share/cmake")
include(GNUInstallDirs)
include(EmbedKernels)
include(UsePETSc)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# The build tree has the installed tree's shape, so the command finds its parts in either.
file(RELATIVE_PATH bin_to_libexec "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBEXECDIR}")
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
cmake_path(SET CMAKE_LIBRARY_OUTPUT_DIRECTORY NORMALIZE "${PROJECT_BINARY_DIR}/bin/${bin_to_lib}")

# Before the warnings are set, which nvcc does not take.
if(PETSCOPENCL_CUDA_PEERS)
  add_subdirectory(plugin/command/bench/peers)
endif()

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${PETSCOPENCL_WERROR}>:-Werror>)
if(PETSCOPENCL_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-O1;-g1;-fsanitize=address,undefined>"
                      $<$<COMPILE_LANGUAGE:C>:-fno-sanitize-recover=all>)
  add_link_options(-fsanitize=address,undefined)
endif()
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

# A static library of every C and OpenCL file under the folders, less those that match EXCLUDE.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" EXCLUDE FOLDERS)
  list(TRANSFORM layer_FOLDERS APPEND "/*.c" OUTPUT_VARIABLE c_patterns)
  list(TRANSFORM layer_FOLDERS APPEND "/*.cl" OUTPUT_VARIABLE cl_patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${c_patterns}
       ${cl_patterns})
  if(layer_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${layer_EXCLUDE}")
  endif()
  embed_kernels(sources)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}")
endfunction()

add_layer(ocl_kernels FOLDERS kernels)
target_link_libraries(ocl_kernels PUBLIC OpenCL::OpenCL Threads::Threads m)

add_layer(ocl_plugin FOLDERS mpi plugin EXCLUDE "^plugin/command/")
target_link_libraries(ocl_plugin PUBLIC ocl_kernels PETSc::PETSc ${CMAKE_DL_LIBS})

add_layer(ocl_tool FOLDERS plugin/command EXCLUDE "/main\\.c$|/launcher/")
target_link_libraries(ocl_tool PUBLIC ocl_plugin ZLIB::ZLIB)
target_compile_definitions(ocl_tool PUBLIC PETSCOPENCL_VERSION="${PROJECT_VERSION}")

# PETSc names the entry point after the file, so the file carries no version. It also closes the
# library at finalize, while objects may still point into it.
file(GLOB public_calls CONFIGURE_DEPENDS plugin/api/*.c)
add_library(petscopencl SHARED plugin/package.c ${public_calls})
target_link_libraries(petscopencl PRIVATE ocl_plugin PUBLIC PETSc::PETSc)
target_include_directories(petscopencl INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/plugin>)
target_link_options(petscopencl PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
set_target_properties(petscopencl PROPERTIES PUBLIC_HEADER plugin/petscopencl.h)

add_executable(petsc-opencl-tool plugin/command/main.c)
target_link_libraries(petsc-opencl-tool PRIVATE ocl_tool)
cmake_path(SET libexec NORMALIZE "${PROJECT_BINARY_DIR}/bin/${bin_to_libexec}")
set_target_properties(petsc-opencl-tool PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${libexec}")

add_executable(petsc-opencl plugin/command/launcher/main.c plugin/command/launcher/installed.c plugin/command/launcher/run.c)
add_dependencies(petsc-opencl petsc-opencl-tool petscopencl)
target_include_directories(petsc-opencl PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(
  petsc-opencl PRIVATE LIBRARY_FROM_PROGRAM="${bin_to_lib}/libpetscopencl.so"
                       TOOL_FROM_PROGRAM="${bin_to_libexec}/petsc-opencl-tool")

include(InstallTree)
include(MakePackages)

add_subdirectory(examples)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PETSCOPENCL_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
