// The table of formulas for vectors that lie between bounds, from which their kernels are
// generated. They take more vectors than a fused step can, so they are not rows of the element-wise
// table.
#ifndef OCL_BOUNDS_TABLE_H
#define OCL_BOUNDS_TABLE_H

// The columns are the name, and an OpenCL expression in the names of bounds.cl. Each compares as
// the PETSc function that it serves does, so that ties, infinities and NaN go the same way.
// clang-format off
#define OCL_BOUNDS_TABLE(ROW)                                                                      \
  ROW(MEDIAN,             "larger(larger(smaller(lower, x), smaller(lower, upper)), smaller(x, upper))") \
  ROW(CLAMPED,            "x < lower ? lower : x > upper ? upper : x")                             \
  ROW(SNAPPED,            "NEAR_LOWER ? lower : NEAR_UPPER ? upper : w")                           \
  ROW(PROJECTED_GRADIENT, "(g > 0 && x <= lower) || (g < 0 && x >= upper) ? 0 : g")                \
  ROW(COMPLEMENTARITY,    "complementarity(x, lower, upper, g, largest)")                          \
  ROW(IS_NEAR_A_BOUND,    "NEAR_LOWER || NEAR_UPPER")                                              \
  ROW(IS_ABOVE,           "lower < x")                                                             \
  ROW(IS_WITHIN,          "lower <= x && x <= upper")                                              \
  ROW(IS_INACTIVE,        "IS_INSIDE || (x == lower && g < 0) || (x == upper && g > 0)")           \
  ROW(IS_WEAKLY_INACTIVE, "IS_INSIDE || (x == lower && g <= 0) || (x == upper && g >= 0)")         \
  ROW(IS_FIXED,           "lower == upper")                                                        \
  ROW(IS_HELD_BELOW,      "lower != upper && PRESSES_LOWER")                                       \
  ROW(IS_HELD_ABOVE,      "lower != upper && !PRESSES_LOWER && PRESSES_UPPER")                     \
  ROW(IS_HELD,            "lower == upper || PRESSES_LOWER || PRESSES_UPPER")                      \
  ROW(IS_NOT_HELD,        "lower != upper && !PRESSES_LOWER && !PRESSES_UPPER")                    \
  ROW(IS_ACTIVE,          "!MAY_MOVE")                                                             \
  ROW(INACTIVE_PRODUCT,   "MAY_MOVE ? g * w : 0")                                                  \
  ROW(STEP_OR_LARGEST,    "STEP_OR(largest)")                                                      \
  ROW(STEP_OR_MINUS_ONE,  "isnan(STEP_OR(-1)) ? INFINITY : STEP_OR(-1)")                           \
  ROW(IS_BLOCKED,         "STEP_OR(1) <= 0")
// clang-format on

#define OCL_BOUNDS_NAME(name, ...) OCL_##name,
typedef enum { OCL_BOUNDS_TABLE(OCL_BOUNDS_NAME) } ocl_bounds_formula;

#endif
