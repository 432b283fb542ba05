"""libresmgr for asset tools: mounting, listing, decoding, packing and manifests.

    with resmgr.Manager() as manager:
        manager.mount("assets")
        logo = manager.image("ui/logo.png")
        print(logo.width, logo.height, logo.pixels[0, 0, 3])

Everything that is returned is Python's own, and stays valid after its manager is closed.
"""

import collections
import ctypes
import logging
import os
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar, cast
from xml.etree.ElementTree import Element, SubElement

from . import _native as c
from ._calls import Call

__all__ = [
    "Codec", "Entry", "Error", "Image", "Manager", "Manifest", "ManifestFile", "Metadata", "PackTotals", "Sound",
    "StrPath", "pack", "parse_manifest", "read_manifest",
]  # fmt: skip

StrPath = str | os.PathLike[str]
Codec = Literal["auto", "store", "lz4", "zstd"]

_T = TypeVar("_T")
_CODECS = ("auto", "store", "lz4", "zstd")
_MODES = ("eager", "lazy", "stream")
_ACTIONS = {1: "written", 2: "unchanged", 3: "removed", 4: "kept"}
_LOG_LEVELS = {1: logging.DEBUG, 2: logging.INFO, 3: logging.WARNING, 4: logging.ERROR}
_SAMPLES = {1: "B", 2: "H", 4: "f"}  # struct's format for a sample of that many bytes

_lib = c.library()
__version__: str = _lib.rm_version().decode()


