/* What the pass manager does to a function's analysis cache. */
#ifndef GCN_ANALYSIS_CACHE_H
#define GCN_ANALYSIS_CACHE_H

#include <gcnpipe/pass.h>

/* Ends a pass that began at revision `start`: keeps what the pass preserves and frees what is
 * stale. With `verify`, fails if a preserved result differs from a fresh one. */
gcn_status cache_settle(gcn_function *fn, const gcn_pass *pass, uint64_t start, bool verify);

#endif
