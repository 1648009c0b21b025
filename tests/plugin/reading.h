// What the tests of the command's file reader share.
#ifndef TESTS_PLUGIN_READING_H
#define TESTS_PLUGIN_READING_H

#include "tests/plugin/support.h"
#include "tests/support/files.h"

extern "C" {
#include "plugin/command/files/read.h"
#include "plugin/residency/device.h"
}

// Reads a matrix on this rank alone, and gives all its values row by row.
inline Scalars read_dense(const std::string &path) {
  OwnedMat A;
  PetscInt rows = 0, columns = 0;
  ok(MatrixRead(PETSC_COMM_SELF, path.c_str(), A.out()));
  ok(MatGetSize(A, &rows, &columns));
  Scalars values(rows * columns);
  for (PetscInt i = 0; i < rows; i++)
    for (PetscInt j = 0; j < columns; j++)
      ok(MatGetValues(A, 1, &i, 1, &j, &values[i * columns + j]));
  return values;
}

// Gives the error with which the reader refuses a matrix file.
inline std::string refusal(const std::string &path) {
  return error_of([&] {
    OwnedMat A;
    return MatrixRead(PETSC_COMM_SELF, path.c_str(), A.out());
  });
}

inline void expect_refusal(const std::string &path, const std::string &cause) {
  const std::string message = refusal(path);
  EXPECT_NE(message.find(cause), std::string::npos) << cause << " is not in: " << message;
}

#endif
