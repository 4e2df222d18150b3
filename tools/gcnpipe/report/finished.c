/* Filling a report from the metadata of assembly, a code object, or a file that embeds some. */
#include "compile/call_graph.h"
#include "report/report.h"
#include "support/text.h"
#include "llvm/metadata.h"

#include <elf.h>
#include <string.h>

typedef GCN_VECTOR(blob) blob_list;

/* A bundle holds its code objects as they are, so a search finds them in a HIP object, a program
 * and an archive alike. Each runs to the end of the file, which does no harm. */
static blob_list embedded_code(gcn_arena *arena, blob file) {
    blob_list found = {0};
    const char *end = file.bytes + file.length;
    for (const char *at = file.bytes; (at = memmem(at, end - at, ELFMAG, SELFMAG)); at++) {
        Elf64_Ehdr header = {0};
        if (end - at >= (ptrdiff_t)sizeof header)
            memcpy(&header, at, sizeof header);
        if (header.e_machine == EM_AMDGPU && header.e_ident[EI_CLASS] == ELFCLASS64)
            GCN_PUSH(arena, &found, (blob){at, (size_t)(end - at)});
    }
    return found;
}

static void add_kernel(report *self, const gcn_target *target, const kernel_metadata *kernel) {
    function_report *out = report_add_function(self, kernel->name, target);
    if (!out)
        return;
    out->is_kernel = true;
    out->limits = metadata_limits(kernel, target);
    out->usage = metadata_usage(kernel);
    out->usage.occupancy = occupancy_within(target, out->limits, &out->usage);
}

static bool is_shipped(const report *self, const char *processor) {
    for (const char *const *name = gcn_target_names(self->context, self->arena); *name; name++)
        if (strcmp(*name, processor) == 0)
            return true;
    return false;
}

/* Counts in `taken` the code that is for the wanted target, or for any that is known. */
static gcn_status add_code(report *self, blob code, const gcn_target *wanted, uint32_t *taken) {
    const kernel_list kernels = metadata_read(self->arena, code);
    const char *id = kernels.count ? metadata_target(self->arena, code) : NULL;
    if (!id)
        return GCN_OK;
    const char *processor = gcn_arena_string(self->arena, id, strcspn(id, ":"));
    const gcn_target *target = wanted;
    if (wanted && strcmp(wanted->name, processor) != 0)
        return GCN_OK;
    if (!wanted && !is_shipped(self, processor)) {
        gcn_report(self->context, GCN_WARNING, gcn_nowhere(),
                   "leaving out the code for %s, which is not one of gcnpipe's targets", processor);
        return GCN_OK;
    }
    if (!wanted && gcn_target_load(&target, self->context, processor) != GCN_OK)
        return GCN_FAILED;
    ++*taken;
    for (uint32_t i = 0; i < kernels.count; i++)
        add_kernel(self, target, &kernels.items[i]);
    return GCN_OK;
}

gcn_status report_read_finished(report *self) {
    const char *input = self->options->input, *id = self->options->target;
    const gcn_target *wanted = NULL;
    blob file;
    if ((id && gcn_target_load(&wanted, self->context, id) != GCN_OK) ||
        file_read(&file, self->context, self->arena, input) != GCN_OK)
        return GCN_FAILED;
    blob_list code = embedded_code(self->arena, file);
    if (file_kind_of(input) == FILE_ASSEMBLY) {
        const gcn_source *text = NULL;
        if (gcn_source_create(&text, self->context, self->arena, input, file.bytes, file.length))
            return GCN_FAILED;
        GCN_PUSH(self->arena, &code, (blob){text->text, text->length});
    }
    uint32_t taken = 0;
    for (uint32_t i = 0; i < code.count; i++)
        if (add_code(self, code.items[i], wanted, &taken) != GCN_OK)
            return GCN_FAILED;
    if (taken)
        return GCN_OK;
    const bool is_compressed = !code.count && memmem(file.bytes, file.length, "CCOB", 4);
    return gcn_fail(self->context, gcn_nowhere(), "'%s' has no kernels for %s%s", input,
                    wanted ? wanted->name : "any of gcnpipe's targets",
                    is_compressed ? "; compile it without --offload-compress" : "");
}
