#ifndef PETSCOPENCL_LAUNCHER_RUN_H
#define PETSCOPENCL_LAUNCHER_RUN_H

// Executes argv[0] with the plugin, -opencl_takeover and a copy of its -opencl_* arguments in its
// PETSC_OPTIONS. It starts no MPI, so it works under any launcher. It returns only if it fails,
// with the status to exit with.
int RunUnderPlugin(char **argv);

#endif
