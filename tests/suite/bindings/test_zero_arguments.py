"""Every public C function refuses NULL and zero, as a careless binding would pass them, and none crashes."""

import os
import re
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

from public_api import FUNCTIONS, ROOT

LIBRARY = Path(os.environ["RESMGR_LIBRARY"])

PROGRAM = """
#include <resmgr/resmgr.h>
#include <resmgr/lua.h>
#include <stdio.h>

#define CALL(call) (puts(#call), fflush(stdout), (void)(call))
#define REFUSED(call) (puts(#call), fflush(stdout), (call) > RM_PENDING && *rm_last_message() ? 0 : puts("accepted"))

int main(void)
{
    rm_manager *rm = rm_create(NULL);
    %s
    return (int)rm_destroy(rm);
}
"""
# These have nothing to do for nothing, or only pass on the result that they are given.
ACCEPT_NULL = {"rm_stream_close", "rm_log_sink_destroy", "rm_release", "rm_release_at", "rm_handles_release", "rm_load_fail", "rm_xml_fail"}


def zero_of(parameter: str) -> str:
    return "0" if re.search(r"[*[]", parameter) else f"({parameter.rsplit(maxsplit=1)[0]}){{0}}"


def calls() -> Iterator[str]:
    for name, function in FUNCTIONS.items():
        if name == "rm_lua_open":  # only Lua calls it
            continue
        first = function.parameters[0] if function.parameters else ""
        zeros = [zero_of(parameter) for parameter in function.parameters]
        must_refuse = function.returns == "rm_result" and "*" in first and name not in ACCEPT_NULL
        yield f'rm_fail(RM_OK, ""); {"REFUSED" if must_refuse else "CALL"}({name}({", ".join(zeros)}));'
        if first.startswith("rm_manager *") and name != "rm_destroy":
            yield f"CALL({name}({', '.join(['rm', *zeros[1:]])}));"


class ZeroArguments(unittest.TestCase):
    def test_no_function_crashes_and_those_with_a_result_say_why(self) -> None:
        lines = list(calls())
        self.assertGreater(len(lines), 300)
        with tempfile.TemporaryDirectory() as folder:
            source, program = Path(folder, "zeros.c"), Path(folder, "zeros")
            source.write_text(PROGRAM % "\n    ".join(lines))
            flags = ["-w", f"-I{ROOT / 'include'}", f"-Wl,-rpath,{LIBRARY.parent}"]
            subprocess.run([os.environ.get("CC", "cc"), *flags, source, LIBRARY, "-o", program], check=True)
            run = subprocess.run([program], capture_output=True, text=True, cwd=folder)
        self.assertEqual(run.returncode, 0, f"the last call was {run.stdout.splitlines()[-1:]}")
        self.assertEqual(re.findall(r"(\w+)\(.*\naccepted", run.stdout), [])
