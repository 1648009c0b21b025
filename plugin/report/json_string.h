// JSON's form of a string, for the report and for the command's results.
#ifndef PETSCOPENCL_REPORT_JSON_STRING_H
#define PETSCOPENCL_REPORT_JSON_STRING_H

#include <stdio.h>

// Writes the text in quotation marks, with the escapes that JSON needs.
static inline void JsonQuote(FILE *file, const char text[]) {
  (void)fputc('"', file);
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    (void)fprintf(file, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
  (void)fputc('"', file);
}

#endif
