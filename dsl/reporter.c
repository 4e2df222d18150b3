/* Counts the errors of a pipeline, so that one run can report several. */
#include "reporter.h"

#include "support/text.h"

enum { MOST_ERRORS = 50 };

bool reporter_is_full(const reporter *self) {
    return self->errors > MOST_ERRORS;
}

bool complain(reporter *self, gcn_location location, const char *format, ...) {
    if (reporter_is_full(self))
        return false;
    self->errors++;
    if (reporter_is_full(self)) {
        gcn_report(self->context, GCN_NOTE, gcn_nowhere(), "further errors are not shown");
        return false;
    }
    text_buffer message = {.arena = self->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    gcn_report(self->context, GCN_ERROR, location, "%s", text_string(&message));
    return false;
}

void add_note(reporter *self, gcn_location location, const char *text) {
    if (!reporter_is_full(self))
        gcn_report(self->context, GCN_NOTE, location, "%s", text);
}

uint32_t line_of(gcn_location location) {
    uint32_t line = 0;
    uint32_t column = 0;
    gcn_location_resolve(location, &line, &column);
    return line;
}

const char *list_choices(gcn_arena *arena, const char *const *items, const char *quote) {
    text_buffer list = {.arena = arena};
    for (uint32_t i = 0; items[i]; i++) {
        if (i)
            text_add(&list, items[i + 1] ? ", " : " or ");
        text_format(&list, "%s%s%s", quote, items[i], quote);
    }
    return text_string(&list);
}
