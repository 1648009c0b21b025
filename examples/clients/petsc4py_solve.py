"""A petsc4py solve whose vectors wrap NumPy arrays.

mpiexec -n 2 petsc-opencl run python3 petsc4py_solve.py
"""

import numpy
from petsc4py import PETSc

ROWS = 40_000

matrix = PETSc.Mat().createAIJ(ROWS, nnz=(3, 1))
first, end = matrix.getOwnershipRange()
for row in range(first, end):
    columns = [column for column in (row - 1, row, row + 1) if 0 <= column < ROWS]
    matrix.setValues(row, columns, [2.1 if column == row else -1 for column in columns])
matrix.assemble()

rhs = numpy.sin(numpy.arange(first, end)).astype(PETSc.ScalarType)
solution = numpy.zeros_like(rhs)
x = PETSc.Vec().createWithArray(solution)

ksp = PETSc.KSP().create()
ksp.setOperators(matrix)
ksp.setFromOptions()
ksp.solve(PETSc.Vec().createWithArray(rhs), x)
PETSc.Sys.Print(f"iterations: {ksp.getIterationNumber()}, result: {abs(solution).sum():.9e}")
