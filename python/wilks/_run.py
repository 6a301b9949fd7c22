"""Sends a request to an engine, and turns the reply into warnings, an exception or a result."""

from __future__ import annotations

import itertools
import json
import os
import re
import sys
import warnings
from collections.abc import Iterable
from typing import Any

from . import _positionals, errors
from ._engine import Engine, pool
from ._request import Request

_numbers = itertools.count(1)
_PACKAGE = os.path.dirname(__file__) + os.sep
_POSITIONALS = ("sources", "arguments", "distribution", "formulas", "columns", "samples")

_MOST_NOTES = 1000
# Python's own record of the warnings that it has shown would grow with each point of a recast.
_shown: dict[Any, Any] = {}


class Stamps:
    """The sizes and times of some files, which tell whether reading them again gives the same."""

    def __init__(self, folder: bytes, paths: Iterable[str]) -> None:
        whole = [os.path.join(os.fsdecode(folder), path) for path in paths]
        self._stamps = {path: self._stamp(path) for path in whole}

    @staticmethod
    def _stamp(path: str) -> tuple[int, float] | None:
        return (os.path.getsize(path), os.path.getmtime(path)) if os.path.isfile(path) else None

    def check(self) -> None:
        for path, stamp in self._stamps.items():
            if stamp is None or self._stamp(path) != stamp:
                raise errors.InputError(f"{path} must be read again, and has changed or gone; load it anew")


class Recipe:
    """How any engine can make a model: by a request, perhaps about another model. It is all that a pickle needs."""

    def __init__(self, message: dict[str, Any], parent: Recipe | None = None) -> None:
        self.number = next(_numbers)
        self.message = message
        self.parent = parent
        self.stamps: Stamps | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, number=next(_numbers))

    def __del__(self, forget: Any = pool.forget) -> None:
        forget(self.number)

    def make(self) -> dict[str, Any]:
        return ask(self.message, self.parent, self)


def ask(message: dict[str, Any], about: Recipe | None = None, keep: Recipe | None = None) -> dict[str, Any]:
    """The reply to a message, which may hold an error."""
    engine, in_step = pool.take(), False
    try:
        missing, recipe = [], about
        while recipe and recipe.number not in engine.models:
            missing.append(recipe)
            recipe = recipe.parent
        for recipe in reversed(missing):
            if recipe.stamps:
                in_step = True
                recipe.stamps.check()
                in_step = False
            again = recipe.message
            if not os.path.isdir(again.get("Folder", "/")):
                again = {**again, "Folder": b"/"}
            reply = _exchange(engine, again, recipe.parent, recipe)
            if "error" in reply:
                break
        else:
            reply = _exchange(engine, message, about, keep)
        in_step = reply.get("fault") != "EngineError"
        return reply
    finally:
        pool.give_back(engine, in_step)


def _exchange(engine: Engine, message: dict[str, Any], about: Recipe | None, keep: Recipe | None) -> dict[str, Any]:
    reply = engine.exchange({**message, "Model": about.number if about else 0, "Keep": keep.number if keep else 0})
    if keep and "kept" in reply:
        engine.models.add(keep.number)
    return reply


def checked(reply: dict[str, Any], request: Request | None = None, result: Any = None) -> dict[str, Any]:
    """Warns of a reply's notes, and raises its error."""
    for note in reply.get("notes", ()):
        _warn(note)
    if "error" not in reply:
        return reply
    message = reply["error"]
    for name, places in request.places.items() if request else ():
        if name in message:
            message = _with_places(message, places)
    error: errors.WilksError = getattr(errors, reply["fault"])(message)
    error.result = result
    raise error


def _with_places(message: str, places: list[str]) -> str:
    return re.sub(r"\bline (\d+)", lambda line: "".join(places[int(line[1]) - 1 :][:1]) or line[0], message)


def _warn(note: str) -> None:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    if len(_shown) > _MOST_NOTES:
        _shown.clear()
    warnings.warn_explicit(note, errors.WilksWarning, frame.f_code.co_filename, frame.f_lineno, frame.f_globals.get("__name__"), _shown)


def keywords_of(given: dict[str, Any]) -> dict[str, Any]:
    """The keywords that are set among a generated function's local variables."""
    keywords = {name: value for name, value in {**given, **given.get("keywords", {})}.items() if value is not None}
    keywords.pop("keywords", None)
    keywords.pop("self", None)
    return keywords


def run(command: str, given: dict[str, Any]) -> Any:
    """Runs a command that takes no model."""
    request, given = Request(command, has_model=bool(given.get("sources"))), dict(given)
    for name in _POSITIONALS:
        if name in given:
            request.arguments = getattr(_positionals, name)(request, given.pop(name), given)
    keywords = keywords_of(given)
    return answer(request.add(keywords), keywords)


def answer(request: Request, keywords: dict[str, Any], about: Recipe | None = None, styles: Request | None = None) -> Any:
    """The result of a command. Its figures get the style of the keywords, over that of an analysis file."""
    from ._results import result_of

    reply = ask(request.message(), about)
    result = None
    if "result" in reply:
        result = result_of(reply, request, keywords, styles)
    elif "output" in reply:
        result = json.loads(reply["output"])
    checked(reply, request, result)
    return result
