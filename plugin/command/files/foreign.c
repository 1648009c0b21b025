#include "plugin/command/files/foreign.h"

#include <string.h>

typedef struct {
  const char *mark; // how a file starts, unless `matches` tells
  bool (*matches)(const unsigned char head[]);
  const char *name;
  // One of these is set: advice in words, or a Python statement that converts the file. The
  // statement finds the file's name in f, and may call save(ENDING, array).
  const char *advice, *python;
} Format;

// Gives the name of a zip archive's first member, or an empty one for any other file.
static void FirstMember(const unsigned char head[], char name[INPUT_HEAD_SIZE]) {
  enum { LENGTH_AT = 26, NAME_AT = 30 };
  const int length = memcmp(head, "PK\x03\x04", 4) ? 0 : head[LENGTH_AT];
  (void)snprintf(name, INPUT_HEAD_SIZE, "%.*s", length, (const char *)head + NAME_AT);
}

// save_npz() starts with the indices, which each sparse format names in its own way.
static bool IsSparseNpz(const unsigned char head[]) {
  char name[INPUT_HEAD_SIZE];
  FirstMember(head, name);
  return !strcmp(name, "indices.npy") || !strcmp(name, "row.npy") || !strcmp(name, "offsets.npy") ||
         !strcmp(name, "coords.npy");
}

static bool IsNpz(const unsigned char head[]) {
  char name[INPUT_HEAD_SIZE];
  FirstMember(head, name);
  const char *ending = strrchr(name, '.');
  return ending && !strcmp(ending, ".npy");
}

// Level 4 has no mark. It starts with a type, two sizes, a flag, and a name after its length.
static bool IsLevel4Mat(const unsigned char head[]) {
  enum { LAST_TYPE = 52, LONGEST_NAME = 64 };
  uint32_t fields[5];
  memcpy(fields, head, sizeof fields);
  return fields[0] <= LAST_TYPE && fields[3] <= 1 && fields[4] >= 2 && fields[4] <= LONGEST_NAME &&
         strlen((const char *)head + sizeof fields) + 1 == fields[4];
}

// A view may be indented, commented out for MATLAB, or part of a log, or it may have lost its
// title.
static bool IsPetscText(const unsigned char head[]) {
  static const char *const marks[] = {"Mat Object:",    "Vec Object:", "Matrix Object:",
                                      "Vector Object:", "row 0: (",    "Process [0]",
                                      "zzz = zeros("};
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(marks); i++)
    if (strstr((const char *)head, marks[i])) return true;
  return false;
}

static const char as_utf8[] = "save it as UTF-8 or ASCII", unpack[] = "unpack it, or use gzip";
static const char from_matlab[] =
    "load it, add PETSc's share/petsc/matlab to the path, and save each of A and b with:\n"
    "  PetscBinaryWrite('A.dat', A)";
static const char from_amgx[] = "call AMGX_write_system() with this in the configuration:\n"
                                "  matrix_writer=matrixmarket";
// A MAT-file may also hold text, and SuiteSparse's keep the matrix inside a struct.
static const char each_variable[] =
    "walk = lambda end, v: [walk(end + \".\" + k, v[k]) for k in v] if isinstance(v, dict) else "
    "getattr(v, \"ndim\", 0) and v.dtype.kind in \"iufc\" and save(end, v.reshape(v.shape[0], "
    "-1)); "
    "walk(\"\", io.loadmat(f, simplify_cells=True))";

// The first that fits is taken.
static const Format formats[] = {
    {.mark = "\xff\xfe", .name = "UTF-16 text", .advice = as_utf8},
    {.mark = "\xfe\xff", .name = "UTF-16 text", .advice = as_utf8},
    {.mark = "\x1f\x8b", .name = "a file that was compressed twice", .advice = "unpack it once"},
    {.mark = "BZh", .name = "bzip2 data", .advice = unpack},
    {.mark = "\xfd\x37zXZ", .name = "xz data", .advice = unpack},
    {.mark = "\x28\xb5\x2f\xfd", .name = "zstd data", .advice = unpack},
    {.matches = IsSparseNpz,
     .name = "a SciPy sparse matrix (.npz)",
     .python = "save(\"\", sparse.load_npz(f))"},
    {.matches = IsNpz,
     .name = "a NumPy archive (.npz)",
     .python =
         "[save(\".\" + k, a.reshape(len(a), -1)) for k, a in numpy.load(f).items() if a.ndim]"},
    {.mark = "PK\x03\x04", .name = "a zip archive", .advice = "unpack it"},
    {.mark = "\x93NUMPY",
     .name = "a NumPy array (.npy)",
     .python = "a = numpy.load(f); save(\"\", a.reshape(len(a), -1))"},
    {.mark = "\x89HDF",
     .name = "HDF5",
     .advice = "save the matrix as Matrix Market or PETSc binary"},
    {.mark = "MATLAB 7.3", .name = "a MATLAB 7.3 MAT-file", .advice = from_matlab},
    {.mark = "MATLAB ", .name = "a MATLAB MAT-file", .python = each_variable},
    {.matches = IsLevel4Mat, .name = "a MATLAB 4 MAT-file", .python = each_variable},
    {.mark = "# Created by Octave", .name = "Octave's text format", .advice = from_matlab},
    {.mark = "Octave-1-", .name = "Octave's binary format", .advice = from_matlab},
    {.mark = "%%NVAMGBinary", .name = "AmgX's binary format", .advice = from_amgx},
    {.mark = "%%MatrixNVAMG", .name = "AmgX's MatrixNVAMG format", .advice = from_amgx},
    {.matches = IsPetscText,
     .name = "the output of PETSc's ASCII viewer, which by default keeps only 6 digits",
     .advice = "save the system in PETSc's binary format, by running its program with:\n"
               "  -ksp_view_mat binary:A.dat -ksp_view_rhs binary:b.dat"}};

static const Format *FormatOf(const Input *input) {
  for (const Format *format = formats; format < formats + PETSC_STATIC_ARRAY_LENGTH(formats);
       format++)
    if (format->matches ? format->matches(input->head)
                        : !memcmp(input->head, format->mark, strlen(format->mark)))
      return format;
  return NULL;
}

bool IsForeign(const Input *input) {
  return FormatOf(input) != NULL;
}

PetscErrorCode ForeignRefuse(const Input *input) {
  const Format *format = FormatOf(input);
  PetscFunctionBegin;
  if (!format) PetscFunctionReturn(PETSC_SUCCESS);
  InputCheck(input, format->python, "this is %s; %s", format->name, format->advice);
  InputCheck(input, false,
             "this is %s; this command saves it beside itself as Matrix Market (.mtx):\n"
             "  python3 -c 'import sys, numpy; from scipy import io, sparse; f = sys.argv[1]; "
             "save = lambda end, a: io.mmwrite(f + end + \".mtx\", a, precision=17); %s' \"%s\"",
             format->name, format->python, input->name);
  PetscFunctionReturn(PETSC_SUCCESS);
}
