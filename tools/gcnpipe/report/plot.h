/* Register pressure as SVG. */
#ifndef GCN_CLI_PLOT_H
#define GCN_CLI_PLOT_H

#include "report/report.h"

/* A listing is shown in chunks, which a browser lays out only when they come into view. */
enum { CHUNK_LINES = 128, LINE_PIXELS = 18 };

/* The registers at the top of a function's plots, which all have one scale. */
uint32_t plot_height(const function_report *function);
/* Pressure along one listing, with that of the listing before it. A click leads to the chunk whose
 * id is `anchor` followed by "-" and its number. */
void plot_overview(FILE *page, const function_report *function, uint32_t index, const char *anchor);
/* A bar for each line from `first` to `end`, to stand beside their text. */
void plot_strip(FILE *page, const listing *code, uint32_t first, uint32_t end, uint32_t height);

#endif
