"""gcnpipe launch: the example project, and the ways in which clang is called."""

import json
import os
import shlex
import shutil
import unittest
from pathlib import Path

from harness import GCNPIPE, ROOT
from samples import DriverCase

SOURCE = """\
#ifdef __HIP_DEVICE_COMPILE__
#include "device only.h"
#endif
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
template <typename T> __attribute__((global)) void twice(T *p) { *p += *p; }
template __attribute__((global)) void twice(float *);
"""
BARE = "clang++-22", "-x", "hip", "-nogpuinc", "-nogpulib", "-cuid=k"


class LaunchCase(DriverCase):
    def waves(self, path):
        functions = json.loads(self.gcnpipe("report", "--json", path).stdout)["functions"]
        return {(f["target"], f["demangled"]): f["occupancy"]["max"] for f in functions}


@unittest.skipUnless(Path("/usr/include/hip/hip_runtime.h").exists(), "needs the HIP headers")
class Example(LaunchCase):
    def test_the_project_builds_gains_a_wave_and_follows_its_pipeline(self):
        shutil.copytree(ROOT / "examples" / "hip", self.dir / "hip")
        self.call("cmake", "-S", "hip", "-B", "build", "-G", "Ninja", f"-DGCNPIPE={GCNPIPE}")
        self.assertNotIn("waves", self.call("ninja", "-C", "build").stdout)
        self.assertIn("no work to do", self.call("ninja", "-C", "build").stdout)
        for name in "pipeline.dsl", "ring.h":
            path = self.dir / "hip" / name
            old = path.stat().st_mtime_ns
            os.utime(path)
            self.assertIn("Building HIP object", self.call("ninja", "-C", "build", "-n").stdout)
            os.utime(path, ns=(old, old))

        launched = self.call("ninja", "-C", "build", "-t", "commands").stdout.splitlines()[0]
        plain = [*shlex.split(launched.split(" -- ")[1]), "-cuid=wave", "-MF", "other.d", "-o"]
        self.write("none.dsl", "")
        self.call(*plain, "plain.o")
        self.gcnpipe("launch", "none.dsl", "--", *plain, "none.o")
        self.assertEqual(self.read("none.o"), self.read("plain.o"))

        theirs, ours = self.waves("plain.o"), self.waves("build/wave")
        self.assertEqual((len(ours), {target for target, _ in ours}), (4, {"gfx906", "gfx90a"}))
        self.assertTrue(any(ours[kernel] > theirs[kernel] for kernel in theirs), (theirs, ours))

    def test_the_flags_of_doctor_suit_either_wave_size(self):
        flags = shlex.split(self.gcnpipe("doctor", "--hip-flags").stdout)
        self.gcnpipe("launch", "default", "--", "clang++-22", *flags, "-O3", "-S",
                     "--offload-device-only", "--offload-arch=gfx950", "--offload-arch=gfx1030",
                     ROOT / "tests" / "faults" / "warpsize.hip")
        for cpu, lanes in ("gfx950", 64), ("gfx1030", 32):
            assembly = next(self.dir.glob(f"warpsize*{cpu}.s")).read_text()
            self.assertRegex(assembly, rf"v_mov_b32(_e32)? v\d, {lanes}\n")


