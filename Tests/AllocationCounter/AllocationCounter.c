// An executable's own malloc takes the place of glibc's in every library that it loads. These pass
// each call on, and cost one untaken branch unless they are counting.
#include "AllocationCounter.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_bool isCounting;
static atomic_long allocations, allocatedBytes, liveBytes, peakBytes;
static _Thread_local bool isIgnored;

void heap_start_counting(void) {
  allocations = allocatedBytes = liveBytes = peakBytes = 0;
  isCounting = true;
}

HeapUse heap_stop_counting(void) {
  isCounting = false;
#ifdef __GLIBC__
  return (HeapUse){true, allocations, allocatedBytes, peakBytes};
#else
  return (HeapUse){false, 0, 0, 0};
#endif
}

void heap_ignore_thread(bool ignores) { isIgnored = ignores; }

#ifdef __GLIBC__
#include <malloc.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

static inline bool counts(void) {
  return __builtin_expect(atomic_load_explicit(&isCounting, memory_order_relaxed), 0) && !isIgnored;
}

__attribute__((noinline)) static void *counted(void *block) {
  allocations++;
  allocatedBytes += (long)malloc_usable_size(block);
  long live = liveBytes += (long)malloc_usable_size(block), peak = peakBytes;
  while (live > peak && !atomic_compare_exchange_weak(&peakBytes, &peak, live)) {}
  return block;
}

__attribute__((noinline)) static void *discounted(void *block) {
  liveBytes -= (long)malloc_usable_size(block);
  return block;
}

void *malloc(size_t size) { return counts() ? counted(__libc_malloc(size)) : __libc_malloc(size); }

void *calloc(size_t count, size_t size) {
  return counts() ? counted(__libc_calloc(count, size)) : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
  return counts() ? counted(__libc_realloc(discounted(block), size)) : __libc_realloc(block, size);
}

void *memalign(size_t alignment, size_t size) {
  return counts() ? counted(__libc_memalign(alignment, size)) : __libc_memalign(alignment, size);
}

void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void **result, size_t alignment, size_t size) {
  void *block = memalign(alignment, size);
  if (block == NULL) return ENOMEM;
  *result = block;
  return 0;
}

void free(void *block) { __libc_free(counts() ? discounted(block) : block); }
#endif
