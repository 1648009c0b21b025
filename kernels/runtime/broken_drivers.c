#include "kernels/runtime/broken_drivers.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REPORT_SIZE = 900 }; // so that it fits in a message beside the remedy

static char report[REPORT_SIZE];

static bool is_icd_file(const char *name) {
  const char *extension = strrchr(name, '.');
  return extension && !strcmp(extension, ".icd");
}

// This returns whether the path fits.
static bool join(char path[PATH_MAX], const char *folder, const char *name) {
  return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

// `origin` is the file or the variable that names the library.
static void try_library(const char *library, const char *origin) {
  // A driver may have started threads, so it must stay in memory.
  void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  const size_t used = strlen(report);
  if (handle)
    (void)dlclose(handle);
  else
    (void)snprintf(report + used, sizeof report - used,
                   " The driver that %.200s names failed to load: %.400s.", origin, dlerror());
}

// The first line of an .icd file names a library. This returns whether the file could be opened.
static bool try_file(const char *path) {
  char library[PATH_MAX];
  FILE *file = fopen(path, "re");
  if (!file) return false;
  if (fgets(library, sizeof library, file)) {
    library[strcspn(library, "\n")] = '\0';
    if (*library) try_library(library, path);
  }
  (void)fclose(file);
  return true;
}

// This returns whether there is such a folder.
static bool try_folder(const char *folder) {
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) {
    char path[PATH_MAX];
    if (is_icd_file(entries[i]->d_name) && join(path, folder, entries[i]->d_name))
      (void)try_file(path);
    free(entries[i]);
  }
  free((void *)entries);
  return count >= 0;
}

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

// A loader in a prefix of its own, such as conda's, looks in that prefix and not in /etc.
static const char *default_folder(char buffer[PATH_MAX]) {
  char origin[PATH_MAX];
  if (setting("OPENCL_VENDOR_PATH")) return setting("OPENCL_VENDOR_PATH");
  void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const bool has_own = loader && dlinfo(loader, RTLD_DI_ORIGIN, origin) == 0 &&
                       join(buffer, origin, "../etc/OpenCL/vendors") && access(buffer, F_OK) == 0;
  if (loader) (void)dlclose(loader);
  return has_own ? buffer : "/etc/OpenCL/vendors";
}

// These are the rules of the loader ocl-icd, by which OCL_ICD_VENDORS names a folder, an .icd file
// or a library.
static void try_drivers(void) {
  char buffer[PATH_MAX], path[PATH_MAX];
  const char *chosen = setting("OCL_ICD_VENDORS"), *folder = default_folder(buffer);
  if (try_folder(chosen ? chosen : folder) || !chosen) return;
  if (!is_icd_file(chosen))
    try_library(chosen, "OCL_ICD_VENDORS");
  else if (strchr(chosen, '/') || !join(path, folder, chosen) || !try_file(path))
    (void)try_file(chosen);
}

const char *ocl_broken_drivers(void) {
  static bool has_tried;
  if (!has_tried) try_drivers();
  has_tried = true;
  return report;
}
