#include "names.hpp"

#include <llvm/Config/llvm-config.h>

using namespace llvm;

namespace gcnpipe {

static uint64_t key_of(Part part) {
    return uint64_t(part.pieces.first) << 32 | part.pieces.count << 16 | part.half;
}

Names::Names(const gcn_target *target, const TargetSubtargetInfo &subtarget)
    : target_(target), tii_(*subtarget.getInstrInfo()), tri_(*subtarget.getRegisterInfo()),
      parser_(subtarget) {
    for (unsigned index = 1; index < tri_.getNumSubRegIndices(); index++)
        if (subregister(index).pieces.count)
            llvm_subregisters_.try_emplace(key_of(subregister(index)), index);
}

const gcn_opcode *Names::opcode(unsigned number) {
    auto [entry, is_new] = opcodes_.try_emplace(number);
    if (is_new) {
        entry->second =
            gcn_opcode_find_in(target_, tii_.getName(number).str().c_str(), LLVM_VERSION_MAJOR);
        llvm_opcodes_[entry->second] = &tii_.get(number);
    }
    return entry->second;
}

/* TableGen numbers the generic opcodes first, then the target's pseudos by name, and then its real
 * instructions by name. */
const MCInstrDesc *Names::find_opcode(StringRef name) const {
    const unsigned first_own = TargetOpcode::GENERIC_OP_END + 1;
    for (unsigned number = 0; number < first_own; number++)
        if (tii_.getName(number) == name)
            return &tii_.get(number);
    const auto own = seq(first_own, tii_.getNumOpcodes());
    for (const bool is_real : {false, true}) {
        const auto found = partition_point(own, [&](unsigned number) {
            return std::pair(!tii_.get(number).isPseudo(), tii_.getName(number)) <
                   std::pair(is_real, name);
        });
        if (found != own.end() && tii_.getName(*found) == name)
            return &tii_.get(*found);
    }
    return nullptr;
}

const MCInstrDesc *Names::llvm_opcode(const gcn_opcode *opcode) {
    const MCInstrDesc *&known = llvm_opcodes_[opcode];
    return known ? known : known = find_opcode(opcode->name);
}

const gcn_class *Names::reg_class(const TargetRegisterClass &reg_class) {
    const gcn_class *&known = classes_[&reg_class];
    if (!known)
        known =
            gcn_class_find(target_, StringRef(tri_.getRegClassName(&reg_class)).lower().c_str());
    return known;
}

const TargetRegisterClass *Names::llvm_class(const gcn_class *reg_class) {
    return parser_.getRegClass(reg_class->name);
}

Part Names::physical(MCRegister reg) {
    auto [entry, is_new] = physicals_.try_emplace(reg.id());
    if (is_new) {
        const std::string spelling = StringRef(tri_.getName(reg)).lower();
        StringRef name = spelling;
        const uint16_t half = name.consume_back("_lo16")   ? GCN_REG_LO16
                              : name.consume_back("_hi16") ? GCN_REG_HI16
                                                           : 0;
        entry->second = {gcn_register_find(target_, name.str().c_str()), half};
        llvm_physicals_.try_emplace(key_of(entry->second), reg);
    }
    return entry->second;
}

std::string Names::register_name(gcn_span units) const {
    gcn_arena *arena = gcn_arena_create(nullptr);
    const char *name = units.count ? gcn_register_name(target_, units, arena) : nullptr;
    std::string copy = name ? name : "";
    gcn_arena_free(arena);
    return copy;
}

MCRegister Names::llvm_physical(Part part) {
    MCRegister &known = llvm_physicals_[key_of(part)];
    if (known)
        return known;
    const char *suffix = part.half == GCN_REG_LO16 ? "_lo16" : part.half ? "_hi16" : "";
    Register found;
    if (!parser_.getRegisterByName(register_name(part.pieces) + suffix, found))
        known = found.asMCReg();
    return known;
}

/* An index whose parts do not lie side by side has no offset. */
Part Names::subregister(unsigned index) const {
    const unsigned offset = tri_.getSubRegIdxOffset(index), bits = tri_.getSubRegIdxSize(index);
    if (offset % 16 || (bits != 16 && (bits % 32 || offset % 32)))
        return {};
    if (bits == 16)
        return {{offset / 32, 1}, uint16_t(offset % 32 ? GCN_REG_HI16 : GCN_REG_LO16)};
    return {{offset / 32, bits / 32}, 0};
}

unsigned Names::llvm_subregister(Part part) const {
    return llvm_subregisters_.lookup(key_of(part));
}

/* A mask without a name comes from allocation across calls, and lists what one callee leaves. */
const gcn_regmask *Names::mask(const uint32_t *bits, gcn_arena *arena) {
    for (auto [known, name] : zip(tri_.getRegMasks(), tri_.getRegMaskNames()))
        if (known == bits)
            if (const gcn_regmask *found =
                    gcn_regmask_find(target_, StringRef(name).lower().c_str(), LLVM_VERSION_MAJOR))
                return found;

    uint64_t *preserved = gcn_bits_new(arena, GCN_UNIT_LIMIT);
    std::string list;
    for (const gcn_span &bank : target_->banks) {
        for (uint32_t unit = bank.first; unit < bank.first + bank.count; unit++) {
            const MCRegister reg = llvm_physical({{unit, 1}, 0});
            if (!reg || MachineOperand::clobbersPhysReg(bits, reg))
                continue;
            gcn_bits_set(preserved, unit);
            list += (list.empty() ? "$" : ",$") + StringRef(tri_.getName(reg)).lower();
        }
    }
    auto *custom = GCN_NEW(arena, gcn_regmask, 1);
    *custom = {gcn_arena_format(arena, "CustomRegMask(%s)", list.c_str()), preserved};
    return custom;
}

const uint32_t *Names::llvm_mask(const gcn_regmask *mask) {
    return parser_.getRegMask(mask->name);
}

} // namespace gcnpipe
