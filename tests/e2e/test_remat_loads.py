"""remat loads again what nothing can have changed, and the checker refuses any other load."""

import re

from harness import Case

READ_ONLY = "noalias readonly"
LOAD = ("%{}:vreg_128 = GLOBAL_LOAD_DWORDX4 %p, 0, 0, implicit $exec :: "
        "({}load (s128) from %ir.at, addrspace 1)")
STORE = "GLOBAL_STORE_DWORD %p, %p.sub0, 64, 0, implicit $exec :: (store (s32), addrspace 1)"

FUNCTION = """--- |
  define amdgpu_kernel void @f(ptr addrspace(1) {attributes} %table, i64 %i) {{
    %at = getelementptr i32, ptr addrspace(1) %table, i64 %i
    ret void
  }}
...
---
name: f
machineFunctionInfo: {{ isEntryFunction: true }}
body: |
  bb.0:
    %p:vreg_64 = COPY $vgpr0_vgpr1
    {first}
    S_CBRANCH_SCC1 %bb.2, implicit undef $scc
  bb.1:
    {guarded}
    {store}
    S_BARRIER
  bb.2:
    {last}
    S_ENDPGM 0
...
"""

# The weights are needed before and after a loop, which may wait for memory.
KERNEL = """
#define UNROLL _Pragma("unroll")
__attribute__((reqd_work_group_size(64, 1, 1))) BUDGET
kernel void twice(global const double *RESTRICT weights, global double *data,
                  global const uint *links, int rounds) {
  uint me = __builtin_amdgcn_workitem_id_x(), at = me;
  double u[16], w[16];
  UNROLL for (int i = 0; i < 16; i++) w[i] = weights[me * 16 + i] + 1;
  UNROLL for (int i = 0; i < 16; i++) u[i] = data[me * 16 + i] * w[i];
  for (int r = 0; r < rounds; r++) {
    UNROLL for (int hop = 0; hop < HOPS; hop++) at = links[at & 63];
    UNROLL for (int i = 0; i < 16; i++) u[i] = u[i] * u[(i + 5) & 15] + at;
  }
  UNROLL for (int i = 0; i < 16; i++) data[me * 16 + i] = u[i] * w[i];
}
"""


class Proof(Case):
    def check(self, attributes, before, after, status):
        for name, parts in ("a.mir", before), ("b.mir", after):
            parts = {"first": "", "guarded": "", "last": "", **parts}
            self.write(name, FUNCTION.format(attributes=attributes, store=STORE, **parts))
        self.gcnpipe("check", "a.mir", "b.mir", "--target=gfx906", status=status)

    def check_reload(self, attributes, status, flags="", address="%p, 0"):
        use = "\n    S_NOP 0, implicit %"
        first = LOAD.format("x", flags) + use + "x"
        again = LOAD.format("y", flags).replace("%p, 0", address) + use + "y"
        self.check(attributes, {"first": first, "last": use + "x"},
                   {"first": first, "last": again}, status)

    def test_a_read_only_argument_may_be_read_again(self):
        self.check_reload(READ_ONLY, 0)

    def test_nothing_else_may(self):
        for attributes in "noalias", "readonly", "":
            self.check_reload(attributes, 1)
        self.check_reload(READ_ONLY, 1, flags="volatile ")
        self.check_reload(READ_ONLY, 1, address="%p, 16")

    def test_it_is_not_read_on_new_paths(self):
        load, use = LOAD.format("x", ""), "S_NOP 0, implicit %x"
        self.check(READ_ONLY, {"guarded": f"{load}\n    {use}"}, {"first": load, "guarded": use}, 1)


class Kernels(Case):
    def figures(self, *options, restrict="restrict", hops=6, budget=""):
        """The waves, and the bytes of scratch memory."""
        self.write("k.cl", KERNEL)
        self.flags = "-nogpulib", f"-DRESTRICT={restrict}", f"-DHOPS={hops}", f"-DBUDGET={budget}"
        self.gcnpipe("run", "default", "k.cl", "--target=gfx906", "--no-fallback", "-o", "k.s",
                     "-D", "lds_spills=false", *options, "--", *self.flags)
        code = (self.dir / "k.s").read_text()
        return [int(re.search(rf"; {key}: (\d+)", code)[1]) for key in ("Occupancy", "ScratchSize")]

    def assert_runs_as_llcs(self):
        report = self.gcnpipe("verify", "k.cl", "--target=gfx906", "--no-fallback", "--",
                              *self.flags).stdout
        self.assertRegex(report, r"twice +same")

    def test_a_kernel_that_waits_gains_waves(self):
        waves, _ = self.figures(restrict="")
        more, scratch = self.figures()
        self.assertGreater(more, waves)
        self.assertEqual(scratch, 0)
        self.assert_runs_as_llcs()

    def test_a_busy_kernel_gets_them_only_if_asked(self):
        self.assertEqual(self.figures(hops=0), self.figures(hops=0, restrict=""))
        self.assertEqual(self.figures("-D", "waves=5", hops=0), [5, 0])

    def test_loads_take_the_place_of_spills(self):
        budget = "__attribute__((amdgpu_num_vgpr(56)))"
        self.assertGreater(self.figures(budget=budget, restrict="")[1], 0)
        self.assertEqual(self.figures(budget=budget)[1], 0)
        self.assert_runs_as_llcs()
