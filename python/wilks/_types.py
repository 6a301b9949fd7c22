"""What each kind of argument may be."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Optional, Protocol, Union

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike as ArrayLike

    Array = np.ndarray[Any, np.dtype[np.float64]]
else:
    Array, ArrayLike = np.ndarray, Any


class UHIHistogram(Protocol):
    """A histogram of hist, boost-histogram or uproot."""

    def values(self) -> Any: ...
    def variances(self) -> Any: ...


class ROOTHistogram(Protocol):
    """A TH1 of PyROOT."""

    def GetBinContent(self, cell: int, /) -> float: ...


Path = Union[str, "os.PathLike[str]"]
Paths = Union[Path, Sequence[Path]]
# A file by its name or its contents, or a document as a dict. With a label, it is a pair.
Document = Union[Path, bytes, Mapping[str, Any]]
Source = Union[Document, tuple[str, Document]]
Patches = Union[Document, Sequence[Union[Document, Sequence[Mapping[str, Any]]]]]
Styles = Union[Document, Sequence[Document]]
# A file, a pandas frame or a dict of columns.
Table = Any

Histogram = Union[Path, ArrayLike, UHIHistogram, ROOTHistogram]
Histograms = Union[Histogram, Sequence[Histogram], Mapping[str, Union[Histogram, Sequence[Histogram]]]]
Matrix = Histogram
Columns = Union[Path, ArrayLike, Mapping[str, ArrayLike]]

Names = Union[str, Iterable[str]]
Words = Union[str, float, Iterable[Union[str, float, None]]]
Range = Union[str, Sequence[Optional[float]]]
Scan = Union[str, tuple[float, float], tuple[str, float, float]]
Hypothesis = Union[float, str, Mapping[str, float]]
Settings = Union[Words, Mapping[Any, Any]]
# A number, a value with its error, or a text such as "2+-5%" or "poisson:12".
Uncertain = Union[float, tuple[float, float], str]
Inputs = Mapping[str, Uncertain]
