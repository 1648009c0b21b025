// The clock of -opencl_view. What a rank is doing is a stack of frames, and the time between two
// changes of the stack goes to the item of the top frame alone. So the items add up to the wall
// time.
#ifndef PETSCOPENCL_REPORT_TIMELINE_H
#define PETSCOPENCL_REPORT_TIMELINE_H

#include "plugin/report/tally.h"

#include <stdint.h>

// Where a solver's matrix is. A later one is closer to the device.
typedef enum {
  MATRIX_ELSEWHERE, // of a type that is not placed as a whole
  MATRIX_SMALL,
  MATRIX_WITHOUT_GPU,
  MATRIX_NOT_TAKEN_OVER,
  MATRIX_GATHERABLE,
  MATRIX_ON_DEVICE
} MatrixPlace;

// What encloses a frame.
typedef struct {
  MatrixPlace place; // the best of the enclosing solvers'
  bool is_in_pc, is_in_factor, is_in_blocks, is_in_multigrid, is_in_coarsening, is_in_eigensolver;
} Surroundings;

typedef struct {
  // Where the C stack was when an event began, or 0 for a frame that is sure to end.
  uintptr_t stack_mark;
  Row *item;
  Row *transfers; // the item of the transfers within it
  // The item of the triangular solves and sweeps within it that the host does, or NULL.
  Row *host_solves;
  int tag; // a log event's number, or a negative one of our own
  Surroundings within;
  const void *richardsons_pc; // in the frame of a KSP of that type
  bool is_operation;          // of a Vec or a Mat, which runs either on the device or on the host
  double opening;             // its item's seconds when it began
} Frame;

// The tags of the frames that are no events. Those of the runtime's activities lie below them.
enum { TAG_SET_UP = -1, TAG_GROUP_WAIT = -2, TAG_DEVICE_START = -3, TAG_ACTIVITIES = -4 };

// Starts from no items, in the program's own code. The clock gives seconds.
void TimelineStart(double (*clock)(void));

// Charges the time since the last change to the program, and stops. The items stay.
void TimelineStop(void);

// The top frame. It is NULL while the clock is stopped, and in any thread but the one that started
// it. The calls below that change the stack may be made only if it is not.
const Frame *TimelineTop(void);

// Whether the time now goes to the program's own code.
bool TimelineIsInProgram(void);

// The item with these texts, which are copied. If there are too many, a stand-in of its part.
Row *TimelineItem(TimePart part, const char name[], const char note[], const char change[]);

// A frame that has the top one's items and surroundings.
Frame TimelineInnerFrame(int tag);

// Makes a copy of the frame the top one.
void TimelinePush(const Frame *frame);

// Ends the topmost frame that has this tag, if there is one, and all above it. The frame that is
// returned, or NULL, is valid until the next push.
const Frame *TimelinePop(int tag);

// Takes the seconds that a frame, which has just ended, has added to its item, and gives them to
// another item.
void TimelineMove(const Frame *ended, Row *to);

// Drops the frames of events whose functions have failed, judging by the place on the C stack at
// which another event begins.
void TimelineDropFailed(int tag, uintptr_t stack_mark);

// Notes that the operation under way runs on the device, or on the leader's. What the host does
// within it is then only to drive the device.
void TimelineNoteDeviceOperation(void);

// A follower is ahead from when it leaves an operation to its leader until it has heard from that.
// Meanwhile its time in solvers counts as a wait for the leader.
void TimelineSetAheadOfLeader(bool is_ahead);

// Notes that the operation under way copies a vector that is not of our type.
void TimelineNoteStockVector(void);

// The items that the runtime's activities and the calls above are charged to.
typedef struct {
  Row *program, *waits, *launches, *stock_vectors, *compiling, *loading, *starting;
  Row *waits_for_leader, *waits_for_ranks;
} CommonItems;

const CommonItems *TimelineCommonItems(void);

// A clock that stands still while the host waits for the device, drives it or builds its kernels.
double TimelineHostSeconds(void);

// The items, which stay this file's.
Tally *TimelineItems(void);

// The seconds from the start to the stop.
double TimelineWallSeconds(void);

#endif
