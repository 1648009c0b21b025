// Linear elasticity on a cube of trilinear elements that is clamped on one face, with a ball in its
// middle that is a thousand times softer.
#ifndef PETSCOPENCL_PROBLEMS_ELASTICITY_H
#define PETSCOPENCL_PROBLEMS_ELASTICITY_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

enum { ELEMENT_UNKNOWNS = 24, LONGEST_ELASTIC_ROW = 81 };

typedef struct {
  PetscInt side;
  double element[ELEMENT_UNKNOWNS][ELEMENT_UNKNOWNS];
} ElasticCube;

// Sets up a cube with `side` nodes along an edge, and computes the stiffness matrix of one element.
// The cube owns no memory.
void ElasticCubeInit(PetscInt side, ElasticCube *cube);

// Writes one row of the cube's matrix into arrays with room for LONGEST_ELASTIC_ROW entries, and
// returns its length.
PetscInt ElasticCubeRow(const ElasticCube *cube, PetscInt row, PetscInt columns[],
                        PetscScalar values[]);

// Gives the cube's matrix the rigid body modes as its near null space. Collective on the matrix.
PetscErrorCode ElasticCubeSetModes(const ElasticCube *cube, Mat A);

#endif
