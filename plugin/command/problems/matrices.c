#include "plugin/command/problems/matrices.h"

#include "plugin/command/problems/elasticity.h"
#include "plugin/command/problems/scratch.h"

#include <math.h>
#include <stdlib.h>

const char *const matrix_class_names[] = {
    [SEVEN_POINT] = "7-point", [TWENTY_SEVEN_POINT] = "27-point",
    [BLOCK] = "block",         [MESH] = "mesh",
    [GRAPH] = "graph",         [ANISOTROPIC] = "anisotropic",
    [JUMPS] = "jumps",         [ELASTICITY] = "elasticity",
    [FIVE_POINT] = "5-point"};

static const PetscInt standard_rows[MATRIX_CLASSES] = {[SEVEN_POINT] = 200 * 200 * 200,
                                                       [TWENTY_SEVEN_POINT] = 128 * 128 * 128,
                                                       [BLOCK] = 3 * 64 * 64 * 64,
                                                       [MESH] = 144 * 144 * 144,
                                                       [GRAPH] = 3000000,
                                                       [ANISOTROPIC] = 128 * 128 * 128,
                                                       [JUMPS] = 128 * 128 * 128,
                                                       [ELASTICITY] = 3 * 70 * 70 * 70,
                                                       [FIVE_POINT] = 1024 * 1024};

enum { SHUFFLED_RUN = 384, SHORTEST_GRAPH_ROW = 4, LONGEST_GRAPH_ROW = 200000, CELLS = 5 };

// A node of the mesh has its 6 nearest neighbours and this share of the other 20: 19 entries a row.
static const double mesh_edge_share = 0.6;
// The graph's row lengths have a Pareto distribution with this exponent, and so average 16.
static const double row_exponent = 1.3;
static const double anisotropy = 1e-3, jump = 1e6;

typedef struct {
  MatrixClass which;
  PetscInt side, unknowns, rows;
  PetscInt *node_of, *row_of; // the mesh's numbering, or the graph's columns by popularity
  PetscInt length, *columns;  // the row being made
  PetscScalar *values;
  ElasticCube cube;
} Generator;

static void GeneratorRelease(Generator *self) {
  (void)PetscFree2(self->columns, self->values);
  (void)PetscFree2(self->node_of, self->row_of);
}

// SplitMix64's finalizer.
static uint64_t Mix(uint64_t x) {
  x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
  return x ^ x >> 31;
}

double RandomAt(uint64_t a, uint64_t b) {
  return (double)(Mix(Mix(a + UINT64_C(0x9e3779b97f4a7c15)) + b) >> 11) * 0x1p-53;
}

static double RandomForPair(PetscInt i, PetscInt j, uint64_t purpose) {
  return RandomAt((uint64_t)PetscMin(i, j) * 2 + purpose, (uint64_t)PetscMax(i, j));
}

