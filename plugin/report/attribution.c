#include "plugin/report/attribution.h"

#include "mpi/group.h"
#include "plugin/petsc/event_watch.h"
#include "plugin/petsc/names.h"
#include "plugin/petscopencl.h"
#include "plugin/report/activities.h"

#include <fnmatch.h>

typedef enum {
  ROLE_UNKNOWN,
  ROLE_NONE, // the program's own events may overlap, so they get no frame
  ROLE_PC_SET_UP,
  ROLE_BLOCKS_SET_UP, // it comes before every solve, and seldom has anything to do
  ROLE_PC_APPLY,
  ROLE_KSP,
  ROLE_OWNER,     // all within it is its own, unless that has another owner
  ROLE_EIGEN,     // the same, in an eigensolver
  ROLE_BASIS,     // the same, unless it is part of an orthogonalization
  ROLE_FACTOR,    // the same, unless it is a PC's own factor
  ROLE_OPERATION, // it runs on the device or on the host
  ROLE_PRODUCT,   // the same, or it is the program's code
  ROLE_SOLVE,     // the same, with a factor or by sweeps
  ROLE_REDUCTION, // the message of a split reduction, which waits for the other ranks' parts
  ROLE_OTHER      // like an operation, it has an item of its own only if the program calls it
} Role;

typedef struct {
  const char *pattern; // of the events' names
  Role role;
  TimePart part;
  const char *item; // without one, the event's name serves
} Rule;

static const char orthogonalizing[] = "the eigensolver's orthogonalization";

// The first that matches counts.
static const Rule rules[] = {
    {"PCSetUp", .role = ROLE_PC_SET_UP},
    {"PCSetUpOnBlocks", .role = ROLE_BLOCKS_SET_UP},
    {"PC*Apply*", .role = ROLE_PC_APPLY},
    {"KSP@(SetUp|Solve|SolveTr*|MatSolve*)", .role = ROLE_KSP},
    {"@(SNES|TS|Tao)*@(Eval|ObjGrad)", ROLE_OWNER, .part = PART_PROGRAM},
    {"MatFDColorFunc", ROLE_OWNER, .part = PART_PROGRAM},
    {"SNESSolve", ROLE_OWNER, PART_HOST, .item = "steps of the nonlinear solver"},
    {"TSStep", ROLE_OWNER, PART_HOST, .item = "steps of the time stepper"},
    {"TaoSolve", ROLE_OWNER, PART_HOST, .item = "steps of the optimizer"},
    {"@(EPS|SVD|PEP|NEP|MFN|LME)@(SetUp|Solve)", ROLE_EIGEN, PART_HOST,
     .item = "steps of the eigensolver"},
    {"@(STSetUp|STApply*|BVMatMult*)", ROLE_EIGEN, PART_HOST, .item = "steps of the eigensolver"},
    {"DS@(Solve|Vectors|Other|Synchronize)", ROLE_EIGEN, PART_HOST,
     .item = "the eigensolver's small dense problems"},
    {"BVOrthogonalize*", ROLE_EIGEN, PART_HOST, orthogonalizing},
    {"BV[[:upper:]][[:lower:]]*", ROLE_BASIS, PART_HOST,
     "the eigensolver's other work on its basis"},
    {"OpenCL@(Gather|Return)*", ROLE_OWNER, PART_TRANSFERS,
     .item = "transfers between the ranks and their leader"},
    {"@(Mat|Vec)@(Assembly@(Begin|End)|SetValuesCOO|SetPreallCOO|ZeroEntries)", ROLE_OTHER,
     PART_PROGRAM, .item = "PETSc's part of assembly"},
    {"Mat@(LU|ILU|ICC|QR|Chol)*F*", ROLE_FACTOR, .part = PART_HOST},
    {"Mat@(SOR|Solve*|MatSolve|MatTrSolve)", ROLE_SOLVE, .part = PART_HOST},
    {"VecReduce@(Comm|Begin|End)", ROLE_REDUCTION, .part = PART_REST},
    {"MatMult*", ROLE_PRODUCT, .part = PART_REST},
    {"@(Vec[[:upper:]]*|MatResidual|SF@(Bcast|Reduce)*)", ROLE_OPERATION, .part = PART_REST},
    {"@(Mat|DM|SF|IS)[[:upper:]]*[[:lower:]]*", ROLE_OTHER, .part = PART_REST},
    {"*", .role = ROLE_NONE}};

// What an event's name has shown. PETSc numbers its events from 0, and has a few hundred.
typedef struct {
  const Rule *rule;
  Row *item, *transfers; // made when they are first needed
} Meaning;

