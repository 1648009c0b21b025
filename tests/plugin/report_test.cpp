// How -opencl_view accounts for a run's time. The clock is the tests' own, so load has no effect.
#include "tests/plugin/gather_support.h"

#include <memory>
#include <petsc/private/kspimpl.h>
#include <petscsnes.h>

extern "C" {
#include "mpi/group.h"
#include "plugin/report/activities.h"
#include "plugin/report/attribution.h"
#include "plugin/report/formats.h"
#include "plugin/report/users_options.h"
#include "plugin/takeover/whereabouts.h"
}

namespace {

// A tick passes at each reading, so that whatever has happened at all has an item.
constexpr double clock_tick = 1.0 / (1 << 20);
double clock_reading = 0;

// Accounts for all that happens while it lives, as -opencl_view does for a whole run.
class AccountedRun {
public:
  AccountedRun() {
    ok(PluginDeviceStart());
    options_->view = PETSC_TRUE;
    ocl.settings.separates_waits = true;
    AttributionStart(WhereaboutsProbes(), [] { return clock_reading += clock_tick; });
  }
  AccountedRun(const AccountedRun &) = delete;
  AccountedRun &operator=(const AccountedRun &) = delete;
  ~AccountedRun() {
    (void)AttributionStop();
    ocl.settings.separates_waits = false;
    EXPECT_EQ(UsersOptionsForget(), PETSC_SUCCESS);
    EXPECT_EQ(PetscFree(summary_), PETSC_SUCCESS);
  }

  // Stops the clock. Only the communicator's first rank may look at the results.
  void finish(MPI_Comm comm = PETSC_COMM_SELF) {
    ReportFacts facts{};
    facts.has_events = AttributionStop();
    facts.cache_directory = "";
    EXPECT_TRUE(facts.has_events);
    ok(SummaryCreate(comm, facts, &summary_));
  }

  Seconds part(TimePart part) const {
    return SummarySeconds(summary_, SummaryPart(summary_, part));
  }

  double wall() const {
    return SummarySeconds(summary_, SummaryWall(summary_)).mean;
  }

