#include "plugin/report/timeline.h"

#include <pthread.h>
#include <stdio.h>

// The rest of a tally is for the rows that join the items in the end.
enum { MOST_FRAMES = 256, MOST_ITEMS = MOST_ROWS / 2 };

static double (*now)(void); // NULL while the clock is stopped
static pthread_t thread;
static double start, last_change, device_seconds;
static bool is_ahead_of_leader;

static Frame frames[MOST_FRAMES], *top = frames;

static Tally items;
static Row *overflows[TIME_PARTS];
static CommonItems common;

static Row *AddItem(TimePart part, const char name[], const char note[], const char change[]) {
  Row model = {.kind = ROW_ITEM, .part = part};
  (void)snprintf(model.name, sizeof model.name, "%s", name);
  (void)snprintf(model.note, sizeof model.note, "%s", note);
  (void)snprintf(model.change, sizeof model.change, "%s", change);
  return TallyFind(&items, &model);
}

Row *TimelineItem(TimePart part, const char name[], const char note[], const char change[]) {
  Row *item = AddItem(part, name, note, change);
  if (items.count <= MOST_ITEMS) return item;
  items.count = MOST_ITEMS;
  return overflows[part];
}

void TimelineStart(double (*clock)(void)) {
  items.count = 0;
  for (int part = 0; part < TIME_PARTS; part++)
    overflows[part] = AddItem((TimePart)part, "further items", "", "");
  common = (CommonItems){
      .program = AddItem(PART_PROGRAM, "the program's own code, with MatSetValues()", "", ""),
      .waits = AddItem(PART_DEVICE, "waits for kernels", "", ""),
      .launches = AddItem(PART_DEVICE, "launches, and the messages between them", "", ""),
      .stock_vectors =
          AddItem(PART_TRANSFERS, "transfers of vectors that are not on the device", "", ""),
      .compiling = AddItem(PART_BUILDS, "compiling kernels", "", ""),
      .loading = AddItem(PART_BUILDS, "loading kernels from the cache", "", ""),
      .starting = AddItem(PART_BUILDS, "starting the driver", "", ""),
      .waits_for_leader = AddItem(PART_DEVICE, "waits for the leader's device", "", ""),
      .waits_for_ranks =
          AddItem(PART_REST, "waits for the other ranks of a gathered solve", "", "")};
  top = frames;
  *top = (Frame){.item = common.program,
                 .transfers = AddItem(PART_TRANSFERS, "transfers for the program", "", "")};
  thread = pthread_self();
  now = clock;
  start = last_change = now();
  device_seconds = 0;
  is_ahead_of_leader = false;
}

// A follower that is ahead of its leader blocks in the next collective call, wherever that is.
static void Charge(void) {
  const double moment = now(), seconds = moment - last_change;
  const bool may_block = top->item->part == PART_HOST || top->item == common.launches;
  Row *item = is_ahead_of_leader && may_block ? common.waits_for_leader : top->item;
  item->figures[0].total += seconds;
  if (item->part == PART_DEVICE || item->part == PART_BUILDS) device_seconds += seconds;
  last_change = moment;
}

void TimelineStop(void) {
  if (!now) return;
  top = frames;
  Charge();
  now = NULL;
}

const Frame *TimelineTop(void) {
  return now && pthread_equal(thread, pthread_self()) ? top : NULL;
}

bool TimelineIsInProgram(void) {
  return top->item == common.program;
}

Frame TimelineInnerFrame(int tag) {
  return (Frame){.tag = tag,
                 .item = top->item,
                 .transfers = top->transfers,
                 .host_solves = top->host_solves,
                 .within = top->within};
}

void TimelinePush(const Frame *frame) {
  if (top == frames + MOST_FRAMES - 1) return;
  Charge();
  *++top = *frame;
  top->opening = top->item->figures[0].total;
}

const Frame *TimelinePop(int tag) {
  Frame *ended = top;
  while (ended > frames && ended->tag != tag) ended--;
  if (ended == frames) return NULL;
  Charge();
  top = ended - 1;
  return ended;
}

void TimelineMove(const Frame *ended, Row *to) {
  double *seconds = &ended->item->figures[0].total;
  const double gained = *seconds - ended->opening;
  *seconds = ended->opening;
  to->figures[0].total += gained;
}

// The C stack grows downwards. One function may begin two events, but not the same one twice.
void TimelineDropFailed(int tag, uintptr_t stack_mark) {
  while (top->stack_mark &&
         (top->stack_mark < stack_mark || (top->stack_mark == stack_mark && top->tag == tag)))
    top--;
}

void TimelineNoteDeviceOperation(void) {
  if (TimelineTop() && top->is_operation) top->item = common.launches;
}

void TimelineSetAheadOfLeader(bool is_ahead) {
  if (!TimelineTop() || is_ahead == is_ahead_of_leader) return;
  Charge();
  is_ahead_of_leader = is_ahead;
}

void TimelineNoteStockVector(void) {
  if (TimelineTop() && top->is_operation) top->transfers = common.stock_vectors;
}

const CommonItems *TimelineCommonItems(void) {
  return &common;
}

double TimelineHostSeconds(void) {
  if (TimelineTop()) Charge();
  return last_change - start - device_seconds;
}

Tally *TimelineItems(void) {
  return &items;
}

double TimelineWallSeconds(void) {
  return last_change - start;
}
