// The ways in which PETSc and programs reach behind a Vec's operations.
#include "tests/plugin/support.h"

#include <petsc/private/vecimpl.h>
#include <petscdmda.h>

namespace {

constexpr PetscInt vec_length = 60;

using Story = std::function<void(Vec)>;

// The story starts from a Vec that is newer on the device, and may check things on its way.
void expect_stock_ending(const Story &story, PetscInt length = vec_length) {
  Scalars endings[2];
  for (const bool ours : {false, true}) {
    const OwnedVec v = random_vec(ours ? VECOPENCL : VECSTANDARD, length, 1);
    ok(VecScale(v, 2));
    norm_of(v);
    story(v);
    const PetscReal norm = norm_of(v);
    ok(VecShift(v, 1));
    endings[ours] = local_values(v);
    endings[ours].push_back(norm);
  }
  expect_close(endings[1], endings[0]);
}

PetscInt local_size(Vec v) {
  PetscInt count = 0;
  ok(VecGetLocalSize(v, &count));
  return count;
}

TEST(VecAccess, APlacedArrayIsAlwaysCurrentAndTheOwnArrayComesBack) {
  expect_stock_ending([](Vec v) {
    Scalars placed(local_size(v), 3);
    ok(VecPlaceArray(v, placed.data()));
    ok(VecScale(v, 2));
    EXPECT_EQ(placed, Scalars(placed.size(), 6));
    placed[0] = 1;
    ok(VecShift(v, 1));
    ok(VecResetArray(v));
    EXPECT_EQ(placed[0], PetscScalar(2));
  });
}

TEST(VecAccess, AReplacedArrayTakesOver) {
  expect_stock_ending([](Vec v) {
    PetscScalar *array = nullptr;
    ok(PetscMalloc1(local_size(v), &array));
    std::fill_n(array, local_size(v), 5);
    ok(VecReplaceArray(v, array));
  });
}

TEST(VecAccess, APointerHeldAcrossOperationsStaysCurrent) {
  expect_stock_ending([](Vec v) {
    PetscScalar *array = nullptr;
    const PetscScalar *view = nullptr;
    ok(VecGetArray(v, &array));
    ok(VecShift(v, 1));
    array[0] *= 3;
    ok(VecScale(v, 2));
    array[1] = array[0];
    ok(VecRestoreArray(v, nullptr));
    ok(VecGetArrayRead(v, &view));
    const PetscScalar before = view[2];
    ok(VecScale(v, 2));
    EXPECT_EQ(view[2], before + before);
    ok(VecRestoreArrayRead(v, &view));
  });
}

// As PCGASM does.
TEST(VecAccess, AVecThatIsCreatedOnTheArrayStaysItsAlias) {
  expect_stock_ending([](Vec v) {
    PetscScalar *array = nullptr;
    OwnedVec alias;
    ok(VecGetArray(v, &array));
    ok(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 2, array + 1, alias.out()));
    ok(VecRestoreArray(v, &array));
    ok(VecShift(v, 1));
    ok(VecScale(alias, 3));
    ok(VecShift(v, 1));
  });
}

// As DMCompositeGetAccess() does.
TEST(VecAccess, AVecThatHasTheArrayPlacedInItIsItsAliasUntilReset) {
  for (VecType type : {VECSEQ, VECSEQOPENCL}) {
    expect_stock_ending([=](Vec v) {
      PetscScalar *array = nullptr;
      OwnedVec alias;
      ok(VecCreate(PETSC_COMM_SELF, alias.out()));
      ok(VecSetSizes(alias, 2, 2));
      ok(VecSetType(alias, type));
      ok(VecGetArray(v, &array));
      ok(VecPlaceArray(alias, array + 1));
      ok(VecRestoreArray(v, &array));
      ok(VecShift(v, 1));
      ok(VecScale(alias, 3));
      ok(VecResetArray(alias));
      const Meter meter;
      for (int i = 0; i < 3; i++) ok(VecShift(v, 1));
      EXPECT_LE(meter.vector_transfers(), 1U);
    });
  }
}

