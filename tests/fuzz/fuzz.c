#include "fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static char last_error[1024];
static bool has_new_error;

static void take_message(const gcn_diagnostic *diagnostic, void *data) {
    (void)data;
    gcn_arena *arena = gcn_arena_create(NULL);
    const char *text = gcn_diagnostic_format(arena, diagnostic, false);
    if (diagnostic->severity == GCN_ERROR) {
        snprintf(last_error, sizeof last_error, "%s", text);
        has_new_error = true;
    }
    gcn_arena_free(arena);
}

gcn_context *fuzz_context(void) {
    return gcn_context_create(take_message, NULL);
}

bool fuzz_succeeded(gcn_status status) {
    fuzz_require(status == GCN_OK || has_new_error, "a failure comes with an error");
    has_new_error = false;
    return status == GCN_OK;
}

void fuzz_require(bool holds, const char *promise) {
    if (holds)
        return;
    fprintf(stderr, "broken: %s\nlast error: %s\n", promise, last_error);
    abort();
}

const char *fuzz_file(const uint8_t *bytes, size_t size) {
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    fuzz_require(ftruncate(descriptor, 0) == 0 &&
                     pwrite(descriptor, bytes, size, 0) == (ssize_t)size,
                 "the input can be written");
    return path;
}
