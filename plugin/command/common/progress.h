// One line on stderr that rewrites itself while long work goes on.
#ifndef PETSCOPENCL_TOOL_PROGRESS_H
#define PETSCOPENCL_TOOL_PROGRESS_H

#include <stdbool.h>

// It is off at first.
void ProgressEnable(bool is_on);

// Does nothing until the work has lasted a while, or if it has just been called.
__attribute__((format(printf, 1, 2))) void ProgressShow(const char format[], ...);

// Clears the line.
void ProgressEnd(void);

#endif
