"""A stream of the library as a Python binary file."""

import ctypes
import io
import threading
from types import TracebackType
from typing import Any

from . import _native as c
from ._values import check, in_range

_lib = c.library()


class OpenStreams:
    """A manager's streams. Whoever takes a pointer out of here, under the manager's lock, closes it."""

    def __init__(self) -> None:
        self.lock = threading.RLock()  # garbage collection may discard a stream at any moment
        self.pointers: dict[object, int] = {}

    def discard_all(self) -> None:
        while self.pointers:
            _lib.rm_stream_discard(self.pointers.popitem()[1])


class Stream(io.RawIOBase):
    """What is written replaces the old file on close(). An exception in a `with` block, discard(), garbage collection
    or closing the manager keeps the old file instead. No callback runs in these calls, so they need no other thread."""

    def __init__(self, owner: object, streams: OpenStreams, pointer: int, name: str, writes: bool) -> None:
        self._owner = owner  # keeps the manager alive
        self._streams, self._key, self._writes = streams, object(), writes
        self.name = name
        streams.pointers[self._key] = pointer

    def _call(self, function: Any, *arguments: Any) -> Any:
        with self._streams.lock:
            if self._key not in self._streams.pointers:
                raise ValueError("the stream or its manager is closed")
            return function(self._streams.pointers[self._key], *arguments)

    def readable(self) -> bool:
        return not self._writes

    def writable(self) -> bool:
        return self._writes

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view, got = memoryview(buffer).cast("B"), ctypes.c_size_t()
        target = (ctypes.c_char * len(view)).from_buffer(view)
        check(self._call(_lib.rm_stream_read, target, len(view), got) == 0)
        return got.value

    def write(self, data: Any) -> int:
        contents = memoryview(data).tobytes()
        check(self._call(_lib.rm_stream_write, contents, len(contents)) == 0)
        return len(contents)

    def tell(self) -> int:
        return int(self._call(_lib.rm_stream_tell))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        size: int = self._call(_lib.rm_stream_size)
        position = in_range("the position", offset + (0, self.tell(), size)[whence], 0, 2**63)
        if not self._writes:
            position = min(position, size)  # readers of other formats expect to find the end there, not an error
        if position != self.tell():
            check(self._call(_lib.rm_stream_seek, position) == 0)
        return position

    def flush(self) -> None:
        if self._writes and self._key in self._streams.pointers:
            check(self._call(_lib.rm_stream_flush) == 0)

    def close(self) -> None:
        if self.closed:
            return
        with self._streams.lock:
            pointer = self._streams.pointers.pop(self._key, None)
            super().close()
            if self._writes and not pointer:
                raise ValueError(f"{self.name} was not saved, since its manager was closed first")
            check(_lib.rm_stream_close(pointer) == 0)

    def discard(self) -> None:
        with self._streams.lock:
            _lib.rm_stream_discard(self._streams.pointers.pop(self._key, None))
            super().close()

    def __exit__(
        self, kind: type[BaseException] | None, _error: BaseException | None, _traceback: TracebackType | None
    ) -> None:
        if kind:
            self.discard()
        else:
            self.close()

    def __del__(self) -> None:
        self.discard()
