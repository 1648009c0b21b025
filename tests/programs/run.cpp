#include "tests/programs/run.h"

#include "tests/support/exit_status.h"

#include <csignal>
#include <sys/wait.h>

namespace {

// The commands of the current test that no failure has shown yet, each with its status and stderr.
std::string unshown_commands;

// A failed assertion rarely holds the cause, which the program has written on its stderr.
class CommandPrinter : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo & /*test*/) override {
    unshown_commands.clear();
  }

  void OnTestPartResult(const testing::TestPartResult &result) override {
    if (result.failed()) std::cout << std::exchange(unshown_commands, "") << std::flush;
  }
};

// A shell or a launcher reports a signal as 128 more than its number, unless PETSc has caught it.
bool has_crashed(const Finished &done) {
  return done.status == 128 + SIGSEGV || done.status == 128 + SIGABRT ||
         count_of(done.err, "PETSC ERROR: Caught signal number 11") > 0;
}

} // namespace

Finished run(const std::string &command) {
  const ScratchDirectory scratch;
  const std::string out = scratch.path() + "/out", err = scratch.path() + "/err";
  const std::string line = "PATH='" BIN_DIR "':$PATH; (" + command + ") >" + out + " 2>" + err;
  const int status = std::system(line.c_str());
  Finished done = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
                   read_file(err)};
  unshown_commands += "$ " + command + "\nexit status " + std::to_string(done.status) +
                      (done.err.empty() ? ", and nothing on stderr\n" : ", stderr:\n" + done.err);
  EXPECT_FALSE(has_crashed(done));
  return done;
}

Finished run_successfully(const std::string &command) {
  Finished done = run(command);
  EXPECT_EQ(done.status, 0) << done.out;
  return done;
}

int main(int argc, char **argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new CommandPrinter);
  return exit_status_of_tests();
}
