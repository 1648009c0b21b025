#include "kernels/runtime/builder_process.h"

#include "kernels/runtime/scratch.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// The protocol: we send a `greeting`, and the process answers with one byte once it has the device.
// Then, for each program, we send the size of its text and the text, and the process answers with a
// `reply` and the binary.
typedef struct {
  size_t bytes; // of this struct, which another release may lay out otherwise
  ocl_device device;
  ocl_capabilities can;
  char cache_directory[PATH_MAX];
} greeting;

typedef struct {
  size_t bytes, was_compiled;
} reply;

static bool send_all(int connection, const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t sent = send(connection, (const char *)data + done, bytes - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) done += (size_t)sent;
  }
  return true;
}

static bool receive_all(int connection, void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t received = recv(connection, (char *)data + done, bytes - done, 0);
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    if (received > 0) done += (size_t)received;
  }
  return true;
}

// The builder is in libexec/. This code may have been linked into the library in lib/, or into a
// program in bin/ or in libexec/ itself.
static bool find_program(char path[PATH_MAX]) {
  static const char *const folders[] = {LIBEXEC_FROM_LIB, LIBEXEC_FROM_BIN, "."};
  char own[PATH_MAX];
  struct link_map *map = NULL;
  Dl_info about;
  if (!dladdr1(folders, &about, (void **)&map, RTLD_DL_LINKMAP) ||
      !realpath(*map->l_name ? map->l_name : "/proc/self/exe", own))
    return false;
  *strrchr(own, '/') = '\0';
  for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
    if (snprintf(path, PATH_MAX, "%s/%s/petsc-opencl-builder", own, folders[i]) < PATH_MAX &&
        access(path, X_OK) == 0)
      return true;
  return false;
}

// Unlike fork(), posix_spawn() copies no memory, so it is safe for pages that MPI or the driver has
// locked. The process gets none of the rank's output streams, for whose end a launcher waits.
static bool spawn(char *path, int connection) {
  char *arguments[] = {path, NULL};
  posix_spawn_file_actions_t actions;
  pid_t process = 0;
  if (posix_spawn_file_actions_init(&actions)) return false;
  const bool has_spawned =
      !posix_spawn_file_actions_adddup2(&actions, connection, STDIN_FILENO) &&
      !posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) &&
      !posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) &&
      !posix_spawn(&process, path, &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (has_spawned) (void)waitpid(process, NULL, 0); // it leaves the work to a child at once
  return has_spawned;
}

int ocl_builder_process_start(void) {
  const char *directory = ocl.settings.cache_directory;
  greeting first = {.bytes = sizeof first, .device = ocl.device, .can = ocl.can};
  char path[PATH_MAX];
  int ends[2];
  (void)snprintf(first.cache_directory, sizeof first.cache_directory, "%s",
                 directory ? directory : "");
  if (!find_program(path) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return OCL_NO_PROCESS;
  const bool has_spawned = spawn(path, ends[1]);
  close(ends[1]);
  if (!has_spawned || !send_all(ends[0], &first, sizeof first))
    ocl_builder_process_dismiss(&ends[0]);
  return ends[0];
}

bool ocl_builder_process_await_start(int connection) {
  char sign = 0;
  return receive_all(connection, &sign, sizeof sign);
}

bool ocl_builder_process_compile(int connection, const char *text, ocl_build *build) {
  OCL_SCRATCH_ARRAY(unsigned char, binary);
  const size_t bytes = strlen(text);
  reply answer = {0};
  *build = (ocl_build){0};
  if (!send_all(connection, &bytes, sizeof bytes) || !send_all(connection, text, bytes) ||
      !receive_all(connection, &answer, sizeof answer))
    return false;
  if (answer.bytes == 0) return true;
  binary = malloc(answer.bytes);
  if (!binary || !receive_all(connection, binary, answer.bytes)) return false;
  *build = (ocl_build){.program = ocl_load_binary(ocl_cache_key(text), binary, answer.bytes),
                       .was_compiled = answer.was_compiled};
  return true;
}

void ocl_builder_process_interrupt(int connection) {
  if (connection != OCL_NO_PROCESS) (void)shutdown(connection, SHUT_RDWR);
}

// Closing alone would not end a connection of which a forked child has a copy.
void ocl_builder_process_dismiss(int *connection) {
  ocl_builder_process_interrupt(*connection);
  if (*connection != OCL_NO_PROCESS) close(*connection);
  *connection = OCL_NO_PROCESS;
}

static bool is_same_device(const ocl_device *a, const ocl_device *b) {
  return !strcmp(a->platform_name, b->platform_name) && !strcmp(a->name, b->name) &&
         !strcmp(a->driver, b->driver) && !strcmp(a->pci_address, b->pci_address);
}

// Compiling needs no queue, so this fills in only what compile.c reads.
static bool open_device(const greeting *first) {
  static ocl_device_list list;
  if (first->bytes != sizeof *first || ocl_list_devices(&list) != OCL_OK) return false;
  for (int i = 0; i < list.count; i++) {
    if (!is_same_device(&list.devices[i], &first->device)) continue;
    ocl.device = list.devices[i];
    ocl.can = first->can;
    ocl.settings.cache_directory = *first->cache_directory ? first->cache_directory : NULL;
    return ocl_create_context(&ocl.device, &ocl.context) == OCL_OK;
  }
  return false;
}

static bool serve_one(int connection) {
  OCL_SCRATCH_ARRAY(char, text);
  OCL_SCRATCH_ARRAY(unsigned char, binary);
  ocl_build build = {0};
  size_t bytes = 0;
  if (!receive_all(connection, &bytes, sizeof bytes)) return false;
  if (ocl_host_allocate(bytes + 1, 1, &text) != OCL_OK || !receive_all(connection, text, bytes))
    return false;
  if (ocl_compile("of a builder", text, &build) == OCL_OK) {
    binary = ocl_binary_of(build.program, &bytes);
    (void)clReleaseProgram(build.program);
  }
  // NVIDIA's binary is PTX, which the driver translates when it is loaded, and keeps the result of
  // in a cache of its own. A load here spares the program that translation.
  cl_program loaded = binary ? ocl_load_binary(ocl_cache_key(text), binary, bytes) : NULL;
  if (loaded) (void)clReleaseProgram(loaded);
  const reply answer = {.bytes = binary ? bytes : 0, .was_compiled = build.was_compiled};
  return send_all(connection, &answer, sizeof answer) && send_all(connection, binary, answer.bytes);
}

bool ocl_builder_process_serve(int connection) {
  static greeting first;
  if (!receive_all(connection, &first, sizeof first) || !open_device(&first) ||
      !send_all(connection, "", 1))
    return false;
  while (serve_one(connection)) continue;
  return true;
}
