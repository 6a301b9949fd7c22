"""The likelihood of a model, for fitters and samplers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, Union, overload

import numpy as np

from ._histograms import by_name, histogram_input, is_histogram, numbers
from ._run import Recipe, ask, checked
from ._types import Array, ArrayLike
from .errors import UsageError

if TYPE_CHECKING:
    Values = Union[ArrayLike, Mapping[str, ArrayLike], None]


class Parameter(str):
    """A parameter's name, with what the model says of it."""

    init: float
    bounds: tuple[float, float]
    fixed: bool
    constrained: bool

    @property
    def name(self) -> str:
        return str.__str__(self)


class Parameters(tuple[Parameter, ...]):
    """The parameters in the order of a vector x. They can be indexed by name too."""

    @property
    def names(self) -> list[str]:
        return [p.name for p in self]

    @property
    def init(self) -> Array:
        """The nominal values."""
        return np.array([p.init for p in self])

    @property
    def bounds(self) -> list[tuple[float, float]]:
        """The ranges, as SciPy and iminuit take them. That of a fixed parameter is its value."""
        return [(p.init, p.init) if p.fixed else p.bounds for p in self]

    @property
    def fixed(self) -> list[bool]:
        return [p.fixed for p in self]

    def __getitem__(self, index: Any) -> Any:
        return super().__getitem__(self.position(index) if isinstance(index, str) else index)

    def position(self, name: str) -> int:
        if name not in self:
            import difflib

            nearest = " or ".join(map(repr, difflib.get_close_matches(name, self.names)))
            raise UsageError(f"the model has no parameter {name!r}; " + (f"did you mean {nearest}?" if nearest else "see its parameters"))
        return self.index(name)


class Channel(NamedTuple):
    """A channel, with its place among the bins of ``expected`` and of data."""

    name: str
    bins: slice
    samples: list[str]
    edges: Array | None
    labels: list[str] | None


class Events(NamedTuple):
    """The events of an unbinned channel. With ``counts``, the weights are numbers of events, as in Asimov data."""

    values: Array
    weights: Array | None = None
    counts: bool = False


class Data(NamedTuple):
    """One outcome of the experiment: the counts of all bins, each parameter's auxiliary measurement, and any events by channel."""

    counts: Array
    auxiliary: Array | None = None
    events: dict[str, Events] | None = None


class Toys(Sequence[Data]):
    """Many outcomes. ``counts`` and ``auxiliary`` have a row for each."""

    def __init__(self, counts: Array, auxiliary: Array, events: list[dict[str, Events]] | None) -> None:
        self.counts, self.auxiliary, self.events = counts, auxiliary, events

    def __len__(self) -> int:
        return len(self.counts)

    @overload
    def __getitem__(self, index: int) -> Data: ...
    @overload
    def __getitem__(self, index: slice) -> Toys: ...
    def __getitem__(self, index: Any) -> Any:
        kind: Any = Toys if isinstance(index, slice) else Data
        return kind(self.counts[index], self.auxiliary[index], self.events and self.events[index])

    def __iter__(self) -> Iterator[Data]:
        return (self[i] for i in range(len(self)))

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(self.counts, dtype)

    def __repr__(self) -> str:
        return f"<{len(self)} toys of {self.counts.shape[1]} bins>"


