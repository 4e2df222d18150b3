/* Whether a kernel may be given more LDS than it declares. */
#ifndef GCN_ANALYSIS_SPARE_LDS_H
#define GCN_ANALYSIS_SPARE_LDS_H

#include <gcnpipe/ir.h>

enum { LDS_SPILL_REACH = 1 << 16 /* in bytes, by the 16 bits of M0 and of an offset */ };

/* Why LDS behind the function's ldsSize would not be a pass's alone to use; NULL if it would. */
const char *objection_to_more_lds(const gcn_function *fn);

#endif
