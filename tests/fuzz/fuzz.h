/* What the fuzzers share. Each fuzz_NAME.c defines the entry point; see docs/development.md. */
#ifndef GCN_TESTS_FUZZ_H
#define GCN_TESTS_FUZZ_H

#include <gcnpipe/gcnpipe.h>
#include <gcnpipe/host.h>
#include <gcnpipe/module.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A context that formats its messages, so that their places are tested too, and counts errors. */
gcn_context *fuzz_context(void);

/* Returns whether `status` is GCN_OK. Aborts on a failure that has reported no error since the
 * last call. */
bool fuzz_succeeded(gcn_status status);

/* Aborts, with the last error that was reported, unless `promise` holds. */
void fuzz_require(bool holds, const char *promise);

/* Puts the bytes in a file, for parsers that take a path. It lasts until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t size);

#endif
