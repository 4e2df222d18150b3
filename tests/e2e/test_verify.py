"""gcnpipe verify: what it calls the same, what it catches, and what it will not decide."""

import json
import os
import shlex

from harness import GCNPIPE, KERNELS, Case, corpus, needs_shared

HEAD = "#define ID __builtin_amdgcn_workitem_id_x()\n"
WRONG_PIPELINE = """\
rule wrong { match { %r = V_XOR_B32_e32 %a, %b; } replace { %r = V_OR_B32_e32 %a, %b; } }
stage pre_ra { wrong; }
"""


class Verify(Case):
    def build(self, name, text, *flags, output="hsaco"):
        self.call("clang-22", "-O2", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib",
                  "-cl-no-stdinc", "-mllvm", "-amdgpu-internalize-symbols", *flags,
                  self.write(f"{name}.cl", HEAD + text), "-o", f"{name}.{output}")

    def verdicts(self, *words):
        result = self.gcnpipe("verify", "--json", *words, status=None,
                              env={**os.environ, "TMPDIR": str(self.dir)})
        self.assertTrue(result.stdout, result.stderr)
        kernels = json.loads(result.stdout)["kernels"]
        self.assertEqual(result.returncode, any(k["verdict"] == "different" for k in kernels))
        return kernels

    def compare(self, text, verdict, *words):
        """The text has `B(first, second)` where the sides part."""
        self.build("a", text, "-DB(first, second)=first")
        self.build("b", text, "-DB(first, second)=second")
        (kernel,) = self.verdicts("a.hsaco", "b.hsaco", *words)
        self.assertEqual(kernel["verdict"], verdict, kernel)
        return kernel

    def repeat(self, kernel):
        return [self.call(GCNPIPE, *shlex.split(line)[1:]) for line in kernel["commands"]]

    def test_the_examples_are_the_same(self):
        for name, cpu in [("stencil", "gfx906"), ("reduce", "gfx900"), ("gemm", "gfx90a")]:
            for kernel in self.verdicts(KERNELS / f"{name}.cl", "--target", cpu, "--no-fallback"):
                self.assertEqual(kernel["verdict"], "same", kernel)
                self.assertGreater(kernel["coverage"], 0.8, kernel)

    @needs_shared
    def test_the_corpus_does_not_differ(self):
        for cpu, path in corpus():
            for kernel in self.verdicts(path, "--target", cpu, "--no-fallback"):
                self.assertNotEqual(kernel["verdict"], "different", kernel)

    def test_a_difference_is_shown_at_its_first_store_and_repeats(self):
        kernel = self.compare("""kernel void k(volatile global int *p) {
            p[ID] = 1; p[500 + ID] = B(5, 5 + (ID > 2)); p[-900 + (int)ID] = B(6, 7);
        }""", "different")
        self.assertIn("byte 2012 of argument 0", kernel["reason"])
        first, second = self.repeat(kernel)
        self.assertIn("work-item 3 stores 0x00000005", first.stdout)
        self.assertIn("work-item 3 stores 0x00000006", second.stdout)
        said = self.gcnpipe("verify", "a.hsaco", "b.hsaco", status=1).stdout
        self.assertIn(kernel["commands"][1], said)

    def test_a_wrong_rule_is_caught_and_its_code_is_kept(self):
        self.write("k.cl", HEAD + "kernel void k(global int *p) { p[ID] ^= p[ID + 999]; }")
        self.write("wrong.dsl", WRONG_PIPELINE)
        (kernel,) = self.verdicts("k.cl", "--target=gfx906", "--pipeline=wrong.dsl",
                                  "--no-fallback")
        self.assertEqual(kernel["verdict"], "different")
        first, second = self.repeat(kernel)
        self.assertNotEqual(first.stdout.split()[5], second.stdout.split()[5])

    def test_counts_and_keys_in_memory_are_found(self):
        text = """struct job { float gain; unsigned rounds; unsigned long items; unsigned key; };
            kernel void k(global float *p, global const struct job *job) {
                if (ID >= job->items || job->key != 0xfeedbeef) return;
                for (unsigned i = 0; i < job->rounds; i++) p[ID] = p[ID] * job->gain + B(2, %d);
            }"""
        self.assertGreater(self.compare(text % 2, "same")["coverage"], 0.9)
        self.compare(text % 3, "different")

    def test_a_search_that_finds_nothing_is_compared_too(self):
        text = """kernel void k(global unsigned *found, global const unsigned *in) {
            unsigned hash = (in[ID] + ID) * 0x9e3779b9 + 0x7f4a7c15;
            if ((hash ^ hash >> B(15, 14)) * 0x85ebca6b == (hash | 0x10000001)) *found = 1; }"""
        kernel = self.compare(text, "different")
        first, second = self.repeat(kernel)
        self.assertIn(" compares 0x", first.stdout)
        self.assertNotEqual(first.stdout, second.stdout)
        self.assertNotEqual(self.verdicts("a.hsaco", "b.hsaco", "--memory-only")[0]["verdict"],
                            "different")

    def test_an_order_may_be_tested_on_other_values(self):
        text = """kernel void k(global unsigned *out, global const unsigned *in) {
            unsigned x = in[ID] | 1 << 30, d = in[0] % 1000 + (3 << 28), half_x = x >> 1;
            __asm("" : "+v"(half_x));
            out[ID] = B(x >= 2 * d, half_x >= d); }"""
        self.compare(text, "same")

    def test_arguments_overlap_only_where_they_may(self):
        text = """kernel void k(global int *%s a, global %s *b, global int *restrict out) {
            int early = b[ID]; a[ID] = 77; out[ID] = B(b[ID], early); }"""
        self.assertIn("at:1+0", self.compare(text % ("", "int"), "different")["commands"][0])
        self.compare(text % ("restrict", "int"), "same")
        self.compare(text % ("", "long"), "same")

    def test_the_fields_of_a_struct_get_their_types_from_the_ir(self):
        self.write("k.hip", """struct view { short count; float *in; double scale; float *out; };
            __attribute__((global)) void k(view v) {
                for (int i = 0; i < v.count; i++) v.out[i] = v.in[i] * v.scale; }""")
        (kernel,) = self.verdicts("k.hip", "--target=gfx90a", "--kernel=k", "--", "-nogpulib",
                                  "-nogpuinc")
        self.assertEqual((kernel["verdict"], kernel["coverage"]), ("same", 1))

    def test_a_kernel_that_hardly_ran_is_inconclusive_until_it_is_given_arguments(self):
        text = """kernel void k(global float *p, unsigned key) {
            if ((key ^ key >> 13) * 0x2545f491 != (key ^ %d)) return;
            _Pragma("unroll") for (int i = 0; i < 32; i++) p[64 * i + ID] *= B(2, 3); }
        """ % ((987654 ^ 987654 >> 13) * 0x2545F491 % 2**32 ^ 987654)
        kernel = self.compare(text, "inconclusive")
        self.assertLess(kernel["coverage"], 0.5)
        self.assertTrue(kernel["unreached"])
        given = "--arg=1=u32:987654", "--arg=0=array:f32:" + ",".join(["1"] * 2000), "--workgroup=2"
        self.assertIn("--workgroup 2 ", self.compare(text, "different", *given)["commands"][0])

    def test_undefined_values_and_races_are_no_difference(self):
        self.compare("""kernel void k(global int *p) {
            volatile int unset[8]; p[ID] = unset[B(1, 5)]; p[999 + ID] = 4; }""", "same")
        self.compare("""kernel void k(global float *p) {  // most sums absorb it
            volatile float unset[8]; p[ID] = p[ID] * 1e20f + unset[B(1, 5)]; }""", "same")
        self.compare("""kernel void k(volatile global int *p) {
            B(p[ID] = 1; p[ID + 1] = 2, p[ID + 1] = 2; p[ID] = 1); }""", "inconclusive")

    def test_a_read_of_lds_is_waited_for_across_a_transfer(self):
        self.write("k.cl", HEAD + """
            __attribute__((reqd_work_group_size(64, 1, 1)))
            kernel void k(global float *restrict out, global float *restrict p, int n) {
                local float old[512], new[64];
                for (int k = 0; k < 8; k++) old[ID + 64 * k] = p[ID + 64 * k];
                __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
                __builtin_amdgcn_s_barrier();
                float sum = 1;
                _Pragma("nounroll") for (int j = 0; j < (n & 3) + 1; j++) {
                    __builtin_amdgcn_global_load_lds(p + ID + j * (ID + n), new, 4, 0, 0);
                    sum = sum * old[(ID * 3 + j) & 511] + 1.5f;
                }
                __builtin_amdgcn_s_waitcnt(0);
                __builtin_amdgcn_s_barrier();
                out[ID] = sum + new[ID];
            }""")
        (kernel,) = self.verdicts("k.cl", "--target", "gfx942", "--no-fallback")
        self.assertEqual(kernel["verdict"], "same", kernel)

    def test_poison_excuses_only_its_own_bytes(self):
        for kind, store in [
            ("int", "*(volatile global four *)p = (four){B(1, 2), 3, 4, unset[1]};"),
            ("char", "p[0] = B(1, 2); p[1] = unset[1];"),
            ("short", "int x = unset[1] << 16 | B(1, 2); __asm(\"\" : \"+v\"(x)); *p = x;"),
        ]:
            with self.subTest(kind):
                self.compare(f"""typedef int four __attribute__((ext_vector_type(4)));
                    kernel void k(volatile global {kind} *p) {{
                    volatile int unset[8]; {store} }}""", "different")

    def test_a_computed_nan_equals_any_other(self):
        for kind, first, second, verdict in [
            ("int", "0x7fc00001", "0xffc00000", "same"),
            ("int", "0x7e01fe00", "0xfe007e02", "same"),
            ("long", "0x7ff8000000000001", "0xfff8000000000002", "same"),
            ("int", "0x7fc00000", "0x3f800000", "different"),
            ("int", "-2", "-3", "different"),
            ("short", "-2", "-3", "different"),
            ("int", "0x7fffffff", "0x7ffffffe", "different"),
            ("long", "0x7fffffffffffffff", "0x7ffffffffffffffe", "different"),
        ]:
            with self.subTest(first):
                text = f"kernel void k(global {kind} *p) {{ *p = B({first}, {second}); }}"
                self.compare(text, verdict)

    def test_one_wave_does_not_race_through_lds(self):
        self.compare("""__attribute__((reqd_work_group_size(64, 1, 1)))
        kernel void k(global int *p) {
            local volatile int s[64]; s[ID] = p[ID]; p[ID] = s[ID ^ B(1, 2)] + s[ID ^ 3];
        }""", "different")

    def test_a_fault_of_either_side_is_a_difference(self):
        self.build("a", "kernel void k(global int *p) { p[ID] += p[ID + 999]; }", "-S", output="s")
        right = (self.dir / "a.s").read_text()
        for old, new in [("s_waitcnt vmcnt(0)", ""), ("v0", "v200"), ("s_endpgm", "s_branch -1")]:
            self.write("b.s", right.replace(old, new))
            for name in "ab":
                self.call("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx906",
                          "-filetype=obj", f"{name}.s", "-o", f"{name}.o")
            for sides in ("a.o", "b.o"), ("b.o", "a.o"):
                with self.subTest(new, sides=sides):
                    self.assertIn("only b.o faults", self.verdicts(*sides)[0]["reason"])

    def test_kernels_must_pair_up(self):
        self.compare("kernel void k(B(int, long) n) {}", "different")
        self.build("b", "kernel void other() {}")
        self.assertEqual([kernel["reason"] for kernel in self.verdicts("a.hsaco", "b.hsaco")],
                         ["only a.hsaco has it", "only b.hsaco has it"])
        for words, status, message in [
            ("a.hsaco", 2, "or two code objects"),
            ("a.cl b.cl", 2, "or two code objects"),
            ("a.hsaco a.hsaco --kernel absent", 1, "has no kernel 'absent'"),
            ("a.hsaco a.hsaco --arg 1=i32:1", 2, "has no argument 1"),
            ("a.hsaco a.hsaco --arg 0=i64:1", 2, "takes a value of 4 bytes"),
            ("a.hsaco a.hsaco --arg n=i32:1", 2, "N=ARGUMENT"),
            ("a.hsaco a.hsaco --workgroup 2000", 2, "at most 256"),
        ]:
            self.assertIn(message, self.gcnpipe("verify", *words.split(), status=status).stderr)