// PCHYPRE counts on the zeros, and other callers on any old values.
TEST(VecAccess, AWriteOnlyArrayHoldsTheOldValues) {
  for (const bool is_zeroed : {false, true}) {
    expect_stock_ending([=](Vec v) {
      PetscScalar *array = nullptr;
      if (is_zeroed) ok(VecSet(v, 0));
      ok(VecGetArrayWrite(v, &array));
      array[0] += 1;
      ok(VecRestoreArrayWrite(v, &array));
    });
  }
}

// As PCPATCH does.
TEST(VecAccess, ALengthThatIsChangedByHandIsFollowed) {
  if (ranks() > 1) GTEST_SKIP() << "PETSc does this to sequential vectors only";
  expect_stock_ending([](Vec v) {
    v->map->n = v->map->N = 5;
    ok(VecSet(v, 1));
    v->map->n = v->map->N = vec_length;
    ok(PetscObjectStateIncrease(reinterpret_cast<PetscObject>(v)));
    ok(VecScale(v, 2));
  });
}

TEST(VecAccess, InheritedOperationsSeeAndChangeTheValues) {
  expect_stock_ending([](Vec v) {
    PetscInt rows[] = {0, vec_length - 1};
    const PetscScalar values[] = {1, 2};
    ok(VecSetValues(v, 2, rows, values, ADD_VALUES));
    ok(VecAssemblyBegin(v));
    ok(VecAssemblyEnd(v));
    ok(VecScale(v, 3));
    ok(VecSetPreallocationCOO(v, 2, rows));
    ok(VecSetValuesCOO(v, values, ADD_VALUES));
    ok(VecScale(v, 3));
    ok(VecPow(v, 2));
  });
}

TEST(VecAccess, SettingTheSameTypeAgainKeepsTheValues) {
  expect_stock_ending([](Vec v) {
    ok(VecSetType(v, type_of(v).find("opencl") == std::string::npos ? VECSTANDARD : VECOPENCL));
  });
}

TEST(VecAccess, AStockVecThatIsGivenOurTypeKeepsItsValues) {
  const OwnedVec v = random_vec(VECSTANDARD, vec_length, 1);
  ok(VecSetType(v, VECOPENCL));
  EXPECT_EQ(type_of(v), on_world("opencl"));
  expect_same_vec(v, random_vec(VECSTANDARD, vec_length, 1));
}

TEST(VecAccess, DuplicatesAreOursAndKeepWhatWasComposed) {
  const OwnedVec v = random_vec(VECOPENCL, vec_length, 1), other = random_vec(VECSTANDARD, 1, 1);
  const auto object = [](Vec vec) { return reinterpret_cast<PetscObject>(vec); };
  Vec *copies = nullptr;
  PetscObject found = nullptr;
  ok(PetscObjectCompose(object(v), "tag", object(other)));
  ok(VecDuplicateVecs(v, 2, &copies));
  ok(VecCopy(v, copies[1]));
  ok(PetscObjectQuery(object(copies[0]), "tag", &found));
  EXPECT_EQ(found, object(other));
  EXPECT_EQ(type_of(copies[1]), on_world("opencl"));
  for (const PetscScalar value : local_values(copies[0])) EXPECT_EQ(value, PetscScalar(0));
  EXPECT_EQ(norm_of(copies[0]), 0);
  expect_same_vec(copies[1], v);
  ok(VecDestroyVecs(2, &copies));
}

void through_local_vector(Vec v, Vec local) {
  ok(VecGetLocalVector(v, local));
  ok(VecScale(local, 3));
  ok(VecRestoreLocalVector(v, local));
  ok(VecGetLocalVectorRead(v, local));
  PetscReal own = norm_of(local, NORM_1);
  ok(VecRestoreLocalVectorRead(v, local));
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPIU_REAL, MPIU_SUM, PETSC_COMM_WORLD);
  ok(VecAXPBY(v, 0, 1 + own, duplicate(v)));
}

