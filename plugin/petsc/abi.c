#include "plugin/petsc/abi.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/vecimpl.h>

#include <dlfcn.h>

#define REMEDY ". Build petsc-opencl again with PETSC_DIR set to this program's PETSc"

typedef struct {
  int major, minor;
  size_t index_bytes;
  PetscDataType scalar;
} Build;

static const Build ours = {PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, sizeof(PetscInt),
                           PETSC_SCALAR};

enum { TEXT_SIZE = 96 };

static const char *Describe(Build build, char text[TEXT_SIZE]) {
  const char *scalar = build.scalar == PETSC_FLOAT ? "single" : "real";
  (void)snprintf(text, TEXT_SIZE, "PETSc %d.%d (%s scalars, %zu-bit indices)", build.major,
                 build.minor, build.scalar == PETSC_COMPLEX ? "complex" : scalar,
                 8 * build.index_bytes);
  return text;
}

static PetscErrorCode FindRunningBuild(Build *build) {
  // Wide enough for either index size. The rest stays zero, and hosts are little-endian.
  int64_t major = 0, minor = 0;
  PetscInt64 found = 0;
  PetscFunctionBegin;
  PetscCall(PetscGetVersionNumber((void *)&major, (void *)&minor, NULL, NULL));
  build->major = (int)major;
  build->minor = (int)minor;
  PetscCall(PetscDataTypeGetSize(PETSC_INT, &build->index_bytes));
  PetscCall(PetscDataTypeFromString("scalar", &build->scalar, (void *)&found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Options such as GPU support add fields. These two probes follow no pointer that might be wrong.
static PetscErrorCode LayoutsMatch(bool *match) {
  PetscLayout layout;
  VecType type;
  Vec v;
  Mat A;
  PetscFunctionBegin;
  PetscCall(VecCreate(PETSC_COMM_SELF, &v));
  PetscCall(MatCreate(PETSC_COMM_SELF, &A));
  PetscCall(VecGetLayout(v, &layout));
  PetscCall(MatGetVecType(A, &type));
  *match = layout == v->map && type == A->defaultvectype;
  PetscCall(VecDestroy(&v));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckBuild(void) {
  char our_text[TEXT_SIZE], running_text[TEXT_SIZE];
  Build running = {0};
  bool match = false;
  PetscFunctionBegin;
  PetscCall(FindRunningBuild(&running));
  PetscCheck(running.major == ours.major && running.minor == ours.minor &&
                 running.index_bytes == ours.index_bytes && running.scalar == ours.scalar,
             PETSC_COMM_SELF, PETSC_ERR_SUP,
             "petsc-opencl was built for %s, but this program runs %s" REMEDY,
             Describe(ours, our_text), Describe(running, running_text));
  PetscCall(LayoutsMatch(&match));
  PetscCheck(match, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "petsc-opencl was built for %s in " PETSC_DIR ", but this program runs one that is "
             "configured otherwise" REMEDY,
             Describe(ours, our_text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc's macros use the call stack, so none may come before this test.
PetscErrorCode PluginCheckPetsc(void) {
  const bool runs_debugging = dlsym(RTLD_DEFAULT, "petscstack");
  char text[TEXT_SIZE];
  if (runs_debugging == BUILT_WITH_CALL_STACK) return CheckBuild();
  return PetscError(
      PETSC_COMM_SELF, __LINE__, __func__, __FILE__, PETSC_ERR_SUP, PETSC_ERROR_INITIAL,
      "petsc-opencl was built for %s %s debugging, but this program runs one %s it" REMEDY,
      Describe(ours, text), runs_debugging ? "without" : "with",
      runs_debugging ? "with" : "without");
}
