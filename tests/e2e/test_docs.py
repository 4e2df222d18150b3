"""The manual: its examples run, its transcripts are true, and its links lead somewhere."""

import os
import re
import shutil

from harness import GCNPIPE, KERNELS, ROOT, Case

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(language):
    found = [
        (f"{page.stem}-{number}", text)
        for page in PAGES
        for number, text in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)
        )
    ]
    assert found, language
    return found


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(Case):
    def test_pipelines_run(self):
        shutil.copy(KERNELS / "stencil.cl", self.dir)
        for name, text in blocks("dsl"):
            with self.subTest(name):
                self.gcnpipe("run", self.write("p.dsl", text), "stencil.cl", "--target=gfx906",
                             "-o", "out.hsaco")

    def test_cases_pass(self):
        shutil.copy(KERNELS / "stencil.cl", self.dir)
        cases = [self.write(f"{name}.case", text) for name, text in blocks("case")]
        self.assertIn(f"{len(cases)} passed", self.gcnpipe("test", ".").stdout)

    def test_transcripts_are_true(self):
        """A page's commands share a folder. A line of `...` stands for any lines."""
        shutil.copytree(ROOT / "examples", self.dir / "examples")
        environment = {**os.environ, "PATH": f"{GCNPIPE.parent}:{os.environ['PATH']}"}
        for name, text in blocks("console"):
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                with self.subTest(name, command=command):
                    result = self.call("sh", "-c", f"exec 2>&1; {command}", env=environment,
                                       status=None)
                    self.assertEqual(result.returncode != 0, "error:" in shown, result.stdout)
                    lines = [r"(?:.*\n)*" if line == "..." else re.escape(line) + r"\n"
                             for line in shown.splitlines()]
                    self.assertTrue(re.fullmatch("".join(lines), result.stdout), result.stdout)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_every_option_is_described(self):
        manual = "".join(page.read_text() for page in PAGES)
        for command in re.findall(r"^  gcnpipe (\w+)", self.gcnpipe("--help").stdout, re.M):
            for option in re.findall(r"^  (-[-\w]+)", self.gcnpipe(command, "--help").stdout, re.M):
                self.assertIn(f"`{option}", manual, command)
        for name, text in re.findall(r"^(\w+)\n((?: .*\n)+)", self.gcnpipe("passes").stdout, re.M):
            page = (ROOT / "docs" / "passes" / f"{name}.md").read_text()
            for option in re.findall(r"^    (\w+): .*\((?:default|required)", text, re.M):
                self.assertIn(f"`{option}", page, name)
