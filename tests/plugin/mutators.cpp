#include "tests/plugin/mutators.h"

#include <set>

namespace mutators {
namespace {

struct TestedType {
  Trait trait;
  const char *name;
  MatType stock, ours; // They are the same under takeover.
  PetscInt block_size;
};

constexpr TestedType tested_types[] = {{NAMED_AIJ, "aijopencl", MATAIJ, MATAIJOPENCL, 1},
                                       {TAKEN_AIJ, "aij", MATAIJ, MATAIJ, 1},
                                       {BAIJ_1, "baij1", MATBAIJ, MATBAIJ, 1},
                                       {BAIJ_3, "baij3", MATBAIJ, MATBAIJ, 3},
                                       {DENSE, "denseopencl", MATDENSE, MATDENSEOPENCL, 1}};

const TestedType &type_with(Trait trait) {
  return *std::find_if(std::begin(tested_types), std::end(tested_types),
                       [=](const TestedType &type) { return type.trait == trait; });
}

// A rank's nodes form two halves, and only the entries that join the halves move. Some nodes have
// more neighbours than others, in their own half and on the next rank.
std::set<PetscInt> neighbours_of(PetscInt node, Pattern pattern) {
  constexpr PetscInt half = local_nodes / 2;
  const PetscInt local = node % local_nodes, own_half = node - local % half;
  const PetscInt other_half = own_half + (local < half ? half : -half);
  std::set<PetscInt> found{node, other_half + (local + (pattern == Pattern::FIRST ? 1 : 2)) % half};
  if (local % 3 == 0) found.insert(own_half + (local + 2) % half);
  if (local % 2 == 0) found.insert((node + local_nodes) % (local_nodes * ranks()));
  return found;
}

MPI_Comm comm_of(Mat A) {
  MPI_Comm comm = MPI_COMM_NULL;
  ok(PetscObjectGetComm(reinterpret_cast<PetscObject>(A), &comm));
  return comm;
}

// Our own reference keeps the block alive if its parent replaces it.
OwnedMat diagonal_block_of(Mat A) {
  OwnedMat block;
  PetscMPIInt size = 0;
  MPI_Comm_size(comm_of(A), &size);
  if (size == 1) return block;
  ok(MatGetDiagonalBlock(A, block.out()));
  ok(PetscObjectReference(reinterpret_cast<PetscObject>(Mat(block))));
  return block;
}

Scalars diagonal_of(Mat A) {
  PetscInt rows = 0, columns = 0;
  OwnedVec diagonal;
  ok(MatGetSize(A, &rows, &columns));
  if (rows != columns) return {};
  ok(MatCreateVecs(A, nullptr, diagonal.out()));
  ok(MatGetDiagonal(A, diagonal));
  return local_values(diagonal);
}

// The newest PETSc remembers where the diagonal is, and itself misses some changes of pattern.
Scalars diagonal_from_rows(Mat A) {
  Scalars diagonal(diagonal_of(A).size());
  PetscInt row = 0, count = 0;
  const PetscInt *columns = nullptr;
  const PetscScalar *values = nullptr;
  ok(MatGetOwnershipRange(A, &row, nullptr));
  for (PetscScalar &entry : diagonal) {
    ok(MatGetRow(A, row, &count, &columns, &values));
    for (PetscInt k = 0; k < count; k++)
      if (columns[k] == row) entry = values[k];
    ok(MatRestoreRow(A, row++, &count, &columns, &values));
  }
  return diagonal;
}

bool on_any_rank(bool holds) {
  int any = holds;
  MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, PETSC_COMM_WORLD);
  return any;
}

} // namespace

PetscInt block_size_of(Mat A) {
  PetscInt size = 0;
  ok(MatGetBlockSize(A, &size));
  return size;
}

PetscInt first_row_of(Mat A) {
  PetscInt first = 0;
  ok(MatGetOwnershipRange(A, &first, nullptr));
  return first;
}

PetscInt local_size_of(Mat A) {
  PetscInt rows = 0;
  ok(MatGetLocalSize(A, &rows, nullptr));
  return rows;
}

PetscInt size_of(Mat A) {
  PetscInt rows = 0;
  ok(MatGetSize(A, &rows, nullptr));
  return rows;
}

