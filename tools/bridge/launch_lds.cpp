/* OpenCL passes a pointer to such LDS as an argument, and HIP's `extern __shared__` is a variable
 * of no size. LLVM's lowering of LDS has made each kernel that reaches one a user of one.
 * Older HIP asks where the static LDS ends. */
#include "launch_lds.hpp"

#include <gcnpipe/ir.h>

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace gcnpipe {

static bool is_callable(const Function &function) {
    return isCallableCC(function.getCallingConv());
}

static bool points_to_lds(const Argument &argument) {
    return argument.getType()->isPointerTy() &&
           argument.getType()->getPointerAddressSpace() == GCN_SPACE_LOCAL;
}

void LaunchLds::add_users(const Value &value) {
    for (const User *user : value.users()) {
        if (const auto *instr = dyn_cast<Instruction>(user))
            users_.insert(instr->getFunction());
        else if (isa<ConstantExpr>(user))
            add_users(*user);
    }
}

LaunchLds::LaunchLds(const Module &module) {
    for (const GlobalVariable &variable : module.globals())
        if (variable.getAddressSpace() == GCN_SPACE_LOCAL && variable.getValueType()->isSized() &&
            module.getDataLayout().getTypeAllocSize(variable.getValueType()).isZero())
            add_users(variable);
    if (const Function *end_of_static = module.getFunction("llvm.amdgcn.groupstaticsize"))
        add_users(*end_of_static);
    for (const Function &function : module)
        if (!is_callable(function) && any_of(function.args(), points_to_lds))
            users_.insert(&function);
}

bool LaunchLds::concerns(const Function &function) const {
    return is_callable(function) ? !users_.empty() : users_.contains(&function);
}

} // namespace gcnpipe
