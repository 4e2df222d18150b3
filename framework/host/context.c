/* Contexts: where the shipped files are, and where messages go. */
#include "host/context.h"

#include "support/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

const char *gcn_version(void) {
    return GCNPIPE_VERSION;
}

/* The folder that this library was loaded from, with links resolved. */
static const char *library_dir(gcn_arena *arena) {
    Dl_info library;
    char *path = dladdr(gcn_version(), &library) ? realpath(library.dli_fname, NULL) : NULL;
    if (!path)
        return "/nonexistent"; /* never the working directory */
    const char *dir = gcn_arena_string(arena, path, (size_t)(strrchr(path, '/') - path));
    free(path);
    return dir;
}

gcn_context *gcn_context_create(gcn_diagnostic_handler *handler, void *data) {
    gcn_arena *arena = gcn_arena_create(NULL);
    gcn_context *context = GCN_NEW(arena, gcn_context, 1);
    context->arena = arena;
    context->handler = handler;
    context->handler_data = data;
    pthread_mutex_init(&context->lock, NULL);
    pthread_mutex_init(&context->handler_lock, NULL);

    const char *library = library_dir(arena);
    const char *slash = strrchr(library, '/');
    int prefix = slash ? (int)(slash - library) : 0;
    context->data_dir = gcn_arena_format(arena, "%.*s/share/gcnpipe", prefix, library);
    context->shipped_plugin_dir = gcn_arena_format(arena, "%s/gcnpipe", library);
    register_builtins(context);
    return context;
}

void gcn_context_free(gcn_context *context) {
    if (!context)
        return;
    for (uint32_t i = context->plugins.count; i--;)
        dlclose(context->plugins.items[i].handle);
    pthread_mutex_destroy(&context->lock);
    pthread_mutex_destroy(&context->handler_lock);
    gcn_arena_free(context->arena);
}

const char *gcn_context_data_dir(const gcn_context *context) {
    return context->data_dir;
}

static GCN_PRINTF(4, 0) void deliver(gcn_context *context, gcn_severity severity,
                                     gcn_location location, const char *format, va_list arguments) {
    text_buffer text = {.arena = gcn_arena_create(NULL)};
    text_vformat(&text, format, arguments);
    gcn_diagnostic diagnostic = {severity, location, text_string(&text)};
    pthread_mutex_lock(&context->handler_lock);
    if (context->handler)
        context->handler(&diagnostic, context->handler_data);
    pthread_mutex_unlock(&context->handler_lock);
    gcn_arena_free(text.arena);
}

void gcn_report(gcn_context *context, gcn_severity severity, gcn_location location,
                const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    deliver(context, severity, location, format, arguments);
    va_end(arguments);
}

gcn_status gcn_fail(gcn_context *context, gcn_location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    deliver(context, GCN_ERROR, location, format, arguments);
    va_end(arguments);
    return GCN_FAILED;
}
