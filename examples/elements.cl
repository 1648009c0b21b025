// Linear triangles for -div grad u = f on the unit square, whose solution is sin(pi x) sin(pi y).
// The program defines REAL, and SCALAR as that or a pair of them.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef union {
  SCALAR whole;
  REAL real_part;
} number;

void store(global SCALAR *place, REAL value) {
  number stored = {0};
  stored.real_part = value;
  *place = stored.whole;
}

REAL solution(REAL x, REAL y) {
  return sinpi(x) * sinpi(y);
}

// `corners` holds each triangle's three nodes, as x and y in units of the mesh width.
kernel void integrate(int cells, global const int2 *corners, global SCALAR *stiffness,
                      global SCALAR *load) {
  const size_t triangle = get_global_id(0);
  REAL x[3], y[3], dx[3], dy[3]; // and the edge opposite each corner
  for (int i = 0; i < 3; i++) {
    x[i] = (REAL)corners[3 * triangle + i].x / cells;
    y[i] = (REAL)corners[3 * triangle + i].y / cells;
  }
  for (int i = 0; i < 3; i++) {
    dx[i] = x[(i + 2) % 3] - x[(i + 1) % 3];
    dy[i] = y[(i + 2) % 3] - y[(i + 1) % 3];
  }
  const REAL area = fabs(dx[0] * dy[1] - dx[1] * dy[0]) / 2, pi = acos((REAL)-1);
  for (int i = 0; i < 3; i++) {
    store(load + 3 * triangle + i, area / 3 * 2 * pi * pi * solution(x[i], y[i]));
    for (int j = 0; j < 3; j++)
      store(stiffness + 9 * triangle + 3 * i + j, (dx[i] * dx[j] + dy[i] * dy[j]) / (4 * area));
  }
}

// The unknowns are the inner nodes, row by row.
kernel void subtract_solution(int cells, long first, global SCALAR *u, ulong offset) {
  const long unknown = first + get_global_id(0), side = cells - 1;
  global SCALAR *entry = u + offset + get_global_id(0);
  const number found = {*entry};
  store(entry, found.real_part - solution((REAL)(unknown % side + 1) / cells,
                                          (REAL)(unknown / side + 1) / cells));
}
