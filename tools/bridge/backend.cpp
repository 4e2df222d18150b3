#include "backend.hpp"

#include "clone.hpp"
#include "private_members.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace gcnpipe {

static bool runs_any_stage(const session &pipeline) {
    return is_contained(pipeline.runs, true);
}

Backend::Backend(const Options &options, TargetMachine &machine)
    : options_(options), machine_(machine),
      session_(session_open(&options.session, target_id_of(machine).c_str(),
                            machine.getOptLevel() != CodeGenOptLevel::None),
               session_close) {
}

std::optional<Cut> Backend::fork_cut() const {
    return session_->target ? first_cut(*session_) : std::optional<Cut>();
}

void Backend::add_note(LLVMContext &context, const char *line) {
    notes_.push_back(MDNode::get(context, MDString::get(context, line)));
}

void Backend::note_globs(Module &module) {
    std::vector<const char *> symbols;
    for (const Function &function : module)
        if (!function.isDeclaration() && function.hasName())
            symbols.push_back(function.getValueName()->getKeyData());
    symbols.push_back(nullptr);
    for (uint32_t i = 0; const char *note = session_note_on_glob(session_.get(), i, symbols.data());
         i++)
        add_note(module.getContext(), note);
}

void Backend::begin(Module &module, bool is_hooked) {
    is_hooked_ = is_hooked;
    note_globs(module);
    if (is_hooked)
        return;
    if (session_->target)
        gcn_report(session_->context, GCN_WARNING, gcn_nowhere(),
                   "the code for %s is left to LLVM, whose pipeline stops early or is not the "
                   "usual one",
                   session_->target->name);
    conclude(module);
}

call_node *Backend::measure(MachineFunction &mf, stage_kind at) {
    const OwnedModule module = shared_->create_module();
    Mirror mirror = {mf, shared_->names};
    if (errorToBool(shared_->import(mirror, module.get())))
        return nullptr;
    return session_measure(session_.get(), mirror.fn, at);
}

/* LLVM lets a callee go without saving registers only if no call of it is marked `tail`. clang
 * marks most, though a kernel never makes a tail call. Returns the calls that have lost the mark.
 */
static SmallVector<CallInst *> unmark_calls_from_kernels(Function &callee) {
    SmallVector<CallInst *> calls;
    for (User *user : callee.users()) {
        auto *call = dyn_cast<CallInst>(user);
        if (call && call->getTailCallKind() == CallInst::TCK_Tail &&
            call->getFunction()->getCallingConv() == CallingConv::AMDGPU_KERNEL) {
            call->setTailCall(false);
            calls.push_back(call);
        }
    }
    return calls;
}

Error Backend::compile_ours(MachineFunction &original, AAResults &aliases) {
    function_record &record = *contest_.record;
    if (const StringRef cpu = original.getSubtarget().getCPU(); cpu != session_->target->name)
        return createStringError("its target-cpu is " + cpu + ", not " + session_->target->name);
    if (Error error = clone_function(original).moveInto(contest_.ours))
        return error;

    const scope_exit keep_llvms_side_as_it_was(
        [calls = unmark_calls_from_kernels(original.getFunction())] {
            for (CallInst *call : calls)
                call->setTailCall();
        });
    contest_.our_diagnostics.begin(original.getFunction().getContext(), session_->compares);
    Expected<Outcome> outcome = run_stages(*shared_, record, contest_.ours, aliases);
    contest_.our_diagnostics.end();
    if (!outcome || outcome->has_failed)
        return outcome.takeError();
    if (!contest_.our_diagnostics.first_error().empty())
        return createStringError(contest_.our_diagnostics.first_error());
    if (!outcome->has_changed)
        record.reason = "no pass has changed it";
    else if (!(record.ours = measure(*contest_.ours)))
        return createStringError("its final code cannot be read");
    return Error::success();
}

/* LLVM's machine passes all skip a function that is defined elsewhere, which saves wrapping each.
 */
void Backend::skip_llvm(Function &function) {
    contest_.true_linkage = function.getLinkage();
    function.setLinkage(GlobalValue::AvailableExternallyLinkage);
}