enum { MOST_EVENTS = 4096 };

static Meaning meanings[MOST_EVENTS];
static bool (*is_our_shell)(PetscObject);
static bool was_on_device; // whether the latest operation was
static Row *unfinished_set_up, *set_up_transfers, *own_operator, *orthogonalization;

static Meaning *MeaningOf(PetscLogEvent event) {
  if (event < 0 || event >= MOST_EVENTS) return NULL;
  Meaning *meaning = &meanings[event];
  if (!meaning->rule) {
    const char *name = EventName(event);
    meaning->rule = rules;
    while (fnmatch(meaning->rule->pattern, name, FNM_EXTMATCH) != 0) meaning->rule++;
  }
  return meaning->rule->role == ROLE_NONE ? NULL : meaning;
}

static void GiveToEvent(PetscLogEvent event, Meaning *meaning, Frame *frame) {
  const Rule *rule = meaning->rule;
  if (!meaning->item) {
    const char *given = rule->item ? rule->item : EventName(event);
    char name[ROW_TEXT_SIZE / 2], transfers[ROW_TEXT_SIZE];
    int length = (int)strlen(given);
    while (length > 0 && given[length - 1] == ' ') length--; // PETSc pads some names
    (void)snprintf(name, sizeof name, "%.*s", length, given);
    (void)snprintf(transfers, sizeof transfers, "transfers for %s", name);
    meaning->item = TimelineItem(rule->part, name, "", "");
    meaning->transfers = rule->part == PART_TRANSFERS
                             ? meaning->item
                             : TimelineItem(PART_TRANSFERS, transfers, "", "");
  }
  frame->item = meaning->item;
  frame->transfers = meaning->transfers;
}

static void GiveToSolver(const Diagnosis *diagnosis, Frame *frame) {
  frame->item = diagnosis->work;
  frame->transfers = diagnosis->transfers;
  frame->host_solves = diagnosis->host_solves;
  frame->within = diagnosis->within;
}

// A factor's package is known only afterwards, so the item is provisional. The solvers that a
// multigrid sets up on its levels are part of its own set-up.
static void BeginSetUp(PC pc, Frame *frame) {
  if (frame->within.is_in_coarsening) return;
  if (!frame->within.is_in_pc) TimelineSetAheadOfLeader(false); // this work is each rank's own
  frame->within = SurroundingsWithin(pc, frame->within);
  frame->within.is_in_coarsening = IsOfType(pc, PCGAMG " " PCML " " PCHYPRE " " PCAMGOPENCL);
  frame->item = unfinished_set_up;
  frame->transfers = set_up_transfers;
  frame->host_solves = NULL;
}

// Richardson's method may leave all its iterations to the PC, in a call that PETSc does not log.
static bool IteratesByItself(PC pc, const Frame *frame) {
  return pc && frame->richardsons_pc == pc && pc->setupcalled && pc->ops->applyrichardson;
}

// A solve may have begun before its PC was set up.
static void EndSetUp(PC pc, const Frame *ended, bool is_new) {
  Frame outer = *TimelineTop();
  if (outer.within.is_in_coarsening) return;
  const Diagnosis *diagnosis = DiagnosePC(pc, outer.within, is_new);
  TimelineMove(ended, diagnosis->set_up);
  if (!IteratesByItself(pc, &outer)) return;
  (void)TimelinePop(outer.tag);
  GiveToSolver(diagnosis, &outer);
  TimelinePush(&outer);
}

static void BeginMethod(KSP ksp, Frame *frame) {
  DiagnosesNoteMethod(ksp);
  if (frame->within.is_in_coarsening) return;
  if (IsOfType(ksp, KSPRICHARDSON)) frame->richardsons_pc = ksp->pc;
  if (IteratesByItself(ksp->pc, frame))
    GiveToSolver(DiagnosePC(ksp->pc, frame->within, false), frame);
  else if (!frame->within.is_in_pc)
    GiveToSolver(DiagnoseKSP(ksp, frame->within), frame);
}

static bool IsA(PetscObject object, PetscClassId class_id) {
  return object && object->classid == class_id;
}

// The plugin's own shells are only parts of the solver that has made them.
static bool IsPC(PetscObject object) {
  return IsA(object, PC_CLASSID) && !(IsOfType(object, PCSHELL) && is_our_shell(object));
}

static bool IsSetUp(Role role, PetscObject object) {
  return (role == ROLE_PC_SET_UP || role == ROLE_BLOCKS_SET_UP) && IsPC(object);
}

