#include "plugin/report/users_options.h"

#include <petsc/private/petscimpl.h>

static char *given; // "-name value " for each option

PetscErrorCode UsersOptionsRemember(void) {
  PetscFunctionBegin;
  PetscCall(UsersOptionsForget());
  PetscCall(PetscOptionsGetAll(NULL, &given));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode UsersOptionsForget(void) {
  return PetscFree(given);
}

// A level of a multigrid also finds the options of all levels, whose prefix is not its own.
bool OptionIsProgramsOwn(PetscObject object, const char name[]) {
  char option[PETSC_MAX_PATH_LEN], pair[PETSC_MAX_PATH_LEN];
  const char *value = NULL;
  PetscBool is_set = PETSC_FALSE;
  (void)snprintf(option, sizeof option, "-%s", name);
  if (PetscOptionsFindPair(object->options, object->prefix, option, &value, &is_set) || !value)
    return false;
  const bool is_level = object->prefix && strstr(object->prefix, "mg_levels_");
  (void)snprintf(pair, sizeof pair, "%s%s%s %s ", is_level ? "_" : "-",
                 object->prefix && !is_level ? object->prefix : "", name, value);
  return !given || !strcasestr(given, pair);
}
