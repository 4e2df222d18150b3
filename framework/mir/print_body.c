/* Printing blocks: their successors, live-ins and bundles. */
#include "mir/printer.h"

enum { FLUSH_BYTES = 1 << 16 };

static mir_block_text block_text(const printer *self, uint32_t id) {
    const mir_document *document = self->document;
    return id < document->blocks.count ? document->blocks.items[id]
                                       : (mir_block_text){.lists_successors = true};
}

static uint32_t even_share(const gcn_block *block) {
    return (MIR_CERTAIN + block->num_successors / 2) / block->num_successors;
}

static bool has_even_odds(const gcn_block *block) {
    bool unknown = true;
    bool even = true;
    for (uint32_t i = 0; i < block->num_successors; i++) {
        unknown &= block->successors[i].probability == GCN_NONE;
        even &= block->successors[i].probability == even_share(block);
    }
    return unknown || even;
}

static bool can_be_guessed(printer *self, uint32_t id, uint64_t *seen) {
    const gcn_block *block = gcn_function_block(self->fn, id);
    gcn_id_vector guess = mir_guess_successors(self->fn, id, seen, self->arena);
    bool same = guess.count == block->num_successors;
    for (uint32_t i = 0; same && i < guess.count; i++)
        same = guess.items[i] == block->successors[i].block;
    return same;
}

/* Returns whether it has printed a line. */
static bool print_successors(printer *self, uint32_t id, uint64_t *seen) {
    const gcn_block *block = gcn_function_block(self->fn, id);
    bool even = has_even_odds(block);
    bool wanted = !self->simplify && block->num_successors &&
                  (self->complete || block_text(self, id).lists_successors);
    if (!wanted && even && can_be_guessed(self, id, seen))
        return false;
    text_add(self->out, "    successors:");
    for (uint32_t i = 0; i < block->num_successors; i++) {
        gcn_edge edge = block->successors[i];
        text_add(self->out, i ? ", %bb." : " %bb.");
        text_add_int(self->out, gcn_function_block(self->fn, edge.block)->number);
        if (even && self->complete)
            edge.probability = even_share(block);
        if (edge.probability != GCN_NONE && !(even && self->simplify))
            text_format(self->out, "(0x%08x)", edge.probability);
    }
    text_add_char(self->out, '\n');
    return true;
}

/* Units that make no register together are listed one by one. */
static void print_livein(printer *self, gcn_span units, bool *first) {
    const char *name = physical_name(self, units);
    for (uint32_t i = 0; !name && units.count > 1 && i < units.count; i++)
        print_livein(self, (gcn_span){units.first + i, 1}, first);
    if (!name)
        return;
    text_add(self->out, *first ? "$" : ", $");
    text_add(self->out, name);
    *first = false;
}

static bool print_liveins(printer *self, uint32_t id) {
    const gcn_block *block = gcn_function_block(self->fn, id);
    if (!block->num_liveins)
        return false;
    text_add(self->out, "    liveins: ");
    bool unchanged = mir_liveins_have_masks(self->fn, id);
    bool first = true;
    if (unchanged)
        text_add(self->out, block_text(self, id).liveins);
    for (uint32_t i = 0; !unchanged && i < block->num_liveins; i++)
        print_livein(self, block->liveins[i], &first);
    text_add_char(self->out, '\n');
    return true;
}

static void print_instrs(printer *self, const gcn_block *block) {
    bool inside = false;
    for (uint32_t i = 0; i < block->num_instrs; i++) {
        bool continued =
            i + 1 < block->num_instrs && (block->instrs[i + 1]->flags & GCN_INSTR_BUNDLED);
        text_append(self->out, "      ", inside ? 6 : 4);
        print_instr(self, block->instrs[i]);
        if (continued == inside)
            text_add_char(self->out, '\n');
        else
            text_add(self->out, continued ? " {\n" : "\n    }\n");
        inside = continued;
        if (self->out->length > FLUSH_BYTES)
            printer_flush(self);
    }
}

void print_body(printer *self) {
    uint32_t num_blocks = gcn_function_num_blocks(self->fn);
    uint64_t *seen = gcn_bits_new(self->arena, num_blocks);
    for (uint32_t id = 0; id < num_blocks; id++) {
        const gcn_block *block = gcn_function_block(self->fn, id);
        text_add(self->out, id ? "  \n  bb." : "  bb.");
        text_add_int(self->out, block->number);
        text_add(self->out, block->label);
        text_add(self->out, ":\n");
        bool has_lists = print_successors(self, id, seen);
        has_lists |= print_liveins(self, id);
        if (has_lists && block->num_instrs)
            text_add(self->out, "  \n");
        print_instrs(self, block);
    }
}
