#include "plugin/options.h"

#include "plugin/report/warn.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

PluginOptions plugin_options;
static const PluginOptionsScope *innermost;

const PluginOptions *PluginOptionsGet(void) {
  return innermost ? &innermost->options : &plugin_options;
}

void PluginOptionsPush(PluginOptionsScope *scope) {
  *scope = (PluginOptionsScope){.options = *PluginOptionsGet(), .outer = innermost};
  innermost = scope;
}

void PluginOptionsPop(const PluginOptionsScope *scope) {
  innermost = scope->outer;
}

enum { DEFAULT_MIN_SIZE = 10000 }; // docs/performance.md has the crossover
enum { LIST_SIZE = 512 };

// One of `flag`, `number` and `text` takes the value.
typedef struct {
  const char *name, *help;
  PetscBool *flag;
  PetscInt *number; // a count, or the index of a choice
  const char *const *choices;
  int choice_count;
  char *text;
  size_t text_size;
  const char *valid_text;
} Option;

static void AppendToList(char list[LIST_SIZE], const char word[], int index, int count) {
  const size_t used = strlen(list);
  const char *separator = index + 1 < count ? ", " : " or ";
  (void)snprintf(list + used, LIST_SIZE - used, "%s%s", index ? separator : "", word);
}

static bool IsAmong(const char value[], const char *const words[], int count) {
  for (int i = 0; i < count; i++)
    if (!strcasecmp(value, words[i])) return true;
  return false;
}

static bool IsCount(const char value[]) {
  char *end;
  errno = 0;
  const long long number = strtoll(value, &end, 10);
  return !*end && !errno && number >= 0 && number <= PETSC_MAX_INT;
}

static bool IsValid(const Option *option, const char value[]) {
  static const char *const truths[] = {"true", "false", "yes", "no", "on", "off", "1", "0"};
  if (!*value) return option->flag;
  if (option->flag) return IsAmong(value, truths, PETSC_STATIC_ARRAY_LENGTH(truths));
  if (option->choices) return IsAmong(value, option->choices, option->choice_count);
  return option->number ? IsCount(value) : strlen(value) < option->text_size;
}

static void DescribeValues(const Option *option, char list[LIST_SIZE]) {
  if (option->flag)
    (void)snprintf(list, LIST_SIZE, "no value, or true, false, yes, no, on, off, 1 or 0");
  else if (option->text)
    (void)snprintf(list, LIST_SIZE, "%s, of at most %zu bytes", option->valid_text,
                   option->text_size - 1);
  else if (!option->choices)
    (void)snprintf(list, LIST_SIZE, "a whole number from 0 to %lld, in digits",
                   (long long)PETSC_MAX_INT);
  for (int i = 0; i < option->choice_count; i++)
    AppendToList(list, option->choices[i], i, option->choice_count);
}

// PETSc ignores a missing value, wraps a large number, cuts a long text, and in most of its
// refusals names no option.
static PetscErrorCode CheckValue(const Option *option) {
  const char *value = NULL;
  char valid[LIST_SIZE] = "";
  PetscBool is_given;
  PetscFunctionBegin;
  PetscCall(PetscOptionsFindPair(NULL, NULL, option->name, &value, &is_given));
  if (!value) value = "";
  if (!is_given || IsValid(option, value)) PetscFunctionReturn(PETSC_SUCCESS);
  DescribeValues(option, valid);
  PetscCheck(*value, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "petsc-opencl: %s needs a value. Give %s", option->name, valid);
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "petsc-opencl: %s does not take '%.60s'. Give %s",
          option->name, value, valid);
}

