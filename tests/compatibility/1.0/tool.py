"""An asset tool as a user of 1.0 would write it from the manual. It is never to be changed.

It runs in an empty folder, and its arguments name the modules that are on.
"""

import sys
from pathlib import Path

import resmgr

Path("assets").mkdir()
Path("assets/intro.txt").write_bytes(b"caf\xe9")
Path("assets/flag.ppm").write_bytes(b"P6 1 2 255\nRGBrgb")

with resmgr.Manager() as manager:
    manager.mount("assets", at="game")
    assert [(entry.name, entry.size) for entry in manager.list("**/*.txt")] == [("game/intro.txt", 4)]
    assert manager.text("game/intro.txt") == "café" and manager.blob("game/intro.txt") == b"caf\xe9"
    image = manager.image("game/flag.ppm", channels=3, flip=True)
    assert (image.width, image.height, image.channels, image.pixels[0, 0, 0]) == (1, 2, 3, ord("r"))
    try:
        manager.text("missing.txt")
        sys.exit("a missing file raised no error")
    except resmgr.Error as error:
        assert error.code == "not_found"

if "PACK" in sys.argv:
    totals = resmgr.pack("assets", "game.rmpak", cook=True, include=lambda name: name.endswith(".ppm"))
    assert (totals.files, totals.cooked_files) == (1, 1)
    with resmgr.Manager() as manager:
        manager.mount("game.rmpak")
        assert manager.image("flag.ppm").pixels[1, 0, 3] == 255

if "PACK" in sys.argv and "XML" in sys.argv:
    metadata = resmgr.Metadata(author="Ann", category="maps", name="pit", version="1.2", type="level")
    with resmgr.Manager() as manager:
        place = manager.create_manifest("made", metadata, ["assets/flag.ppm"])
        assert place == "Ann/maps/pit-1.2.level.xml"
        manager.mount("made")
        manager.package(place, "pit.rmpak")
        assert manager.install("pit.rmpak", "user")[place] == "written"
        manifest = resmgr.read_manifest(Path("user", place))
        assert manifest.metadata == metadata and manifest.files[0].id == "flag" and manifest.root.tag == "Resource"
        assert manager.uninstall(place, "user")[place] == "removed"
