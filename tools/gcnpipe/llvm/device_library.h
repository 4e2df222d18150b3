/* ROCm's device library, which has the built-ins of OpenCL and HIP. */
#ifndef GCN_CLI_DEVICE_LIBRARY_H
#define GCN_CLI_DEVICE_LIBRARY_H

#include "llvm/toolchain.h"

/* Its folder. Returns NULL after an error that says what to install. */
const char *device_library_require(workshop *shop);
/* Adds the flags with which clang can link it. */
gcn_status device_library_add_flags(word_list *flags, toolchain *tools, bool flushes_denormals);

#endif