  // A line for each item of the part, with its note and its change.
  std::string items(TimePart part) const {
    std::string lines;
    FOR_EACH_ROW(row, &summary_->all, ROW_ITEM) {
      if (row->part == part)
        lines += std::string(row->name) + "; " + row->note + "; " + row->change + "\n";
    }
    return lines;
  }

private:
  PushedOptions options_;
  RunSummary *summary_ = nullptr;
};

testing::AssertionResult mentions(const std::string &text, const std::string &part) {
  return testing::AssertionResult(text.find(part) != std::string::npos)
         << "looked for \"" << part << "\" in:\n"
         << text;
}

void solve_once(KSP ksp, Mat A) {
  OwnedVec x, b;
  ok(MatCreateVecs(A, x.out(), b.out()));
  fill_random(b, 1);
  ok(KSPSolve(ksp, b, x));
}

// The host's items after a solve. A hollow matrix has zeros on its diagonal.
std::string host_items_of(MatType type, const std::string &options, bool is_hollow = false) {
  AccountedRun run;
  const OwnedMat A = laplacian(type, 20);
  OwnedVec zeros;
  ok(MatCreateVecs(A, zeros.out(), nullptr));
  if (is_hollow) ok(MatDiagonalSet(A, zeros, INSERT_VALUES));
  solve_once(solver(A, options), A);
  run.finish();
  return run.items(PART_HOST);
}

PetscErrorCode copy_in_a_second(Vec x, Vec y) {
  clock_reading += 1;
  return VecCopy(x, y);
}

OwnedMat shell_with(PetscErrorCode (*multiply)(Mat, Vec, Vec)) {
  OwnedMat shell;
  ok(MatCreateShell(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 30, 30, nullptr, shell.out()));
  ok(MatShellSetOperation(shell, MATOP_MULT, reinterpret_cast<void (*)()>(multiply)));
  return shell;
}

TEST(Accounts, GiveTheProgramItsCallbacksAndAddUp) {
  AccountedRun run;
  const double start = clock_reading;
  const OwnedMat A = shell_with([](Mat, Vec x, Vec y) { return copy_in_a_second(x, y); });
  const OwnedKSP ksp = solver(A, "-pc_type shell");
  ok(PCShellSetApply((+ksp)->pc, [](PC, Vec x, Vec y) { return copy_in_a_second(x, y); }));
  solve_once(ksp, A);
  Owned<SNES, SNESDestroy> snes;
  const OwnedVec x = random_vec(VECSTANDARD, 30, 1), f = duplicate(x);
  ok(SNESCreate(PETSC_COMM_WORLD, snes.out()));
  ok(SNESSetFunction(
      snes, f, [](SNES, Vec at, Vec value, void *) { return copy_in_a_second(at, value); },
      nullptr));
  ok(SNESComputeFunction(snes, x, f));
  run.finish();
  double sum = 0;
  for (int part = 0; part < TIME_PARTS; part++) sum += run.part(TimePart(part)).mean;
  EXPECT_EQ(sum, run.wall());
  EXPECT_EQ(run.wall(), clock_reading - start);
  EXPECT_GT(run.part(PART_PROGRAM).share, 0.99);
  for (const char *item : {"shell matrices", "the program's preconditioner", "SNESFunctionEval"})
    EXPECT_TRUE(mentions(run.items(PART_PROGRAM), item));
}

TEST(Accounts, DoNotTakeThePluginsOwnShellsForTheProgram) {
  AccountedRun run;
  const OwnedMat A = laplacian(MATAIJOPENCL, 30);
  solve_once(solver(A, "-pc_type amgopencl"), A);
  run.finish();
  EXPECT_TRUE(mentions(run.items(PART_HOST), "set-up of amgopencl"));
  EXPECT_FALSE(mentions(run.items(PART_PROGRAM), "shell"));
  EXPECT_FALSE(mentions(run.items(PART_PROGRAM), "preconditioner"));
}

// The host needs the vector that a kernel is still writing, so the download has to wait for it.
TEST(Accounts, ChargeAWaitToTheDeviceWhoeverWaits) {
  const OwnedMat A =
      shell_with([](Mat, Vec x, Vec y) { return VecSet(y, local_values(x).front()); });
  const OwnedVec x = random_vec(VECOPENCL, 30, 1), y = random_vec(VECSTANDARD, 30, 1);
  AccountedRun run;
  ocl.settings.observer = [](ocl_activity activity, bool begins) {
    ActivityObserve(activity, begins);
    if (begins && activity == OCL_ACTIVITY_WAIT) clock_reading += 1;
  };
  ok(VecScale(x, 2));
  ok(MatMult(A, x, y));
  ocl.settings.observer = ActivityObserve;
  run.finish();
  EXPECT_GT(run.part(PART_DEVICE).share, 0.99);
  EXPECT_TRUE(mentions(run.items(PART_TRANSFERS), "transfers for"));
}

TEST(Accounts, GoOnAfterAnEventHasFailed) {
  const OwnedMat A = shell_with([](Mat, Vec, Vec) -> PetscErrorCode {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_USER, "the program gives up");
  });
  const OwnedVec x = random_vec(VECSTANDARD, 30, 1), y = duplicate(x), other = duplicate(x);
  const OwnedKSP ksp = solver(A, "-pc_type none");
  AccountedRun run;
  EXPECT_TRUE(mentions(error_of([&] { return KSPSolve(ksp, x, y); }), "gives up"));
  ok(VecScale(other, 2));
  clock_reading += 1;
  EXPECT_TRUE(TimelineIsInProgram());
  run.finish();
  EXPECT_GT(run.part(PART_PROGRAM).share, 0.99);
}

