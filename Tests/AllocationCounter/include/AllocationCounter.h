#pragma once
#include <stdbool.h>

/// What the whole process did with its heap while it was being counted.
typedef struct {
  /// False where the allocator cannot be watched, which is anywhere but glibc.
  bool isKnown;
  long allocations;
  long allocatedBytes;
  /// The most that the heap stood above its size at the start.
  long peakBytes;
} HeapUse;

void heap_start_counting(void);
HeapUse heap_stop_counting(void);

/// Leaves out what the calling thread does from now on, or takes it in again.
void heap_ignore_thread(bool ignores);