static std::string place_of(const Function &function) {
    const DISubprogram *source = function.getSubprogram();
    return source ? source->getFilename().str() + ":" + std::to_string(source->getLine()) : "";
}

void Backend::fork(Function &function, MachineModuleInfo &host, AAResults &aliases) {
    MachineFunction *original = host.getMachineFunction(function);
    contest_ = {};
    if (!original || !is_hooked_)
        return;
    show_mark(*function.getParent(), false);
    if (!shared_)
        shared_.emplace(options_, *session_, *original, machine_, host);
    const std::string place = place_of(function);
    function_record &record = *session_add_function(session_.get(), name_of(function).c_str(),
                                                    place.empty() ? nullptr : place.c_str());
    contest_.record = &record;
    if (!runs_any_stage(*session_))
        record.reason = "no stage runs";
    if (Error error = record.reason ? Error::success() : compile_ours(*original, aliases))
        session_give_up(session_.get(), &record, toString(std::move(error)).c_str());

    /* After an error of ours there will be no output, and LLVM would only repeat it in its words.
     */
    if (session_->has_failed || (!record.reason && (session_->compares || record.needs_llvms)))
        contest_.llvm_diagnostics.begin(function.getContext(), session_->has_failed);
    else if (!record.reason)
        skip_llvm(function);
}

void Backend::forecast(Function &function) {
    function_record *record = contest_.record;
    if (!record || record->reason || !session_->compares || !fallback_wants_forecast(record->ours))
        return;
    const call_node *scheduled =
        measure(*shared_->host_functions.getMachineFunction(function), STAGE_REGALLOC);
    record->has_won = scheduled && fallback_cannot_win(record->ours, scheduled);
    if (record->has_won && !options_.shows_llvms_figures && !record->needs_llvms)
        skip_llvm(function);
}

/* As implicit operands, which change no byte of the code. LLVM does not count those of calls and of
 * what emits no code. */
void Backend::declare_reachable_registers(MachineFunction &mf, const call_node &kernel) {
    gcn_span registers[GCN_SPECIAL + 1];
    const uint32_t count =
        call_graph_undeclared_registers(&session_->emitted, session_->target, &kernel, registers);
    for (MachineBasicBlock &block : mf) {
        const auto counted = find_if(block.instrs(), [](const MachineInstr &instr) {
            return !instr.isCall() && !instr.isMetaInstruction() && !instr.isInlineAsm() &&
                   !instr.isBundled();
        });
        if (counted == block.instr_end())
            continue;
        for (const gcn_span reg : ArrayRef(registers, count))
            MachineInstrBuilder(mf, &*counted)
                .addReg(shared_->names.llvm_physical({reg, 0}),
                        RegState::Implicit | RegState::Undef);
        return;
    }
}

void Backend::keep_final_code(MachineFunction &mf, call_node *figures) {
    if (!options_.trace_dir.empty())
        shared_->dumps.add(options_.trace_dir + "/final.mir", shared_->host_functions, mf);
    if (figures)
        emitted_functions_.emplace_back(&mf.getFunction(), contest_.record);
    keep_for_expectations(mf, emitted_);
}

void Backend::keep_for_expectations(MachineFunction &mf, OwnedModule &module) {
    if (options_.session.expectations == EXPECT_NONE ||
        !pipeline_has_expectations(session_->pipeline))
        return;
    if (!module)
        module = shared_->create_module();
    Mirror mirror = {mf, shared_->names};
    consumeError(shared_->import(mirror, module.get()));
}

/* The mark ends up in the .comment section, also of the linked code object. It would shift the
 * numbers of all metadata between one dump and the next, so it is hidden while any is printed. */
