// One line on stderr that rewrites itself while long work goes on. Nothing here is collective.
#ifndef PETSCOPENCL_TOOL_PROGRESS_H
#define PETSCOPENCL_TOOL_PROGRESS_H

#include <stdbool.h>

// Turns the line on or off for this rank. It is off at first.
void ProgressEnable(bool is_on);

// Rewrites the line, with the arguments of printf(). It does nothing until the work has lasted a
// quarter of a second, and then shows at most four lines a second.
__attribute__((format(printf, 1, 2))) void ProgressShow(const char format[], ...);

// Clears the line, when the work has ended.
void ProgressEnd(void);

#endif
