/* Running clang, and reading its flags. */
#include "llvm/clang.h"

#include "llvm/device_library.h"

#include <gcnpipe/host.h>

#include <string.h>

static bool flushes_denormals(const word_list *flags) {
    bool flushes = false;
    for (uint32_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (strcmp(flag, "-cl-denorms-are-zero") == 0 ||
            text_ends_with(flag, "-flush-denormals-to-zero"))
            flushes = !text_starts_with(flag, "-fno-");
    }
    return flushes;
}

static gcn_status add_library_flags(word_list *flags, toolchain *tools, const word_list *user_flags,
                                    bool is_for_opencl) {
    static const char *const own_choices[] = {"-nogpulib", "--no-offloadlib", "--rocm-path",
                                              "--rocm-device-lib-path", "--hip-device-lib-path"};
    for (size_t i = 0; i < GCN_COUNT_OF(own_choices); i++)
        if (words_have_prefix(user_flags, own_choices[i]))
            return GCN_OK;
    return device_library_add_flags(flags, tools, flushes_denormals(user_flags), is_for_opencl);
}

gcn_status clang_add_hip_flags(word_list *flags, toolchain *tools, const word_list *user_flags) {
    gcn_arena *arena = tools->work->arena;
    const char *data = gcn_context_data_dir(tools->work->context);
    ADD_WORDS(arena, flags, gcn_arena_format(arena, "-include%s/include/wavefront_size.h", data));
    return add_library_flags(flags, tools, user_flags, false);
}

static gcn_status add_language_flags(word_list *flags, toolchain *tools, const clang_job *job) {
    gcn_arena *arena = tools->work->arena;
    const char *target = gcn_arena_format(arena, "%s=%s", job->is_hip ? "--offload-arch" : "-mcpu",
                                          target_id_format(arena, job->target));
    if (job->is_hip) {
        /* The default id is a hash of the command line, which has a temporary path in it. */
        const char *unit_id = gcn_arena_format(arena, "-cuid=%s", path_name(job->source));
        ADD_WORDS(arena, flags, "-x", "hip", target, "--offload-device-only", unit_id);
        return clang_add_hip_flags(flags, tools, job->user_flags);
    }
    /* Unless it is internalised, each kernel keeps a callable twin. */
    ADD_WORDS(arena, flags, "-x", "cl", "--target=amdgcn-amd-amdhsa", target, "-mllvm",
              "-amdgpu-internalize-symbols");
    return add_library_flags(flags, tools, job->user_flags, true);
}

gcn_status clang_compile(toolchain *tools, const clang_job *job) {
    gcn_arena *arena = tools->work->arena;
    const char *program = toolchain_require(tools, TOOL_CLANG);
    process clang = {0};
    ADD_WORDS(arena, &clang.words, program, gcn_arena_format(arena, "-O%s", job->level));
    if (!program || add_language_flags(&clang.words, tools, job) != GCN_OK)
        return GCN_FAILED;
    if (job->depfile) /* -MD does nothing in a device-only compile */
        ADD_WORDS(arena, &clang.words, "-Xclang", "-dependency-file", "-Xclang", job->depfile,
                  "-Xclang", "-MT", "-Xclang", "device", "-Xclang", "-sys-header-deps");
    words_add_list(arena, &clang.words, job->user_flags);
    ADD_WORDS(arena, &clang.words, "-c", "-emit-llvm", job->source, "-o", job->bitcode);
    return process_run(tools->work, &clang);
}

const char *clang_level(const word_list *flags) {
    const char *level = NULL;
    for (uint32_t i = 0; i < flags->count; i++)
        if (text_starts_with(flags->items[i], "-O"))
            level = flags->items[i] + 2;
    return level;
}

static bool is_llcs_without_f(const char *flag) {
    static const char *const flags[] = {"-ffunction-sections", "-fdata-sections",
                                        "-fstack-size-section", "-faddrsig"};
    for (size_t i = 0; i < GCN_COUNT_OF(flags); i++)
        if (strcmp(flag, flags[i]) == 0)
            return true;
    return false;
}

/* Older clangs, such as 15, add this one by themselves. It is for other processors, and llc 22 no
 * longer knows it. */
static void add_llvm_option(gcn_arena *arena, word_list *llc_flags, const char *option) {
    if (strcmp(option, "-treat-scalable-fixed-error-as-warning") != 0)
        GCN_PUSH(arena, llc_flags, option);
}

void clang_add_llc_flags(gcn_arena *arena, word_list *llc_flags, const word_list *flags) {
    for (uint32_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        bool has_value = i + 1 < flags->count;
        if (has_value && strcmp(flag, "-mllvm") == 0)
            add_llvm_option(arena, llc_flags, flags->items[++i]);
        else if (text_starts_with(flag, "-mllvm="))
            add_llvm_option(arena, llc_flags, flag + strlen("-mllvm="));
        else if (has_value && strcmp(flag, "-target-feature") == 0)
            GCN_PUSH(arena, llc_flags, gcn_arena_format(arena, "-mattr=%s", flags->items[++i]));
        else if (text_starts_with(flag, "-Rpass-analysis="))
            GCN_PUSH(arena, llc_flags,
                     gcn_arena_format(arena, "-pass-remarks-analysis%s", strchr(flag, '=')));
        else if (is_llcs_without_f(flag))
            GCN_PUSH(arena, llc_flags, gcn_arena_format(arena, "-%s", flag + 2));
    }
}
