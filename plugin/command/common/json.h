// The members of a JSON object. Each is followed by a comma.
#ifndef PETSCOPENCL_TOOL_JSON_H
#define PETSCOPENCL_TOOL_JSON_H

#include <stdio.h>

// Writes a member whose value is a string, with the escapes that JSON needs.
void JsonText(FILE *file, const char name[], const char text[]);

// Writes a member whose value is a number. JSON has no NaN or infinity, so they become null.
void JsonNumber(FILE *file, const char name[], double number);

#endif
