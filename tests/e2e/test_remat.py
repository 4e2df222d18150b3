"""remat on made-up functions, beside llc's own scheduler, which also rematerialises."""

import json
import re
from pathlib import Path

from harness import Case, llc

CPU = "gfx900"  # 24 VGPRs allow 10 waves, 28 allow 9, 32 allow 8; 80 SGPRs allow 10
INVARIANT = ":: (dereferenceable invariant load (s256), addrspace 4)"
LOOP = "S_CBRANCH_SCC1 %bb.{}, implicit undef $scc"

Lines = list[str]


def constants(count: int, first: int = 0) -> Lines:
    numbers = range(first, first + count)
    return [f"%c{i}:vgpr_32 = V_MOV_B32_e32 {100 + i}, implicit $exec" for i in numbers]


def uses(*names: str) -> Lines:
    return [f"S_NOP 0, implicit %{name}" for name in names]


def function(ballast: int, before: Lines, *after: Lines) -> str:
    """bb.1 holds `ballast` VGPRs that nothing can compute again, between the given blocks."""
    loads = [f"%b{i}:vgpr_32 = DS_READ_B32_gfx9 undef %none:vgpr_32, 0, 0, implicit $exec"
             for i in range(ballast)]
    peak = [*loads, "S_NOP 0, " + ", ".join(f"implicit %b{i}" for i in range(ballast))]
    text = "--- |\n  define amdgpu_kernel void @f() #0 { ret void }\n"
    text += '  attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }\n...\n'
    text += "---\nname: f\ntracksRegLiveness: true\n"
    text += "machineFunctionInfo:\n  isEntryFunction: true\nbody: |\n"
    for number, lines in enumerate([before, peak, *after, ["S_ENDPGM 0"]]):
        text += f"  bb.{number}:\n" + "".join(f"    {line}\n" for line in lines)
    return text + "...\n"


def opcodes(mir: str) -> list[Lines]:
    blocks = re.split(r"\n  bb\.\d+.*", mir)[1:]
    return [re.findall(r"\b(?:[VS]|DS)_[A-Z0-9_]*[A-Z0-9]", block) for block in blocks]


