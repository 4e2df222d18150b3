"""gcnpipe check, on what llc's own scheduler and allocator make."""

from harness import BUILD, TARGETS, Case, corpus, llc, needs_shared

SCHEDULER = "-stop-before=machine-scheduler", ["-run-pass=machine-scheduler"]
ALLOCATOR = "-stop-after=amdgpu-pre-ra-long-branch-reg", [
    "-start-after=amdgpu-pre-ra-long-branch-reg",
    "-stop-after=virtregrewriter,2",
]

# Stores to these go by different registers, so only the IR can tell them apart.
POINTERS = """--- |
  define void @f(ptr addrspace(5) %out, i32 %i) {
    %a = alloca [4 x i32], addrspace(5)
    %b = alloca [4 x i32], addrspace(5)
    %in.a = getelementptr [4 x i32], ptr addrspace(5) %a, i32 0, i32 %i
    %also.in.a = getelementptr i8, ptr addrspace(5) %a, i32 %i
    %next = getelementptr inbounds i8, ptr addrspace(5) %out, i32 4
    %near = getelementptr inbounds i8, ptr addrspace(5) %next, i32 -2
    %far = getelementptr i8, ptr addrspace(5) %out, i32 %i
    ret void
  }
...
---
name: f
body: |
  bb.0:
"""


def store(register, pointer):
    return (f"    SCRATCH_STORE_DWORD $vgpr0, $vgpr{register}, 0, 0, implicit $exec, "
            f"implicit $flat_scr :: (store (s32) into %ir.{pointer}, addrspace 5)\n")


class Check(Case):
    def random_function(self, seed):
        printed = self.call(BUILD / "tests" / "random" / "print_random", seed, "llc").stdout
        return self.write("before.mir", printed), TARGETS[seed % len(TARGETS)]

    def assert_accepts(self, before, cpu, work):
        self.call(*llc(cpu), *work, before, "-o", "after.mir")
        self.assertIn("equivalent", self.gcnpipe("check", before, "after.mir").stdout)

    def test_llc_on_random_functions(self):
        for seed in range(30, 48):
            with self.subTest(seed=seed):
                before, cpu = self.random_function(seed)
                self.call(*llc(cpu), "-run-pass=none", "-verify-machineinstrs", before, "-o", "-")
                self.assert_accepts(before, cpu, ALLOCATOR[1])

    @needs_shared
    def test_llc_on_the_corpus(self):
        for cpu, module in corpus(3):
            for stop, work in SCHEDULER, ALLOCATOR:
                with self.subTest(cpu=cpu, module=module.stem, stop=stop):
                    self.call(*llc(cpu), stop, module, "-o", "before.mir")
                    self.assert_accepts("before.mir", cpu, work)

    def test_the_ir_tells_accesses_apart(self):
        for first, second, status in [("out", "next", 0), ("in.a", "b", 0), ("out", "near", 1),
                                      ("out", "far", 1), ("in.a", "also.in.a", 1), ("a", "out", 1)]:
            with self.subTest(first=first, second=second):
                stores = [store(1, first), store(2, second)]
                self.write("a.mir", POINTERS + "".join(stores))
                self.write("b.mir", POINTERS + "".join(reversed(stores)))
                self.gcnpipe("check", "a.mir", "b.mir", "--target=gfx900", status=status)

    def test_a_refusal_has_its_place(self):
        before, _ = self.random_function(1)
        wrong = self.write("after.mir", before.read_text().replace("COPY $vgpr1", "COPY $vgpr0", 1))
        result = self.gcnpipe("check", before, wrong, status=1)
        self.assertRegex(result.stderr, r"after\.mir:\d+:5: error: in function 'random1': bb\.\d+: "
                         ".*expected what .vgpr1 held on entry, but found what .vgpr0 held")
        self.assertEqual(result.stdout, "")

    def test_both_files_need_the_same_functions(self):
        before, _ = self.random_function(1)
        other = self.write("after.mir", before.read_text().replace("random1", "other"))
        errors = self.gcnpipe("check", before, other, status=1).stderr
        self.assertIn("the first file has no function of this name", errors)
        self.assertIn("function 'random1' is missing", errors)
