// What grid.cl and grid_build.cl share.

// A slot is an offset from the diagonal (.x) and a mask of the slice's rows that have it (.y).
#define GRID global const index_t *slice_start, global const uint2 *slots

#define SLICE 32
