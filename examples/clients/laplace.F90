! A Fortran program with hard-coded types. Build it as any other, and run it with
!
!   mpiexec -n 2 petsc-opencl run ./laplace
program laplace
#include <petsc/finclude/petscksp.h>
  use petscksp
  implicit none
  PetscInt, parameter :: n = 40000, one = 1, three = 3
  PetscScalar, parameter :: diagonal = 2.5, neighbour = -1, unit = 1
  PetscInt :: first, past, i, iterations
  PetscReal :: norm
  PetscErrorCode :: ierr
  Mat :: A
  Vec :: x, b
  KSP :: ksp

  PetscCallA(PetscInitialize(ierr))
  PetscCallA(MatCreate(PETSC_COMM_WORLD, A, ierr))
  PetscCallA(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, n, n, ierr))
  PetscCallA(MatSetType(A, MATAIJ, ierr))
  PetscCallA(MatSetUp(A, ierr))
  PetscCallA(MatGetOwnershipRange(A, first, past, ierr))
  do i = first, past - 1
    PetscCallA(MatSetValue(A, i, i, diagonal, INSERT_VALUES, ierr))
    PetscCallA(MatSetValue(A, i, modulo(i - one, n), neighbour, INSERT_VALUES, ierr))
    PetscCallA(MatSetValue(A, i, modulo(i + three, n), neighbour, INSERT_VALUES, ierr))
  end do
  PetscCallA(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY, ierr))
  PetscCallA(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY, ierr))

  PetscCallA(VecCreateMPI(PETSC_COMM_WORLD, past - first, n, b, ierr))
  PetscCallA(VecDuplicate(b, x, ierr))
  PetscCallA(VecSetValue(b, one, unit, INSERT_VALUES, ierr))
  PetscCallA(VecAssemblyBegin(b, ierr))
  PetscCallA(VecAssemblyEnd(b, ierr))

  PetscCallA(KSPCreate(PETSC_COMM_WORLD, ksp, ierr))
  PetscCallA(KSPSetOperators(ksp, A, A, ierr))
  PetscCallA(KSPSetFromOptions(ksp, ierr))
  PetscCallA(KSPSolve(ksp, b, x, ierr))
  PetscCallA(KSPGetIterationNumber(ksp, iterations, ierr))
  PetscCallA(VecNorm(x, NORM_2, norm, ierr))
  if (first == 0) print '(a, i0, a, es16.9)', 'iterations: ', iterations, ', result: ', norm

  PetscCallA(KSPDestroy(ksp, ierr))
  PetscCallA(VecDestroy(x, ierr))
  PetscCallA(VecDestroy(b, ierr))
  PetscCallA(MatDestroy(A, ierr))
  PetscCallA(PetscFinalize(ierr))
end program laplace
