#include "plugin/options.h"

#include "plugin/report/report.h"
#include "plugin/report/warn.h"

#include <stdlib.h>
#include <string.h>

static PluginOptions users_options;
static const PluginOptionsScope *innermost;

const PluginOptions *PluginOptionsGet(void) {
  return innermost ? &innermost->options : &users_options;
}

void PluginOptionsPush(PluginOptionsScope *scope) {
  *scope = (PluginOptionsScope){.options = *PluginOptionsGet(), .outer = innermost};
  innermost = scope;
}

void PluginOptionsPop(const PluginOptionsScope *scope) {
  innermost = scope->outer;
}

enum { LIST_SIZE = 512, MAX_OPTIONS = 32 };

// One of `flag`, `number` and `text` takes the value. An option that has a flag and a text is a
// report: a value that asks for JSON goes to the text, and sets the flag.
typedef struct {
  const char *name, *help;
  PetscBool *flag;
  PetscInt *number; // a count, whose default may be PETSC_DECIDE, or the index of a choice
  const char *const *choices;
  char *text;
  size_t text_size;
  const char *valid_text;
  int choice_count;
  // The flag or number decides which messages the ranks exchange, or which parallel objects they
  // create, so all ranks must have the same value.
  bool is_collective;
} Option;

static void AppendToList(char list[LIST_SIZE], const char word[], int index, int count) {
  const size_t used = strlen(list);
  const char *separator = index + 1 < count ? ", " : " or ";
  (void)snprintf(list + used, LIST_SIZE - used, "%s%s", index ? separator : "", word);
}

static void DescribeValues(const Option *option, char list[LIST_SIZE]) {
  if (option->flag)
    (void)snprintf(list, LIST_SIZE, "no value, or true, false, yes, no, on, off, 1 or 0%s%s",
                   option->text ? ", or " : "", option->text ? option->valid_text : "");
  else if (option->text)
    (void)snprintf(list, LIST_SIZE, "%s, of at most %zu bytes", option->valid_text,
                   option->text_size - 1);
  else if (!option->choices)
    (void)snprintf(list, LIST_SIZE, "a whole number from 0 to %lld, in digits",
                   (long long)PETSC_MAX_INT);
  else
    for (int i = 0; i < option->choice_count; i++)
      AppendToList(list, option->choices[i], i, option->choice_count);
}

