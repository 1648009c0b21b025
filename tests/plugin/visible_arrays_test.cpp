// The program can see an array: one that is open, placed, replaced, wrapped or shared.
#include "tests/plugin/support.h"

namespace {

Mat own_block_of(Mat A) {
  Mat block = nullptr;
  ok(MatGetDiagonalBlock(A, &block));
  return block;
}

// Writes through the pointer between products, on the first rank alone.
Scalars products_between_writes(Mat A, PetscScalar *values) {
  Scalars seen;
  for (int round = 0; round < 3; round++) {
    seen.push_back(norm_of(product_of(A)));
    if (PetscGlobalRank == 0) values[7 + round] += 3;
  }
  seen.push_back(norm_of(product_of(A)));
  return seen;
}

template <auto get, auto restore> Scalars write_while_open(MatType type) {
  const OwnedMat A = laplacian(type, 20);
  PetscScalar *values = nullptr;
  product_of(A);
  ok(get(own_block_of(A), &values));
  Scalars seen = products_between_writes(A, values);
  values[11] += 1;
  ok(restore(own_block_of(A), &values));
  seen.push_back(norm_of(product_of(A)));
  const Meter afterwards;
  product_of(A);
  EXPECT_EQ(afterwards.uploads(OCL_CARGO_VALUES), 0U);
  return seen;
}

TEST(VisibleArrays, AMatrixFollowsItsOpenPointerUntilItIsRestored) {
  expect_stock_run(
      [](bool) { return write_while_open<MatSeqAIJGetArray, MatSeqAIJRestoreArray>(MATAIJ); });
  expect_stock_run([](bool) {
    return write_while_open<MatSeqAIJGetArrayWrite, MatSeqAIJRestoreArrayWrite>(MATAIJ);
  });
  expect_stock_run(
      [](bool) { return write_while_open<MatSeqBAIJGetArray, MatSeqBAIJRestoreArray>(MATBAIJ); });
}

TEST(VisibleArrays, AMatrixFollowsAPointerThatHasNoRestore) {
  for (const bool is_got_first : {false, true}) {
    expect_stock_run([=](bool) {
      const OwnedMat A = laplacian(MATAIJ, 20);
      PetscScalar *values = nullptr;
      if (!is_got_first) product_of(A);
      ok(MatSeqAIJGetCSRAndMemType(own_block_of(A), nullptr, nullptr, &values, nullptr));
      return products_between_writes(A, values);
    });
  }
}

TEST(VisibleArrays, APointerThatOnlyReadsCostsNoUpload) {
  const OwnedMat A = laplacian(MATAIJOPENCL, 20);
  const PetscScalar *values = nullptr;
  product_of(A);
  const Meter meter;
  ok(MatSeqAIJGetArrayRead(own_block_of(A), &values));
  product_of(A);
  ok(MatSeqAIJRestoreArrayRead(own_block_of(A), &values));
  product_of(A);
  EXPECT_EQ(meter.uploads(OCL_CARGO_VALUES), 0U);
}

OwnedMat dense_on(MatType type, PetscInt rows, PetscScalar *array) {
  OwnedMat A;
  ok(MatCreate(PETSC_COMM_WORLD, A.out()));
  ok(MatSetSizes(A, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE));
  ok(MatSetType(A, type));
  ok(MatSeqDenseSetPreallocation(A, array));
  ok(MatMPIDenseSetPreallocation(A, array));
  assemble(A);
  return A;
}

TEST(VisibleArrays, ADenseMatrixFollowsTheProgramsArray) {
  const auto run = [](MatType type) {
    Scalars array(size_t(30 * 30 * ranks()), 1);
    return products_between_writes(dense_on(type, 30, array.data()), array.data());
  };
  const Meter meter;
  expect_close(run(MATDENSEOPENCL), run(MATDENSE));
  EXPECT_GT(meter.uploads(OCL_CARGO_VALUES), 1U);
}

// The matrix is made on a vector's array, which is then restored.
TEST(VisibleArrays, AMatrixFollowsTheVectorThatItWraps) {
  const auto run = [](MatType mat_type, VecType vec_type) {
    const OwnedVec entries = random_vec(vec_type, 8 * 8 * ranks() * ranks(), 1);
    PetscScalar *array = nullptr;
    ok(VecGetArray(entries, &array));
    const OwnedMat A = dense_on(mat_type, 8, array);
    ok(VecRestoreArray(entries, &array));
    product_of(A);
    ok(VecScale(entries, 3));
    return local_values(product_of(A));
  };
  const Scalars stock = run(MATDENSE, VECSTANDARD);
  expect_close(run(MATDENSE, VECOPENCL), stock);
  expect_close(run(MATDENSEOPENCL, VECOPENCL), stock);
}

TEST(VisibleArrays, AVectorFollowsTheArrayThatReplacedItsOwn) {
  expect_stock_run([](bool) {
    const OwnedVec v = random_vec(VECSTANDARD, 20 * ranks(), 1);
    PetscScalar *array = nullptr;
    ok(PetscCalloc1(20, &array));
    ok(VecReplaceArray(v, array));
    ok(VecShift(v, 3));
    const PetscScalar seen = array[0];
    array[1] = 5;
    ok(VecScale(v, 2));
    return Scalars{seen, array[1], norm_of(v)};
  });
}

OwnedVec alias_of(Vec v) {
  PetscScalar *array = nullptr;
  OwnedVec alias;
  ok(VecGetArray(v, &array));
  ok(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 4, array + 2, alias.out()));
  ok(VecRestoreArray(v, &array));
  return alias;
}

