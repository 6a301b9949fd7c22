"""The line that shows what a long call is doing."""

from __future__ import annotations

import shutil
import sys
from typing import Callable

_setting: bool | Callable[[str], object] | None = None


def show_progress(setting: bool | Callable[[str], object] | None) -> None:
    """Turns the progress of calls longer than a second on or off, or sends each line to a function.

    With None, which is the default, it shows on a terminal and in a notebook.
    """
    global _setting
    _setting = setting


class Progress:
    """One call's line on standard error."""

    def __init__(self) -> None:
        self._width = 0

    def show(self, line: str) -> None:
        if callable(_setting):
            _setting(line)
        elif sys.stderr and (_setting or _setting is None and ("ipykernel" in sys.modules or sys.stderr.isatty())):
            self._write(line[: shutil.get_terminal_size().columns - 1])

    def close(self) -> None:
        if self._width:
            self._write("")

    def _write(self, line: str) -> None:
        print("\r" + line.ljust(self._width), end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)