// SLEPc's own operator is a shell too, but an event within its product takes that time back.
static bool IsProgramsOperator(PetscObject A) {
  return IsA(A, MAT_CLASSID) && (IsOfType(A, MATSHELL) ? !is_our_shell(A) : IsOfType(A, MATPYTHON));
}

// The frame comes with the enclosing one's items. This replaces those that the event has of its
// own.
static void ChooseItems(PetscLogEvent event, Meaning *meaning, PetscObject object, Frame *frame) {
  const Role role = meaning->rule->role;
  if (IsSetUp(role, object)) {
    BeginSetUp((PC)object, frame);
  } else if (role == ROLE_PC_APPLY && IsPC(object) && !frame->within.is_in_coarsening) {
    GiveToSolver(DiagnosePC((PC)object, frame->within, false), frame);
  } else if (role == ROLE_KSP && IsA(object, KSP_CLASSID)) {
    BeginMethod((KSP)object, frame);
  } else if (role == ROLE_PRODUCT && IsProgramsOperator(object)) {
    frame->item = own_operator;
  } else if (role == ROLE_OWNER || role == ROLE_EIGEN ||
             (role == ROLE_BASIS && frame->item != orthogonalization) ||
             (role == ROLE_FACTOR && !frame->within.is_in_factor &&
              !frame->within.is_in_coarsening)) {
    GiveToEvent(event, meaning, frame);
    frame->within.is_in_eigensolver |= role == ROLE_EIGEN;
  } else if (role == ROLE_REDUCTION && was_on_device) {
    frame->item = TimelineCommonItems()->launches;
  } else if (role >= ROLE_OPERATION) {
    if (TimelineIsInProgram()) GiveToEvent(event, meaning, frame);
    frame->is_operation = role != ROLE_OTHER;
  }
}

static void OnBegin(PetscLogEvent event, PetscObject object) {
  Meaning *meaning = TimelineTop() ? MeaningOf(event) : NULL;
  if (!meaning) return;
  // Our gathering's events begin in a function that returns at once, but they always end.
  const uintptr_t mark =
      meaning->rule->part == PART_TRANSFERS ? 0 : (uintptr_t)__builtin_frame_address(0);
  if (mark) TimelineDropFailed(event, mark);
  Frame frame = TimelineInnerFrame(event);
  frame.stack_mark = mark;
  ChooseItems(event, meaning, object, &frame);
  TimelinePush(&frame);
}

static void OnEnd(PetscLogEvent event, PetscObject object) {
  const Meaning *meaning = TimelineTop() ? MeaningOf(event) : NULL;
  const Frame *ended = meaning ? TimelinePop(event) : NULL;
  if (!ended) return;
  const Role role = meaning->rule->role;
  if (ended->is_operation) was_on_device = ended->item == TimelineCommonItems()->launches;
  if (meaning->rule->part == PART_TRANSFERS) TimelineSetAheadOfLeader(false);
  if (IsSetUp(role, object)) EndSetUp((PC)object, ended, role == ROLE_PC_SET_UP);
  if (role == ROLE_SOLVE && ended->host_solves && ended->item->part == PART_HOST)
    TimelineMove(ended, ended->host_solves);
}

PetscErrorCode AttributeSetUp(PC pc, PetscErrorCode (*set_up)(PC)) {
  if (!TimelineTop()) return set_up(pc);
  Frame frame = TimelineInnerFrame(TAG_SET_UP);
  BeginSetUp(pc, &frame);
  TimelinePush(&frame);
  const PetscErrorCode outcome = set_up(pc);
  const Frame *ended = TimelinePop(TAG_SET_UP);
  if (ended && !outcome) EndSetUp(pc, ended, true);
  return outcome;
}

void AttributionStart(SolverProbes probes, double (*clock)(void)) {
  memset(meanings, 0, sizeof meanings);
  was_on_device = false;
  is_our_shell = probes.is_our_shell;
  TimelineStart(clock);
  unfinished_set_up = TimelineItem(PART_HOST, "set-ups that have failed", "", "");
  set_up_transfers = TimelineItem(PART_TRANSFERS, "transfers for set-ups", "", "");
  own_operator = TimelineItem(PART_PROGRAM, "products with shell matrices", "", "");
  orthogonalization = TimelineItem(PART_HOST, orthogonalizing, "", "");
  DiagnosesStart(probes);
  GroupObserveWaits(ActivityObserveGroupWait);
  EventWatchStart(OnBegin, OnEnd);
}

bool AttributionStop(void) {
  const bool has_followed = EventWatchIsActive();
  EventWatchStop();
  GroupObserveWaits(NULL);
  TimelineStop();
  return has_followed;
}
