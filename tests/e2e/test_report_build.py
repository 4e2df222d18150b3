"""gcnpipe report on whole builds."""

import json
import re
import shutil
import unittest

from harness import Case

SOURCE = """\
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
struct a_policy_with_a_very_long_name_indeed;
template <typename Policy, int N, bool Checked>
__attribute__((global, amdgpu_flat_work_group_size(1, 256))) void flip(volatile float *p) {
    float v[N];
    p += __builtin_amdgcn_workitem_id_x();
    _Pragma("unroll") for (int i = 0; i < N; i++) v[i] = p[i];
    _Pragma("unroll") for (int i = 0; i < N; i++) p[i] = v[N - 1 - i];
}
#define FLIP(N) template __attribute__((global)) \\
    void flip<a_policy_with_a_very_long_name_indeed, N, true>(volatile float *);
"""
COMPILE = "clang++-22 -x hip -nogpuinc -nogpulib --offload-arch=gfx906 -O3 -fPIC -c".split()
TO_SCRATCH = "let lds_spills = false;"
# With what hipcc and the clang behind it add.
OLDER_COMPILE = ["clang++-19", *COMPILE[1:], "-mllvm", "-treat-scalable-fixed-error-as-warning",
                 "-mllvm", "-amdgpu-early-inline-all=true",
                 "-mllvm", "-amdgpu-function-calls=false"]


class Builds(Case):
    def build(self, folder, settings="", compile=COMPILE):
        self.write("a.hip", SOURCE + "FLIP(2) FLIP(36)")
        self.write("p.dsl", f'include "default"; {settings}')
        self.write(f"{folder}/deep/notes.txt", "\x7fELF but no more")
        self.gcnpipe("launch", "p.dsl", "--", *compile, "a.hip", "-o", f"{folder}/deep/a.o")
        self.call("clang++-22", "-shared", f"{folder}/deep/a.o", "-o", f"{folder}/a.so")

    def test_totals_order_reasons_and_launch_come_from_the_objects(self):
        self.build("b", TO_SCRATCH + 'let waves = 8; for "*, 2, *" { leave_to_llvm;'
                   ' launch(lds: 32768); }')
        self.write("c.hip", SOURCE + "FLIP(20)")
        self.call(*COMPILE, "c.hip", "-o", "b/c.o")
        text = self.gcnpipe("report", "b").stdout
        self.assertRegex(text, r"^kernels +3\n.*gcnpipe's code +1\n.*kept +1\n.*not marked +1\n")
        rows = re.findall(r"(?m)^flip<\.\.\., (\d+), \.\.\.> +(\d+) (.*)", text)
        self.assertEqual([row[:2] for row in rows], [("36", "8"), ("2", "2"), ("20", "10")], text)
        self.assertIn("llc: 6 waves; llc: 0 VGPR spills", rows[0][2])
        self.assertIn("lds; llc's code kept: it is left to LLVM", rows[1][2])
        functions = json.loads(self.gcnpipe("report", "b/", "--json").stdout)["functions"]
        self.assertEqual(sorted(f["file"] for f in functions), ["c.o", "deep/a.o", "deep/a.o"])
        self.assertIn("it is left to LLVM", [f.get("reason") for f in functions])

    def test_the_difference_has_only_what_has_changed(self):
        self.build("old")
        self.build("new", TO_SCRATCH + 'for "*, 36, *" { let waves = 8; }')
        text = self.gcnpipe("report", "old", "new").stdout
        self.assertRegex(text, r"kernels that spill VGPRs +0 -> 1")
        self.assertEqual(re.findall(r"(?m)^flip.*?(\d+), \.\.\.> +(\d+ -> \d+)", text),
                         [("36", "6 -> 8")])
        self.build("capped", 'for "*, 2, *" { limit(waves: 3); }')
        self.assertRegex(self.gcnpipe("report", "old", "capped").stdout, r"10 -> 3 .* attribute")
        self.assertIn("No kernel differs", self.gcnpipe("report", "old", "old").stdout)

    def test_a_glob_that_matches_in_no_file_is_named_by_the_report_alone(self):
        self.write("c.hip", SOURCE + "FLIP(20)")
        self.write("d.hip", SOURCE + "FLIP(21)")
        for compile in COMPILE, OLDER_COMPILE:
            self.build("b", compile=compile, settings="""
                for "*, 36, *", "*, 20, *", "flop" { let effort = 2; }
                for "*, 21, *" { leave_to_llvm; }
                stage pre_ra { for "*, 2, *", "fl\\"ip" { schedule; } }
                expect "flap": spills == 0;""")
            for name in "cd":
                said = self.gcnpipe("launch", "p.dsl", "--", *compile, f"{name}.hip", "-o",
                                    f"b/{name}.o")
                self.assertEqual(said.stderr, "")
            named = re.findall(r"warning: .* '(.*)'\n", self.gcnpipe("report", "b").stderr)
            self.assertCountEqual(named, ["flop", 'fl"ip', "flap"])

    def test_code_that_went_through_mir_files_has_its_notes_too(self):
        self.build("b", 'let waves = 8; for "*, 2, *" { launch(lds: 32768); }', OLDER_COMPILE)
        text = self.gcnpipe("report", "b").stdout
        self.assertRegex(text, r"flip<\.\.\., 36, .* llc: 6 waves")
        self.assertRegex(text, r"flip<\.\.\., 2, \.\.\.> +2 .* 32768 ")
        self.build("b", 'let waves = 8; for "*" { no_new_spills; }', OLDER_COMPILE)
        self.assertRegex(self.gcnpipe("report", "b").stdout, r"36, .*llc's code kept: .*spill")

    def test_spills_to_lds_are_counted_though_the_metadata_lacks_them(self):
        for compile in COMPILE, OLDER_COMPILE, [*COMPILE, "-save-temps"]:
            self.build("b", "let waves = 8;", compile)
            self.assertRegex(self.gcnpipe("report", "b").stdout, r"\nLDS spills +[1-9]")

    def test_a_folder_without_kernels_is_an_error(self):
        self.write("empty/file", "")
        self.assertIn("has no kernels", self.gcnpipe("report", "empty", status=1).stderr)

    @unittest.skipUnless(shutil.which("chromium"), "needs a browser")
    def test_the_page_sorts_and_keeps_names_as_text(self):
        self.build("b")
        (self.dir / "b" / "deep" / "a.o").rename(self.dir / "b" / '"><b>.o')
        page = self.gcnpipe("report", "b", "--html", "-").stdout
        self.assertNotIn("<b>", page)
        self.write("page.html", page + "<script>heads[1].click()</script>")
        shown = self.call("chromium", "--headless", "--no-sandbox", "--dump-dom",
                          f"--user-data-dir={self.dir}/profile", self.dir / "page.html").stdout
        order = r"flip&(?:lt|#60);\.\.\., (\d+)"
        self.assertEqual(re.findall(order, page), ["36", "2"])
        self.assertEqual(re.findall(order, shown), ["2", "36"])
