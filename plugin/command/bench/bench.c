// petsc-opencl bench: its options, and the order of its cases.
#include "plugin/command/bench/bench.h"

#include "plugin/command/common/commands.h"
#include "plugin/command/files/output.h"
#include "plugin/command/files/read.h"
#include "plugin/command/problems/derived.h"
#include "plugin/command/problems/matrices.h"
#include "plugin/mat/family.h"
#include "plugin/options.h"
#include "plugin/petscopencl.h"

#include <string.h>
#include <unistd.h>

enum { MAX_SIZES = 16, LIST_SIZE = 512 };
enum { LARGEST_SIDE = 1290 }; // whose cube a 32-bit index holds

// The kinds of matrix that a case may take.
enum {
  FILES = 1,
  GRAPHS = 2,
  MESHES = 4,         // the four Laplacians on a cube
  GRIDS = 8,          // the 7-point matrices of -grids
  HARD_PROBLEMS = 16, // the classes that are hard for multigrid
  SQUARES = 32        // the Laplacian on a square
};

static const int kind_of_class[MATRIX_CLASSES] = {
    [SEVEN_POINT] = MESHES,  [TWENTY_SEVEN_POINT] = MESHES,
    [BLOCK] = MESHES,        [MESH] = MESHES,
    [GRAPH] = GRAPHS,        [ANISOTROPIC] = HARD_PROBLEMS,
    [JUMPS] = HARD_PROBLEMS, [ELASTICITY] = HARD_PROBLEMS,
    [FIVE_POINT] = SQUARES};

// The sizes of the problems, as the options give them.
typedef struct {
  PetscInt rows, entries, length;
  PetscInt grid_count, grids[MAX_SIZES];
  PetscInt order_count, orders[MAX_SIZES];
} Sizes;

static PetscErrorCode RunVectors(Bench *bench, const Sizes *sizes) {
  return BenchVectors(bench, sizes->length);
}

static PetscErrorCode RunSort(Bench *bench, const Sizes *sizes) {
  return BenchSort(bench, sizes->length);
}

