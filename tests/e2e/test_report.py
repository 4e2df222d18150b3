"""gcnpipe report: its figures, its explanations, and its page in a browser."""

import html
import json
import os
import re
import shutil
import unittest

from harness import KERNELS, corpus, llc, needs_shared
from samples import EMPTY_STAGES, TINY, DriverCase, holding, module

KEPT_ACROSS_A_LOOP = """\
__kernel void sums(__global volatile float16 *in, __global volatile float *out, int count) {
    const float16 kept = in[0];
    float16 sum = 0;
#pragma nounroll
    for (int i = 0; i < count; i++)
        sum = sum * sum + out[i];
    in[1] = kept;
    in[2] = sum;
}
"""


def straight_mir(name, values, repeats=1):
    body = [f"%{i}:vgpr_32 = V_MOV_B32_e32 {i}, implicit $exec" for i in range(values)]
    body += [f"S_NOP 0, implicit %{i}" for i in range(values)] * repeats
    head = f"---\nname: '{name}'\ntracksRegLiveness: true\nbody: |\n  bb.0:\n"
    return head + "".join(f"    {line}\n" for line in [*body, "S_ENDPGM 0"]) + "...\n"


class ReportCase(DriverCase):
    def functions(self, *arguments):
        return json.loads(self.gcnpipe("report", "--json", *arguments).stdout)["functions"]

    def text(self, *arguments):
        return self.gcnpipe("report", *arguments).stdout


