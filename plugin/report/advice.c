#include "plugin/report/advice.h"

#include <string.h>

// By the start of the operation's name. The first that matches counts.
static const struct {
  const char *operation, *cause;
} causes[] = {
    {"MatSolve", "the factor is on the host"},
    {"MatSOR", "the matrix is not AIJ on the device, is too serial for it, or has a zero on its "
               "diagonal"},
    {"PCApply", "this step of the preconditioner runs on the host"},
    {"MatMult", "the matrix is not on the device"},
    {"MatProduct", "only AB, AtB and PtAP of two matrices on the device, and their products with a "
                   "dense one, have kernels; naming an algorithm also keeps a product on the host"},
    {"MatAXPY",
     "the two have one pattern, for which the host is faster, or X is not on the device"},
    {"VecScatter", "the other vector, or the target's next reader, is on the host"},
    {"", "it works on the host's array"}};

const char *HostWorkAdvice(const HostWork *work, bool is_under_takeover) {
  if (work->reason == HOST_OPEN_ARRAY)
    return "copied a vector whose array is placed, not yet restored, or shared with another object";
  if (work->reason == HOST_OPEN_MATRIX)
    return "uploaded a matrix again, whose values the program can change at any time: it wraps an "
           "array, or a pointer to them has not been restored";
  if (work->reason == HOST_STOCK_VECTOR)
    return is_under_takeover
               ? "copied a vector that has ghosts or the program's array, or is below "
                 "-opencl_min_size"
               : "copied a vector that is not of type opencl";
  size_t i = 0;
  while (strncmp(work->operation, causes[i].operation, strlen(causes[i].operation)) != 0) i++;
  return causes[i].cause;
}
