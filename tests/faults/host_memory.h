// Finds leaks of host memory. It sees every block of PetscMalloc(), and the blocks that our own
// code takes from the C library. It does not see those of MPI and the drivers, which keep theirs.
#ifndef TESTS_FAULTS_HOST_MEMORY_H
#define TESTS_FAULTS_HOST_MEMORY_H

#include <set>
#include <string>

// Begins to note each block that is allocated. PETSc must have been initialized.
void host_memory_begin();

// Ends that, and returns the places that allocated the blocks which have not been freed. A place
// that called the C library is an address in this program, for `addr2line -f -e fault_tests`.
std::set<std::string> host_memory_end();

#endif
