#include "mpi/coarsening.h"

#include "kernels/coarsen/prolongator.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sparse/strip.h"

// P follows much weaker connections than the aggregates do, or it would not be smooth.
static const double share_of_threshold = 0.1;
static const double damping_times_eigenvalue = 1.5;

// A hub's row of P would reach so many aggregates that the coarse matrix became dense. A hub has
// more connections than this, and than that many times the mean.
enum { LEAST_OF_A_HUB = 64, HUB_OVER_MEAN = 8 };

// The aggregates stop fitting once more than one connection for this many nodes has crossed the
// threshold between weak and strong.
enum { NODES_FOR_A_CROSSING = 1000 };

static ocl_level LevelOf(const Coarsening *self) {
  return (ocl_level){.matrix = &self->a.matrix->csr,
                     .block = (size_t)self->block,
                     .below = self->nodes.numbering.device.ranges.below,
                     .ignores_signs = self->ignores_signs};
}

static ocl_aggregates AggregatesOf(const Coarsening *self) {
  return (ocl_aggregates){.labels = self->aggregates.labels,
                          .count = ocl_numbering_size(&self->aggregates.ghosts.numbering.device)};
}

static PetscErrorCode NumberNodes(Coarsening *self) {
  PetscLayout rows = self->a.row_layout;
  SCRATCH_LAYOUT(layout);
  const PetscInt block = self->block, count = self->a.columns.ghost_count / block;
  SCRATCH_ARRAY(PetscInt, ghosts);
  PetscFunctionBegin;
  PetscCall(PetscLayoutCreateFromSizes(rows->comm, rows->n / block, rows->N / block, 1, &layout));
  PetscCall(PetscMalloc1(count, &ghosts));
  for (PetscInt i = 0; i < count; i++) ghosts[i] = self->a.columns.ghosts[i * block] / block;
  PetscCall(GhostsCreate(layout, count, ghosts, &self->nodes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WeighRows(Coarsening *self) {
  OCL_SCRATCH(weights);
  PetscLayout rows = self->a.row_layout;
  size_t fault = 0;
  PetscFunctionBegin;
  if (self->weights.mem) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallOpenCL(ocl_weigh_rows(LevelOf(self), &weights, &fault));
  PetscInt row = (PetscInt)fault < rows->n ? rows->rstart + (PetscInt)fault : rows->N;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &row, 1, MPIU_INT, MPI_MIN, rows->comm));
  PetscCheck(row == rows->N, rows->comm, PETSC_ERR_ARG_WRONG,
             "petsc-opencl: amgopencl cannot coarsen this matrix, as row %" PetscInt_FMT
             " has a zero on the diagonal. For a saddle-point problem, use -pc_type fieldsplit "
             "with amgopencl on the definite block",
             row);
  PetscCall(GhostsFill(&self->nodes, (size_t)self->block * sizeof(PetscReal), weights));
  ocl_buffer_move(&weights, &self->weights);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateStripOfP(Coarsening *self) {
  const Numbering *numbering = &self->aggregates.ghosts.numbering;
  const PetscInt modes = self->mode_count, count = numbering->ghost_count;
  PetscLayout aggregates = self->aggregates.layout;
  SCRATCH_LAYOUT(coarse);
  SCRATCH_ARRAY(PetscInt, ghosts);
  PetscFunctionBegin;
  PetscCall(PetscLayoutCreateFromSizes(aggregates->comm, aggregates->n * modes,
                                       aggregates->N * modes, modes, &coarse));
  PetscCall(PetscMalloc1(count, &ghosts));
  for (PetscInt i = 0; i < count; i++) ghosts[i] = numbering->ghosts[i] * modes;
  PetscCall(StripCreate(self->a.row_layout, coarse, count, ghosts, modes, &self->p));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SplitP(Coarsening *self) {
  const Numbering *columns = &self->p.columns;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_split_pattern(&self->p.own.csr, columns->device.ranges, &self->p_own.csr,
                                    &self->p_other.csr));
  PetscCall(
      HaloCreate(self->p.column_layout, columns->ghost_count, columns->ghosts, &self->p_halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BuildGraph(Coarsening *self, ocl_graph *graph) {
  PetscFunctionBegin;
  ocl_buffer_release(&self->weights); // of earlier values, if a set-up has failed
  PetscCall(WeighRows(self));
  PetscCallOpenCL(ocl_graph_build(LevelOf(self), self->weights, graph));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Divides the sum of all ranks' counts by the number of nodes.
static PetscErrorCode FindMeanOfNodes(const Coarsening *self, size_t count, double *mean) {
  const PetscLayout rows = self->a.row_layout;
  *mean = (double)count;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, mean, 1, MPI_DOUBLE, MPI_SUM, rows->comm));
  *mean *= (double)self->block / (double)PetscMax(rows->N, 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CoarseningStillFits(Coarsening *self, PetscReal threshold, bool *fits) {
  __attribute__((cleanup(ocl_graph_release))) ocl_graph graph = {0};
  size_t crossings = 0;
  double mean = 0;
  PetscFunctionBegin;
  PetscCall(BuildGraph(self, &graph));
  PetscCallOpenCL(ocl_graph_count_crossings(&graph, self->shares, (float)threshold, &crossings));
  PetscCall(FindMeanOfNodes(self, crossings, &mean));
  *fits = mean * NODES_FOR_A_CROSSING <= 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RecordStrength(Coarsening *self, const ocl_graph *graph) {
  size_t has_signs = 0;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_graph_record(graph, &self->shares));
  PetscCallOpenCL(ocl_read_index(graph->has_signs, 0, &has_signs));
  int on_any_rank = has_signs > 0;
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, &on_any_rank, 1, MPI_INT, MPI_LOR, self->a.row_layout->comm));
  self->has_signs = on_any_rank;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CoarseningAnalyse(Coarsening *self, AggregationRules rules) {
  __attribute__((cleanup(ocl_graph_release))) ocl_graph graph = {0};
  double connections = 0;
  PetscFunctionBegin;
  PetscCall(NumberNodes(self));
  PetscCall(BuildGraph(self, &graph));
  if (self->is_finest) PetscCall(RecordStrength(self, &graph));
  PetscCall(FindMeanOfNodes(self, ocl_graph_pattern(&graph)->entries, &connections));
  const ocl_reach reach = {
      .share = (float)(share_of_threshold * rules.threshold),
      .longest = self->is_unsmoothed
                     ? 0
                     : PetscMax(LEAST_OF_A_HUB, (size_t)(HUB_OVER_MEAN * connections))};
  PetscCall(
      AggregatesCreate(self->a.row_layout->comm, &self->nodes, &graph, rules, &self->aggregates));
  PetscCall(CreateStripOfP(self));
  PetscCallOpenCL(ocl_prolongator_pattern(&graph, reach, AggregatesOf(self),
                                          (size_t)self->mode_count, &self->p.own.csr));
  self->p.own.saves_memory = self->p_own.saves_memory = self->p_other.saves_memory = true;
  if (self->nodes.halo) PetscCall(SplitP(self));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FactorModes(const Coarsening *self, const ocl_smoothing *smoothing,
                                  ocl_buffer *factors, ocl_buffer *coarse_modes) {
  const Ghosts *ghosts = &self->aggregates.ghosts;
  const ocl_ranges ranges = ghosts->numbering.device.ranges;
  const size_t count = smoothing->mode_count;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_multiply_modes(LevelOf(self), smoothing->aggregates, smoothing->weights,
                                     smoothing->modes, count, factors));
  PetscCall(GhostsAdd(ghosts, count * count, *factors));
  PetscCallOpenCL(ocl_factor_modes(*factors, ranges.below, ranges.own, count, coarse_modes));
  PetscCall(GhostsFill(ghosts, count * count * sizeof(PetscScalar), *factors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status fill_blocks(Coarsening *self) {
  ocl_matrix *const blocks[] = {&self->p_own, &self->p_other};
  for (int i = 0; i < 2; i++) {
    ocl_matrix_note_new_values(blocks[i]);
    OCL_TRY(ocl_csr_acquire_values(&blocks[i]->csr));
  }
  return ocl_move_values(&self->p.own.csr, self->p.columns.device.ranges, &self->p_own.csr,
                         &self->p_other.csr, false);
}

PetscErrorCode CoarseningSmooth(Coarsening *self, PetscReal largest_eigenvalue, ocl_buffer *modes) {
  const size_t count = (size_t)self->mode_count;
  OCL_SCRATCH(weights);
  OCL_SCRATCH(by_node);
  OCL_SCRATCH(factors);
  PetscFunctionBegin;
  PetscCall(WeighRows(self));
  ocl_buffer_move(&self->weights, &weights);
  PetscCallOpenCL(ocl_spread_modes(LevelOf(self), weights, *modes, count, &by_node));
  PetscCall(GhostsFill(&self->nodes, (size_t)self->block * count * sizeof(PetscScalar), by_node));
  ocl_smoothing smoothing = {
      .aggregates = AggregatesOf(self),
      .weights = weights,
      .modes = by_node,
      .mode_count = count,
      .damping = self->is_unsmoothed ? 0 : damping_times_eigenvalue / largest_eigenvalue};
  PetscCall(FactorModes(self, &smoothing, &factors, modes));
  smoothing.factors = factors;
  ocl_matrix_note_new_values(&self->p.own);
  PetscCallOpenCL(ocl_csr_acquire_values(&self->p.own.csr));
  PetscCallOpenCL(ocl_prolongator_values(LevelOf(self), &smoothing, &self->p.own.csr));
  if (self->p_halo) PetscCallOpenCL(fill_blocks(self));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CoarseningRound(Coarsening *self) {
  const DistributedRows p = CoarseningGetProlongator(self);
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_matrix_round(p.diagonal));
  if (p.halo) PetscCallOpenCL(ocl_matrix_round(p.off_diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void CoarseningDropValues(Coarsening *self) {
  const DistributedRows p = CoarseningGetProlongator(self);
  ocl_matrix_drop_values(p.diagonal);
  if (p.halo) ocl_matrix_drop_values(p.off_diagonal);
}

void CoarseningRest(Coarsening *self) {
  StripDropValues(&self->a);
  if (self->p_halo) StripDropValues(&self->p);
}

DistributedRows CoarseningGetProlongator(Coarsening *self) {
  return self->p_halo ? (DistributedRows){.diagonal = &self->p_own,
                                          .off_diagonal = &self->p_other,
                                          .halo = self->p_halo}
                      : (DistributedRows){.diagonal = &self->p.own};
}

PetscErrorCode CoarseningDestroy(Coarsening *self) {
  PetscFunctionBegin;
  ocl_buffer_release(&self->shares);
  ocl_buffer_release(&self->weights);
  ocl_matrix_release(&self->p_own);
  ocl_matrix_release(&self->p_other);
  PetscCall(HaloDestroy(&self->p_halo));
  PetscCall(StripDestroy(&self->p));
  PetscCall(AggregatesDestroy(&self->aggregates));
  PetscCall(GhostsDestroy(&self->nodes));
  PetscCall(StripDestroy(&self->a));
  PetscFunctionReturn(PETSC_SUCCESS);
}
