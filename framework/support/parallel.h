/* Running independent jobs on threads. */
#ifndef GCN_SUPPORT_PARALLEL_H
#define GCN_SUPPORT_PARALLEL_H

#include <gcnpipe/base.h>

typedef gcn_status parallel_job(uint32_t index, void *data);

/* Calls `job` for every index below `count`, on up to `threads` threads of which the caller is one.
 * Fails if any job did; one that runs out of memory is reported to `context`. */
gcn_status parallel_for(gcn_context *context, uint32_t count, uint32_t threads, parallel_job *job,
                        void *data);

/* The cores that this process may use. */
uint32_t parallel_cores(void);

#endif
