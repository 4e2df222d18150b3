/* What a code object says of itself in its .comment section. A report on a whole build reads it
 * there, so it survives a compiler cache and a link. */
#include "session.h"

#include "run/results.h"

const char *session_note_on(session *self, const function_record *record) {
    const call_node *kept = record->reason ? record->llvms : record->ours;
    if (!kept || !kept->is_entry)
        return NULL;
    /* Where ours has won early, LLVM's side is finished only on request. */
    const bool has_rival =
        self->settings.is_part_of_build && self->compares && !record->reason && !record->has_won;
    return results_note(self->arena, record->name, record->reason, record->settings,
                        kept->usage.lds_spills, has_rival ? record->llvms : NULL);
}

const char *session_note_on_glob(session *self, uint32_t index, const char *const *symbols) {
    const char *glob = self->target ? pipeline_glob(self->pipeline, index) : NULL;
    return glob ? results_glob_note(self->arena, glob, symbols) : NULL;
}
