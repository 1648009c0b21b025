#include "plugin/command/files/archive.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  char name[100], mode_and_owners[24], size[12], time_and_checksum[20], type, link[100], magic[255];
} Header;
_Static_assert(sizeof(Header) == INPUT_HEAD_SIZE, "a block of the archive");

typedef struct {
  char name[sizeof(Header)];
  PetscInt64 start, size;
  bool is_file;
} Member;

bool IsArchive(const Input *input) {
  return !memcmp(input->head + offsetof(Header, magic), "ustar", strlen("ustar"));
}

// A size is written in octal digits. From 8 GB on it is binary, and its first bit is set to say so.
static PetscInt64 SizeOf(const Header *header) {
  enum { LOW_BYTES = 7 };
  char digits[sizeof header->size + 1] = "";
  PetscInt64 size = 0;
  memcpy(digits, header->size, sizeof header->size);
  if (!(digits[0] & 0x80)) return llabs(strtoll(digits, NULL, 8));
  for (size_t i = sizeof header->size - LOW_BYTES; i < sizeof header->size; i++)
    size = size * 256 + (unsigned char)digits[i];
  return size;
}

// Leaves the name empty at the archive's end.
static PetscErrorCode NextMember(Input *input, Member *member) {
  const PetscInt64 block = sizeof(Header);
  Header header;
  size_t count;
  PetscFunctionBegin;
  PetscCall(InputSeek(input, member->start + (member->size + block - 1) / block * block));
  PetscCall(InputRead(input, &header, sizeof header, &count));
  InputCheck(input, count == sizeof header, "%s", "the archive ends early; it is truncated");
  *member = (Member){.start = input->position,
                     .size = SizeOf(&header),
                     .is_file = header.type == '0' || header.type == '\0'};
  memcpy(member->name, header.name, sizeof header.name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char *BaseName(const Member *member) {
  const char *slash = strrchr(member->name, '/');
  return slash ? slash + 1 : member->name;
}

// macOS packs a hidden twin with each file.
static bool IsCandidate(const Member *member, const char ending[]) {
  const char *base = BaseName(member);
  return member->is_file && *base != '.' && strlen(base) > strlen(ending) &&
         !strcmp(base + strlen(base) - strlen(ending), ending);
}

static bool IsNamedAfterFolder(const Member *member, const char ending[]) {
  const char *base = BaseName(member);
  const size_t stem = strlen(base) - strlen(ending);
  if ((size_t)(base - member->name) <= stem) return false;
  const char *folder = base - 1 - stem;
  return !strncmp(folder, base, stem) && (folder == member->name || folder[-1] == '/');
}

PetscErrorCode ArchiveEnter(Input *input, const char ending[]) {
  Member member = {0}, chosen = {0};
  int candidates = 0;
  bool is_sure = false;
  PetscFunctionBegin;
  do {
    PetscCall(NextMember(input, &member));
    if (!IsCandidate(&member, ending)) continue;
    chosen = member;
    candidates++;
    is_sure = IsNamedAfterFolder(&member, ending);
  } while (*member.name && !is_sure);
  InputCheck(input, candidates,
             "the archive has no file that ends in %s, with a path of at most 100 bytes; unpack it "
             "and name one",
             ending);
  InputCheck(input, is_sure || candidates == 1,
             "the archive has %d files that end in %s; unpack it and name one", candidates, ending);
  PetscCall(InputSeek(input, chosen.start));
  InputCheck(input, chosen.size <= input->end - chosen.start, "%s",
             "the archive ends early; it is truncated");
  input->end = chosen.start + chosen.size;
  const size_t used = strlen(input->name);
  PetscCall(PetscSNPrintf(input->name + used, sizeof input->name - used, " (%s)", chosen.name));
  PetscCall(InputPeek(input));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ArchiveLeave(Input *input, const char ending[]) {
  Member member = {.size = input->end};
  PetscFunctionBegin;
  input->end = INT64_MAX;
  do {
    PetscCall(NextMember(input, &member));
    InputCheck(input, !IsCandidate(&member, ending) || !IsNamedAfterFolder(&member, ending),
               "the archive also holds %s; unpack it and name one", member.name);
  } while (*member.name);
  PetscFunctionReturn(PETSC_SUCCESS);
}
