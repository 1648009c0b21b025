// Factors a small dense matrix on the device, prints L, U and P, and checks that P A = L U.
#include <petscopencl.h>

enum { N = 4 };

typedef struct {
  PetscReal at[N][N];
} Square;

static const Square given = {{{0, 2, 1, 4}, {1, 1, 3, 0}, {4, 2, 0, 2}, {2, 5, 1, 1}}};

static PetscErrorCode Print(const char name[], const Square *square) {
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s =\n", name));
  for (int k = 0; k < N * N; k++)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%8.3f%s", (double)square->at[k / N][k % N],
                          k % N == N - 1 ? "\n" : ""));
  return 0;
}

static PetscErrorCode Factor(Mat *F) {
  MatFactorInfo info;
  Mat A;
  PetscCall(MatCreate(PETSC_COMM_SELF, &A));
  PetscCall(MatSetSizes(A, N, N, N, N));
  PetscCall(MatSetType(A, MATDENSEOPENCL));
  PetscCall(MatSetUp(A));
  for (int k = 0; k < N * N; k++)
    PetscCall(MatSetValue(A, k / N, k % N, given.at[k / N][k % N], INSERT_VALUES));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatFactorInfoInitialize(&info));
  PetscCall(MatGetFactor(A, MATSOLVEROPENCL, MAT_FACTOR_LU, F));
  PetscCall(MatLUFactorSymbolic(*F, A, NULL, NULL, &info));
  PetscCall(MatLUFactorNumeric(*F, A, &info));
  PetscCall(MatDestroy(&A));
  return 0;
}

static PetscErrorCode Unpack(Mat F, Square *l, Square *u, Square *p) {
  const PetscScalar *by_columns;
  const PetscInt *rows;
  IS order;
  PetscCall(MatOpenCLCreateRowOrder(F, &order));
  PetscCall(ISGetIndices(order, &rows));
  PetscCall(MatDenseGetArrayRead(F, &by_columns));
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < N; j++) (j < i ? l : u)->at[i][j] = PetscRealPart(by_columns[j * N + i]);
    l->at[i][i] = p->at[i][rows[i]] = 1;
  }
  PetscCall(MatDenseRestoreArrayRead(F, &by_columns));
  PetscCall(ISRestoreIndices(order, &rows));
  PetscCall(ISDestroy(&order));
  return 0;
}

int main(int argc, char **argv) {
  Square l = {0}, u = {0}, p = {0};
  PetscReal largest = 0;
  Mat F;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOpenCLInitializePackage());
  PetscCall(Factor(&F));
  PetscCall(Unpack(F, &l, &u, &p));
  PetscCall(Print("L", &l));
  PetscCall(Print("U", &u));
  PetscCall(Print("P", &p));
  for (int e = 0; e < N * N; e++) {
    PetscReal difference = 0;
    for (int k = 0; k < N; k++)
      difference += p.at[e / N][k] * given.at[k][e % N] - l.at[e / N][k] * u.at[k][e % N];
    largest = PetscMax(largest, PetscAbsReal(difference));
  }
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "Largest entry of P A - L U: %g\n", (double)largest));
  PetscCall(MatDestroy(&F));
  PetscCall(PetscFinalize());
  return largest > 100 * PETSC_MACHINE_EPSILON;
}