TEST(VisibleArrays, AnAliasCountsHoweverLateItIsMadeAndUntilItIsDestroyed) {
  expect_stock_run([](bool) {
    const OwnedVec v = random_vec(VECSTANDARD, 20 * ranks(), 1);
    for (int i = 0; i < 50; i++) local_values(v);
    OwnedVec alias = alias_of(v);
    ok(VecShift(v, 1));
    ok(VecScale(alias, 3));
    ok(VecShift(v, 1));
    Scalars seen = local_values(alias);
    alias = {};
    const Meter meter;
    for (int i = 0; i < 3; i++) ok(VecShift(v, 1));
    EXPECT_LE(meter.vector_transfers(), 1U);
    seen.push_back(norm_of(v));
    return seen;
  });
}

TEST(VisibleArrays, AnAliasOfAnAliasOutlivesIt) {
  expect_stock_run([](bool) {
    const OwnedVec v = random_vec(VECSTANDARD, 20 * ranks(), 1);
    OwnedVec first = alias_of(v), second;
    const PetscScalar *array = nullptr;
    ok(VecGetArrayRead(first, &array));
    ok(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 2, array, second.out()));
    ok(VecRestoreArrayRead(first, &array));
    first = {};
    ok(VecShift(v, 1));
    return local_values(second);
  });
}

TEST(VisibleArrays, OtherObjectsThatAreCreatedDuringAnAccessCostNothing) {
  const OwnedVec v = random_vec(VECOPENCL, 20 * ranks(), 1);
  PetscScalar *array = nullptr;
  ok(VecGetArray(v, &array));
  const OwnedVec other = random_vec(VECSTANDARD, 5, 1);
  ok(VecRestoreArray(v, &array));
  const Meter meter;
  for (int i = 0; i < 3; i++) ok(VecShift(v, 1));
  EXPECT_EQ(meter.vector_transfers(), 1U);
}

TEST(VisibleArrays, AnyNumberOfPointersMayBeOpenAndRestoredInAnyOrder) {
  expect_stock_run([](bool) {
    constexpr size_t count = 30;
    std::vector<OwnedVec> vectors;
    std::vector<PetscScalar *> arrays(count);
    OwnedVec alias;
    for (size_t i = 0; i < count; i++) {
      vectors.push_back(random_vec(VECSTANDARD, 4 * ranks(), i));
      ok(VecGetArray(vectors[i], &arrays[i]));
    }
    ok(VecCreateSeq(PETSC_COMM_SELF, 4, alias.out()));
    ok(VecPlaceArray(alias, arrays[0]));
    for (size_t i = 0; i < count; i++)
      ok(VecRestoreArray(vectors[7 * i % count], &arrays[7 * i % count]));
    ok(VecShift(vectors[0], 1));
    Scalars seen = local_values(alias);
    ok(VecResetArray(alias));
    const Meter meter;
    for (int round = 0; round < 3; round++)
      for (const OwnedVec &v : vectors) ok(VecShift(v, 1));
    EXPECT_LE(meter.vector_transfers(), count);
    return seen;
  });
}

OwnedMat factor_of(Mat A, MatSolverType package, MatFactorType type) {
  OwnedMat F;
  OwnedIS rows, columns;
  MatFactorInfo info;
  ok(MatFactorInfoInitialize(&info));
  info.fill = 1;
  ok(MatGetOrdering(A, MATORDERINGNATURAL, rows.out(), columns.out()));
  ok(MatGetFactor(A, package, type, F.out()));
  ok((type == MAT_FACTOR_LU ? MatLUFactorSymbolic : MatILUFactorSymbolic)(F, A, rows, columns,
                                                                          &info));
  ok(MatLUFactorNumeric(F, A, &info));
  return F;
}

