#include "plugin/command/common/json.h"

#include "plugin/report/json_string.h"

#include <math.h>

void JsonText(FILE *file, const char name[], const char text[]) {
  (void)fprintf(file, "\"%s\": ", name);
  JsonQuote(file, text);
  (void)fputs(", ", file);
}

void JsonNumber(FILE *file, const char name[], double number) {
  (void)fprintf(file, "\"%s\": ", name);
  if (!isfinite(number))
    (void)fputs("null, ", file);
  else
    (void)fprintf(file, number == floor(number) ? "%.0f, " : "%.6g, ", number);
}
