"""Calls into the library so that Ctrl-C and other exceptions never get lost in a ctypes callback.

Python raises KeyboardInterrupt in whatever Python code the main thread runs next. If that is a callback, ctypes prints
the exception, drops it, and gives C an undefined result. Signal handlers run only on the main thread, so the main
thread has another one make its calls, and waits for it.
"""

import _thread
import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Call:
    """One use of the library, with its callbacks. `stopping` tells those that can cancel it to do so."""

    def __init__(self) -> None:
        self.stopping = False
        self._error: BaseException | None = None

    def callback(self, prototype: Any, function: Callable[..., Any]) -> Any:
        """A C callback. If `function` raises, C gets false, and `run` raises the exception."""

        def guarded(*arguments: Any) -> Any:
            try:
                return function(*arguments)
            except BaseException as error:
                self._stop(error)
                return False

        return prototype(guarded)

    def progress(self, prototype: Any) -> Any:
        """A C progress callback, which cancels the work once there is an exception to raise."""
        return self.callback(prototype, lambda *_: not self.stopping)

    def run(self, work: Callable[[], T]) -> T:
        """Returns the result of `work`. An interrupt is raised once `work` has ended, or instead of starting it."""
        results: list[T] = []

        def attempt() -> None:
            try:
                results.append(work())
            except BaseException as error:
                self._stop(error)

        if threading.get_ident() == threading.main_thread().ident:
            self._run_on_another_thread(attempt)
        else:
            attempt()
        if self._error is not None:
            try:
                raise self._error
            finally:
                self._error = None  # its traceback refers to this call, and a cycle would keep the manager open
        return results[0]

    def _stop(self, error: BaseException) -> None:
        self.stopping = True
        if self._error is None:
            self._error = error

    def _run_on_another_thread(self, attempt: Callable[[], None]) -> None:
        # Only primitive locks: threading's Thread and Event are Python code, which an interrupt can leave locked.
        running, done = _thread.allocate_lock(), _thread.allocate_lock()

        def serve() -> None:
            with running:
                if not self.stopping:
                    attempt()
            done.release()

        done.acquire()
        try:
            _thread.start_new_thread(serve, ())
            done.acquire()
        except BaseException:
            self.stopping = True
            with running:  # a second Ctrl-C ends this wait
                raise
