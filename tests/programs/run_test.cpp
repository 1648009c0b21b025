// petsc-opencl run, on plain programs and on PETSc's clients.
#include "tests/programs/run.h"

namespace {

const char *const small_poisson = "poisson -da_grid_x 9 -da_grid_y 9 -da_grid_z 9 -pc_type jacobi";

TEST(Run, AcceleratesAProgramThatPrintsWhatItDidBefore) {
  const std::string program = std::string(small_poisson) + " -ksp_view -ksp_monitor_short";
  const Finished done = run(on_ranks(2) + "petsc-opencl run " + program + any_device() +
                            " -opencl_min_size 100 -opencl_view");
  EXPECT_EQ(done.out.substr(0, done.out.find("petsc-opencl report")),
            run(on_ranks(2) + program + " -options_left 0").out); // of -opencl_* in PETSC_OPTIONS
  EXPECT_GT(number_after(done.out, "launches:"), 50);
}

TEST(Run, AdvisesToReplaceAMultigridOnTheHostAndDoesSoOnRequest) {
  const std::string program =
      on_ranks(2) +
      "petsc-opencl run cells -n 24 -steps 1 -pc_type gamg -ksp_view -opencl_view json" +
      any_device();
  const std::string advice = "\"change\": \"-opencl_replace_amg";
  EXPECT_TRUE(has(run_successfully(program).out, advice));
  const Finished replaced = run_successfully(program + " -opencl_replace_amg");
  EXPECT_TRUE(has(replaced.out, "chosen as the matrix is Hermitian"));
  EXPECT_EQ(count_of(replaced.out, advice), 0U);
  EXPECT_EQ(replaced.err, "");
}

TEST(Run, NeverStartsOpenCLForASmallProgram) {
  const Finished done = run(with_fault("abort") + "OMPI_MCA_ess_singleton_isolated=1 " +
                            "HWLOC_COMPONENTS=-opencl petsc-opencl run " + small_poisson);
  EXPECT_EQ(done.status, 0);
  EXPECT_EQ(done.err, "");
}

TEST(Run, StaysStockAndSaysSoOnceIfAnyRankHasNoGpu) {
  const std::string program =
      std::string("petsc-opencl run ") + small_poisson + " -opencl_min_size 100 -opencl_view";
  const ScratchDirectory no_drivers;
  const std::string launches[] = {
      on_ranks(2) + with_fault("no-gpu") + program,
      on_ranks(2) + "env OCL_ICD_VENDORS=" + no_drivers.path() + " " + program,
      on_ranks(1) + with_fault("no-gpu") + program + " : -n 1 " + with_fault("one-gpu") + program};
  for (const std::string &launch : launches) {
    const Finished done = run(launch);
    EXPECT_TRUE(has(done.out, "Solved for"));
    EXPECT_TRUE(has(done.out, "rank 0: no object used the device"));
    EXPECT_EQ(count_of(done.err, "no usable GPU"), 1U);
  }
}

TEST(Run, KeepsTheUsersOptionsAndLibraries) {
  const std::string library = "'" USER_PLUGIN "'",
                    program = " petsc-opencl run linked -opencl_view ";
  for (const char *option : {"-dll_append ", "-dll_prepend "}) {
    const std::string loading = option + library;
    EXPECT_TRUE(has(run(program + loading).out, "the user's plugin is loaded"));
    const Finished done =
        run("PETSC_OPTIONS=\"-opencl_view " + (option + std::string(USER_PLUGIN)) +
            "\" petsc-opencl run " + small_poisson);
    EXPECT_TRUE(has(done.out, "the user's plugin is loaded"));
    EXPECT_TRUE(has(done.out, "petsc-opencl report"));
  }
}

// The shell keeps its arguments from the program, as a Python script keeps its own from PETSc.
TEST(Run, HandsOnThePluginsArgumentsAboveTheEnvironments) {
  const Finished done = run_successfully(
      "PETSC_OPTIONS='-opencl_view 0 -opencl_min_size 7 -options_view' petsc-opencl run sh -c '" +
      std::string(small_poisson) + "' sh -opencl_view --steps 3 -OPENCL_min_size 99999 " +
      "-opencl_cache_dir 'a b' -opencl_x -1 -opencl_y 'a\"b' -opencl_z '\" \"' -ksp_type none " +
      "-prefix_push my_ -opencl_w -prefix_pop -opencl_portable");
  EXPECT_TRUE(has(done.out, "petsc-opencl report"));
  for (const char *option : {"min_size 99999", "-opencl_cache_dir a b", "-opencl_x -1",
                             "-opencl_y a\"b", "-opencl_portable"})
    EXPECT_TRUE(has(done.out, option));
  for (const char *option : {"-steps", "-ksp_type none", "-opencl_z", "opencl_w"})
    EXPECT_EQ(count_of(done.out, option), 0U) << option;
  EXPECT_TRUE(has(done.err, "cannot hold the quote in the value of -opencl_z"));
}

TEST(Run, PassesOnTheStatusOrSaysWhyItCannotRun) {
  EXPECT_EQ(run("petsc-opencl run sh -c 'exit 7'").status, 7);
  const Finished done = run("petsc-opencl run ./absent");
  EXPECT_EQ(done.status, 127);
  EXPECT_TRUE(has(done.err, "cannot run ./absent"));
}

TEST(Run, LoadsNoPetscOfItsOwn) {
  const Finished done = run("LD_DEBUG=libs petsc-opencl run true");
  EXPECT_TRUE(has(done.err, "libc.so"));
  EXPECT_EQ(count_of(done.err, "libpetsc"), 0U);
}

// The setting lists programs that are linked with other builds of PETSc.
TEST(OtherPetsc, IsRefusedWithBothNames) {
  const char *programs = std::getenv("PETSCOPENCL_OTHER_PROGRAMS");
  if (!programs) GTEST_SKIP() << "PETSCOPENCL_OTHER_PROGRAMS is not set";
  for (const std::string &program : split(programs, ':')) {
    const Finished done = run("petsc-opencl run " + program);
    EXPECT_NE(done.status, 0);
    EXPECT_TRUE(
        has(lines_with(done.err + done.out, "was built for PETSc 3."), "this program runs"));
  }
}

// `evidence` labels a count in the report that grows with the iterations on the device.
void expect_stock_result(const std::string &program, int ranks, const std::string &options,
                         const std::string &evidence) {
  SCOPED_TRACE(options);
  const std::string launch =
      "PETSC_OPTIONS='-pc_type jacobi -opencl_min_size 1000 -opencl_view -opencl_check " + options +
      any_device() + "' " + on_ranks(ranks);
  const Finished stock = run(launch + program), ours = run(launch + "petsc-opencl run " + program);
  ASSERT_EQ(stock.status, 0);
  ASSERT_EQ(ours.status, 0);
  const double iterations = number_after(stock.out, "iterations:");
  const double result = number_after(stock.out, "result:");
  EXPECT_NEAR(number_after(ours.out, "iterations:"), iterations, 1 + 0.02 * iterations);
  EXPECT_NEAR(number_after(ours.out, "result:"), result, 1e-6 * result);
  EXPECT_GE(number_after(ours.out, evidence), iterations) << "the work was not the device's";
  EXPECT_EQ(count_of(ours.out, "gathered solves:"), evidence == "launches:");
}

void expect_stock_result_on_device(const std::string &program) {
  expect_stock_result(program, 2, "-opencl_gather false", "halos:");
  expect_stock_result(program, 3, "", "launches:");
}

bool was_built(const std::string &name) {
  return std::filesystem::exists(BIN_DIR "/" + name);
}

// The module must use the PETSc that we were built for.
void expect_python_client(const std::string &module, const std::string &script) {
  const std::string python = "env PETSC_DIR='" PETSC_PREFIX "' '" PYTHON "' ";
  const Finished probe = run(python + "-c 'import " + module +
                             ", petsc4py.PETSc; print(open(\"/proc/self/maps\").read())'");
  if (!count_of(probe.out, std::filesystem::canonical(PETSC_LIBRARY).filename()))
    GTEST_SKIP() << "there is no " << module << " for this PETSc";
  expect_stock_result_on_device(python + "'" CLIENTS_DIR "/" + script + "'");
}

TEST(Clients, Fortran) {
  if (!was_built("laplace")) GTEST_SKIP() << "the example could not be built";
  expect_stock_result_on_device("laplace");
}

TEST(Clients, Slepc) {
  if (!was_built("eigenvalue")) GTEST_SKIP() << "the example could not be built";
  expect_stock_result_on_device("eigenvalue");
}

TEST(Clients, Petsc4py) {
  expect_python_client("petsc4py", "petsc4py_solve.py");
}

TEST(Clients, Fenicsx) {
  expect_python_client("dolfinx, scipy", "fenicsx_poisson.py");
}

} // namespace
