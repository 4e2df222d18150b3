#include "accesses.hpp"

#include "analysis/alias.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace gcnpipe {

/* LLVM puts poison where it knows no address, and two such operands have nothing in common. */
static const Value *pointer_of(const MachineMemOperand &operand) {
    return isa_and_nonnull<UndefValue>(operand.getValue()) ? nullptr : operand.getValue();
}

static uint64_t bytes_of(const MachineMemOperand &operand) {
    return operand.getSize().hasValue() ? operand.getSize().getValue().getKnownMinValue() : 0;
}

static bool may_point_to_lds(const Use &operand) {
    const auto *type = dyn_cast<PointerType>(operand->getType());
    return type && !isa<Function>(operand) &&
           is_contained({GCN_SPACE_FLAT, GCN_SPACE_LOCAL}, type->getAddressSpace());
}

/* LDS lowering gives a variable's scope to every instruction that uses its address: to both ends
 * of a memcpy, and to a store of that address. A constant names a variable itself. */
static bool may_have_borrowed_scopes(const MachineMemOperand &operand) {
    const auto has_two_addresses = [](const User *user) {
        const auto *instr = dyn_cast<Instruction>(user);
        return instr && instr->hasMetadata(LLVMContext::MD_alias_scope) &&
               count_if(instr->operands(), may_point_to_lds) > 1;
    };
    const Value *pointer = pointer_of(operand);
    return operand.getAddrSpace() != GCN_SPACE_LOCAL ||
           (pointer && !isa<Constant>(pointer) && any_of(pointer->users(), has_two_addresses));
}

/* The domain that LDS lowering makes has no name. */
static MDNode *believable(MDNode *scopes, const MachineMemOperand &operand) {
    if (!scopes)
        return nullptr;
    const auto is_of_lds = [](const MDOperand &scope) {
        const MDNode *domain = AliasScopeNode(cast<MDNode>(scope)).getDomain();
        return !domain || (domain->getNumOperands() == 1 && domain->getOperand(0) == domain);
    };
    return any_of(scopes->operands(), is_of_lds) && may_have_borrowed_scopes(operand) ? nullptr
                                                                                      : scopes;
}

static AAMDNodes annotations_of(const MachineMemOperand &operand) {
    AAMDNodes nodes = operand.getAAInfo();
    nodes.Scope = believable(nodes.Scope, operand);
    nodes.NoAlias = believable(nodes.NoAlias, operand);
    return nodes;
}

/* All variables in LDS of no size begin at the same address. */
static bool is_launch_lds(const Value &object) {
    const auto *variable = dyn_cast<GlobalVariable>(&object);
    return variable && variable->getAddressSpace() == GCN_SPACE_LOCAL && variable->isDeclaration();
}

static uint32_t flags_of(const MachineMemOperand &operand) {
    const MachineMemOperand::Flags no_clobber = MachineMemOperand::MOTargetFlag1;
    return (operand.isLoad() ? GCN_ACCESS_LOAD : 0) | (operand.isStore() ? GCN_ACCESS_STORE : 0) |
           (operand.isVolatile() ? GCN_ACCESS_VOLATILE : 0) |
           (isStrongerThanUnordered(operand.getMergedOrdering()) ? GCN_ACCESS_ORDERED : 0) |
           (operand.isInvariant() ? GCN_ACCESS_INVARIANT : 0) |
           (operand.isDereferenceable() ? GCN_ACCESS_DEREFERENCEABLE : 0) |
           (operand.getFlags() & no_clobber ? GCN_ACCESS_NO_CLOBBER : 0);
}

uint32_t AccessImporter::number_of(const void *thing) {
    return numbers_.try_emplace(thing, numbers_.size()).first->second;
}

/* Finding LLVM's own number for a value without a name would walk the whole module. */
const gcn_symbol *AccessImporter::symbol_of(const Value &value) {
    const gcn_symbol *&known = symbols_[&value];
    if (known)
        return known;
    SmallString<64> text;
    if (!value.hasName())
        ("%ir.<" + Twine(number_of(&value)) + ">").toVector(text);
    else
        ((isa<GlobalValue>(value) ? "@" : "%ir.") + value.getName()).toVector(text);
    return known = gcn_symbol_get(gcn_function_context(fn_), text.data(), text.size());
}

void AccessImporter::describe_pointer(const Value &pointer, gcn_access &access) {
    /* A larger step could wrap a 32-bit pointer. */
    const int64_t largest_step = int64_t(1) << 24;
    int64_t step = 0;
    const Value *base = GetPointerBaseWithConstantOffset(&pointer, step, mf_.getDataLayout());
    const bool is_near = step > -largest_step && step < largest_step && !isa<UndefValue>(base);
    access.pointer = symbol_of(is_near ? *base : pointer);
    access.offset += is_near ? step : 0;

    const Value *object = getUnderlyingObject(&pointer);
    if (isIdentifiedObject(object) && !is_launch_lds(*object))
        access.object = symbol_of(*object);
    const auto *argument = dyn_cast<Argument>(object);
    if (argument && argument->hasNoAliasAttr() && argument->hasAttribute(Attribute::ReadOnly))
        access.flags |= GCN_ACCESS_READ_ONLY;
    if (isa<AllocaInst>(object))
        access.variable = access.object->text + strlen("%ir.");
}

void AccessImporter::describe_pseudo_value(const PseudoSourceValue &value, gcn_access &access) {
    if (const auto *object = dyn_cast<FixedStackPseudoSourceValue>(&value)) {
        access.frame = frame_ids_.lookup_or(object->getFrameIndex(), GCN_NONE);
        return;
    }
    const std::string text = value.isStack() ? "stack"
                             : value.isGOT() ? "got"
                                             : "custom-" + std::to_string(number_of(&value));
    access.pointer = gcn_symbol_get(gcn_function_context(fn_), text.data(), text.size());
}

