#include "kernels/runtime/background.h"

#include "kernels/runtime/build_lock.h"
#include "kernels/runtime/builder_process.h"
#include "kernels/runtime/early_start.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// A process that has been idle for so long gives its memory on the device back.
enum { IDLE_MILLISECONDS = 1000, CLOSING_MILLISECONDS = 1500, EXIT_MILLISECONDS = 20000 };
enum { MOST_JOBS = 2048, MOST_LOADERS = 2 };

typedef enum { TO_LOAD, NOT_CACHED, UNDER_WAY, BUILT, FAILED, TAKEN } job_state;

typedef struct {
  uint64_t key;
  char *text; // from when it is more than OCL_IF_CACHED
  ocl_demand demand;
  job_state state;
  ocl_build build;
} job;

typedef struct {
  pthread_t thread;
  int connection; // to its process, or OCL_NO_PROCESS
} builder;

// The mutex guards `shared`, and is never held during a call of the driver.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct {
  int job_count, builder_count;
  int loading, starting; // builders that load a binary, and that wait for their process to start
  int idle_processes;
  bool is_stopping, lacks_processes;
  builder builders[OCL_MOST_BUILDERS];
} shared;
static job jobs[MOST_JOBS];

static bool is_off(void) {
  return !ocl.settings.builders || ocl_is_forked_child();
}

static struct timespec after(size_t milliseconds) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  const long nanoseconds = time.tv_nsec + (long)milliseconds * 1000000;
  return (struct timespec){.tv_sec = time.tv_sec + nanoseconds / 1000000000,
                           .tv_nsec = nanoseconds % 1000000000};
}

static job *find(uint64_t key) {
  for (job *each = jobs; each < jobs + shared.job_count; each++)
    if (each->key == key) return each;
  return NULL;
}

static job *find_or_add(uint64_t key) {
  job *found = find(key);
  if (found || shared.job_count == MOST_JOBS) return found;
  jobs[shared.job_count] = (job){.key = key, .state = TO_LOAD};
  return &jobs[shared.job_count++];
}

static bool awaits_compiler(const job *each) {
  return each->state == NOT_CACHED && each->text;
}

static bool has_unfinished(ocl_demand least) {
  for (const job *each = jobs; each < jobs + shared.job_count; each++)
    if (each->demand >= least &&
        (each->state == TO_LOAD || each->state == UNDER_WAY || awaits_compiler(each)))
      return true;
  return false;
}

static void end_job(job *own, job_state failure, ocl_build build) {
  own->build = build;
  own->state = build.program ? BUILT : failure;
  pthread_cond_broadcast(&changed);
}

// load_one(), start_process() and compile_one() are called with the mutex held. Each returns
// whether it found something to do.
static bool load_one(void) {
  job *own = jobs;
  while (own < jobs + shared.job_count && own->state != TO_LOAD) own++;
  if (own == jobs + shared.job_count || shared.loading >= MOST_LOADERS) return false;
  own->state = UNDER_WAY;
  shared.loading++;
  pthread_mutex_unlock(&mutex);
  const ocl_build build = {.program = ocl_load_cached(own->key)};
  pthread_mutex_lock(&mutex);
  shared.loading--;
  end_job(own, NOT_CACHED, build);
  return true;
}

// A process takes longer to start than a program to compile, so the builder holds no job meanwhile.
static bool start_process(builder *self) {
  int waiting = 0;
  for (int i = 0; i < shared.job_count; i++) waiting += awaits_compiler(&jobs[i]);
  if (self->connection != OCL_NO_PROCESS || shared.lacks_processes ||
      waiting <= shared.starting + shared.idle_processes)
    return false;
  shared.starting++;
  pthread_mutex_unlock(&mutex);
  const int connection = ocl_builder_process_start();
  pthread_mutex_lock(&mutex);
  self->connection = connection;
  bool has_started = connection != OCL_NO_PROCESS && !shared.is_stopping;
  pthread_mutex_unlock(&mutex);
  has_started = has_started && ocl_builder_process_await_start(connection);
  pthread_mutex_lock(&mutex);
  shared.starting--;
  if (has_started) return true;
  ocl_builder_process_dismiss(&self->connection);
  shared.lacks_processes = true;
  pthread_cond_broadcast(&changed);
  return true;
}

