/* Drawing pressure. The size of an overview does not grow with the code. */
#include "report/plot.h"

/* The overview, in its own units. */
enum { LEFT = 34, WIDTH = 1000, RIGHT = 66, TOP = 22, HEIGHT = 190, BOTTOM = 24 };
enum { LABEL_HEIGHT = 12, MAX_LINKS = 125 };

typedef struct canvas {
    FILE *page;
    uint32_t most; /* registers at the top */
} canvas;

uint32_t plot_height(const function_report *function) {
    uint32_t most = gcn_vectors_for_waves(function->target, function->target->max_waves);
    for (uint32_t i = 0; i < function->listings.count; i++) {
        const listing *code = &function->listings.items[i];
        const uint32_t live = code->lines.items[code->peak_line].live[VECTORS];
        most = live > most ? live : most;
    }
    return most + most / 8;
}

static double y_of(const canvas *self, uint32_t registers) {
    return TOP + HEIGHT * (registers < self->most ? 1 - (double)registers / self->most : 0);
}

static double x_of(const listing *code, uint32_t line) {
    return LEFT + (double)WIDTH * line / code->lines.count;
}

static uint32_t columns_of(const listing *code, uint32_t most) {
    return code->lines.count < most ? code->lines.count : most;
}

static uint32_t first_line(const listing *code, uint32_t column, uint32_t columns) {
    return (uint32_t)((uint64_t)code->lines.count * column / columns);
}

/* The most of each figure among a column's lines. */
static listed_line column_at(const listing *code, uint32_t column, uint32_t columns) {
    listed_line most = {0};
    const uint32_t end = first_line(code, column + 1, columns);
    for (uint32_t i = first_line(code, column, columns); i < end; i++) {
        const listed_line *line = &code->lines.items[i];
        for (register_kind kind = 0; kind < REGISTER_KINDS; kind++)
            most.live[kind] =
                line->live[kind] > most.live[kind] ? line->live[kind] : most.live[kind];
        most.loop_depth = line->loop_depth > most.loop_depth ? line->loop_depth : most.loop_depth;
        most.is_spill |= line->is_spill;
    }
    return most;
}

static void draw_curve(const canvas *self, const listing *code, register_kind kind,
                       const char *style) {
    const uint32_t columns = columns_of(code, WIDTH);
    uint32_t level = 0;
    fprintf(self->page, "<path class=\"%s\" d=\"M%d %d", style, LEFT, TOP + HEIGHT);
    for (uint32_t i = 0; i < columns; i++) {
        const uint32_t live = column_at(code, i, columns).live[kind];
        if (live != level)
            fprintf(self->page, "H%.1fV%.1f", x_of(code, first_line(code, i, columns)),
                    y_of(self, live));
        level = live;
    }
    fprintf(self->page, "H%dV%d\"/>\n", LEFT + WIDTH, TOP + HEIGHT);
}

/* Loops are bands, darker where they nest, and spills are ticks under the axis. */
static void draw_loops_and_spills(const canvas *self, const listing *code) {
    const uint32_t columns = columns_of(code, WIDTH);
    uint32_t depth = 0;
    double since = LEFT;
    for (uint32_t i = 0; columns && i <= columns; i++) {
        const listed_line column = i < columns ? column_at(code, i, columns) : (listed_line){0};
        const double x = x_of(code, first_line(code, i, columns));
        if (column.is_spill)
            fprintf(self->page, "<path class=\"spill\" d=\"M%.1f %dv7\"/>", x, TOP + HEIGHT + 1);
        if (column.loop_depth == depth)
            continue;
        if (depth)
            fprintf(self->page,
                    "<rect class=\"loop\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" "
                    "opacity=\"%.2f\"/>\n",
                    since, TOP, x - since, HEIGHT, 1 - 1.5 / (depth + 1.5));
        depth = column.loop_depth;
        since = x;
    }
}

