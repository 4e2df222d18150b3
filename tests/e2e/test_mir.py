"""Reading and printing MIR, held against llc."""

import csv
import re
import resource

from harness import ROOT, SHARED, Case, corpus, llc, needs_shared

FEATURES = ROOT / "tests" / "mir" / "features.ll"
TYPED = ROOT / "tests" / "fuzz" / "inputs" / "mir" / "typed.mir"
WITH_IR = TYPED.with_name("with_ir.mir")


def cuts(version):
    return [
        "-stop-after=finalize-isel",
        "-stop-before=machine-scheduler",
        "-stop-after=amdgpu-pre-ra-long-branch-reg",
        "-stop-before=si-lower-sgpr-spills",
        "-stop-after=si-lower-sgpr-spills",
        f"-stop-after=virtregrewriter,{2 if version == 22 else 1}",
        "-stop-after=si-late-branch-lowering",
        "-stop-before=livedebugvalues",
    ]


def for_llvm_19(ir):
    """Takes out of LLVM 22's IR what 19 cannot parse."""
    ir = re.sub(r"^target datalayout.*", "", ir, flags=re.M)
    ir = re.sub(r" (captures\([^)]*\)|samesign|nocreateundeforpoison|dead_on_return)", "", ir)
    ir = ir.replace("cc: DW_CC_LLVM_DeviceKernel", "cc: DW_CC_LLVM_OpenCLKernel")
    ir = re.sub(r", (errnomem|target_mem\d): \w+", "", ir)
    return re.sub(r"(@llvm\.lifetime\.\w+\.p5\()(?=ptr)", r"\1i64 -1, ", ir).replace(
        "i64 -1, ptr addrspace(5))", "i64, ptr addrspace(5))")


class MirCase(Case):
    def setUp(self):
        super().setUp()
        self.pipeline = self.write("empty.dsl", "stage pre_ra { }\n")

    def copy(self, mir, cpu="gfx90a", *options, name="in.mir", **how):
        path = self.write(name, mir)
        return self.gcnpipe("run", self.pipeline, path, "-o-", "--target", cpu, *options, **how)

    def normalised(self, mir, cpu, version):
        # llc refuses its own scavengeFI where stack ids have gaps, so it is compared apart.
        mir, scavenged = re.subn(r"^  scavengeFI:.*\n", "", mir, flags=re.M)
        command = [*llc(cpu, version), "-x", "mir", "-run-pass=none"]
        # It prints metadata that has no number by its address.
        return re.sub(r"<0x\w+>", "", self.call(*command, input=mir).stdout), scavenged

    def assert_lossless(self, mir, cpu, version=22):
        result = self.copy(mir, cpu, "-q")
        # Two of LLVM's samples use opcodes of older processors.
        self.assertNotRegex(result.stderr, r"warning: (?!unknown opcode '\w+(ADDR64|LSHL_B64))")
        # The same text needs no second opinion, and llc-19 refuses some of what it prints.
        if re.sub(r"\n+", "\n", result.stdout) != re.sub(r"\n+", "\n", mir):
            self.assertEqual(self.normalised(result.stdout, cpu, version),
                             self.normalised(mir, cpu, version))

    def assert_lossless_at(self, stops, module, cpu, version):
        for cut in stops:
            with self.subTest(module=module.name, cpu=cpu, version=version, cut=cut):
                mir = self.call(*llc(cpu, version), cut, module, "-o", "-").stdout
                self.assert_lossless(mir, cpu, version)


class Lossless(MirCase):
    def test_what_llc_prints_at_every_cut(self):
        self.assert_lossless_at(cuts(22), FEATURES, "gfx90a", 22)
        self.assert_lossless_at(cuts(19), FEATURES, "gfx900", 19)

    def test_what_people_type(self):
        self.assert_lossless(TYPED.read_text(), "gfx90a")
        self.assert_lossless(WITH_IR.read_text(), "gfx90a")

    def test_a_block_name_that_llc_cannot_read_back_is_dropped(self):
        source = self.write("a.ll", FEATURES.read_text().replace("the.loop", '"the loop"'))
        mir = self.call(*llc("gfx906"), "-stop-before=machine-scheduler", source, "-o", "-").stdout
        self.assertIn("bb.1.the loop:", mir)
        self.assertIn("  bb.1:", self.normalised(self.copy(mir, "gfx906").stdout, "gfx906", 22)[0])

    def test_simplified_output_is_llcs_own(self):
        stop = [*llc("gfx906"), "-stop-before=machine-scheduler", FEATURES, "-o", "-"]
        ours = self.copy(self.call(*stop).stdout, "gfx906", "--simplify").stdout
        theirs = self.call(*stop, "-simplify-mir").stdout
        self.assertEqual(ours, re.sub(r" /\*.*?\*/", "", theirs))

    @needs_shared
    def test_the_corpus(self):
        for cpu, module in corpus(2):
            self.assert_lossless_at(cuts(22)[1::2], module, cpu, 22)
            ir = for_llvm_19(self.call("llvm-dis-22", module, "-o", "-").stdout)
            self.assert_lossless_at(cuts(19)[::2], self.write(f"{module.stem}.ll", ir), cpu, 19)

    @needs_shared
    def test_the_samples_from_llvm(self):
        index = (SHARED / "mir-samples" / "INDEX.tsv").read_text().splitlines()[1:]
        samples = [(f"mir-samples/{row['file']}", row["mcpu"], int(row["llc"][:2]))
                   for row in csv.DictReader(index, delimiter="\t")]
        samples += [("seed-tests/debug-value-scheduler.mir", "gfx900", 22),
                    ("seed-tests/machine-function-info-no-ir.mir", "gfx900", 22),
                    ("seed-tests/spill-regpressure-less.mir", "gfx90a", 19),
                    ("seed-tests/wwm-liveness-extension.mir", "gfx906", 19)]
        for name, cpu, version in samples:
            with self.subTest(name):
                self.assert_lossless((SHARED / name).read_text(), cpu, version)


