/* Translates opcodes, registers, classes and masks between LLVM's numbers and the target's tables.
 * Both sides have the same names, so each is looked up by name once, and remembered. */
#pragma once

#include <gcnpipe/gcnpipe.h>
#include <gcnpipe/module.h>

#include <llvm/ADT/DenseMap.h>
#include <llvm/CodeGen/MIRParser/MIParser.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

namespace gcnpipe {

/* Whole pieces of a register, or with GCN_REG_LO16 or GCN_REG_HI16 half of one. */
struct Part {
    gcn_span pieces;
    uint16_t half;
};

class Names {
  public:
    Names(const gcn_target *target, const llvm::TargetSubtargetInfo &subtarget);

    /* These give null, or no pieces, for what the tables lack. */
    const gcn_opcode *opcode(unsigned number);
    const gcn_class *reg_class(const llvm::TargetRegisterClass &reg_class);
    Part physical(llvm::MCRegister reg);
    Part subregister(unsigned index) const;
    const gcn_regmask *mask(const uint32_t *bits, gcn_arena *arena);

    /* These give null or 0 for what LLVM lacks. */
    const llvm::MCInstrDesc *llvm_opcode(const gcn_opcode *opcode);
    const llvm::TargetRegisterClass *llvm_class(const gcn_class *reg_class);
    llvm::MCRegister llvm_physical(Part part);
    unsigned llvm_subregister(Part part) const;
    const uint32_t *llvm_mask(const gcn_regmask *mask);

    std::string register_name(gcn_span units) const;
    llvm::PerTargetMIParsingState &parser() {
        return parser_;
    }

  private:
    const llvm::MCInstrDesc *find_opcode(llvm::StringRef name) const;

    const gcn_target *target_;
    const llvm::TargetInstrInfo &tii_;
    const llvm::TargetRegisterInfo &tri_;
    llvm::PerTargetMIParsingState parser_;

    llvm::DenseMap<unsigned, const gcn_opcode *> opcodes_;
    llvm::DenseMap<const gcn_opcode *, const llvm::MCInstrDesc *> llvm_opcodes_;
    llvm::DenseMap<const llvm::TargetRegisterClass *, const gcn_class *> classes_;
    llvm::DenseMap<unsigned, Part> physicals_;
    llvm::DenseMap<uint64_t, llvm::MCRegister> llvm_physicals_;
    llvm::DenseMap<uint64_t, unsigned> llvm_subregisters_;
};

} // namespace gcnpipe
