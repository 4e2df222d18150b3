"""Evaluates straight-line MIR for one active lane, from the ISA's definitions of its opcodes."""

import re

WORD = 2**32 - 1


def signed(value):
    return (value & WORD ^ 2**31) - 2**31


def select(false_modifier, if_false, true_modifier, if_true, mask):
    return if_true ^ true_modifier << 31 if mask & 1 else if_false ^ false_modifier << 31


# A second result is the carry out of the first.
OPERATIONS = {
    "COPY": lambda a: a,
    "S_ANDN2_B64": lambda a, b: a & ~b,
    "V_ADD_U32": lambda a, b: a + b,
    "V_ADD3_U32": lambda a, b, c: a + b + c,
    "V_ADD_CO_U32": lambda a, b, clamp: a + b,
    "V_ADDC_U32": lambda a, b, carry, clamp: a + b + (carry & 1),
    "V_ALIGNBIT_B32": lambda high, low, n: (high << 32 | low) >> (n & 31),
    "V_AND_B32": lambda a, b: a & b,
    "V_AND_OR_B32": lambda a, b, c: a & b | c,
    "V_ASHRREV_I32": lambda n, a: signed(a) >> (n & 31),
    "V_BFI_B32": lambda mask, a, b: mask & a | ~mask & b,
    "V_CMP_NE_U32": lambda a, b: int(a != b),
    "V_CNDMASK_B32": select,
    "V_LSHL_ADD_U32": lambda a, n, b: (a << (n & 31)) + b,
    "V_LSHLREV_B32": lambda n, a: a << (n & 31),
    "V_LSHLREV_B64": lambda n, a: a << (n & 63),
    "V_LSHRREV_B32": lambda n, a: a >> (n & 31),
    "V_LSHRREV_B64": lambda n, a: a >> (n & 63),
    "V_MAD_I64_I32": lambda a, b, c, clamp: signed(a) * signed(b) + c,
    "V_MAD_U64_U32": lambda a, b, c, clamp: a * b + c,
    "V_MUL_LO_U32": lambda a, b: a * b,
    "V_NOT_B32": lambda a: ~a,
    "V_OR_B32": lambda a, b: a | b,
    "V_OR3_B32": lambda a, b, c: a | b | c,
    "V_XAD_U32": lambda a, b, c: (a ^ b) + c,
    "V_XOR_B32": lambda a, b: a ^ b,
}


def evaluate(mir, inputs):
    """The values that S_ENDPGM reads. `inputs` gives each physical register's 32 bits."""
    wide = set(re.findall(r"(%\d+)(?:\.sub\d)?:\w+_64", mir))
    words = {}

    def places(operand):
        if operand.startswith("$"):
            return operand[1:].split("_")
        name, half = re.match(r"(%\d+)(?:\.sub(\d))?", operand).groups()
        return [(name, int(half))] if half else [(name, i) for i in range(1 + (name in wide))]

    def read(operand):
        if operand == "$exec":
            return 1
        if operand[0] not in "%$":
            return int(operand) & WORD
        source = inputs if operand[0] == "$" else words
        return sum(source[place] << 32 * i for i, place in enumerate(places(operand)))

    for line in re.findall(r"^    (?!liveins)(\S.*)", mir.split("body:")[1], re.M):
        line = re.sub(r"\b(undef|killed|dead|early-clobber) ", "", line)
        if line.startswith("S_ENDPGM"):
            return [read(operand) for operand in re.findall(r"implicit (\S+?)(?:,|$)", line)]
        results, opcode, sources = re.fullmatch(r"(.*) = (\w+?)(?:_e\d+)? (.*)", line).groups()
        value = OPERATIONS[opcode](*(read(s) for s in sources.split(", ") if "implicit" not in s))
        for result in results.split(", "):
            for place in places(result):
                words[place] = value & WORD
                value >>= 32
    raise AssertionError("no S_ENDPGM")
