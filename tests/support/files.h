// Files that tests write or read.
#ifndef TESTS_SUPPORT_FILES_H
#define TESTS_SUPPORT_FILES_H

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

class ScratchDirectory {
public:
  ScratchDirectory() : path_(std::filesystem::temp_directory_path() / "petsc-opencl-XXXXXX") {
    if (!mkdtemp(path_.data())) throw std::runtime_error("cannot create " + path_);
  }
  ScratchDirectory(const ScratchDirectory &) = delete;
  ScratchDirectory &operator=(const ScratchDirectory &) = delete;
  ~ScratchDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string &path() const {
    return path_;
  }

  std::string write(const std::string &name, const std::string &text) const {
    std::string file = path_ + "/" + name;
    std::ofstream(file, std::ios::binary) << text;
    return file;
  }

private:
  std::string path_;
};

inline std::string read_file(const std::string &path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline std::vector<std::string> split(const std::string &text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

// The rows of a table of the public matrices, by column name, with each file's whole path.
inline std::vector<std::map<std::string, std::string>>
public_matrices(const std::string &table = "INDEX.tsv") {
  const char *setting = std::getenv("PETSCOPENCL_MATRICES");
  if (!setting || !*setting) return {};
  const std::filesystem::path path = std::filesystem::path(setting) / table;
  const auto lines = split(read_file(path), '\n');
  std::vector<std::map<std::string, std::string>> rows;
  for (size_t i = 1; i < lines.size(); i++) {
    const auto names = split(lines[0], '\t'), cells = split(lines[i], '\t');
    auto &row = rows.emplace_back();
    for (size_t j = 0; j < names.size(); j++) row[names[j]] = cells.at(j);
    row["file"] = path.parent_path() / row["file"];
  }
  return rows;
}

inline const char *const no_public_matrices = "PETSCOPENCL_MATRICES names no folder of matrices";

#endif
