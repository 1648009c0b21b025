#include "plugin/command/common/progress.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>

static const double seconds_between = 0.25;
static const char clear_line[] = "\r\033[K";

static bool is_enabled, is_showing;
static double due; // 0 before the work's first report

void ProgressEnable(bool is_on) {
  is_enabled = is_on;
}

void ProgressShow(const char format[], ...) {
  if (!is_enabled || MPI_Wtime() < due) return;
  const bool is_first = due == 0;
  due = MPI_Wtime() + seconds_between;
  if (is_first) return;
  va_list arguments;
  va_start(arguments, format);
  (void)fputs(clear_line, stderr);
  (void)vfprintf(stderr, format, arguments);
  va_end(arguments);
  is_showing = true;
}

void ProgressEnd(void) {
  if (is_showing) (void)fputs(clear_line, stderr);
  is_showing = false;
  due = 0;
}
