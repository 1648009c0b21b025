// What -opencl_view says of work that stayed on the host.
#include "tests/plugin/support.h"

extern "C" {
#include "plugin/report/advice.h"
}

namespace {

// The advice for the operations whose names start so, of those that `work` runs on the host.
std::string advice_after(const std::string &operation, const std::function<void()> &work) {
  HostWorkRecord(true);
  work();
  HostWorkRecord(false);
  size_t count = 0;
  const HostWork *works = HostWorkList(&count);
  std::string advice;
  for (size_t i = 0; i < count; i++)
    if (std::string(works[i].operation).rfind(operation, 0) == 0)
      advice += HostWorkAdvice(&works[i], PluginOptionsGet()->takeover);
  HostWorkClear();
  return advice;
}

PetscErrorCode double_on_host(Mat /*shell*/, Vec x, Vec y) {
  const Scalars values = local_values(x);
  PetscScalar *doubled = nullptr;
  ok(VecGetArrayWrite(y, &doubled));
  for (const PetscScalar value : values) *doubled++ = value + value;
  return VecRestoreArrayWrite(y, nullptr);
}

TEST(HostWork, NamesAShellOperator) {
  const OwnedVec x = random_vec(VECOPENCL, 30, 1), y = duplicate(x);
  ok(VecScale(x, 2)); // as a solver would, which leaves it on the device
  OwnedMat shell;
  ok(MatCreateShell(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 30, 30, nullptr, shell.out()));
  ok(MatShellSetOperation(shell, MATOP_MULT, reinterpret_cast<void (*)()>(double_on_host)));
  const std::string advice = advice_after("MatMult", [&] { ok(MatMult(shell, x, y)); });
  EXPECT_NE(advice.find("not on the device"), std::string::npos) << advice;
}

TEST(HostWork, NamesStockVectors) {
  const OwnedMat A = random_mat(MATAIJOPENCL, 30, 30, 1);
  const OwnedVec x = random_vec(VECSTANDARD, 30, 1), y = duplicate(x);
  const std::string advice = advice_after("MatMult", [&] { ok(MatMult(A, x, y)); });
  EXPECT_NE(advice.find("not of type opencl"), std::string::npos) << advice;
}

TEST(HostWork, NamesAProductThatHasNoKernel) {
  const OwnedMat A = random_mat(MATAIJOPENCL, 30, 30, 1);
  const auto advice_for = [&](decltype(MatMatMult) *product) {
    OwnedMat C;
    return advice_after("MatProduct", [&] { ok(product(A, A, MAT_INITIAL_MATRIX, 2, C.out())); });
  };
  EXPECT_EQ(advice_for(MatMatMult), "");
  EXPECT_NE(advice_for(MatRARt).find("only AB, AtB and PtAP"), std::string::npos);
}

} // namespace
