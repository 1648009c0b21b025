# Plain PETSc programs, which know nothing of the plugin.
foreach(example poisson cells)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE PETSc::PETSc m)
endforeach()

foreach(example linked sort_keys dense_lu)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE petscopencl)
endforeach()

set(sources elements.c examples/elements.cl)
embed_kernels(sources)
add_executable(elements ${sources})
target_link_libraries(elements PRIVATE petscopencl OpenCL::OpenCL)

# The examples below need more than PETSc's C library. Each is first tried on its own, and is left
# out if that fails, so that none can break the build.
function(add_optional_example name source)
  cmake_parse_arguments(PARSE_ARGV 2 example "" "" "OPTIONS;LIBRARIES")
  try_compile(${name}_builds "${CMAKE_CURRENT_BINARY_DIR}/trial-${name}"
              SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
              COMPILE_DEFINITIONS ${example_OPTIONS} LINK_LIBRARIES ${example_LIBRARIES})
  if(NOT ${name}_builds)
    message(STATUS "Leaving out the example ${source}, which does not build with this PETSc")
    return()
  endif()
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE ${example_OPTIONS})
  target_link_libraries(${name} PRIVATE ${example_LIBRARIES})
endfunction()

include(CheckLanguage)
if(BUILD_TESTING AND EXISTS "${PETSC_PREFIX}/include/petscksp.mod")
  check_language(Fortran)
endif()
if(BUILD_TESTING AND CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  get_filename_component(mpi_directory "${MPI_C_COMPILER}" DIRECTORY)
  find_program(MPI_Fortran_COMPILER mpifort HINTS "${mpi_directory}")
  find_package(MPI QUIET COMPONENTS Fortran)
endif()
if(TARGET MPI::MPI_Fortran)
  # As options, which hides them from CMake's scanner: it never finishes with PETSc 3.24's headers.
  set(folders "${PETSC_PREFIX}/include" ${MPI_Fortran_INCLUDE_DIRS})
  list(TRANSFORM folders PREPEND -I)
  add_optional_example(laplace clients/laplace.F90 OPTIONS -w -ffree-line-length-none ${folders}
                       LIBRARIES ${PETSC_LINK_LIBRARIES} ${MPI_Fortran_LIBRARIES})
endif()

if(HAVE_SLEPC)
  add_optional_example(eigenvalue clients/eigenvalue.c OPTIONS -Wno-error
                       LIBRARIES PkgConfig::SLEPC PETSc::PETSc)
endif()
