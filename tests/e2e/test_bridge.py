"""The pipeline inside LLVM: what stays LLVM's, what the bridge gains, and its hosts."""

import json
import os
import re
import shutil
import unittest
from pathlib import Path

from harness import BUILD, GCNPIPE, KERNELS, ROOT, SHARED, corpus, needs_shared
from samples import TINY, DriverCase, holding, module

FAULTS = ROOT / "tests" / "faults"
BRIDGE = BUILD / "lib" / "libgcnpipe-bridge.so"
VERIFY = "--llc-arg=-verify-machineinstrs"
DEVICE = "-x", "hip", "-nogpuinc", "-nogpulib", "--offload-arch=gfx906", "-O3"
CALLER = """\
__attribute__((device)) float scaled(float);
extern "C" __attribute__((global)) void k(float *p) { *p = scaled(*p); }
"""
CALLEE = "__attribute__((device, noinline)) float scaled(float x) { return 3 * x; }\n"
# `turn` needs more VGPRs than a callee may destroy, and `pass_on` really tail-calls it.
TURN = """
#define EACH _Pragma("unroll") for (int i = 0; i < 50; i++)
__attribute__((noinline)) static void turn(global volatile int *p) {
    int v[50];
    EACH v[i] = p[i];
    EACH p[i] = v[49 - i];
}
__attribute__((noinline)) static void pass_on(global volatile int *p) { *p = 1; turn(p); }
kernel void k(global volatile int *p) {
    int held[50];
    p += 100 * get_global_id(0);
    EACH held[i] = p[50 + i];
    CALLEE(p);
    EACH p[i] += held[i];
}
"""
# The rule leaves a pair whose halves are never live together, once for each XOR.
HALVES = """\
rules halves {
  rule or_minus_and {
    match { %unlike = V_XOR_B32_e32 %a, %b; }
    replace {
      %pair.sub0:vreg_64 = V_OR_B32_e32 %a, %b;
      %either = V_MOV_B32_e32 %pair.sub0;
      %pair.sub1 = V_AND_B32_e32 %a, %b;
      %unlike = V_SUB_U32_e32 %either, %pair.sub1;
    }
  }
}
stage pre_ra { halves; }
"""
XORS = """\
kernel void k(global uint4 *data) {
    data += __builtin_amdgcn_workitem_id_x();
    data[0] ^= data[256];
}
"""
CRASHES = """
#include <gcnpipe/gcnpipe.h>
#include <stdlib.h>
static gcn_status run(const gcn_run *run) { (void)run; abort(); }
static const gcn_pass pass = {.size = sizeof pass, .name = "doomed", .run = run};
static gcn_status install(gcn_context *context) { return gcn_register_pass(context, &pass); }
GCN_PLUGIN("doomed", install);
"""


class BridgeCase(DriverCase):
    def run_quietly(self, *arguments):
        self.assertEqual(self.gcnpipe("run", "-q", *arguments).stderr, "")

    def flags(self, *arguments):
        printed = self.gcnpipe("flags", *arguments).stdout
        self.assertEqual(printed.count("\n"), 1)
        return printed.split()

    def made_by_gcnpipe(self, path):
        functions = json.loads(self.gcnpipe("report", "--json", path).stdout)["functions"]
        return {function["made_by_gcnpipe"] for function in functions}


class LeftToLlvm(BridgeCase):
    def assert_is_llcs(self, cpu, path):
        self.call("llc-22", f"-mcpu={cpu}", "-filetype=obj", path, "-o", "llc.o")
        self.write("late.dsl", "stage pre_emit { }")
        for way in ["default", "--leave-to-llvm=*"], ["late.dsl"]:
            self.run_quietly(way[0], path, *way[1:], "-o", "k.o")
            self.assertTrue(self.read("k.o") == self.read("llc.o"), way)

    def test_calls_and_spills(self):
        callee = holding("own", 9, scalars=70, kind="internal")
        self.write("k.ll", module(holding("k", 90, call="own"), callee, group=1024))
        self.assert_is_llcs("gfx906", "k.ll")

    @needs_shared
    def test_the_corpus(self):
        for cpu, path in [*corpus(1, 1), ("gfx906", SHARED / "corpus" / "gfx906" / "own-debug.bc")]:
            with self.subTest(path):
                self.assert_is_llcs(cpu, path)
                self.run_quietly("default", path, "--no-fallback", VERIFY, "-o", "k.o")

    def test_what_is_shown_changes_no_byte(self):
        source = KERNELS / "stencil.cl", "--target=gfx906"
        self.run_quietly("default", *source, "-o", "quiet.o", "--", "-g")
        self.gcnpipe("run", "default", *source, "-o", "loud.o", "--stats=s.json", "--save-temps=t",
                     "--print-after=all", "-j2", "--", "-g")
        self.assertTrue(self.read("quiet.o") == self.read("loud.o"))


