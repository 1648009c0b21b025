// The installed tree and the packages, away from the sources and the build.
#include "tests/programs/run.h"

namespace {

namespace fs = std::filesystem;

std::string in_quotes(const std::string &path) {
  return " '" + path + "' ";
}

testing::AssertionResult succeeds(const std::string &command) {
  const Finished done = run(command);
  if (done.status == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << done.out;
}

// All that the command printed, so that a failure shows its cause.
std::string output_of(const std::string &command) {
  const Finished done = run(command);
  EXPECT_EQ(done.status, 0);
  return done.out + done.err;
}

// The build folder's programs are on the PATH too, so the tree's go first.
std::string from_tree(const std::string &tree) {
  return "PATH='" + tree + "/bin':$PATH; ";
}

const char *const viewed_poisson = " poisson -da_grid_x 9 -da_grid_y 9 -da_grid_z 9 -ksp_type cg "
                                   "-pc_type jacobi -opencl_view ";

void expect_main_job_on_device(const std::string &tree) {
  const std::string out = output_of(from_tree(tree) + on_ranks(2) + "petsc-opencl run" +
                                    viewed_poisson + "-opencl_min_size 100 -opencl_device 0");
  EXPECT_TRUE(has(out, "Solved for"));
  const auto launches = split(lines_with(out, "launches:"), '\n');
  EXPECT_EQ(launches.size(), 1U) << "the ranks share the device, so one uses it:\n" << out;
  for (const std::string &line : launches) EXPECT_GT(number_after(line, "launches:"), 50);
}

// This build, installed and then moved to a path with a space.
class Install : public testing::Test {
protected:
  void SetUp() override {
    const std::string first = scratch.path() + "/first";
    ASSERT_TRUE(succeeds("'" CMAKE_COMMAND "' --install '" BIN_DIR "/..' --prefix " + first));
    fs::rename(first, tree);
  }

  const ScratchDirectory scratch;
  const std::string tree = fs::canonical(scratch.path()) / "moved tree";
};

TEST_F(Install, RunsEachCommandFromItsOwnParts) {
  const std::string command = from_tree(tree) + "petsc-opencl ";
  const std::string matrix =
      scratch.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n");
  EXPECT_TRUE(has(output_of(command + "path"), tree + "/lib"));
  EXPECT_TRUE(has(output_of(command + "--version"), "for PETSc 3."));
  EXPECT_TRUE(has(output_of(command + "devices"), "takes device"));
  EXPECT_TRUE(has(output_of(command + "solve " + matrix), "CONVERGED"));
  const std::string named = output_of(from_tree(tree) + viewed_poisson + load_plugin +
                                      " -dm_mat_type aijopencl -dm_vec_type opencl");
  EXPECT_GT(number_after(named, "launches:"), 50);
}

TEST_F(Install, WorksThroughALinkAndNamesAMissingPart) {
  const std::string link = scratch.path() + "/link";
  fs::create_symlink(tree + "/bin/petsc-opencl", link);
  EXPECT_TRUE(has(output_of(link + " path"), tree + "/lib"));
  fs::remove_all(tree + "/libexec");
  EXPECT_TRUE(has(run(link + " devices").err, "petsc-opencl-tool is missing"));
}

TEST_F(Install, RefusesAPathThatPetscWouldSplit) {
  fs::rename(tree, tree + ",2");
  for (const char *command : {"petsc-opencl path", "petsc-opencl run true"}) {
    const Finished done = run(from_tree(tree + ",2") + command);
    EXPECT_EQ(done.status, 1);
    EXPECT_TRUE(has(done.err, "the path has a ','"));
  }
}

TEST_F(Install, HasAManPageWithEveryCommand) {
  const std::string page = read_file(tree + "/share/man/man1/petsc-opencl.1");
  const std::string usage = lines_with(output_of("petsc-opencl --help"), " petsc-opencl ");
  ASSERT_TRUE(has(usage, "petsc-opencl run"));
  for (const std::string &line : split(usage, '\n')) {
    std::string program, command;
    std::istringstream(line.substr(line.find(" petsc-opencl "))) >> program >> command;
    if (std::isalpha(command[0])) {
      EXPECT_TRUE(has(page, "\n.B " + command + "\n"));
    }
  }
}

// With a stand-in for srun, which starts one task.
TEST_F(Install, HasAJobScriptThatRunsAProgramOnlyOnGpus) {
  const std::string srun = scratch.write("srun", "#!/bin/sh\nexec \"$@\"\n");
  fs::permissions(srun, fs::perms::owner_all);
  const std::string path = from_tree(tree) + "PATH=" + scratch.path() + ":$PATH; ";
  const std::string job = "bash" + in_quotes(tree + "/share/petsc-opencl/job.slurm") + "linked";
  const std::string out = output_of(path + with_fault("one-gpu") + job);
  EXPECT_TRUE(has(out, "takes device"));
  EXPECT_GT(number_after(out, "launches:"), 0);
  const Finished refused = run(path + with_fault("no-gpu") + job);
  EXPECT_EQ(refused.status, 1);
  EXPECT_TRUE(has(refused.err, "has no device"));
  EXPECT_EQ(count_of(refused.out, "The norm is"), 0U);
}

using Module = Install;

TEST_F(Module, FindsTheTreeFromItsOwnFolderOrThroughALink) {
  if (run("command -v modulecmd && command -v manpath").status)
    GTEST_SKIP() << "Environment Modules or man is not installed";
  const fs::path own = tree + "/share/modulefiles", site = scratch.path() + "/site";
  const fs::path file = fs::directory_iterator(own / "petsc-opencl")->path();
  fs::create_directories(site / "petsc-opencl");
  fs::create_symlink(file, site / "petsc-opencl" / file.filename());
  for (const fs::path &folder : {own, site}) {
    const std::string loaded =
        "export MODULEPATH='" + folder.string() + "'; eval \"$(modulecmd sh load petsc-opencl)\"; ";
    EXPECT_TRUE(has(output_of(loaded + "petsc-opencl path"), tree + "/lib"));
    EXPECT_TRUE(has(output_of("export MANPATH=/usr/share/man; " + loaded + "manpath"), tree));
    const std::string pages = output_of("unset MANPATH; " + loaded + "manpath");
    EXPECT_TRUE(has(pages, tree + "/share/man"));
    EXPECT_TRUE(has(pages, "/usr/share/man"));
    EXPECT_TRUE(has(output_of(loaded + "pkg-config --libs petsc-opencl"), "tree/lib"));
  }
}

TEST(Packages, DeclareTheirNeedsAndRunWhereverTheyAreUnpacked) {
  if (run("command -v dpkg-shlibdeps && dpkg -S \"$(realpath '" PETSC_LIBRARY "')\"").status)
    GTEST_SKIP() << "dpkg-dev is not installed, or this PETSc is not from a Debian package";
  const ScratchDirectory scratch;
  const std::string inside = "cd " + scratch.path() + " && ";
  ASSERT_TRUE(succeeds(inside + "'" CPACK_COMMAND "' -G 'DEB;TGZ' -B . --config '" BIN_DIR
                                "/../CPackConfig.cmake'"));
  const std::string needs = output_of(inside + "dpkg-deb --field *.deb Depends");
  for (const char *package : {"libpetsc", "mpi", "libopencl", "zlib1g"})
    EXPECT_TRUE(has(needs, package));
  EXPECT_EQ(count_of(needs, "-dev") + count_of(needs, "pocl"), 0U) << needs;
  EXPECT_TRUE(has(output_of(inside + "dpkg-deb --field *.deb Recommends"), "opencl-icd"));
  ASSERT_TRUE(succeeds(inside + "dpkg-deb -x *.deb . && mkdir tgz && "
                                "tar -xf *.tar.gz -C tgz --strip-components 1"));
  for (const char *tree : {"/usr", "/tgz"}) {
    ASSERT_TRUE(fs::exists(scratch.path() + tree + "/bin/petsc-opencl"));
    expect_main_job_on_device(scratch.path() + tree);
  }
}

// By the README's commands, with no optimisation. Leaves nothing of the clone but the installed
// tree.
void install_from_git(const std::string &work, const std::string &tree) {
  ASSERT_TRUE(succeeds("git clone --depth 1 'file://" SOURCE_DIR "' " + work + "/clone"));
  const std::string settings = "export HOME=" + work +
                               " " PETSC_SETTINGS " CC='" C_COMPILER
                               "' CMAKE_BUILD_TYPE=None PATH=\"$(dirname '" CMAKE_COMMAND
                               "'):$PATH\"";
  const auto commands = readme_commands("cmake ");
  ASSERT_EQ(commands.size(), 3U);
  const std::string inside = settings + " && cd ~/clone && ";
  for (const std::string &command : commands) ASSERT_TRUE(succeeds(inside + command));
  fs::remove_all(work + "/clone");
  fs::rename(work + "/.local", tree);
}

void expect_consumer_on_device(const std::string &program, const std::string &tree) {
  EXPECT_TRUE(has(lines_with(output_of("ldd " + program), "libpetscopencl"), tree));
  const std::string out = output_of(program + " -opencl_view");
  EXPECT_TRUE(has(out, "The norm is 300"));
  EXPECT_GT(number_after(out, "launches:"), 0);
}

TEST(InstallFromGit, ServesConsumersAndTheMainJobOnceMovedAndWithoutItsSources) {
  if (run("git ls-remote 'file://" SOURCE_DIR "' HEAD").status)
    GTEST_SKIP() << SOURCE_DIR " is not a git checkout that this user can clone";
  const ScratchDirectory scratch;
  const std::string work = fs::canonical(scratch.path()), tree = work + "/moved tree";
  ASSERT_NO_FATAL_FAILURE(install_from_git(work, tree));
  expect_main_job_on_device(tree);

  const std::string inside = "cd " + work + " && ";
  fs::copy(SOURCE_DIR "/tests/programs/consumer", work);
  fs::copy(tree + "/share/doc/petsc-opencl/examples/linked.c", work);
  ASSERT_TRUE(succeeds(inside +
                       "'" CMAKE_COMMAND "' -B build -DCMAKE_C_COMPILER='" C_COMPILER
                       "' -DCMAKE_PREFIX_PATH='" +
                       tree + "' && '" CMAKE_COMMAND "' --build build"));
  expect_consumer_on_device(work + "/build/linked", tree);

  // The shell reads escaped spaces as make would. Only pkgconf writes them, and knows --about.
  fs::create_directory_symlink(tree, work + "/link");
  const std::string prefix = run("pkg-config --about").status ? work + "/link" : tree;
  ASSERT_TRUE(succeeds(inside + "export PKG_CONFIG_PATH=\"$(echo '" + prefix +
                       "'/lib*/pkgconfig)\" && eval \"'" C_COMPILER "' linked.c -o by-flags "
                       "$(pkg-config --cflags --libs petsc-opencl)\""));
  expect_consumer_on_device(work + "/by-flags", prefix);
}

} // namespace
