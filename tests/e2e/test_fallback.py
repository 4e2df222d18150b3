"""`fallback llvm`: whose code is kept, that the two mix, and that the metadata is true."""

import re

from harness import KERNELS, ROOT, SHARED, corpus, needs_shared
from samples import SCHEDULE_ONLY, TINY, DriverCase, holding, module

FAILS_ON_BAD = """
#include <gcnpipe/gcnpipe.h>
#include <string.h>
static gcn_status run(const gcn_run *run) {
    const bool is_bad = strcmp(gcn_function_name(run->function), "bad") == 0;
    return is_bad ? gcn_function_fail(run->function, NULL, "out of luck") : GCN_OK;
}
static const gcn_pass pass = {.size = sizeof pass, .name = "fragile", .run = run};
static gcn_status install(gcn_context *context) { return gcn_register_pass(context, &pass); }
GCN_PLUGIN("fragile", install);
"""


class Fallback(DriverCase):
    def compile(self, *options, pipeline="default", source="k.ll", output="k.s", status=0):
        arguments = pipeline, source, "-o", output, "--stats=s.json", *options
        return self.gcnpipe("run", *arguments, status=status).stderr

    def fallen_back(self):
        return {entry["name"] for entry in self.json("s.json")["functions"] if entry["fallback"]}

    def bodies(self, name):
        text = re.sub(r" *;.*", "", self.read(name).decode())
        found = re.findall(r"^([\w$][\w.$]*):\n(.*?)^\.Lfunc_end", text, re.M | re.S)
        return {
            function: re.findall(r"^\t[a-z].*", re.sub(r"\.L\w+", "L", body), re.M)
            for function, body in found
        }

    def plain_llc(self, source="k.ll", *flags):
        self.call("llc-22", "-mcpu=gfx906", *flags, source, "-o", "llc.s")
        return self.bodies("llc.s")

    def test_the_better_code_is_kept_for_each_kernel(self):
        options = "--target=gfx906", "--save-temps=.", "--leave-to-llvm=bilateral"
        self.compile(*options, source=KERNELS / "stencil.cl")
        self.assertEqual(self.fallen_back(), {"bilateral"})
        theirs, mixed = self.plain_llc("input.bc", "-O3"), self.bodies("k.s")
        self.assertEqual(mixed["bilateral"], theirs["bilateral"])
        vgprs = [self.kernels(name)["wave3d"]["vgpr_count"] for name in ("k.s", "llc.s")]
        self.assertLess(*vgprs)

    def test_waves_that_were_asked_for_are_kept_whatever_they_cost(self):
        source = ROOT / "examples" / "tutorial" / "before.cl"
        self.compile("--target=gfx906", "-Dwaves=4", source=source)
        (glow,) = self.json("s.json")["functions"]
        self.assertGreater(glow["ours"]["modelled_cycles"], 1.1 * glow["llc"]["modelled_cycles"])
        self.assertEqual((glow["llc"]["occupancy"], glow["emitted"]["occupancy"]), (3, 4))

    def test_code_that_is_no_better_is_llcs_to_the_byte(self):
        self.write("k.ll", module(holding("k", 0)))
        self.compile(output="k.o")
        self.call("llc-22", "-mcpu=gfx906", "-filetype=obj", "k.ll", "-o", "llc.o")
        self.assertEqual((self.fallen_back(), self.read("k.o")), ({"k"}, self.read("llc.o")))

    def test_callers_and_callees_go_together(self):
        self.write(
            "k.ll",
            module(
                holding("first", 20, scalars=8, call="shared"),
                holding("second", 5, call="shared"),
                holding("apart", 20, scalars=8, call="own"),
                holding("shared", 9, scalars=70, kind="internal"),
                holding("own", 9, scalars=70, kind="internal"),
            ),
        )
        theirs = self.plain_llc()
        self.compile("--no-fallback")
        ours = self.bodies("k.s")
        self.assertNotEqual(ours["shared"], theirs["shared"])  # llc's saves no registers
        group = {"first", "second", "shared"}
        for left in "second", "shared":
            self.compile("--no-fallback", "--leave-to-llvm", left)
            self.assertEqual(self.fallen_back(), group)
            expected = {name: (theirs if name in group else ours)[name] for name in theirs}
            self.assertEqual(self.bodies("k.s"), expected)
            self.assertEqual(self.kernels("k.s")["first"], self.kernels("llc.s")["first"])

    def test_a_failed_pass_falls_back_loudly_or_is_an_error(self):
        self.write("fragile.c", FAILS_ON_BAD)
        include = ROOT / "framework" / "include"
        self.call("cc", "-shared", "-fPIC", "-I", include, "fragile.c", "-o", "fragile.so")
        self.write("p.dsl", 'include "default"; load "./fragile.so"; stage pre_ra { fragile; }')
        self.write("k.ll", module(holding("bad", 70), holding("good", 70), group=1024))
        messages = self.compile("-q", pipeline="p.dsl")
        self.assertRegex(messages, r"out of luck[^$]*warning: 'bad' falls back to LLVM's code")
        self.assertEqual(self.bodies("k.s")["bad"], self.plain_llc()["bad"])
        refusal = self.compile("--no-fallback", pipeline="p.dsl", status=1)
        self.assertIn("error: in function 'bad': out of luck", refusal)

    def test_a_crash_of_llc_on_our_code_falls_back(self):
        self.write("k.ll", TINY)
        crashing = self.fake_llc('case "$*" in *-start-after*) exit 3;; esac')
        self.assertIn("all functions fall back", self.compile(*crashing))
        self.assertEqual(self.bodies("k.s"), self.plain_llc())

    def test_the_metadata_counts_the_spills_in_the_code(self):
        self.write("k.ll", module(holding("k", 200, scalars=240), holding("few", 1), group=1024))
        self.write("early.dsl", SCHEDULE_ONLY)
        self.write("late.dsl", "stage pre_emit { }")
        for pipeline, *options in (
            ["default"],
            ["default", "--no-fallback"],
            ["default", "--leave-to-llvm=k"],
            ["early.dsl"],
            ["late.dsl"],
        ):
            with self.subTest(pipeline=pipeline, options=options):
                self.compile(*options, pipeline=pipeline)
                self.compile(*options, pipeline=pipeline, output="k.hsaco")
                code = "\n".join(self.bodies("k.s")["k"])
                kernel = self.kernels("k.hsaco")["k"]
                self.assertEqual(kernel, self.kernels("k.s")["k"])
                self.assertEqual(kernel["sgpr_spill_count"], code.count("v_writelane_b32"))
                self.assertEqual(kernel["vgpr_spill_count"], code.count("buffer_store_dword"))
                self.assertGreater(min(kernel["sgpr_spill_count"], kernel["vgpr_spill_count"]), 127)

    def assert_mixes_faithfully(self, cpu, path):
        self.assertEqual(self.compile("-q", "--no-fallback", source=path, output="ours.s"), "")
        self.assertEqual(self.compile("-q", source=path), "")
        self.call("llc-22", f"-mcpu={cpu}", path, "-o", "llc.s")
        sides = {name: (self.bodies(name), self.kernels(name)) for name in ("llc.s", "ours.s")}
        bodies, kernels = self.bodies("k.s"), self.kernels("k.s")
        for function in self.json("s.json")["functions"]:
            name, fallback = function["name"], function["fallback"]
            side_bodies, side_kernels = sides["llc.s" if fallback else "ours.s"]
            self.assertTrue(bodies[name] == side_bodies[name], name)
            self.assertEqual(kernels.get(name), side_kernels.get(name))
            if "emitted" in function:
                judged = function["llc" if fallback else "ours"]
                self.assertEqual(judged["occupancy"], function["emitted"]["occupancy"], name)

    @needs_shared
    def test_each_function_of_the_corpus_is_one_sides_unchanged(self):
        for cpu, path in [*corpus(1), ("gfx90a", SHARED / "corpus" / "gfx90a" / "own-calls.bc")]:
            with self.subTest(path):
                self.assert_mixes_faithfully(cpu, path)
