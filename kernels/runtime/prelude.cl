// The types and arithmetic of every kernel. The host defines DOUBLE, COMPLEX, GROUP, FULL_GROUP,
// TILE_ITEMS, STREAMING_LOADS and SUB_GROUP.

// Each product is rounded before it is added, as in a stock PETSc. A result then depends on the
// order of operations in the source, and not on what a compiler chooses to contract.
#pragma OPENCL FP_CONTRACT OFF

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
typedef ulong real_bits;
#define as_real as_double
#define as_real_bits as_ulong
#define EPSILON DBL_EPSILON
#else
typedef float real;
typedef float2 real2;
typedef uint real_bits;
#define as_real as_float
#define as_real_bits as_uint
#define EPSILON FLT_EPSILON
#endif

// Rows, columns and entries of one rank number fewer than 2^31, so sums of two do not overflow.
typedef uint index_t;

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define FUNCTION static inline __attribute__((always_inline))

// A narrowed group (see group_limit.h) can do the work of a full one, with the same bits. Each of
// its work-items then stands in for several, one in each turn.
#define TURNS (FULL_GROUP / GROUP)
#define FOR_EACH_TURN(item)                                                                        \
  for (index_t turn = 0, item = get_local_id(0); turn < TURNS; turn++, item += GROUP)

// A vector argument is a buffer and an offset into it. An absent one is a null pointer.
#define VECTOR(name) global scalar *name, index_t name##_offset

#define UNROLLED_FOR(i, count) _Pragma("unroll") for (index_t i = 0; i < (count); i++)

#if COMPLEX
typedef real2 scalar;

FUNCTION scalar from_real(real x) {
  return (scalar)(x, 0);
}

FUNCTION real real_part(scalar x) {
  return x.x;
}

FUNCTION scalar conjugate(scalar x) {
  return (scalar)(x.x, -x.y);
}

FUNCTION real magnitude(scalar x) {
  return hypot(x.x, x.y);
}

FUNCTION bool is_zero(scalar x) {
  return x.x == 0 && x.y == 0;
}

FUNCTION scalar times(scalar x, scalar y) {
  return (scalar)(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
}

// Smith's method, which does not square the divisor and so does not overflow early.
FUNCTION scalar over(scalar x, scalar y) {
  if (fabs(y.x) < fabs(y.y)) {
    x = (scalar)(x.y, -x.x);
    y = (scalar)(y.y, -y.x);
  }
  const real ratio = y.y / y.x;
  return (scalar)(x.x + x.y * ratio, x.y - x.x * ratio) / (y.x + y.y * ratio);
}

FUNCTION scalar exponential(scalar x) {
  return x.y == 0 ? (scalar)(exp(x.x), x.y) : exp(x.x) * (scalar)(cos(x.y), sin(x.y));
}

FUNCTION scalar logarithm(scalar x) {
  return (scalar)(log(magnitude(x)), atan2(x.y, x.x));
}
#else
typedef real scalar;

#define from_real(x) ((scalar)(x))
#define real_part(x) (x)
#define conjugate(x) (x)
#define magnitude(x) fabs(x)
#define is_zero(x) ((x) == 0)
#define times(x, y) ((x) * (y))
#define over(x, y) ((x) / (y))
#define exponential(x) exp(x)
#define logarithm(x) log(x)
#endif

#define ZERO from_real(0)
#define ONE from_real(1)
#define NO_INDEX UINT_MAX

// All ones marks a place that has not been written yet, so that NaN becomes another.
FUNCTION real real_never_all_ones(real x) {
  return as_real(min(as_real_bits(x), ~(real_bits)1));
}

#if COMPLEX
#define never_all_ones(z) (scalar)(real_never_all_ones((z).x), real_never_all_ones((z).y))
#define is_unwritten(z) (!~as_real_bits((z).x) || !~as_real_bits((z).y))
#else
#define never_all_ones(x) real_never_all_ones(x)
#define is_unwritten(x) (!~as_real_bits(x))
#endif

// The device's half of alarm.h.
#define WAITING uint patience, global uint *alarm

FUNCTION scalar await(volatile global const scalar *place, WAITING) {
  scalar found = *place;
  while (is_unwritten(found) && patience-- > 0) found = *place;
  if (is_unwritten(found)) *alarm = 1;
  return found;
}

// PETSc's PetscMax() and PetscMin(), which treat NaN otherwise than OpenCL's functions do.
FUNCTION real larger(real x, real y) {
  return x < y ? y : x;
}

FUNCTION real smaller(real x, real y) {
  return x < y ? x : y;
}

// The same for the same argument, and otherwise like random bits: SplitMix64.
FUNCTION ulong scramble(ulong x) {
  x += 0x9e3779b97f4a7c15ul;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ul;
  x = (x ^ x >> 27) * 0x94d049bb133111ebul;
  return x ^ x >> 31;
}

// Loads of data that a kernel reads once and that no kernel is writing.
#if STREAMING_LOADS
#define STREAM(type, constraint, result, address)                                                  \
  asm("ld.global.cs." type " %0, [%1];" : "=" constraint(result) : "l"(address))
#else
#define STREAM(type, constraint, result, address) (result) = *(address)
#endif

FUNCTION index_t stream_index(global const index_t *address) {
  index_t result;
  STREAM("u32", "r", result, address);
  return result;
}

FUNCTION index_t stream_code(global const ushort *address) {
  index_t result;
  STREAM("u16", "r", result, address);
  return result;
}

FUNCTION scalar stream_scalar(global const scalar *address) {
  scalar result;
#if COMPLEX
  result = *address;
#elif DOUBLE
  STREAM("f64", "d", result, address);
#else
  STREAM("f32", "f", result, address);
#endif
  return result;
}