class Gains(BridgeCase):
    def test_restrict_lets_stores_pass_loads(self):
        self.run_quietly("default", FAULTS / "restrict-ignored.hip", "--target=gfx906", "-ok.s",
                         "--stats=s.json", "--", "-nogpuinc", "-nogpulib")
        (kernel,) = self.json("s.json")["functions"]
        self.assertEqual(kernel["ours"]["vgpr_spills"], 0)
        self.assertGreaterEqual(kernel["ours"]["occupancy"], kernel["llc"]["occupancy"])

    def test_a_function_that_only_kernels_call_saves_no_registers(self):
        for callee, saves in ("turn", False), ("pass_on", True):
            self.write("k.cl", TURN.replace("CALLEE", callee))
            self.run_quietly("default", "k.cl", "--target=gfx906", "-ok.s", "--no-fallback", VERIFY)
            self.assertEqual(b"Folded Spill" in self.read("k.s"), saves)
            said = self.gcnpipe("verify", "k.cl", "--target=gfx906", "--no-fallback", "--json")
            self.assertEqual(json.loads(said.stdout)["kernels"][0]["verdict"], "same")

    def test_an_attribute_with_a_value_reaches_the_budget(self):
        """`alignstack` takes s34 for a base pointer, however little it asks for."""
        values = range(80)
        self.write("k.ll", "\n".join([
            "define void @f() alignstack(16) {",
            *(f'%s{i} = call i32 asm sideeffect "; define $0", "=s"()' for i in values),
            *(f'call void asm sideeffect "; use $0", "s"(i32 %s{i})' for i in values),
            "ret void", "}",
        ]))
        self.run_quietly("default", "k.ll", "--target=gfx906", "-ok.s", "--no-fallback", VERIFY)
        self.assertIn(b"; define s35", self.read("k.s"))
        self.assertNotIn(b"; define s34", self.read("k.s"))

    def test_a_caller_knows_what_its_callees_callee_destroys(self):
        self.run_quietly("default", FAULTS / "nested-clobber.ll", "--target=gfx906", "-ok.s",
                         "--no-fallback", VERIFY)
        first = int(re.search(r"global_load_dwordx4 v\[(\d+):", self.read("k.s").decode())[1])
        self.assertGreater(first, 9)
        self.assertLess(self.kernels("k.s")["k"]["vgpr_count"], 40)  # the convention starts there

    def test_each_unconnected_live_range_gets_a_register_of_its_own(self):
        report = self.gcnpipe("verify", self.write("k.cl", XORS), "--target=gfx906", "--groups=1",
                              "--pipeline", self.write("p.dsl", HALVES), "--no-fallback", VERIFY)
        self.assertRegex(report.stdout, r"k +same")

    def test_a_tail_call_may_lose_the_return_address(self):
        self.run_quietly("default", FAULTS / "tail-call-clobber.ll", "--target=gfx906", "-ok.s",
                         "--no-fallback", VERIFY)
        self.assertIn("k", self.kernels("k.s"))

    @needs_shared
    def test_calls_are_no_worse_than_llcs_and_some_better(self):
        path = SHARED / "corpus" / "gfx906" / "own-calls.bc"
        figures = {}
        for way in "--leave-to-llvm=*", "-j1":
            self.run_quietly("default", path, way, "-ok.s", "--stats=s.json")
            for f in self.json("s.json")["functions"]:
                if "emitted" in f:
                    cycles = f["llc" if f["fallback"] else "ours"]["modelled_cycles"]
                    figures.setdefault(f["name"], []).append((f["emitted"]["occupancy"], cycles))
        for name, (llcs, ours) in figures.items():
            self.assertTrue(ours[0] >= llcs[0] and ours[1] <= 1.01 * llcs[1], (name, llcs, ours))
        self.assertTrue(any(ours[0] > llcs[0] or ours[1] < 0.95 * llcs[1]
                            for llcs, ours in figures.values()))


