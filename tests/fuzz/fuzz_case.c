/* Test cases. Sections must lie in the file, and be safe to compare with any text. */
#include "fuzz.h"
#include "test/lines.h"

static void compare(const test_case *parsed, const section *expected, gcn_arena *arena) {
    const gcn_source *source = parsed->source;
    fuzz_require(parsed->pipeline_end <= expected->heading && expected->heading < expected->begin &&
                     expected->begin <= expected->end && expected->end <= source->length,
                 "a section lies in its file, after the pipeline");
    text_buffer report = {.arena = arena};
    bool matches = lines_match(source, expected, source->text, "itself", &report);
    fuzz_require(matches == !report.length, "a difference, and nothing else, is reported");
    fuzz_require(lines_are_given(source, expected) || matches, "an empty section is always met");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    gcn_context *context = fuzz_context();
    gcn_arena *arena = gcn_arena_create(NULL);
    const gcn_source *source = NULL;
    test_case parsed;
    if (fuzz_succeeded(
            gcn_source_create(&source, context, arena, "fuzz.case", (const char *)bytes, size)) &&
        fuzz_succeeded(case_parse(&parsed, context, arena, source)))
        for (section_kind kind = 0; kind < SECTION_COUNT; kind++)
            if (parsed.sections[kind].name)
                compare(&parsed, &parsed.sections[kind], arena);
    gcn_arena_free(arena);
    gcn_context_free(context);
    return 0;
}