// Ranks ask for the same programs in the same order. They share the work by passing over what
// another is compiling.
static job *next_to_compile(void) {
  job *first = NULL;
  for (job *each = jobs; each < jobs + shared.job_count; each++) {
    if (!awaits_compiler(each)) continue;
    if (!ocl_build_lock_is_held(each->key)) return each;
    if (!first) first = each;
  }
  return first;
}

static bool compile_one(builder *self) {
  const bool has_process = self->connection != OCL_NO_PROCESS;
  job *own = has_process || shared.lacks_processes ? next_to_compile() : NULL;
  if (!own) return false;
  ocl_build build = {0};
  bool has_answered = true;
  own->state = UNDER_WAY;
  pthread_mutex_unlock(&mutex);
  if (has_process)
    has_answered = ocl_builder_process_compile(self->connection, own->text, &build);
  else
    (void)ocl_compile("of a builder", own->text, &build);
  pthread_mutex_lock(&mutex);
  if (!has_answered) ocl_builder_process_dismiss(&self->connection);
  end_job(own, FAILED, build);
  return true;
}

static void rest(builder *self) {
  const struct timespec limit = after(IDLE_MILLISECONDS);
  if (self->connection == OCL_NO_PROCESS) {
    pthread_cond_wait(&changed, &mutex);
    return;
  }
  shared.idle_processes++;
  if (pthread_cond_timedwait(&changed, &mutex, &limit) == ETIMEDOUT)
    ocl_builder_process_dismiss(&self->connection);
  shared.idle_processes--;
}

cpu_set_t ocl_builders_cores(void) {
  cpu_set_t own, parents;
  CPU_ZERO(&own);
  (void)sched_getaffinity(0, sizeof own, &own);
  if (sched_getaffinity(getppid(), sizeof parents, &parents) == 0) CPU_OR(&own, &own, &parents);
  return own;
}

static void *work(void *argument) {
  builder *self = argument;
  const cpu_set_t cores = ocl_builders_cores();
  (void)sched_setaffinity(0, sizeof cores, &cores);
  pthread_mutex_lock(&mutex);
  while (!shared.is_stopping)
    if (!load_one() && !start_process(self) && !compile_one(self)) rest(self);
  ocl_builder_process_dismiss(&self->connection);
  pthread_mutex_unlock(&mutex);
  return NULL;
}

// It waits for a call of the driver on a builder's thread, but not for a builder's process. `limit`
// may be NULL.
static void stop_builders(const struct timespec *limit) {
  if (ocl_is_forked_child()) return;
  pthread_mutex_lock(&mutex);
  shared.is_stopping = true;
  for (int i = 0; i < shared.builder_count; i++)
    ocl_builder_process_interrupt(shared.builders[i].connection);
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
  for (; shared.builder_count > 0; shared.builder_count--) {
    const pthread_t last = shared.builders[shared.builder_count - 1].thread;
    if (limit ? pthread_timedjoin_np(last, NULL, limit) : pthread_join(last, NULL)) return;
  }
  shared.is_stopping = shared.lacks_processes = false;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier)

// A signal's handler may exit from within the driver, with a lock for which a builder waits.
static void stop_at_exit(void) {
  ocl_await_early_start(); // which could add builders
  const struct timespec limit = after(EXIT_MILLISECONDS);
  stop_builders(&limit);
}

static void stop_with_main_thread(void *unused) {
  (void)unused;
  stop_at_exit();
}