class Hosts(BridgeCase):
    def setUp(self):
        super().setUp()
        self.write("k.hip", CALLEE + CALLER)

    def test_another_llvm_is_refused(self):
        said = self.host("llc-19", f"-load={BRIDGE}", "-gcnpipe-pipeline=default", "/dev/null",
                         status=1).stderr
        self.assertRegex(said, r"built for LLVM 22\.\d+ and cannot run in LLVM 19")

    def test_flags_reach_whichever_step_generates_the_code(self):
        self.write("k.cl", "kernel void k(global float *p) { *p += *p; }")
        ours = self.flags("default", "--no-fallback")
        hip = *DEVICE, "--offload-device-only", "-Werror", "k.hip"
        opencl = "--target=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib", "-O2", "-Werror", "k.cl"
        for source in hip, (*hip, "--offload-new-driver"), (*hip, "-foffload-lto"), opencl:
            with self.subTest(source):
                self.assertEqual(self.host("clang-22", *ours, *source, "-c", "-ok.o").stderr, "")
                self.assertEqual(self.made_by_gcnpipe("k.o"), {True})
        self.call("clang-22", *hip, "-c", "-o", "plain.o")
        self.assertEqual(self.made_by_gcnpipe("plain.o"), {False})
        self.assertIn("Not made by gcnpipe", self.gcnpipe("report", "plain.o").stdout)

    def test_openmp_offload(self):
        # Debian has no run-time library for the device, which only a bare kernel does without.
        self.write("k.c", "void f(float *p) {\n"
                          "#pragma omp target teams ompx_bare num_teams(1) thread_limit(64)\n"
                          "{ *p += *p; }\n}\n")
        offload = "-fopenmp", "-fopenmp-extensions", "--offload-arch=gfx906", "-nogpulib", "-O2"
        self.call("clang-22", *offload, "-fPIC", "-c", "k.c")
        self.host("clang-22", *offload, "-nostdlib", "-shared", "k.o", "-o", "k.so",
                  *self.flags("default", "--link"))
        self.assertEqual(self.made_by_gcnpipe("k.so"), {True})

    def test_a_mistake_shows_when_the_flags_are_asked_for(self):
        self.write("p.dsl", "stage pre_ra { shedule; }")
        result = self.gcnpipe("flags", "p.dsl", status=1)
        self.assertEqual((result.stdout, result.stderr.count("error:")), ("", 1))

    def test_a_link_on_several_threads_gives_the_same_code(self):
        self.write("k.ll", module(*(holding(f"k{i}", 20 + i) for i in range(8))))
        self.call("opt-22", "k.ll", "-o", "k.bc")
        options = [word for word in self.flags("default", "--link") if word.startswith("-mllvm=")]
        for threads in 1, 4:
            self.host("ld.lld-22", "-shared", "--plugin-opt=mcpu=gfx906", "--lto-partitions=4",
                      f"--thinlto-jobs={threads}", *options, "k.bc", "-o", f"{threads}.hsaco")
        self.assertTrue(self.read("1.hsaco") == self.read("4.hsaco"))
        self.assertEqual(self.made_by_gcnpipe("4.hsaco"), {True})

    @unittest.skipUnless(Path("/usr/include/hip/hip_runtime.h").exists(), "needs the HIP headers")
    def test_the_example_with_relocatable_device_code(self):
        shutil.copytree(ROOT / "examples" / "hip", self.dir / "hip")
        self.call("cmake", "-S", "hip", "-B", "build", "-G", "Ninja", f"-DGCNPIPE={GCNPIPE}",
                  "-DRDC=ON")
        self.host("ninja", "-C", "build")
        self.assertEqual(self.made_by_gcnpipe("build/wave"), {True})
        self.write("hip/pipeline.dsl", 'include "default"; expect "advance<*": vgprs < 2;')
        failed = self.host("ninja", "-C", "build", status=1).stdout
        self.assertRegex(failed, r"(?s)Linking.*expectation failed for .*advance<")
        self.assertNotIn("Building", failed)

    def test_without_the_bridge_all_goes_through_mir_files(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.dir / "bare")
        (self.dir / "bare" / "lib" / BRIDGE.name).unlink()
        program = self.dir / "bare" / "bin" / "gcnpipe"
        self.assertRegex(self.call(program, "doctor").stdout, r"bridge +not built")
        self.assertIn("without its plugin", self.call(program, "flags", "default", status=1).stderr)
        self.write("k.ll", TINY)
        said = self.call(program, "run", "default", "k.ll", "-ok.o", "--no-fallback", "-v").stderr
        self.assertIn("-start-after", said)


