"""Settings per kernel and expectations against llc, inside llc and through MIR files."""

import json
import re

from harness import Case


def kernel(name, loads):
    """Holds `loads` values across a barrier, so it needs as many VGPRs or spills."""
    return f"""
__attribute__((amdgpu_flat_work_group_size(1, 256)))
kernel void {name}(global volatile float *p) {{
    float v[{loads}];
    p += __builtin_amdgcn_workitem_id_x();
    _Pragma("unroll") for (int i = 0; i < {loads}; i++) v[i] = p[i];
    _Pragma("unroll") for (int i = 0; i < {loads}; i++) p[i] = v[{loads} - 1 - i];
}}"""


class Settings(Case):
    target = "gfx906"

    def setUp(self):
        super().setUp()
        self.write("k.cl", kernel("a", 36) + kernel("b", 36) + kernel("tiny", 2))

    def compile(self, text, *options, status=0, output="k.s", source="k.cl"):
        self.write("p.dsl", f'include "default";\n{text}')
        flags = ["--", "-nogpulib"] if source == "k.cl" else []
        words = ["p.dsl", source, "--target", self.target, "-o", output, "--stats", "s.json"]
        return self.gcnpipe("run", *words, *options, *flags, status=status)

    def figures(self, key):
        functions = json.loads((self.dir / "s.json").read_text())["functions"]
        return {f["name"]: f["emitted"].get(key, f.get(key)) for f in functions if "emitted" in f}

    def llcs_occupancy(self):
        text = (self.dir / "k.s").read_text()
        return dict(re.findall(r"(?s)\.amdhsa_kernel (\w+).*?; Occupancy: (\d+)", text))

    def both_paths(self):
        words = ["k.cl", "--target", self.target, "--to", "pre_ra", "--save-temps", "t"]
        self.write("empty.dsl", "stage pre_ra {}")
        self.gcnpipe("run", "empty.dsl", *words, "-o", "x.mir", "--", "-nogpulib")
        return ("k.cl", "t/pre_ra.in.mir")

    def test_a_let_holds_for_the_kernels_that_match(self):
        for source in self.both_paths():
            self.compile('for "a" { let waves = 8; }', source=source)
            self.assertEqual(self.figures("occupancy"), {"a": 8, "b": 6, "tiny": 10})

    def test_globs_that_match_nothing_get_one_warning(self):
        text = 'for "a", "tinny" { let effort = 2; } stage pre_ra { for "c", "b" { schedule; } }'
        for source in self.both_paths():
            said = self.compile(text, source=source).stderr
            self.assertEqual(said.count("warning"), 1)
            self.assertRegex(said, r"p\.dsl:2:\d+: warning: no function matches '.*' or 1 more")
        self.assertIn("did you mean 'tiny'?", self.compile('for "tinny" { keep_ours; }').stderr)
        self.assertEqual(self.compile(text, "-q").stderr, "")
        self.assertNotIn("warning", self.compile('for "t*" { keep_ours; }').stderr)

    def test_the_later_block_wins_and_all_beat_the_command_line(self):
        self.compile('for "a", "b" { let waves = 7; } for "b" { let waves = 8; }', "-Dwaves=9")
        self.assertEqual(self.figures("occupancy"), {"a": 7, "b": 8, "tiny": 10})

    def test_use_runs_another_pipeline_which_the_output_depends_on(self):
        self.write("eight.dsl", 'include "max"; let waves = 8;')
        self.compile('for "b" { use "eight.dsl"; }', "--depfile", "k.d")
        self.assertEqual(self.figures("occupancy"), {"a": 6, "b": 8, "tiny": 10})
        self.assertIn("eight.dsl", (self.dir / "k.d").read_text())

    def test_leave_to_llvm_gives_its_reason(self):
        said = self.compile('let waves = 8; for "a" { leave_to_llvm; }').stderr
        self.assertRegex(said, r"(?m)^a .*llc's code kept: it is left to LLVM")
        self.assertEqual(self.figures("occupancy")["b"], 8)

    def test_no_new_spills_beats_the_floor(self):
        for source in self.both_paths():
            self.compile('let waves = 8; for "a" { no_new_spills; }', source=source)
            self.assertEqual(self.figures("vgpr_spills")["a"], 0)
            self.assertIn("no_new_spills", self.figures("reason")["a"])

    def test_no_new_spills_never_chooses_llvms_code_for_a_transfer_to_lds(self):
        transfer = """local int l[64];
            __builtin_amdgcn_global_load_lds((global void *)p, l, 4, 0, 0); p[99] = l[1]; }"""
        self.target = "gfx942"
        self.write("k.cl", kernel("a", 80)[:-1] + transfer + kernel("b", 80))
        inside_llc, through_files = self.both_paths()
        for source, b_is_ours in (inside_llc, False), (through_files, True):
            self.compile('let waves = 8; for "*" { no_new_spills; }', source=source)
            self.assertEqual(self.figures("fallback"), {"a": False, "b": not b_is_ours})
            self.assertEqual(self.figures("occupancy")["a"], 8)

    def test_keep_ours_overrules_the_model(self):
        self.write("idle.dsl", 'load "hoist"; stage pre_ra { hoist; } fallback llvm;')
        for source in self.both_paths():
            for body, reasons in ("", 1), ("keep_ours;", 0):
                self.write("q.dsl", f'include "idle.dsl"; for "tiny" {{ {body} }}')
                flags = ["--", "-nogpulib"] if source == "k.cl" else []
                words = ["q.dsl", source, "--target", self.target, "-o", "k.s", *flags]
                said = self.gcnpipe("run", *words).stderr
                self.assertEqual(len(re.findall(r"(?m)^tiny .*kept: ours", said)), reasons, said)

    def test_launch_limits_the_waves_so_none_is_paid_for(self):
        text = 'let waves = 8; for "a" { launch(lds: 20000, workgroup: 256); }'
        for source in self.both_paths():
            self.compile(text + 'expect "a": limited_by == lds;', source=source)
            self.assertEqual(self.figures("occupancy")["a"], 3)
            self.assertEqual(self.figures("vgpr_spills")["a"], 0)
            self.assertIn(".amdhsa_group_segment_fixed_size 0", (self.dir / "k.s").read_text())

    def test_a_cap_holds_in_llvms_own_reckoning(self):
        for self.target, cap in (("gfx906", 5), ("gfx90a", 3), ("gfx90a", 1)):
            for source in self.both_paths():
                self.compile(f'for "a", "tiny" {{ limit(waves: {cap}); }}', source=source)
                found = self.llcs_occupancy()
                self.assertEqual((found["a"], found["tiny"]), (str(cap), str(cap)), source)
                self.assertGreater(int(found["b"]), cap)

    def test_expectations_against_llc(self):
        for source in self.both_paths():
            for options in ([], ["--no-fallback"]):
                text = 'let waves = 8; expect "a": occupancy > llc.occupancy && llc.cycles > 0;'
                self.compile(text, *options, source=source)
                text = "let waves = 8; expect spills <= llc.spills;"
                said = self.compile(text, *options, source=source, status=1).stderr
                self.assertRegex(said, r"for 'b'.*found spills = [1-9]\d*, llc.spills = 0")

    def test_warnings_give_the_readable_name_and_its_line(self):
        self.write("k.cl", kernel("_Z1aPf", 36))
        self.write("p.dsl", 'include "default"; let waves = 11;')
        for llvm, place in ("22", " (k.cl:3)"), ("19", ""):
            words = f"p.dsl k.cl --target gfx906 --llvm {llvm} --to pre_ra -o k.s -- -g -nogpulib"
            said = self.gcnpipe("run", *words.split()).stderr
            self.assertIn(f"warning: in function 'a(float*)'{place}: ", said)
            self.assertNotIn("MIR", said)

    def test_a_rule_is_proved_with_a_kernels_constants_too(self):
        rule = """let mask = -1;
            rule r { match { %d = V_AND_B32_e32 k, %x; }
                     where k == mask; replace { %d = COPY %x; } }
            stage pre_ra { r; }"""
        self.write("right.dsl", rule)
        self.write("wrong.dsl", rule + 'for "a" { let mask = 1; }')
        said = self.gcnpipe("prove", "right.dsl", "--target", "gfx906", status=None)
        if "Z3" in said.stderr:
            self.skipTest("needs Z3")
        self.assertEqual(said.returncode, 0, said.stderr)
        self.gcnpipe("prove", "wrong.dsl", "--target", "gfx906", status=1)

    def test_mistakes_are_named(self):
        for text, message in {
            'for "a" { let wave = 1; }': "no 'let wave' to change; did you mean 'waves'",
            'for "a" { let waves = true; }': "expected a whole number",
            'for "a" { let waves = 99; }': "the pipeline fails with these settings",
            'for "a" { schedule; }': "passes run in a stage",
            'for "a" { launch(lds: 99999); }': "'lds' takes a number from 0 to 65536",
            'for "a" { launch(group: 1); }': "expected lds or workgroup",
            'for "a" { use "peephole"; }': "takes over other stages",
            'fallback none; for "a" { no_new_spills; }': "needs 'fallback llvm;'",
            "stage pre_ra { expect vgprs < llc.vgprs; }": "only in an 'expect' outside",
        }.items():
            self.assertRegex(self.compile(text, status=1).stderr, "p.dsl:2:.*" + re.escape(message))
        said = self.compile("expect vgprs < llc.vgprs;", output="k.mir", status=1).stderr
        self.assertIn("no final code of llc's", said)

    def test_the_new_words_are_still_names(self):
        self.compile("let use = 1; let llc = use; sequence launch {} stage pre_ra { launch; }")
