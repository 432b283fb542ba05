"""The Python module, on real files."""

import hashlib
import pickle
import struct
import tempfile
import unittest
import wave
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import resmgr

PIXELS = bytes([255, 0, 0, 0, 255, 0, 0, 0, 255, 1, 2, 3, 4, 5, 6, 7, 8, 9])


class Module(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name)
        self.assets = self.root / "dätä"
        self.assets.mkdir()
        (self.assets / "tile.ppm").write_bytes(b"P6 3 2 255\n" + PIXELS)
        (self.assets / "Grüße.txt").write_bytes("héllo".encode("utf-16"))
        (self.assets / "empty.bin").touch()
        self.manager = resmgr.Manager()
        self.addCleanup(self.manager.close)
        self.mount = self.manager.mount(self.assets)

    def assert_fails(self, code, words, call, *arguments):
        with self.assertRaisesRegex(resmgr.Error, words) as caught:
            call(*arguments)
        self.assertEqual(caught.exception.code, code)

    def test_a_zip_overrides_a_folder_until_it_is_unmounted(self):
        with zipfile.ZipFile(self.root / "mod.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("Grüße.txt", "modded")
        self.assertEqual(self.manager.text("grüße.TXT"), "héllo")
        mod = self.manager.mount(self.root / "mod.zip")
        self.assertEqual(self.manager.text("Grüße.txt"), "modded")
        self.assertEqual(self.manager.list("*.txt"), [resmgr.Entry("Grüße.txt", 6, mod)])
        self.manager.unmount(mod)
        self.assertEqual({entry.mount for entry in self.manager.list()}, {self.mount})

    def test_root_shows_one_folder_of_a_mount(self):
        self.manager.mount(self.root, root="dätä", at="again")
        self.assertEqual(self.manager.text("again/Grüße.txt"), "héllo")

    def test_a_file_is_read_as_it_is_now(self):
        self.assertEqual(self.manager.blob("empty.bin"), b"")
        (self.assets / "empty.bin").write_bytes(b"a\0b")
        self.assertEqual(self.manager.blob("empty.bin"), b"a\0b")

    def test_pixels_are_a_buffer_that_outlives_its_manager(self):
        rgba = self.manager.image("tile.ppm")
        flipped = self.manager.image("tile.ppm", channels=3, flip=True)
        deep = self.manager.image("tile.ppm", depth=16)
        real = self.manager.image("tile.ppm", depth="float")
        self.manager.close()
        self.assertEqual(rgba.pixels.shape, (2, 3, 4))
        self.assertEqual(rgba.pixels.tolist()[1][2], [7, 8, 9, 255])
        self.assertEqual(flipped.pixels.tobytes(), PIXELS[9:] + PIXELS[:9])
        self.assertEqual((deep.pixels[0, 0, 0], real.pixels[0, 0, 0]), (65535, 1.0))
        self.assertRaisesRegex(ValueError, "closed", self.manager.list)

    def test_a_sound_has_its_samples(self):
        with wave.open(str(self.assets / "beep.wav"), "wb") as file:
            file.setparams((2, 2, 8000, 0, "NONE", ""))
            file.writeframes(struct.pack("=4h", 1, -2, 3, -4))
        sound = self.manager.sound("beep.wav")
        self.assertEqual((sound.sample_rate, sound.frames, sound.samples.tolist()), (8000, 2, [1, -2, 3, -4]))

    def test_a_sound_has_its_loop(self):
        form = struct.pack("<4sI2H2I2H", b"fmt ", 16, 1, 1, 8000, 16000, 2, 16)
        loop = struct.pack("<4sI28xII8xII8x", b"smpl", 60, 1, 0, 1, 2)
        body = b"WAVE" + form + struct.pack("<4sI8x", b"data", 8) + loop
        (self.assets / "loop.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
        sound = pickle.loads(pickle.dumps(self.manager.sound("loop.wav")))
        self.assertEqual((sound.frames, sound.loop_start, sound.loop_end), (4, 1, 3))

    def test_texts_and_the_names_in_a_zip_may_have_another_encoding(self):
        with zipfile.ZipFile(self.root / "mod.zip", "w") as archive:
            archive.writestr("XYZ.txt", "мир".encode("cp1251"))
        (self.root / "mod.zip").write_bytes((self.root / "mod.zip").read_bytes().replace(b"XYZ", "дом".encode("cp1251")))
        self.manager.mount(self.root / "mod.zip", encoding="CP1251")
        self.assertEqual(self.manager.text("дом.txt", encoding="CP1251"), "мир")

    def test_heights_stay_linear_on_request(self):
        (self.assets / "heights.pgm").write_bytes(b"P5 1 1 255\n\x33")
        linear = self.manager.image("heights.pgm", depth="float", linear=True).pixels[0, 0, 0]
        self.assertAlmostEqual(linear, 0.2, places=5)
        self.assertLess(self.manager.image("heights.pgm", depth="float").pixels[0, 0, 0], 0.1)

    def test_a_pack_takes_dot_files_and_outside_links_only_on_request(self):
        path = self.root / "game.rmpak"
        (self.assets / ".env").write_text("secret")
        totals = resmgr.pack(self.assets, path)
        self.assertEqual((totals.files, totals.left_out_files), (3, 1))
        self.assertEqual(resmgr.pack(self.assets, path, dot_files=True).files, 4)

        (self.root / "shared.txt").write_text("outside")
        (self.assets / "link.txt").symlink_to(self.root / "shared.txt")
        if not (self.assets / "link.txt").is_symlink():
            self.skipTest("Wine cannot make symbolic links")
        for include in (None, lambda name: True):
            self.assertRaisesRegex(resmgr.Error, "link.txt", resmgr.pack, self.assets, path, include=include)
            self.assertEqual(resmgr.pack(self.assets, path, include=include, trusted=True).files, 4)
        self.assertEqual(resmgr.pack(self.assets, path, include=lambda name: name != "link.txt").files, 3)

    def test_images_sounds_and_errors_can_be_pickled(self):
        with wave.open(str(self.assets / "beep.wav"), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(struct.pack("=2h", 1, -2))
        images = [self.manager.image("tile.ppm", depth=depth) for depth in (8, 16, "float")]
        for value in [*images, self.manager.sound("beep.wav")]:
            self.assertEqual(pickle.loads(pickle.dumps(value)), value)
        self.assertEqual(pickle.loads(pickle.dumps(images[1])).pixels[1, 2, 0], 7 * 257)
        self.assertEqual(pickle.loads(pickle.dumps(resmgr.Error("no", "io"))).code, "io")

    def test_failures_name_their_cause(self):
        with self.assertLogs("resmgr"):
            self.assert_fails("not_found", "tile.ppm", self.manager.image, "tile.pmp")
        self.assert_fails("name", "root", self.manager.blob, "../secret")
        self.assert_fails("not_found", "nowhere", self.manager.mount, self.root / "nowhere")
        self.assert_fails("corrupt", "tile.ppm", resmgr.read_manifest, self.assets / "tile.ppm")
        self.assertRaises(ValueError, self.manager.blob, "tile.ppm\0.txt")
        self.assertRaises(ValueError, self.manager.mount, self.assets, priority=2**31)

    def test_threads_may_share_a_manager(self):
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(set(pool.map(self.manager.text, ["Grüße.txt"] * 40)), {"héllo"})

    def test_a_cooked_pack_gives_the_same_pixels(self):
        path = self.root / "game.rmpak"
        totals = resmgr.pack(self.assets, path, cook=True, order=["tile.ppm"], include=lambda name: name != "empty.bin")
        self.assertEqual((totals.files, totals.cooked_files, totals.pack_bytes), (2, 1, path.stat().st_size))
        self.assertRaises(ZeroDivisionError, resmgr.pack, self.assets, path, include=lambda name: 1 / 0)
        self.manager.mount(path, at="packed")
        self.assertEqual(len(self.manager.list("packed/*")), 2)
        self.assertEqual(self.manager.image("packed/tile.ppm", channels=3).pixels.tobytes(), PIXELS)

    def test_a_pack_is_cooked_by_rules_and_then_reused(self):
        rules = self.root / "rules.ini"
        rules.write_text("[web: *.ppm]\ncook = image\n")
        for reused in (0, 3):
            totals = resmgr.pack(self.assets, self.root / "a.rmpak", rules=rules, target="web", cache=self.root / "c")
            self.assertEqual((totals.cooked_files, totals.reused_files), (1, reused))

    def test_a_manifest_is_created_read_packaged_installed_and_removed(self):
        metadata = resmgr.Metadata(author="Ann", category="maps", name="pit", version="1.2", type="level")
        tile = self.assets / "tile.ppm"
        place = self.manager.create_manifest(self.assets, metadata, [tile], sha256=True)
        self.assertEqual(place, "Ann/maps/pit-1.2.level.xml")
        self.assert_fails("exists", "pit", self.manager.create_manifest, self.assets, metadata)

        manifest = self.manager.manifest(place)
        (file,) = manifest.files
        self.assertEqual((manifest.metadata, manifest.place), (metadata, place))
        self.assertEqual((file.id, file.type, file.mode), ("tile", "image", "eager"))
        self.assertEqual(file.sha256, hashlib.sha256(tile.read_bytes()).hexdigest())
        self.assertEqual(manifest.root.find("Files/File").get("id"), "tile")

        package, user = self.root / "pit.rmpak", self.root / "user"
        self.manager.package(place, package)
        self.assertEqual(self.manager.install(package, user), {place: "written", file.path: "written"})
        self.assertEqual(resmgr.read_manifest(user / place).files, manifest.files)
        self.assertEqual(set(self.manager.install(package, user).values()), {"unchanged"})
        self.assertEqual(self.manager.uninstall(place, user), {place: "removed", file.path: "removed"})
