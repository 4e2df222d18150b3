// The register table: names, classes and the masks of calls.
#pragma once

#include "processor.hpp"

class RegisterTable {
  public:
    explicit RegisterTable(const Processor &processor)
        : cpu(processor), info(*processor.registers) {
    }

    void write(std::ostream &out) {
        for (const auto &[prefix, count] : sequences)
            out << "sequence " << prefix << ' ' << count << ";\n";
        for (unsigned reg = 1; reg < info.getNumRegs(); reg++)
            if (is_special(reg) && !is_half_of_pair(reg))
                write_special(out, reg);
        for (const llvm::TargetRegisterClass *reg_class : info.regclasses())
            write_class(out, *reg_class);
        for (size_t i = 0; i < info.getRegMasks().size(); i++)
            write_mask(out, info.getRegMaskNames()[i], info.getRegMasks()[i]);
    }

  private:
    // The numbered registers of gfx9. LLVM lists more, for later generations.
    const std::vector<std::pair<std::string, unsigned>> sequences = {
        {"sgpr", 106}, {"vgpr", 256}, {"agpr", 256}, {"ttmp", 16}};
    const llvm::Regex not_special{
        "^([sva]gpr|ttmp)[0-9]|_(lo16|hi16|ci|vi|gfxpre11|gfx11plus)$|^sgpr_null(128|256)"};
    const Processor &cpu;
    const llvm::TargetRegisterInfo &info;

    // Of each sequence the numbers, and the names of the other registers.
    struct Members {
        std::map<std::string, std::set<unsigned>> numbered;
        std::set<std::string> special;
    };

    bool is_special(llvm::MCRegister reg) const {
        return !not_special.match(cpu.register_name(reg));
    }

    bool is_half_of_pair(llvm::MCRegister reg) const {
        return llvm::any_of(info.superregs(reg), [&](auto whole) { return is_special(whole); });
    }

    static unsigned pieces_of(unsigned bits) {
        return (bits + 31) / 32;
    }

    unsigned pieces_of(llvm::MCRegister reg) const {
        unsigned pieces = 1;
        for (const llvm::TargetRegisterClass *reg_class : info.regclasses())
            if (reg_class->contains(reg))
                pieces = std::max(pieces, pieces_of(info.getRegSizeInBits(*reg_class)));
        return pieces;
    }

    void write_special(std::ostream &out, llvm::MCRegister reg) const {
        std::map<unsigned, std::string> halves;
        for (llvm::MCRegister part : info.subregs(reg))
            if (is_special(part))
                halves[info.getSubRegIdxOffset(info.getSubRegIndex(reg, part))] =
                    cpu.register_name(part);
        out << "register " << cpu.register_name(reg) << ' ' << pieces_of(reg);
        for (const auto &[offset, name] : halves)
            out << ' ' << name;
        out << ";\n";
    }

    // Notes where `reg` starts, if all of its `pieces` exist. A 16-bit half stands for its whole.
    void add_member(Members &members, llvm::MCRegister reg, unsigned pieces) const {
        const std::string name = cpu.register_name(reg);
        if (is_special(reg))
            members.special.insert(name);
        for (const auto &[prefix, count] : sequences) {
            llvm::StringRef rest = name;
            unsigned number = 0;
            if (rest.consume_front(prefix) && !rest.consumeInteger(10, number) &&
                number + pieces <= count)
                members.numbered[prefix].insert(number);
        }
    }

    // "sgpr0-104/2" is every second register from sgpr0 to sgpr104.
    static Words spell(const Members &members) {
        Words words;
        for (const auto &[prefix, set] : members.numbered) {
            const std::vector<unsigned> numbers(set.begin(), set.end());
            for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
                const unsigned step =
                    first + 1 < numbers.size() ? numbers[first + 1] - numbers[first] : 0;
                while (last + 1 < numbers.size() && numbers[last + 1] - numbers[last] == step)
                    last++;
                std::string word = prefix + std::to_string(numbers[first]);
                if (last > first)
                    word += "-" + std::to_string(numbers[last]);
                words.push_back(step > 1 ? word + "/" + std::to_string(step) : word);
            }
        }
        words.insert(words.end(), members.special.begin(), members.special.end());
        return words;
    }

    void write_class(std::ostream &out, const llvm::TargetRegisterClass &reg_class) const {
        const unsigned pieces = pieces_of(info.getRegSizeInBits(reg_class));
        std::string head =
            "class " + cpu.class_name(reg_class.getID()) + " " + std::to_string(pieces);
        head += reg_class.isAllocatable() ? " allocatable" : "";
        head += reg_class.TSFlags & 16 ? " sgpr" : "";
        head += reg_class.TSFlags & 4 ? " vgpr" : "";
        head += reg_class.TSFlags & 8 ? " agpr" : "";
        Members members;
        for (llvm::MCRegister reg : reg_class)
            add_member(members, reg, pieces);
        write_statement(out, head, spell(members));
    }

    void write_mask(std::ostream &out, llvm::StringRef name, const uint32_t *preserved) const {
        Members members;
        for (unsigned reg = 1; reg < info.getNumRegs(); reg++)
            if (preserved[reg / 32] >> (reg % 32) & 1)
                add_member(members, reg, 1);
        write_statement(out, "regmask " + name.lower(), spell(members));
    }
};
