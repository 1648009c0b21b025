#include "plugin/petsc/redirect.h"

#include "plugin/petsc/symbols.h"

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The relocations that fill an entry of the global offset table with a function's address.
#if defined(__x86_64__)
#define FILLS_ENTRY(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#elif defined(__aarch64__)
#define FILLS_ENTRY(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#else
#define FILLS_ENTRY(type) false
#endif

typedef struct {
  size_t count, found;
  const Redirection *redirections;
} Request;

typedef struct {
  uintptr_t base;
  const Elf64_Dyn *dynamic;
  uintptr_t read_only_begin, read_only_end; // the pages that the loader protects after relocating
} Library;

static uintptr_t PageOf(uintptr_t address) {
  return address - address % (uintptr_t)getpagesize();
}

// The ELF headers give addresses as integers.
static void *Pointer(uintptr_t address) {
  return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static uintptr_t DynamicValue(const Library *library, Elf64_Sxword tag) {
  for (const Elf64_Dyn *entry = library->dynamic; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag) return entry->d_un.d_val;
  return 0;
}

// glibc's loader adds the library's base to these addresses, and musl's does not.
static const void *DynamicTable(const Library *library, Elf64_Sxword tag) {
  const uintptr_t address = DynamicValue(library, tag);
  return Pointer(address < library->base ? library->base + address : address);
}

static bool Rewrite(const Library *library, uintptr_t entry, void (*function)(void)) {
  const bool is_protected = entry >= library->read_only_begin && entry < library->read_only_end;
  const size_t page = (size_t)getpagesize();
  if (is_protected && mprotect(Pointer(PageOf(entry)), page, PROT_READ | PROT_WRITE)) return false;
  memcpy(Pointer(entry), &function, sizeof function);
  if (is_protected) (void)mprotect(Pointer(PageOf(entry)), page, PROT_READ);
  return true;
}

static void RedirectTable(const Library *library, Elf64_Sxword table, Elf64_Sxword size,
                          Request *request) {
  const Elf64_Rela *relocations = DynamicTable(library, table);
  const Elf64_Sym *symbols = DynamicTable(library, DT_SYMTAB);
  const char *names = DynamicTable(library, DT_STRTAB);
  const size_t count = DynamicValue(library, size) / sizeof *relocations;
  for (size_t i = 0; i < count; i++) {
    if (!FILLS_ENTRY(ELF64_R_TYPE(relocations[i].r_info))) continue;
    const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
    for (size_t j = 0; j < request->count; j++)
      if (!strcmp(name, request->redirections[j].name))
        request->found += Rewrite(library, library->base + relocations[i].r_offset,
                                  request->redirections[j].replacement);
  }
}

// A program may hold another copy beside this one. If each redirected the other's calls, their
// replacements would call each other for ever in place of stock's function.
static bool IsCopyOfPlugin(const char path[], const Library *library) {
  const char *slash = strrchr(path, '/');
  return strstr(slash ? slash : path, "libpetscopencl") || IsInPlugin((void *)library->dynamic);
}

static int RedirectLibrary(struct dl_phdr_info *info, size_t info_size, void *request) {
  Library library = {.base = info->dlpi_addr};
  (void)info_size;
  // This test of the path only spares most libraries the slow one of IsInPetsc().
  if (!strstr(info->dlpi_name, "libpetsc")) return 0;
  for (int i = 0; i < info->dlpi_phnum; i++) {
    const uintptr_t begin = library.base + info->dlpi_phdr[i].p_vaddr;
    if (info->dlpi_phdr[i].p_type == PT_DYNAMIC) library.dynamic = Pointer(begin);
    if (info->dlpi_phdr[i].p_type != PT_GNU_RELRO) continue;
    library.read_only_begin = PageOf(begin);
    library.read_only_end = PageOf(begin + info->dlpi_phdr[i].p_memsz);
  }
  if (!library.dynamic) return 0;
  if (!IsInPetsc((void *)library.dynamic) || IsCopyOfPlugin(info->dlpi_name, &library)) return 0;
  RedirectTable(&library, DT_JMPREL, DT_PLTRELSZ, request);
  RedirectTable(&library, DT_RELA, DT_RELASZ, request);
  return 0;
}

size_t RedirectPetscsCalls(size_t count, const Redirection redirections[]) {
  Request request = {.count = count, .redirections = redirections};
  (void)dl_iterate_phdr(RedirectLibrary, &request);
  return request.found;
}
