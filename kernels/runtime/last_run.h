// An executable is likely to use the programs that it used in its last run. The disk cache keeps
// their keys, so that the builders can load them as soon as there is a context. Without builders or
// a cache, these functions do nothing.
#ifndef OCL_LAST_RUN_H
#define OCL_LAST_RUN_H

// Asks the background to load those programs. ocl_open_context() calls it.
void ocl_last_run_preload(void);

// Stores this run's keys for the next. ocl_close() calls it.
void ocl_last_run_store(void);

#endif
