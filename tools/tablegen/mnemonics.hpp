// Which processor has which instruction. LLVM's descriptors do not say, but its assembler does.
#pragma once

#include "processor.hpp"

#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Support/SourceMgr.h>

class Mnemonics {
  public:
    explicit Mnemonics(const Processor &cpu) {
        const llvm::TargetMachine &machine = *cpu.machine;
        const std::unique_ptr<llvm::MCInstPrinter> printer(machine.getTarget().createMCInstPrinter(
            machine.getTargetTriple(), 0, *machine.getMCAsmInfo(), *cpu.opcodes, *cpu.registers));
        for (unsigned opcode = 0; opcode < cpu.opcodes->getNumOpcodes(); opcode++) {
            llvm::MCInst instruction;
            instruction.setOpcode(opcode);
            const char *text = printer->getMnemonic(instruction).first;
            if (text && !cpu.opcodes->get(opcode).isPseudo())
                all.insert(llvm::StringRef(text).trim().split(' ').first.str());
        }
    }

    // The longest mnemonic that an opcode's name begins with, or "" if it has no encoding of its
    // own.
    std::string of(llvm::StringRef opcode) const {
        if (opcode.contains("_PSEUDO"))
            return "";
        std::string stem =
            llvm::Regex("^v_(addc|subb|subbrev)_u32").sub("v_\\1_co_u32", opcode.lower());
        while (!all.count(stem) && stem.find('_') != std::string::npos)
            stem.erase(stem.rfind('_'));
        return all.count(stem) ? stem : "";
    }

    // Assembles the bare mnemonic: the assembler misses either the operands or the instruction.
    static bool exists(const Processor &cpu, const std::string &mnemonic) {
        const llvm::TargetMachine &machine = *cpu.machine;
        bool refused = false;
        llvm::SourceMgr sources;
        sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(mnemonic + "\n"), {});
        sources.setDiagHandler(note_refusal, &refused);
        llvm::MCContext context(machine.getTargetTriple(), machine.getMCAsmInfo(), cpu.registers,
                                machine.getMCSubtargetInfo(), &sources);
        const std::unique_ptr<llvm::MCObjectFileInfo> sections(
            machine.getTarget().createMCObjectFileInfo(context, false));
        context.setObjectFileInfo(sections.get());
        const std::unique_ptr<llvm::MCStreamer> streamer(
            machine.getTarget().createNullStreamer(context));
        const std::unique_ptr<llvm::MCAsmParser> parser(
            llvm::createMCAsmParser(sources, context, *streamer, *machine.getMCAsmInfo()));
        const std::unique_ptr<llvm::MCTargetAsmParser> assembler(
            machine.getTarget().createMCAsmParser(*machine.getMCSubtargetInfo(), *parser,
                                                  *cpu.opcodes, {}));
        parser->setTargetParser(*assembler);
        parser->Run(false, true);
        return !refused;
    }

  private:
    std::set<std::string> all;

    static void note_refusal(const llvm::SMDiagnostic &diagnostic, void *refused) {
        if (diagnostic.getMessage().starts_with("instruction not supported on this GPU"))
            *static_cast<bool *>(refused) = true;
    }
};
