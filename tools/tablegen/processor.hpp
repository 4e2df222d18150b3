// One processor as libLLVM describes it, and the text that both tables are made of.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/Regex.h>
#include <llvm/Target/TargetMachine.h>

#include <map>
#include <ostream>
#include <set>

using Words = std::vector<std::string>;

struct Processor {
    std::string name;
    std::unique_ptr<llvm::TargetMachine> machine;
    const llvm::TargetInstrInfo *opcodes;
    const llvm::TargetRegisterInfo *registers;

    Processor(const llvm::Target &target, const llvm::Function &probe, const char *cpu)
        : name(cpu), machine(target.createTargetMachine(probe.getParent()->getTargetTriple(), cpu,
                                                        "", {}, std::nullopt)),
          opcodes(machine->getSubtargetImpl(probe)->getInstrInfo()),
          registers(machine->getSubtargetImpl(probe)->getRegisterInfo()) {
    }

    std::string register_name(llvm::MCRegister reg) const {
        return llvm::StringRef(registers->getName(reg)).lower();
    }

    std::string class_name(unsigned id) const {
        return llvm::StringRef(registers->getRegClassName(registers->getRegClass(id))).lower();
    }
};

// Writes "head: word word ...;" in lines of at most 100 columns.
inline void write_statement(std::ostream &out, const std::string &head, const Words &words) {
    std::string line = head + ":";
    for (const std::string &word : words) {
        if (line.size() + word.size() >= 99) {
            out << line << '\n';
            line = " ";
        }
        line += " " + word;
    }
    out << line << ";\n";
}
