# Sets HAVE_SLEPC, and defines PkgConfig::SLEPC, if there is a SLEPc for the PETSc that we use.

# SLEPc's pkg-config file goes with any PETSc, but its library works only with the one that its
# header names. With another, a program might link, and would then load both.
function(find_petsc_of_slepc result)
  set(header "${SLEPC_PREFIX}/include/slepcconf.h")
  if(EXISTS "${header}")
    file(READ "${header}" settings)
    string(REGEX MATCH "SLEPC_PETSC_DIR \"([^\"]*)\"" line "${settings}")
    set(directory "${CMAKE_MATCH_1}")
    string(REGEX MATCH "SLEPC_PETSC_ARCH \"([^\"]*)\"" line "${settings}")
    file(REAL_PATH "${directory}/${CMAKE_MATCH_1}" prefix)
    set(${result} "${prefix}" PARENT_SCOPE)
  endif()
endfunction()

set(SLEPC_DIR "$ENV{SLEPC_DIR}" CACHE PATH "SLEPc's directory, unless pkg-config finds it")
if(SLEPC_DIR)
  set(ENV{PKG_CONFIG_PATH} "${SLEPC_DIR}/${PETSC_ARCH}/lib/pkgconfig:$ENV{PKG_CONFIG_PATH}")
endif()
pkg_check_modules(SLEPC QUIET IMPORTED_TARGET slepc)
find_petsc_of_slepc(petsc_of_slepc)
file(REAL_PATH "${PETSC_PREFIX}" our_petsc)
if(SLEPC_FOUND AND petsc_of_slepc STREQUAL our_petsc)
  set(HAVE_SLEPC ON)
else()
  set(HAVE_SLEPC OFF)
  message(STATUS "No SLEPc for this PETSc was found, so eigensolvers keep their basis on the host")
endif()
