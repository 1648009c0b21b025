#ifndef PETSCOPENCL_SYMBOLS_H
#define PETSCOPENCL_SYMBOLS_H

// The name of the function that PETSc's library exports and that holds this address, or NULL.
const char *PetscsNameAt(void *address);

#endif
