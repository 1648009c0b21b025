#include "plugin/command/problems/elasticity.h"

#include "plugin/vec/create.h"

#include <math.h>

enum { AXES = 3, CORNERS = 8 };

// Lamé's two constants are equal if Young's modulus is 1 and Poisson's ratio 1/4.
static const double lame = 0.4, softness = 1e-3, ball_radius = 0.25;

static int Bit(int corner, int axis) {
  return corner >> axis & 1;
}

// Integrates the product of two derivatives over a unit cube: that of corner a's shape function
// along one axis, and that of corner b's along another.
static double Integral(int a, int along_a, int b, int along_b) {
  double product = 1;
  for (int axis = 0; axis < AXES; axis++) {
    const double slope_a = 2 * Bit(a, axis) - 1, slope_b = 2 * Bit(b, axis) - 1;
    if (axis == along_a)
      product *= axis == along_b ? slope_a * slope_b : slope_a / 2;
    else if (axis == along_b)
      product *= slope_b / 2;
    else
      product *= slope_a == slope_b ? 1.0 / 3 : 1.0 / 6;
  }
  return product;
}

void ElasticCubeInit(PetscInt side, ElasticCube *cube) {
  cube->side = side;
  for (int row = 0; row < ELEMENT_UNKNOWNS; row++)
    for (int column = 0; column < ELEMENT_UNKNOWNS; column++) {
      const int a = row / AXES, i = row % AXES, b = column / AXES, j = column % AXES;
      double entry = Integral(a, i, b, j) + Integral(a, j, b, i);
      for (int k = 0; i == j && k < AXES; k++) entry += Integral(a, k, b, k);
      cube->element[row][column] = lame * entry;
    }
}

static void Locate(PetscInt side, PetscInt node, PetscInt at[AXES]) {
  for (int axis = 0; axis < AXES; axis++, node /= side) at[axis] = node % side;
}

// Returns Young's modulus in the element that has the node at `corner`, or 0 if there is no such
// element.
static double Stiffness(PetscInt side, const PetscInt at[AXES], int corner) {
  double square = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const PetscInt first = at[axis] - Bit(corner, axis);
    if (first < 0 || first >= side - 1) return 0;
    square += pow(((double)first + 0.5) / (double)(side - 1) - 0.5, 2);
  }
  return square < ball_radius * ball_radius ? softness : 1;
}

// Sums one row over the elements around a node. The results are indexed by the neighbour's place in
// the 3 x 3 x 3 box around the node, and then by its unknown.
static void AddElements(const ElasticCube *cube, const PetscInt at[AXES], int unknown,
                        double sums[LONGEST_ELASTIC_ROW], bool is_there[LONGEST_ELASTIC_ROW]) {
  for (int a = 0; a < CORNERS; a++) {
    const double stiffness = Stiffness(cube->side, at, a);
    for (int column = 0; stiffness > 0 && column < ELEMENT_UNKNOWNS; column++) {
      int place = 0;
      for (int axis = AXES - 1; axis >= 0; axis--)
        place = 3 * place + 1 + Bit(column / AXES, axis) - Bit(a, axis);
      sums[place * AXES + column % AXES] += stiffness * cube->element[a * AXES + unknown][column];
      is_there[place * AXES + column % AXES] = true;
    }
  }
}

// The clamped face keeps its entries, as zeros.
PetscInt ElasticCubeRow(const ElasticCube *cube, PetscInt row, PetscInt columns[],
                        PetscScalar values[]) {
  const PetscInt n = cube->side, clamped = AXES * n * n;
  double sums[LONGEST_ELASTIC_ROW] = {0};
  bool is_there[LONGEST_ELASTIC_ROW] = {false};
  PetscInt at[AXES], length = 0;
  Locate(n, row / AXES, at);
  AddElements(cube, at, (int)(row % AXES), sums, is_there);
  for (int k = 0; k < LONGEST_ELASTIC_ROW; k++) {
    const int place = k / AXES;
    const PetscInt step = place % 3 - 1 + n * (place / 3 % 3 - 1 + n * (place / 9 - 1));
    const PetscInt column = (row / AXES + step) * AXES + k % AXES;
    if (!is_there[k]) continue;
    columns[length] = column;
    values[length++] = column == row || PetscMin(row, column) >= clamped ? (PetscReal)sums[k] : 0;
  }
  return length;
}

PetscErrorCode ElasticCubeSetModes(const ElasticCube *cube, Mat A) {
  PetscInt first, end, at[AXES];
  PetscScalar *entries;
  MatNullSpace modes;
  SCRATCH_VEC(coordinates);
  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  PetscCall(MatCreateVecs(A, &coordinates, NULL));
  PetscCall(VecGetArrayWrite(coordinates, &entries));
  for (PetscInt row = first; row < end; row++) {
    Locate(cube->side, row / AXES, at);
    entries[row - first] = (PetscReal)at[row % AXES];
  }
  PetscCall(VecRestoreArrayWrite(coordinates, &entries));
  PetscCall(MatNullSpaceCreateRigidBody(coordinates, &modes));
  PetscCall(MatSetNearNullSpace(A, modes));
  PetscCall(MatNullSpaceDestroy(&modes));
  PetscFunctionReturn(PETSC_SUCCESS);
}
