// Linked into a program, this takes the place of the C library's write and sync calls, LMDB's included,
// and reports those that reach one file. It works on Linux.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  // Called after each write. A write through a descriptor with O_DSYNC is durable by itself.
  void (*wrote)(int64_t offset, const void *bytes, size_t count, bool is_durable);
  // Called after each sync of the file.
  void (*synced)(void);
} write_observer;

// Starts reporting the writes to a file, in place of any earlier one. No write may be under way.
bool record_writes(const char *path, write_observer observer);
