// A table of named figures, which can be added up over ranks. All that -opencl_view prints is a row
// of one.
#ifndef PETSCOPENCL_REPORT_TALLY_H
#define PETSCOPENCL_REPORT_TALLY_H

#include <stdbool.h>
#include <stddef.h>

// Every moment of a run belongs to one of these.
typedef enum {
  PART_DEVICE,
  PART_TRANSFERS,
  PART_BUILDS,
  PART_HOST,
  PART_PROGRAM,
  PART_REST,
  TIME_PARTS
} TimePart;

// The comments tell what a row's figures are.
typedef enum {
  ROW_WALL,      // seconds
  ROW_PART,      // seconds
  ROW_ITEM,      // seconds, which are some of its part's
  ROW_DEVICE,    // none
  ROW_REMARK,    // none
  ROW_COUNTER,   // the count
  ROW_TRAFFIC,   // uploads, their bytes, downloads and their bytes
  ROW_PLACEMENT, // matrices and vectors
  ROW_HOST_STEP, // applications
  ROW_HOST_WORK  // seconds, objects and their bytes
} RowKind;

enum { ROW_FIGURES = 4, ROW_TEXT_SIZE = 256, MOST_ROWS = 512 };

typedef struct {
  double total, least, most; // over the ranks that have the row
} Figure;

// The first four fields identify it.
typedef struct {
  RowKind kind;
  TimePart part;
  char name[ROW_TEXT_SIZE];
  char note[ROW_TEXT_SIZE];       // why it is so; may be empty
  char change[2 * ROW_TEXT_SIZE]; // what would move it; empty if we know of nothing
  int ranks;                      // 0 until it is merged
  Figure figures[ROW_FIGURES];
} Row;

typedef struct {
  size_t count;
  Row rows[MOST_ROWS];
} Tally;

// The row that the model identifies. It is added, with zeros, if there is none, and is NULL if the
// tally is full. It takes the model's change, unless it has ever been given none: what cannot help
// one rank or one solver is not advised for the others of that name.
Row *TallyFind(Tally *tally, const Row *model);

// The first row of that kind and name, or NULL.
const Row *TallyLookUp(const Tally *tally, RowKind kind, const char name[]);

// Adds the totals of one rank's rows to those of the ranks before it.
void TallyMerge(Tally *sum, const Tally *of_rank);

// Puts the items and the host's work in the order of their seconds, the most first.
void TallySort(Tally *tally);

// Runs the statement that follows for each row of that kind.
#define FOR_EACH_ROW(row, tally, of_kind)                                                          \
  for (const Row *row = (tally)->rows; row < (tally)->rows + (tally)->count; row++)                \
    if (row->kind == (of_kind))

#endif