class Figures(ReportCase):
    def test_mir_is_read_as_it_stands(self):
        self.write("k.mir", straight_mir("wide", 50))
        result = self.gcnpipe("report", "k.mir", "--json", "--target=gfx906", env={"PATH": ""})
        (wide,) = json.loads(result.stdout)["functions"]
        self.assertEqual((wide["name"], wide["vgprs"], wide["agprs"]), ("wide", 50, 0))
        self.assertEqual((wide["occupancy"], wide["limited_by"]), ({"min": 4, "max": 4}, "vgprs"))
        self.assertEqual(wide["next_wave"], {"waves": 5, "vgprs": 48})
        self.assertEqual(wide["budget"], {"vgprs": 64})
        (constants,) = wide["vgpr_peak"]["values"]
        self.assertEqual((constants["registers"], constants["kind"]), (50, "constants"))

    def test_source_and_each_finished_form_agree(self):
        capped = holding("capped", 1).replace("#0", '#0 "amdgpu-waves-per-eu"="2,3"')
        self.write("k.ll", module(holding("wide", 70, scalars=110), holding("tiny", 1), capped))
        keys = "name", "vgprs", "sgprs", "occupancy", "limited_by", "vgpr_spills", "sgpr_spills"
        seen = [self.functions("k.ll")]
        for output in "k.s", "k.o", "k.hsaco":
            self.gcnpipe("run", "default", "k.ll", "-o", output)
            seen.append(self.functions(output))
        figures = [[[function[key] for key in keys] for function in each] for each in seen]
        self.assertEqual(figures, [figures[0]] * 4)
        self.assertEqual([f["limited_by"] for f in seen[0]], ["vgprs", "none", "attribute"])
        self.assertEqual(seen[0][0]["vgprs"], self.kernels("k.hsaco")["wide"]["vgpr_count"])

    def test_each_limit_is_explained(self):
        self.write("none.dsl", "")
        lds = "@lds = addrspace(3) global [5000 x i32] poison\n"
        uses_lds = holding("k", 0).replace("ret", "store i32 0, ptr addrspace(3) @lds\n  ret")
        capped = TINY.replace("nounwind", 'nounwind "amdgpu-waves-per-eu"="2,3"')
        cases = {
            module(lds, uses_lds): r"by lds\n  4 waves would take at most 16384 bytes of LDS",
            module(holding("k", 0, 90)): r"by sgprs\n  9 waves .* 88 SGPRs[^$]*Peak: 9\d SGPRs",
            capped: r"by attribute\n.* amdgpu-waves-per-eu.\n.*set by amdgpu-waves-per-eu=2,3",
            module(holding("k", 0, call="f"), holding("f", 40, kind="")): "it calls needs more",
        }
        for source, explanation in cases.items():
            self.write("k.ll", source)
            self.assertRegex(self.text("k.ll", "--pipeline=none.dsl"), explanation)

    def test_two_files_give_the_difference(self):
        self.write("a.mir", straight_mir("both", 70) + straight_mir("old", 1))
        self.write("b.mir", straight_mir("young", 1) + straight_mir("both", 60))
        table = self.text("a.mir", "b.mir", "--target=gfx900")
        self.assertRegex(table, r"young .*\(new\)\nboth +3 -> 4 +70 -> 60 .*\nold .*\(gone\)\n$")

    def test_kernels_are_chosen_by_their_readable_names(self):
        self.write("k.mir", straight_mir("_Z3addIfEvPT_", 1) + straight_mir("other", 1))
        (chosen,) = self.functions("k.mir", "--target=gfx900", "--kernel", "add")
        self.assertEqual(chosen["demangled"], "void add<float>(float*)")
        self.gcnpipe("report", "k.mir", "--target=gfx900", "--kernel", "sub", status=1)

    def test_a_failed_expect_does_not_hide_the_reason(self):
        self.write("k.ll", TINY)
        self.write("p.dsl", EMPTY_STAGES + 'expect "*": vgprs == 0;')
        self.assertEqual(len(self.functions("k.ll", "--pipeline=p.dsl")), 1)

    def test_damaged_code_objects_are_refused_or_read(self):
        self.write("k.ll", TINY)
        self.call("llc-22", "-mcpu=gfx906", "-filetype=obj", "k.ll")
        whole = self.read("k.o")
        result = self.gcnpipe("report", "k.o", "--target=gfx900", status=1)
        self.assertIn("no kernels", result.stderr)
        for cut in range(0, len(whole), len(whole) // 20):
            for damaged in whole[:cut], whole[:cut] + b"\xff" * 40 + whole[cut + 40 :]:
                self.write("bad.o", damaged)
                result = self.gcnpipe("report", "bad.o", "--json", status=None)
                self.assertEqual(result.returncode, "error: " in result.stderr, result.stderr)

    @needs_shared
    def test_the_values_at_a_peak_add_up_to_the_pressure(self):
        for cpu, path in corpus(2):
            self.call(*llc(cpu), "-stop-before=machine-scheduler", path, "-o", "k.mir")
            for function in self.functions("k.mir"):
                if not function["agprs"]:
                    values = function["vgpr_peak"]["values"]
                    self.assertEqual(sum(v["registers"] for v in values), function["vgprs"], path)


class Explanations(ReportCase):
    def test_the_peak_names_variables_and_lines(self):
        self.write("sums.cl", "\ufeff" + KEPT_ACROSS_A_LOOP.replace("\n", "\r\n"))
        text = self.text("sums.cl", "--target=gfx906", "--", "-g")
        self.assertRegex(text, r"Peak: 3\d VGPRs live at sums.cl:6, in the loop at sums.cl:5\n")
        self.assertRegex(text, r"\n +16 .* sums.cl:2 +sums.cl:7 +unused\n")
        self.assertRegex(text, r"\n +16 .* sums.cl:6 +sums.cl:\d +changed\n")
        self.assertIn("  2  const float16 kept = in[0];\n", text)
        self.assertIn("compile with -g", self.text("sums.cl", "--target=gfx906"))

    def test_a_variable_is_named_where_the_debug_information_has_it(self):
        options = "--target=gfx906", "--kernel=bilateral", "--", "-g"
        (bilateral,) = self.functions(KERNELS / "stencil.cl", *options)
        (own,) = [v for v in bilateral["vgpr_peak"]["values"] if v.get("variable") == "own"]
        self.assertEqual((own["registers"], own["set"]["line"], own["in_loop"]), (4, 7, "read"))

    def test_uniform_values_are_told_from_those_that_differ_by_lane(self):
        values = [
            "%0:sreg_32 = COPY $sgpr4",
            "%1:vgpr_32 = COPY $vgpr0",
            "%2:vgpr_32 = V_RCP_F32_e32 %0, implicit $mode, implicit $exec",
            "%3:vgpr_32 = V_XOR_B32_e32 %2, %1, implicit $exec",
            "%4:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec",
            "%5:sreg_64_xexec = V_CMP_EQ_U32_e64 0, %1, implicit $exec",
            "%6:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, %5, implicit $exec",
            "S_NOP 0, implicit %2, implicit %3, implicit %4, implicit %6",
        ]
        body = "".join(f"    {line}\n" for line in ["liveins: $sgpr4, $vgpr0", *values])
        self.write("k.mir", straight_mir("k", 0).replace("bb.0:\n", f"bb.0:\n{body}"))
        (kernel,) = self.functions("k.mir", "--target=gfx906")
        uniform = [value["kind"] for value in kernel["vgpr_peak"]["values"] if value["uniform"]]
        self.assertEqual((kernel["vgprs"], uniform), (4, ["V_RCP_F32_e32"]))

    def test_spills_are_told_by_loop(self):
        loop = holding("k", 70).replace("#0 {", "#0 {\n  br label %top\ntop:")
        again = "%c = load volatile i1, ptr addrspace(1) %p\n  br i1 %c, label %top, label %end"
        self.write("k.ll", module(loop.replace("ret void", f"{again}\nend: ret void"), group=1024))
        (kernel,) = self.functions("k.ll")
        (site,) = kernel["spills"]
        self.assertEqual((site["depth"], site["vgprs_stored"]), (1, kernel["vgpr_spills"]))
        self.assertRegex(self.text("k.ll"), r"Spills\n.*\n +the loop at bb.\d+ +1 +[1-9]")

    def test_remarks_are_shown_once(self):
        self.write("k.ll", module(holding("k", 0, scalars=110)))
        self.write("p.dsl", 'load "lower_sgpr_spills"; stage sgpr_spills { lower_sgpr_spills; }')
        self.assertEqual(self.text("k.ll", "--pipeline=p.dsl").count("SGPR spills take"), 1)


PROBE = """<iframe src="page.html" style="width: 1200px; height: 2000px"></iframe><pre></pre>
<script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const shown = () => all(".panel").map(p => frames[0].getComputedStyle(p).display != "none");
  const atFirst = shown();
  all("label")[0].click();
  document.querySelector("pre").textContent = JSON.stringify({
    atFirst, afterClick: shown(), tabs: all("label").map(label => label.firstChild.data),
    headings: all("h1, h2").map(heading => heading.firstChild.data.trim()),
    foreign: all("script, img, link, iframe, [src]").length,
    plot: page.querySelector(".plot .vectors").getBoundingClientRect().width,
    broken: all("a").filter(a => !page.getElementById(a.getAttribute("href").slice(1))).length,
    marked: page.querySelector("mark").textContent});
};
</script>"""


class Page(ReportCase):
    def browse(self):
        self.write("probe.html", PROBE)
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
        flags += ["--disable-sync"]
        flags += ["--disable-background-networking", "--disable-component-update"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        flags += [f"--user-data-dir={self.dir}/profile", "--allow-file-access-from-files"]
        dump = self.call("chromium", *flags, "--dump-dom", (self.dir / "probe.html").as_uri())
        return json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", dump.stdout, re.S)[1]))

    @unittest.skipUnless(shutil.which("chromium"), "needs Chromium")
    def test_tabs_plots_and_names_in_a_browser(self):
        kernel, file = "<script>alert(1)</script>", "<script><img src=x>&amp;.ll"
        self.write(file, module(holding(kernel, 70)))
        self.gcnpipe("report", file, "--html", "page.html", "--no-fallback")
        seen = self.browse()
        self.assertEqual(seen["headings"], [file, kernel])
        self.assertEqual((seen["foreign"], seen["broken"]), (0, 0))
        self.assertEqual((seen["tabs"][0], seen["tabs"][-1]), ("input", "emitted"))
        self.assertIn("allocate", seen["tabs"])
        only_last = [False] * (len(seen["tabs"]) - 1) + [True]
        self.assertEqual((seen["atFirst"], seen["afterClick"]), (only_last, only_last[::-1]))
        self.assertGreater(seen["plot"], 800)
        self.assertRegex(seen["marked"], r"^ +7\d +\d+ .*GLOBAL_LOAD_DWORD")

    def test_a_long_function_has_few_elements(self):
        self.write("k.mir", straight_mir("long", 50, repeats=1000))
        page = self.text("k.mir", "--target=gfx906", "--html", "-")
        self.assertEqual(page.count("S_NOP"), 50_000)
        self.assertLess(len(re.findall("<[a-z]", page)), 2500)

    def test_control_characters_do_not_reach_the_terminal(self):
        self.write("k.ll", module(holding("red\\1B[31m", 70)))
        self.assertIn("red?[31m", self.text("k.ll"))
        self.assertEqual(self.functions("k.ll")[0]["name"], "red\x1b[31m")

    def test_the_page_may_not_replace_the_input(self):
        self.write("k.ll", TINY)
        self.gcnpipe("report", "k.ll", "--html", "./k.ll", status=1)
        self.assertEqual(self.read("k.ll").decode(), TINY)
