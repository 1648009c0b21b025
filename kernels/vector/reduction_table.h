// The table of reductions, from which their kernels are generated and fused.
#ifndef OCL_REDUCTION_TABLE_H
#define OCL_REDUCTION_TABLE_H

// The columns are the name; the number of vectors read; the number of results; whether the result
// is a maximum; the flops for each entry; and for each result, an entry's term as an OpenCL
// expression in x and y. A zero entry must give zero terms.
// clang-format off
#define OCL_REDUCTION_TABLE(ROW)                                                                   \
  ROW(SUM,             1, 1, 0, 1, "x")                                                            \
  ROW(DOT,             2, 1, 0, 2, "times(x, conjugate(y))")                                       \
  ROW(TRANSPOSE_DOT,   2, 1, 0, 2, "times(x, y)")                                                  \
  ROW(DOT_AND_SQUARES, 2, 2, 0, 4, "times(x, conjugate(y))", "times(y, conjugate(y))")             \
  ROW(SQUARES,         1, 1, 0, 2, "times(x, conjugate(x))")                                       \
  ROW(ABS_SUM,         1, 1, 0, 1, "from_real(magnitude(x))")                                      \
  ROW(ABS_AND_SQUARES, 1, 2, 0, 3, "from_real(magnitude(x))", "times(x, conjugate(x))")            \
  ROW(ABS_MAX,         1, 1, 1, 0, "from_real(magnitude(x))")                                      \
  ROW(QUOTIENT_MAX,    2, 1, 1, 1, "from_real(magnitude(is_zero(y) ? x : over(x, y)))")
// clang-format on

#define OCL_REDUCTION_NAME(name, ...) OCL_##name,
typedef enum { OCL_REDUCTION_TABLE(OCL_REDUCTION_NAME) OCL_REDUCTION_COUNT } ocl_reduction_op;

enum { OCL_MAX_REDUCTION_RESULTS = 2 };

typedef struct {
  int vectors, results, is_maximum, flops;
  const char *terms[OCL_MAX_REDUCTION_RESULTS];
} ocl_reduction_row;

extern const ocl_reduction_row ocl_reduction_rows[OCL_REDUCTION_COUNT];

#endif
