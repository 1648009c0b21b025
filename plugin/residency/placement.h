// Where an object runs, and why.
//
// The device and the host exchange different messages, so every answer is the same on all of an
// object's ranks. A rank need not have a device: the objects that it shares with others then stay
// on the host, while the other ranks use their devices for the rest.
#ifndef PETSCOPENCL_RESIDENCY_PLACEMENT_H
#define PETSCOPENCL_RESIDENCY_PLACEMENT_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

typedef enum {
  KEPT_UNDECIDED,
  KEPT_SMALL,
  KEPT_FOR_RANK_WITHOUT_DEVICE,
  KEPT_FOR_GATHERING,
  KEPT_FOR_FOREIGN_BLOCK,
  KEPT_IN_FORKED_CHILD,
  PLACED_BY_TYPE, // from here on, the object is on the device
  PLACED_BY_SIZE,
  PLACED_WITH_HIERARCHY,
  PLACED_WITH_PARENT
} PlacementReason;

typedef struct {
  PlacementReason reason;
  bool on_device;
  bool is_borrowed; // the matrix wraps the program's arrays on some rank
  int rank;         // the first without a device, in the job's numbering
} Placement;

// Collective. Decides for a matrix that has its sizes, and has our operations or is made of blocks.
// One that is on the device stays there; one that is small may still follow a hierarchy or a
// parent.
PetscErrorCode PlacementDecide(Mat A);

// Collective. Decides for an assembled matrix, and examines the blocks of one that is on the
// device: whose arrays they have, and whether we can read them. That takes a message, and happens
// once for each structure. `is_news` tells whether it happened now.
PetscErrorCode PlacementExamine(Mat A, bool *is_news);

// What was decided for a matrix of any type. Not collective, and changes nothing.
Placement PlacementOf(Mat A);

// Puts a sequential matrix on the device, whatever its size, because it is a block of a matrix that
// is. `parent` is that matrix if the two share their arrays, and otherwise NULL.
PetscErrorCode PlacementFollow(Mat block, Mat parent);

// Forgets what was decided, when a matrix is converted in place to or from a named type.
PetscErrorCode PlacementNoteConversion(Mat A);

// Forgets all about a matrix that loses its type.
PetscErrorCode PlacementForget(Mat A);

// Whether the matrix, or the one that it is a block of, has been converted in that way.
bool PlacementWasConverted(Mat A);

// Collective. Decides for a new Vec, of our name or under takeover, and keeps no record.
PetscErrorCode PlacementDecideForVec(Vec v, bool has_our_name, bool *on_device);

// Tells of a new matrix of a stock type, whose sizes may be unknown. If it is large and spans
// several ranks, the driver starts in the background, beside the preallocation. A single rank does
// not start it so soon, since it may yet fork workers that need the device. Not collective.
PetscErrorCode PlacementForesee(Mat A);

// Whether a new object of a stock type is to get our operations now.
bool PlacementTakesOver(void);

typedef enum {
  PLACE_AS_USUAL,
  PLACE_WITH_HIERARCHY,     // of a multigrid on the device, where size does not count
  PLACE_WITH_PARENT_MATRIX, // the same, for the blocks and work vectors of a matrix that is there
  PLACE_NOTHING_NEW         // new objects of stock types stay stock
} PlacementRule;

// It lives on the caller's stack. Only placement.c uses its fields.
typedef struct PlacementScope {
  const struct PlacementScope *outer;
  bool is_in_hierarchy, follows_parent, leaves_new_objects;
} PlacementScope;

// Adds a rule to those in force, on all ranks that will create or use objects together.
void PlacementPush(PlacementScope *scope, PlacementRule rule);

// Takes the innermost rule away again.
void PlacementPop(const PlacementScope *scope);

// Pushes a rule until the end of the enclosing block, on an early return too.
#define PLACEMENT_SCOPE(rule)                                                                      \
  __attribute__((cleanup(PlacementPop))) PlacementScope placement_scope;                           \
  PlacementPush(&placement_scope, rule)

// Whether a multigrid preconditioner on the device is setting up or cycling.
bool IsWithinHierarchy(void);

// Frees the gatherings and all that placement remembers. Collective on PETSC_COMM_WORLD.
PetscErrorCode PlacementFinalize(void);

#endif
