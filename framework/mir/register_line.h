/* An entry of "registers" exactly as llc prints it. Such lines can be half of a file, so they pass
 * libyaml by, and are printed again as they are. Any other spelling takes the general way. */
#ifndef GCN_MIR_REGISTER_LINE_H
#define GCN_MIR_REGISTER_LINE_H

#include "mir/tree.h"

typedef struct register_line {
    slice text; /* all of it, to after its newline; empty if the line has another form */
    slice id, reg_class, preferred;
    bool has_flags, whole_wave;
} register_line;

register_line register_line_parse(const char *at);
/* What libyaml would have made of it. */
tree_node *register_line_tree(gcn_arena *arena, const register_line *line);

#endif