// A program that exits with the device open must not tear down a driver in which a builder runs. A
// driver adds exit handlers as it goes, which would run before ours. But glibc's exit() begins with
// the destructors of the calling thread.
bool ocl_background_watch_for_exit(void) {
  static bool is_watching;
  if (is_watching) return true;
  if (__cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
    __cxa_thread_atexit_impl(stop_with_main_thread, NULL, &__dso_handle);
  return is_watching = atexit(stop_at_exit) == 0;
}

// The program's signals must go to its own threads.
static void add_builder(void) {
  if (shared.builder_count >= ocl.settings.builders || !ocl_background_watch_for_exit()) return;
  builder *fresh = &shared.builders[shared.builder_count];
  sigset_t all, before;
  sigfillset(&all);
  fresh->connection = OCL_NO_PROCESS;
  pthread_sigmask(SIG_SETMASK, &all, &before);
  shared.builder_count += pthread_create(&fresh->thread, NULL, work, fresh) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ocl_background_request(uint64_t key, const char *text, ocl_demand demand) {
  if (is_off()) return;
  pthread_mutex_lock(&mutex);
  job *wanted = find_or_add(key);
  if (wanted && demand > wanted->demand) wanted->demand = demand;
  if (wanted && wanted->state <= UNDER_WAY) {
    if (demand > OCL_IF_CACHED && !wanted->text) wanted->text = strdup(text);
    add_builder();
    pthread_cond_broadcast(&changed);
  }
  pthread_mutex_unlock(&mutex);
}

bool ocl_background_is_ready(uint64_t key) {
  if (is_off()) return false;
  pthread_mutex_lock(&mutex);
  const job *found = find(key);
  const bool is_ready = found && (found->state == BUILT || found->state == TAKEN);
  pthread_mutex_unlock(&mutex);
  return is_ready;
}

ocl_build ocl_background_take(uint64_t key) {
  ocl_build build = {0};
  if (is_off()) return build;
  pthread_mutex_lock(&mutex);
  job *wanted = find_or_add(key);
  while (wanted && wanted->state == UNDER_WAY) pthread_cond_wait(&changed, &mutex);
  if (wanted) {
    build = wanted->build;
    free(wanted->text);
    *wanted = (job){.key = key, .state = TAKEN};
  }
  pthread_mutex_unlock(&mutex);
  return build;
}

size_t ocl_background_used_keys(uint64_t keys[], size_t room) {
  size_t count = 0;
  if (is_off()) return 0;
  pthread_mutex_lock(&mutex);
  for (const job *each = jobs; each < jobs + shared.job_count && count < room; each++)
    if (each->state == TAKEN || each->demand == OCL_FOR_LATER_RUNS_TOO) keys[count++] = each->key;
  pthread_mutex_unlock(&mutex);
  return count;
}

void ocl_background_finish(void) {
  if (is_off()) return;
  pthread_mutex_lock(&mutex);
  while (shared.builder_count && has_unfinished(OCL_IF_CACHED)) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

// A short run would otherwise end before all that it asked for is built, and each run after it
// would start builders again.
static void finish_for_later_runs(void) {
  const struct timespec limit = after(CLOSING_MILLISECONDS);
  pthread_mutex_lock(&mutex);
  for (job *each = jobs; each < jobs + shared.job_count; each++)
    if (each->demand == OCL_IF_CACHED && each->state < UNDER_WAY) each->state = FAILED;
  while (shared.builder_count && has_unfinished(OCL_FOR_THIS_RUN))
    if (pthread_cond_timedwait(&changed, &mutex, &limit) == ETIMEDOUT) break;
  pthread_mutex_unlock(&mutex);
}

// A forked child leaves all as it is, since a builder may have been changing it.
void ocl_background_close(void) {
  if (ocl_is_forked_child()) return;
  if (ocl.settings.cache_directory && ocl.failure == OCL_OK) finish_for_later_runs();
  stop_builders(NULL);
  for (const job *each = jobs; each < jobs + shared.job_count; each++) {
    if (each->build.program) OCL_CLEAN_UP(clReleaseProgram, each->build.program);
    free(each->text);
  }
  shared.job_count = 0;
}
