"""What LLVM's assembly says of its kernels, and what their code can reach."""

import re

# These follow from the registers and the frame.
ALLOCATED = (r"next_free_|accum_offset|private_segment_(fixed_size|wavefront)|reserve_"
             r"|[asv]gpr_(spill_)?count")
BANKS = {"v": "vgpr", "a": "agpr", "s": "sgpr"}


def kernel_entries(text):
    """The lines of each kernel's metadata, by name."""
    listing = text.partition("amdhsa.kernels:")[2].split("\namdhsa.")[0]
    entries = re.split(r"^  - ", listing, flags=re.M)[1:]
    return {re.search(r"^    \.name: +(.*)", entry, re.M)[1]: entry for entry in entries}


def without_lds_spills(text, name, line):
    """A line of a descriptor or of metadata. Spills in LDS begin where the kernel's own LDS ends,
    but for its alignment."""
    size = re.fullmatch(r"(.*group_segment_fixed_size:? +)(\d+)", line)
    if not size:
        return line
    offsets = re.findall(r"ds_write_addtid_b32 v\d+(?: offset:(\d+))?", bodies(text).get(name, ""))
    own = min([int(size[2]), *(int(offset or 0) for offset in offsets)])
    return f"{size[1]}{own + -own % 4}"


def interface(text):
    """All of the descriptors and the metadata that does not depend on allocation."""
    descriptors = dict(re.findall(r"(?ms)^\t\.amdhsa_kernel (\S+)\n(.*?)^\t\.end_amdhsa", text))
    # In a descriptor the dynamic stack may be a formula. The metadata has its value.
    return {
        name: [without_lds_spills(text, name, line.strip())
               for line in (descriptors[name] + entry).splitlines()
               if not re.search(ALLOCATED + "|amdhsa_uses_dynamic_stack", line)]
        for name, entry in kernel_entries(text).items()
    }


def bodies(text):
    return dict(re.findall(r"(?ms)^([\w$][\w.$]*):[^\n]*\n(.*?)^\.Lfunc_end", text))


def registers_in(body):
    """For each bank, the highest register plus one. An inline asm counts, comments and all."""
    counts = dict.fromkeys(BANKS.values(), 0)
    asm = re.findall(r"(?s);;#ASMSTART(.*?);;#ASMEND", body)
    code = re.sub(r";.*|^\s*\..*", "", body, flags=re.M) + "".join(asm)
    code = re.sub(r"(?m)^(\s*image_.*) a16\b", r"\1", code)  # a modifier there, and no AGPR
    for bank, last in re.findall(r"(?<![\w.$])([vas])(?:\[\d+:)?(\d+)\b", code):
        counts[BANKS[bank]] = max(counts[BANKS[bank]], int(last) + 1)
    return counts


def undeclared_registers(text):
    """(kernel, bank, declared, reached) wherever a kernel's calls reach more than it declares."""
    code, kernels, found = bodies(text), kernel_entries(text), []
    for kernel, entry in kernels.items():
        reached = [kernel]
        for name in reached:
            callees = set(re.findall(r"([\w.$]+)@(?:gotpc)?rel32@lo", code[name]))
            reached += sorted(callees.intersection(code).difference(reached))
        counts = [registers_in(code[name]) for name in reached]
        for bank in BANKS.values():
            declared = int((re.search(rf"\.{bank}_count: +(\d+)", entry) or [0, 0])[1])
            most = max(count[bank] for count in counts)
            if most > declared:
                found.append((kernel, bank, declared, most))
    return found


def undeclared_scratch(text):
    """(function, declared, taken) wherever a prologue moves the stack pointer past its frame."""
    found = []
    for name, body in bodies(text).items():
        size = re.search(rf"\.set (?:\.L)?{re.escape(name)}\.private_seg_size, (\d+)", text)
        step = re.search(r"s_addk?_i32 s32, (?:s32, )?(0x\w+|\d+)", body)
        lanes = 1 if "scratch_" in body else 64  # buffer instructions count a wave's bytes
        if size and step and int(step[1], 0) > int(size[1]) * lanes:
            found.append((name, int(size[1]), int(step[1], 0) // lanes))
    return found


def moved_variables(mir):
    """The functions of final MIR whose private variables do not lie as their code assumes."""
    moved = []
    for name, stack in re.findall(r"(?ms)^name: +(\S+).*?^stack:(.*?)^entry_values", mir):
        places = re.findall(r"[ ,]offset: (\d+)[^}]*local-offset: (\d+)", stack)
        if len({int(offset) - int(local) for offset, local in places}) > 1:
            moved.append(name)
    return moved
