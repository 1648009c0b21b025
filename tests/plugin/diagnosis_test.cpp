// The true residual of petsc-opencl solve, and its advice. The solves use stock types, as the
// advice is the same for ours and they need no kernels.
#include "tests/plugin/reading.h"

extern "C" {
#include "plugin/command/solve/distance.h"
#include "plugin/command/solve/solve.h"
#include "plugin/petsc/allocation.h"
}

#include <dlfcn.h>

namespace {

// A tridiagonal system of 12 rows, with a constant right-hand side.
struct Tridiagonal {
  OwnedMat A;
  OwnedVec b;

  Tridiagonal(double lower, double diagonal, double upper, double right_side = 1) {
    const ScratchDirectory scratch;
    std::ostringstream text;
    text << "%%MatrixMarket matrix coordinate real general\n12 12 34\n12 12 " << diagonal << "\n";
    for (int i = 1; i < 12; i++)
      text << i << " " << i << " " << diagonal << "\n"
           << i + 1 << " " << i << " " << lower << "\n"
           << i << " " << i + 1 << " " << upper << "\n";
    PetscInt64 entries = 0;
    ok(OperatorRead(PETSC_COMM_WORLD, scratch.write("A", text.str()).c_str(), A.out(), b.out(),
                    &entries));
    ok(MatCreateVecs(A, nullptr, b.out()));
    ok(VecSet(b, PetscReal(right_side)));
  }

