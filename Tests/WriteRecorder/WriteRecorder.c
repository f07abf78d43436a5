#define _GNU_SOURCE
#include "WriteRecorder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static struct stat recorded;
static write_observer observer;

bool record_writes(const char *path, write_observer new_observer) {
  observer = new_observer;
  return stat(path, &recorded) == 0;
}

#ifdef __linux__

static bool is_recorded(int descriptor) {
  struct stat status;
  return observer.wrote && fstat(descriptor, &status) == 0 && status.st_ino == recorded.st_ino &&
         status.st_dev == recorded.st_dev;
}

static ssize_t report(int descriptor, const struct iovec *parts, off_t offset, ssize_t written) {
  if (written <= 0 || !is_recorded(descriptor)) return written;
  bool is_durable = fcntl(descriptor, F_GETFL) & O_DSYNC;
  for (size_t left = (size_t)written; left > 0; parts++) {
    size_t count = parts->iov_len < left ? parts->iov_len : left;
    observer.wrote(offset, parts->iov_base, count, is_durable);
    offset += count;
    left -= count;
  }
  return written;
}

ssize_t pwrite(int descriptor, const void *bytes, size_t count, off_t offset) {
  struct iovec part = {(void *)bytes, count};
  return report(descriptor, &part, offset, syscall(SYS_pwrite64, descriptor, bytes, count, offset));
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t count, off64_t offset) {
  return pwrite(descriptor, bytes, count, offset);
}

ssize_t pwritev(int descriptor, const struct iovec *parts, int count, off_t offset) {
  return report(descriptor, parts, offset, syscall(SYS_pwritev, descriptor, parts, count, offset, 0));
}

ssize_t writev(int descriptor, const struct iovec *parts, int count) {
  off_t offset = is_recorded(descriptor) ? lseek(descriptor, 0, SEEK_CUR) : 0;
  return report(descriptor, parts, offset, syscall(SYS_writev, descriptor, parts, count));
}

static int report_sync(int descriptor, long result) {
  if (result == 0 && is_recorded(descriptor)) observer.synced();
  return (int)result;
}

int fsync(int descriptor) { return report_sync(descriptor, syscall(SYS_fsync, descriptor)); }

int fdatasync(int descriptor) { return report_sync(descriptor, syscall(SYS_fdatasync, descriptor)); }

#endif
