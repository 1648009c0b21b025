#include "plugin/report/placements.h"

#include <stdio.h>
#include <string.h>

enum { MOST_TEXTS = 16 };

static PlacementCount counts[MOST_TEXTS];
static size_t text_count;

void PlacementCountAdd(const char text[], bool is_matrix) {
  size_t i = 0;
  while (i < text_count && strcmp(counts[i].text, text) != 0) i++;
  if (i == MOST_TEXTS) return;
  if (i == text_count) {
    counts[text_count++] = (PlacementCount){0};
    (void)snprintf(counts[i].text, sizeof counts[i].text, "%s", text);
  }
  ++*(is_matrix ? &counts[i].matrices : &counts[i].vectors);
}

const PlacementCount *PlacementCountList(size_t *count) {
  *count = text_count;
  return counts;
}

void PlacementCountsClear(void) {
  text_count = 0;
}
