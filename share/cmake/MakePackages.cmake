# `cpack` in the build folder makes an archive and, where there are Debian's tools, a package.
set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

# An archive declares no dependencies, so its name says which PETSc it is for.
set(CPACK_PACKAGE_FILE_NAME
    "${PROJECT_NAME}-${PROJECT_VERSION}-petsc${PETSC_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "${PROJECT_NAME}")
set(CPACK_PACKAGE_DESCRIPTION
    "A plugin that adds Mat and Vec types backed by OpenCL kernels, with no rebuild
of PETSc or of the program. This build is for PETSc ${PETSC_VERSION}.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Every driver provides opencl-icd. PoCL comes first as it suits any machine.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
include(CPack)
