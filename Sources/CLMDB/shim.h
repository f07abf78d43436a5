#if __has_include(<lmdb.h>)
#include <lmdb.h>
#else
#error "Larder needs LMDB. Install it with 'apt-get install liblmdb-dev' or 'brew install lmdb'."
#endif
