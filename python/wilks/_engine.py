"""The processes that do the work. internal/serve/wire.go describes what passes between them and Python."""

from __future__ import annotations

import atexit
import contextlib
import json
import math
import os
import struct
import threading
from typing import Any

import numpy as np

from ._progress import Progress
from .errors import EngineError

_PREFIX = struct.Struct("<QQ")
_MOST_JOINED = 1 << 16  # A shorter frame is worth copying, so that one write wakes the engine once.
_GRACE = 6  # The seconds in which an interrupted engine may save its work and cancel its jobs.
_NOTHING = memoryview(b""), np.empty(0)  # an empty payload, as bytes and as numbers


def executable() -> str:
    """The path of the wilks program."""
    return os.environ.get("WILKS_BINARY") or os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", "wilks")


class Engine:
    """One process, which answers one request at a time."""

    def __init__(self) -> None:
        import subprocess

        try:
            # In a session of its own, it is spared the Ctrl-C that is meant for Python.
            self._process = subprocess.Popen(
                [executable(), "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, start_new_session=True
            )
        except OSError as error:
            raise EngineError(f"the engine cannot be started: {error}; install wilks again") from error
        self._requests: Any = self._process.stdin
        self._replies: Any = self._process.stdout
        # The numbers of the models that it keeps, and of those that it is to forget.
        self.models: set[int] = set()
        self.dropped: list[int] = []
        self._parts: list[Any] = []
        self._size = 0
        self._payload = _NOTHING
        self._encode = json.JSONEncoder(default=self._pack, separators=(",", ":"), check_circular=False).encode
        self._decode = json.JSONDecoder(object_hook=self._unpack).decode

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        """Sends a request and waits for its reply. After any exception the engine is out of step, and must be closed."""
        if self.dropped:
            request = {**request, "Drop": self.dropped[:]}
            del self.dropped[: len(request["Drop"])]
        try:
            self._send(request)
            reply = self._receive()
            if "progress" in reply:
                with contextlib.closing(Progress()) as progress:
                    while "progress" in reply:
                        progress.show(reply["progress"])
                        reply = self._receive()
        except (BrokenPipeError, EOFError):
            status = self._process.wait()
            cause = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            raise EngineError(f"the engine {cause}; the next call starts another") from None
        return reply

    def _send(self, request: dict[str, Any]) -> None:
        self._parts, self._size = [], 0
        text = self._encode(request).encode()
        parts, self._parts = [_PREFIX.pack(len(text), self._size), text, *self._parts], []
        for part in [b"".join(parts)] if self._size < _MOST_JOINED else parts:
            rest = memoryview(part)
            while rest:
                rest = rest[self._requests.write(rest) :]

    def _pack(self, value: bytes | np.ndarray[Any, Any]) -> tuple[int, int]:
        part = value if isinstance(value, bytes) else np.ascontiguousarray(value, "<f8").reshape(-1).view(np.uint8).data
        self._parts.append(part)
        self._size += len(part)
        return self._size - len(part), len(part)

    def _receive(self) -> dict[str, Any]:
        text, payload = _PREFIX.unpack(self._read(_PREFIX.size))
        frame = self._read(text + payload)
        self._payload = frame[text:], np.frombuffer(frame, "<f8", payload // 8, text)
        reply: dict[str, Any] = self._decode(str(frame[:text], "utf-8", "replace"))
        self._payload = _NOTHING
        return reply

    def _read(self, size: int) -> memoryview:
        whole = rest = memoryview(bytearray(size))
        while rest:
            count = self._replies.readinto(rest)
            if not count:
                raise EOFError
            rest = rest[count:]
        return whole

    def _unpack(self, members: dict[str, Any]) -> Any:
        if "\0" not in members:
            return members
        if members["\0"] is None:
            return math.nan
        offset, length, is_numbers = members["\0"]
        as_bytes, as_numbers = self._payload
        return as_numbers[offset // 8 : (offset + length) // 8] if is_numbers else bytes(as_bytes[offset : offset + length])

    def close(self) -> None:
        """Interrupts any work, and waits for the process to end."""
        import subprocess

        self._process.terminate()
        self._requests.close()
        self._replies.close()
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE)
        finally:
            self._process.kill()
            self._process.wait()

    def disown(self) -> None:
        """Leaves the process to the parent of a fork."""
        self._requests.close()
        self._replies.close()
        self._process.returncode = 0


class Pool:
    """Gives each thread that is at work an engine of its own. They start when they are first needed."""

    def __init__(self) -> None:
        self.engines: list[Engine] = []
        self._idle: list[Engine] = []
        self._vacancies = threading.BoundedSemaphore(max(os.cpu_count() or 1, 4))

    def take(self) -> Engine:
        """The engine that worked last, as it is the likeliest to keep the model. It must be given back."""
        self._vacancies.acquire()
        try:
            with contextlib.suppress(IndexError):
                while not (engine := self._idle.pop()).is_alive():
                    self._close(engine)
                return engine
            engine = Engine()
            self.engines.append(engine)
            return engine
        except BaseException:
            self._vacancies.release()
            raise

    def give_back(self, engine: Engine, in_step: bool) -> None:
        try:
            if in_step:
                self._idle.append(engine)
            else:
                self._close(engine)
        finally:
            self._vacancies.release()

    def _close(self, engine: Engine) -> None:
        self.engines.remove(engine)
        engine.close()

    def forget(self, model: int) -> None:
        """Frees a model with each engine's next request. The garbage collector may call this at any time."""
        for engine in self.engines[:]:
            if model in engine.models:
                engine.models.remove(model)
                engine.dropped.append(model)

    def close_idle(self) -> None:
        while self._idle:
            self._close(self._idle.pop())

    def start_afresh(self) -> None:
        for engine in self.engines:
            engine.disown()
        Pool.__init__(self)


pool = Pool()
atexit.register(pool.close_idle)
os.register_at_fork(after_in_child=pool.start_afresh)
