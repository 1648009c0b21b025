#ifndef PETSCOPENCL_LAUNCHER_RUN_H
#define PETSCOPENCL_LAUNCHER_RUN_H

// Executes argv[0] with the plugin and -opencl_takeover in its PETSC_OPTIONS. It starts no MPI, so
// it works under any launcher. It returns only if it fails, with the status to exit with.
int RunUnderPlugin(char **argv);

#endif
