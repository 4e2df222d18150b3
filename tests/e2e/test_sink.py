"""sink: where the readers of guarded loads go, and which such moves the checker refuses."""

from harness import ALL_TARGETS, Case

PIPELINE = 'load "sink"; stage pre_ra { sink; }'
STORE = "DS_WRITE_B32_gfx9 %0, %10, 0, 0, implicit $exec :: (store (s32), addrspace 3)"
CARRY = "%20:vgpr_32, %21:sreg_64_xexec = V_ADD_CO_U32_e64 %10, %0, 0, implicit $exec"
RESTORE = "$exec = S_OR_B64 $exec, %4, implicit-def $scc"
READ = "%30:vgpr_32 = DS_READ_B32_gfx9 %1.sub0, 0, 0, implicit $exec :: (load (s32), addrspace 3)"

TEMPLATE = """name: f
tracksRegLiveness: true
machineFunctionInfo: {{ isEntryFunction: true }}
body: |
  bb.0:
    liveins: $vgpr0, $vgpr2_vgpr3
    %0:vgpr_32 = COPY $vgpr0
    %1:vreg_64_align2 = COPY $vgpr2_vgpr3
    %11:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
    %10:vgpr_32 = GLOBAL_LOAD_DWORD %1, 0, 0, implicit $exec :: (load (s32), addrspace 1)
    {top}
    %3:sreg_64 = V_CMP_GT_U32_e64 9, %0, implicit $exec
    %4:sreg_64 = COPY $exec, implicit-def $exec
    %5:sreg_64 = S_AND_B64 %4, %3, implicit-def dead $scc
    $exec = S_MOV_B64_term %5
    S_CBRANCH_EXECZ %bb.2, implicit $exec
  bb.1:
    %11:vgpr_32 = GLOBAL_LOAD_DWORD %1, 64, 0, implicit $exec :: (load (s32), addrspace 1)
    {guarded}
  bb.2:
    {restore}
    {join}
    DS_WRITE_B32_gfx9 %0, %11, 4, 0, implicit $exec :: (store (s32), addrspace 3)
    {end}
    S_ENDPGM 0
"""

# What the store must not pass.
OBSTACLES = {
    "a read of its memory": {"guarded": READ + "\n    S_NOP 0, implicit %30"},
    "a barrier": {"guarded": "S_BARRIER"},
    "a write to its address": {"guarded": "%0:vgpr_32 = V_MOV_B32_e32 8, implicit $exec"},
    "a loop": {"guarded": "S_CBRANCH_SCC1 %bb.1, implicit undef $scc"},
    "an exit": {"guarded": "S_ENDPGM 0"},
    "lanes that stay off": {"restore": ""},
    "lanes that were never on": {"restore": "$exec = S_MOV_B64 -1"},
}

# A tile is copied with bounds checks, and then read by other work-items.
TILE = """
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void copy(global const uint *restrict in, global uint *restrict out, uint n) {
  local uint tile[64 * 64];
  uint me = __builtin_amdgcn_workitem_id_x(), sum = 0;
  _Pragma("unroll") for (uint i = me, k = 0; k < 8; k++, i += 64) tile[i] = i < n ? in[i] : 0;
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  for (uint k = 0; k < 8; k++) sum = sum * 3 + tile[me * 8 + k];
  out[me] = sum;
}
"""


def function(**parts):
    blank = {"top": "", "guarded": "", "restore": RESTORE, "join": "", "end": ""}
    return TEMPLATE.format(**{**blank, **parts})


class Sink(Case):
    def block_of_first_store(self, source):
        self.write("p.dsl", PIPELINE)
        self.write("k.mir", source)
        code = self.gcnpipe("run", "p.dsl", "k.mir", "--target=gfx906", "-o", "-").stdout
        return int(code[: code.index("DS_WRITE")].rpartition("\n  bb.")[2][0])

    def check(self, before, after, status):
        self.write("a.mir", before)
        self.write("b.mir", after)
        return self.gcnpipe("check", "a.mir", "b.mir", "--target=gfx906", status=status).stderr

    def test_a_store_passes_a_guarded_load(self):
        self.assertEqual(self.block_of_first_store(function(top=STORE)), 2)
        self.check(function(top=STORE), function(join=STORE), 0)

    def test_a_carry_goes_with_its_sum(self):
        top = CARRY + "\n    " + STORE.replace("%10", "%20")
        source = function(top=top, end="S_NOP 0, implicit %21")
        self.assertEqual(self.block_of_first_store(source), 2)

    def test_debug_values_change_nothing(self):
        source = function(top=STORE, guarded="DBG_VALUE %10, $noreg")
        self.assertEqual(self.block_of_first_store(source), 2)

    def test_obstacles_stop_the_pass_and_the_proof(self):
        for name, parts in OBSTACLES.items():
            with self.subTest(name):
                self.assertEqual(self.block_of_first_store(function(top=STORE, **parts)), 0)
                errors = self.check(function(top=STORE, **parts), function(join=STORE, **parts), 1)
                self.assertIn("DS_WRITE_B32", errors)

    def test_a_store_keeps_its_lanes(self):
        early = STORE + "\n    " + RESTORE
        for after in function(guarded=STORE), function(restore=early), function():
            self.assertIn("under this exec mask", self.check(function(top=STORE), after, 1))

    def test_a_store_runs_once(self):
        self.check(function(top=STORE), function(top=STORE, join=STORE), 1)

    def test_a_comparison_keeps_its_lanes(self):
        end = "S_NOP 0, implicit %21"
        self.check(function(top=CARRY, end=end), function(join=CARRY, end=end), 0)
        early = CARRY + "\n    " + RESTORE
        self.check(function(top=CARRY, end=end), function(restore=early, end=end), 1)

    def test_a_tile_is_awaited_once(self):
        self.write("k.cl", TILE)
        for cpu in ALL_TARGETS:
            with self.subTest(cpu):
                self.gcnpipe("run", "default", "k.cl", "--target", cpu, "--no-fallback", "-q",
                             "-o", "k.s", "--", "-nogpulib")
                code = (self.dir / "k.s").read_text()
                self.assertEqual(code.count("global_load_dword"), 8)
                self.assertLess(code.rindex("global_load"), code.index("vmcnt"))
