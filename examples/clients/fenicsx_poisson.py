"""A FEniCSx Poisson solve on an unstructured mesh: a Delaunay triangulation of random points.

mpiexec -n 2 petsc-opencl run python3 fenicsx_poisson.py
"""

import numpy
import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI
from petsc4py import PETSc
from scipy.spatial import Delaunay

side = numpy.linspace(0, 1, 100)
points = numpy.stack(numpy.meshgrid(side, side), axis=-1)
points[1:-1, 1:-1] += numpy.random.default_rng(1).uniform(-0.004, 0.004, (98, 98, 2))
points = points.reshape(-1, 2)
cells = Delaunay(points).simplices.astype(numpy.int64)
if MPI.COMM_WORLD.rank > 0:
    cells, points = cells[:0], points[:0]
element = ufl.VectorElement("Lagrange", ufl.triangle, 1)
domain = mesh.create_mesh(MPI.COMM_WORLD, cells, points, ufl.Mesh(element))

space = fem.FunctionSpace(domain, ("Lagrange", 2))
edges = mesh.locate_entities_boundary(domain, 1, lambda x: numpy.full(x.shape[1], True))
fixed = fem.dirichletbc(PETSc.ScalarType(0), fem.locate_dofs_topological(space, 1, edges), space)
u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
problem = LinearProblem(
    ufl.inner(ufl.grad(u), ufl.grad(v)) * ufl.dx,
    ufl.conj(v) * ufl.dx,
    bcs=[fixed],
    petsc_options={"ksp_type": "cg", "pc_type": "jacobi", "ksp_rtol": 1e-8},
)
norm = problem.solve().vector.norm()
PETSc.Sys.Print(f"iterations: {problem.solver.getIterationNumber()}, result: {norm:.9e}")
