#ifndef PETSCOPENCL_PROBLEMS_ELASTICITY_H
#define PETSCOPENCL_PROBLEMS_ELASTICITY_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Linear elasticity on a cube of trilinear elements that is clamped on one face, with a ball in its
// middle that is a thousand times softer. It has `side` nodes along an edge.
enum { ELEMENT_UNKNOWNS = 24, LONGEST_ELASTIC_ROW = 81 };

typedef struct {
  PetscInt side;
  double element[ELEMENT_UNKNOWNS][ELEMENT_UNKNOWNS];
} ElasticCube;

void ElasticCubeInit(PetscInt side, ElasticCube *cube);
// Returns the row's length.
PetscInt ElasticCubeRow(const ElasticCube *cube, PetscInt row, PetscInt columns[],
                        PetscScalar values[]);
// Gives its matrix the rigid body modes.
PetscErrorCode ElasticCubeSetModes(const ElasticCube *cube, Mat A);

#endif
