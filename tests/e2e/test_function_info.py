"""The pass function_info, held against what llc makes of the same input."""

import re

from harness import ROOT, SHARED, TARGETS, Case, llc, needs_shared

REFERENCE = SHARED / "seed-tests" / "machine-function-info-no-ir.mir"
SAMPLES = ROOT / "tests" / "fuzz" / "inputs" / "mir"

GIVEN = [
    "{}",
    "{ isEntryFunction: true, ldsSize: 2048, occupancy: 0 }",
    "{ ldsSize: 20000, maxKernArgAlign: 16, dynLDSAlign: 8, returnsVoid: false }",
    "{ ldsSize: 70000, mode: { ieee: false }, sgprForEXECCopy: '$noreg' }",
    "{ occupancy: 99, wwmReservedRegs: [ $vgpr3, $vgpr9 ], frameOffsetReg: $sgpr33 }",
    "{ argumentInfo: { queuePtr: { offset: 8 }, workItemIDZ: { reg: $vgpr2, mask: 0xf0 } } }",
]

HEADERS = [
    "void @{}()",
    'amdgpu_kernel void @{}() "amdgpu-flat-work-group-size"="513,1024"',
    'amdgpu_kernel void @{}() "amdgpu-flat-work-group-size"="128,128" "amdgpu-waves-per-eu"="2,3"',
    'void @{}() "amdgpu-no-dispatch-ptr" "amdgpu-no-workitem-id-y" "amdgpu-ieee"="false"',
    'amdgpu_kernel void @{}(i64 %a) "amdgpu-lds-size"="4096" "denormal-fp-math"="preserve-sign"',
    "amdgpu_gfx void @{}()",
]


def function(name, info):
    return f"---\nname: {name}\nmachineFunctionInfo: {info}\nbody: |\n  bb.0:\n    S_NOP 0\n...\n"


def functions_of(mir):
    return re.sub(r" /\*.*?\*/", "", mir[mir.index("---\nname:"):]).replace("\n\n", "\n")


class FunctionInfo(Case):
    def complete(self, path, cpu, *options, status=0):
        pipeline = self.write("p.dsl", 'load "function_info"; stage pre_ra { function_info; }')
        return self.gcnpipe("run", pipeline, path, "-o-", "--target", cpu, *options, status=status)

    def assert_as_llc(self, path, cpu, version=22, simplify=False):
        ours = self.complete(path, cpu, f"--llvm={version}", *["--simplify"] * simplify)
        theirs = self.call(*llc(cpu, version), "-run-pass=none", path, "-o", "-",
                           *["-simplify-mir"] * simplify)
        self.assertEqual(functions_of(ours.stdout), functions_of(theirs.stdout))

    def test_without_ir(self):
        path = self.write("a.mir", "".join(function(f"f{i}", g) for i, g in enumerate(GIVEN)))
        for cpu, version, simplify in [("gfx900", 22, False), ("gfx90a", 22, False),
                                       ("gfx906", 22, True), ("gfx906", 19, False)]:
            with self.subTest(cpu=cpu, version=version, simplify=simplify):
                self.assert_as_llc(path, cpu, version, simplify)

    def test_with_conventions_and_attributes(self):
        heads = [header.format(f"f{i}") for i, header in enumerate(HEADERS)]
        ir = "".join(f"  define {head} {{ ret void }}\n" for head in heads)
        functions = "".join(function(f"f{i}", GIVEN[1]) for i in range(len(HEADERS)))
        path = self.write("a.mir", f"--- |\n{ir}...\n{functions}")
        for cpu in "gfx900", "gfx90a":
            with self.subTest(cpu):
                self.assert_as_llc(path, cpu)

    def test_a_wrong_value_is_a_located_error(self):
        path = self.write("a.mir", function("f", "{ scratchRSrcReg: $vgpr0 }"))
        self.assertIn("a.mir:3:40: error: 'scratchRSrcReg' takes a register of class sgpr_128",
                      self.complete(path, "gfx900", status=1).stderr)

    @needs_shared
    def test_the_simple_checks_of_llvms_test(self):
        printed = self.complete(REFERENCE, "gfx900", "--simplify").stdout
        self.call("FileCheck-22", "-check-prefixes=SIMPLE,ALL", REFERENCE, input=printed)

    @needs_shared
    def test_the_full_form_of_llvms_test(self):
        for cpu in TARGETS:
            with self.subTest(cpu):
                self.assert_as_llc(REFERENCE, cpu)
