#include "plugin/report/findings.h"
#include "plugin/report/formats.h"
#include "plugin/report/json_string.h"

#include <locale.h>

// It puts the commas and the indentation between the values.
typedef struct {
  FILE *file;
  int depth;
  bool is_first;
} Writer;

// An element of an array has no key.
static void BeginValue(Writer *out, const char key[]) {
  if (out->depth) (void)fprintf(out->file, "%s\n%*s", out->is_first ? "" : ",", out->depth, "");
  if (key) JsonQuote(out->file, key);
  if (key) (void)fputs(": ", out->file);
  out->is_first = false;
}

static void Open(Writer *out, const char key[], char bracket) {
  BeginValue(out, key);
  (void)fputc(bracket, out->file);
  out->depth++;
  out->is_first = true;
}

static void Close(Writer *out, char bracket) {
  out->depth--;
  if (!out->is_first) (void)fprintf(out->file, "\n%*s", out->depth, "");
  (void)fputc(bracket, out->file);
  out->is_first = false;
}

static void Number(Writer *out, const char key[], double number) {
  BeginValue(out, key);
  (void)fprintf(out->file, "%.15g", number);
}

// An empty text becomes null.
static void Text(Writer *out, const char key[], const char text[]) {
  BeginValue(out, key);
  if (*text)
    JsonQuote(out->file, text);
  else
    (void)fputs("null", out->file);
}

static void WriteSeconds(Writer *out, const RunSummary *summary, const Row *row) {
  const Seconds seconds = SummarySeconds(summary, row);
  Number(out, "seconds", seconds.mean);
  Number(out, "least", seconds.least);
  Number(out, "most", seconds.most);
  Number(out, "share", seconds.share);
}

static void WriteFindings(Writer *out, const char key[], const Finding list[], int count) {
  Open(out, key, '[');
  for (const Finding *finding = list; finding < list + count; finding++) {
    Open(out, NULL, '{');
    Text(out, "item", finding->item->name);
    Text(out, "change", finding->item->change);
    Number(out, "seconds", finding->seconds);
    Number(out, "share", finding->share);
    Close(out, '}');
  }
  Close(out, ']');
}

static void WritePart(Writer *out, const RunSummary *summary, TimePart part) {
  Open(out, SummaryPart(summary, part)->name, '{');
  WriteSeconds(out, summary, SummaryPart(summary, part));
  Open(out, "items", '[');
  FOR_EACH_ROW(item, &summary->all, ROW_ITEM) {
    if (item->part != part) continue;
    Open(out, NULL, '{');
    Text(out, "name", item->name);
    WriteSeconds(out, summary, item);
    Text(out, "note", item->note);
    Text(out, "change", item->change);
    Close(out, '}');
  }
  Close(out, ']');
  Close(out, '}');
}

static void WriteFigure(Writer *out, const char key[], Figure figure) {
  Open(out, key, '{');
  Number(out, "total", figure.total);
  Number(out, "least", figure.least);
  Number(out, "most", figure.most);
  Close(out, '}');
}

static const struct {
  const char *key, *figures[ROW_FIGURES];
  RowKind kind;
} lists[] = {{"devices", .kind = ROW_DEVICE},
             {"remarks", .kind = ROW_REMARK},
             {"traffic", {"uploads", "upload_bytes", "downloads", "download_bytes"}, ROW_TRAFFIC},
             {"placements", {"matrices", "vectors"}, ROW_PLACEMENT},
             {"host_steps", {"times"}, ROW_HOST_STEP},
             {"host_work", {"seconds", "times", "bytes"}, ROW_HOST_WORK}};

static void WriteCounts(Writer *out, const Tally *tally) {
  Open(out, "counters", '{');
  FOR_EACH_ROW(row, tally, ROW_COUNTER) {
    WriteFigure(out, row->name, row->figures[0]);
  }
  Close(out, '}');
  for (size_t list = 0; list < PETSC_STATIC_ARRAY_LENGTH(lists); list++) {
    Open(out, lists[list].key, '[');
    FOR_EACH_ROW(row, tally, lists[list].kind) {
      Open(out, NULL, '{');
      Text(out, "name", row->name);
      if (*row->note) Text(out, "note", row->note);
      Number(out, "ranks", row->ranks);
      for (int i = 0; i < ROW_FIGURES && lists[list].figures[i]; i++)
        WriteFigure(out, lists[list].figures[i], row->figures[i]);
      Close(out, '}');
    }
    Close(out, ']');
  }
}

// The program may have chosen a locale whose numbers have commas.
void SummaryWriteJSON(const RunSummary *summary, FILE *file) {
  const Findings findings = FindingsOf(summary);
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), programs = uselocale(plain);
  Writer out = {.file = file};
  Open(&out, NULL, '{');
  Number(&out, "ranks", summary->ranks);
  Number(&out, "accelerated_share",
         SummarySeconds(summary, SummaryPart(summary, PART_DEVICE)).share);
  Number(&out, "seconds_to_gain", findings.seconds_to_gain);
  WriteFindings(&out, "changes", findings.changes, findings.change_count);
  WriteFindings(&out, "no_remedy", findings.no_remedy, findings.no_remedy_count);
  Open(&out, "wall", '{');
  WriteSeconds(&out, summary, SummaryWall(summary));
  Close(&out, '}');
  Open(&out, "parts", '{');
  for (TimePart part = 0; part < TIME_PARTS; part++) WritePart(&out, summary, part);
  Close(&out, '}');
  WriteCounts(&out, &summary->all);
  Close(&out, '}');
  (void)fputc('\n', file);
  (void)uselocale(programs);
  if (plain) freelocale(plain);
}