class Remat(Case):
    def remat(self, text: str, options: str = "") -> tuple[str, str]:
        """The result, which llc's verifier accepts, and the messages."""
        pipeline = self.write("p.dsl", f'load "remat"; stage pre_ra {{ remat{options}; }}')
        source = self.write("in.mir", text)
        run = self.gcnpipe("run", pipeline, source, "--target", CPU, "-o", "out.mir", "-q")
        self.call(*llc(CPU), "-run-pass=none", "-verify-machineinstrs", "out.mir", "-o", "-")
        return (self.dir / "out.mir").read_text(), run.stderr

    def waves(self, name: str | Path) -> int:
        report = json.loads(self.gcnpipe("report", name, "--target", CPU, "--json").stdout)
        return report["functions"][0]["occupancy"]["max"]

    def assert_beats_llc(self, text: str, waves: int) -> str:
        result, _ = self.remat(text)
        self.call(*llc(CPU), "-run-pass=machine-scheduler", "in.mir", "-o", "llc.mir")
        self.assertEqual(self.waves("out.mir"), waves)
        self.assertLess(self.waves("llc.mir"), waves)
        return result

    def assert_untouched(self, text: str) -> None:
        self.assertEqual(opcodes(self.remat(text)[0]), opcodes(text))

    def test_moves_the_fewest_that_gain_the_wave(self) -> None:
        for ballast, moves in (20, 1), (22, 3), (24, 5):
            text = function(ballast, constants(5), uses("c0", "c1", "c2", "c3", "c4"))
            blocks = opcodes(self.remat(text)[0])
            self.assertEqual((self.waves("in.mir"), self.waves("out.mir")), (9 - (moves > 4), 10))
            self.assertEqual([block.count("V_MOV_B32") for block in blocks[:3]],
                             [5 - moves, 0, moves])

    def test_prefers_the_coldest_place(self) -> None:
        text = function(22, constants(3), [*uses("c0", "c2"), LOOP.format(2)], uses("c1"))
        result, _ = self.remat(text)
        self.assertEqual(self.waves("out.mir"), 10)
        self.assertEqual([block.count("V_MOV_B32") for block in opcodes(result)], [2, 0, 0, 1, 0])

    def test_nothing_moves_if_no_wave_can_be_won(self) -> None:
        self.assert_untouched(function(25, constants(3), uses("c0", "c1", "c2")))
        self.assert_untouched(function(10, constants(3), uses("c0", "c1", "c2")))

    def test_nothing_moves_to_a_reader_of_other_lanes(self) -> None:
        reader = "%s:sreg_32_xm0 = V_READLANE_B32 %c0, 5"
        self.assert_untouched(function(24, constants(1), [reader, *uses("s")]))

    def test_nothing_moves_past_a_new_value_of_its_input(self) -> None:
        before = ["%x:sreg_32 = S_MOV_B32 1", "%c:vgpr_32 = V_MOV_B32_e32 %x, implicit $exec"]
        self.assert_untouched(function(24, before, ["%x:sreg_32 = S_MOV_B32 2", *uses("c", "x")]))

    def test_a_lane_mask_stays_under_its_exec(self) -> None:
        masks = [f"%m{i}:sreg_64_xexec = V_CMP_EQ_U32_e64 {i}, %c0, implicit $exec"
                 for i in range(40)]
        readers = [f"%r{i}:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, %c0, %m{i}, implicit $exec"
                   for i in range(40)]
        self.assert_untouched(function(1, [*constants(1), *masks], readers))

    def test_several_users_in_several_regions(self) -> None:
        self.assert_beats_llc(function(24, constants(1), uses("c0"), uses("c0")), 10)

    def test_a_chain_of_address_arithmetic(self) -> None:
        before = [
            "%base:sreg_64 = S_GETPC_B64",
            "%id:vgpr_32 = DS_READ_B32_gfx9 undef %none:vgpr_32, 0, 0, implicit $exec",
            "%bytes:vgpr_32 = V_LSHLREV_B32_e32 2, %id, implicit $exec",
            "undef %p.sub0:vreg_64, %carry:sreg_64_xexec = "
            "V_ADD_CO_U32_e64 %base.sub0, %bytes, 0, implicit $exec",
            "%high:vgpr_32 = COPY %base.sub1",
            "%p.sub1:vreg_64, dead %out:sreg_64_xexec = "
            "V_ADDC_U32_e64 0, %high, %carry, 0, implicit $exec",
        ]
        result = self.assert_beats_llc(function(23, before, uses("p", "id")), 10)
        self.assertEqual(opcodes(result)[2][:3], ["V_LSHLREV_B32", "V_ADD_CO_U32", "V_ADDC_U32"])

    def test_a_sum_whose_halves_have_different_lanes(self) -> None:
        before = [
            "%base:sreg_64 = S_GETPC_B64",
            "%id:vgpr_32 = DS_READ_B32_gfx9 undef %none:vgpr_32, 0, 0, implicit $exec",
            "undef %p.sub0:vreg_64, %carry:sreg_64_xexec = "
            "V_ADD_CO_U32_e64 %base.sub0, %id, 0, implicit $exec",
            "$exec = S_AND_B64 $exec, %base, implicit-def $scc",
            "%p.sub1:vreg_64, dead %out:sreg_64_xexec = "
            "V_ADDC_U32_e64 0, %id, %carry, 0, implicit $exec",
        ]
        self.assert_untouched(function(23, before, uses("p", "id", "carry")))

    def test_invariant_scalar_loads(self) -> None:
        loads = [f"%s{i}:sgpr_256 = S_LOAD_DWORDX8_IMM %base, {32 * i}, 0 {INVARIANT}"
                 for i in range(10)]
        readers = uses(*(f"s{i}" for i in range(10)), "base")
        before = ["%base:sreg_64 = S_GETPC_B64", *loads, *readers]
        self.assert_beats_llc(function(24, before, readers), 10)

    def test_more_than_one_wave_at_a_time(self) -> None:
        self.assert_beats_llc(function(24, constants(12), uses(*(f"c{i}" for i in range(12)))), 10)

    def test_cuts_spilling(self) -> None:
        result, _ = self.remat(function(258, constants(2), uses("c0", "c1")))
        self.assertEqual(opcodes(result)[2].count("V_MOV_B32"), 2)

    def test_waves_that_are_asked_for_come_at_any_cost(self) -> None:
        text = function(24, constants(1), [*uses("c0"), LOOP.format(2)])
        self.remat(text, "(waves: 10)")
        self.assertEqual(self.waves("out.mir"), 10)

    def test_says_what_stands_in_the_way(self) -> None:
        _, messages = self.remat(function(27, constants(3), uses("c0", "c1", "c2")), "(waves: 10)")
        self.assertIn("reaches 9 of 10 waves: bb.1 keeps", messages)

    def test_a_move_to_a_free_agpr_beats_a_chain(self) -> None:
        before = [*constants(1), "%x:vgpr_32 = V_MUL_LO_U32_e64 %c0, %c0, implicit $exec",
                  "%y:vgpr_32 = V_MUL_LO_U32_e64 %x, %x, implicit $exec"]
        self.write("in.mir", function(258, before, uses("y"), uses("y")))
        self.write("p.dsl", 'load "remat"; stage pre_ra { remat; }')
        for cpu, copies in ("gfx906", 2), ("gfx90a", 0):
            result = self.gcnpipe("run", "p.dsl", "in.mir", "--target", cpu, "-o", "-").stdout
            self.assertEqual(opcodes(result)[2].count("V_MUL_LO_U32"), copies)
