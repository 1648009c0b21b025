// The kinds of rows that are gathered.
#ifndef PETSCOPENCL_GATHER_SOURCES_H
#define PETSCOPENCL_GATHER_SOURCES_H

#include "plugin/takeover/gather/rows.h"

// Each rank's rows of a matrix, or the part of them within or outside its own diagonal block.
typedef enum { PART_WHOLE, PART_DIAGONAL_BLOCKS, PART_OFF_DIAGONAL, MAT_PARTS } MatPart;

typedef struct {
  Mat A; // AIJ or BAIJ; or MAIJ, if the part is the whole
  MatPart part;
} RowsOfMat;

// The source of those rows. Here and below, the description must outlive the source.
RowSource SourceOfMat(const RowsOfMat *description);

// Sequential square matrices, one after the other along the diagonal.
typedef struct {
  PetscLayout layout;
  PetscInt count;
  const Mat *blocks;
} RowsOfBlocks;

// The source of that block diagonal matrix's rows.
RowSource SourceOfBlocks(const RowsOfBlocks *description);

// The matrix that picks entries from a vector: row i has a 1 in the column indices[i], or is empty
// if that is negative.
typedef struct {
  PetscLayout rows, columns;
  const PetscInt *indices;
} RowsOfSelection;

// The source of that matrix's rows.
RowSource SourceOfSelection(const RowsOfSelection *description);

// Collective. Gathers the selection of an index set's entries, from a Vec of the layout `whole`.
PetscErrorCode GatheredSelectionCreate(const Gathering *gathering, IS set, PetscLayout part,
                                       PetscLayout whole, GatheredRows *rows);

#endif