void Backend::show_mark(Module &module, bool is_shown) const {
    if (!is_marked_)
        return;
    LLVMContext &context = module.getContext();
    NamedMDNode *idents = module.getOrInsertNamedMetadata("llvm.ident");
    SmallVector<MDNode *> kept(idents->operands());
    erase_if(kept, [](const MDNode *ident) {
        return cast<MDString>(ident->getOperand(0))->getString().starts_with("gcnpipe ");
    });
    if (is_shown) {
        kept.push_back(
            MDNode::get(context, MDString::get(context, std::string("gcnpipe ") + gcn_version())));
        append_range(kept, notes_);
    }
    idents->clearOperands();
    for (MDNode *ident : kept)
        idents->addOperand(ident);
}

void Backend::choose(Function &function, MachineModuleInfo &host) {
    function_record *record = contest_.record;
    if (!record)
        return;
    contest_.llvm_diagnostics.end();
    if (contest_.true_linkage)
        function.setLinkage(*contest_.true_linkage);
    else
        record->llvms = measure(*host.getMachineFunction(function));
    if (record->needs_llvms && record->llvms)
        keep_for_expectations(*host.getMachineFunction(function), llvms_);

    call_node *figures = session_choose(session_.get(), record);
    if (!record->reason) {
        contest_.original = take_function(host, function);
        host.insertFunction(function, std::move(contest_.ours));
    }
    (record->reason ? contest_.llvm_diagnostics : contest_.our_diagnostics).release();
    /* Where nobody reads the results, the mark is the only sign that the pipeline has run. */
    is_marked_ |= !record->reason || (record->ours && options_.session.is_part_of_build);
    if (const char *note = session_note_on(session_.get(), record))
        add_note(function.getContext(), note);

    MachineFunction &chosen = *host.getMachineFunction(function);
    if (figures && runs_any_stage(*session_))
        declare_reachable_registers(chosen, *figures);
    keep_final_code(chosen, figures);
    show_mark(*function.getParent(), true);
}

/* LLVM adds up a function's resources in symbols, which know of recursion, realigned frames and
 * callees that come later. */
static void take_declared_resources(const TargetMachine &machine, MCContext &context,
                                    const Function &function, function_record &record,
                                    const gcn_target *target) {
    call_node &figures = *(record.reason ? record.llvms : record.ours);
    const uint32_t measured_scratch = figures.usage.scratch;
    const StringRef prefix =
        function.hasLocalLinkage() ? context.getAsmInfo()->getPrivateGlobalPrefix() : "";
    const StringRef name = machine.getSymbol(&function)->getName();
    gcn_usage &usage = figures.usage;
    for (auto [suffix, count] : {std::pair{".num_vgpr", &usage.vgprs},
                                 {".num_agpr", &usage.agprs},
                                 {".private_seg_size", &usage.scratch}}) {
        const MCSymbol *symbol = context.lookupSymbol(prefix + name + suffix);
        int64_t value = 0;
        if (symbol && symbol->isVariable() && symbol->getVariableValue()->evaluateAsAbsolute(value))
            *count = value;
    }
    usage.occupancy = occupancy_within(target, figures.limits, &usage);
    /* What LLVM sets aside for unknown callees and objects of unknown size is the same for both. */
    if (call_node *loser = record.reason ? record.ours : record.llvms)
        loser->usage.scratch += usage.scratch - std::min(usage.scratch, measured_scratch);
}

void Backend::conclude(Module &module) {
    session_write_results(session_.get());
    if (session_->has_failed && !options_.is_watched)
        module.getContext().emitError("gcnpipe's pipeline has failed");
}

void Backend::finish(Module &module) {
    for (auto [function, record] : emitted_functions_)
        take_declared_resources(machine_, shared_->host_functions.getContext(), *function, *record,
                                session_->target);
    if (options_.session.expectations != EXPECT_NONE && !session_->has_failed)
        session_check_expectations(session_.get(), emitted_.get(), llvms_.get());
    show_mark(module, false);
    if (Error error = shared_ ? shared_->dumps.write(module) : Error::success())
        gcn_fail(session_->context, gcn_nowhere(), "%s", toString(std::move(error)).c_str());
    contest_ = {};
    emitted_.reset();
    llvms_.reset();
    shared_.reset();
    conclude(module);
}

} // namespace gcnpipe