static void draw_steps(const canvas *self, const gcn_target *target) {
    double labelled = -LABEL_HEIGHT;
    for (uint32_t waves = 1; waves <= target->max_waves; waves++) {
        const uint32_t limit = gcn_vectors_for_waves(target, waves);
        const double y = y_of(self, limit);
        if (limit > self->most || y - labelled < LABEL_HEIGHT)
            continue;
        labelled = y;
        fprintf(self->page,
                "<path class=\"step\" d=\"M%d %.1fh%d\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%u</text>"
                "<text x=\"%d\" y=\"%.1f\">%u wave%s</text>\n",
                LEFT, y, WIDTH, LEFT - 6, y + 4, limit, LEFT + WIDTH + 6, y + 4, waves,
                waves == 1 ? "" : "s");
    }
}

static void draw_links(const canvas *self, const listing *code, const char *anchor) {
    const uint32_t chunks = (code->lines.count + CHUNK_LINES - 1) / CHUNK_LINES;
    const uint32_t stride = (chunks + MAX_LINKS - 1) / MAX_LINKS;
    for (uint32_t chunk = 0; chunk < chunks; chunk += stride) {
        const uint32_t end = (chunk + stride) * CHUNK_LINES;
        const double x = x_of(code, chunk * CHUNK_LINES);
        fprintf(self->page,
                "<a href=\"#%s-%u\" tabindex=\"-1\"><rect class=\"link\" x=\"%.1f\" y=\"%d\" "
                "width=\"%.1f\" height=\"%d\"/></a>",
                anchor, chunk, x, TOP,
                x_of(code, end < code->lines.count ? end : code->lines.count) - x, HEIGHT);
    }
}

static void draw_peak(const canvas *self, const listing *code, const char *anchor) {
    const uint32_t live = code->lines.items[code->peak_line].live[VECTORS];
    const double x = x_of(code, code->peak_line), y = y_of(self, live);
    fprintf(self->page,
            "<a class=\"peak\" href=\"#%s-peak\"><circle cx=\"%.1f\" cy=\"%.1f\" r=\"4.5\"/>"
            "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">peak %u</text></a>\n",
            anchor, x, y, x, y - 9, live);
}

void plot_overview(FILE *page, const function_report *function, uint32_t index,
                   const char *anchor) {
    const canvas self = {page, plot_height(function)};
    const listing *code = &function->listings.items[index];
    fprintf(page,
            "<svg class=\"plot\" viewBox=\"0 0 %d %d\" aria-label=\"Live registers along the "
            "function\">\n",
            LEFT + WIDTH + RIGHT, TOP + HEIGHT + BOTTOM);
    draw_loops_and_spills(&self, code);
    draw_curve(&self, code, VECTORS, "vectors");
    if (index)
        draw_curve(&self, code - 1, VECTORS, "earlier");
    draw_curve(&self, code, SCALARS, "scalars");
    draw_steps(&self, function->target);
    fprintf(page,
            "<text x=\"%d\" y=\"%d\">first instruction</text>"
            "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">last</text>\n",
            LEFT, TOP + HEIGHT + BOTTOM - 4, LEFT + WIDTH, TOP + HEIGHT + BOTTOM - 4);
    draw_links(&self, code, anchor);
    draw_peak(&self, code, anchor);
    fputs("</svg>\n", page);
}

void plot_strip(FILE *page, const listing *code, uint32_t first, uint32_t end, uint32_t height) {
    fprintf(page, "<svg viewBox=\"0 0 %u %u\" preserveAspectRatio=\"none\"><path d=\"M0 0", height,
            end - first);
    for (uint32_t i = first, level = 0; i < end; level = code->lines.items[i++].live[VECTORS])
        if (code->lines.items[i].live[VECTORS] != level)
            fprintf(page, "V%uH%u", i - first, code->lines.items[i].live[VECTORS]);
    fprintf(page, "V%uH0\"/></svg>", end - first);
}