template <auto get, auto restore>
Scalars solve_with_edited_factor(Mat A, MatSolverType package, MatFactorType type) {
  const OwnedMat F = factor_of(A, package, type);
  const OwnedVec b = product_of(A), x = duplicate(b);
  PetscScalar *values = nullptr;
  ok(MatSolve(F, b, x));
  ok(get(F, &values));
  values[1] *= 2;
  ok(restore(F, &values));
  ok(MatSolve(F, b, x));
  return local_values(x);
}

TEST(VisibleArrays, AFactorIsFetchedAndThenFollowsItsPointer) {
  if (ranks() > 1) GTEST_SKIP() << "these factors are sequential";
  const auto sparse = solve_with_edited_factor<MatSeqAIJGetArray, MatSeqAIJRestoreArray>;
  const auto dense = solve_with_edited_factor<MatDenseGetArray, MatDenseRestoreArray>;
  expect_close(sparse(laplacian(MATAIJOPENCL, 6), MATSOLVEROPENCL, MAT_FACTOR_ILU),
               sparse(laplacian(MATAIJ, 6), MATSOLVERPETSC, MAT_FACTOR_ILU));
  expect_close(dense(laplacian(MATDENSEOPENCL, 6), MATSOLVEROPENCL, MAT_FACTOR_LU),
               dense(laplacian(MATDENSE, 6), MATSOLVERPETSC, MAT_FACTOR_LU));
}

// No hook sees this write, and without -opencl_check only the sample can.
TEST(VisibleArrays, ASampleCatchesAWriteToAllValuesThroughARestoredPointer) {
  const PushedOptions options;
  options->check = PETSC_FALSE;
  expect_stock_run([](bool) {
    const OwnedMat A = laplacian(MATAIJ, 40);
    PetscScalar *values = nullptr;
    MatInfo info;
    ok(MatGetInfo(own_block_of(A), MAT_LOCAL, &info));
    ok(MatSeqAIJGetArray(own_block_of(A), &values));
    PetscScalar *kept = values;
    ok(MatSeqAIJRestoreArray(own_block_of(A), &values));
    product_of(A);
    std::fill_n(kept, size_t(info.nz_used), 3);
    return local_values(product_of(A));
  });
}

class UnseenWrites : public testing::Test {
protected:
  void SetUp() override {
    if (!PluginOptionsGet()->check || ranks() > 1)
      GTEST_SKIP() << "needs -opencl_check and one rank";
  }

  static void expect_cause(const std::function<PetscErrorCode()> &call, const std::string &cause) {
    const std::string message = error_of(call);
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
};

TEST_F(UnseenWrites, ThroughARestoredPointerAreNamed) {
  const OwnedMat A = laplacian(MATAIJOPENCL, 4), D = laplacian(MATDENSEOPENCL, 4);
  const OwnedVec x = product_of(A), y = product_of(A), z = product_of(A);
  PetscScalar *arrays[3] = {};
  ok(VecGetArray(z, &arrays[0]));
  ok(MatSeqAIJGetArray(A, &arrays[1]));
  ok(MatDenseGetArray(D, &arrays[2]));
  const std::array kept{arrays[0], arrays[1], arrays[2]};
  ok(VecRestoreArray(z, &arrays[0]));
  ok(MatSeqAIJRestoreArray(A, &arrays[1]));
  ok(MatDenseRestoreArray(D, &arrays[2]));
  ok(MatMultAdd(A, x, z, y));
  ok(MatMult(D, x, y));

  for (PetscScalar *array : kept) array[3] = 7;

  expect_cause([&] { return VecScale(z, 2); }, "had been restored");
  expect_cause([&] { return MatMult(A, x, y); }, "Call MatSeqAIJGetArray() again");
  expect_cause([&] { return MatMult(D, x, y); }, "Call MatDenseGetArray() again");
}

TEST_F(UnseenWrites, ThroughAReadOnlyPointerAreNamed) {
  const OwnedMat A = laplacian(MATAIJOPENCL, 4);
  const OwnedVec x = product_of(A), y = product_of(A), z = product_of(A);
  const PetscScalar *entries = nullptr;
  const PetscInt *columns = nullptr;
  ok(VecGetArrayRead(z, &entries));
  ok(MatSeqAIJGetCSRAndMemType(A, nullptr, &columns, nullptr, nullptr));

  const_cast<PetscScalar *>(entries)[3] = 7;
  const_cast<PetscInt *>(columns)[2]++;

  ok(VecRestoreArrayRead(z, &entries));
  expect_cause([&] { return VecScale(z, 2); }, "in place of VecGetArrayRead()");
  expect_cause([&] { return MatMult(A, x, y); }, "pattern was written through a read-only pointer");
}

} // namespace
