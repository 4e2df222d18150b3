"""wave_priority against LLVM's pass, on random control flow and on real kernels."""

import random
import re
from pathlib import Path

from harness import Case, corpus, llc, mir_bodies, needs_shared

LOAD = "$vgpr0 = GLOBAL_LOAD_DWORD undef $vgpr2_vgpr3, 0, 0, implicit $exec"
VALU = "$vgpr1 = V_MOV_B32_e32 0, implicit $exec"
LDS = "$vgpr4 = DS_READ_B32_gfx9 undef $vgpr5, 0, 0, implicit $exec"
SALU = "$sgpr4 = S_MOV_B32 0"
END = "S_ENDPGM 0"

Blocks = list[list[str]]


def module(functions: list[Blocks], convention: str = "amdgpu_kernel", attribute: str = "") -> str:
    text = "--- |\n"
    for index in range(len(functions)):
        text += f"  define {convention} void @f{index}() {attribute} {{ ret void }}\n"
    for index, blocks in enumerate(functions):
        text += f"...\n---\nname: f{index}\ntracksRegLiveness: true\nbody: |\n"
        for number, lines in enumerate(blocks):
            text += f"  bb.{number}:\n" + "".join(f"    {line}\n" for line in lines)
    return text + "...\n"


def random_function(draw: random.Random) -> Blocks:
    """Loops, diamonds, several exits and unreachable blocks all come out of this."""
    count = draw.randint(1, 7)
    blocks = []
    for number in range(count):
        lines = draw.choices([LOAD, VALU, LDS, SALU], [2, 8, 1, 1], k=draw.randint(0, 7))
        target = f"%bb.{draw.randint(1, max(1, count - 1))}"
        branches = [f"S_CBRANCH_SCC1 {target}, implicit undef $scc"] * 4
        ending = draw.choice([*branches, f"S_BRANCH {target}", SALU, END])
        blocks.append([*lines, END if number == count - 1 else ending])
    return blocks


def outline(mir: str) -> list[list[tuple[list[int], list[str]]]]:
    """Per function and block: its successors, and its opcodes, S_SETPRIO as its level."""
    functions = []
    for body in mir_bodies(mir):
        blocks = []
        for text in re.split(r"\n  bb\.\d+.*", body)[1:]:
            successors = re.findall(r"%bb\.(\d+)", "".join(re.findall(r"successors:.*", text)))
            opcodes = re.findall(r"(?m)^ +(?:[^A-Z\n]*? )?(S_SETPRIO \d|[A-Z]\w+)", text)
            steps = [opcode.removeprefix("S_SETPRIO ") for opcode in opcodes]
            blocks.append(([int(number) for number in successors], steps))
        functions.append(blocks)
    return functions


def lowers_before_raising(steps: list[str]) -> bool:
    return "0" in steps and "3" in steps[steps.index("0"):]


class WavePriority(Case):
    def place(self, source: Path, threshold: int, cpu: str = "gfx906") -> str:
        stage = f"stage pre_emit {{ wave_priority(threshold: {threshold}); }}"
        pipeline = self.write("p.dsl", f'load "wave_priority"; {stage}')
        return self.gcnpipe("run", pipeline, source, "--target", cpu, "-o", "-", "-q").stdout

    def compare(self, source: Path, threshold: int, cpu: str = "gfx906") -> list:
        """Checks that our steps are LLVM's but for its bug, and returns them with its edges."""
        option = f"-amdgpu-set-wave-priority-valu-insts-threshold={threshold}"
        command = [*llc(cpu), "-passes=amdgpu-set-wave-priority", option, source, "-o", "-"]
        theirs = outline(self.call(*command).stdout)
        ours = outline(self.place(source, threshold, cpu))
        self.assertTrue(ours)
        self.assertEqual(list(map(len, ours)), list(map(len, theirs)))
        # llc renumbers the blocks, and spells out the successors that the input leaves implicit.
        ours = [[(b[0], a[1]) for a, b in zip(*pair)] for pair in zip(ours, theirs)]
        for mine, llvms in zip(ours, theirs):
            self.assertEqual(mine[1:], llvms[1:])
            entries = [mine[0][1], llvms[0][1]]
            if lowers_before_raising(entries[1]):
                entries = [[step for step in entry if step != "3"] for entry in entries]
            self.assertEqual(*entries)
        return ours

    def check_paths(self, blocks: list[tuple[list[int], list[str]]]) -> None:
        seen, pending = set(), [(0, None)]
        while pending:
            state = number, level = pending.pop()
            if state in seen:
                continue
            seen.add(state)
            successors, steps = blocks[number]
            for step in filter(str.isdigit, steps):
                self.assertFalse(step == "0" and level is None, "lowers before it raises")
                level = step
            self.assertFalse(level == "3" and not successors, "ends at high priority")
            pending += [(successor, level) for successor in successors]

    def test_random_control_flow(self) -> None:
        draw = random.Random(9)
        source = self.write("in.mir", module([random_function(draw) for _ in range(500)]))
        for threshold in (0, 3, 6):
            functions = self.compare(source, threshold)
            self.assertGreater(sum("3" in blocks[0][1] for blocks in functions), 20)
            for blocks in functions:
                self.check_paths(blocks)
            once = self.place(source, threshold)
            self.assertEqual(self.place(self.write("once.mir", once), threshold), once)

    def test_an_early_load_is_issued_at_high_priority(self) -> None:
        source = self.write("in.mir", module([[[SALU, LOAD, VALU, VALU, END]]]))
        steps = outline(self.place(source, 2))[0][0][1]
        self.assertEqual(steps[:4], ["S_MOV_B32", "3", "GLOBAL_LOAD_DWORD", "0"])

    def test_kernels_only_and_the_attribute_comes_first(self) -> None:
        blocks = [[[VALU, LOAD, VALU, VALU, END]]]
        name = '"amdgpu-wave-priority-threshold"'
        for convention, attribute, threshold, placed in (
            ("amdgpu_kernel", f'{name}="2"', 100, True),
            ("amdgpu_kernel", f'{name}="3"', 1, False),
            ("", "", 1, False),
        ):
            source = self.write("in.mir", module(blocks, convention, attribute))
            self.assertEqual("S_SETPRIO" in self.place(source, threshold), placed)

    @needs_shared
    def test_corpus(self) -> None:
        for cpu, path in corpus():
            with self.subTest(cpu=cpu, module=path.stem):
                self.call(*llc(cpu), "-stop-after=si-late-branch-lowering", path, "-o", "late.mir")
                text = re.sub(r"  scavengeFI:.*\n", "", (self.dir / "late.mir").read_text())
                for threshold in (100, 10):
                    self.compare(self.write("late.mir", text), threshold, cpu)