TEST_F(Gather, ChargesAFollowersWaitForItsLeaderToTheDevice) {
  const GatheredTakeover takeover;
  const OwnedMat A = laplacian(MATAIJ, 20);
  AccountedRun run;
  GroupObserveWaits([](bool is_leader, bool begins) {
    ActivityObserveGroupWait(is_leader, begins);
    if (begins && !is_leader) clock_reading += 1;
  });
  solve_once(solver(A, "-ksp_type cg"), A);
  EXPECT_EQ(TimelineCommonItems()->waits_for_leader->figures[0].total > 1,
            PetscGlobalRank >= leaders());
  run.finish(PETSC_COMM_WORLD);
  if (PetscGlobalRank == 0) {
    EXPECT_LT(run.part(PART_HOST).most + run.part(PART_PROGRAM).most, 1);
    EXPECT_TRUE(mentions(run.items(PART_DEVICE), "waits for the leader's device"));
  }
}

// A follower may block in any of PETSc's own messages, such as a pipelined method's reductions.
TEST(Accounts, CountAFollowersTimeInASolverAsAWaitUntilItHearsFromItsLeader) {
  AccountedRun run;
  Frame in_solver = TimelineInnerFrame(0);
  in_solver.item = TimelineItem(PART_HOST, "steps", "", "");
  TimelinePush(&in_solver);
  TimelineSetAheadOfLeader(true);
  clock_reading += 2;
  ActivityObserveGroupWait(false, true);
  ActivityObserveGroupWait(false, false);
  clock_reading += 1;
  EXPECT_NE(TimelinePop(0), nullptr);
  EXPECT_NEAR(TimelineCommonItems()->waits_for_leader->figures[0].total, 2, 0.01);
  EXPECT_NEAR(in_solver.item->figures[0].total, 1, 0.01);
}

TEST(ReportAdvice, ReplacesADirectSolveUnlessTheDiagonalRulesThatOut) {
  if (ranks() > 1) GTEST_SKIP() << "PETSc's own LU is sequential";
  const Takeover takeover;
  const std::string direct = host_items_of(MATAIJ, "-ksp_type preonly -pc_type lu");
  EXPECT_TRUE(mentions(direct, "set-up of lu by petsc"));
  EXPECT_TRUE(mentions(direct, "-ksp_type gmres -pc_type amgopencl"));
  const std::string iterated = host_items_of(MATAIJ, "-ksp_type gmres -pc_type lu");
  EXPECT_TRUE(mentions(iterated, "; -pc_type amgopencl"));
  const std::string hollow = host_items_of(MATAIJ, "-ksp_type preonly -pc_type lu", true);
  EXPECT_TRUE(mentions(hollow, "set-up of lu by petsc"));
  EXPECT_FALSE(mentions(hollow, "amgopencl"));
}

TEST(ReportAdvice, TellsWhenTheProgramOverridesTheCommandLine) {
  if (ranks() > 1) GTEST_SKIP() << "PETSc's own LU is sequential";
  const Takeover takeover;
  for (const bool is_users : {true, false}) {
    AccountedRun run;
    ok(UsersOptionsRemember());
    const OwnedMat A = laplacian(MATAIJ, 20);
    const OwnedKSP ksp = solver(A, "-pc_type lu");
    const ScopedOptions options("-pc_type lu");
    if (is_users) ok(UsersOptionsRemember());
    solve_once(ksp, A);
    run.finish();
    EXPECT_NE(bool(mentions(run.items(PART_HOST), "make the change in its code")), is_users);
  }
}

TEST(ReportAdvice, OffersTheStandInOnlyWhereItWouldServe) {
  const auto items_with = [](PetscInt min_size, PetscBool replaces) {
    const Takeover takeover(true, min_size);
    const PushedOptions options;
    options->replaces_amg = replaces;
    return host_items_of(MATAIJ, "-pc_type gamg");
  };
  EXPECT_TRUE(mentions(items_with(0, PETSC_FALSE), "; -opencl_replace_amg"));
  const std::string replaced = items_with(0, PETSC_TRUE), small = items_with(1000, PETSC_FALSE);
  EXPECT_TRUE(mentions(replaced, "amgopencl in the place of gamg"));
  EXPECT_TRUE(mentions(small, "below -opencl_min_size"));
  EXPECT_FALSE(mentions(replaced + small, "-opencl_replace_amg"));
}

