// Work-items that run in step, and so can exchange values without the whole group's barrier.
//
// The host defines SUB_GROUP as their number, or as 0 for the portable forms. A sub-group is then
// an aligned run of SUB_GROUP work-items, which on AMD's GPUs may be half of a wavefront. All the
// work-items of a group must reach each of these calls.
#if SUB_GROUP
#define SUB_GROUPS (GROUP / SUB_GROUP)
#define LANE ((index_t)get_local_id(0) % SUB_GROUP)
#define OWN_SUB_GROUP ((index_t)get_local_id(0) / SUB_GROUP)

// Each vendor has its own words for the same two things. from_lane() gives the `value` of the
// work-item in that lane. sub_group_sync() is a barrier for the sub-group's local memory.
#if defined(__AMDGCN__)
#define SUB_GROUP_KERNEL KERNEL

FUNCTION uint from_lane(uint value, index_t lane) {
  // The instruction takes an address in bytes, which wraps around at the end of the wavefront.
  return __builtin_amdgcn_ds_bpermute(4 * (OWN_SUB_GROUP * SUB_GROUP + lane), value);
}

FUNCTION void sub_group_sync(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#elif defined(__NV_CL_C_VERSION)
#define SUB_GROUP_KERNEL KERNEL

FUNCTION uint from_lane(uint value, index_t lane) {
  uint result;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(result) : "r"(value), "r"(lane));
  return result;
}

FUNCTION void sub_group_sync(void) {
  asm volatile("bar.warp.sync -1;" ::: "memory");
}
#else
#define SUB_GROUP_KERNEL KERNEL __attribute__((intel_reqd_sub_group_size(SUB_GROUP)))

FUNCTION uint from_lane(uint value, index_t lane) {
  return intel_sub_group_shuffle(value, lane);
}

FUNCTION void sub_group_sync(void) {
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
}
#endif

FUNCTION real real_from_lane(real x, index_t lane) {
#if DOUBLE
  return as_double((uint2)(from_lane(as_uint2(x).x, lane), from_lane(as_uint2(x).y, lane)));
#else
  return as_float(from_lane(as_uint(x), lane));
#endif
}

FUNCTION scalar scalar_from_lane(scalar x, index_t lane) {
#if COMPLEX
  return (scalar)(real_from_lane(x.x, lane), real_from_lane(x.y, lane));
#else
  return real_from_lane(x, lane);
#endif
}
#else
#define SUB_GROUP_KERNEL KERNEL
#endif
