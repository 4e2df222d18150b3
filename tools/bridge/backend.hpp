/* One module's way through a pipeline: each function is forked, and the better side is kept. */
#pragma once

#include "diagnostics.hpp"
#include "stages.hpp"

namespace gcnpipe {

class Backend {
  public:
    Backend(const Options &options, llvm::TargetMachine &machine);

    /* Where to fork; nowhere if the processor is none of ours. */
    std::optional<Cut> fork_cut() const;

    /* `is_hooked` if the host's pipeline has both the fork and the choice. */
    void begin(llvm::Module &module, bool is_hooked);
    void fork(llvm::Function &function, llvm::MachineModuleInfo &host, llvm::AAResults &aliases);
    void forecast(llvm::Function &function);
    void choose(llvm::Function &function, llvm::MachineModuleInfo &host);
    void finish(llvm::Module &module);

  private:
    /* A function between its fork and its choice. */
    struct Contest {
        function_record *record = nullptr;
        /* The loser lasts until the next fork: the winner may share its memory. */
        std::unique_ptr<llvm::MachineFunction> original, ours;
        HeldDiagnostics our_diagnostics, llvm_diagnostics;
        std::optional<llvm::GlobalValue::LinkageTypes> true_linkage; /* while LLVM skips it */
    };

    llvm::Error compile_ours(llvm::MachineFunction &original, llvm::AAResults &aliases);
    call_node *measure(llvm::MachineFunction &mf, stage_kind at = STAGE_PRE_EMIT);
    void skip_llvm(llvm::Function &function);
    void declare_reachable_registers(llvm::MachineFunction &mf, const call_node &kernel);
    void keep_final_code(llvm::MachineFunction &mf, call_node *figures);
    void keep_for_expectations(llvm::MachineFunction &mf, OwnedModule &module);
    void add_note(llvm::LLVMContext &context, const char *line);
    void note_globs(llvm::Module &module);
    void show_mark(llvm::Module &module, bool is_shown) const;
    void conclude(llvm::Module &module);

    const Options &options_;
    llvm::TargetMachine &machine_;
    std::unique_ptr<session, decltype(&session_close)> session_;
    std::optional<ModuleState> shared_;
    Contest contest_;
    bool is_hooked_ = false, is_marked_ = false;

    std::vector<llvm::MDNode *> notes_; /* on kernels and globs, which go with the mark */

    /* Only for `expect`. */
    OwnedModule emitted_ = {nullptr, gcn_module_free}, llvms_ = {nullptr, gcn_module_free};
    std::vector<std::pair<const llvm::Function *, function_record *>> emitted_functions_;
};

} // namespace gcnpipe