  std::string diagnosis(const std::string &options) const {
    const ScopedOptions scope(options);
    OwnedVec x;
    Outcome outcome = {};
    int status = 0;
    char text[ADVICE_SIZE];
    ok(SolveOnce(A, b, true, x.out(), &outcome, &status));
    ok(Diagnose(A, b, &outcome, text));
    return text;
  }
};

void expect_advice(const std::string &text, const std::vector<std::string> &said,
                   const std::vector<std::string> &unsaid = {}) {
  for (const std::string &part : said)
    EXPECT_NE(text.find(part), std::string::npos) << part << " is not in:" << text;
  for (const std::string &part : unsaid)
    EXPECT_EQ(text.find(part), std::string::npos) << part << " is in:" << text;
}

const double tiny_value = 1e4 * std::numeric_limits<PetscReal>::min(),
             huge_value = PETSC_MAX_REAL / 2;

TEST(TrueResidual, IsTheSameAtEveryScale) {
  const double subnormal = 4 * std::numeric_limits<PetscReal>::denorm_min();
  for (const double scale : {1.0, tiny_value, subnormal, huge_value}) {
    const Tridiagonal system(-2, 5, -2, scale);
    const OwnedVec x = duplicate(system.b);
    PetscReal residual = 0;
    norm_of(system.b); // A norm that PETSc has cached must not be used.
    ok(VecSet(x, 0));
    ok(RelativeResidual(system.A, system.b, x, &residual));
    EXPECT_NEAR(residual, 1, 1e-6) << scale;
    // Only the first and the last row are wrong, each by twice the scale.
    ok(RelativeResidual(system.A, system.b, system.b, &residual));
    EXPECT_NEAR(residual, std::sqrt(8.0 / 12), 1e-6) << scale;
  }
  const Tridiagonal system(0, 1, 0);
  const OwnedVec x = duplicate(system.b);
  PetscReal distance = 0;
  ok(VecSet(x, PetscReal(huge_value / 8)));
  ok(RelativeDistance(x, system.b, &distance));
  EXPECT_NEAR(distance / (huge_value / 8), 1, 1e-6);
}

TEST(Diagnosis, IsSilentWhenAllIsWell) {
  EXPECT_EQ(Tridiagonal(-1, 3, -1).diagnosis("-ksp_type cg"), "");
  EXPECT_EQ(Tridiagonal(0, 3, 0).diagnosis("-ksp_type cg"), "");
  EXPECT_EQ(Tridiagonal(-1, 3, 0).diagnosis("-ksp_type gmres"), "");
}

TEST(Diagnosis, ReadsTheSettingsOfEveryKindOfGmres) {
  const Tridiagonal system(-1, 3, -1);
  std::vector<std::string> types = {"gmres", "fgmres", "lgmres", "pgmres"};
  if (!PetscDefined(USE_COMPLEX)) types.insert(types.end(), {"dgmres", "pipefgmres"});
  for (const std::string &type : types)
    EXPECT_EQ(system.diagnosis("-pc_type jacobi -ksp_type " + type), "") << type;
}

TEST(Diagnosis, NamesWhatIsWrongWithTheSystem) {
  const std::string cg = "-ksp_type cg -ksp_max_it 20 -pc_type ";
  expect_advice(Tridiagonal(-1, 2, 0).diagnosis(cg + "jacobi"),
                {"lower triangular", "half of a symmetric"}, {"-ksp_type cg"});
  expect_advice(Tridiagonal(0, 2, -1).diagnosis(cg + "bjacobi"), {"upper triangular"});
  expect_advice(Tridiagonal(-3, 2, 1).diagnosis(cg + "none"), {"which cg needs", "-ksp_type gmres"},
                {"triangular"});
  expect_advice(
      Tridiagonal(-3, 9, 1).diagnosis("-ksp_type preonly -pc_type bjacobi -sub_pc_type icc"),
      {"which icc needs", "-sub_pc_type ilu"});
  expect_advice(Tridiagonal(0, 0, 1).diagnosis("-pc_type bjacobi"), {"Row 12,", "singular"},
                {"Try"});
  expect_advice(Tridiagonal(-1, 3, -1, tiny_value).diagnosis("-pc_type jacobi"), {"underflow"});
  expect_advice(Tridiagonal(-1, 3, -1, huge_value).diagnosis("-pc_type jacobi"), {"overflow"});
}

TEST(Diagnosis, OffersNoFactorForRowsThatSumToZero) {
  const Tridiagonal neumann(-1, 2, -1);
  for (const PetscInt end : {0, 11}) ok(MatSetValue(neumann.A, end, end, 1, INSERT_VALUES));
  ok(MatAssemblyBegin(neumann.A, MAT_FINAL_ASSEMBLY));
  ok(MatAssemblyEnd(neumann.A, MAT_FINAL_ASSEMBLY));
  expect_advice(neumann.diagnosis("-ksp_type richardson -pc_type none -ksp_max_it 3"),
                {"Every row sums to zero"}, {"-pc_type lu"});
}

TEST(Diagnosis, TellsEveryRankOfAZeroPivotInTheLastRanksBlock) {
  const Tridiagonal system(0, 1, 0);
  ok(MatSetValue(system.A, 10, 11, 1, INSERT_VALUES));
  ok(MatSetValue(system.A, 11, 10, 1, INSERT_VALUES));
  ok(MatAssemblyBegin(system.A, MAT_FINAL_ASSEMBLY));
  ok(MatAssemblyEnd(system.A, MAT_FINAL_ASSEMBLY));
  expect_advice(system.diagnosis("-ksp_type preonly -pc_type bjacobi"), {"zero pivot"});
}

TEST(Diagnosis, OffersOnlyWhatIsNotInUseAndCanHelp) {
  const Tridiagonal definite(-1, 2, -1), unsymmetric(-1, 2, -0.5), hollow(1, 0, 1);
  const std::string two_steps = "-pc_type none -ksp_max_it 2 -ksp_type ";
  expect_advice(definite.diagnosis(two_steps + "cg"), {"-ksp_max_it above 2", "amgopencl"},
                {"-ksp_type cg", "restart", "sums to zero"});
  expect_advice(definite.diagnosis("-pc_type none -ksp_type richardson"),
                {"eigenvalues", "-ksp_type gmres"}, {"singular"});
  expect_advice(
      Tridiagonal(-1, 7.1, -1.3)
          .diagnosis("-pc_type jacobi -ksp_type richardson -ksp_max_it 60 -ksp_rtol 0 -ksp_atol 0"),
      {"-ksp_rtol above"}, {"-ksp_max_it"});
  expect_advice(definite.diagnosis(two_steps + "gmres"), {"-ksp_type cg"}, {"restart"});
  expect_advice(unsymmetric.diagnosis(two_steps + "gmres -ksp_gmres_restart 1"),
                {"-ksp_gmres_restart above 1"}, {"-ksp_type cg"});
  expect_advice(hollow.diagnosis("-pc_type bjacobi"),
                {"zero in row 1,", "-sub_pc_factor_shift_type", "denseopencl"}, {"jacobi"});
  expect_advice(definite.diagnosis("-pc_type jacobi -ksp_atol 9"), {"-ksp_atol below"},
                {"norm_type"});
  expect_advice(definite.diagnosis("-pc_type jacobi -ksp_type preonly"), {"x is no solution"});
  expect_advice(definite.diagnosis("-pc_type none -ksp_type cg -ksp_divtol 1.1"),
                {"singular or badly scaled", "-ksp_type gmres"});
  const ScopedOptions blocks("-mat_block_size 2");
  expect_advice(Tridiagonal(1, 0, 1).diagnosis("-pc_type bjacobi"), {"pbjacobi", "blocks of 2"});
}

TEST(Diagnosis, KnowsHowPetscReportsALackOfMemory) {
  const auto judge = [](MPI_Comm, int, const char *function, const char *, PetscErrorCode code,
                        PetscErrorType type, const char *, void *verdict) {
    if (type == PETSC_ERROR_INITIAL)
      *static_cast<bool *>(verdict) = ErrorIsOutOfMemory(code, function);
    return code;
  };
  if (dlsym(RTLD_DEFAULT, "__asan_init"))
    GTEST_SKIP() << "the sanitizer ends a program whose allocation fails";
  bool is_out_of_memory = false;
  void *memory = nullptr;
  ok(PetscPushErrorHandler(judge, &is_out_of_memory));
  EXPECT_NE(PetscMalloc(size_t(1) << 60, &memory), PETSC_SUCCESS);
  ok(PetscPopErrorHandler());
  EXPECT_TRUE(is_out_of_memory);
}

} // namespace
