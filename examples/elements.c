// Computes finite-element matrices with its own kernel, assembles from them on the device, and
// solves. The kernels are in elements.cl, which the build turns into the array of elements.cl.c.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <petscksp.h>
#include <petscopencl.h>

extern const char elements_cl[];

#define CHECK(code)                                                                                \
  PetscCheck((code) == CL_SUCCESS, PETSC_COMM_SELF, PETSC_ERR_LIB, "OpenCL failed")

typedef struct {
  cl_int cells; // along each side
  cl_context context;
  cl_command_queue queue;
  cl_program program;
} Problem;

typedef struct {
  size_t bytes;
  const void *value;
} Argument;

static PetscErrorCode BuildKernels(Problem *p) {
  const char *source = elements_cl,
             *real = sizeof(PetscReal) == sizeof(double) ? "double" : "float";
  char options[64];
  cl_device_id device;
  cl_int code;
  PetscCall(PetscOpenCLGetQueue(&p->context, &device, &p->queue));
  PetscCall(PetscSNPrintf(options, sizeof options, "-DREAL=%s -DSCALAR=%s%s", real, real,
                          PetscDefined(USE_COMPLEX) ? "2" : ""));
  p->program = clCreateProgramWithSource(p->context, 1, &source, NULL, &code);
  CHECK(code);
  CHECK(clBuildProgram(p->program, 1, &device, options, NULL, NULL));
  return 0;
}

