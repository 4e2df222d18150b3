"""The suites notice when any one pass is broken."""

import re

from harness import BUILD, ROOT, Case

SUITES = ROOT / "tests" / "suites"
USUAL = [("gfx906", "small_file"), ("gfx90a", "unified_file")]
ACTS_ONLY_ON = {
    "fold_swizzles": [("gfx90a", "unified_file")],
    "pair_moves": [("gfx90a", "unified_file")],
    "widen_spills": [("gfx942", "flat_scratch")],
}

# The real module, whose pass keeps its name, options and contract but does nothing.
IDLE = """
#include <gcnpipe/gcnpipe.h>
static gcn_status idle(const gcn_run *run) { return GCN_OK; }
static gcn_pass broken;
gcn_status __real_gcn_register_pass(gcn_context *context, const gcn_pass *pass);
gcn_status __wrap_gcn_register_pass(gcn_context *context, const gcn_pass *pass) {
    broken = *pass;
    broken.run = idle;
    return __real_gcn_register_pass(context, &broken);
}
"""


class Suites(Case):
    def test_a_pass_that_does_nothing_fails_every_suite(self):
        self.write("idle.c", IDLE)
        for folder in sorted(path.parent for path in (ROOT / "passes").glob("*/pass.c")):
            (self.dir / folder.name).mkdir()
            self.call("cc", "-shared", "-fPIC", "-Wl,--wrap=gcn_register_pass", "-D_GNU_SOURCE",
                      f"-I{ROOT}/framework/include", f"-I{folder}", "idle.c", *folder.rglob("*.c"),
                      f"-L{BUILD}/lib", "-lgcnpipe", "-lm", "-o", f"{folder.name}/{folder.name}.so")
            for cpu, own in ACTS_ONLY_ON.get(folder.name, USUAL):
                with self.subTest(folder.name, cpu=cpu):
                    result = self.gcnpipe("test", SUITES / "common", SUITES / own, SUITES / cpu,
                                          "--target", cpu, "--filter", f"/{folder.name}",
                                          "-L", folder.name, status=1)
                    self.assertRegex(result.stdout, rf"FAILED .*/{re.escape(folder.name)}")
                    self.assertNotRegex(result.stdout, "crashed|module")
