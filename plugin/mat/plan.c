#include "plugin/mat/plan.h"

#include "kernels/runtime/transfer.h"
#include "plugin/mat/host_pattern.h"
#include "plugin/petsc/attachment.h"

static const char *const plan_keys[PLAN_KINDS] = {"petsc-opencl COO", "petsc-opencl transpose"};

AssemblyTarget MatAssemblyTarget(Mat A) {
  return (AssemblyTarget){
      .comm = PetscObjectComm((PetscObject)A), .rows = A->rmap, .columns = A->cmap};
}

static PetscErrorCode PlanDestroy(void *plan) {
  PetscFunctionBegin;
  PetscCall(AssemblyDestroy(&((MatPlan *)plan)->assembly));
  PetscCall(PetscFree(plan));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatPlanGet(Mat A, MatPlanKind kind, MatPlan **plan) {
  return AttachmentGet((PetscObject)A, plan_keys[kind], plan);
}

PetscErrorCode MatShareCOOPlan(Mat A, Mat copy) {
  PetscObject container;
  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)A, plan_keys[PLAN_OF_COO], &container));
  PetscCall(PetscObjectCompose((PetscObject)copy, plan_keys[PLAN_OF_COO], container));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatPlansDrop(Mat A) {
  PetscFunctionBegin;
  for (int kind = 0; kind < PLAN_KINDS; kind++)
    PetscCall(AttachmentDrop((PetscObject)A, plan_keys[kind]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The off-diagonal block's columns are numbered anew when it is assembled, so only the diagonal
// block can keep the pattern that the device already has.
static PetscErrorCode KeepOnDevice(Mat A, ocl_csr *own) {
  Mat diagonal, off_diagonal;
  MatOpenCLState *state;
  bool belongs = false;
  PetscFunctionBegin;
  PetscCall(MatBelongsOnDevice(A, &belongs));
  if (!belongs) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  PetscCall(MatOpenCLStateGet(diagonal ? diagonal : A, &state));
  PetscCallOpenCL(ocl_csr_acquire_values(own));
  MatMirrorTakePattern(&state->mirror, diagonal ? diagonal : A, own);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatPlanAnalyse(AssemblyTarget target, ocl_coo_list *list, MatPlan *plan,
                              ocl_coo_pattern *pattern) {
  PetscFunctionBegin;
  PetscCall(AssemblyCreate(target, list, &plan->assembly, pattern));
  plan->entries[0] = pattern->own.entries;
  plan->entries[1] = pattern->other_entries;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatPlanOutgrows(Mat A, const MatPlan *plan, size_t entries, bool *outgrows) {
  int has_more = plan->entries[0] + plan->entries[1] > entries;
  PetscFunctionBegin;
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, &has_more, 1, MPI_INT, MPI_LOR, PetscObjectComm((PetscObject)A)));
  *outgrows = has_more;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Preallocation alone would not tell a preconditioner that the pattern is new. An MPI matrix adds
// up the nonzero states of its blocks when it is assembled.
PetscErrorCode MatTakePattern(Mat A, ocl_coo_pattern *pattern) {
  const ocl_coo_frame frame = AssemblyFrame(MatAssemblyTarget(A));
  const PetscObjectState before = A->nonzerostate;
  Mat diagonal, off_diagonal;
  PetscMPIInt rank;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(PetscObjectComm((PetscObject)A), &rank));
  PetscCall(MatPlansDrop(A));
  PetscCall(MatSetHostPattern(A, pattern, ocl_coo_blocks(&frame)));
  PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  if (!diagonal)
    A->nonzerostate = before + 1;
  else if (rank == 0)
    diagonal->nonzerostate = before + 1;
  PetscCall(KeepOnDevice(A, &pattern->own));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Build(Mat A, AssemblyTarget target, ocl_coo_list *list, MatPlan *plan) {
  OCL_SCRATCH_PATTERN(pattern);
  PetscFunctionBegin;
  PetscCall(MatPlanAnalyse(target, list, plan, &pattern));
  PetscCall(MatTakePattern(A, &pattern));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatPlanCreate(Mat A, MatPlanKind kind, AssemblyTarget target, ocl_coo_list *list) {
  MatPlan *plan;
  PetscFunctionBegin;
  PetscCall(PetscNew(&plan));
  const PetscErrorCode outcome = Build(A, target, list, plan);
  if (outcome) PetscCall(PlanDestroy(plan));
  PetscCall(outcome);
  PetscCall(AttachmentSet((PetscObject)A, plan_keys[kind], plan, PlanDestroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// One block's share of a plan's runs. The owner is the matrix that keeps the block's mirror.
typedef struct {
  Mat block, owner;
  size_t first, entries;
} Part;

static PetscErrorCode CheckEntries(Part part) {
  const PetscInt *row_start, rows = part.block->rmap->n;
  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetCSRAndMemType(part.block, &row_start, NULL, NULL, NULL));
  PetscCheck(rows == 0 || (size_t)row_start[rows] == part.entries, PETSC_COMM_SELF,
             PETSC_ERR_ARG_WRONGSTATE,
             "The matrix's pattern has changed since MatSetPreallocationCOO(). Call that again");
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The sums go straight to the mirror, if it has the pattern.
static PetscErrorCode SetBlock(Part part, const MatPlan *plan, ocl_terms terms, bool adds) {
  const size_t bytes = part.entries * sizeof(PetscScalar);
  MatOpenCLState *state;
  PetscScalar *values;
  OCL_SCRATCH(unmirrored);
  PetscFunctionBegin;
  PetscCall(MatOpenCLStateFind(part.owner, &state));
  MatMirror *mirror = state && MatMirrorHasPattern(&state->mirror, part.block, part.entries)
                          ? &state->mirror
                          : NULL;
  const bool is_current =
      mirror && mirror->has_values && mirror->state == ((PetscObject)part.block)->state;
  if (!mirror) PetscCallOpenCL(ocl_buffer_acquire(bytes, &unmirrored));
  const ocl_buffer sums = mirror ? mirror->device.csr.value : unmirrored;
  if (mirror) mirror->has_values = false;
  PetscCall(MatSeqAIJGetArray(part.block, &values));
  const PetscScalar *written = values;
  if (adds && !is_current) PetscCallOpenCL(ocl_upload(OCL_CARGO_VALUES, sums, 0, values, bytes));
  if (plan->assembly.runs.order.mem)
    PetscCallOpenCL(ocl_sum_runs(plan->assembly.runs, part.first, part.entries, terms, adds,
                                 (ocl_span){sums, 0}));
  else if (terms.leading.mem != sums.mem)
    PetscCallOpenCL(ocl_buffer_copy(terms.leading, sums, 0, bytes));
  PetscCallOpenCL(ocl_download(OCL_CARGO_VALUES, values, sums, 0, bytes));
  PetscCall(MatSeqAIJRestoreArray(part.block, &values));
  if (mirror) MatMirrorNoteValues(mirror, part.block, written);
  if (mirror) mirror->state++; // for the assembly
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Values from MatSetValues() that still wait on any rank would reach the host alone.
static PetscErrorCode ExpectAssemblyOfMPI(Mat A) {
  int has_pending = A->insertmode != NOT_SET_VALUES;
  MatOpenCLState *state;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_pending, 1, MPI_INT, MPI_LOR,
                             PetscObjectComm((PetscObject)A)));
  PetscCall(MatOpenCLStateFind(A, &state));
  if (state && !has_pending) state->state = ((PetscObject)A)->state + 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatPlanSetValues(Mat A, const MatPlan *plan, ocl_buffer given, InsertMode mode) {
  Mat diagonal, off_diagonal;
  ocl_terms terms;
  OCL_SCRATCH(received);
  PetscFunctionBegin;
  PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  const Part parts[] = {{diagonal ? diagonal : A, diagonal ? diagonal : A, 0, plan->entries[0]},
                        {off_diagonal, A, plan->entries[0], plan->entries[1]}};
  const int count = off_diagonal ? 2 : 1;
  PetscCall(AssemblyExchange(&plan->assembly, given, &received, &terms));
  for (int i = 0; i < count; i++) PetscCall(CheckEntries(parts[i]));
  if (off_diagonal) PetscCall(MatFollowOwnState(A));
  for (int i = 0; i < count; i++) PetscCall(SetBlock(parts[i], plan, terms, mode != INSERT_VALUES));
  if (off_diagonal) PetscCall(ExpectAssemblyOfMPI(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatPlanAssemble(Mat A, const MatPlan *plan, ocl_buffer given) {
  PetscFunctionBegin;
  PetscCall(MatPlanSetValues(A, plan, given, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatReplaceInsides(Mat A, Mat *given) {
  Mat fresh = *given;
  const PetscObject from = (PetscObject)A, to = (PetscObject)fresh;
  PetscFunctionBegin;
  if (from->name) PetscCall(PetscObjectSetName(to, from->name));
  PetscCall(PetscObjectSetOptionsPrefix(to, from->prefix));
  PetscCall(PetscObjectListDuplicate(from->olist, &to->olist));
  PetscCall(PetscFunctionListDuplicate(from->qlist, &to->qlist));
  *fresh->ops = *A->ops;
  fresh->product = A->product;
  A->product = NULL;
  // The matrix goes on from its old state, which would mislead the mirrors.
  PetscCall(MatPlansDrop(fresh));
  PetscCall(MatOpenCLStateDrop(fresh));
  *given = NULL;
  PetscCall(MatHeaderReplace(A, &fresh));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatExpectStateRise(Mat A) {
  MatOpenCLState *state;
  PetscFunctionBegin;
  PetscCall(MatOpenCLStateFind(A, &state));
  if (!state) PetscFunctionReturn(PETSC_SUCCESS);
  PetscObjectState *known = MatFamilyOf(A)->is_mpi ? &state->state : &state->mirror.state;
  if (*known == ((PetscObject)A)->state) ++*known;
  PetscFunctionReturn(PETSC_SUCCESS);
}
