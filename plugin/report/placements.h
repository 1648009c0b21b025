// The record, for -opencl_view, of where objects were placed and why.
#ifndef PETSCOPENCL_REPORT_PLACEMENTS_H
#define PETSCOPENCL_REPORT_PLACEMENTS_H

#include <stdbool.h>
#include <stddef.h>

enum { PLACEMENT_TEXT_SIZE = 160 };

typedef struct {
  char text[PLACEMENT_TEXT_SIZE]; // the place and the reason
  size_t matrices, vectors;
} PlacementCount;

// Counts one object under the text.
void PlacementCountAdd(const char text[], bool is_matrix);

// The counts, in the order in which their texts first came. They stay this file's.
const PlacementCount *PlacementCountList(size_t *count);

// Empties the record.
void PlacementCountsClear(void);

#endif
