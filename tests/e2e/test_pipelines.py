"""The pipeline language: control, errors, limits, and files as people save them."""

import resource
import shutil

from harness import KERNELS, Case

MIR = """\
name: {name}
body: |
  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    S_ENDPGM 0, implicit %0
"""
# Each rule changes the constant, which then tells what has run.
RULES = "".join(
    f"rule {name} {{ match {{ %x = V_MOV_B32_e32 {old}; }}"
    f" replace {{ %x = V_MOV_B32_e32 {new}; }} }}\n"
    for name, old, new in [("two", 1, 2), ("three", 2, 3), ("four", 3, 4), ("nine", 1, 9)]
) + """rule longer {
  match { %x = V_MOV_B32_e32 1; }
  replace { %t:vgpr_32 = V_MOV_B32_e32 5; %x = V_NOT_B32_e32 %t; }
}
"""


class PipelineCase(Case):
    def run_pipeline(self, text, *options, names=("f",), **more):
        self.write("in.mir", "---\n" + "...\n---\n".join(MIR.format(name=n) for n in names))
        return self.gcnpipe("run", self.write("p.dsl", text).name, "in.mir", "--target", "gfx906",
                            "-o", "-", *options, **more)

    def constants(self, text, *options, **more):
        output = self.run_pipeline(text, *options, **more).stdout
        return [int(part.split(",")[0]) for part in output.split("V_MOV_B32_e32 ")[1:]]

    def errors(self, text, *options, **more):
        result = self.run_pipeline(text, *options, status=1, **more)
        self.assertEqual(result.stdout, "")
        return result.stderr


class Control(PipelineCase):
    def test_statements(self):
        for body, constant in [
            ("", 1),
            ("if vgprs == 1 && !is_kernel { two; } else { nine; }", 2),
            ("if target == gfx90a { two; } else if instructions > 1 { nine; }", 9),
            ("if limited_by == none && 1 << 3 | 1 == 9 && min(7, 3) % 2 == 1 { two; }", 2),
            ("try { longer; } keep if instructions > old.instructions;", 5),
            ("try { longer; } keep if instructions < old.instructions; two;", 2),
            ("best by instructions { { longer; } { nine; } { two; } }", 9),
            ("best by occupancy, -instructions { { two; } { longer; } }", 5),
            ("repeat { four; three; two; }", 4),
            ("repeat 2 { four; three; two; }", 3),
        ]:
            with self.subTest(body):
                self.assertEqual(self.constants(f"{RULES}stage pre_ra {{ {body} }}"), [constant])

    def test_a_rejected_branch_leaves_no_trace(self):
        untouched = self.run_pipeline("stage pre_ra { }")
        for body in ["try { longer; expect false; } keep if cycles < old.cycles;",
                     "best by cycles { { longer; expect false; } { } }"]:
            tried = self.run_pipeline(f"{RULES}stage pre_ra {{ {body} expect instructions == 2; }}")
            self.assertEqual(tried.stdout, untouched.stdout)
            self.assertNotIn("not proved", tried.stderr)

    def test_patterns_match_symbols_and_demangled_names(self):
        names = "f", "_Z5scaleIfEvPT_", "other"
        for pattern, constants in [('"f", "o*"', [2, 1, 2]), ('"scale<*"', [1, 2, 1]),
                                   ('"void scale<float>*"', [1, 2, 1]), ('"_Z5*"', [1, 2, 1])]:
            text = f"{RULES}stage pre_ra {{ for {pattern} {{ two; }} }}"
            self.assertEqual(self.constants(text, names=names), constants)

    def test_includes_constants_and_sequences(self):
        self.write("parts/rules.dsl", RULES)
        self.write("parts/base.dsl", 'include "rules.dsl"; let more = false;\n'
                   "sequence last { if more { four; } } stage pre_ra { three; last; }")
        base = 'include "parts/base.dsl"; include "parts/rules.dsl";'
        self.assertEqual(self.constants(base + "stage pre_ra { two; }"), [2])
        early = base + "stage pre_ra before three { two; }"
        self.assertEqual(self.constants(early), [3])
        self.assertEqual(self.constants(early, "-D", "more=true"), [4])
        self.assertEqual(self.constants(early + "if target == gfx906 { let more = true; }"), [4])

    def test_names_shadow_keywords_and_metrics(self):
        text = f"{RULES}let vgprs = 7; let keep = 7; sequence best {{ two; }}"
        self.assertEqual(self.constants(text + "stage pre_ra { if vgprs == keep { best; } }"), [2])

    def test_files_as_people_save_them(self):
        clean = f"target gfx906;\n{RULES}stage pre_ra {{\n  two;  # ünïcode\n}}\n"
        for text in [clean.replace("\n", "\r\n"), "\ufeff" + clean, clean.replace(" ", "\t"),
                     clean.rstrip(), clean.replace("gfx906", "GFX906"), "\n\n" + clean + "# end"]:
            self.assertEqual(self.constants(text), [2])

    def test_the_whole_language_together(self):
        shutil.copy(KERNELS / "gemm.cl", self.dir)
        self.write("p.dsl", RULES + """
            target gfx906; input "gemm.cl"; output "gemm.hsaco";
            load "schedule"; load "remat"; load "wave_priority";
            stage pre_ra {
              if limited_by == vgprs { try { remat; schedule; } keep if occupancy > old.occupancy; }
              best by cycles { { schedule(goal: latency); } { schedule(goal: pressure); } }
              for "reduce_*" { two; }
            }
            stage pre_emit { wave_priority(threshold: 100); }
            fallback llvm;
            expect "*gemm*": occupancy >= 1 && scratch == 0;""")
        self.gcnpipe("run", "p.dsl")
        self.assertEqual((self.dir / "gemm.hsaco").read_bytes()[:4], b"\x7fELF")


