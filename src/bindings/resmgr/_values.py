"""The module's values, and their conversion from and to the library's."""

import ctypes
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from . import _native as c

StrPath = str | os.PathLike[str]

_MODES = ("eager", "lazy", "stream")
_SAMPLES = {1: "B", 2: "H", 4: "f"}  # struct's format for a sample of that many bytes

_lib = c.library()


class Error(Exception):
    """A failure of the library. `code` is its rm_result in lower case, such as "not_found"."""

    __module__ = "resmgr"  # for tracebacks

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
class Stat:
    size: int
    modified: int  # seconds since 1970, or 0
    stamp: int
    is_folder: bool
    cooked: bool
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
class TextureFormat:
    """As rm_texture_format in texture.h."""

    block_width: int
    block_height: int
    block_depth: int
    block_size: int
    srgb: bool
    gl_internal_format: int
    gl_format: int
    gl_type: int
    dxgi_format: int


@dataclass(frozen=True)
class Texture:
    """As rm_texture in texture.h."""

    vk_format: int
    format: TextureFormat
    width: int
    height: int
    depth: int
    layers: int
    faces: int
    dimensions: int
    is_array: bool
    bottom_up: bool
    premultiplied: bool
    swizzle: str
    levels: tuple[bytes, ...]  # the largest first


@dataclass(frozen=True)
class Sound:
    sample_rate: int
    channels: int
    frames: int
    samples: memoryview  # int16, interleaved
    loop_start: int = 0  # frames; the end is exclusive, and both are 0 if the file has no loop
    loop_end: int = 0

    def __reduce__(self) -> tuple[Any, ...]:
        samples = bytearray(self.samples)
        return _make_sound, (self.sample_rate, self.channels, self.frames, samples, self.loop_start, self.loop_end)


def _make_image(width: int, height: int, channels: int, sample: Any, data: bytearray) -> Image:
    return Image(width, height, channels, memoryview(data).cast(sample, (height, width, channels)))


def _make_sound(sample_rate: int, channels: int, frames: int, data: bytearray, *loop: int) -> Sound:
    return Sound(sample_rate, channels, frames, memoryview(data).cast("h"), *loop)


@dataclass(frozen=True)
class PackTotals:
    files: int
    bytes: int
    pack_bytes: int
    cooked_files: int
    shared_files: int
    left_out_files: int = 0  # private files, which dot_files would take
    reused_files: int = 0  # from the cook cache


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


def encode(text: StrPath) -> bytes:
    encoded = os.fspath(text).encode("utf-8", "surrogateescape")
    if b"\0" in encoded:
        raise ValueError(f"{text!r} has a zero byte in it")
    return encoded


def encode_all(texts: Sequence[StrPath]) -> Any:
    if isinstance(texts, str):
        raise TypeError(f"expected a list of names, not the string {texts!r}")
    return (ctypes.c_char_p * len(texts))(*map(encode, texts))


def decode(text: bytes) -> str:
    return text.decode("utf-8", "surrogateescape")


def in_range(what: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most:  # ctypes would wrap it silently
        raise ValueError(f"{what} must be from {least} to {most}, not {value}")
    return value


def error_of(result: int, message: bytes) -> Error:
    return Error(decode(message), _lib.rm_result_name(result).decode().removeprefix("RM_ERR_").lower())


def last_error() -> Error:
    return error_of(_lib.rm_last_result(), _lib.rm_last_message())


def check(succeeded: object) -> None:
    if not succeeded:
        raise last_error()


def _copy(address: int, size: int) -> bytearray:
    return bytearray((ctypes.c_char * size).from_address(address)) if size else bytearray()


def copy_stat(stat: Any) -> Stat:
    return Stat(stat.size, stat.modified, stat.stamp, stat.is_folder, stat.cooked, stat.mount.bits)


def copy_blob(address: int) -> bytes:
    blob = c.rm_bytes.from_address(address)
    return bytes(_copy(blob.data, blob.size))


def copy_text(address: int) -> str:
    text = c.rm_text.from_address(address)
    return _copy(text.chars, text.length).decode()


def copy_image(address: int) -> Image:
    image = c.rm_image.from_address(address)
    channels = _lib.rm_pixel_channels(image.format)
    sample = _SAMPLES[_lib.rm_pixel_size(image.format) // channels]
    return _make_image(image.width, image.height, channels, sample, _copy(image.pixels, image.size))


def copy_texture(address: int) -> Texture:
    t = c.rm_texture.from_address(address)
    described = _lib.rm_texture_format_of(t.vk_format)
    format_ = TextureFormat(*(getattr(described, name) for name, _ in described._fields_))
    levels = tuple(bytes(_copy(level.data, level.size)) for level in t.level[: t.levels])
    return Texture(
        t.vk_format, format_, t.width, t.height, t.depth, t.layers, t.faces, t.dimensions, t.is_array, t.bottom_up,
        t.premultiplied, t.swizzle.decode(), levels,
    )  # fmt: skip


def copy_sound(address: int) -> Sound:
    sound = c.rm_sound.from_address(address)
    samples = _copy(sound.samples, sound.frames * sound.channels * 2)
    return _make_sound(sound.sample_rate, sound.channels, sound.frames, samples, sound.loop_start, sound.loop_end)


def _copy_tree(address: int, parent: Element | None = None) -> Element:
    node = c.rm_xml.from_address(address)
    attributes = {decode(item.name): decode(item.value) for item in node.attributes[: node.attribute_count]}
    tag = decode(node.name)
    element = Element(tag, attributes) if parent is None else SubElement(parent, tag, attributes)
    element.text = decode(node.text) or None
    child = node.first_child
    while child:
        _copy_tree(child, element)
        child = c.rm_xml.from_address(child).next
    return element


def _copy_file(file: Any) -> ManifestFile:
    texts = {key: decode(getattr(file, key)) for key in ("id", "type", "name", "path", "mimetype", "sha256")}
    return ManifestFile(**texts, mode=_MODES[file.mode], optional=file.optional)


def copy_manifest(manifest: Any) -> Manifest:
    metadata = Metadata(**{key: decode(getattr(manifest.metadata, key)) for key, _ in c.rm_metadata._fields_})
    files = tuple(map(_copy_file, manifest.files[: manifest.file_count]))
    return Manifest(metadata, decode(manifest.place), files, _copy_tree(manifest.root))
