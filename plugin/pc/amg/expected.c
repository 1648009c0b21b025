#include "plugin/pc/amg/expected.h"

#include "kernels/runtime/program.h"
#include "plugin/options.h"
#include "plugin/residency/device.h"

// The set-ups that need a program: those with no near null space, and those with rigid body modes.
enum { PLAIN = 1, MODES = 2 };

// A test writes this file from real solves, and fails when it is out of date. See docs/testing.md.
// The rows are in the order of first use.
#define PROGRAM(kinds, file, group, defines) extern const char file[];
#include "plugin/pc/amg/expected.inc"
#undef PROGRAM

static const struct {
  unsigned kinds;
  ocl_kernel kernel;
} programs[] = {
#define PROGRAM(kinds, file, items, lines)                                                         \
  {kinds, {.source = (file), .defines = (lines), .group = (items)}},
#include "plugin/pc/amg/expected.inc"
};

static ocl_status Request(unsigned kind) {
  static unsigned requested; // asking again would cost each set-up the hashes of all the texts
  uint64_t key = 0;
  if (!ocl.settings.builders || !ocl.can.gpu_shaped || requested & kind) return OCL_OK;
  requested |= kind;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(programs); i++)
    if (programs[i].kinds & kind)
      OCL_TRY(ocl_kernel_prepare(&programs[i].kernel, ocl_group_of(&programs[i].kernel),
                                 OCL_FOR_THIS_RUN, &key));
  return OCL_OK;
}

PetscErrorCode AMGExpectPrograms(bool has_modes) {
  PetscFunctionBegin;
  PetscCallOpenCL(Request(has_modes ? MODES : PLAIN));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status RequestPlain(void) {
  return Request(PLAIN);
}

PetscErrorCode AMGExpectProgramsEarly(void) {
  return PluginDeviceRequestPrograms(RequestPlain);
}

// The whole text holds the option with any prefix, and reading it marks no option as used.
// -opencl_replace_amg counts too: whoever gives it expects a multigrid, which code may name.
PetscErrorCode AMGExpectProgramsIfOptionsAsk(void) {
  char *options = NULL;
  PetscFunctionBegin;
  PetscCall(PetscOptionsGetAll(NULL, &options));
  const bool asks = PluginOptionsGet()->replaces_amg || strstr(options, "pc_type amgopencl");
  PetscCall(PetscFree(options));
  if (asks) PetscCall(AMGExpectProgramsEarly());
  PetscFunctionReturn(PETSC_SUCCESS);
}
