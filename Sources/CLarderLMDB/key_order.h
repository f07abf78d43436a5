#ifndef LARDER_KEY_ORDER_H
#define LARDER_KEY_ORDER_H

#include <lmdb.h>
#include <stdint.h>
#include <string.h>

/// Asks the processor for the 4 KiB around an address, unless this thread last asked for just those.
///
/// A search or a scan would otherwise wait for memory once for each entry that it looks at.
/// Nothing is read, so any address will do.
static inline void larder_warm_page(const void *address) {
  static _Thread_local uintptr_t last;
  uintptr_t start = (uintptr_t)address & ~(uintptr_t)4095;
  if (start == last) return;
  last = start;
  for (uintptr_t line = 0; line < 4096; line += 64) __builtin_prefetch((const void *)(start + line));
}

/// LMDB's own order of keys, which also warms each page that a search comes to.
///
/// Invariant: it orders as LMDB does, by bytes and then by length, so that any program can read the file.
static inline int larder_compare_keys(const MDB_val *sought, const MDB_val *stored) {
  larder_warm_page(stored->mv_data);
  size_t shared = sought->mv_size < stored->mv_size ? sought->mv_size : stored->mv_size;
  const uint8_t *left = (const uint8_t *)sought->mv_data, *right = (const uint8_t *)stored->mv_data;
  if (shared < 8) {
    int order = memcmp(left, right, shared);
    if (order != 0) return order;
  } else {
    // The last eight bytes may overlap those before them, which are equal.
    for (size_t offset = 0; offset < shared; offset += 8) {
      size_t start = offset + 8 < shared ? offset : shared - 8;
      uint64_t first, second;
      memcpy(&first, left + start, 8);
      memcpy(&second, right + start, 8);
      if (first != second) return __builtin_bswap64(first) < __builtin_bswap64(second) ? -1 : 1;
    }
  }
  return (sought->mv_size > stored->mv_size) - (sought->mv_size < stored->mv_size);
}

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Larder needs a little-endian processor."
#endif

#endif