static PetscErrorCode RunDense(Bench *bench, const Sizes *sizes) {
  PetscFunctionBegin;
  for (PetscInt i = 0; i < sizes->order_count; i++) PetscCall(BenchDense(bench, sizes->orders[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunMessages(Bench *bench, const Sizes *sizes) {
  return BenchMessages(bench, sizes->grid_count, sizes->grids);
}

// A case runs on each matrix of the kinds that it takes, or else alone, with operands of its own.
static const struct {
  const char *name;
  PetscErrorCode (*run_on_matrix)(Bench *bench, const char subject[], Mat stock);
  int takes;
  PetscErrorCode (*run_alone)(Bench *bench, const Sizes *sizes);
} cases[] = {
    {.name = "multiply", .run_on_matrix = BenchMultiply, .takes = FILES | GRAPHS | MESHES},
    {.name = "transpose", .run_on_matrix = BenchTranspose, .takes = FILES | GRAPHS | MESHES},
    {.name = "coo", .run_on_matrix = BenchCOO, .takes = FILES | GRAPHS | MESHES},
    {.name = "cg", .run_on_matrix = BenchCG, .takes = GRIDS},
    {.name = "krylov", .run_on_matrix = BenchKrylov, .takes = GRIDS},
    {.name = "rk", .run_on_matrix = BenchRungeKutta, .takes = GRIDS},
    {.name = "ilu", .run_on_matrix = BenchILU, .takes = MESHES | GRIDS | SQUARES},
    {.name = "icc", .run_on_matrix = BenchICC, .takes = MESHES | GRIDS | SQUARES},
    {.name = "sor", .run_on_matrix = BenchSOR, .takes = GRIDS},
    {.name = "products", .run_on_matrix = BenchProducts, .takes = GRIDS},
    {.name = "stokes", .run_on_matrix = BenchStokes, .takes = GRIDS},
    {.name = "baij", .run_on_matrix = BenchBAIJ, .takes = GRIDS},
    {.name = "columns", .run_on_matrix = BenchColumns, .takes = MESHES},
    {.name = "multigrid", .run_on_matrix = BenchMultigrid, .takes = MESHES | HARD_PROBLEMS},
    {.name = "vectors", .run_alone = RunVectors},
    {.name = "sort", .run_alone = RunSort},
    {.name = "dense", .run_alone = RunDense},
    {.name = "messages", .run_alone = RunMessages}};
enum { CASES = sizeof cases / sizeof *cases };

typedef struct {
  bool cases[CASES], classes[MATRIX_CLASSES]; // those that were chosen
  Sizes sizes;
  char json[PETSC_MAX_PATH_LEN];
} Request;

// Writes the names into `list`, with the separator between them, and returns it.
static const char *Join(int count, const char *const names[], const char separator[],
                        char list[LIST_SIZE]) {
  *list = '\0';
  for (int i = 0; i < count; i++) {
    const size_t used = strlen(list);
    (void)snprintf(list + used, LIST_SIZE - used, "%s%s", i ? separator : "", names[i]);
  }
  return list;
}

static PetscErrorCode FindName(const char option[], const char word[], int count,
                               const char *const names[], PetscInt *index) {
  char valid[LIST_SIZE];
  PetscBool found;
  PetscFunctionBegin;
  PetscCall(PetscEListFind(count, names, word, index, &found));
  PetscCheck(found, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s has no '%s'; it takes: %s", option,
             word, Join(count, names, " ", valid));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Marks the names that are in the list, which has commas between them. An empty list chooses all.
static PetscErrorCode Choose(const char option[], char list[], int count, const char *const names[],
                             bool chosen[]) {
  PetscInt index;
  PetscFunctionBegin;
  for (int i = 0; i < count; i++) chosen[i] = !*list;
  for (char *rest = *list ? list : NULL; rest;) {
    PetscCall(FindName(option, strsep(&rest, ","), count, names, &index));
    chosen[index] = true;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddContender(Bench *bench, char name[]) {
  PetscInt spmv = PluginOptionsGet()->spmv;
  PetscFunctionBegin;
  PetscCheck(bench->contender_count < MAX_CONTENDERS, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-mat_type takes at most %d types", MAX_CONTENDERS);
  Contender *contender = &bench->contenders[bench->contender_count++];
  PetscCall(PetscStrncpy(contender->name, name, sizeof contender->name));
  PetscCall(PetscStrncpy(contender->type, strsep(&name, ":"), sizeof contender->type));
  if (name)
    PetscCall(FindName("-mat_type TYPE:KERNEL", name, OCL_SPMV_KINDS, ocl_spmv_names, &spmv));
  PetscCall(PetscStrcmp(contender->type, "takeover", &contender->takeover));
  if (contender->takeover) PetscCall(PetscStrncpy(contender->type, MATAIJ, sizeof contender->type));
  PetscCall(PetscStrcmp(contender->type, PCAMGOPENCL, &contender->is_amg));
  if (contender->is_amg)
    PetscCall(PetscStrncpy(contender->type, MATAIJOPENCL, sizeof contender->type));
  contender->spmv = (ocl_spmv_kind)spmv;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The values of the options that are lists of names, with commas between them.
typedef struct {
  char types[LIST_SIZE], cases[LIST_SIZE], classes[LIST_SIZE];
} Lists;

static PetscErrorCode ReadOptions(const char *const case_names[], Bench *bench, Request *request,
                                  Lists *lists) {
  char names[LIST_SIZE], case_help[2 * LIST_SIZE], class_help[2 * LIST_SIZE];
  Sizes *sizes = &request->sizes;
  PetscInt grid_count = MAX_SIZES, order_count = MAX_SIZES;
  PetscBool has_grids, has_orders, has_json;
  PetscFunctionBegin;
  (void)snprintf(case_help, sizeof case_help, "Some of %s", Join(CASES, case_names, ",", names));
  (void)snprintf(class_help, sizeof class_help, "Some of %s",
                 Join(MATRIX_CLASSES, matrix_class_names, ",", names));
  PetscOptionsBegin(PETSC_COMM_WORLD, NULL, "petsc-opencl bench options", NULL);
  PetscCall(PetscOptionsString(
      "-mat_type", "Types to compare, takeover or amgopencl; aijopencl:KERNEL forces a kernel",
      NULL, lists->types, lists->types, LIST_SIZE, NULL));
  PetscCall(
      PetscOptionsString("-cases", case_help, NULL, lists->cases, lists->cases, LIST_SIZE, NULL));
  PetscCall(PetscOptionsString("-matrices", class_help, NULL, lists->classes, lists->classes,
                               LIST_SIZE, NULL));
  PetscCall(PetscOptionsBoundedInt("-rows", "Rows of each matrix, roughly; 0 for its standard size",
                                   NULL, sizes->rows, &sizes->rows, NULL, 0));
  PetscCall(PetscOptionsBoundedInt("-entries",
                                   "Repeat a file's matrix down the diagonal to this many", NULL,
                                   sizes->entries, &sizes->entries, NULL, 0));
  PetscCall(PetscOptionsIntArray("-grids", "Sides of the 7-point grids for solves", NULL,
                                 sizes->grids, &grid_count, &has_grids));
  PetscCall(PetscOptionsIntArray("-orders", "Rows of the dense matrices", NULL, sizes->orders,
                                 &order_count, &has_orders));
  PetscCall(PetscOptionsBoundedInt("-length", "Entries of each vector, and keys of each sort", NULL,
                                   sizes->length, &sizes->length, NULL, 1));
  PetscCall(PetscOptionsRangeInt("-samples", "Times of which the median is taken", NULL,
                                 bench->samples, &bench->samples, NULL, 1, MAX_SAMPLES));
  PetscCall(PetscOptionsString("-json", "A file to write the results to", NULL, request->json,
                               request->json, sizeof request->json, &has_json));
  PetscCall(PetscOptionsBool("-progress", "Print each result on stderr as it comes", NULL,
                             bench->shows_progress, &bench->shows_progress, NULL));
  PetscCall(PetscOptionsBool("-shuffle", "Give COO entries in random order, not row by row", NULL,
                             bench->shuffles, &bench->shuffles, NULL));
  PetscOptionsEnd();
  if (has_json && !*request->json)
    PetscCall(PetscStrncpy(request->json, "-", sizeof request->json));
  if (has_grids) sizes->grid_count = grid_count;
  if (has_orders) sizes->order_count = order_count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadRequest(Bench *bench, Request *request) {
  const Sizes *sizes = &request->sizes;
  const char *case_names[CASES];
  Lists lists = {.types = MATAIJ "," MATAIJOPENCL};
  PetscFunctionBegin;
  for (int i = 0; i < CASES; i++) case_names[i] = cases[i].name;
  PetscCall(ReadOptions(case_names, bench, request, &lists));
  for (PetscInt i = 0; i < sizes->grid_count; i++)
    PetscCheck(sizes->grids[i] >= 1 && sizes->grids[i] <= LARGEST_SIDE, PETSC_COMM_WORLD,
               PETSC_ERR_USER_INPUT, "-grids takes sides from 1 to %d", LARGEST_SIDE);
  // A matrix that reads its options would take the whole list for the name of a type.
  PetscCall(PetscOptionsClearValue(NULL, "-mat_type"));
  for (char *rest = lists.types; rest;) PetscCall(AddContender(bench, strsep(&rest, ",")));
  PetscCall(Choose("-cases", lists.cases, CASES, case_names, request->cases));
  PetscCall(
      Choose("-matrices", lists.classes, MATRIX_CLASSES, matrix_class_names, request->classes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Returns whether a case that was chosen takes this kind of matrix.
static bool IsWanted(const Request *request, int kind) {
  for (int i = 0; i < CASES; i++)
    if (request->cases[i] && cases[i].takes & kind) return true;
  return false;
}

static PetscErrorCode RunOnMatrix(Bench *bench, const Request *request, int kind,
                                  const char subject[], Mat stock) {
  PetscFunctionBegin;
  for (int i = 0; i < CASES; i++)
    if (request->cases[i] && cases[i].takes & kind)
      PetscCall(cases[i].run_on_matrix(bench, subject, stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunOnFile(Bench *bench, const Request *request, const char file[]) {
  const char *slash = strrchr(file, '/');
  SCRATCH_MAT(stock);
  SCRATCH_MAT(repeated);
  PetscFunctionBegin;
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(MatrixRead(PETSC_COMM_WORLD, file, &stock));
  if (request->sizes.entries)
    PetscCall(MatCreateRepeated(stock, request->sizes.entries, &repeated));
  PetscCall(
      RunOnMatrix(bench, request, FILES, slash ? slash + 1 : file, repeated ? repeated : stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunOnClass(Bench *bench, const Request *request, MatrixClass which,
                                 PetscInt rows, int kind, const char subject[]) {
  SCRATCH_MAT(stock);
  PetscFunctionBegin;
  if (!IsWanted(request, kind)) PetscFunctionReturn(PETSC_SUCCESS);
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(MatrixClassCreate(PETSC_COMM_WORLD, which, rows, &stock));
  PetscCall(RunOnMatrix(bench, request, kind, subject, stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunOnBuiltInProblems(Bench *bench, const Request *request) {
  const Sizes *sizes = &request->sizes;
  PetscFunctionBegin;
  for (int i = 0; i < MATRIX_CLASSES; i++)
    if (request->classes[i])
      PetscCall(RunOnClass(bench, request, (MatrixClass)i, sizes->rows, kind_of_class[i],
                           matrix_class_names[i]));
  for (PetscInt i = 0; i < sizes->grid_count; i++) {
    const PetscInt side = sizes->grids[i];
    char subject[64];
    PetscCall(PetscSNPrintf(subject, sizeof subject, "7-point %" PetscInt_FMT "^3", side));
    PetscCall(RunOnClass(bench, request, SEVEN_POINT, side * side * side, GRIDS, subject));
  }
  for (int i = 0; i < CASES; i++)
    if (request->cases[i] && cases[i].run_alone) PetscCall(cases[i].run_alone(bench, sizes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Report(const Bench *bench, const char json[], int *status) {
  PetscFunctionBegin;
  PetscCheck(bench->result_count, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "there was nothing to measure. Only multiply, transpose and coo take a file or graph, "
             "only multigrid takes anisotropic, jumps and elasticity, only ilu and icc take "
             "5-point, and sort and dense need "
             "-mat_type aijopencl");
  if (!OutputIsStdout(json)) PetscCall(BenchPrintTable(bench));
  if (*json) PetscCall(OutputWrite(json, BenchWriteJson, bench));
  for (size_t i = 0; i < bench->result_count; i++)
    if (!bench->results[i].is_correct) *status = STATUS_WRONG_RESULT;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void BenchRelease(Bench *self) {
  (void)PetscFree(self->results);
}

PetscErrorCode CommandBench(const char *const files[], int *status) {
  Request request = {.sizes = {.length = 1 << 26,
                               .grid_count = 4,
                               .grids = {32, 64, 128, 200},
                               .order_count = 2,
                               .orders = {1024, 4096}}};
  __attribute__((cleanup(BenchRelease)))
  Bench bench = {.samples = 7, .shows_progress = isatty(STDERR_FILENO) ? PETSC_TRUE : PETSC_FALSE};
  PetscBool helps;
  PetscFunctionBegin;
  SCOPED_OPTIONS(scope);
  bench.options = &scope.options;
  PetscCall(ReadRequest(&bench, &request));
  PetscCall(PetscOptionsHasHelp(NULL, &helps));
  if (helps) PetscFunctionReturn(PETSC_SUCCESS);
  if (*request.json) PetscCall(OutputCheckJson(request.json, files));
  PetscCall(*files ? RunOnFile(&bench, &request, *files) : RunOnBuiltInProblems(&bench, &request));
  PetscCall(Report(&bench, request.json, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}