class Errors(PipelineCase):
    def test_each_names_its_cause(self):
        schedule = 'load "schedule"; stage pre_ra { %s }'
        rule = "rule r { match { %s } replace { %s } }"
        move = "%x = V_MOV_B32_e32 %y;"
        for text, message in [
            (schedule % "shedule;", "'schedule'"),
            (schedule % "schedule(efort: 2);", "'effort'"),
            (schedule % "schedule(goal: latancy);", "'latency'"),
            (schedule % "schedule(effort: 0);", "1000"),
            (schedule % 'schedule(effort: "a");', "expected"),
            (schedule % "if ocupancy > 1 { }", "'occupancy'"),
            (schedule % "if vgprs { }", "expected"),
            (schedule % "if old.vgprs > 1 { }", "old"),
            (schedule % "schedule }", "expected"),
            (schedule % "expect vgprs / (vgprs - 1) > 0;", "zero"),
            (schedule % "expect vgprs > 5;", "wanted vgprs > 5, found vgprs = 1"),
            ("stage pre_ra { remat; }", 'load "remat";'),
            ("stage pre_rA { }", "'pre_ra'"),
            ("stage pre_emit { } stage pre_ra { }", "must be written before"),
            ("stage sgpr_spills { } stage regalloc { }", "exclude each other"),
            ('load "allocate"; stage regalloc { allocate(bank: vgpr); }', "SGPRs"),
            ('include "defualt";', "'default'"),
            ('include "p.dsl";', "includes itself"),
            ("sequence a { a; } stage pre_ra { a; }", "itself"),
            ("version 2;", "version 1"),
            ("// note", "'#'"),
            ('expect "g": true; stage pre_ra { }', "no function matches"),
            (rule % ("%x = V_MOV_B23_e32 %y;", ""), "'V_MOV_B32_e32'"),
            (rule % ("%x = V_MOV_B32_e32 %y, 1;", ""), "takes 1 operand"),
            (rule % (move, "%x = COPY %z;"), "does not bind '%z'"),
            (rule % (move, "%x = V_LSHLREV_B64_e64 1, %y;"), "bits wide"),
            (rule % (move, "%x = V_ACCVGPR_READ_B32_e64 %y;"), "gfx906 has no"),
            (rule % ("S_BARRIER;", ""), "side effects"),
            ("rules s { %s %s }" % (rule % (move, "%x = COPY %y;"),
                                    (rule % (move, "%x = COPY %y;")).replace(" r ", " q ")),
             "match the same code"),
            ("order o { 1 mfmaa; }", "'mfma'"),
        ]:
            with self.subTest(text):
                errors = self.errors(text)
                self.assertRegex(errors, r"^p\.dsl:1:\d+: error: ")
                self.assertRegex(errors, r"\n *\^\n")
                self.assertIn(message, errors.splitlines()[0])

    def test_one_run_reports_several(self):
        self.assertEqual(self.errors("stage pre_ra {\n a b;\n c d;\n}\nlet;").count("error:"), 3)
        self.assertEqual(self.errors("stage pre_ra { a; if b { c; } }").count("error:"), 3)

    def test_an_unknown_constant_on_the_command_line(self):
        self.assertIn("'effort'", self.errors("let effort = 1;", "-D", "efort=2"))

    def test_input_past_a_limit_is_refused(self):
        for depth in range(40):
            self.write(f"{depth}.dsl", f'include "{depth + 1}.dsl";')
        doubling = "".join(f"sequence s{i} {{ s{i + 1}; s{i + 1}; }}" for i in range(40))
        for text, message in [
            ("#" * (5 << 20), "limit of 4194304 bytes"),
            ('include "0.dsl";', "32 deep"),
            ("stage pre_ra {" + "if true {" * 100_000, "64"),
            ("let a = " + "(" * 100_000, "nested too deeply"),
            ("let a = 1" + " + 1" * 100_000 + ";", "256"),
            ("".join(f"let a{i} = a{i + 1};" for i in range(10_000)), "64"),
            (RULES + doubling + "sequence s40 { two; } stage pre_ra { s0; }", "100000"),
        ]:
            with self.subTest(message):
                errors = self.errors(text, preexec_fn=limit_processor_time)
                self.assertIn(message, errors)


def limit_processor_time():
    """So that a missing limit fails the test, and does not hang it."""
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
