/* Just enough of LLVM's bitcode to learn its target without starting a program. */
#ifndef GCN_CLI_BITCODE_H
#define GCN_CLI_BITCODE_H

#include "system/files.h"

/* The first value that a string attribute has in the module, or NULL. */
const char *bitcode_attribute(gcn_arena *arena, blob bitcode, const char *key);

#endif
