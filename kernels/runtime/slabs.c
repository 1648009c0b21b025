#include "kernels/runtime/slabs.h"

#include <string.h>

// Devices ask that a sub-buffer start at a multiple of 128 to 4096 bytes.
enum { ALIGNMENT = 4096, MOST_ROOMS = 1024, NO_ROOM = -1 };

typedef struct {
  cl_mem slab;
  size_t offset, bytes;
  cl_mem part; // NULL if the room is free
} room;

// The rooms of a slab are neighbours here, in order, and no two free ones touch.
static room rooms[MOST_ROOMS];
static int room_count;

bool ocl_slabs_can_grow(void) {
  return room_count + 2 <= MOST_ROOMS;
}

static int best_fit(size_t bytes) {
  int best = NO_ROOM;
  for (int i = 0; i < room_count; i++)
    if (!rooms[i].part && rooms[i].bytes >= bytes &&
        (best == NO_ROOM || rooms[i].bytes < rooms[best].bytes))
      best = i;
  return best;
}

bool ocl_slabs_have_room(size_t bytes) {
  return best_fit(bytes) != NO_ROOM;
}

static void insert(int place, room fresh) {
  memmove(&rooms[place + 1], &rooms[place], (size_t)(room_count++ - place) * sizeof *rooms);
  rooms[place] = fresh;
}

static void erase(int place) {
  memmove(&rooms[place], &rooms[place + 1], (size_t)(--room_count - place) * sizeof *rooms);
}

void ocl_slab_add(ocl_buffer whole) {
  insert(room_count, (room){.slab = whole.mem, .bytes = whole.bytes});
}

static bool shares_slab_with_next(int place) {
  return place >= 0 && place + 1 < room_count && rooms[place].slab == rooms[place + 1].slab;
}

static bool join_with_next(int place) {
  if (!shares_slab_with_next(place) || rooms[place].part || rooms[place + 1].part) return false;
  rooms[place].bytes += rooms[place + 1].bytes;
  erase(place + 1);
  return true;
}

static void vacate(int place, ocl_buffer *emptied) {
  rooms[place].part = NULL;
  (void)join_with_next(place);
  if (join_with_next(place - 1)) place--;
  *emptied = (ocl_buffer){0};
  if (shares_slab_with_next(place - 1) || shares_slab_with_next(place)) return;
  *emptied = (ocl_buffer){.mem = rooms[place].slab, .bytes = rooms[place].bytes};
  erase(place);
}

ocl_status ocl_slab_carve(size_t bytes, ocl_buffer *part, ocl_buffer *emptied) {
  const int place = best_fit(bytes);
  const room found = rooms[place];
  const cl_buffer_region region = {
      .origin = found.offset,
      .size = ocl_min(ocl_ceil_div(bytes, ALIGNMENT) * ALIGNMENT, found.bytes)};
  cl_int code = CL_SUCCESS;
  cl_mem mem = clCreateSubBuffer(found.slab, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  *emptied = (ocl_buffer){0};
  if (code != CL_SUCCESS) vacate(place, emptied);
  OCL_TRY(ocl_check(code, "clCreateSubBuffer"));
  rooms[place].part = mem;
  rooms[place].bytes = region.size;
  if (region.size < found.bytes)
    insert(place + 1, (room){.slab = found.slab,
                             .offset = found.offset + region.size,
                             .bytes = found.bytes - region.size});
  *part = (ocl_buffer){.mem = mem, .bytes = region.size};
  return OCL_OK;
}

static int room_of(ocl_buffer part) {
  for (int i = 0; i < room_count; i++)
    if (rooms[i].part == part.mem) return i;
  return NO_ROOM;
}

bool ocl_is_part_of_slab(ocl_buffer buffer) {
  return buffer.mem && room_of(buffer) != NO_ROOM;
}

void ocl_slab_return(ocl_buffer part, ocl_buffer *emptied) {
  vacate(room_of(part), emptied);
  OCL_CLEAN_UP(clReleaseMemObject, part.mem);
}

void ocl_slabs_close(void) {
  for (int i = 0; i < room_count; i++)
    if (rooms[i].offset == 0) OCL_CLEAN_UP(clReleaseMemObject, rooms[i].slab);
  room_count = 0;
}
