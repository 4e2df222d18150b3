/* Finding and loading pass modules. */
#include "host/context.h"

#include "support/text.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char extension[] = ".so";

typedef GCN_VECTOR(const char *) name_list;

void gcn_context_add_plugin_dir(gcn_context *context, const char *dir) {
    const char *kept = gcn_arena_format(context->arena, "%s", *dir ? dir : ".");
    GCN_PUSH(context->arena, &context->plugin_dirs, kept);
}

/* The search path, by index; NULL at its end. */
static const char *search_dir(const gcn_context *context, uint32_t index) {
    if (index < context->plugin_dirs.count)
        return context->plugin_dirs.items[index];
    return index == context->plugin_dirs.count ? context->shipped_plugin_dir : NULL;
}

static void add_new_name(name_list *names, gcn_arena *arena, const char *name) {
    for (uint32_t i = 0; i < names->count; i++)
        if (!strcmp(names->items[i], name))
            return;
    GCN_PUSH(arena, names, name);
}

static void list_modules(name_list *names, gcn_arena *arena, const char *dir) {
    DIR *listing = opendir(dir);
    if (!listing)
        return;
    for (const struct dirent *file; (file = readdir(listing));)
        if (text_ends_with(file->d_name, extension))
            add_new_name(
                names, arena,
                gcn_arena_string(arena, file->d_name, strlen(file->d_name) - strlen(extension)));
    closedir(listing);
}

static int alphabetically(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *const *gcn_plugin_names(gcn_context *context, gcn_arena *arena) {
    name_list names = {0};
    for (uint32_t i = 0; search_dir(context, i); i++)
        list_modules(&names, arena, search_dir(context, i));
    GCN_PUSH(arena, &names, NULL);
    qsort(names.items, names.count - 1, sizeof *names.items, alphabetically);
    return names.items;
}

static const char *search(gcn_context *context, const char *name) {
    for (uint32_t i = 0; search_dir(context, i); i++) {
        const char *path = gcn_arena_format(context->arena, "%s/%s%s", search_dir(context, i), name,
                                            text_ends_with(name, extension) ? "" : extension);
        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}

static gcn_status report_missing(gcn_context *context, const char *name) {
    nearest_name nearest = {.wanted = name};
    for (const char *const *known = gcn_plugin_names(context, context->arena); *known; known++)
        nearest_offer(&nearest, *known);
    text_buffer dirs = {.arena = context->arena};
    for (uint32_t i = 0; search_dir(context, i); i++)
        text_format(&dirs, "%s%s", i ? ", " : "", search_dir(context, i));
    gcn_fail(context, context->loading, "there is no module '%s'%s", name,
             nearest_hint(&nearest, context->arena));
    gcn_report(context, GCN_NOTE, gcn_nowhere(),
               "looked in %s; -L adds a folder, and a name with a '/' is a path",
               text_string(&dirs));
    return GCN_FAILED;
}

static gcn_status check_entry(gcn_context *context, const gcn_plugin *entry, const char *path) {
    if (!entry)
        return gcn_fail(context, context->loading,
                        "'%s' is no gcnpipe module: it lacks the symbol 'gcn_plugin_entry', "
                        "which GCN_PLUGIN defines",
                        path);
    if (entry->abi_version < 1 || entry->abi_version > GCN_ABI_VERSION)
        return gcn_fail(context, context->loading,
                        "the module '%s' is built for ABI version %u, but the newest that this "
                        "gcnpipe has is %u: rebuild the module, or update gcnpipe",
                        path, entry->abi_version, GCN_ABI_VERSION);
    if (entry->size < sizeof *entry || !entry->install)
        return gcn_fail(context, context->loading, "the module '%s' has a broken entry symbol",
                        path);
    return GCN_OK;
}

/* A module for a newer ABI usually fails on a symbol first, but its version is the better message.
 * Lazy binding lets it be read. */
static gcn_status report_unloadable(gcn_context *context, const char *path) {
    const char *reason = gcn_arena_format(context->arena, "%s", dlerror());
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const gcn_plugin *entry = handle ? dlsym(handle, "gcn_plugin_entry") : NULL;
    if (!entry || check_entry(context, entry, path) == GCN_OK)
        gcn_fail(context, context->loading, "cannot load the module: %s", reason);
    if (handle)
        dlclose(handle);
    return GCN_FAILED;
}

static gcn_status install(gcn_context *context, void *handle, const char *path) {
    const gcn_plugin *entry = dlsym(handle, "gcn_plugin_entry");
    if (check_entry(context, entry, path))
        return GCN_FAILED;
    if (entry->install(context))
        return gcn_fail(context, context->loading, "the module '%s' could not be installed", path);
    return GCN_OK;
}

static gcn_status open_module(gcn_context *context, const char *path) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return report_unloadable(context, path);
    for (uint32_t i = 0; i < context->plugins.count; i++)
        if (context->plugins.items[i].handle == handle) {
            dlclose(handle);
            return context->plugins.items[i].status;
        }
    /* It stays open even if it fails, since it may have registered something by then. */
    loaded_plugin plugin = {handle, install(context, handle, path)};
    GCN_PUSH(context->arena, &context->plugins, plugin);
    return plugin.status;
}

gcn_status gcn_plugin_load(const char **path, gcn_context *context, const char *name,
                           gcn_location blame) {
    gcn_location outer = context->loading;
    context->loading = blame;
    const char *file =
        strchr(name, '/') ? gcn_arena_format(context->arena, "%s", name) : search(context, name);
    gcn_status status = file ? open_module(context, file) : report_missing(context, name);
    context->loading = outer;
    if (path)
        *path = file;
    return status;
}