// The kernel runs on the library's queue, which keeps the order, so nothing needs to wait for it.
static PetscErrorCode Launch(const Problem *p, const char name[], size_t items,
                             const Argument arguments[4]) {
  cl_int code;
  cl_kernel kernel = clCreateKernel(p->program, name, &code);
  CHECK(code);
  for (cl_uint i = 0; i < 4; i++)
    CHECK(clSetKernelArg(kernel, i, arguments[i].bytes, arguments[i].value));
  if (items) CHECK(clEnqueueNDRangeKernel(p->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  CHECK(clReleaseKernel(kernel));
  return 0;
}

// Each rank takes a run of the triangles, whoever owns their nodes. A boundary node gets a negative
// index, so assembly leaves it out.
static PetscErrorCode SetCoordinates(const Problem *p, PetscInt first, PetscInt count,
                                     cl_int2 corners[], Mat A, Vec b) {
  PetscInt *nodes, *rows, *columns;
  PetscCall(PetscMalloc3(3 * count, &nodes, 9 * count, &rows, 9 * count, &columns));
  for (PetscInt k = 0; k < 3 * count; k++) {
    const PetscInt cell = (first + k / 3) / 2, is_upper = (first + k / 3) % 2, corner = k % 3;
    const PetscInt x = cell % p->cells + (corner == 1 ? !is_upper : corner / 2);
    const PetscInt y = cell / p->cells + (corner == 1 ? is_upper : corner / 2);
    corners[k] = (cl_int2){{(cl_int)x, (cl_int)y}};
    nodes[k] = x % p->cells && y % p->cells ? (y - 1) * (p->cells - 1) + x - 1 : -1;
  }
  for (PetscInt k = 0; k < 9 * count; k++) {
    rows[k] = nodes[k / 3];
    columns[k] = nodes[k / 9 * 3 + k % 3];
  }
  PetscCall(MatSetPreallocationCOO(A, 9 * count, rows, columns));
  PetscCall(VecSetOption(b, VEC_IGNORE_NEGATIVE_INDICES, PETSC_TRUE));
  PetscCall(VecSetPreallocationCOO(b, 3 * count, nodes));
  PetscCall(PetscFree3(nodes, rows, columns));
  return 0;
}

static PetscErrorCode Assemble(const Problem *p, Mat A, Vec b) {
  PetscInt all = 2 * (PetscInt)p->cells * p->cells, count = PETSC_DECIDE, end;
  cl_int2 *corners;
  cl_int codes[3];
  PetscCall(PetscSplitOwnership(PETSC_COMM_WORLD, &count, &all));
  PetscCallMPI(MPI_Scan(&count, &end, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  const size_t room = 3 * (size_t)count + 1; // OpenCL has no empty buffers
  PetscCall(PetscCalloc1(room, &corners));
  PetscCall(SetCoordinates(p, end - count, count, corners, A, b));

  cl_mem mesh =
      clCreateBuffer(p->context, CL_MEM_COPY_HOST_PTR, room * sizeof *corners, corners, &codes[0]);
  cl_mem stiffness = clCreateBuffer(p->context, 0, 3 * room * sizeof(PetscScalar), NULL, &codes[1]);
  cl_mem load = clCreateBuffer(p->context, 0, room * sizeof(PetscScalar), NULL, &codes[2]);
  CHECK(codes[0] | codes[1] | codes[2]);
  PetscCall(Launch(p, "integrate", (size_t)count,
                   (Argument[]){{sizeof p->cells, &p->cells},
                                {sizeof(cl_mem), &mesh},
                                {sizeof(cl_mem), &stiffness},
                                {sizeof(cl_mem), &load}}));
  PetscCall(MatOpenCLSetValuesCOO(A, stiffness, INSERT_VALUES));
  PetscCall(VecOpenCLSetValuesCOO(b, load, INSERT_VALUES));

  CHECK(clReleaseMemObject(mesh) | clReleaseMemObject(stiffness) | clReleaseMemObject(load));
  PetscCall(PetscFree(corners));
  return 0;
}

static PetscErrorCode PrintError(const Problem *p, Vec u) {
  PetscInt begin, end;
  PetscReal error;
  cl_mem buffer;
  size_t offset;
  PetscCall(VecGetOwnershipRange(u, &begin, &end));
  PetscCall(VecOpenCLGetBuffer(u, PETSC_MEMORY_ACCESS_READ_WRITE, &buffer, &offset));
  const cl_long first = begin;
  const cl_ulong at = offset;
  PetscCall(Launch(p, "subtract_solution", (size_t)(end - begin),
                   (Argument[]){{sizeof p->cells, &p->cells},
                                {sizeof first, &first},
                                {sizeof(cl_mem), &buffer},
                                {sizeof at, &at}}));
  PetscCall(VecOpenCLRestoreBuffer(u, &buffer));
  PetscCall(VecNorm(u, NORM_INFINITY, &error));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "Largest error: %g\n", (double)error));
  return 0;
}

static PetscErrorCode Solve(Mat A, Vec b, Vec u) {
  KSP ksp;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetType(ksp, KSPCG));
  PetscCall(KSPSetTolerances(ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, u));
  PetscCall(KSPDestroy(&ksp));
  return 0;
}

int main(int argc, char **argv) {
  PetscInt cells = 200;
  Mat A;
  Vec b, u;
  PetscCall(PetscInitialize(&argc, &argv, NULL, "-cells N: the mesh has N x N squares\n"));
  PetscCall(PetscOpenCLInitializePackage());
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-cells", &cells, NULL));
  PetscCheck(cells >= 2 && cells <= 10000, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-cells takes 2 to 10000");
  Problem problem = {.cells = (cl_int)cells};
  const PetscInt unknowns = (cells - 1) * (cells - 1);
  PetscCall(BuildKernels(&problem));

  PetscCall(VecCreate(PETSC_COMM_WORLD, &b));
  PetscCall(VecSetSizes(b, PETSC_DECIDE, unknowns));
  PetscCall(VecSetType(b, VECOPENCL));
  PetscCall(VecDuplicate(b, &u));
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, unknowns, unknowns));
  PetscCall(MatSetType(A, MATAIJOPENCL));
  PetscCall(Assemble(&problem, A, b));
  PetscCall(Solve(A, b, u));
  PetscCall(PrintError(&problem, u));

  CHECK(clReleaseProgram(problem.program));
  PetscCall(MatDestroy(&A));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&u));
  PetscCall(PetscFinalize());
  return 0;
}
