/* For the rule engine, which is in another library. This is no part of the plugin API. */
#ifndef GCN_ANALYSIS_REPAIR_FLAGS_H
#define GCN_ANALYSIS_REPAIR_FLAGS_H

#include <gcnpipe/analysis.h>

/* gcn_repair_flags after edits that make nothing live between blocks, from the liveness before
 * them. `has_changed` is per block. A write whose last reader in another block has gone may not get
 * its `dead`. */
GCN_API void gcn_repair_flags_locally(gcn_function *fn, const gcn_liveness *earlier,
                                      const bool *has_changed);

#endif
