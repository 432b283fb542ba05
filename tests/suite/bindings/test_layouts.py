"""The structs and functions in _native.py match the C headers."""

import ctypes
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from public_api import FUNCTIONS, ROOT

from resmgr import _native


class Layouts(unittest.TestCase):
    def test_every_struct_has_the_fields_sizes_and_offsets_of_its_header(self):
        # An initializer for each field makes the compiler object to one that is missing, even if it hides in padding.
        lines = ["#include <resmgr/resmgr.h>"]
        for name, struct in _native.STRUCTS.items():
            facts = [f"sizeof({name}) == {ctypes.sizeof(struct)}"]
            values = []
            for field, kind in struct._fields_:
                facts.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
                facts.append(f"sizeof((({name} *)0)->{field}) == {ctypes.sizeof(kind)}")
                values.append("{0}" if issubclass(kind, ctypes.Structure) else "0")
            lines += [f'_Static_assert({fact}, "{fact}");' for fact in facts]
            if len(values) > 1:
                lines.append(f"{name} a_{name} = {{{', '.join(values)}}};")
        lines.append(f'_Static_assert(RM_MAX_NAME == {_native.RM_MAX_NAME}, "RM_MAX_NAME");')
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "layouts.c")
            source.write_text("\n".join(lines) + "\n")
            flags = ["-std=c11", "-fsyntax-only", "-Werror=missing-field-initializers", f"-I{ROOT / 'include'}"]
            run = subprocess.run([os.environ.get("CC", "cc"), *flags, source], capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)

    def test_every_function_has_as_many_arguments_as_its_declaration(self):
        for name, (_, *arguments) in _native.FUNCTIONS.items():
            self.assertEqual(len(arguments), len(FUNCTIONS[name].parameters), name)

    def test_it_asks_for_the_soname_that_is_built(self):
        self.assertTrue(Path(os.environ["RESMGR_LIBRARY"]).with_name(f"libresmgr.so.{_native.SOVERSION}").exists())
