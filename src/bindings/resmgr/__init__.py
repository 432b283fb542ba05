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
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from . import _native as c
from . import _values as values
from ._calls import Call
from ._pools import PoolUse, fit_textures
from ._stream import OpenStreams, Stream
from ._values import (
    Entry,
    Error,
    Image,
    Manifest,
    ManifestFile,
    Metadata,
    PackTotals,
    Sound,
    Stat,
    StrPath,
    Texture,
    TextureFormat,
)
from ._values import check as _check
from ._values import decode as _decode
from ._values import encode as _encode

__all__ = [
    "Codec", "Entry", "Error", "Image", "Manager", "Manifest", "ManifestFile", "Metadata", "PackTotals", "PoolUse",
    "Sound", "Stat", "StrPath", "Stream", "Texture", "TextureFormat", "pack", "parse_manifest", "read_manifest",
    "user_folder",
]  # fmt: skip

Codec = Literal["auto", "store", "lz4", "zstd"]

_T = TypeVar("_T")
_CODECS = ("auto", "store", "lz4", "zstd")
_ACTIONS = {1: "written", 2: "unchanged", 3: "removed", 4: "kept"}
_LOG_LEVELS = {1: logging.DEBUG, 2: logging.INFO, 3: logging.WARNING, 4: logging.ERROR}

_lib = c.library()
__version__: str = _lib.rm_version().decode()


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


def _destroy(manager: int, log: _Log, streams: OpenStreams) -> None:
    streams.discard_all()
    _lib.rm_set_main_thread(manager)
    _lib.rm_destroy(manager)
    log.flush()


