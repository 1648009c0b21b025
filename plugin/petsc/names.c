#include "plugin/petsc/names.h"

#include <string.h>

bool IsAmong(const char name[], const char list[]) {
  if (!name || !*name) return false;
  for (size_t length; *list; list += length + (list[length] == ' ')) {
    length = strcspn(list, " ");
    if (length == strlen(name) && !strncmp(list, name, length)) return true;
  }
  return false;
}
