"""Files by name, and streams as Python files."""

import gc
import io
import os
import tempfile
import unittest
import wave
import zipfile
from pathlib import Path
from unittest import mock

import resmgr


class Files(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.user = Path(scratch.name, "made on demand")
        self.manager = resmgr.Manager()
        self.addCleanup(self.manager.close)
        self.mount = self.manager.mount(self.user, writable=True)
        self.manager.write_file("saves/1", b"old")

    def test_whole_files_are_written_moved_listed_and_removed(self):
        self.manager.write_file("saves/größe", bytearray(b"a\0b"))
        self.manager.rename_file("saves/1", "saves/2")
        self.manager.make_folder("saves/empty")
        children = self.manager.list_folder("saves")
        self.assertEqual([(name, stat.is_folder) for name, stat in children.items()], [("2", False), ("empty", True), ("größe", False)])
        self.assertEqual((children["größe"].size, self.manager.stat("saves/2").mount), (3, self.mount))
        self.assertEqual(self.manager.read_file("saves/größe"), b"a\0b")
        self.manager.remove_file("saves/2")
        self.assertEqual((self.manager.exists("saves/2"), self.manager.exists("saves")), (False, True))
        self.assertRaisesRegex(resmgr.Error, "aux", self.manager.write_file, "aux.txt", b"")

    def test_other_modules_read_and_write_a_stream(self):
        with self.manager.open("mod.zip", "wb") as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("story/intro.txt", "one\ntwo\n")
        self.manager.mount("mod.zip", nested=True)
        with io.TextIOWrapper(self.manager.open("story/intro.txt")) as text:
            self.assertEqual(list(text), ["one\n", "two\n"])
        with self.manager.open("beep.wav", "wb") as file, wave.open(file, "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(20))
        self.assertEqual(self.manager.sound("beep.wav").frames, 10)
        with self.manager.open("saves/1", "ab") as log:
            log.write(b"er")
        self.assertEqual(self.manager.open("saves/1").read(), b"older")

    def test_only_a_clean_close_replaces_the_old_file(self):
        with self.assertRaises(ZeroDivisionError), self.manager.open("saves/1", "wb") as file:
            file.write(b"half")
            file.write(bytes(1 // 0))
        self.manager.open("saves/1", "wb").write(b"dropped")
        gc.collect()
        late = self.manager.open("saves/1", "wb")
        late.write(b"late")
        self.manager.close()
        self.assertRaisesRegex(ValueError, "closed", late.write, b"x")
        self.assertRaisesRegex(ValueError, "not saved", late.close)
        self.assertEqual([(path.name, path.read_bytes()) for path in (self.user / "saves").iterdir()], [("1", b"old")])

    def test_the_users_folder_follows_the_convention(self):
        with mock.patch.dict(os.environ, XDG_DATA_HOME="/data", APPDATA="/data"):
            self.assertEqual(resmgr.user_folder("Studio", "Game"), Path("/data/Studio/Game"))
            self.assertEqual(resmgr.user_folder(None, "Game"), Path("/data/Game"))
