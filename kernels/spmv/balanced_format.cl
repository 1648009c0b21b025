// What balanced.cl and balanced_build.cl share.
#define TILE (FULL_GROUP * CHUNK)

// A tile has four windows of the columns, each of which starts at the first column that those
// before it leave out. A code is a window and then a column within it. A tile that needs more has
// NO_INDEX for its first window, and keeps to the CSR's columns.
#define WINDOWS 4
#define WINDOW_BITS 14
