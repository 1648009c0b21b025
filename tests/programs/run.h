// Runs programs as a user would, through a shell.
#ifndef TESTS_PROGRAMS_RUN_H
#define TESTS_PROGRAMS_RUN_H

#include "tests/support/files.h"

#include <gtest/gtest.h>

struct Finished {
  int status;
  std::string out, err;
};

// The programs that were built are on the PATH. A crash fails the test. When a test fails for any
// reason, the commands that it has run are printed, each with its exit status and its stderr.
Finished run(const std::string &command);

// Also expects the exit status 0. A test for the absence of some output needs that.
Finished run_successfully(const std::string &command);

inline std::string on_ranks(int ranks) {
  return "'" MPIEXEC "' -n " + std::to_string(ranks) + " ";
}

inline std::string with_fault(const std::string &fault) {
  return "env LD_PRELOAD='" FAULTY_OPENCL "' OPENCL_FAULT=" + fault + " ";
}

inline const char *const load_plugin = " -dll_append \"$(petsc-opencl path)\"";

inline const char *const small_matrix = "%%MatrixMarket matrix coordinate real symmetric\n"
                                        "3 3 5\n1 1 4\n2 1 -1\n2 2 5\n3 2 -1\n3 3 3\n";

inline size_t count_of(const std::string &text, const std::string &part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) count++;
  return count;
}

inline testing::AssertionResult has(const std::string &text, const std::string &part) {
  if (count_of(text, part)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

// The option for the GPU if there is one, and for the CPU if not.
inline std::string any_device() {
  return count_of(run("petsc-opencl devices").out, "   gpu, ") ? "" : " -opencl_device cpu";
}

// The number that follows the first `label`.
inline double number_after(const std::string &text, const std::string &label) {
  const size_t at = text.find(label);
  if (at == std::string::npos) throw std::runtime_error("no \"" + label + "\" in:\n" + text);
  return std::stod(text.substr(at + label.size()));
}

inline std::string lines_with(const std::string &text, const std::string &part) {
  std::string lines;
  for (const std::string &line : split(text, '\n'))
    if (count_of(line, part)) lines += line + "\n";
  return lines;
}

// The lines of the README's shell blocks that start so.
inline std::vector<std::string> readme_commands(const std::string &start = "") {
  std::vector<std::string> commands;
  bool is_shell = false;
  for (const std::string &line : split(read_file(SOURCE_DIR "/README.md"), '\n')) {
    if (line.rfind("```", 0) == 0)
      is_shell = line == "```sh";
    else if (is_shell && !line.empty() && line[0] != '#' && line.rfind(start, 0) == 0)
      commands.push_back(line);
  }
  return commands;
}

#endif
