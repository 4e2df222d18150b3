/* Comparing a text with the lines that a section expects of it. */
#ifndef GCN_CLI_TEST_LINES_H
#define GCN_CLI_TEST_LINES_H

#include "support/text.h"
#include "test/case.h"

/* Whether the section expects anything: it has more than comments and blank lines. */
bool lines_are_given(const gcn_source *source, const section *expected);

/* Whether `text` has the section's lines, in order. If not, adds the first difference to `report`.
 * `what` names the text there. */
bool lines_match(const gcn_source *source, const section *expected, const char *text,
                 const char *what, text_buffer *report);

#endif
