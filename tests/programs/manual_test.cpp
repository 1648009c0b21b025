// The manual against the product.
#include "tests/programs/run.h"

#include <regex>
#include <set>

namespace {

namespace fs = std::filesystem;

std::set<std::string> captures(const std::string &text, const char *pattern) {
  const std::regex expression(pattern);
  std::set<std::string> found;
  for (const std::string &line : split(text, '\n'))
    for (std::sregex_iterator match(line.begin(), line.end(), expression), end; match != end;
         ++match)
      found.insert((*match)[1]);
  return found;
}

std::string section(const std::string &text, const std::string &heading, const std::string &next) {
  const size_t start = text.find(heading);
  if (start == std::string::npos) throw std::runtime_error("no " + heading + " in:\n" + text);
  return text.substr(start, text.find(next, start) - start);
}

// CI runs share/setup, and InstallFromGit runs cmake.
TEST(Manual, HasCommandsInTheReadmeThatWork) {
  const ScratchDirectory scratch;
  scratch.write("A.mtx", small_matrix);
  fs::create_symlink(BIN_DIR "/poisson", scratch.path() + "/app");
  const std::string setting = "cd " + scratch.path() +
                              " && export PATH=\"$(dirname '" MPIEXEC "'):$PATH\" "
                              "PETSC_OPTIONS=\"$PETSC_OPTIONS -da_grid_x 9 -pc_type jacobi\" && ";
  int ran = 0;
  for (const std::string &command : readme_commands()) {
    if (std::regex_search(command, std::regex("^(share/setup|cmake) "))) continue;
    const Finished done = run(setting + command);
    EXPECT_EQ(done.status, 0);
    ran++;
  }
  EXPECT_GE(ran, 3);
  EXPECT_TRUE(fs::exists(scratch.path() + "/x.mtx"));
}

TEST(Manual, ListsTheOptionsThatHelpLists) {
  const std::string page = read_file(SOURCE_DIR "/docs/options.md");
  const std::string help = run("petsc-opencl solve -help; petsc-opencl bench -help").out;
  for (const auto &[in_page, in_help] :
       {std::pair("## The plugin's options", "OpenCL (petsc-opencl) options"),
        {"## Options of solve", "petsc-opencl solve options"},
        {"## Options of bench", "petsc-opencl bench options"}}) {
    const auto listed = captures(section(page, in_page, "\n## "), R"(^\| `-+(\w+))");
    const std::string rest = section(help, in_help, "\nusage: ");
    const std::string own = rest.substr(0, rest.find("\n-"));
    EXPECT_FALSE(listed.empty());
    EXPECT_EQ(listed, captures(own, R"(^  -(\w+))")) << in_page;
  }
}

TEST(Manual, DescribesEachPublicCall) {
  const char *call = R"((\w+OpenCL\w+)\()";
  EXPECT_EQ(captures(read_file(SOURCE_DIR "/docs/api.md"), call),
            captures(read_file(SOURCE_DIR "/plugin/petscopencl.h"), call));
}

TEST(Manual, LinksOnlyToFilesThatExist) {
  std::vector<fs::path> pages = {SOURCE_DIR "/README.md"};
  for (const auto &file : fs::directory_iterator(SOURCE_DIR "/docs")) pages.push_back(file);
  for (const fs::path &page : pages)
    for (const std::string &target : captures(read_file(page), R"(\]\(([^):#]+)[)#])"))
      EXPECT_TRUE(fs::exists(page.parent_path() / target)) << page << " links to " << target;
}

TEST(Manual, HasAScriptThatDrawsOnlyTheCorrectResultsOfBench) {
  const ScratchDirectory scratch;
  const std::string json = scratch.write("run.json", R"({"device": "A&B", "petsc": "3", "results": [
      {"measure": "MatMult", "subject": "m", "type": "aij", "seconds": 5, "correct": true},
      {"measure": "MatMult", "subject": "m", "type": "aijopencl", "seconds": 2, "correct": true},
      {"measure": "MatMult", "subject": "n", "type": "aij", "seconds": 7, "correct": true},
      {"measure": "MatMult", "subject": "n", "type": "aijopencl", "seconds": 1, "correct": false}]})");
  const std::string draw = "'" PYTHON "' '" SOURCE_DIR "/share/draw_chart.py' --peer aij " + json;
  const std::string chart = run(draw).out;
  EXPECT_TRUE(has(chart, ">2.50×<"));
  EXPECT_TRUE(has(chart, "A&amp;B"));
  EXPECT_EQ(count_of(chart, "MatMult"), 1U);
  const std::string bench = "petsc-opencl bench -cases cg -grids 4 -samples 1 -json " + json;
  EXPECT_TRUE(has(run(bench + " && " + draw).out, "7-point 4³<"));
}

} // namespace
