"""Textures in the Python module."""

import pickle
import tempfile
import unittest
from pathlib import Path

import resmgr


class Textures(unittest.TestCase):
    def test_an_image_gives_its_levels_and_its_formats_names(self):
        with tempfile.TemporaryDirectory() as folder, resmgr.Manager() as manager:
            Path(folder, "a.pgm").write_bytes(b"P5 2 1 255 \x10\x30")
            manager.mount(folder)
            texture = pickle.loads(pickle.dumps(manager.texture("a.pgm", usage="data")))
            self.assertEqual((texture.vk_format, texture.width, texture.swizzle), (37, 2, "rgba"))
            self.assertEqual((texture.format.block_size, texture.format.dxgi_format), (4, 28))
            self.assertEqual(texture.levels[1], b"\x20\x20\x20\xff")
            self.assertEqual(len(manager.texture("a.pgm", mipmaps=False).levels), 1)

    def test_a_pool_gives_its_room_to_the_more_important_texture(self):
        with tempfile.TemporaryDirectory() as folder, resmgr.Manager() as manager:
            for name in ("a.pgm", "b.pgm"):
                Path(folder, name).write_bytes(b"P5 64 64 255 " + bytes(64 * 64))
            manager.mount(folder)
            whole = sum(len(level) for level in manager.texture("a.pgm").levels)
            roomy = manager.fit_textures({"a.pgm": 1, "b.pgm": 2}, 10 * whole)
            self.assertEqual(roomy, resmgr.PoolUse({"a.pgm": 0, "b.pgm": 0}, 2 * whole))
            tight = manager.fit_textures({"a.pgm": 1, "b.pgm": 2}, whole * 3 // 2)
            self.assertEqual(tight.levels, {"a.pgm": 1, "b.pgm": 0})
            self.assertLessEqual(tight.bytes, whole * 3 // 2)
            with self.assertRaises(resmgr.Error):
                manager.fit_textures({"a.pgm": 1, "missing.png": 1}, whole)
