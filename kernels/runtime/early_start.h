// Starting a GPU's driver and creating a context take about half a second, and building programs
// may take longer. A thread can begin that while the program does something else. Until the thread
// has been awaited, nobody else may call OpenCL or use `ocl`, except to ask ocl_is_open().
#ifndef OCL_EARLY_START_H
#define OCL_EARLY_START_H

// Runs `work` on that thread. A process may call this once. If there can be no thread, the work is
// left undone.
void ocl_start_early(void (*work)(void));

// Waits for the thread, if there is one.
void ocl_await_early_start(void);

#endif
