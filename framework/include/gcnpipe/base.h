/* What every other header needs: linkage, status codes and the opaque handles. */
#ifndef GCNPIPE_BASE_H
#define GCNPIPE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define GCN_API extern "C" __attribute__((visibility("default")))
#else
#define GCN_API extern __attribute__((visibility("default")))
#endif

#define GCN_PRINTF(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))
#define GCN_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* "No such index", for blocks, registers, loops and every other dense id. */
#define GCN_NONE UINT32_MAX

/* A call that fails has already reported why. */
typedef enum gcn_status { GCN_OK = 0, GCN_FAILED = 1 } gcn_status;

typedef struct gcn_context gcn_context;
typedef struct gcn_module gcn_module;
typedef struct gcn_function gcn_function;

/* The release, as "major.minor.patch". */
GCN_API const char *gcn_version(void);

#endif
