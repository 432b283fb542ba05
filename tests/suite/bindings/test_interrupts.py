"""Ctrl-C, and any other exception, is raised to the caller and never changes a result."""

import logging
import os
import signal
import sys
import tempfile
import threading
import unittest
from pathlib import Path
from unittest import mock

import resmgr

FILES = 300


class Interrupts(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.assets, self.pack = Path(scratch.name, "assets"), Path(scratch.name, "game.rmpak")
        self.assets.mkdir()
        for number in range(FILES):
            (self.assets / f"{number}.psd").write_text("secret")
        (self.assets / "a.txt").write_text("public")
        self.manager = resmgr.Manager()
        self.addCleanup(self.manager.close)
        self.manager.mount(self.assets)
        self.dropped = []
        self.patch(sys, "unraisablehook", self.dropped.append)
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))

    def tearDown(self):
        self.assertEqual(self.dropped, [])

    def patch(self, owner, name, value):
        patcher = mock.patch.object(owner, name, value)
        patcher.start()
        self.addCleanup(patcher.stop)

    def in_the_callback_for(self, wanted, action, skip=0):
        """Every callback decodes the name that it is given, so this runs `action` inside one."""
        decode, seen = resmgr._decode, []

        def decode_and_act(text):
            if text == wanted:
                seen.append(text)
                if len(seen) == skip + 1:
                    action()
            return decode(text)

        self.patch(resmgr, "_decode", decode_and_act)

    def press_ctrl_c(self):
        """Returns once the main thread has taken the signal."""
        handled = threading.Event()

        def handle(*_):
            handled.set()
            raise KeyboardInterrupt

        signal.signal(signal.SIGINT, handle)

        def press():
            # A signal that comes just before the main thread blocks is only noticed when another wakes it.
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            while not handled.wait(0.01):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGURG)

        self.addCleanup(signal.signal, signal.SIGURG, signal.signal(signal.SIGURG, lambda *_: None))
        return press

    def test_ctrl_c_in_a_listing_is_raised_and_the_manager_still_works(self):
        self.in_the_callback_for(b"7.psd", self.press_ctrl_c())
        self.assertRaises(KeyboardInterrupt, self.manager.list)
        self.assertEqual(len(self.manager.list()), FILES + 1)

    def test_ctrl_c_in_a_filter_never_packs_what_was_left_out(self):
        self.in_the_callback_for(b"7.psd", self.press_ctrl_c(), skip=1)  # the first time is the listing
        with self.assertRaises(KeyboardInterrupt):
            resmgr.pack(self.assets, self.pack, include=lambda name: name == "a.txt")
        self.assertLessEqual(set(os.listdir(self.pack.parent)), {"assets", "game.rmpak"})
        if self.pack.exists():  # it was finished before it could be cancelled
            self.manager.mount(self.pack, at="packed")
            self.assertEqual([entry.name for entry in self.manager.list("packed/*")], ["packed/a.txt"])

    def test_an_exception_in_a_callback_cancels_the_pack(self):
        self.pack.write_text("old")
        self.in_the_callback_for(b"a.txt", lambda: 1 / 0, skip=1)
        self.assertRaises(ZeroDivisionError, resmgr.pack, self.assets, self.pack, include=lambda name: name == "a.txt")
        self.assertEqual(self.pack.read_text(), "old")

    def test_ctrl_c_in_a_log_handler_is_raised(self):
        handler = logging.Handler()
        handler.emit = lambda _: signal.raise_signal(signal.SIGINT)
        self.patch(logging.getLogger("resmgr"), "handlers", [handler])
        self.assertRaises(KeyboardInterrupt, self.manager.image, "a.txt")
