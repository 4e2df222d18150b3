/* Laying tables out for a terminal. */
#include "table.h"

#include "printable.h"

/* A longer cell, such as a template's name, gets a line of its own. */
enum { MAX_WIDTH = 60, GAP = 2 };

void table_add_text(table *self, const char *text) {
    GCN_PUSH(self->arena, &self->cells, (cell){.text = printable(self->arena, text)});
}

void table_add_number(table *self, const char *text) {
    GCN_PUSH(self->arena, &self->cells, (cell){.text = text, .is_number = true});
}

void table_end_row(table *self) {
    if (!self->columns)
        self->columns = self->cells.count;
}

static void print_row(const cell *row, const int *widths, uint32_t columns, FILE *stream,
                      int indent, bool colour) {
    static const char *const colours[] = {[TONE_GOOD] = "\033[32m", [TONE_BAD] = "\033[31m"};
    int printed = 0, edge = indent; /* positions in the line */
    for (uint32_t i = 0; i < columns; i++) {
        const int width = printable_width(row[i].text);
        const int start = row[i].is_number ? edge + widths[i] - width : edge;
        const char *tint = colour ? colours[row[i].tone] : NULL;
        if (width && i && printed + GAP > edge) {
            fputc('\n', stream);
            printed = 0;
        }
        if (width) {
            fprintf(stream, "%*s%s%s%s", start - printed, "", tint ? tint : "", row[i].text,
                    tint ? "\033[0m" : "");
            printed = start + width;
        }
        edge += widths[i] + GAP;
    }
    fputc('\n', stream);
}

void table_print(const table *self, FILE *stream, int indent, bool colour) {
    int *widths = GCN_NEW(self->arena, int, self->columns);
    for (uint32_t i = 0; i < self->cells.count; i++) {
        const int width = printable_width(self->cells.items[i].text);
        if (width > widths[i % self->columns] && width <= MAX_WIDTH)
            widths[i % self->columns] = width;
    }
    for (uint32_t i = 0; i < self->cells.count; i += self->columns)
        print_row(&self->cells.items[i], widths, self->columns, stream, indent, colour);
}

static const struct figure {
    const char *heading;
    size_t offset; /* in gcn_usage */
    bool is_rare, more_is_better;
} figures[] = {
    {"waves", offsetof(gcn_usage, occupancy.waves.max), .more_is_better = true},
    {"VGPRs", offsetof(gcn_usage, vgprs), .is_rare = false},
    {"AGPRs", offsetof(gcn_usage, agprs), .is_rare = true},
    {"SGPRs", offsetof(gcn_usage, sgprs), .is_rare = false},
    {"LDS", offsetof(gcn_usage, lds), .is_rare = true},
    {"scratch", offsetof(gcn_usage, scratch), .is_rare = true},
    {"VGPR spills", offsetof(gcn_usage, vgpr_spills), .is_rare = false},
    {"LDS spills", offsetof(gcn_usage, lds_spills), .is_rare = true},
    {"SGPR spills", offsetof(gcn_usage, sgpr_spills), .is_rare = false},
};

static uint32_t value_of(const struct figure *figure, const gcn_usage *usage) {
    return usage ? *(const uint32_t *)((const char *)usage + figure->offset) : 0;
}

static bool is_shown(const struct figure *figure, const usage_rows *rows) {
    for (uint32_t i = 0; figure->is_rare && i < rows->count; i++)
        if (value_of(figure, rows->items[i].usage) || value_of(figure, rows->items[i].before))
            return true;
    return !figure->is_rare;
}

static cell cell_of(gcn_arena *arena, const struct figure *figure, const usage_row *row) {
    const uint32_t now = value_of(figure, row->usage);
    const uint32_t before = value_of(figure, row->before);
    const char *bound = figure->more_is_better ? waves_qualifier(row->usage) : "";
    if (!row->before)
        return (cell){gcn_arena_format(arena, "%s%u", bound, now), true, TONE_PLAIN};
    const tone change = (now > before) == figure->more_is_better ? TONE_GOOD : TONE_BAD;
    return (cell){gcn_arena_format(arena, "%s%u -> %u", bound, before, now), true,
                  now == before ? TONE_PLAIN : change};
}

table table_of_usage(gcn_arena *arena, const char *title, const char *notes,
                     const usage_rows *rows) {
    table self = {.arena = arena};
    GCN_VECTOR(const struct figure *) shown = {0};
    table_add_text(&self, title);
    for (const struct figure *figure = figures; figure < figures + GCN_COUNT_OF(figures); figure++)
        if (is_shown(figure, rows)) {
            GCN_PUSH(arena, &shown, figure);
            table_add_number(&self, figure->heading);
        }
    table_add_text(&self, notes);
    table_end_row(&self);
    for (const usage_row *row = rows->items; row < rows->items + rows->count; row++) {
        table_add_text(&self, row->name);
        for (uint32_t i = 0; i < shown.count; i++)
            GCN_PUSH(arena, &self.cells, cell_of(arena, shown.items[i], row));
        table_add_text(&self, row->note);
        table_end_row(&self);
    }
    return self;
}

const char *fallback_note(gcn_arena *arena, const char *reason) {
    return gcn_arena_format(arena, "llc's code kept%s%s", reason ? ": " : "", reason ? reason : "");
}