TEST(ReportAdvice, OffersTakeoverOnlyForAStockMatrixWithoutIt) {
  const Takeover absent(false);
  EXPECT_TRUE(mentions(host_items_of(MATAIJ, ""), "; -opencl_takeover"));
  EXPECT_FALSE(mentions(host_items_of(MATAIJOPENCL, ""), "-opencl_takeover"));
}

TEST(ReportAdvice, ListsNoSolvesOnTheHostThatTheDeviceHasDone) {
  for (const bool is_on_device : {true, false}) {
    const Takeover takeover(is_on_device);
    const std::string items = host_items_of(MATAIJ, "-pc_type bjacobi");
    EXPECT_NE(bool(mentions(items, "solves with ilu by petsc (-sub_)")), is_on_device) << items;
  }
}

// The text for ranks that each have these items, and as many launches as their number.
std::string report_of(int count,
                      const std::vector<std::tuple<std::string, double, std::string>> &items) {
  const auto summary = std::make_unique<RunSummary>();
  summary->ranks = count;
  for (int rank = 0; rank < count; rank++) {
    const auto tally = std::make_unique<Tally>();
    const auto add = [&](RowKind kind, const std::string &name, double figure) {
      Row *row = &tally->rows[tally->count++];
      row->kind = kind;
      row->part = PART_HOST;
      row->figures[0].total = figure;
      name.copy(row->name, sizeof row->name - 1);
      return row;
    };
    add(ROW_WALL, "wall", 100);
    for (int part = 0; part < TIME_PARTS; part++) add(ROW_PART, std::to_string(part), 0);
    for (const auto &[name, seconds, change] : items) {
      change.copy(add(ROW_ITEM, name, seconds)->change, ROW_TEXT_SIZE);
      tally->rows[1 + PART_HOST].figures[0].total += seconds;
    }
    add(ROW_ITEM, "uneven work", rank)->part = PART_DEVICE;
    tally->rows[1 + PART_DEVICE].figures[0].total = rank;
    add(ROW_DEVICE, "a card", 0);
    add(ROW_COUNTER, "launches", rank);
    if (rank % 3) add(ROW_REMARK, "2 ranks take turns", 0);
    TallyMerge(&summary->all, tally.get());
  }
  TallySort(&summary->all);
  char *buffer = nullptr;
  size_t size = 0;
  FILE *file = open_memstream(&buffer, &size);
  SummaryWriteText(summary.get(), file);
  EXPECT_EQ(fclose(file), 0);
  const std::unique_ptr<char, decltype(&free)> text(buffer, free);
  return text.get();
}

TEST(ReportText, OpensWithTheThreeLargestChangesAndWhatHasNone) {
  const std::string text = report_of(9, {{"a", 3, "fourth"},
                                         {"b", 15, "first"},
                                         {"c", 20, "second"},
                                         {"d", 10, "first"},
                                         {"e", 4, "third"},
                                         {"f", 30, ""},
                                         {"g", 1, ""}});
  EXPECT_EQ(text.substr(0, text.find("     seconds")), R"(petsc-opencl report
  Accelerated: 4% of the run's 100.000 s was the device's work.
  Still to gain: at most 83.000 s (83%), in solvers on the host, transfers and builds.
  At stake, 25.000 s (25%): b, and what goes with it
    Try: first.
  At stake, 20.000 s (20%): c
    Try: second.
  At stake, 4.000 s (4%): e
    Try: third.
  No remedy, 30.000 s (30%): f
)");
}

TEST(ReportText, HasOneSummaryOfManyRanksWithTheirSpread) {
  const std::string text = report_of(9, {});
  EXPECT_TRUE(mentions(text, "4.000   4.0%     0.000     8.000    uneven work"));
  EXPECT_TRUE(mentions(text, "9 of them: a card"));
  EXPECT_TRUE(mentions(text, "6 of them: 2 ranks take turns"));
  EXPECT_TRUE(mentions(text, "launches: 36 (0 to 8 a rank)"));
  EXPECT_FALSE(mentions(text, "rank 0"));
}

} // namespace