TEST(VecAccess, ALocalVectorSharesTheDeviceCopy) {
  expect_stock_ending([](Vec v) {
    OwnedVec local;
    ok(VecCreate(PETSC_COMM_SELF, local.out()));
    ok(VecSetSizes(local, local_size(v), local_size(v)));
    ok(VecSetType(local, VECSEQ));
    if (type_of(v) == on_world("opencl")) {
      local = {};
      ok(VecCreateLocalVector(v, local.out()));
    }
    const Meter meter;
    through_local_vector(v, local);
    EXPECT_EQ(meter.vector_transfers(), 0U);
  });
}

TEST(VecAccess, ALocalVectorMayBeOfAnotherTypeThanItsVec) {
  for (VecType type : {VECSEQ, VECSEQOPENCL}) {
    expect_stock_ending([=](Vec v) {
      OwnedVec local;
      ok(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, local_size(v), nullptr, local.out()));
      if (type != std::string(VECSEQ)) ok(VecSetType(local, type));
      through_local_vector(v, local);
    });
  }
}

TEST(VecAccess, AStockLocalVectorKeepsItsOwnArray) {
  expect_stock_ending([](Vec v) {
    OwnedVec local;
    ok(VecCreateSeq(PETSC_COMM_SELF, local_size(v), local.out()));
    ok(VecSet(local, 1));
    through_local_vector(v, local);
    EXPECT_EQ(local_values(local), Scalars(local_size(v), 1));
  });
}

TEST(VecAccess, AVecWithNoArrayIsRefusedUntilOneIsPlaced) {
  const OwnedVec v = random_vec(VECOPENCL, 4 * ranks(), 1);
  OwnedVec local;
  Scalars lent(4, 1);
  ok(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 4, nullptr, local.out()));
  through_local_vector(v, local); // which makes it ours
  ok(VecPlaceArray(local, lent.data()));
  ok(VecScale(local, 2));
  ok(VecResetArray(local));
  EXPECT_EQ(lent, Scalars(4, 2));
  EXPECT_NE(error_of([&] { return VecScale(local, 2); }).find("no array"), std::string::npos);
}

OwnedIS stride(Vec v, PetscInt offset, PetscInt count, PetscInt step) {
  OwnedIS set;
  PetscInt first = 0;
  ok(VecGetOwnershipRange(v, &first, nullptr));
  ok(ISCreateStride(PETSC_COMM_WORLD, count, first + offset, step, set.out()));
  return set;
}

// Two subvectors at once, as MatNest and fieldsplit take them.
void through_subvectors(Vec v, IS first_set, IS second_set) {
  Vec first = nullptr, second = nullptr;
  ok(VecGetSubVector(v, first_set, &first));
  ok(VecGetSubVector(v, second_set, &second));
  ok(VecAXPY(first, 3, second));
  ok(VecSet(second, norm_of(first)));
  ok(VecRestoreSubVector(v, second_set, &second));
  ok(VecRestoreSubVector(v, first_set, &first));
}

void expect_subvectors_on_device(PetscInt length) {
  expect_stock_ending(
      [](Vec v) {
        const PetscInt half = local_size(v) / 2;
        const Meter meter;
        through_subvectors(v, stride(v, 0, half, 1), stride(v, half, half, 1));
        through_subvectors(v, stride(v, 0, half, 2), stride(v, 1, half, 2));
        EXPECT_EQ(meter.vector_transfers(), 0U);
      },
      length);
}

TEST(VecAccess, SubvectorsOfOwnEntriesStayOnTheDevice) {
  expect_subvectors_on_device(vec_length);
}

TEST(VecAccess, SubvectorsOfATinyVec) {
  expect_subvectors_on_device(ranks() + 1);
}

