"""Modules as strangers build them: the headers, the exported symbols, and what is refused."""

import os
import re

from harness import BUILD, ROOT, Case

INCLUDE = ROOT / "framework" / "include"
EXAMPLE = ROOT / "examples" / "plugin"
SMALLEST = re.search(r"```c\n(.*?)```", (ROOT / "docs" / "plugins.md").read_text(), re.S)[1]


class Headers(Case):
    def test_each_header_stands_alone_in_c_and_cpp(self):
        headers = sorted((INCLUDE / "gcnpipe").glob("*.h"))
        self.assertGreater(len(headers), 5)
        strict = ["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", INCLUDE]
        self.call("cc", "-std=c11", *strict, "-x", "c", *headers)
        self.call("c++", "-std=c++17", *strict, "-x", "c++", *headers)

    def test_the_library_exports_the_public_api_and_nothing_else(self):
        text = "".join(header.read_text() for header in (INCLUDE / "gcnpipe").glob("*.h"))
        declared = set(re.findall(r"^GCN_API [^(;]*?(\w+)\(", text, re.M))
        # Private: the rule engine, in another library, needs them.
        declared |= {"gcn_record_rewrite", "gcn_repair_flags_locally"}
        listing = self.call("nm", "-D", "--defined-only", BUILD / "lib" / "libgcnpipe.so").stdout
        self.assertEqual({line.split()[-1] for line in listing.splitlines()}, declared)


class Loading(Case):
    def run_module(self, source, status=1, load="./my_pass.so", call="my_pass", **options):
        self.write("my_pass.c", source)
        self.call("cc", "-shared", "-fPIC", "-I", INCLUDE, "my_pass.c", "-o", "my_pass.so")
        self.write("p.dsl", f'target gfx906;\nload "{load}";\nstage pre_ra {{ {call}; }}\n')
        output = self.write("out.mir", "old")
        arguments = ["run", "p.dsl", EXAMPLE / "early.mir", "-o", output]
        result = self.gcnpipe(*arguments, status=status, **options)
        self.assertEqual(output.read_text() == "old", result.returncode != 0)
        return result.stderr

    def test_the_manuals_module_runs(self):
        self.assertIn("in function 'early': 1 blocks", self.run_module(SMALLEST, status=0))

    def test_the_working_directory_is_not_searched(self):
        self.assertRegex(self.run_module(SMALLEST, load="my_pass"), r"p.dsl:2:\d+: .* no module")

    def test_a_newer_abi_is_named_even_if_a_symbol_is_missing(self):
        newer = SMALLEST.replace("GCN_PLUGIN(", "#define GCN_ABI_VERSION 99\nGCN_PLUGIN(")
        for source in newer, newer.replace("gcn_register_pass", "gcn_future"):
            self.assertRegex(self.run_module(source), r"p.dsl:2:\d+: error: .* ABI version 99")

    def test_missing_symbols_are_named(self):
        self.assertIn("gcn_future", self.run_module(SMALLEST.replace("register_pass", "future")))
        self.assertIn("lacks the symbol 'gcn_plugin_entry'", self.run_module("int nothing;"))

    def test_a_taken_name_is_refused(self):
        source = SMALLEST.replace('"my_pass", .run', '"remat", .run')
        messages = self.run_module(source, load='remat"; load "./my_pass.so', call="remat")
        self.assertIn("the pass name 'remat' is already taken", messages)

    def test_a_crash_names_the_pass_and_the_function(self):
        source = SMALLEST.replace("return GCN_OK;", "return *(volatile int *)run->data;")
        plain = {**os.environ, "ASAN_OPTIONS": "handle_segv=0"}
        self.assertRegex(self.run_module(source, status=None, env=plain), "my_pass.*early")

    def test_a_stack_overflow_on_any_thread_is_named_and_leaves_nothing(self):
        source = ROOT / "tests" / "faults" / "overflowing-plugin.c"
        self.call("cc", "-shared", "-fPIC", "-I", INCLUDE, source, "-o", "crash.so")
        self.write("p.dsl", 'target gfx906; load "./crash.so"; stage pre_ra { crash; }')
        self.write("k.ll", "".join(f"define void @f{n}() {{ ret void }}\n" for n in range(8)))
        (self.dir / "tmp").mkdir()
        plain = {**os.environ, "ASAN_OPTIONS": "handle_segv=0", "TMPDIR": str(self.dir / "tmp")}
        for _ in range(5):
            result = self.gcnpipe("run", "p.dsl", "k.ll", "-ok.s", "-j8", status=1, env=plain)
            self.assertRegex(result.stderr, r"\A[^\n]*pass 'crash' crashed on function 'f\d'.*\n\Z")
            self.assertEqual(os.listdir(self.dir / "tmp"), [])

    def test_the_checker_guards_a_strangers_pass(self):
        source = (EXAMPLE / "sink_constants.c").read_text()
        broken = source.replace("slot + gaps[slot] + 1", "slot + gaps[slot] + 2")
        self.assertNotEqual(broken, source)
        messages = self.run_module(broken, call="sink_constants(beyond: 1)")
        self.assertIn("after pass 'sink_constants'", messages)