ArrayRef<gcn_alias_scope> AccessImporter::scopes_in(const MDNode *list) {
    ArrayRef<gcn_alias_scope> &known = scope_lists_[list];
    if (!list || !known.empty())
        return known;
    auto *scopes = GCN_NEW(gcn_function_arena(fn_), gcn_alias_scope, list->getNumOperands());
    for (auto [index, entry] : enumerate(list->operands())) {
        const auto *scope = cast<MDNode>(entry);
        scopes[index] = {number_of(scope), number_of(AliasScopeNode(scope).getDomain())};
    }
    return known = {scopes, list->getNumOperands()};
}

const gcn_access *AccessImporter::import(const MachineMemOperand &operand) {
    if (const gcn_access *known = accesses_.lookup(&operand))
        return known;
    gcn_access access = {};
    access.flags = flags_of(operand);
    access.space = operand.getAddrSpace();
    access.bytes = bytes_of(operand);
    access.offset = operand.getOffset();
    access.frame = GCN_NONE;
    access.origin = &operand;
    if (const Value *pointer = pointer_of(operand))
        describe_pointer(*pointer, access);
    if (const PseudoSourceValue *value = operand.getPseudoValue())
        describe_pseudo_value(*value, access);

    const AAMDNodes annotations = annotations_of(operand);
    const ArrayRef<gcn_alias_scope> scopes = scopes_in(annotations.Scope);
    const ArrayRef<gcn_alias_scope> noalias = scopes_in(annotations.NoAlias);
    access.scopes = scopes.data();
    access.num_scopes = scopes.size();
    access.noalias = noalias.data();
    access.num_noalias = noalias.size();
    return accesses_[&operand] = gcn_access_create(fn_, &access);
}

static LocationSize size_of(const gcn_access &access) {
    return access.bytes ? LocationSize::precise(access.bytes)
                        : LocationSize::beforeOrAfterPointer();
}

/* One that a pass has made, or whose address gcn_correct_accesses has taken away. */
static MachineMemOperand *create_operand(const gcn_access &access, MachineFunction &mf,
                                         ArrayRef<int> frame) {
    const auto flag = [&](uint32_t ours, MachineMemOperand::Flags theirs) {
        return access.flags & ours ? theirs : MachineMemOperand::MONone;
    };
    const MachineMemOperand::Flags flags =
        flag(GCN_ACCESS_LOAD, MachineMemOperand::MOLoad) |
        flag(GCN_ACCESS_STORE, MachineMemOperand::MOStore) |
        flag(GCN_ACCESS_VOLATILE | GCN_ACCESS_ORDERED, MachineMemOperand::MOVolatile);
    if (access.frame == GCN_NONE)
        return mf.getMachineMemOperand(MachinePointerInfo(access.space), flags, size_of(access),
                                       Align(1));
    const int index = frame[access.frame];
    return mf.getMachineMemOperand(MachinePointerInfo::getFixedStack(mf, index, access.offset),
                                   flags, size_of(access), mf.getFrameInfo().getObjectAlign(index));
}

/* LLVM schedules once more after us, and must not be told what we have found to be false. A
 * transfer keeps its scopes, or LLVM would not wait for it before a read that has some. */
MachineMemOperand *export_access(const gcn_access &access, const gcn_instr &instr,
                                 MachineFunction &mf, ArrayRef<int> frame) {
    auto *origin = static_cast<MachineMemOperand *>(const_cast<void *>(access.origin));
    if (!origin)
        return create_operand(access, mf, frame);
    MachineMemOperand::Flags flags = origin->getFlags();
    if (!(access.flags & GCN_ACCESS_INVARIANT))
        flags &= ~MachineMemOperand::MOInvariant;
    const AAMDNodes annotations = is_lds_transfer(&instr) && access.space == GCN_SPACE_LOCAL
                                      ? origin->getAAInfo()
                                      : annotations_of(*origin);
    if (flags == origin->getFlags() && access.bytes == bytes_of(*origin) &&
        annotations == origin->getAAInfo())
        return origin;
    return mf.getMachineMemOperand(
        origin->getPointerInfo(), flags, access.bytes ? origin->getMemoryType() : LLT(),
        origin->getBaseAlign(), annotations, origin->getRanges(), origin->getSyncScopeID(),
        origin->getSuccessOrdering(), origin->getFailureOrdering());
}

/* The question that MachineInstr::mayAlias asks: alias analysis knows no offsets, so each access
 * is stretched back to the lower of the two. */
bool AliasOracle::are_disjoint(const MachineMemOperand &a, const MachineMemOperand &b) {
    const int64_t lowest = std::min(a.getOffset(), b.getOffset());
    if (!pointer_of(a) || !pointer_of(b) || pointer_of(a) == pointer_of(b) || lowest < 0 ||
        !bytes_of(a) || !bytes_of(b))
        return false;
    const auto location = [&](const MachineMemOperand &operand) {
        const uint64_t reach = bytes_of(operand) + operand.getOffset() - lowest;
        return MemoryLocation(pointer_of(operand), LocationSize::precise(reach),
                              annotations_of(operand));
    };
    const std::lock_guard<std::mutex> guard(lock_);
    return analysis_.isNoAlias(location(a), location(b));
}

void AliasOracle::serve(gcn_function *fn) {
    const auto ask = [](const gcn_access *a, const gcn_access *b, void *self) {
        return static_cast<AliasOracle *>(self)->are_disjoint(
            *static_cast<const MachineMemOperand *>(a->origin),
            *static_cast<const MachineMemOperand *>(b->origin));
    };
    gcn_function_set_alias_oracle(fn, ask, this);
}

} // namespace gcnpipe
