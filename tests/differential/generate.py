#!/usr/bin/env python3
"""Prints the random kernels of some seeds, as one file that is both OpenCL and C.

They are free of races and of undefined behaviour, and their floating point is exactly rounded, so
every compiler must give the same memory. A work-item stores only to its own rows, except by atomic
operations that commute, or between barriers.
"""

import random
import sys
from contextlib import contextmanager

CONSTANTS = [0, 1, 2, 3, 7, 16, 64, 65, 255, 0x1234, 0xFFFF, 0x3F800000, 0x9E3779B9, 0xFFFFFFFF]
REALS = [("float", "FLOAT_BITS", "__builtin_fmaf"), ("double", "DOUBLE_BITS", "__builtin_fma")]


class Function:
    """The body of a kernel or a callee while it is written."""

    def __init__(self, rng, name, callees):
        self.rng, self.name, self.callees = rng, name, callees
        self.lines, self.depth, self.names = [], 1, 0
        self.words, self.uniforms, self.wides, self.arrays = [], [], [], []
        self.weights = []  # loaded from read-only memory, and never changed
        self.counters = []  # of the loops around the statement
        self.is_uniform = False  # all work-items of the group run the statement together
        self.may_break = False

    def add(self, line):
        self.lines.append("    " * self.depth + line)

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def chance(self, probability):
        return self.rng.random() < probability

    def constant(self):
        return f"{self.rng.choice([*CONSTANTS, self.rng.getrandbits(32)])}u"

    def word(self):
        return self.rng.choice(self.words)

    def combine(self, operand, depth):
        if depth == 0:
            return operand()
        a, b = (self.combine(operand, self.rng.randrange(depth)) for _ in range(2))
        by = self.rng.randrange(1, 32)
        return self.rng.choice([
            f"({a} + {b})", f"({a} - {b})", f"({a} ^ {b})", f"({a} * ({b} | 1u))",
            f"({a} + ({b} & {self.constant()}))", f"({a} ^ ({b} | {operand()}))",
            f"(({a} << {by % 5}) + {b})", f"({a} ^ ({b} >> ({operand()} & 31u)))",
            f"(ROTATE({a}, {by}) + {b})", f"(({a} & 0xffffu) * ({b} >> 16) + {operand()})",
            f"({a} + MIN({b}, {operand()}))", f"({a} ^ (uint)((int){b} >> {by}))",
            f"({operand()} < {operand()} ? {a} : {b})", f"({a} + (({b} >> 8) & 0xffu))",
            f"({a} + (uint)((ulong){b} * {operand()} >> 32))",
        ])

    def uniform(self, depth=1):
        return self.combine(lambda: self.rng.choice(self.uniforms or [self.constant()]), depth)

    def value(self, depth=2):
        def operand():
            pool = self.rng.choices(
                [self.words, self.uniforms, self.counters, self.weights, [self.constant()]],
                [12, 3, 2, 1, 2])[0]
            return self.rng.choice(pool or self.words)
        return self.combine(operand, depth)

    def condition(self):
        return self.rng.choice([f"{self.value(1)} & {1 << self.rng.randrange(9)}u",
                                f"{self.word()} < {self.value(1)}",
                                f"({self.word()} & 7u) == {self.rng.randrange(8)}"])

    def index(self, size):
        if self.chance(0.5):
            return str(self.rng.randrange(size))
        return f"({self.rng.choice([*self.counters, self.word()])} & {size - 1}u)"

    def row(self):
        return f"{self.rng.choice('ab')}[{self.index(16)}]"

    def element(self):
        name, stride = self.rng.choice(self.arrays)
        return f"{name}[{self.index(4)} * {stride}]"

    @contextmanager
    def nested(self, heading, is_uniform, counter=None):
        saved = self.is_uniform, self.may_break, self.counters
        self.add(heading + " {")
        self.depth += 1
        self.is_uniform &= is_uniform
        if counter:
            self.may_break, self.counters = not self.is_uniform, [*self.counters, counter]
        yield
        self.depth -= 1
        self.add("}")
        self.is_uniform, self.may_break, self.counters = saved

    def declare(self, pool, kind, prefix, value):
        name = self.fresh(prefix)
        self.add(f"{kind} {name} = {value};")
        pool.append(name)

    def declare_array(self):
        """Only four elements are used, so that a large frame costs no time."""
        size = self.rng.choice([4, 7, 19, 70, 300, 1100])
        alignment = self.rng.choice([4, 4, 8, 16, 64, 256])
        name, stride = self.fresh("frame"), (size - 1) // 3
        qualifier = self.rng.choice(["", "volatile "])
        self.add(f"{qualifier}uint {name}[{size}] __attribute__((aligned({alignment})));")
        self.add(" ".join(f"{name}[{i * stride}] = {self.word()};" for i in range(4)))
        self.arrays.append((name, stride))

    def digest(self, names):
        """Every value is used at the end, so all are live throughout."""
        text = "0u"
        for name in names:
            text = f"({text} * 3u + {name})"
        return text

    def live_values(self):
        halves = [f"(uint)({name} ^ {name} >> 32)" for name in self.wides]
        cells = [f"{name}[{i * stride}]" for name, stride in self.arrays for i in range(4)]
        return self.words + self.uniforms + self.weights + halves + cells

    # Statements

    def arithmetic(self):
        self.add(f"{self.word()} {self.rng.choice('+^-')}= {self.value()};")

    def real_arithmetic(self):
        kind, bits, fma = self.rng.choice(REALS)
        a, b, c = (f"({kind})(int){self.word()}" for _ in range(3))
        result = self.rng.choice([f"{fma}({a}, {b}, {c})", f"{a} * 0.375f - {b}"])
        self.add(f"{self.word()} ^= {bits}({result});")

    def wide_arithmetic(self):
        if self.wides:
            a, b = self.rng.choice(self.wides), self.rng.choice(self.wides)
            self.add(self.rng.choice([f"{a} += (ulong){self.word()} * {self.word()};",
                                      f"{a} += {b} << ({self.word()} & 63u);",
                                      f"{self.word()} += (uint)({a} >> 29) + ({a} < {b});"]))

    def memory(self):
        a, b = self.rng.choice(["ab", "ba", "aa"])
        self.add(self.rng.choice([
            f"{self.row()} = {self.value(1)};", f"{self.row()} += {self.word()};",
            f"{self.word()} += {self.row()};",
            f"{self.word()} ^= {self.condition()} ? {self.row()} : {self.row()};",
            f"((global unsigned char *){a})[{self.index(64)}] = {self.word()};",
            f"{{ quad t = *(global quad *)({a} + {self.index(8)}); t.words[1] += {self.word()}; "
            f"*(global quad *)({b} + {self.index(8)}) = t; }}",
            f"{self.word()} += ATOMIC(add, &{self.row()}, {self.word()});",
        ]))

    def frame(self):
        if self.arrays:
            self.add(f"{self.element()} += {self.word()}; {self.word()} ^= {self.element()};")

    def indexed_vector(self):
        parts = ", ".join(self.word() for _ in range(8))
        self.add(f"{{ uint_x8 t = {{{parts}}}; t[{self.word()} & 7u] = {self.word()}; "
                 f"{self.word()} += t[{self.rng.choice([self.word(), self.uniform()])} & 7u]; }}")

    def branch(self):
        is_uniform = bool(self.uniforms) and self.chance(0.3)
        condition = f"{self.uniform()} & 4u" if is_uniform else self.condition()
        with self.nested(f"if ({condition})", is_uniform):
            self.statements(self.rng.randint(1, 3))
            if self.may_break and self.chance(0.4):
                self.add(self.rng.choice(["break;", "continue;"]))
        if self.chance(0.4):
            with self.nested("else", is_uniform):
                self.statements(self.rng.randint(1, 2))

    def loop(self):
        is_uniform = bool(self.uniforms) and self.chance(0.5)
        counter = self.fresh("i")
        bound = f"1u + ({self.uniform()} & 3u)" if is_uniform else f"{self.value(1)} & 3u"
        heading = f"for (uint {counter} = 0, {counter}n = {bound}; {counter} < {counter}n; "
        with self.nested(f"{heading}{counter}++)", is_uniform, counter):
            self.statements(self.rng.randint(2, 5))

    def call(self):
        if self.callees:
            self.add(self.rng.choice(self.callees).call_from(self, self.callees))

    def kinds(self):
        nesting = {self.branch: 4, self.loop: 4} if self.depth < 4 else {}
        return {self.arithmetic: 8, self.real_arithmetic: 1, self.wide_arithmetic: 2,
                self.memory: 7, self.frame: 3, self.indexed_vector: 0.4, self.call: 3, **nesting}

    def statements(self, count):
        for _ in range(count):
            kinds = self.kinds()
            self.rng.choices(list(kinds), list(kinds.values()))[0]()