// Numbers the nodes at random within each run of so many, by the inside-out Fisher-Yates shuffle.
static PetscErrorCode ShuffleRuns(Generator *g, PetscInt run) {
  PetscFunctionBegin;
  PetscCall(PetscMalloc2(g->rows, &g->node_of, g->rows, &g->row_of));
  for (PetscInt i = 0; i < g->rows; i++) {
    const PetscInt other = i - (PetscInt)(RandomAt((uint64_t)i, 0) * (double)(i % run + 1));
    g->node_of[i] = other == i ? i : g->node_of[other];
    g->node_of[other] = i;
  }
  for (PetscInt i = 0; i < g->rows; i++) g->row_of[g->node_of[i]] = i;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double CoefficientAt(const Generator *g, PetscInt node) {
  PetscInt cells = 0;
  for (int axis = 0; axis < 3; axis++, node /= g->side) cells += node % g->side * CELLS / g->side;
  return cells % 2 ? jump : 1;
}

// Returns the coefficient of the edge between two nodes, which across a jump is the harmonic mean
// of theirs. For an edge to the boundary, the node is its own neighbour.
static double Coefficient(const Generator *g, PetscInt node, PetscInt neighbour, bool is_along_x) {
  if (g->which == ANISOTROPIC) return is_along_x ? 1 : anisotropy;
  if (g->which != JUMPS) return 1;
  return 2 / (1 / CoefficientAt(g, node) + 1 / CoefficientAt(g, neighbour));
}

// Appends an entry for each unknown of a neighbour, and returns the sum of their weights. If one of
// them is the diagonal entry, its place goes to `diagonal`, and the caller sets its value.
static double AddNeighbour(Generator *g, PetscInt row, PetscInt neighbour, double coefficient,
                           PetscInt *diagonal) {
  double sum = 0;
  for (PetscInt u = 0; u < g->unknowns; u++) {
    const PetscInt column = g->row_of ? g->row_of[neighbour] : neighbour * g->unknowns + u;
    const double weight = column == row ? 0 : coefficient * (0.5 + RandomForPair(row, column, 0));
    if (column == row) *diagonal = g->length;
    g->columns[g->length] = column;
    g->values[g->length++] = (PetscReal)-weight;
    sum += weight;
  }
  return sum;
}

static void MakeGridRow(Generator *g, PetscInt row) {
  const PetscInt n = g->side, node = g->node_of ? g->node_of[row] : row / g->unknowns;
  const PetscInt x = node % n, y = node / n % n, z = node / n / n;
  const bool has_far_neighbours =
      g->which == TWENTY_SEVEN_POINT || g->which == BLOCK || g->which == MESH;
  PetscInt diagonal = 0;
  double sum = 0;
  for (int place = 0; place < 27; place++) {
    const int dx = place % 3 - 1, dy = place / 3 % 3 - 1, dz = place / 9 - 1;
    const bool is_near = abs(dx) + abs(dy) + abs(dz) <= 1;
    const PetscInt neighbour = node + dx + n * (dy + n * dz);
    if (g->which == FIVE_POINT && dz) continue;
    if (!is_near && !has_far_neighbours) continue;
    if (PetscMin(x + dx, PetscMin(y + dy, z + dz)) < 0 ||
        PetscMax(x + dx, PetscMax(y + dy, z + dz)) >= n)
      sum += Coefficient(g, node, node, dx); // a Dirichlet boundary
    else if (g->which != MESH || is_near || RandomForPair(node, neighbour, 1) < mesh_edge_share)
      sum += AddNeighbour(g, row, neighbour, Coefficient(g, node, neighbour, dx), &diagonal);
  }
  g->values[diagonal] = (PetscReal)sum;
}

static PetscErrorCode MakeGraphRow(Generator *g, PetscInt row) {
  const double drawn = SHORTEST_GRAPH_ROW * pow(1 - RandomAt((uint64_t)row, 1), -1 / row_exponent);
  PetscFunctionBegin;
  g->length = (PetscInt)fmin(drawn, LONGEST_GRAPH_ROW);
  for (PetscInt k = 0; k < g->length; k++) {
    // The cube gives the columns' popularity a power law too.
    const double uniform = RandomAt((uint64_t)row, 2 + (uint64_t)k);
    g->columns[k] = (PetscInt)(uniform * uniform * uniform * (double)g->rows);
  }
  for (PetscInt k = 0; k < g->length; k++) g->columns[k] = g->node_of[g->columns[k]];
  PetscCall(PetscSortRemoveDupsInt(&g->length, g->columns));
  for (PetscInt k = 0; k < g->length; k++)
    g->values[k] = (PetscReal)(0.5 + RandomForPair(row, g->columns[k], row < g->columns[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AppendRow(Generator *g, PetscInt row, PetscSegBuffer all_columns,
                                PetscSegBuffer all_values) {
  PetscInt *columns;
  PetscScalar *values;
  PetscFunctionBegin;
  g->length = 0;
  if (g->which == GRAPH)
    PetscCall(MakeGraphRow(g, row));
  else if (g->which == ELASTICITY)
    g->length = ElasticCubeRow(&g->cube, row, g->columns, g->values);
  else
    MakeGridRow(g, row);
  PetscCall(PetscSegBufferGet(all_columns, (size_t)g->length, &columns));
  PetscCall(PetscSegBufferGet(all_values, (size_t)g->length, &values));
  PetscCall(PetscArraycpy(columns, g->columns, g->length));
  PetscCall(PetscArraycpy(values, g->values, g->length));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Fill(Generator *g, PetscInt first, PetscInt end, Mat A) {
  SCRATCH_SEG_BUFFER(all_columns);
  SCRATCH_SEG_BUFFER(all_values);
  SCRATCH_ARRAY(PetscInt, starts);
  PetscInt *columns;
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(PetscCalloc1(end - first + 1, &starts));
  PetscCall(PetscSegBufferCreate(sizeof(PetscInt), LONGEST_GRAPH_ROW, &all_columns));
  PetscCall(PetscSegBufferCreate(sizeof(PetscScalar), LONGEST_GRAPH_ROW, &all_values));
  for (PetscInt i = 0; i < end - first; i++) {
    PetscCall(AppendRow(g, first + i, all_columns, all_values));
    PetscCall(PetscIntSumError(starts[i], g->length, &starts[i + 1]));
  }
  PetscCall(PetscSegBufferExtractInPlace(all_columns, &columns));
  PetscCall(PetscSegBufferExtractInPlace(all_values, &values));
  PetscCall(MatSeqAIJSetPreallocationCSR(A, starts, columns, values));
  PetscCall(MatMPIAIJSetPreallocationCSR(A, starts, columns, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatrixClassCreate(MPI_Comm comm, MatrixClass which, PetscInt rows, Mat *A) {
  __attribute__((cleanup(GeneratorRelease)))
  Generator g = {.which = which, .unknowns = which == BLOCK || which == ELASTICITY ? 3 : 1};
  PetscInt own = PETSC_DECIDE, end;
  PetscFunctionBegin;
  if (!rows) rows = standard_rows[which];
  const double nodes = (double)rows / (double)g.unknowns;
  g.side = (PetscInt)fmax(which == ELASTICITY ? 2 : 1,
                          round(which == FIVE_POINT ? sqrt(nodes) : cbrt(nodes)));
  const PetscInt layers = which == FIVE_POINT ? 1 : g.side;
  g.rows = which == GRAPH ? rows : g.side * g.side * layers * g.unknowns;
  if (which == MESH || which == GRAPH)
    PetscCall(ShuffleRuns(&g, which == MESH ? SHUFFLED_RUN : g.rows));
  PetscCall(PetscMalloc2(LONGEST_GRAPH_ROW, &g.columns, LONGEST_GRAPH_ROW, &g.values));
  PetscCall(PetscSplitOwnershipBlock(comm, g.unknowns, &own, &g.rows));
  PetscCallMPI(MPI_Scan(&own, &end, 1, MPIU_INT, MPI_SUM, comm));
  PetscCall(MatCreate(comm, A));
  PetscCall(MatSetSizes(*A, own, own, g.rows, g.rows));
  PetscCall(MatSetType(*A, MATAIJ));
  if (which == ELASTICITY) PetscCall(MatSetBlockSize(*A, g.unknowns));
  ElasticCubeInit(g.side, &g.cube);
  PetscCall(Fill(&g, end - own, end, *A));
  if (which == ELASTICITY) PetscCall(ElasticCubeSetModes(&g.cube, *A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
