"""Models, and the ways to get one."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._commands import Commands
from ._keywords import MODEL_HELP, READING
from ._likelihood import Data, Likelihood
from ._request import Request
from ._run import Recipe, Stamps, answer, checked, keywords_of
from .errors import UsageError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _keywords as k
    from . import _types as t

_LARGEST_COPIED = 64 << 20  # A model holds a copy of each file up to this size, and so no longer depends on it.
_READS_FILES = {"grid", "inspect", "reach", "report"}  # These use what a file has beside its model.
_REPLACED = READING - {"patch", "patches", "rename_parameter", "separate"} | {"signal"}  # Any other adds to what it was given before.
_APPLIED_IN_TURN = ("channels", "scale_systematic")  # One command line would not apply two of these one after the other.


class Model(Commands, Likelihood):
    """A statistical model, or a grid of them. It never changes, and threads and processes may share it.

    Get one from ``wilks.load`` or ``wilks.histograms``.
    """

    def __init__(self, recipe: Recipe, is_grid: bool = False, source: Request | None = None, styles: Request | None = None) -> None:
        self._recipe, self._is_grid = recipe, is_grid
        # The source reads the model, unless that comes of another. The styles are those of its analysis files.
        self._source, self._styles = source, styles

    def __repr__(self) -> str:
        if self._is_grid:
            return "<a grid of signal points; inspect() lists them>"
        sizes = {"channel": len(self.channels), "bin": self._bins(), "parameter": self._width()}
        return f"<a model with {', '.join(f'{size} {name}' + 's' * (size != 1) for name, size in sizes.items())}>"

    def _kept(self) -> Recipe:
        if self._is_grid:
            raise UsageError("this is a grid, and not one model; choose its point, its mass or its channels with edited")
        return self._recipe

    def _read_again(self, command: str, keywords: dict[str, Any]) -> Request | None:
        """The request that reads the model with further keywords, or None if the compiled model will do."""
        if not self._source:
            return None
        has_new_signal = "signal" in keywords and self._source.has("signal")
        needs_files = command in _READS_FILES and not (command == "inspect" and self._source.has("blind"))  # It would show their data.
        if not (self._is_grid or needs_files or has_new_signal or not READING.isdisjoint(keywords)):
            return None
        if self._recipe.stamps:
            self._recipe.stamps.check()
        request = self._source.again(command)
        for keyword in keywords:
            if keyword in _REPLACED:
                request.drop(keyword)
            elif keyword in _APPLIED_IN_TURN and request.drop(keyword):
                raise UsageError(f"{keyword} was given when the model was loaded, and it is read again for this call; give it only once")
        return request.add(keywords)

    def _ask(self, command: str, given: dict[str, Any]) -> Any:
        keywords = keywords_of(given)
        if request := self._read_again(command, keywords):
            return answer(request, keywords, None, self._styles)
        return answer(Request(command, has_model=True).add(keywords), keywords, self._recipe, self._styles)

    def edited(self, *, blind: t.Names | None = None, **keywords: Unpack[k.ModelKeywords]) -> Model:
        """The model with further keywords of ``wilks.load``, such as ``fix``, ``channels`` or a grid's ``point``."""
        given = keywords_of({**keywords, "blind": blind})
        request = self._read_again("load", given)
        return _loaded(request) if request else self._changed(given)

    def with_signal(self, signal: t.Histograms, **keywords: Unpack[k.EditKeywords]) -> Model:
        """A background-only model with a signal: histograms by channel, or one array of all bins. Only the signal is compiled.

        ``signal_norm`` gives it a rate uncertainty, and the variances of histograms are its statistical errors.
        """
        return self._changed({**keywords, "signal": self._by_channel(signal, "signal")})

    def _changed(self, keywords: dict[str, Any]) -> Model:
        request = Request("load", has_model=True).add(keywords)
        recipe = Recipe(request.message(), self._kept())
        _copy_files(request, recipe, checked(recipe.make()))
        return Model(recipe, styles=self._styles)

    def with_data(self, data: Data | t.Histogram | Mapping[str, Any], auxiliary: t.ArrayLike | None = None) -> Model:
        """The model with other data: a toy, the counts of all bins, or histograms by channel. An unbinned channel takes its events.

        ``auxiliary`` has a measurement for each parameter, which matters only if that is constrained and free.
        """
        recipe = Recipe({"Likelihood": {"Ask": "with data", **self._data(data, auxiliary)}}, self._kept())
        checked(recipe.make())
        return Model(recipe, styles=self._styles)


def _copy_files(request: Request, recipe: Recipe, reply: dict[str, Any]) -> None:
    """Makes the files that were read part of the request. For a large one it notes enough to tell a change."""
    large = []
    for path in reply.get("read", ()):
        whole = os.path.join(os.fsdecode(request.folder), path)
        if path in request.inputs:
            continue
        if os.path.isfile(whole) and os.path.getsize(whole) <= _LARGEST_COPIED:
            with open(whole, "rb") as file:
                request.inputs[path] = {"As": "file", "Contents": file.read()}
        else:
            large.append(path)
    if "read" in reply:
        recipe.message, recipe.stamps = request.message(), Stamps(request.folder, large) if large else None


def _loaded(request: Request) -> Model:
    recipe = Recipe(request.message())
    reply = checked(recipe.make(), request)
    _copy_files(request, recipe, reply)
    styles = Request("plot")
    for path in reply.get("analyses", ()):
        if b"style" in request.inputs.get(path, {}).get("Contents", b""):
            styles.flags.append("--style=" + path)
            styles.inputs |= {name: given for name, given in request.inputs.items() if name == path or name.endswith((".yaml", ".yml"))}
    return Model(recipe, "kept" not in reply, request, styles if styles.flags else None)


def load(*sources: t.Source | Sequence[t.Source], blind: t.Names | None = None, **keywords: Unpack[k.ModelKeywords]) -> Model:
    """Reads a model, or a grid of signal points. Several are joined by the names of their parameters.

    A source is any file that the command line reads, its contents as bytes, or a dict: a pyhf workspace, HS3 or an analysis.
    With a label for its channels it is a pair, as in ("run2", "a.json").
    ``blind`` erases the data of the channels that match, for every later call. Every method of the model takes these keywords too:
    """
    listed = [each for source in sources for each in (source if isinstance(source, list) else [source])]
    if not listed:
        raise UsageError("give a file or a dict; for histograms, there is wilks.histograms")
    request = Request("load", has_model=True)
    request.arguments = request.sources(listed)
    return _loaded(request.add({**keywords, "blind": blind}))


load.__doc__ = f"{load.__doc__}{MODEL_HELP}"


def histograms(
    signal: t.Histograms, background: t.Histograms, data: t.Histogram | None = None, **keywords: Unpack[k.EditKeywords]
) -> Model:
    """Builds a search from histograms. Without data, it gives expected results.

    Each is a list, an array, a histogram of hist, boost-histogram, uproot or PyROOT, or a text such as "file.root:name".
    Several backgrounds come in a list, or in a dict by name. The keywords are those of ``wilks.load``. Of those,
    ``background_norm`` and ``signal_norm`` are fractions, and ``background_error`` is in events unless it is a text such as "20%".
    """
    return _loaded(Request("load").add({"signal": signal, "background": background, "data": data, **keywords}))