class Error(Exception):
    """A failure of the library. `code` is its rm_result in lower case, such as "not_found"."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    mount: int


@dataclass(frozen=True)
class Image:
    width: int
    height: int
    channels: int
    pixels: memoryview  # [row, column, channel] of uint8, uint16 or float32; the top row first

    def __reduce__(self) -> tuple[Any, ...]:  # a memoryview can't be pickled
        return _make_image, (self.width, self.height, self.channels, self.pixels.format, bytearray(self.pixels))


@dataclass(frozen=True)
class Sound:
    sample_rate: int
    channels: int
    frames: int
    samples: memoryview  # int16, interleaved

    def __reduce__(self) -> tuple[Any, ...]:
        return _make_sound, (self.sample_rate, self.channels, self.frames, bytearray(self.samples))


def _make_image(width: int, height: int, channels: int, sample: Any, data: bytearray) -> Image:
    return Image(width, height, channels, memoryview(data).cast(sample, (height, width, channels)))


def _make_sound(sample_rate: int, channels: int, frames: int, data: bytearray) -> Sound:
    return Sound(sample_rate, channels, frames, memoryview(data).cast("h"))


@dataclass(frozen=True)
class PackTotals:
    files: int
    bytes: int
    pack_bytes: int
    cooked_files: int
    shared_files: int


@dataclass(frozen=True, kw_only=True)
class Metadata:
    author: str = "Anonymous"
    category: str = "unsorted"
    name: str
    version: str = "1.0"
    type: str = ""


@dataclass(frozen=True)
class ManifestFile:
    id: str
    type: str
    name: str
    path: str
    mimetype: str
    sha256: str
    mode: str
    optional: bool


@dataclass(frozen=True)
class Manifest:
    metadata: Metadata
    place: str
    files: tuple[ManifestFile, ...]
    root: Element


def _encode(text: StrPath) -> bytes:
    encoded = os.fspath(text).encode("utf-8", "surrogateescape")
    if b"\0" in encoded:
        raise ValueError(f"{text!r} has a zero byte in it")
    return encoded


def _encode_all(texts: Sequence[StrPath]) -> Any:
    if isinstance(texts, str):
        raise TypeError(f"expected a list of names, not the string {texts!r}")
    return (ctypes.c_char_p * len(texts))(*map(_encode, texts))


def _decode(text: bytes) -> str:
    return text.decode("utf-8", "surrogateescape")


def _in_range(what: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most:  # ctypes would wrap it silently
        raise ValueError(f"{what} must be from {least} to {most}, not {value}")
    return value


def _error(result: int, message: bytes) -> Error:
    return Error(_decode(message), _lib.rm_result_name(result).decode().removeprefix("RM_ERR_").lower())


def _check(succeeded: object) -> None:
    if not succeeded:
        raise _error(_lib.rm_last_result(), _lib.rm_last_message())


def _copy(address: int, size: int) -> bytearray:
    return bytearray((ctypes.c_char * size).from_address(address)) if size else bytearray()


class _Log:
    """Collects the library's log lines during a call, so that handlers run afterwards, on the caller's thread."""

    def __init__(self) -> None:
        lines: collections.deque[tuple[int, bytes]] = collections.deque()
        self._lines = lines
        self.callback = c.Log(lambda level, message, _user: lines.append((level, message)))

    def flush(self) -> None:
        while True:
            try:
                level, message = self._lines.popleft()
            except IndexError:
                return
            logging.getLogger("resmgr").log(_LOG_LEVELS[level], "%s", _decode(message))


def _destroy(manager: int, log: _Log) -> None:
    _lib.rm_set_main_thread(manager)
    _lib.rm_destroy(manager)
    log.flush()


class Manager:
    """Mounts, and what is read from them. Threads may share one, and take turns; give each its own to overlap."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._log = _Log()
        self._pointer = _lib.rm_create(c.rm_config(log=self._log.callback))
        _check(self._pointer)
        self._close = weakref.finalize(self, _destroy, self._pointer, self._log)
        cast(Any, self._close).atexit = False  # a daemon thread may still be inside a call
        _check(_lib.rm_register_builtin_types(self._pointer) == 0)

    def close(self) -> None:
        with self._lock:
            self._close()

    def __enter__(self) -> "Manager":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _run(self, work: Callable[[int], _T], call: Call | None = None) -> _T:
        """Gives `work` the C manager to itself. The library's last error belongs to the thread that runs it."""

        def locked() -> _T:
            with self._lock:
                if not self._close.alive:
                    raise ValueError("the manager is closed")
                _lib.rm_set_main_thread(self._pointer)
                return work(self._pointer)

        try:
            return (call or Call()).run(locked)
        finally:
            self._log.flush()

    def _call(self, function: Any, *arguments: Any, call: Call | None = None) -> None:
        """Calls a function that takes the manager and returns an rm_result."""
        self._run(lambda rm: _check(function(rm, *arguments) == 0), call)

    def mount(self, path: StrPath, *, at: str = "", priority: int = 0, trusted: bool = False) -> int:
        """Mounts a folder, zip or pack, and returns a number for unmount."""
        priority = _in_range("priority", priority, -(2**31), 2**31 - 1)
        desc = c.rm_mount_desc(at=_encode(at) or None, priority=priority, trusted=trusted)

        def mount(rm: int) -> int:
            bits: int = _lib.rm_mount_path(rm, _encode(path), desc).bits
            _check(bits)
            return bits

        return self._run(mount)

    def unmount(self, mount: int) -> None:
        self._call(_lib.rm_unmount, c.rm_mount(mount))

    def list(self, glob: str = "**") -> Sequence[Entry]:
        """The winning file of each name that matches, sorted by name."""
        call = Call()
        entries = []

        def visit(entry: Any, _user: object) -> bool:
            entries.append(Entry(_decode(entry[0].name), entry[0].size, entry[0].mount.bits))
            return not call.stopping

        self._call(_lib.rm_list, _encode(glob), call.callback(c.visitor(c.rm_entry), visit), None, call=call)
        return entries

    def _load(self, kind: str, name: str, copy: Callable[[int], _T], params: str = "") -> _T:
        """Loads a resource, and returns what `copy` makes of its data's address."""
        request = c.rm_request(name=_encode(name), params=_encode(params))

        def load(rm: int) -> _T:
            request.type = _lib.rm_find_type(rm, _encode(kind))
            handle = _lib.rm_acquire_ex(rm, request)
            _check(handle.bits)
            try:
                if status := _lib.rm_status(rm, handle):
                    raise _error(status, _lib.rm_message(rm, handle))
                return copy(_lib.rm_get(rm, handle))
            finally:
                # A tool has no frames to age a cache, and expects to see a file as it is now.
                _lib.rm_release(rm, handle)
                _lib.rm_collect(rm)

        return self._run(load)

    def blob(self, name: str) -> bytes:
        return self._load("blob", name, _copy_blob)

    def text(self, name: str, *, encoding: str = "") -> str:
        """A file's text. It is UTF-8, unless a byte order mark or `encoding` says otherwise."""
        return self._load("text", name, _copy_text, encoding and f"rm.encoding={encoding}")

    def image(
        self,
        name: str,
        *,
        channels: Literal[1, 2, 3, 4, "file"] = 4,
        depth: Literal[8, 16, "float", "file"] = 8,
        flip: bool = False,
        premultiply: bool = False,
    ) -> Image:
        params = f"rm.channels={channels};rm.depth={depth};rm.flip={flip:d};rm.premultiply={premultiply:d}"
        return self._load("image", name, _copy_image, params)

    def sound(self, name: str) -> Sound:
        return self._load("sound", name, _copy_sound)

    def manifest(self, name: str) -> Manifest:
        """Reads a mounted manifest, and loads none of its files."""
        return parse_manifest(self.blob(name), name)

    def create_manifest(
        self, folder: StrPath, metadata: Metadata, files: Sequence[StrPath] = (), *, sha256: bool = False
    ) -> str:
        """Writes a manifest into its place under a folder, with copies of the files, and returns that place."""
        fields = c.rm_metadata(*map(_encode, astuple(metadata)))
        desc = c.rm_manifest_desc(fields, _encode_all(files), len(files), sha256)
        place = ctypes.create_string_buffer(c.RM_MAX_NAME + 1)
        self._call(_lib.rm_create_manifest, _encode(folder), desc, place)
        return _decode(place.value)

    def package(self, name: str, path: StrPath, *, dot_files: bool = False, force: bool = False) -> None:
        """Writes a mounted manifest and all that it needs into a pack."""
        self._call(_lib.rm_package_ex, _encode(name), _encode(path), c.rm_package_desc(dot_files, force))

    def install(
        self, path: StrPath, folder: StrPath, *, force: bool = False, trusted: bool = False, max_bytes: int = 0
    ) -> Mapping[str, str]:
        """Installs a manifest, pack or zip on disk. Returns each file's name with "written" or "unchanged"."""
        return self._change_folder(_lib.rm_install_file, path, folder, force=force, trusted=trusted, max_bytes=max_bytes)

    def uninstall(self, name: str, folder: StrPath, *, force: bool = False) -> Mapping[str, str]:
        """Removes a manifest, and what came only for its sake. Returns each file's name with "removed" or "kept"."""
        return self._change_folder(_lib.rm_uninstall, name, folder, force=force)

    def _change_folder(self, function: Any, what: StrPath, folder: StrPath, **options: int) -> Mapping[str, str]:
        call = Call()
        done: dict[str, str] = {}
        on_file = call.callback(c.OnFile, lambda name, action, _user: done.update({_decode(name): _ACTIONS[action]}))
        self._call(function, _encode(what), c.rm_install_desc(_encode(folder), on_file=on_file, **options), call=call)
        return done


