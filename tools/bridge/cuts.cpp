#include "cuts.hpp"

#include "private_members.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/LiveIntervals.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>

using namespace llvm;

namespace gcnpipe {

/* libLLVM exports no AMDGPU pass, so they are known by the names that llc's options use. */
static StringRef name_of(const Pass &pass) {
    const PassInfo *info = PassRegistry::getPassRegistry()->getPassInfo(pass.getPassID());
    return info ? info->getPassArgument() : "";
}

std::optional<Cut> cut_before(const Pass &pass) {
    return StringSwitch<std::optional<Cut>>(name_of(pass))
        .Case("machine-scheduler", Cut::unscheduled)
        .Case("si-lower-sgpr-spills", Cut::sgprs_allocated)
        .Case("amdgpu-mark-last-scratch-load", Cut::allocated)
        .Default(std::nullopt);
}

std::optional<Cut> cut_after(const Pass &pass) {
    return StringSwitch<std::optional<Cut>>(name_of(pass))
        .Case("machine-scheduler", Cut::scheduled)
        .Case("amdgpu-pre-ra-long-branch-reg", Cut::unallocated)
        .Case("si-lower-sgpr-spills", Cut::spills_lowered)
        .Case("si-late-branch-lowering", Cut::late)
        .Case("branch-relaxation", Cut::final)
        .Default(std::nullopt);
}

namespace {

struct Recorder : legacy::PassManagerBase {
    std::vector<std::unique_ptr<Pass>> passes;
    void add(Pass *pass) override {
        passes.emplace_back(pass);
    }
};

/* Our passes may leave one virtual register with unrelated values, which LLVM's do not allow. */
struct SplitComponents : MachineFunctionPass {
    static inline char ID = 0;
    SplitComponents() : MachineFunctionPass(ID) {
    }
    StringRef getPassName() const override {
        return "gcnpipe: split unconnected live ranges";
    }
    void getAnalysisUsage(AnalysisUsage &usage) const override {
        usage.addRequired<LiveIntervalsWrapperPass>();
        usage.setPreservesAll();
        MachineFunctionPass::getAnalysisUsage(usage);
    }
    bool runOnMachineFunction(MachineFunction &mf) override {
        LiveIntervals &intervals = getAnalysis<LiveIntervalsWrapperPass>().getLIS();
        const unsigned count = mf.getRegInfo().getNumVirtRegs();
        for (unsigned index = 0; index < count; index++) {
            /* LLVM fills the first intervals of this list, so it must be empty each time. */
            SmallVector<LiveInterval *> parts;
            if (const Register reg = Register::index2VirtReg(index); intervals.hasInterval(reg))
                intervals.splitSeparateComponents(intervals.getInterval(reg), parts);
        }
        return mf.getRegInfo().getNumVirtRegs() > count;
    }
};

} // namespace

bool LlvmPasses::is_left_out(const Pass &pass, Cut from) const {
    const StringRef name = name_of(pass);
    /* These work on the live ranges of LLVM's own spill slots, and there are none. */
    if (name == "amdgpu-mark-last-scratch-load" || name == "stack-slot-coloring")
        return from == Cut::allocated;
    return (name == "machine-scheduler" && !ordering_.schedule) ||
           (name == "si-form-memory-clauses" && !ordering_.form_clauses);
}

LlvmPasses::Range LlvmPasses::create_range(Cut from, Cut to, MCContext &context) const {
    Recorder recorder;
    TargetPassConfig *config = machine_.createPassConfig(recorder);
    config->addISelPasses();
    config->addMachinePasses();
    config->setInitialized();

    auto *owner = new MachineModuleInfoWrapperPass(&machine_, &context);
    Range range = {std::make_unique<legacy::FunctionPassManager>(&module_), &owner->getMMI()};
    range.manager->add(new TargetLibraryInfoWrapperPass(module_.getTargetTriple()));
    range.manager->add(config);
    range.manager->add(owner);
    for (std::unique_ptr<Pass> &pass : recorder.passes)
        if (pass->getAsImmutablePass())
            range.manager->add(pass.release());
    if (from != Cut::unscheduled && from < Cut::allocated)
        range.manager->add(new SplitComponents);

    std::optional<Cut> last;
    for (std::unique_ptr<Pass> &pass : recorder.passes) {
        if (!pass)
            continue;
        last = std::max(last, cut_before(*pass));
        const bool is_inside = last >= from && last < to;
        last = std::max(last, cut_after(*pass));
        if (is_inside && !is_left_out(*pass, from))
            range.manager->add(pass.release());
    }
    range.manager->doInitialization();
    return range;
}

void LlvmPasses::run(std::unique_ptr<MachineFunction> &mf, Cut from, Cut to) {
    if (from >= to)
        return;
    Range &range = ranges_[{from, to}];
    if (!range.manager)
        range = create_range(from, to, mf->getContext());
    Function &function = mf->getFunction();
    range.owner->insertFunction(function, std::move(mf));
    range.manager->run(function);
    mf = take_function(*range.owner, function);
}

LlvmPasses::~LlvmPasses() {
    for (auto &entry : ranges_)
        entry.second.manager->doFinalization();
}

} // namespace gcnpipe
