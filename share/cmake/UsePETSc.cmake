# Defines PETSc::PETSc: the PETSc that PETSC_DIR and PETSC_ARCH name, as CMake or environment
# variables, or else the one that pkg-config finds; with the MPI that it was built with.
set(PETSC_DIR "$ENV{PETSC_DIR}" CACHE PATH "PETSc's directory")
set(PETSC_ARCH "$ENV{PETSC_ARCH}" CACHE STRING "PETSc's build directory within PETSC_DIR")
find_package(PkgConfig REQUIRED)

set(petsc_module PETSc)
if(PETSC_DIR)
  file(GLOB petsc_module "${PETSC_DIR}/${PETSC_ARCH}/lib/pkgconfig/[Pp][Ee][Tt][Ss]c*.pc")
  if(NOT petsc_module)
    message(FATAL_ERROR "No PETSc.pc in ${PETSC_DIR}/${PETSC_ARCH}/lib/pkgconfig. "
                        "Check PETSC_DIR and PETSC_ARCH.")
  endif()
  list(GET petsc_module 0 petsc_module)
  get_filename_component(petsc_module_directory "${petsc_module}" DIRECTORY)
  get_filename_component(petsc_module "${petsc_module}" NAME_WE)
  set(ENV{PKG_CONFIG_PATH} "${petsc_module_directory}:$ENV{PKG_CONFIG_PATH}")
endif()
pkg_check_modules(PETSC REQUIRED IMPORTED_TARGET "${petsc_module}>=3.18")

# A PETSc that ships or builds its own MPI has the compiler wrapper beside it.
pkg_get_variable(petsc_compiler "${petsc_module}" ccompiler)
if(petsc_compiler MATCHES "mpi[^/]*$")
  find_program(MPI_C_COMPILER "${petsc_compiler}" HINTS "${PETSC_PREFIX}/bin")
  find_program(MPIEXEC_EXECUTABLE mpiexec HINTS "${PETSC_PREFIX}/bin")
endif()
find_package(MPI REQUIRED COMPONENTS C)

add_library(PETSc::PETSc INTERFACE IMPORTED)
target_link_libraries(PETSc::PETSc INTERFACE PkgConfig::PETSC MPI::MPI_C)
target_compile_definitions(PETSc::PETSc INTERFACE OMPI_SKIP_MPICXX=1 MPICH_SKIP_MPICXX=1)