TEST(VecAccess, ASubvectorMayReachOtherRanksOrBeWrittenOnTheHost) {
  expect_stock_ending([](Vec v) {
    const PetscInt far[] = {vec_length - 1 - PetscGlobalRank, PetscGlobalRank};
    OwnedIS general;
    ok(ISCreateGeneral(PETSC_COMM_WORLD, 2, far, PETSC_COPY_VALUES, general.out()));
    through_subvectors(v, general, stride(v, 8, 2, 1));

    const OwnedIS middle = stride(v, 3, 4, 1);
    Vec part = nullptr;
    ok(VecGetSubVector(v, middle, &part));
    fill_random(part, 4);
    ok(VecRestoreSubVector(v, middle, &part));
  });
}

// None of these changes raises the set's state.
TEST(VecAccess, ASubvectorFollowsAnIndexSetThatHasChanged) {
  expect_stock_ending([](Vec v) {
    const OwnedIS source = stride(v, 8, 3, 1), strided = stride(v, 0, 3, 2);
    OwnedIS general;
    PetscInt first = 0;
    ok(VecGetOwnershipRange(v, &first, nullptr));
    const PetscInt unsorted[] = {first + 5, first, first + 3},
                   others[] = {first + 1, first + 6, first + 2};
    const auto add_to = [&](IS set) {
      PetscScalar *values = nullptr;
      through_subvectors(v, set, source);
      ok(VecGetArray(v, &values));
      values[8] += 1; // so that the order of a set's indices shows
      ok(VecRestoreArray(v, &values));
    };
    ok(ISCreateGeneral(PETSC_COMM_WORLD, 3, unsorted, PETSC_COPY_VALUES, general.out()));
    add_to(general);
    ok(ISSort(general));
    add_to(general);
    ok(ISGeneralSetIndices(general, 3, others, PETSC_COPY_VALUES));
    add_to(general);
    add_to(strided);
    ok(ISStrideSetStride(strided, 3, first + 1, 3));
    add_to(strided);
  });
}

TEST(VecAccess, DMDAArraysAndGhostUpdatesWork) {
  Scalars endings[2];
  for (const bool ours : {false, true}) {
    Owned<DM, DMDestroy> grid;
    OwnedVec global, local;
    ok(DMDACreate1d(PETSC_COMM_WORLD, DM_BOUNDARY_PERIODIC, vec_length, 1, 1, nullptr, grid.out()));
    ok(DMSetVecType(grid, ours ? VECOPENCL : VECSTANDARD));
    ok(DMSetUp(grid));
    ok(DMCreateGlobalVector(grid, global.out()));
    ok(DMCreateLocalVector(grid, local.out()));
    PetscScalar *entries = nullptr;
    PetscInt first = 0;
    fill_random(global, 1);
    ok(VecScale(global, 2));
    ok(DMDAGetCorners(grid, &first, nullptr, nullptr, nullptr, nullptr, nullptr));
    ok(DMDAVecGetArray(grid, global, &entries));
    entries[first] += 1;
    ok(DMDAVecRestoreArray(grid, global, &entries));
    const Meter meter;
    for (int i = 0; i < 3; i++) ok(VecScale(global, 2));
    EXPECT_EQ(meter.vector_transfers(), ours ? 1U : 0U);
    ok(DMGlobalToLocal(grid, global, INSERT_VALUES, local));
    ok(VecShift(local, 1));
    ok(DMLocalToGlobal(grid, local, ADD_VALUES, global));
    endings[ours] = local_values(global);
  }
  expect_close(endings[1], endings[0]);
}

TEST(Subvector, HandsAReplacedArraysValuesToItsParent) {
  const OwnedVec whole = random_vec(VECOPENCL, 30, 1);
  OwnedIS one;
  Vec part = nullptr;
  PetscInt first = 0;
  PetscScalar *loaded = nullptr;
  ok(VecGetOwnershipRange(whole, &first, nullptr));
  ok(ISCreateStride(PETSC_COMM_WORLD, 1, first + 1, 1, one.out()));
  ok(VecGetSubVector(whole, one, &part));
  ok(PetscMalloc1(1, &loaded));
  *loaded = 5;
  ok(VecReplaceArray(part, loaded));
  ok(VecRestoreSubVector(whole, one, &part));
  EXPECT_EQ(norm_of(whole, NORM_INFINITY), 5);
}

} // namespace
