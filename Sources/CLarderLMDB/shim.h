#if __has_include(<lmdb.h>)
#include <lmdb.h>

#include "key_order.h"
#else
#error "Larder needs LMDB. Install it with 'apt-get install liblmdb-dev' or 'brew install lmdb'."
#endif

#include <semaphore.h>
#include <stddef.h>

#if defined(__linux__) && __has_include(<linux/stat.h>)
#include <linux/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#endif

/// Finds a path's device and inode as `stat` does, but without asking for its times.
///
/// Once those have been asked for, Linux gives the next write a finer time, which slows a commit by
/// a tenth. Returns 0 if it has found them; otherwise the caller uses `stat`.
static inline int larder_identify(const char *path, unsigned long long *device, unsigned long long *inode) {
#if defined(SYS_statx) && defined(STATX_INO)
  const int current_directory = -100;
  struct statx found;
  if (syscall(SYS_statx, current_directory, path, 0, STATX_INO, &found) == 0 && (found.stx_mask & STATX_INO)) {
    *device = makedev(found.stx_dev_major, found.stx_dev_minor);
    *inode = found.stx_ino;
    return 0;
  }
#endif
  return -1;
}

/// Opens a semaphore that exists, or returns null. Swift cannot call a variadic C function.
static inline sem_t *larder_open_semaphore(const char *name) {
  sem_t *semaphore = sem_open(name, 0);
  return semaphore == SEM_FAILED ? NULL : semaphore;
}
