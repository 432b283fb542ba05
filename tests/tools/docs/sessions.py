"""Types a page's console blocks into a shell, as its reader would, and compares what comes back."""

import os
import re
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import fragments
from pages import Block

PATIENCE_S = 300  # for a whole page: it only ends a hang
STATUS = "the exit status is "


class Shell:
    def __init__(self, folder: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            "bash", cwd=folder, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True, start_new_session=True
        )
        self.deadline = threading.Timer(PATIENCE_S, self.kill)
        self.deadline.start()
        self.run(f'cc() {{ command cc {" ".join(fragments.WARNINGS)} "$@"; }}', 0)

    def run(self, command: str, lines_wanted: int) -> tuple[str, str]:
        """The output and the exit status. Of a command that ends in &, it waits for that many lines."""
        assert self.process.stdin and self.process.stdout
        print(f"{command}\necho {STATUS}$?", file=self.process.stdin, flush=True)
        output, status = "", ""
        while not status or (command.endswith("&") and output.count("\n") < lines_wanted):
            line = self.process.stdout.readline()
            if not line:
                return output, "none: the shell has gone, or was stopped for taking too long"
            printed, _, reported = line.partition(STATUS)
            output += printed
            status = status or reported.strip()
        return output, status

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.deadline.cancel()
        self.kill()
        self.process.wait()


def first_fault(shell: Shell, block: Block) -> str | None:
    before, *commands = re.split(r"^\$ ", block.code, flags=re.MULTILINE)
    if before:
        return f'{block.where}: a console block starts with "$ "'
    for each in commands:
        command, _, shown = each.partition("\n")
        output, status = shell.run(command, shown.count("\n"))
        if (output, status) != (shown, "0"):
            return f"{block.where}: $ {command}\nshould print:\n{shown}but printed:\n{output}and {STATUS}{status}"
    return None


def faults(blocks: list[Block], folder: Path) -> Iterator[str]:
    """Each step builds on the last, so it stops at the first fault."""
    shell = Shell(folder)
    try:
        for block in blocks:
            if block.file:
                (folder / block.file).write_text(block.code)
            elif fault := first_fault(shell, block):
                yield fault
                return
    finally:
        shell.close()
