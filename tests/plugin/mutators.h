// A mutator is a way to change a matrix that already has a copy on the device. Each one runs on
// stock PETSc and then on every type of ours that it applies to, and the two must multiply alike.
#ifndef TESTS_PLUGIN_MUTATORS_H
#define TESTS_PLUGIN_MUTATORS_H

#include "tests/plugin/support.h"

namespace mutators {

enum Trait : unsigned {
  // The types that a mutator applies to.
  NAMED_AIJ = 1 << 0,
  TAKEN_AIJ = 1 << 1,
  BAIJ_1 = 1 << 2,
  BAIJ_3 = 1 << 3,
  DENSE = 1 << 4,
  AIJ = NAMED_AIJ | TAKEN_AIJ,
  BAIJ = BAIJ_1 | BAIJ_3,
  SPARSE = AIJ | BAIJ,
  ANY_TYPE = SPARSE | DENSE,

  // Where stock PETSc can do it.
  ONE_RANK = 1 << 5,
  SEVERAL_RANKS = 1 << 6,

  // The pattern may be uploaded again. Without this, only values may.
  NEW_PATTERN = 1 << 7,
  // Someone else can write the arrays afterwards, so the host may do the products.
  EXPOSES = 1 << 8,
  // Stock's dense diagonal block is a view of the old array, and cannot be used afterwards.
  NEW_ARRAY = 1 << 9,
  // With real scalars this may leave the matrix as it was.
  COMPLEX_ONLY = 1 << 10,
};

// The two patterns have equally many entries in each row and each column, and their diagonal
// entries are at the same offsets. So only the column indices tell them apart, and stock PETSc
// can put one in the place of the other.
enum class Pattern { FIRST, MOVED };

// Rows of blocks on each rank.
constexpr PetscInt local_nodes = 10;

// Each of these is collective. The values depend on the seed and the global indices alone.
OwnedMat create(MatType type, PetscInt block_size, uint64_t seed, Pattern pattern);
OwnedMat sibling(Mat A, uint64_t seed, Pattern pattern = Pattern::FIRST);
void preallocate(Mat A);
// Inserts each row in one sorted call, and assembles.
void fill(Mat A, uint64_t seed, Pattern pattern);

PetscInt block_size_of(Mat A);
PetscInt first_row_of(Mat A);
PetscInt local_size_of(Mat A);
PetscInt size_of(Mat A);

// One run of one mutator, on stock PETSc or on the plugin.
class Trial {
public:
  Trial(MatType type, PetscInt block_size, unsigned traits, bool is_ours)
      : type_(type), block_size_(block_size), traits_(traits), is_ours_(is_ours) {}

  // A matrix of the type under test.
  OwnedMat matrix() const {
    return create(type_, block_size_, 1, Pattern::FIRST);
  }
  // Multiplies by A in every way, so that each copy and layout exists. Then it calls `change`,
  // and records what A does afterwards.
  void observe(Mat A, const std::function<void()> &change);
  void expect_same_as(const Trial &stock) const;

private:
  Scalars multiply(Mat A, Product *product, bool expects_device) const;

  MatType type_;
  PetscInt block_size_;
  unsigned traits_;
  bool is_ours_;
  Scalars block_product_, product_, transposed_product_, diagonal_;
};

struct Mutator {
  const char *name;
  unsigned traits;
  std::function<void(Trial &)> run;
};

// A mutator that changes a matrix of the type under test in place.
std::function<void(Trial &)> edit(const std::function<void(Mat)> &change);

// A mutator with one of its types.
struct Case {
  Mutator mutator;
  Trait type;
};
std::vector<Case> cases_of(const std::vector<Mutator> &table);
std::string name_of_case(const testing::TestParamInfo<Case> &info);
void PrintTo(const Case &tested, std::ostream *stream);

class Mutators : public testing::TestWithParam<Case> {};

} // namespace mutators

#endif
