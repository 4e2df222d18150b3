"""Installed, packaged and fetched copies work with nothing of the checkout or its build."""

import os
import re
import shutil
import unittest

from harness import BUILD, KERNELS, ROOT, SANITIZED, Case

MANUAL = (ROOT / "docs" / "install.md").read_text()
FIND_PACKAGE, FETCH_CONTENT = re.findall(r"```cmake\n(.*?)```", MANUAL, re.S)
PROJECT = "cmake_minimum_required(VERSION 3.25)\nproject(user C)\n"


@unittest.skipIf(SANITIZED, "an instrumented build is not for installing")
class Install(Case):
    def assert_code_object(self, path):
        notes = self.call("llvm-readelf-22", "--notes", path).stdout
        self.assertIn("amdgcn-amd-amdhsa--gfx906", notes)

    def build(self, source, *options, **keywords):
        self.call("cmake", "-S", source, "-B", "build", "-G", "Ninja", *options, **keywords)
        self.call("cmake", "--build", "build", **keywords)

    def assert_compiles(self, program):
        kernel = shutil.copy(KERNELS / "stencil.cl", self.dir)
        self.call(program, "run", "default", kernel, "--target", "gfx906", "-o", "k.hsaco")
        self.assert_code_object("k.hsaco")
        said = self.call(program, "verify", kernel, "--target", "gfx906", "--kernel", "bilateral")
        self.assertRegex(said.stdout, r"bilateral +same")
        flags = self.call(program, "flags", "default").stdout
        self.assertNotIn(str(BUILD), flags)
        self.write("k.ll", "define amdgpu_kernel void @k() { ret void }")
        self.call("clang-22", *flags.split(), "--target=amdgcn-amd-amdhsa", "-mcpu=gfx906",
                  "-nogpulib", "-O2", "-c", "k.ll")
        self.assertIn("Made by gcnpipe", self.call(program, "report", "k.o").stdout)

    def install_and_move(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.dir / "first")
        return (self.dir / "first").rename(self.dir / "moved here")

    def test_the_package_builds_the_example_plugin_as_the_manual_says(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.dir)
        package = next(self.dir.glob("gcnpipe_*.deb"))
        depends = self.call("dpkg-deb", "--field", package, "Depends").stdout
        for needed in "llvm-22", "libyaml", "libjansson":
            self.assertIn(needed, depends)
        self.call("dpkg-deb", "--extract", package, "root")
        prefix = self.dir / "root" / "usr"
        self.assertNotIn(str(BUILD), self.call("ldd", prefix / "bin" / "gcnpipe").stdout)
        self.assert_compiles(prefix / "bin" / "gcnpipe")

        commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.S)[1]
        docs = prefix / "share" / "doc" / "gcnpipe"
        environment = {**os.environ, "CMAKE_PREFIX_PATH": str(prefix)}
        result = self.call("bash", "-ec", commands, cwd=docs, env=environment)
        self.assertIn("100% tests passed", result.stdout)
        self.assert_code_object(docs / "build-plugin" / "polynomial.hsaco")

    def test_a_moved_prefix_serves_cmake_and_pkg_config(self):
        prefix = self.install_and_move()
        older = "find_package(gcnpipe 0.1 REQUIRED)\n"
        self.write("user/CMakeLists.txt", PROJECT + older + FIND_PACKAGE)
        shutil.copy(KERNELS / "gemm.cl", self.dir / "user")
        self.build("user", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assert_code_object(self.dir / "build" / "gemm.hsaco")
        self.assertIn("no work to do", self.call("cmake", "--build", "build").stdout)

        environment = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
        source = ROOT / "examples" / "plugin" / "sink_constants.c"
        script = 'eval cc -shared -fPIC \'"$0"\' -Wl,-z,defs $(pkg-config --cflags --libs gcnpipe)'
        self.call("bash", "-ec", script, source, env=environment)

    def test_completion_offers_commands_options_and_targets(self):
        prefix = self.install_and_move()
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _gcnpipe "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
                    echo "${COMPREPLY[@]}" """
        completion = prefix / "share" / "bash-completion" / "completions" / "gcnpipe"
        cases = {"oc": "occupancy", "run --no-f": "--no-fallback", "run --target gfx90a": "gfx90a"}
        for typed, offered in cases.items():
            words = [prefix / "bin" / "gcnpipe", *typed.split()]
            result = self.call("bash", "-c", script, completion, *words)
            self.assertEqual(result.stdout.strip(), offered)

    @unittest.skipUnless((ROOT / ".git").exists(), "needs a git checkout")
    def test_fetch_content_builds_it_from_a_git_url(self):
        commit = self.call("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
        fetch = FETCH_CONTENT.replace("GIT_TAG main", f"GIT_TAG {commit}")
        shutil.copytree(ROOT / "examples" / "plugin", self.dir / "user" / "plugin")
        self.write("user/CMakeLists.txt", f"{PROJECT}{fetch}add_subdirectory(plugin)\n")
        self.build("user", f"-DGCNPIPE_URL={ROOT.as_uri()}")
        self.assert_code_object(self.dir / "build" / "plugin" / "polynomial.hsaco")
        self.assert_compiles(next(self.dir.glob("build/**/bin/gcnpipe")))
