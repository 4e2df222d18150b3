/* The inside of a context, for the framework alone. */
#ifndef GCN_HOST_CONTEXT_H
#define GCN_HOST_CONTEXT_H

#include "support/map.h"

#include <gcnpipe/host.h>

#include <pthread.h>

typedef struct loaded_plugin {
    void *handle;
    const char *path;
} loaded_plugin;

struct gcn_context {
    gcn_arena *arena; /* under `lock` once threads run */
    pthread_mutex_t lock;
    gcn_diagnostic_handler *handler;
    void *handler_data;

    const char *data_dir;
    const char *shipped_plugin_dir;
    GCN_VECTOR(const char *) plugin_dirs;
    GCN_VECTOR(loaded_plugin) plugins;
    gcn_location loading; /* the place to blame for what a plugin registers */

    name_map targets; /* by id */
    name_map passes_by_name;
    GCN_VECTOR(const gcn_pass *) passes;
    GCN_VECTOR(const gcn_metric *) metrics;
    GCN_VECTOR(const gcn_analysis *) analyses;
    name_map statistics_by_name[2]; /* of passes, of analyses */
    GCN_VECTOR(gcn_statistic *) statistics;
};

/* Adds to the totals of `amount.name`. */
void context_count(gcn_context *context, gcn_statistic amount);

gcn_status register_builtin_metrics(gcn_context *context);

#endif