// Raises our own error in place of PETSc's refusal, which seldom names the option or its valid
// values. PETSc also ignores a missing value and cuts a long text, both of which this refuses.
static PetscErrorCode CheckValue(const Option *option, bool is_parsed) {
  const char *value = NULL;
  char valid[LIST_SIZE] = "";
  PetscBool is_given;
  PetscFunctionBegin;
  PetscCall(PetscOptionsFindPair(NULL, NULL, option->name, &value, &is_given));
  if (!value) value = "";
  DescribeValues(option, valid);
  PetscCheck(!is_given || *value || option->flag, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "petsc-opencl: %s needs a value. Give %s", option->name, valid);
  PetscCheck(is_parsed && (!option->text || strlen(value) < option->text_size), PETSC_COMM_SELF,
             PETSC_ERR_ARG_WRONG, "petsc-opencl: %s does not take '%.60s'. Give %s", option->name,
             value, valid);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AsksForJSON(const Option *option, bool *asks) {
  const char *value = NULL;
  PetscBool is_given, names_file;
  PetscFunctionBegin;
  PetscCall(PetscOptionsFindPair(NULL, NULL, option->name, &value, &is_given));
  PetscCall(PetscStrendswith(value ? value : "", ".json", &names_file));
  *asks = value && (names_file || !strcmp(value, REPORT_JSON_ON_STDOUT));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadValues(const Option options[], int count) {
  bool is_parsed[MAX_OPTIONS] = {false};
  PetscFunctionBegin;
  PetscOptionsBegin(PETSC_COMM_WORLD, NULL, "OpenCL (petsc-opencl) options", NULL);
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  for (int i = 0; i < count; i++) {
    const Option *o = &options[i];
    PetscErrorCode refusal;
    bool is_json = false;
    if (o->flag && o->text) PetscCall(AsksForJSON(o, &is_json));
    if (is_json) *o->flag = PETSC_TRUE;
    if (o->flag && !is_json)
      refusal = PetscOptionsBool(o->name, o->help, NULL, *o->flag, o->flag, NULL);
    else if (o->text)
      refusal = PetscOptionsString(o->name, o->help, NULL, o->text, o->text, o->text_size, NULL);
    else if (o->choices)
      refusal = PetscOptionsEList(o->name, o->help, NULL, o->choices, o->choice_count,
                                  o->choices[*o->number], o->number, NULL);
    else
      refusal = PetscOptionsBoundedInt(o->name, o->help, NULL, *o->number, o->number, NULL,
                                       PetscMin(*o->number, 0));
    is_parsed[i] = !refusal;
  }
  PetscCall(PetscPopErrorHandler());
  PetscOptionsEnd();
  for (int i = 0; i < count; i++) PetscCall(CheckValue(&options[i], is_parsed[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// In a launch of several programs, each has its own command line. Ranks that disagree on a
// collective option would later wait for each other for ever. Every rank raises the error.
static PetscErrorCode CheckRanksAgree(const Option options[], int count) {
  // One maximum finds both ends of each range: the largest value, and the negated smallest.
  PetscInt ends[MAX_OPTIONS][2] = {{0}};
  PetscFunctionBegin;
  for (int i = 0; i < count; i++) {
    if (!options[i].is_collective) continue;
    ends[i][0] = options[i].flag ? (PetscInt)*options[i].flag : *options[i].number;
    ends[i][1] = -ends[i][0];
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, ends, 2 * count, MPIU_INT, MPI_MAX, PETSC_COMM_WORLD));
  for (int i = 0; i < count; i++)
    PetscCheck(ends[i][0] == -ends[i][1], PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
               "petsc-opencl: %s differs between ranks (from %" PetscInt_FMT " to %" PetscInt_FMT
               "), which would make them wait for each other for ever. Give it the same value "
               "in every part of the launch",
               options[i].name, -ends[i][1], ends[i][0]);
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
  PluginOptions *options = &users_options;
  PetscInt spmv = OCL_SPMV_AUTO, fusion = OCL_FUSION_AUTO, shape = OCL_SHAPE_OF_DEVICE;
  const Option table[] = {
      {"-opencl_device", devices, .text = options->device, .text_size = sizeof options->device,
       .valid_text = devices},
      {"-opencl_cache_dir", "Where compiled kernels are kept, or none",
       .text = options->cache_directory, .text_size = sizeof options->cache_directory,
       .valid_text = "none, or a folder's path"},
      {"-opencl_builders", "The most kernels to compile at once in the background",
       .number = &options->builders},
      {"-opencl_spmv", "The kernel for matrix-vector products", .number = &spmv,
       .choices = ocl_spmv_names, .choice_count = OCL_SPMV_KINDS},
      {"-opencl_takeover", "Accelerate stock seq, mpi, aij and baij objects too",
       .flag = &options->takeover, .is_collective = true},
      {"-opencl_gather", "Under takeover, ranks that share a device solve through one of them",
       .flag = &options->gather, .is_collective = true},
      {"-opencl_replace_amg", "Serve GAMG, ML and BoomerAMG with amgopencl",
       .flag = &options->replaces_amg, .is_collective = true},
      {"-opencl_min_size", "Under takeover, objects with fewer rows a rank stay on the host",
       .number = &options->min_size, .is_collective = true},
      {"-opencl_view", "At the end, report where the time went and what would save some",
       .flag = &options->view, .text = options->view_json, .text_size = sizeof options->view_json,
       .valid_text = "json, or a file's path that ends in .json", .is_collective = true},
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
  _Static_assert(PETSC_STATIC_ARRAY_LENGTH(table) <= MAX_OPTIONS, "raise MAX_OPTIONS");
  PetscFunctionBegin;
  *options =
      (PluginOptions){.gather = PETSC_TRUE, .min_size = DEFAULT_MIN_SIZE, .builders = PETSC_DECIDE};
  PetscCall(DefaultCacheDirectory(options->cache_directory));
  PetscCall(ReadValues(table, PETSC_STATIC_ARRAY_LENGTH(table)));
  PetscCall(CheckRanksAgree(table, PETSC_STATIC_ARRAY_LENGTH(table)));
  PetscCall(WarnOfUnknownNames(table, PETSC_STATIC_ARRAY_LENGTH(table)));
  options->fusion = options->synchronizes ? OCL_FUSION_OFF : (ocl_fusion)fusion;
  options->shape = (ocl_shape)shape;
  options->spmv = (ocl_spmv_kind)spmv;
  if (!strcmp(options->cache_directory, "none")) options->cache_directory[0] = '\0';
  PetscFunctionReturn(PETSC_SUCCESS);
}
