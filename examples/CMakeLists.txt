# A plain PETSc program, which knows nothing of the plugin.
add_executable(poisson poisson.c)
target_link_libraries(poisson PRIVATE PETSc::PETSc m)

foreach(example linked sort_keys dense_lu)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE petscopencl)
endforeach()

set(sources elements.c examples/elements.cl)
embed_kernels(sources)
add_executable(elements ${sources})
target_link_libraries(elements PRIVATE petscopencl OpenCL::OpenCL)

# Clients that are built where this PETSc has them.
include(CheckLanguage)
if(BUILD_TESTING AND EXISTS "${PETSC_PREFIX}/include/petscksp.mod")
  check_language(Fortran)
endif()
if(BUILD_TESTING AND CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  get_filename_component(mpi_directory "${MPI_C_COMPILER}" DIRECTORY)
  find_program(MPI_Fortran_COMPILER mpifort HINTS "${mpi_directory}")
  find_package(MPI QUIET COMPONENTS Fortran)
  # Only the compiler that wrote a module can read it.
  include(CheckSourceCompiles)
  set(CMAKE_REQUIRED_INCLUDES "${PETSC_PREFIX}/include")
  check_source_compiles(Fortran "program p\nuse petsckspdef\nend program" reads_petsc_modules
                        SRC_EXT F90)
endif()
if(TARGET MPI::MPI_Fortran AND reads_petsc_modules)
  add_executable(laplace clients/laplace.F90)
  # As options, which hides them from CMake's scanner: it never finishes with PETSc 3.24's headers.
  set(folders "${PETSC_PREFIX}/include" ${MPI_Fortran_INCLUDE_DIRS})
  list(TRANSFORM folders PREPEND -I)
  target_compile_options(laplace PRIVATE -w -ffree-line-length-none ${folders})
  target_link_libraries(laplace PRIVATE ${PETSC_LINK_LIBRARIES} ${MPI_Fortran_LIBRARIES})
endif()

# SLEPc's pkg-config file names no particular PETSc, so it goes with the default one only.
if(NOT PETSC_DIR)
  pkg_check_modules(SLEPC QUIET IMPORTED_TARGET slepc)
endif()
if(SLEPC_FOUND)
  add_executable(eigenvalue clients/eigenvalue.c)
  target_link_libraries(eigenvalue PRIVATE PkgConfig::SLEPC PETSc::PETSc)
endif()
