"""spill_to_lds: where it applies, that its code runs in any launch, what the checker refuses."""

import json
import re

from harness import ALL_TARGETS
from samples import DriverCase

# More values are live than there are registers, across a barrier and a divergent loop.
SOURCE = """\
#define ID(axis) __builtin_amdgcn_workitem_id_##axis()
#define SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
typedef uint words __attribute__((ext_vector_type(16)));
__attribute__((noinline)) uint callee(uint x) { return x * 7; }
kernel __attribute__((amdgpu_num_vgpr(VGPRS), ATTRIBUTE))
void k(volatile global uint *data, uint n PARAMETER) {
    OWN uchar own[5];
    uint id = (ID(z) * SIZE(y) + ID(y)) * SIZE(x) + ID(x), v[COUNT], sum = id;
    data += id * COUNT;
    #pragma unroll
    for (int i = 0; i < COUNT; i++)
        v[i] = data[i];
    if (id < 5)
        own[id] = v[0];
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    __builtin_amdgcn_s_barrier();
    for (uint trip = v[1] & 3; trip; trip--) {
        #pragma unroll
        for (int i = 0; i < COUNT; i++)
            v[i] += data[i] ^ sum;
        STATEMENT;
    }
    #pragma unroll
    for (int i = 0; i < COUNT; i++)
        data[i] = v[i] + own[id % 5] + sum;
}
"""
PRESETS = {"ATTRIBUTE": "amdgpu_flat_work_group_size(192, 192)", "PARAMETER": "", "COUNT": "30",
           "STATEMENT": "", "VGPRS": "32", "OWN": "local"}
# It spills tuples, reloads single dwords, saves callee-saved VGPRs, and leaves AGPRs free.
CALLEE = """\
typedef uint quad __attribute__((ext_vector_type(4)));
__attribute__((noinline)) void callee(volatile global quad *data) {
    quad v[18];
    uint agpr;
    __asm volatile("; %0" : "=a"(agpr));
    #pragma unroll
    for (int i = 0; i < 18; i++)
        v[i] = data[i];
    #pragma unroll
    for (int i = 0; i < 72; i++)
        ((volatile global uint *)data)[i] = v[17 - i % 18][i / 18];
}
kernel void k(volatile global quad *data) { callee(data + __builtin_amdgcn_workitem_id_x() * 18); }
"""
INDEXING = "sum += (*(volatile global words *)data)[n & 15]"