class AsPeopleSaveIt(MirCase):
    def test_each_form_reads_as_the_clean_file(self):
        for sample in TYPED, WITH_IR:
            clean = sample.read_text()
            ir, marker, functions = clean.partition("...\n")
            forms = {
                "CRLF": clean.replace("\n", "\r\n"),
                "CR": clean.replace("\n", "\r"),
                "byte-order mark": "\ufeff" + clean,
                "no final newline": clean.rstrip(),
                "no final marker": clean.removesuffix("...\n").rstrip(),
                "blank lines": "\n\n" + ir + marker + functions.replace("\n", "\n\n"),
                "blanks at line ends": ir + marker + functions.replace("\n", " \t\n"),
                "comments": ir + marker + functions.replace("\n", "\n# CHECK: é\n"),
                "tabs": ir + marker + re.sub(r"(?m)^(  )+", lambda m: "\t" * (len(m[0]) // 2),
                                             functions).replace(" = ", "\t=\t"),
                "Triton's dump": clean + "---\n========== SCHEDULING DAG ==========\n"
                                         "SU(0):   %1:vgpr_32 = COPY $vgpr0\n  # preds left : 0\n",
            }
            wanted = self.copy(clean).stdout
            for name, form in forms.items():
                with self.subTest(sample=sample.name, form=name):
                    self.assertEqual(self.copy(form, name="größe 1.mir").stdout, wanted)

    def test_standard_input(self):
        piped = self.gcnpipe("run", self.pipeline, "-", "-o-", "--target", "GFX90A",
                             input=TYPED.read_text())
        self.assertEqual(piped.stdout, self.copy(TYPED.read_text()).stdout)

    def test_bad_mir_leaves_the_output_as_it_was(self):
        output = self.write("out.mir", "old")
        self.write("bad.mir", TYPED.read_text().replace("%bb.5, implicit", "%bb.6, implicit"))
        result = self.gcnpipe("run", self.pipeline, "bad.mir", "-o", output, "--target", "gfx90a",
                              status=1)
        self.assertEqual(result.stderr, "bad.mir:26:20: error: there is no block bb.6\n"
                                        "    S_CBRANCH_SCC1 %bb.6, implicit killed $scc\n"
                                        "                   ^\n")
        self.assertEqual(output.read_text(), "old")


def function(body, keys="", name="f"):
    return f"---\nname: {name}\n{keys}body: |\n  bb.0:\n{body}    S_ENDPGM 0\n...\n"


def cap_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


class Limits(MirCase):
    def setUp(self):
        super().setUp()
        # A sanitizer reserves far more address space than the cap.
        is_capped = not self.gcnpipe("--version", status=None, preexec_fn=cap_address_space).stderr
        self.cap = {"preexec_fn": cap_address_space} if is_capped else {}

    def test_a_huge_file_is_refused_unread(self):
        with open(self.dir / "huge.mir", "wb") as sparse:
            sparse.truncate(5 << 30)
        result = self.gcnpipe("run", self.pipeline, "huge.mir", "-o-", "--target", "gfx900",
                              status=1, **self.cap)
        self.assertIn("over the limit of 1073741824 bytes", result.stderr)

    def test_input_past_a_limit_is_refused_with_its_place(self):
        refusals = {
            "nested more than 32 deep": function("", "extra: " + "[" * 1_000_000 + "\n"),
            "more than 256 keys": function("", "".join(f"k{i}: 0\n" for i in range(50_000))),
            "or a number up to 1000000000": function("    %1000000001:vgpr_32 = IMPLICIT_DEF\n"),
            "a block, with a number up to": function("  bb.4294967296:\n"),
            "has no register $vgpr4294967296": function("    KILL $vgpr4294967296\n"),
            "more than 16384 operands": function("    KILL 0" + ", 0" * 1_000_000 + "\n"),
            "is not closed on its line": function("    KILL !" + "(" * 1_000_000 + "\n"),
            "a metadata number must be at most": "--- |\n  !1000000001 = !{}\n...\n",
            "more than 1024 attributes": "--- |\n  attributes #0 = {" + " a" * 50_000 + "}\n",
        }
        for message, mir in refusals.items():
            with self.subTest(message):
                self.assertRegex(self.copy(mir, status=1, **self.cap).stderr,
                                 rf"in\.mir:\d+:\d+: error: .*{re.escape(message)}")

    def test_the_largest_numbers_cost_no_memory(self):
        ir = "--- |\n  define void @f() { ret void }\n  !1000000000 = !{}\n...\n"
        mir = ir + function("  bb.1000000000:\n    %1000000000:vgpr_32 = IMPLICIT_DEF\n",
                            "stack:\n  - { id: 1000000000, size: 4 }\n")
        self.assertEqual(self.copy(mir, **self.cap).stdout.count("1000000000"), 4)

    def test_large_functions_and_many_functions_on_threads(self):
        add = "    %{0}:vgpr_32 = V_ADD_U32_e32 1, undef %{0}, implicit $exec\n"
        mir = function("".join(add.format(i) for i in range(200_000)), name="long")
        mir += function("".join(f"  bb.{i}:\n" for i in range(1, 20_000)), name="branchy")
        mir += "".join(function("", name=f"f{i}") for i in range(5_000))
        printed = self.copy(mir, "gfx900", "-j8", "-q", **self.cap).stdout
        self.assertTrue(printed.split() == mir.split())
