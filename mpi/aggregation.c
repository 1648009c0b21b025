#include "mpi/aggregation.h"

enum { EDGES_TO_A_ROOT = 2 };

// A round without candidates changes nothing, and costs less than asking whether there are any.
enum { ROUNDS_BETWEEN_QUESTIONS = 4 };

static PetscErrorCode FindRoots(MPI_Comm comm, const Ghosts *nodes, ocl_mis2 *mis2) {
  PetscFunctionBegin;
  PetscCall(GhostsFill(nodes, sizeof(cl_float), mis2->graph->strongest));
  PetscCallOpenCL(ocl_mis2_begin(mis2, nodes->numbering.device.ranges.first));
  for (int goes_on = true, round = 1; goes_on; round++) {
    const bool asks = round % ROUNDS_BETWEEN_QUESTIONS == 0;
    bool has_candidates = false;
    PetscCall(GhostsFill(nodes, sizeof(cl_uint), mis2->keys));
    PetscCallOpenCL(ocl_mis2_propagate(mis2));
    PetscCall(GhostsFill(nodes, sizeof(cl_uint), mis2->near));
    PetscCallOpenCL(ocl_mis2_decide(mis2, asks ? &has_candidates : NULL));
    if (!asks) continue;
    goes_on = has_candidates;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &goes_on, 1, MPI_INT, MPI_LOR, comm));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// `by_root` gives each aggregate to the rank that has its root.
static PetscErrorCode LabelNodes(MPI_Comm comm, const Ghosts *nodes, ocl_mis2 *mis2,
                                 PetscLayout *by_root) {
  size_t roots = 0;
  OCL_SCRATCH(places);
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_count_roots(mis2, &places, &roots));
  PetscCall(PetscLayoutCreateFromSizes(comm, (PetscInt)roots, PETSC_DECIDE, 1, by_root));
  PetscCallOpenCL(ocl_label_roots(mis2, places, (*by_root)->rstart));
  for (int step = 0; step < EDGES_TO_A_ROOT; step++) {
    PetscCall(GhostsFill(nodes, sizeof(cl_long), mis2->labels));
    PetscCallOpenCL(ocl_join_aggregates(mis2));
  }
  PetscCall(GhostsFill(nodes, sizeof(cl_long), mis2->labels));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The first of each run of ranks takes the aggregates of all. A run is a power of two long, so that
// a rank that has given up its share of one level gets none of the next.
static PetscErrorCode PoolAggregates(PetscLayout by_root, AggregationRules rules,
                                     PetscLayout *pooled) {
  const PetscInt total = by_root->N;
  PetscMPIInt rank, ranks;
  PetscInt run = 1;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(by_root->comm, &rank));
  PetscCallMPI(MPI_Comm_size(by_root->comm, &ranks));
  while (run < ranks &&
         (total <= rules.most_on_one || total / ((ranks + run - 1) / run) < rules.fewest_a_rank))
    run *= 2;
  const PetscInt own =
      rank % run ? 0 : by_root->range[PetscMin(rank + run, ranks)] - by_root->rstart;
  PetscCall(PetscLayoutCreateFromSizes(by_root->comm, own, total, 1, pooled));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// An own node is in the aggregate of an own root, or else in that of a ghost.
static PetscErrorCode FindGhostAggregates(ocl_ranges nodes, ocl_buffer labels, PetscLayout by_root,
                                          Aggregates *aggregates) {
  const PetscInt given_away = aggregates->layout->n ? 0 : by_root->n;
  const PetscInt count = (PetscInt)nodes.ghosts + given_away;
  SCRATCH_ARRAY(PetscInt, met);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count + 1, &met));
  for (PetscInt i = 0; i < given_away; i++) met[(PetscInt)nodes.ghosts + i] = by_root->rstart + i;
  PetscCall(DownloadGlobalIndices(labels, 0, nodes.below, met));
  PetscCall(DownloadGlobalIndices(labels, (size_t)nodes.below + nodes.own,
                                  nodes.ghosts - nodes.below, met + nodes.below));
  PetscCall(GhostsCreate(aggregates->layout, count, met, &aggregates->ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AggregatesCreate(MPI_Comm comm, const Ghosts *nodes, const ocl_graph *graph,
                                AggregationRules rules, Aggregates *aggregates) {
  __attribute__((cleanup(ocl_mis2_release)))
  ocl_mis2 mis2 = {.graph = graph, .threshold = (float)rules.threshold};
  SCRATCH_LAYOUT(by_root);
  const ocl_numbering *numbering = &nodes->numbering.device;
  PetscFunctionBegin;
  PetscCall(FindRoots(comm, nodes, &mis2));
  PetscCall(LabelNodes(comm, nodes, &mis2, &by_root));
  PetscCall(PoolAggregates(by_root, rules, &aggregates->layout));
  PetscCall(FindGhostAggregates(numbering->ranges, mis2.labels, by_root, aggregates));
  PetscCallOpenCL(ocl_number_locally(&aggregates->ghosts.numbering.device, mis2.labels,
                                     ocl_numbering_size(numbering), &aggregates->labels));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AggregatesDestroy(Aggregates *aggregates) {
  PetscFunctionBegin;
  ocl_buffer_release(&aggregates->labels);
  PetscCall(GhostsDestroy(&aggregates->ghosts));
  PetscCall(PetscLayoutDestroy(&aggregates->layout));
  PetscFunctionReturn(PETSC_SUCCESS);
}