static PetscErrorCode ReadValues(const Option options[], int count) {
  PetscFunctionBegin;
  for (int i = 0; i < count; i++) PetscCall(CheckValue(&options[i]));
  PetscOptionsBegin(PETSC_COMM_WORLD, NULL, "OpenCL (petsc-opencl) options", NULL);
  for (const Option *o = options; o < options + count; o++) {
    if (o->flag)
      PetscCall(PetscOptionsBool(o->name, o->help, NULL, *o->flag, o->flag, NULL));
    else if (o->text)
      PetscCall(PetscOptionsString(o->name, o->help, NULL, o->text, o->text, o->text_size, NULL));
    else if (o->choices)
      PetscCall(PetscOptionsEList(o->name, o->help, NULL, o->choices, o->choice_count,
                                  o->choices[*o->number], o->number, NULL));
    else
      PetscCall(PetscOptionsInt(o->name, o->help, NULL, *o->number, o->number, NULL));
  }
  PetscOptionsEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Not an error: the program may yet read such an option as its own.
static PetscErrorCode WarnOfUnknownNames(const Option options[], int count) {
  char **unread, **values, valid[LIST_SIZE] = "", warning[2 * LIST_SIZE];
  PetscInt unread_count;
  PetscFunctionBegin;
  for (int i = 0; i < count; i++) AppendToList(valid, options[i].name, i, count);
  PetscCall(PetscOptionsLeftGet(NULL, &unread_count, &unread, &values));
  for (PetscInt i = 0; i < unread_count; i++) {
    if (strncasecmp(unread[i], "opencl_", strlen("opencl_")) != 0) continue;
    PetscCall(PetscSNPrintf(warning, sizeof warning,
                            "the plugin ignores -%.60s, which is none of its options: %s",
                            unread[i], valid));
    PetscCall(PluginWarn(warning));
  }
  PetscCall(PetscOptionsLeftRestore(NULL, &unread_count, &unread, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DefaultCacheDirectory(char path[PETSC_MAX_PATH_LEN]) {
  const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  PetscFunctionBegin;
  if (caches && *caches)
    PetscCall(PetscSNPrintf(path, PETSC_MAX_PATH_LEN, "%s/petsc-opencl", caches));
  else if (home && *home)
    PetscCall(PetscSNPrintf(path, PETSC_MAX_PATH_LEN, "%s/.cache/petsc-opencl", home));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PluginOptionsRead(void) {
  static const char *const fusion_names[OCL_FUSION_MODES] = {"off", "auto", "always"};
  static const char *const shape_names[] = {
      [OCL_SHAPE_OF_DEVICE] = "auto", [OCL_SHAPE_GPU] = "gpu", [OCL_SHAPE_CPU] = "cpu"};
  static const char devices[] = "gpu, cpu, an index from 'petsc-opencl devices', or part of a name";
  PluginOptions *options = &plugin_options;
  PetscInt spmv = OCL_SPMV_AUTO, fusion = OCL_FUSION_AUTO, shape = OCL_SHAPE_OF_DEVICE;
  const Option table[] = {
      {"-opencl_device", devices, .text = options->device, .text_size = sizeof options->device,
       .valid_text = devices},
      {"-opencl_cache_dir", "Where compiled kernels are kept, or none",
       .text = options->cache_directory, .text_size = sizeof options->cache_directory,
       .valid_text = "none, or a folder's path"},
      {"-opencl_spmv", "The kernel for matrix-vector products", .number = &spmv,
       .choices = ocl_spmv_names, .choice_count = OCL_SPMV_KINDS},
      {"-opencl_takeover", "Accelerate stock seq, mpi, aij and baij objects too",
       .flag = &options->takeover},
      {"-opencl_min_size", "Under takeover, objects with fewer rows a rank stay on the host",
       .number = &options->min_size},
      {"-opencl_view", "At the end, report what each rank's device did", .flag = &options->view},
      {"-opencl_check",
       "Fill every stale copy with NaN, and look for writes through restored pointers",
       .flag = &options->check},
      {"-opencl_portable", "Use no vendor's extensions", .flag = &options->portable},
      {"-opencl_fusion", "When vector operations share a kernel", .number = &fusion,
       .choices = fusion_names, .choice_count = OCL_FUSION_MODES},
      {"-opencl_shape", "The shape of the kernels, whatever the device is", .number = &shape,
       .choices = shape_names, .choice_count = PETSC_STATIC_ARRAY_LENGTH(shape_names)},
      {"-opencl_synchronize", "Wait for each operation, so that -log_view times it on its own",
       .flag = &options->synchronizes}};
  PetscFunctionBegin;
  *options = (PluginOptions){.min_size = DEFAULT_MIN_SIZE};
  PetscCall(DefaultCacheDirectory(options->cache_directory));
  PetscCall(ReadValues(table, PETSC_STATIC_ARRAY_LENGTH(table)));
  PetscCall(WarnOfUnknownNames(table, PETSC_STATIC_ARRAY_LENGTH(table)));
  options->fusion = options->synchronizes ? OCL_FUSION_OFF : (ocl_fusion)fusion;
  options->shape = (ocl_shape)shape;
  options->spmv = (ocl_spmv_kind)spmv;
  if (!strcmp(options->cache_directory, "none")) options->cache_directory[0] = '\0';
  PetscFunctionReturn(PETSC_SUCCESS);
}
