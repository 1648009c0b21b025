// Builds programs in the background, ahead of their first use.
//
// A builder is a thread that loads binaries from the disk cache, and has a process of its own
// compile what is missing (see builder_process.h). If it cannot have one, it compiles on the
// thread. It touches no queue, no counter and no observer, and reports no failure: whoever then
// needs the program compiles it and meets the failure. There are at most `ocl.settings.builders`.
// With none, and in a forked child, these functions do nothing.
#ifndef OCL_BACKGROUND_H
#define OCL_BACKGROUND_H

#include "kernels/runtime/compile.h"

#include <sched.h>

enum { OCL_MOST_BUILDERS = 32 };

// How much a program is wanted, in rising order.
typedef enum {
  OCL_IF_CACHED,         // it is loaded, but never compiled
  OCL_FOR_THIS_RUN,      // it is compiled if need be, and closing gives it a moment for that
  OCL_FOR_LATER_RUNS_TOO // the next run loads it too, even if this one never takes it
} ocl_demand;

// Asks for the program of a text, whose ocl_cache_key() is `key`. The text is copied, and may be
// NULL for OCL_IF_CACHED. Programs are started in the order in which they were first asked for.
void ocl_background_request(uint64_t key, const char *text, ocl_demand demand);

// Returns whether the program is built, or has been taken. It never waits for a build.
bool ocl_background_is_ready(uint64_t key);

// Hands over a program, after waiting for it if a builder is at work on it. If the build that it
// returns has no program, the caller must compile that, and no builder will.
ocl_build ocl_background_take(uint64_t key);

// Writes the keys that ocl_background_take() was given and those that were asked for with
// OCL_FOR_LATER_RUNS_TOO, at most `room` of them, and returns their count.
size_t ocl_background_used_keys(uint64_t keys[], size_t room);

// Waits until the builders have nothing left to do, however long that takes.
void ocl_background_finish(void);

// Stops the builders, and releases the programs that nobody took. A later request starts them
// again.
void ocl_background_close(void);

// Arranges that exit() stops the builders, and returns whether it will. That works best from the
// main thread, so call it there before another thread makes the first request.
bool ocl_background_watch_for_exit(void);

// Returns the cores on which builders run: those of this process, and those of the one that started
// it. An MPI launcher often binds a rank to one core, but is itself bound only to those of the job.
cpu_set_t ocl_builders_cores(void);

#endif