class Manager:
    """Mounts, and what is read from them. Threads may share one, and take turns; give each its own to overlap."""

    def __init__(self) -> None:
        self._streams = OpenStreams()
        self._lock = self._streams.lock
        self._log = _Log()
        self._pointer = _lib.rm_create(c.rm_config(log=self._log.callback))
        _check(self._pointer)
        self._close = weakref.finalize(self, _destroy, self._pointer, self._log, self._streams)
        cast(Any, self._close).atexit = False  # a daemon thread may still be inside a call
        _check(_lib.rm_register_builtin_types(self._pointer) == 0)
        if _lib.rm_register_mp3(self._pointer) != 0 and (error := values.last_error()).code != "unsupported":
            raise error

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

    def mount(
        self,
        path: StrPath,
        *,
        at: str = "",
        priority: int = 0,
        trusted: bool = False,
        root: str = "",
        encoding: str = "",
        writable: bool = False,
        nested: bool = False,
    ) -> int:
        """Mounts a folder, zip or pack, and returns a number for unmount. The options are those of rm_mount_desc.
        With `nested`, path is the name of an archive in another mount."""
        priority = values.in_range("priority", priority, -(2**31), 2**31 - 1)
        desc = c.rm_mount_desc(at=_encode(at) or None, priority=priority, trusted=trusted, writable=writable)
        desc.root, desc.encoding = _encode(root) or None, _encode(encoding) or None

        def mount(rm: int) -> int:
            bits: int = (_lib.rm_mount_nested if nested else _lib.rm_mount_path)(rm, _encode(path), desc).bits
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

    def stat(self, name: str) -> Stat:
        found = c.rm_file_stat()
        self._call(_lib.rm_stat, _encode(name), found)
        return values.copy_stat(found)

    def exists(self, name: str) -> bool:
        try:
            self.stat(name)
        except Error as error:
            if error.code != "not_found":
                raise
            return False
        return True

    def list_folder(self, folder: str = "") -> Mapping[str, Stat]:
        """The files and folders right under a folder, of all mounts, in the order of their names."""
        call = Call()
        children = {}

        def visit(child: bytes, found: Any, _user: object) -> bool:
            children[_decode(child)] = values.copy_stat(found[0])
            return not call.stopping

        self._call(_lib.rm_list_folder, _encode(folder), call.callback(c.FolderVisitor, visit), None, call=call)
        return children

    def read_file(self, name: str) -> bytes:
        def read(rm: int) -> bytes:
            size = ctypes.c_size_t()
            data = _lib.rm_read_file(rm, _encode(name), size)
            _check(data)
            try:
                return bytes((ctypes.c_char * size.value).from_address(data))
            finally:
                _lib.rm_free_file(rm, data)

        return self._run(read)

    def write_file(self, name: str, data: bytes | bytearray | memoryview) -> None:
        """Writes a file of a writable mount, whole or not at all."""
        contents = memoryview(data).tobytes()
        self._call(_lib.rm_write_file, _encode(name), contents, len(contents))

    def rename_file(self, name: str, new_name: str) -> None:
        self._call(_lib.rm_rename_file, _encode(name), _encode(new_name))

    def remove_file(self, name: str) -> None:
        """Removes a file or an empty folder."""
        self._call(_lib.rm_remove_file, _encode(name))

    def make_folder(self, name: str) -> None:
        self._call(_lib.rm_make_folder, _encode(name))

    def open(self, name: str, mode: Literal["rb", "wb", "ab"] = "rb") -> Stream:
        """A binary file, for zipfile, wave, Pillow and their like. Wrap it in io.TextIOWrapper to read text."""
        if mode not in ("rb", "wb", "ab"):
            raise ValueError(f"mode must be rb, wb or ab, not {mode!r}")

        def open_stream(rm: int) -> Stream:
            if mode == "rb":
                pointer = _lib.rm_stream_open(rm, _encode(name))
            else:
                pointer = _lib.rm_stream_create(rm, _encode(name), mode == "ab")
            _check(pointer)
            return Stream(self, self._streams, pointer, name, writes=mode != "rb")

        return self._run(open_stream)

    def _load(self, kind: str, name: str, copy: Callable[[int], _T], params: str = "") -> _T:
        """Loads a resource, and returns what `copy` makes of its data's address."""
        request = c.rm_request(name=_encode(name), params=_encode(params))

        def load(rm: int) -> _T:
            request.type = _lib.rm_find_type(rm, _encode(kind))
            handle = _lib.rm_acquire_ex(rm, request)
            _check(handle.bits)
            try:
                if status := _lib.rm_status(rm, handle):
                    raise values.error_of(status, _lib.rm_message(rm, handle))
                return copy(_lib.rm_get(rm, handle))
            finally:
                # A tool has no frames to age a cache, and expects to see a file as it is now.
                _lib.rm_release(rm, handle)
                _lib.rm_collect(rm)

        return self._run(load)

    def blob(self, name: str) -> bytes:
        return self._load("blob", name, values.copy_blob)

    def text(self, name: str, *, encoding: str = "") -> str:
        """A file's text. It is UTF-8, unless a byte order mark or `encoding` says otherwise."""
        return self._load("text", name, values.copy_text, encoding and f"rm.encoding={encoding}")

    def image(
        self,
        name: str,
        *,
        channels: Literal[1, 2, 3, 4, "file"] = 4,
        depth: Literal[8, 16, "float", "file"] = 8,
        flip: bool = False,
        premultiply: bool = False,
        orient: bool = True,
        linear: bool = False,
    ) -> Image:
        """`orient` turns a photo upright. `linear` converts between depths with no gamma, as heights need."""
        params = f"rm.channels={channels};rm.depth={depth};rm.flip={flip:d};rm.premultiply={premultiply:d}"
        params += f";rm.orient={orient:d}" + (";rm.gamma=1" if linear else "")
        return self._load("image", name, values.copy_image, params)

    def texture(
        self, name: str, *, usage: Literal["color", "normal", "data"] = "color", mipmaps: bool = True
    ) -> Texture:
        """A KTX2, KTX or DDS file as it is. The options apply to an image, which becomes RGBA."""
        return self._load("rm.texture", name, values.copy_texture, f"rm.usage={usage};rm.mipmaps={mipmaps:d}")

    def fit_textures(self, importance: Mapping[str, int], budget: int) -> PoolUse:
        """Loads these textures into a pool of `budget` bytes, wishing for all their detail, and tells what each gets.
        The least important give way first."""
        call = Call()
        return self._run(lambda rm: fit_textures(rm, importance, budget, call), call)

    def sound(self, name: str) -> Sound:
        return self._load("sound", name, values.copy_sound)

    def manifest(self, name: str) -> Manifest:
        """Reads a mounted manifest, and loads none of its files."""
        return parse_manifest(self.blob(name), name)

    def create_manifest(
        self, folder: StrPath, metadata: Metadata, files: Sequence[StrPath] = (), *, sha256: bool = False
    ) -> str:
        """Writes a manifest into its place under a folder, with copies of the files, and returns that place."""
        described = c.rm_metadata(*map(_encode, astuple(metadata)))
        desc = c.rm_manifest_desc(described, values.encode_all(files), len(files), sha256)
        place = ctypes.create_string_buffer(c.RM_MAX_NAME + 1)
        self._call(_lib.rm_create_manifest, _encode(folder), desc, place)
        return _decode(place.value)

    def package(self, name: str, path: StrPath, *, dot_files: bool = False, force: bool = False) -> None:
        """Writes a mounted manifest and all that it needs into a pack."""
        call = Call()
        desc = c.rm_package_desc(dot_files, force, call.progress(c.CatalogProgress))
        self._call(_lib.rm_package_ex, _encode(name), _encode(path), desc, call=call)

    def install(
        self, path: StrPath, folder: StrPath, *, force: bool = False, trusted: bool = False, max_bytes: int = 0
    ) -> Mapping[str, str]:
        """Installs a manifest, pack or zip on disk. Returns each file's name with "written" or "unchanged"."""
        limit = values.in_range("max_bytes", max_bytes, 0, 2**64 - 1)
        return self._change_folder(_lib.rm_install_file, path, folder, force=force, trusted=trusted, max_bytes=limit)

    def uninstall(self, name: str, folder: StrPath, *, force: bool = False) -> Mapping[str, str]:
        """Removes a manifest, and what came only for its sake. Returns each file's name with "removed" or "kept"."""
        return self._change_folder(_lib.rm_uninstall, name, folder, force=force)

    def _change_folder(self, function: Any, what: StrPath, folder: StrPath, **options: int) -> Mapping[str, str]:
        call = Call()
        done: dict[str, str] = {}
        on_file = call.callback(c.OnFile, lambda name, action, _user: done.update({_decode(name): _ACTIONS[action]}))
        desc = c.rm_install_desc(_encode(folder), on_file=on_file, progress=call.progress(c.CatalogProgress), **options)
        self._call(function, _encode(what), desc, call=call)
        return done