class Modes(LaunchCase):
    def setUp(self):
        super().setUp()
        self.write("k.hip", SOURCE)
        self.write("device only.h", "")
        self.write("none.dsl", "")

    def compile_command(self, *flags, arch="gfx906", output="k.o"):
        return [*BARE, f"--offload-arch={arch}", "-O3", "-c", "k.hip", "-o", output, *flags]

    def launch(self, *flags, pipeline="default", options=(), status=0, **keywords):
        command = self.compile_command(*flags, **keywords)
        return self.gcnpipe("launch", pipeline, *options, "--", *command, status=status).stderr

    def test_no_stage_changes_no_byte_whatever_the_flags(self):
        for flags in (
            ["-O0"],
            ["-Os", "-ffunction-sections", "--offload-arch=gfx90a:xnack+:sramecc-"],
            ["-O2", "-g", "-ffast-math", "-mllvm", "-amdgpu-sched-strategy=max-ilp"],
            ["--offload-device-only", "-S"],
        ):
            with self.subTest(flags):
                self.call(*self.compile_command(*flags, output="plain.o"))
                self.launch(*flags, pipeline="none.dsl")
                if "-S" in flags:  # clang's own assembly has no comments
                    self.assertIn(b"s_endpgm", self.read("k.o"))
                else:
                    self.assertEqual(self.read("k.o"), self.read("plain.o"))

    def test_each_of_our_architectures_is_served_quietly(self):
        messages = self.launch(arch="gfx900,gfx1030,gfx90a:xnack-", options=["--stats=s.json"])
        self.assertEqual(messages, "")
        served = [function["target"] for function in self.json("s.json")["functions"]]
        self.assertEqual(served, ["gfx900", "gfx90a"])
        self.assertIn(b"gfx1030", self.read("k.o"))
        self.assertIn("void twice<float>(float*)", self.launch(options=["--summary"]))

    def test_a_pipelines_own_target_file_serves_its_processor(self):
        self.write("own.target", 'include "gfx900.target";\nprocessor gfx90c like gfx900;\n')
        self.write("own.dsl", 'include "default";\ntarget "own.target";\n')
        self.launch(arch="gfx90c:xnack-,gfx942", pipeline="own.dsl", options=["--stats=s.json"])
        served = [function["target"] for function in self.json("s.json")["functions"]]
        self.assertEqual(served, ["gfx90c", "gfx942"])

    def test_other_drivers_are_served_too(self):
        self.write("flags", "--offload-new-driver")
        for flag in "--offload-new-driver", "@flags", "-save-temps", "-foffload-lto":
            with self.subTest(flag):
                self.assertIn("llc -> gcnpipe", self.launch(flag, options=["--summary"]))
                self.assertEqual(len(self.waves("k.o")), 1)

    def test_what_cannot_be_served_compiles_and_warns(self):
        modes = (["-fgpu-rdc"], "gfx906"), ([], "gfx1030")
        for flags, arch in modes:
            with self.subTest(flags):
                (self.dir / "k.o").unlink(missing_ok=True)
                self.assertIn("warning: compiling without gcnpipe", self.launch(*flags, arch=arch))
                self.assertTrue(self.read("k.o"))

    def test_other_commands_pass_through(self):
        self.write("host.c", "int main(void) { return 0; }")
        for command in ["clang-22", "host.c"], ["cc", "-c", "host.c"], ["clang-22", "--version"]:
            self.assertEqual(self.gcnpipe("launch", "default", "--", *command).stderr, "")
        self.call("./a.out")
        self.assertNotIn("gcnpipe", self.launch("-E", output="k.i"))
        self.assertIn(b"twice", self.read("k.i"))

    def test_failures_leave_the_old_object(self):
        self.write("k.o", "old")
        self.write("p.dsl", 'expect "elsewhere": vgprs == 0;\nexpect "twice": vgprs == 0;')
        self.assertRegex(self.launch(pipeline="p.dsl", status=1), r"^p.dsl:2:\d+: error: ")
        self.assertIn("k.hip:6:", self.launch("-Dp=1", status=1))
        self.assertEqual(self.read("k.o"), b"old")
        self.write("p.dsl", 'expect "elsewhere": vgprs == 0;')
        self.launch(pipeline="p.dsl")

    def test_depfiles_have_device_headers_and_modules(self):
        self.launch("-MMD", "-MP", "-MT", "goal", options=["--depfile=own.d"])
        self.assertRegex(self.read("k.d").decode(), r"(?s)^goal:.*\ndevice\\ only.h:\n")
        for name in "k.d", "own.d":
            for needed in r"device\ only.h", "k.hip", "default.dsl", "allocate.so":
                self.assertIn(needed, self.read(name).decode())

    def test_clang_15s_bitcode_is_of_code_object_version_4(self):
        self.write("clang++", """#!/bin/sh
            clang++-19 "$@" 2>said; status=$?; sed 's/version 19/version 15/' said >&2
            exit $status""").chmod(0o755)
        self.write("a.hip", SOURCE.split("#endif")[1])
        self.gcnpipe("launch", "default", "--", "./clang++", *BARE[1:-1], "--offload-arch=gfx906",
                     "-O2", "-Xclang", "-mcode-object-version=none", "--cuda-device-only", "-S",
                     "a.hip", "-o", "a.s")
        self.assertIn(".amdhsa_code_object_version 4", (self.dir / "a.s").read_text())