class Launcher(BridgeCase):
    def launch(self, *command, options=(), compiler="clang-22", pipeline="default", status=0):
        arguments = pipeline, *options, "--", compiler, *DEVICE, "--offload-device-only", *command
        return self.gcnpipe("launch", *arguments, status=status).stderr

    def test_remarks_are_about_the_code_that_is_emitted(self):
        remarks = "-Rpass-analysis=kernel-resource-usage", "-c", "-o", "k.o"
        said = self.launch(*remarks, FAULTS / "remarks-order.hip")
        self.assertIn("Dynamic Stack: True", said)
        self.assertRegex(said, r" VGPRs: \d+ ")
        said = self.launch(*remarks, FAULTS / "remarks-spills.hip", options=["--no-fallback"])
        (kernel,) = json.loads(self.gcnpipe("report", "--json", "k.o").stdout)["functions"]
        self.assertGreater(kernel["vgpr_spills"], 0)
        self.assertIn(f"VGPRs Spill: {kernel['vgpr_spills']} ", said)

    def test_a_warning_of_the_back_end_comes_once_and_obeys_werror(self):
        command = FAULTS / "remarks-spills.hip", "-c", "-o", "k.o", "-Wframe-larger-than=4"
        self.assertEqual(self.launch(*command).count("warning: stack frame size"), 1)
        self.assertIn("error: stack frame size", self.launch(*command, "-Werror", status=1))

    def test_side_files_are_those_of_a_plain_compile(self):
        self.write("k.hip", CALLEE + CALLER)
        command = "k.hip", "-c", "-g", "-gsplit-dwarf", "-fstack-usage", "-o"
        for folder in "plain", "ours":
            (self.dir / folder).mkdir()
        self.call("clang-22", *DEVICE, "--offload-device-only", *command, "plain/k.o")
        self.launch(*command, "ours/k.o")
        names = [sorted(os.listdir(self.dir / folder)) for folder in ("plain", "ours")]
        self.assertEqual(*names)
        self.assertGreater(len(names[0]), 1)

    def test_an_older_clang_goes_through_our_llvm(self):
        self.write("k.hip", CALLEE + CALLER)
        self.launch("k.hip", "-c", "-ok.o", compiler="clang-19", options=["--no-fallback"])
        self.assertEqual(self.made_by_gcnpipe("k.o"), {True})

    def test_a_crash_in_a_pass_is_one_line_and_llvms_code(self):
        self.write("doomed.c", CRASHES)
        include = ROOT / "framework" / "include"
        self.call("cc", "-shared", "-fPIC", "-I", include, "doomed.c", "-o", "doomed.so")
        self.write("p.dsl", 'include "default"; load "./doomed.so"; stage pre_ra { doomed; }')
        self.write("k.hip", CALLEE + CALLER)
        self.write("k.ll", TINY)
        crash = r"pass 'doomed' crashed on function '\w+' \(SIGABRT\)\n\Z"
        warning = r"\Agcnpipe: warning: all functions fall back to LLVM's code: " + crash
        self.assertRegex(self.launch("k.hip", "-c", "-ok.o", pipeline="p.dsl"), warning)
        self.assertEqual(self.made_by_gcnpipe("k.o"), {False})
        self.assertRegex(self.gcnpipe("run", "p.dsl", "k.ll", "-ok.o", "-q").stderr, warning)
        refusal = self.gcnpipe("run", "p.dsl", "k.ll", "-ok.o", "--no-fallback", status=1).stderr
        self.assertRegex(refusal, r"\Agcnpipe: error: " + crash)
