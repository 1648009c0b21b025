// The facts about a system that tell why a solve of it went wrong.
#ifndef PETSCOPENCL_TOOL_SURVEY_H
#define PETSCOPENCL_TOOL_SURVEY_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// An entry that is stored as zero counts as absent.
typedef struct {
  PetscInt rows, block_size;
  PetscInt empty_row, zero_diagonal_row; // the first of each, counted from 1, or 0 if there is none
  bool has_lower, has_upper;
  bool rows_sum_to_zero; // each of them, up to rounding
  bool has_positive_diagonal, has_negative_diagonal;
  bool is_symmetric, is_hermitian; // as far as one product with a random vector shows
  PetscReal largest_in_matrix, largest_in_right_side; // magnitudes
} Survey;

// Surveys a square stock matrix and its right-hand side, alike on every rank. Collective.
PetscErrorCode SurveySystem(Mat A, Vec b, Survey *survey);

#endif