def _copy_blob(address: int) -> bytes:
    blob = c.rm_bytes.from_address(address)
    return bytes(_copy(blob.data, blob.size))


def _copy_text(address: int) -> str:
    text = c.rm_text.from_address(address)
    return _copy(text.chars, text.length).decode()


def _copy_image(address: int) -> Image:
    image = c.rm_image.from_address(address)
    channels = _lib.rm_pixel_channels(image.format)
    sample = _SAMPLES[_lib.rm_pixel_size(image.format) // channels]
    return _make_image(image.width, image.height, channels, sample, _copy(image.pixels, image.size))


def _copy_sound(address: int) -> Sound:
    sound = c.rm_sound.from_address(address)
    samples = _copy(sound.samples, sound.frames * sound.channels * 2)
    return _make_sound(sound.sample_rate, sound.channels, sound.frames, samples)


def _ask_beforehand(include: Callable[[str], bool], folder: StrPath, trusted: bool) -> Callable[[str], bool]:
    """Calls `include` now, on the caller's thread, for the folder's files. It is asked later only about other names."""
    with Manager() as manager:
        manager.mount(folder, trusted=trusted)
        answers = {entry.name: bool(include(entry.name)) for entry in manager.list()}
    return lambda name: answers[name] if name in answers else bool(include(name))


def pack(
    folder: StrPath,
    path: StrPath,
    *,
    codec: Codec = "auto",
    cook: bool = False,
    order: Sequence[str] = (),
    include: Callable[[str], bool] | None = None,
    threads: int = 0,
    trusted: bool = False,
) -> PackTotals:
    """Writes a folder as a pack. However it ends, the file at path is the old one or the whole new one."""
    if codec not in _CODECS:
        raise ValueError(f"codec must be one of {', '.join(_CODECS)}, not {codec!r}")
    call, log = Call(), _Log()
    desc = c.rm_pack_desc(folder=_encode(folder), order=_encode_all(order), order_count=len(order), log=log.callback)
    desc.codec = _CODECS.index(codec)
    desc.threads = _in_range("threads", threads, 0, 1024)
    desc.trusted = trusted
    desc.cooker = ctypes.cast(_lib.rm_cook_image, ctypes.c_void_p) if cook else None
    desc.progress = call.callback(c.Progress, lambda _progress, _user: not call.stopping)
    if include:
        is_included = _ask_beforehand(include, folder, trusted)
        desc.filter = call.callback(c.Filter, lambda name, _user: is_included(_decode(name)))
    totals = c.rm_pack_progress()
    try:
        call.run(lambda: _check(_lib.rm_pack_build(_encode(path), desc, totals) == 0))
    finally:
        log.flush()
    return PackTotals(totals.files, totals.bytes, totals.pack_bytes, totals.cooked_files, totals.shared_files)


def _copy_tree(address: int, parent: Element | None = None) -> Element:
    node = c.rm_xml.from_address(address)
    attributes = {_decode(item.name): _decode(item.value) for item in node.attributes[: node.attribute_count]}
    tag = _decode(node.name)
    element = Element(tag, attributes) if parent is None else SubElement(parent, tag, attributes)
    element.text = _decode(node.text) or None
    child = node.first_child
    while child:
        _copy_tree(child, element)
        child = c.rm_xml.from_address(child).next
    return element


def _copy_file(file: Any) -> ManifestFile:
    texts = {key: _decode(getattr(file, key)) for key in ("id", "type", "name", "path", "mimetype", "sha256")}
    return ManifestFile(**texts, mode=_MODES[file.mode], optional=file.optional)


def parse_manifest(data: bytes, name: str | None = None) -> Manifest:
    """Parses a manifest. Relative names start from the folder of `name`, or else from that of its place."""
    source = c.rm_bytes(ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p), len(data))
    parsed = _lib.rm_manifest_parse(source, c.rm_xml_desc(name=_encode(name) if name else None))
    _check(parsed)
    try:
        manifest = parsed[0]
        metadata = Metadata(**{key: _decode(getattr(manifest.metadata, key)) for key, _ in c.rm_metadata._fields_})
        files = tuple(map(_copy_file, manifest.files[: manifest.file_count]))
        return Manifest(metadata, _decode(manifest.place), files, _copy_tree(manifest.root))
    finally:
        _lib.rm_manifest_free(parsed)


def read_manifest(path: StrPath) -> Manifest:
    """Reads a manifest on disk, as if it lay in its place."""
    try:
        return parse_manifest(Path(path).read_bytes())
    except Error as error:
        raise Error(f"{os.fspath(path)}: {error}", error.code) from None