class Callee(Function):
    """Its arguments fill the registers or go on to the stack. OpenCL allows no recursion."""

    def __init__(self, rng, name, callees):
        super().__init__(rng, name, callees)
        self.count = rng.choice([1, 2, 5, 12, 34])
        self.takes_block = self.chance(0.25)
        self.words = [f"x{i}" for i in range(self.count)]
        self.parameters = ", ".join([
            "global uint *a", "global uint *b", "private volatile uint *cell",
            *(f"uint {name}" for name in self.words), *["block given"] * self.takes_block])

    def call_from(self, caller, others):
        arguments = ["a", "b", "&cell_"]
        arguments += [caller.word() for _ in range(self.count)]
        if self.takes_block:
            arguments.append(f"(block){{{{{caller.word()}, [19] = {caller.word()}}}}}")
        twins = [other.name for other in others if other.parameters == self.parameters]
        function = self.name
        if len(twins) > 1 and caller.chance(0.3):
            function = f"({caller.condition()} ? &{twins[0]} : &{twins[1]})"
        return (f"{{ volatile uint cell_ = {caller.word()}; "
                f"uint t = {function}({', '.join(arguments)}); {caller.word()} += t ^ cell_; }}")

    def text(self):
        if self.takes_block:
            self.add(f"given.words[{self.index(16)}] += x0; x0 ^= given.words[19] + "
                     f"given.words[{self.index(4)}];")
        for _ in range(self.rng.choice([1, 2, 6, 20])):
            self.declare(self.words, "uint", "v", f"{self.row()} + {self.word()}")
        for _ in range(self.rng.choice([0, 0, 1, 2])):
            self.declare_array()
        self.statements(self.rng.randint(1, 3))
        self.add(f"*cell += {self.word()};")
        self.add(f"return {self.digest(self.live_values())};")
        return "\n".join([f"NOINLINE uint {self.name}({self.parameters}) {{", *self.lines, "}"])