class SpillToLds(DriverCase):
    def source(self, **macros):
        lines = [f"#define {name} {text}\n" for name, text in {**PRESETS, **macros}.items()]
        return self.write("k.cl", "".join(lines) + SOURCE)

    def compile(self, *options, pipeline="default", cpu="gfx906", output="k.s", **macros):
        """Returns the kernel's figures."""
        self.gcnpipe("run", pipeline, self.source(**macros), "--target", cpu, "--no-fallback", "-q",
                     "--llc-arg=-verify-machineinstrs", "--stats", "k.json", "-o", output, *options)
        (figures,) = [f["emitted"] for f in self.json("k.json")["functions"] if f["name"] == "k"]
        return figures

    def assert_runs(self, workgroup, cpu="gfx906", options=(), **macros):
        self.compile("-Dlds_spills=false", cpu=cpu, output="a.hsaco", **macros)
        self.assertTrue(self.compile(*options, cpu=cpu, output="b.hsaco", **macros)["lds_spills"])
        for shape in workgroup:
            with self.subTest(shape=shape):
                result = self.gcnpipe("verify", "a.hsaco", "b.hsaco", "--json", "--groups=1",
                                      f"--workgroup={shape}")
                self.assertEqual(json.loads(result.stdout)["kernels"][0]["verdict"], "same")

    def test_scratch_vanishes_and_the_waves_stay(self):
        roomy = {"VGPRS": "64", "COUNT": "64"}
        before = self.compile("-Dlds_spills=false", **roomy)
        self.assertEqual(self.kernels("k.s")["k"]["group_segment_fixed_size"], 5)
        slots = self.kernels("k.s")["k"]["private_segment_fixed_size"] // 4 - 1
        after = self.compile(**roomy)
        self.assertEqual((after["vgpr_spills"], after["lds_spills"], after["occupancy"]),
                         (0, before["vgpr_spills"], before["occupancy"]))
        kernel = self.kernels("k.s")["k"]
        self.assertEqual(kernel["private_segment_fixed_size"], 0)
        self.assertEqual(kernel["group_segment_fixed_size"], 8 + slots * 192 * 4)

    def test_only_the_rows_that_cost_no_work_group_are_taken(self):
        figures = self.compile(COUNT="50")
        self.assertTrue(figures["vgpr_spills"] and figures["lds_spills"])
        # 8 waves on each of 4 units are 10 work-groups, and each may have 12 granules of LDS.
        self.assertEqual(self.kernels("k.s")["k"]["group_segment_fixed_size"], 8 + 7 * 192 * 4)

    def test_a_stated_size_gives_more_rows_but_no_narrower_ones(self):
        macros = {"ATTRIBUTE": "amdgpu_flat_work_group_size(1, 512)", "COUNT": "50"}
        rows = []
        for size in 128, 512:
            self.write("p.dsl", f'include "default"; for "k" {{ launch(workgroup: {size}); }}')
            self.compile(pipeline="p.dsl", **macros)
            rows.append((self.kernels("k.s")["k"]["group_segment_fixed_size"] - 8) / 2048)
        self.assertEqual(rows, [1, 7])

    def test_any_shape_of_launch(self):
        self.assert_runs(["200", "5,7,3", "1,130", "1"],
                         ATTRIBUTE="amdgpu_flat_work_group_size(1, 200)")

    def test_a_single_wave_draws_no_offset(self):
        self.assert_runs(["8,8", "13"], ATTRIBUTE="amdgpu_flat_work_group_size(1, 64)")
        self.compile(ATTRIBUTE="amdgpu_flat_work_group_size(1, 64)")
        self.assertNotIn(b"s_barrier", self.read("k.s"))

    def test_m0_is_shared_with_register_indexing(self):
        self.assert_runs(["192"], STATEMENT=INDEXING)
        self.compile(STATEMENT=INDEXING)
        self.assertIn(b"s_set_gpr_idx_on", self.read("k.s"))

    def test_all_targets(self):
        for cpu in ALL_TARGETS[2:6]:
            self.assert_runs(["64,3"], cpu, COUNT="63")

    def test_through_mir_files(self):
        self.assert_runs(["192"], options=self.llc_without_bridge())

    def test_what_is_left_is_widened_where_that_is_possible(self):
        for path in (), self.llc_without_bridge():
            self.assert_runs(["192"], "gfx942", path, COUNT="96", STATEMENT=INDEXING)
            listing = self.call("llvm-objdump-22", "-d", "b.hsaco").stdout
            self.assertIn("scratch_store_dwordx", listing)

    def test_slots_that_llvm_may_move_to_agprs_get_no_offsets(self):
        result = self.gcnpipe("verify", self.write("k.cl", CALLEE), "--target=gfx942", "-Dwaves=8",
                              "--no-fallback", "--llc-arg=-enable-ipra=0", "--json", "--groups=1")
        self.assertEqual(json.loads(result.stdout)["kernels"][0]["verdict"], "same")

    def test_the_checker_refuses_offsets_that_llvm_may_ignore(self):
        self.compile("--save-temps=t", cpu="gfx942", COUNT="96", STATEMENT=INDEXING)
        good = self.read("t/regalloc.out.mir").decode()
        broken = re.sub(r"hasSpilledVGPRs: +false", "hasSpilledVGPRs: true", good)
        result = self.gcnpipe("check", "t/regalloc.in.mir", self.write("b.mir", broken), status=1)
        self.assertIn("which LLVM ignores", result.stderr)

    def test_a_split_work_group_gets_no_lds(self):
        for options in ["--", "-mtgsplit"], ["--llc-arg=-mattr=+tgsplit"]:
            for path in (), self.llc_without_bridge():
                with self.subTest(options=options, path=path):
                    figures = self.compile(*path, *options, cpu="gfx90a", COUNT="63")
                    self.assertTrue(figures["vgpr_spills"])
                    self.assertEqual(figures["lds_spills"], 0)

    def test_debug_information_changes_nothing(self):
        self.assertEqual(self.compile("--", "-g"), self.compile())

    def test_lds_that_others_may_use_is_left_alone(self):
        beyond = "sum += *(local uint *)(size_t)__builtin_amdgcn_groupstaticsize()"
        self.write("p.dsl", 'include "default"; for "k" { launch(lds: 64); }')
        for case in [{"PARAMETER": ", local uint *more", "STATEMENT": "sum += *more"},
                     {"STATEMENT": beyond}, {"pipeline": "p.dsl"},
                     {"STATEMENT": "sum = callee(sum)", "COUNT": "60"},
                     {"STATEMENT": '__asm volatile("s_mov_b32 m0, 4")'}]:
            for path in (), self.llc_without_bridge():
                with self.subTest(case=case, path=path):
                    figures = self.compile(*path, **case)
                    self.assertTrue(figures["vgpr_spills"])
                    self.assertEqual(figures["lds_spills"], 0)

    def test_a_kernel_that_declares_no_lds_may_reach_the_launchs_by_a_flat_pointer(self):
        flat_store = "*(volatile generic uint *)(local uint *)(size_t)n = sum"
        for statement, has_rows in ("", True), (flat_store, False):
            with self.subTest(statement):
                figures = self.compile("--", "-cl-std=CL2.0", OWN="private", STATEMENT=statement)
                self.assertEqual(figures["lds_spills"] > 0, has_rows)

    def test_the_checker_refuses_what_is_broken(self):
        self.compile("--save-temps=a", "-Dlds_spills=false", STATEMENT=INDEXING)
        self.compile("--save-temps=b", STATEMENT=INDEXING)
        before, after = (self.read(f"{side}/regalloc.out.mir").decode() for side in "ab")
        self.gcnpipe("check", "a/regalloc.out.mir", "b/regalloc.out.mir")
        wave = "may reach the spills of another wave"
        for pattern, replacement, message in [
            (r"(ADDTID_B32 (?:\w+ )*\$vgpr\d+), 776,", r"\1, 8,", "expected"),  # a shared row
            (r"(ADDTID_B32 .*)\b776,", r"\g<1>264,", "ADDTID"),  # rows that overlap
            (r"(ADDTID_B32.*) 8,", r"\1 0,", "ADDTID"),  # the kernel's own LDS
            (r"ldsSize: +\d+", "ldsSize: 776", "ADDTID"),
            (r"ldsSize: +\d+", "ldsSize: 4", "may use all of the former"),
            (r"ldsSize: +\d+", "ldsSize: 66000", "more than a spill can reach"),
            (r"\$m0 = S_MOV_B32 \$sgpr\d+", "$m0 = S_MOV_B32 0", wave),
            (r"(?s)(_GPR_IDX_.*?)    \$m0 = S_MOV_B32 \$sgpr\d+\n", r"\1", wave),
            (r"(V_MOV_B32_e32) 256", r"\1 128", "DS_WRITE_B32"),
            (r"(DS_ADD_RTN.*\n.*\n).*S_BARRIER\n", r"\1", "DS_WRITE_B32"),
        ]:
            with self.subTest(pattern=pattern, replacement=replacement):
                broken = re.sub(pattern, replacement, after)
                self.assertNotEqual(broken, after)
                result = self.gcnpipe("check", "a/regalloc.out.mir", self.write("b.mir", broken),
                                      status=1)
                self.assertIn(message, result.stderr)
        dynamic = [self.write(name, re.sub(r"dynLDSAlign: +1", "dynLDSAlign: 4", text))
                   for name, text in [("a.mir", before), ("b.mir", after)]]
        self.assertIn("comes at launch", self.gcnpipe("check", *dynamic, status=1).stderr)
        split = [self.write(name, text.replace('-features"="', '-features"="+tgsplit,'))
                 for name, text in [("a.mir", before), ("b.mir", after)]]
        self.assertIn("may be split", self.gcnpipe("check", *split, status=1).stderr)
