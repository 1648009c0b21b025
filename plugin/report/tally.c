#include "plugin/report/tally.h"

#include <math.h>
#include <string.h>

static bool AreOne(const Row *a, const Row *b) {
  return a->kind == b->kind && a->part == b->part && !strcmp(a->name, b->name) &&
         !strcmp(a->note, b->note);
}

Row *TallyFind(Tally *tally, const Row *model) {
  Row *row = tally->rows;
  for (; row < tally->rows + tally->count; row++) {
    if (!AreOne(row, model)) continue;
    if (*row->change) memcpy(row->change, model->change, sizeof row->change);
    return row;
  }
  if (tally->count == MOST_ROWS) return NULL;
  tally->count++;
  *row = *model;
  row->ranks = 0;
  memset(row->figures, 0, sizeof row->figures);
  return row;
}

const Row *TallyLookUp(const Tally *tally, RowKind kind, const char name[]) {
  FOR_EACH_ROW(row, tally, kind) {
    if (!strcmp(row->name, name)) return row;
  }
  return NULL;
}

void TallyMerge(Tally *sum, const Tally *of_rank) {
  for (const Row *own = of_rank->rows; own < of_rank->rows + of_rank->count; own++) {
    Row *row = TallyFind(sum, own);
    if (!row) continue;
    for (int i = 0; i < ROW_FIGURES; i++) {
      const double value = own->figures[i].total;
      Figure *figure = &row->figures[i];
      figure->total += value;
      figure->least = row->ranks ? fmin(figure->least, value) : value;
      figure->most = fmax(figure->most, value);
    }
    row->ranks++;
  }
}

static bool GoesBefore(const Row *a, const Row *b) {
  return a->kind == b->kind && a->figures[0].total > b->figures[0].total;
}

// A selection sort among the rows of each kind leaves all others where they are.
void TallySort(Tally *tally) {
  Row *const end = tally->rows + tally->count;
  for (Row *place = tally->rows; place < end; place++) {
    if (place->kind != ROW_ITEM && place->kind != ROW_HOST_WORK) continue;
    Row *first = place;
    for (Row *row = place + 1; row < end; row++)
      if (GoesBefore(row, first)) first = row;
    const Row displaced = *place;
    *place = *first;
    *first = displaced;
  }
}