// There is room to spare, because newer versions of PETSc do not reset a preallocation that is
// full.
void preallocate(Mat A) {
  const PetscInt size = block_size_of(A);
  ok(MatSeqAIJSetPreallocation(A, 4 * size, nullptr));
  ok(MatMPIAIJSetPreallocation(A, 4 * size, nullptr, 2 * size, nullptr));
  ok(MatSeqBAIJSetPreallocation(A, size, 4, nullptr));
  ok(MatMPIBAIJSetPreallocation(A, size, 4, nullptr, 2, nullptr));
  ok(MatSeqDenseSetPreallocation(A, nullptr));
  ok(MatMPIDenseSetPreallocation(A, nullptr));
  ok(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
}

void fill(Mat A, uint64_t seed, Pattern pattern) {
  const PetscInt size = block_size_of(A), first = first_row_of(A) / size;
  for (PetscInt node = first; node < first + local_nodes; node++) {
    const std::set<PetscInt> neighbours = neighbours_of(node, pattern);
    const std::vector<PetscInt> columns(neighbours.begin(), neighbours.end());
    Scalars values;
    for (PetscInt row = node * size; row < (node + 1) * size; row++)
      for (const PetscInt neighbour : columns)
        for (PetscInt column = neighbour * size; column < (neighbour + 1) * size; column++)
          values.push_back(random_scalar(seed, row * size_of(A) + column) +
                           PetscReal(row == column ? 4 : 0));
    ok(MatSetValuesBlocked(A, 1, &node, PetscInt(columns.size()), columns.data(), values.data(),
                           INSERT_VALUES));
  }
  assemble(A);
}

OwnedMat create(MatType type, PetscInt block_size, uint64_t seed, Pattern pattern) {
  const PetscInt rows = local_nodes * block_size;
  OwnedMat A;
  ok(MatCreate(PETSC_COMM_WORLD, A.out()));
  ok(MatSetSizes(A, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE));
  ok(MatSetBlockSize(A, block_size));
  ok(MatSetType(A, type));
  preallocate(A);
  fill(A, seed, pattern);
  return A;
}

OwnedMat sibling(Mat A, uint64_t seed, Pattern pattern) {
  return create(type_of(A).c_str(), block_size_of(A), seed, pattern);
}

// The meter starts when the vectors are ready, so that any launch belongs to the product.
Scalars Trial::multiply(Mat A, Product *product, bool expects_device) const {
  OwnedVec x, y;
  ok(MatCreateVecs(A, x.out(), y.out()));
  if (product != MatMult) std::swap(x, y);
  fill_random(x, 7);
  ok(VecShift(y, PetscReal(NAN)));
  const Meter meter;
  ok(product(A, x, y));
  const bool device_worked = meter.launches() > 0;
  if (is_ours_ && expects_device && !(traits_ & EXPOSES)) {
    EXPECT_TRUE(device_worked) << "the host multiplied by a matrix of type " << type_of(A);
  }
  return local_values(y);
}

void Trial::observe(Mat A, const std::function<void()> &change) {
  const std::string type = type_of(A);
  const bool is_dense = type.find(MATDENSE) != std::string::npos;
  const Scalars before = multiply(A, MatMult, true);
  multiply(A, MatMultTranspose, true);
  diagonal_of(A);
  const OwnedMat block = is_dense && (traits_ & NEW_ARRAY) ? OwnedMat() : diagonal_block_of(A);
  if (block) multiply(block, MatMult, !is_dense);
  const Meter meter;

  change();

  // The block goes first, because a product with its parent could bring it up to date. With a new
  // pattern the parent may have dropped it, and then it may run anywhere.
  if (block) {
    block_product_ = multiply(block, MatMult, !is_dense && !(traits_ & NEW_PATTERN));
    // Whether a parent keeps its block is the type's own choice, so a new block stands in for it.
    const OwnedMat current = diagonal_block_of(A);
    if (Mat(current) != Mat(block)) block_product_ = multiply(current, MatMult, false);
  }
  // With a leading dimension of its own, MPIDENSE gets its diagonal wrong, and ours is stock's.
  diagonal_ = is_ours_ || is_dense ? diagonal_of(A) : diagonal_from_rows(A);
  product_ = multiply(A, MatMult, true);
  transposed_product_ = multiply(A, MatMultTranspose, true);
  EXPECT_EQ(type_of(A), type);
  if (is_ours_ && !(traits_ & NEW_PATTERN)) {
    EXPECT_EQ(meter.uploads(OCL_CARGO_PATTERN), 0U) << "the pattern was uploaded again";
  }
  if (!is_ours_ && (PetscDefined(USE_COMPLEX) || !(traits_ & COMPLEX_ONLY))) {
    EXPECT_TRUE(on_any_rank(product_ != before))
        << "the mutator changes nothing, so it tests nothing";
  }
}

void Trial::expect_same_as(const Trial &stock) const {
  const auto compare = [&](const char *name, Scalars Trial::*result) {
    SCOPED_TRACE(name);
    expect_close(this->*result, stock.*result);
  };
  compare("the product with the diagonal block", &Trial::block_product_);
  compare("the diagonal", &Trial::diagonal_);
  compare("the product", &Trial::product_);
  compare("the transposed product", &Trial::transposed_product_);
}

std::function<void(Trial &)> edit(const std::function<void(Mat)> &change) {
  return [=](Trial &trial) {
    const OwnedMat A = trial.matrix();
    trial.observe(A, [&] { change(A); });
  };
}

std::vector<Case> cases_of(const std::vector<Mutator> &table) {
  std::vector<Case> cases;
  for (const Mutator &mutator : table)
    for (const TestedType &type : tested_types)
      if (mutator.traits & type.trait) cases.push_back({mutator, type.trait});
  return cases;
}

std::string name_of_case(const testing::TestParamInfo<Case> &info) {
  return testing::PrintToString(info.param);
}

void PrintTo(const Case &tested, std::ostream *stream) {
  std::string name = tested.mutator.name;
  std::replace(name.begin(), name.end(), ' ', '_');
  *stream << name << "_on_" << type_with(tested.type).name;
}

TEST_P(Mutators, AreSeen) {
  const Mutator &mutator = GetParam().mutator;
  const TestedType &type = type_with(GetParam().type);
  if (mutator.traits & (ranks() == 1 ? SEVERAL_RANKS : ONE_RANK))
    GTEST_SKIP() << "PETSc cannot do this on " << ranks() << " ranks";

  Trial stock(type.stock, type.block_size, mutator.traits, false);
  mutator.run(stock);

  // The mesh layout holds a second copy of the values, which must follow the first.
  for (const ocl_spmv_kind layout : {OCL_SPMV_AUTO, OCL_SPMV_MESH}) {
    SCOPED_TRACE(layout == OCL_SPMV_MESH ? "in the mesh layout" : "in the default layout");
    const Takeover takeover(std::string(type.stock) == type.ours);
    const PushedOptions options;
    options->spmv = layout;
    Trial ours(type.ours, type.block_size, mutator.traits, true);
    mutator.run(ours);
    ours.expect_same_as(stock);
  }
}

} // namespace mutators
