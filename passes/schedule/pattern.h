/* Patterns of instruction classes, from an ordering rule or from SCHED_GROUP_BARRIERs. */
#ifndef SCHEDULE_PATTERN_H
#define SCHEDULE_PATTERN_H

#include "dag.h"

typedef struct pattern_group {
    uint32_t count;
    uint32_t kinds;                 /* GCN_KIND_* */
    GCN_VECTOR(const char *) globs; /* of opcode names */
    const char *text;               /* its class, for messages */
    const gcn_instr *source;        /* the SCHED_GROUP_BARRIER, or NULL */
    uint32_t placed, missed;        /* instructions that it got, and that it had to do without */
} pattern_group;

typedef struct pattern {
    GCN_VECTOR(pattern_group) groups;
    bool repeats;
} pattern;

/* Reads "1 mfma, 2 DS_READ*|ds_write". A blank text gives no groups. */
gcn_status pattern_parse(pattern *out, gcn_function *fn, const char *text, gcn_arena *arena);
bool pattern_group_takes(const pattern_group *group, const gcn_instr *instr);

/* Rearranges `order` to follow the pattern as far as the dependences allow, and counts in the
 * groups how far that was. Instructions of no group keep their place as well as they can. */
void pattern_apply(pattern *rule, const dag *graph, uint32_t *order, gcn_arena *scratch);
/* Warns of each group that was not met. */
void pattern_report(const pattern *rule, gcn_function *fn);

/* Applies and reports the region's SCHED_GROUP_BARRIERs, one pattern for each sync id. */
void pattern_apply_barriers(gcn_function *fn, const dag *graph, uint32_t *order,
                            gcn_arena *scratch);

#endif
