"""The archives and lists of names that the runs read. Each is made when it is first asked for."""

import random
import shutil
import subprocess
import zipfile
from functools import cached_property
from pathlib import Path

CROWD = 100_000
FEW = 1_000
JPEG_SUFFIXES = (".jpg", ".jpeg")
LEVEL_FOLDERS = ("images/background", "images/creatures", "images/objects", "images/tiles", "music/antarctic")


class Missing(Exception):
    """Something is not installed, so the runs that need it are skipped."""


def crowded_name(number: int) -> str:
    return f"assets/set_{number % 100:02}/item_{number:06}.txt"


def small_file(generator: random.Random) -> str:
    """Like an entity's description: 2 to 40 lines, of 470 bytes in all on average."""
    keys = ("position", "rotation", "scale", "material", "health", "speed", "sound", "script", "layer", "parent")
    lines = range(generator.randint(2, 40))
    return "".join(f"{generator.choice(keys)}_{line} = {generator.uniform(0, 1000):.5f}\n" for line in lines)


class Inputs:
    def __init__(self, game: Path, scratch: Path, packer: Path, resident: int, seconds: int) -> None:
        self._game, self._scratch, self._packer = game, scratch, packer
        self.resident, self.seconds = resident, seconds  # of the large game

    def _list(self, title: str, names: list[str]) -> Path:
        path = self._scratch / f"{title}.txt"
        path.write_text("".join(f"{name}\n" for name in names))
        return path

    def _list_folder(self, title: str, folder: Path, suffixes: tuple[str, ...] = ("",)) -> Path:
        files = (file for file in folder.rglob("*") if file.is_file() and file.name.lower().endswith(suffixes))
        return self._list(title, sorted(file.relative_to(folder).as_posix() for file in files))

    def _zip(self, folder: Path) -> Path:
        """Every entry is deflated, at zlib's usual level, in the order of the names."""
        path = self._scratch / f"{folder.name}.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for file in sorted(filter(Path.is_file, folder.rglob("*"))):
                archive.write(file, file.relative_to(folder))
        return path

    def _pack(self, folder: Path, cook: bool) -> Path:
        path = self._scratch / f"{folder.name}.rmpak"
        options = [f"folder={folder}", f"archive={path}", f"cook={cook:d}"]
        subprocess.run([self._packer, "write_pack", *options], check=True)
        return path

    def archive_sizes(self) -> dict[str, int]:
        """Of those that have been made."""
        return {name: path.stat().st_size for name, path in vars(self).items() if name.endswith(("_zip", "_pack"))}

    @cached_property
    def game(self) -> Path:
        if not (self._game / "images").is_dir():
            raise Missing(f"SuperTux's data is not in {self._game}")
        return self._game

    @cached_property
    def files(self) -> Path:
        return self._list_folder("files", self.game)

    @cached_property
    def pngs(self) -> Path:
        return self._list_folder("pngs", self.game, (".png",))

    @cached_property
    def jpegs(self) -> Path:
        return self._list_folder("jpegs", self.game, JPEG_SUFFIXES)

    @cached_property
    def images(self) -> Path:
        return self._list_folder("images", self.game / "images", (".png", *JPEG_SUFFIXES))

    @cached_property
    def game_zip(self) -> Path:
        return self._zip(self.game)

    @cached_property
    def game_pack(self) -> Path:
        return self._pack(self.game, cook=False)

    @cached_property
    def images_zip(self) -> Path:
        return self._zip(self.game / "images")

    @cached_property
    def images_pack(self) -> Path:
        return self._pack(self.game / "images", cook=True)

    @cached_property
    def textures_pack(self) -> Path:
        path = self._scratch / "textures.rmpak"
        options = [f"folder={self.game / 'images'}", f"archive={path}"]
        subprocess.run([self._packer, "write_texture_pack", *options], check=True)
        return path

    @cached_property
    def game_copy(self) -> Path:
        """To make cold: only its owner can see whether a file is, and other programs may be reading the original."""
        return Path(shutil.copytree(self.game, self._scratch / "game_copy"))

    @cached_property
    def _level(self) -> list[str]:
        """Pictures and music. No pack compresses those further, so that `cat` can read the same bytes."""
        files = (file for folder in LEVEL_FOLDERS for file in (self.game / folder).rglob("*"))
        kept = (file for file in files if file.suffix in (".png", ".ogg", *JPEG_SUFFIXES))
        return sorted(file.relative_to(self.game).as_posix() for file in kept)

    @cached_property
    def level(self) -> Path:
        return self._list("level", self._level)

    @cached_property
    def shuffled_level(self) -> Path:
        return self._list("shuffled_level", random.Random(1).sample(self._level, len(self._level)))

    def _join(self, names: Path) -> Path:
        path = names.with_suffix(".bytes")
        path.write_bytes(b"".join((self.game / name).read_bytes() for name in names.read_text().splitlines()))
        return path

    @cached_property
    def level_bytes(self) -> Path:
        return self._join(self.level)

    @cached_property
    def shuffled_level_bytes(self) -> Path:
        return self._join(self.shuffled_level)

    def _small_zip(self, title: str, count: int) -> Path:
        path, generator = self._scratch / f"{title}.zip", random.Random(1)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in sorted(map(crowded_name, range(count))):
                archive.writestr(name, small_file(generator))
        return path

    @cached_property
    def small_zip(self) -> Path:
        return self._small_zip("small", CROWD)

    @cached_property
    def few_small_zip(self) -> Path:
        return self._small_zip("few_small", FEW)

    def _small_pack(self, archive: Path, names: Path) -> Path:
        path = archive.with_suffix(".rmpak")
        options = [f"archive={archive}", f"names={names}", f"pack={path}"]
        subprocess.run([self._packer, "write_small_pack", *options], check=True)
        return path

    @cached_property
    def small_pack(self) -> Path:
        return self._small_pack(self.small_zip, self.small_files)

    @cached_property
    def few_small_pack(self) -> Path:
        return self._small_pack(self.few_small_zip, self.few_small_files)

    @cached_property
    def small_files(self) -> Path:
        return self._list("small", sorted(map(crowded_name, range(CROWD))))

    @cached_property
    def few_small_files(self) -> Path:
        return self._list("few_small", sorted(map(crowded_name, range(FEW))))

    @cached_property
    def crowded_zip(self) -> Path:
        path = self._scratch / "crowded.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for number in range(CROWD):
                archive.writestr(crowded_name(number), f"This is item {number}.\n")
        return path

    @cached_property
    def crowded_sample(self) -> Path:
        return self._list("crowded", [crowded_name(number) for number in range(0, CROWD, 101)])

    @cached_property
    def crowded_folders(self) -> Path:
        return self._list("crowded_folders", [crowded_name(number).rpartition("/")[0] for number in range(100)])

    @cached_property
    def _mods(self) -> list[Path]:
        """Each has a few files in one of the game's top folders."""
        folders = [self._scratch / f"mod{number}" for number in range(19)]
        for number, folder in enumerate(folders):
            top = folder / ("images", "levels", "sounds")[number % 3]
            top.mkdir(parents=True)
            for item in range(10):
                (top / f"{folder.name}_{item}.txt").write_text("A mod's file.\n")
        return folders

    @cached_property
    def mod_folders(self) -> Path:
        return self._list("mod_folders", [str(folder) for folder in self._mods])

    @cached_property
    def mod_zips(self) -> Path:
        return self._list("mod_zips", [str(self._zip(folder)) for folder in self._mods])

    @cached_property
    def words(self) -> Path:
        folder = self._scratch / "words"
        folder.mkdir()
        (folder / "words").write_bytes(bytes(range(256)) * (1 << 16))
        return folder