def user_folder(organization: str | None, application: str) -> Path:
    """Where a game's saves and settings belong, by this platform's convention."""
    path = ctypes.create_string_buffer(4096)
    _check(_lib.rm_get_user_folder(organization and _encode(organization), _encode(application), path, len(path)))
    return Path(_decode(path.value))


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
    dot_files: bool = False,
    force: bool = False,
    rules: StrPath | None = None,
    target: str | None = None,
    cache: StrPath | None = None,
) -> PackTotals:
    """Writes a folder as a pack. However it ends, the file at path is the old one or the whole new one."""
    if codec not in _CODECS:
        raise ValueError(f"codec must be one of {', '.join(_CODECS)}, not {codec!r}")
    call, log = Call(), _Log()
    desc = c.rm_pack_desc(folder=_encode(folder), log=log.callback)
    desc.order, desc.order_count = values.encode_all(order), len(order)
    desc.codec = _CODECS.index(codec)
    desc.threads = values.in_range("threads", threads, 0, 1024)
    desc.trusted, desc.dot_files, desc.force = trusted, dot_files, force
    desc.cooker = ctypes.cast(_lib.rm_cook_image, ctypes.c_void_p) if cook else None
    desc.cook = c.rm_cook_desc(*(None if text is None else _encode(text) for text in (rules, target, cache)))
    desc.progress = call.progress(c.Progress)
    if include:
        is_included = _ask_beforehand(include, folder, trusted)
        desc.filter = call.callback(c.Filter, lambda name, _user: is_included(_decode(name)))
    totals = c.rm_pack_progress()
    try:
        call.run(lambda: _check(_lib.rm_pack_build(_encode(path), desc, totals) == 0))
    finally:
        log.flush()
    return PackTotals(*(getattr(totals, field.name) for field in fields(PackTotals)))


def parse_manifest(data: bytes, name: str | None = None) -> Manifest:
    """Parses a manifest. Relative names start from the folder of `name`, or else from that of its place."""
    source = c.rm_bytes(ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p), len(data))
    parsed = _lib.rm_manifest_parse(source, c.rm_xml_desc(name=_encode(name) if name else None))
    _check(parsed)
    try:
        return values.copy_manifest(parsed[0])
    finally:
        _lib.rm_manifest_free(parsed)


def read_manifest(path: StrPath) -> Manifest:
    """Reads a manifest on disk, as if it lay in its place."""
    try:
        return parse_manifest(Path(path).read_bytes())
    except Error as error:
        raise Error(f"{os.fspath(path)}: {error}", error.code) from None
