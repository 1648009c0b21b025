#include "plugin/takeover/eigen/library.h"

#include <dlfcn.h>

static void *library, *base_address;

void *SlepcLibrarySymbol(const char name[]) {
  return dlsym(library, name);
}

// A library that is linked statically, or that Python has loaded for itself, is not among the
// process's global symbols. A static one has no handle either.
PetscErrorCode SlepcLibraryFind(PetscObject eps, bool *is_usable) {
  PetscInt major = 0, minor = 0;
  Dl_info found;
  PetscFunctionBegin;
  if (!library && dladdr((void *)eps->bops->destroy, &found)) {
    library = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    base_address = found.dli_fbase;
  }
  if (library && SLEPC(SlepcGetVersionNumber))
    PetscCall(SLEPC(SlepcGetVersionNumber)(&major, &minor, NULL, NULL));
  *is_usable = major == SLEPC_VERSION_MAJOR && minor == SLEPC_VERSION_MINOR;
  if (!*is_usable)
    PetscCall(PetscInfo(NULL,
                        "petsc-opencl: eigensolvers keep their basis on the host, as the plugin "
                        "was built for a shared library of SLEPc %d.%d\n",
                        SLEPC_VERSION_MAJOR, SLEPC_VERSION_MINOR));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool SlepcLibraryExports(void *function) {
  Dl_info found;
  return dladdr(function, &found) && found.dli_fbase == base_address && found.dli_saddr == function;
}
