#include <sqlite3.h>

/// Stops SQLite taking a lock to count each allocation. Swift cannot call a variadic function.
static inline void sqlite3_disable_memory_statistics(void) {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}
