// Stands between the plugin and OpenCL, when it is linked with both. It makes calls fail, and
// counts the objects that are alive.
#ifndef TESTS_FAULTS_LAYER_H
#define TESTS_FAULTS_LAYER_H

#include <stdbool.h>

// A wait stands for a launch or a transfer that fails only once it runs.
typedef enum {
  CALL_ALLOCATION,
  CALL_BUILD,
  CALL_LAUNCH,
  CALL_TRANSFER,
  CALL_WAIT,
  CALL_KINDS
} call_kind;

extern const char *const call_names[CALL_KINDS];

typedef struct {
  bool (*fails)(call_kind kind); // asked before each call; may be NULL
  bool is_cut_off;               // nothing reaches the driver, not even a release
  long live_objects;
  unsigned long memory_limit; // of all buffers; 0 for none
  unsigned long memory_held;
} opencl_layer;

extern opencl_layer layer;

#endif