class Likelihood:
    """The methods of a model that evaluate it.

    Their x is a value for each of the parameters, an array with many such rows, or a dict of those that are not nominal.
    The values in a dict may be arrays, and a pandas series or frame with the parameters' names counts as a dict.
    """

    def _kept(self) -> Recipe:
        raise NotImplementedError

    def _evaluate(self, **request: Any) -> Any:
        return checked(ask({"Likelihood": request}, self._kept()))["result"]

    @cached_property
    def _layout(self) -> dict[str, Any]:
        layout: dict[str, Any] = self._evaluate(Ask="describe")
        return layout

    @cached_property
    def parameters(self) -> Parameters:
        layout, parameters = self._layout, []
        for i, name in enumerate(layout["Names"]):
            p = Parameter(name)
            p.init, p.bounds = float(layout["Init"][i]), (float(layout["Lower"][i]), float(layout["Upper"][i]))
            p.fixed, p.constrained = layout["Fixed"][i], layout["Constrained"][i]
            parameters.append(p)
        return Parameters(parameters)

    @property
    def pois(self) -> list[str]:
        """The names of the parameters of interest."""
        return list(self._layout["POIs"])

    @cached_property
    def channels(self) -> dict[str, Channel]:
        """The channels that are fitted, in order."""
        channels, first = {}, 0
        for c in self._layout["Channels"]:
            channels[c["Name"]] = Channel(c["Name"], slice(first, first + c["Bins"]), c["Samples"], c.get("Edges"), c.get("Labels"))
            first += c["Bins"]
        return channels

    @property
    def data(self) -> Data | None:
        """What was observed, or None if the model has no data. The counts of a channel that its file masks are NaN."""
        channels = self._layout["Channels"]
        if "Data" not in channels[0]:
            return None
        events = self._events([c.get("Events") for c in channels])
        return Data(np.concatenate([c["Data"] for c in channels]), self._layout["Auxiliary"].copy(), events or None)

    def _events(self, listed: list[Any]) -> dict[str, Events]:
        given = {name: events for name, events in zip(self.channels, listed) if events}
        return {name: Events(e["Values"], e["Weights"] if len(e["Weights"]) else None, e["Counts"]) for name, e in given.items()}

    def _values(self, x: Values) -> Array:
        if x is None or isinstance(x := by_name(x), Mapping):
            columns = {self.parameters.position(name): numbers(value, name) for name, value in (x or {}).items()}
            if len(shapes := {column.shape for column in columns.values()} - {()}) > 1:
                raise UsageError(f"the values have the shapes {sorted(shapes)}; give each parameter a number, or one for each row")
            values = np.tile(self._layout["Init"], (*next(iter(shapes), ()), 1))
            for position, column in columns.items():
                values[..., position] = column
            return values
        values = x if isinstance(x, np.ndarray) and x.dtype == float else numbers(x, "x")
        if values.shape[-1:] != (self._width(),):
            raise UsageError(f"x has the shape {values.shape}, and its last axis needs all {self._width()} parameters")
        return values

    def _each_row(self, what: str, x: Values, threads: int, width: int) -> Array:
        values = self._values(x)
        shape = values.shape[:-1]
        if 0 in shape:
            return np.empty((*shape, width))
        rows = values.size // values.shape[-1] if shape and values.size else 1
        result: Array = self._evaluate(Ask=what, X=values, Rows=rows, Threads=int(threads or 0))["Numbers"]
        return result.reshape(*shape, width)

    def _width(self) -> int:
        return len(self._layout["Names"])

    def _bins(self) -> int:
        return sum(c["Bins"] for c in self._layout["Channels"])

    def nll(self, x: Values = None, *, threads: int = 0) -> Any:
        """The negative log-likelihood with every constant: a float, or an array for many rows. It is infinite for impossible data."""
        values = self._each_row("nll", x, threads, 1)[..., 0]
        return values if values.ndim else float(values)

    nll.errordef = 0.5  # type: ignore[attr-defined]  # It tells iminuit which rise is one sigma.

    def gradient(self, x: Values = None, *, threads: int = 0) -> Array:
        """The derivatives of ``nll``."""
        return self.nll_and_gradient(x, threads=threads)[1]

    def nll_and_gradient(self, x: Values = None, *, threads: int = 0) -> tuple[Any, Array]:
        """Both for the price of one, as SciPy's ``minimize`` takes them with ``jac=True``."""
        both = self._each_row("gradient", x, threads, self._width() + 1)
        return both[..., -1] if both.ndim > 1 else float(both[-1]), both[..., :-1]

    def expected(self, x: Values = None, *, threads: int = 0) -> Array:
        """The expected count of each bin, channel after channel."""
        return self._each_row("expected", x, threads, self._bins())

    def yields(self, x: Values = None) -> dict[str, dict[str, Array]]:
        """The expected counts for one row, by channel and sample."""
        result = self._evaluate(Ask="yields", X=self._one_row(x))
        return {name: dict(zip(channel.samples, samples)) for (name, channel), samples in zip(self.channels.items(), result)}

    def _one_row(self, x: Values) -> Array:
        values = self._values(x)
        if values.ndim > 1:
            raise UsageError(f"x has the shape {values.shape}; give one row")
        return values

    def best_fit(self, fix: Mapping[str, float] | None = None) -> Array:
        """The x that fits the data best, with some parameters held. For errors too, there is ``fit``."""
        held = {} if fix is None else by_name(fix)
        if not isinstance(held, Mapping) or not all(isinstance(value, Real) and math.isfinite(value) for value in held.values()):
            raise UsageError(f"fix is {fix!r}; give a finite value for each name, as in {{'mu': 0}}")
        best: Array = self._evaluate(Ask="best fit", Hypothesis={name: float(value) for name, value in held.items()})
        return best

    def asimov(self, x: Values = None) -> Data:
        """The data that one row predicts."""
        return self._outcomes(Ask="asimov", X=self._one_row(x), Rows=1)[0]

    def toys(self, x: Values = None, n: int | None = None, *, seed: int = 1, first: int = 0, threads: int = 0) -> Toys:
        """Pseudo-experiments: n at one row, or one at each of many. Each depends on the seed and on its index, counted from ``first``."""
        values = self._values(x)
        rows = len(values) if values.ndim == 2 else 1
        if values.ndim > 2 or values.ndim == 2 and n not in (None, rows):
            raise UsageError(f"x has the shape {values.shape}; give one row and n, or a row for each toy")
        if not (0 <= seed < 2**64 and 0 <= first < 2**63 and 1 <= (rows if n is None else n) < 2**31):
            raise UsageError("the seed and the first index cannot be negative, and there must be at least one toy")
        rows = rows if n is None else int(n)
        return self._outcomes(Ask="toy", X=values, Rows=rows, Seed=int(seed), First=int(first), Threads=int(threads or 0))

    def _outcomes(self, **request: Any) -> Toys:
        result, bins = self._evaluate(**request), self._bins()
        rows = result["Numbers"].reshape(request["Rows"], -1)
        return Toys(rows[:, :bins], rows[:, bins:], [self._events(row) for row in result["Events"]] if "Events" in result else None)

    def _by_channel(self, value: Any, name: str) -> Mapping[str, Any]:
        """Splits one row of all bins, unless the value is by channel already."""
        named = by_name(value)
        if isinstance(named, Mapping) and (named is value or not self.channels.keys().isdisjoint(named)):
            return named
        if len(self.channels) == 1:
            return dict.fromkeys(self.channels, value)
        if is_histogram(value):
            raise UsageError(f"the model has the channels {list(self.channels)}; give the histograms of the {name} by channel, in a dict")
        counts = np.atleast_1d(numbers(value, name))
        if counts.shape != (self._bins(),):
            raise UsageError(f"{name} has the shape {counts.shape}; give the model's {self._bins()} bins in one row, or a dict by channel")
        return {name: counts[channel.bins] for name, channel in self.channels.items()}

    def _data(self, data: Any, auxiliary: Any) -> dict[str, Any]:
        """Data as a request has them."""
        if isinstance(data, Data):
            auxiliary = data.auxiliary if auxiliary is None else auxiliary
            data = {**self._by_channel(data.counts, "data"), **(data.events or {})}
        data = self._by_channel(data, "data")
        if set(data) != set(self.channels):
            raise UsageError(f"the data are for the channels {list(data)}; give them for {list(self.channels)}")
        histograms: list[dict[str, Any] | None] = []
        events: list[dict[str, Any] | None] = []
        for described in self._layout["Channels"]:
            name, given = described["Name"], data[described["Name"]]
            if "Events" in described:
                given = given if isinstance(given, Events) else Events(given)
                weights = None if given.weights is None else numbers(given.weights, "the weights")
                events.append({"Values": numbers(given.values, "the events"), "Weights": weights, "Counts": bool(given.counts)})
                histograms.append(None)
            else:
                events.append(None)
                histograms.append(histogram_input(given, f"data[{name!r}]", "data"))
        measured = None if auxiliary is None else numbers(auxiliary, "auxiliary")
        return {"Histograms": histograms, "Data": {"Events": events, "Auxiliary": measured}}