class Kernel(Function):
    def __init__(self, rng, name, callees, uses_idioms):
        super().__init__(rng, name, callees)
        self.is_uniform, self.uses_idioms = True, uses_idioms
        self.uses_waves = self.chance(0.5)

    def budget(self):
        """A caller needs v31 and s33 at the least."""
        vectors = self.rng.choice([40, 48, 64] if self.callees else [16, 20, 24, 32, 48])
        scalars = self.rng.choice([56, 72] if self.callees else [40, 48, 56])
        waves = self.rng.choice([4, 5, 6] if self.callees else [6, 8])
        return self.rng.choice([
            "", f"amdgpu_num_vgpr({vectors})", f"amdgpu_num_sgpr({scalars})",
            f"amdgpu_num_vgpr({vectors}), amdgpu_num_sgpr({scalars})",
            f"amdgpu_waves_per_eu({waves})"])

    def table(self):
        self.add(f"{self.word()} += table[{self.value(1)} & 255u];")

    def guarded_loads(self):
        """As in the copy of a tile with bounds checks."""
        for _ in range(self.rng.randint(2, 5)):
            condition = self.rng.choice([f"{self.uniform()} & 2u", f"id & {self.constant()}",
                                         f"ITEM < ({self.uniform()} & 127u)", self.condition()])
            source = f"table[(ITEM + {self.uniform()}) & 255u]" if self.chance(0.8) else self.row()
            reader = self.rng.choice([f"{self.row()} = t;", f"{self.word()} += t * {self.word()};",
                                      f"{self.rng.choice('ab')}[{self.rng.randrange(16)}] = ~t;",
                                      f"{self.word()} += (uint)(((ulong)t + p.wide) >> 7);"])
            self.add(f"{{ uint t = ({condition}) ? {source} : {self.constant()}; {reader} }}")

    def shared_atomic(self):
        operation, word = self.rng.choice([("add", 0), ("xor", 8), ("or", 16)])
        place = self.rng.choice([word, f"{word} + ({self.word()} & 7u)"])
        self.add(f"ATOMIC({operation}, &shared[{place}], {self.value(1)});")

    def scalar_arithmetic(self):
        operand = self.rng.choice([self.uniform(2), f"table[{self.uniform()} & 255u]"])
        self.add(f"{self.rng.choice(self.uniforms)} += {operand};")

    def idiom(self):
        """What the library of rules looks for."""
        a, b, c, by = self.word(), self.word(), self.word(), self.uniform()
        kind = self.rng.choice(["int", "uint"])
        x, y = f"({kind}){a}", f"({kind}){b}"
        dividend = self.rng.choice([x, f"({kind}){self.uniform()}"])
        real, bits, fma = self.rng.choice(REALS)
        self.add(f"{self.word()} += " + self.rng.choice([
            f"{dividend} {self.rng.choice('/%')} ({kind})(({by} >> {self.rng.randint(1, 31)}) + 1)",
            f"{a} * {self.rng.choice([b, by, '43u', '1000003u'])}", f"{c} - {a} * {by}",
            f"(uint)(((ulong){a} << 32 | {b}) * ((ulong){c} << 32 | {by}) >> 32)",
            f"{self.condition()} ? MIN({x}, {y}) : ({x} < {y} ? {y} : {x})",
            f"(({a} ^ {b}) & {c}) ^ {b}",
            f"(a + 8)[(int){a} >> 29] ^ (b + 8)[(int){a} >> 29]",
            f"{bits}({fma}({fma}(({real})(int){a}, ({real}){b}, ({real})0.3), ({real}){c}, "
            f"({real})-1.7))",
        ]) + ";")

    def swizzle(self):
        """Packed arithmetic on the elements of a tuple, in any order."""
        numbers = ", ".join(f"(float)(int){self.word()}" for _ in range(4))
        chosen = ", ".join(f"t[{self.rng.choice([3, 3, 2, 1])}]" for _ in range(4))
        self.add(f"{{ volatile float_x4 cell = {{{numbers}}}; float_x4 t = cell; "
                 f"t *= (float_x4){{{chosen}}}; "
                 + "".join(f"{self.word()} ^= FLOAT_BITS(t[{i}]); " for i in range(4)) + "}")

    def exchange(self):
        word = f"shared[32 + GROUP * 8 + {self.rng.randrange(8)}]"
        store, load = self.rng.choice([
            (f"lds[ITEM] = {self.value(1)};", f"lds[{self.word()} % WORKGROUP]"),
            (f"lds[ITEM] = 0; BARRIER(); ATOMIC(add, &lds[{self.word()} & 3u], {self.word()});",
             "lds[ITEM & 3u]"),
            (f"if (ITEM == {self.rng.randrange(128)}) {word} = {self.word()};", word)])
        self.add(store + " BARRIER();")
        self.arithmetic()
        self.add(f"{self.word()} += {load}; BARRIER();")

    def cross_lane(self):
        target, value = self.word(), self.value(1)
        self.add(self.rng.choice([
            f"{target} += SHUFFLE({value}, {self.word()});",
            f"{target} ^= READ_LANE({value}, {self.uniform()});",
            f"{target} += (uint)(BALLOT(({self.condition()}) != 0) >> 19);",
            f"{target} += ROW_SHIFT({self.word()}, {value}, {self.rng.randrange(1, 16)});",
            f"SUM_IF({target}, {self.condition()}, {value});",
            f"sums = outer_product({value}, {self.word()}, sums);"]))

    def kinds(self):
        kinds = {**super().kinds(), self.table: 2, self.guarded_loads: 3, self.shared_atomic: 0.7}
        if self.uses_idioms:
            kinds |= {self.idiom: 12, self.swizzle: 2}
        if self.is_uniform:
            kinds[self.scalar_arithmetic] = 4
        if self.is_uniform and self.uses_waves:
            kinds |= {self.exchange: 3, self.cross_lane: 7}
        return kinds

    def declare_values(self):
        self.add("LOCAL_ARRAY uint lds[WORKGROUP];")
        self.add("const uint id = GROUP * WORKGROUP + ITEM;")
        self.add("global uint *shared = out + ITEMS * RESULTS;")
        self.add("float_x4 sums = {0, 1, 2, 3};")
        self.add("a += id * ROW; b += id * ROW;")
        for i in range(self.rng.choice([2, 4, 10, 24, 44])):
            source = self.rng.choice([f"p.words[{i % 6}]", "n", "p.byte + GROUP", "p.half_word"])
            self.declare(self.uniforms, "uint", "s", f"table[{i}] ^ {source}")
        for i in range(self.rng.choice([3, 8, 14, 22, 30, 50])):
            source = f"{'ab'[i // 16 % 2]}[{i % 16}]" if i < 32 else f"table[ITEM + {i}]"
            self.declare(self.words, "uint", "v", f"{source} + {self.uniform(0)}")
        for i in range(self.rng.choice([0, 0, 4, 12])):
            self.declare(self.weights, "uint", "c", f"table[ITEM + {64 + i}] ^ {self.uniform(0)}")
            self.add(f"{self.word()} += {self.weights[-1]};")
        for _ in range(self.rng.choice([0, 0, 2, 5])):
            self.declare(self.wides, "ulong", "w", f"p.wide ^ (ulong){self.word()} << 21")
        for _ in range(self.rng.choice([0, 0, 0, 1, 3])):
            self.declare_array()

    def text(self):
        self.declare_values()
        self.statements(self.rng.randint(3, 8))
        if self.chance(0.2):
            self.add(f"if ({self.condition()}) return;")
        values = self.live_values() + [f"(uint)sums[{i}]" for i in range(4)]
        self.rng.shuffle(values)
        for i in range(8):
            self.add(f"out[id * RESULTS + {i}] = {self.digest(values[i::8])};")
        return "\n".join([
            f"KERNEL(__attribute__(({self.budget()})))",
            f"{self.name}(global uint *out, global uint *a, global uint *b, "
            "const global uint *restrict table, settings p, uint n) {", *self.lines, "}"])


def kernel(seed):
    rng = random.Random(seed)
    callees, texts = [], []
    for number in range(rng.choice([0, 0, 0, 0, 1, 2, 3])):
        callee = Callee(rng, f"k{seed}_f{number}", list(callees))
        texts.append(callee.text())
        callees.append(callee)
    return "\n\n".join([*texts, Kernel(rng, f"k{seed}", callees, seed % 2).text()])


def module(seeds):
    seeds = sorted(seeds)
    return "\n\n".join([
        '#include "prelude.inc"', *map(kernel, seeds),
        "#ifndef __OPENCL_C_VERSION__\n"
        f"host_kernel *const host_kernels[] = {{{''.join(f'k{seed}, ' for seed in seeds)}0}};\n"
        f"const long host_seeds[] = {{{', '.join(map(str, seeds))}}};\n#endif\n"])


if __name__ == "__main__":
    print(module(map(int, sys.argv[1:])), end="")
