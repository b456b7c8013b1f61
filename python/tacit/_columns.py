"""One column of any library's table, in the typed form that the bindings take."""

from __future__ import annotations

import contextlib
import datetime
import decimal
import enum
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 65_536
# The apostrophe that keeps a spreadsheet from running a name.
FORMULA_GUARD = r"^'(?=['\s]*[=+\-@])"
_SCALARS = (int, float, np.number, np.bool_, decimal.Decimal, uuid.UUID, enum.Enum)
_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64)
_MOMENTS = frozenset([datetime.datetime])
_DURATIONS = frozenset([datetime.timedelta])

Kind = Literal["float64", "float32", "int64", "bool", "categories", "times", "unreadable"]


@dataclass
class Column:
    name: str
    kind: Kind
    cells: NDArray[Any] | None = None
    """Numbers, codes of `names`, or microseconds since 1970."""
    missing: NDArray[np.bool_] | None = None
    names: list[str] | None = None
    utc_offsets: NDArray[np.int32] | None = None
    texts: tuple[str, ...] = ()
    """Those of `names` that were given as text."""
    cause: str | None = None
    """Why it is unreadable."""
    meanings: frozenset[type | None] = frozenset([None])
    """The types of its values. None stands for those that a name alone shows."""

    def has_text_like_a_number(self) -> bool:
        """Whether a value that is text would be read back as a number or a boolean."""
        return any(map(_is_like_a_number, self.texts))

    def labels(self) -> list[Any] | None:
        """Its values, if each is a whole number or a name."""
        if self.cells is None or self.kind not in ("int64", "categories"):
            return None
        if self.missing is not None and self.missing.any():
            return None
        return [self.names[cell] if self.names else cell for cell in self.cells.tolist()]


def value_named(name: int | str, meaning: type | None) -> Any:
    """What a name that the library gives back stands for, in a column of this meaning."""
    text = str(name)
    if meaning is str:
        return text
    if meaning is datetime.datetime:
        return datetime.datetime.fromisoformat(text)
    if meaning is datetime.date:
        return datetime.date.fromisoformat(text[:10])
    if meaning is datetime.timedelta:
        return datetime.timedelta(seconds=float(text))
    with contextlib.suppress(ValueError):
        if isinstance(name, int) or str(float(text)) == text:
            return name if isinstance(name, int) else float(text)
    return {"True": True, "False": False}.get(text, text)


def text_of(value: Any) -> str:
    """As a cell of a file, and empty for a missing value. It raises TypeError for a collection."""
    if isinstance(value, bytes):
        value = value.decode()
    if isinstance(value, enum.Enum):
        return text_of(value.value)
    if isinstance(value, str):
        if b"\0" in value.encode():
            raise TypeError("it holds a null character")
        return str(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return ""
    if type(value).__name__ == "Period":
        return str(value.start_time)
    if not isinstance(value, _SCALARS + _TIMES) and type(value).__name__ != "Interval":
        raise TypeError(f"each row must hold one number or name, not a {type(value).__name__}")
    if value != value:
        return ""
    if isinstance(value, float):
        # As a column of floats alone is spelt, so that no other row can change this one's name.
        return str(value).removesuffix(".0")
    return str(value.total_seconds() if isinstance(value, datetime.timedelta) else value)


def _is_like_a_number(text: str) -> bool:
    """It errs towards yes, since the library also reads such forms as 7,0 and 90%."""
    letters = "".join(filter(str.isalpha, text)).lower()
    if letters in ("", "e"):
        return any(map(str.isdigit, text))
    return letters in ("true", "false", "inf", "infinity", "nan")


def _meaning(kind: type) -> type | None:
    meanings = (str, datetime.datetime, datetime.date, datetime.timedelta)
    return str if kind is bytes else next((one for one in meanings if issubclass(kind, one)), None)


def _from_values(name: str, chunks: Iterator[list[Any]]) -> Column:
    # 1, 1.0 and True are equal in Python, and a row must not take its spelling from another row.
    codes: dict[Any, int] = {}
    found = [np.zeros(0, np.int32)]
    for chunk in chunks:
        text_of(chunk[0])
        keys = (cell if type(cell) is str else (type(cell), text_of(cell)) for cell in chunk)
        found.append(np.fromiter((codes.setdefault(key, len(codes)) for key in keys), np.int32))
    typed = [(str, text_of(key)) if type(key) is str else key for key in codes]
    return Column(
        name,
        "categories",
        np.concatenate(found),
        names=[text for _, text in typed],
        texts=tuple(text for kind, text in typed if _meaning(kind) is str),
        meanings=frozenset(_meaning(kind) for kind, text in typed if text),
    )


def _from_array(name: str, array: NDArray[Any]) -> Column:
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise TypeError("each row must hold one number or name, and not several")
    missing = np.ma.getmaskarray(array) if np.ma.is_masked(array) else None
    array = np.asarray(array)
    kind = array.dtype.kind
    if kind in "Mm":
        missing = np.isnat(array) if missing is None else missing | np.isnat(array)
        ticks = array.astype(f"{kind}8[us]").view(np.int64)
        if kind == "m":
            return Column(name, "float64", ticks / 1e6, missing, meanings=_DURATIONS)
        return Column(name, "times", ticks, missing, meanings=_MOMENTS)
    if kind in "bf" or kind in "iu" and array.max(initial=0) <= 2**63 - 1:
        real: Kind = "float32" if array.dtype.itemsize <= 4 else "float64"
        stored: Kind = "bool" if kind == "b" else real if kind == "f" else "int64"
        return Column(name, stored, np.ascontiguousarray(array, stored), missing)
    starts = range(0, len(array), _ROWS_AT_ONCE)
    column = _from_values(name, (array[at : at + _ROWS_AT_ONCE].tolist() for at in starts))
    column.missing = missing
    return column


def _from_series(name: str, native: Any) -> Column:
    import narwhals as nw

    series = nw.from_native(native, series_only=True)
    dtype = series.dtype
    if dtype == nw.Datetime:
        missing = series.is_null().to_numpy()

        def ticks(times: Any) -> NDArray[np.int64]:
            return np.asarray(times.to_numpy()).astype("M8[us]").view(np.int64)

        local = ticks(series.dt.replace_time_zone(None))
        if getattr(dtype, "time_zone", None) is None:
            return Column(name, "times", local, missing, meanings=_MOMENTS)
        utc = ticks(series.dt.convert_time_zone("UTC").dt.replace_time_zone(None))
        offsets = ((local - utc) // 10**6).astype(np.int32)
        return Column(name, "times", utc, missing, utc_offsets=offsets, meanings=_MOMENTS)
    if dtype == nw.Boolean or dtype.is_float() or dtype.is_integer() and dtype != nw.Int128:
        filled = series.fill_null(False if dtype == nw.Boolean else 0)
        column = _from_array(name, filled.to_numpy())
        column.missing = series.is_null().to_numpy()
        return column
    starts = range(0, len(series), _ROWS_AT_ONCE)
    return _from_values(name, (series[at : at + _ROWS_AT_ONCE].to_list() for at in starts))


def column_of(name: str, values: Any) -> Column:
    """A column that cannot be read says why, so that only a call which needs it fails."""
    try:
        if hasattr(values, "detach"):
            values = values.detach().cpu().numpy()  # A tensor of PyTorch's.
        if isinstance(values, list | tuple | range):
            if set(map(type, values)) in ({int}, {float}, {bool}) and (
                (array := np.asarray(values)).dtype.kind != "f" or type(values[0]) is float
            ):
                return _from_array(name, array)
            return _from_values(name, iter([list(values)] if values else []))
        if isinstance(getattr(values, "dtype", None), np.dtype):
            return _from_array(name, np.asanyarray(values))
        if hasattr(values, "to_series"):
            values = values.to_series()  # An index of pandas'.
        if not hasattr(values, "__len__") or isinstance(values, str | bytes | dict | set):
            raise TypeError(f"it must list a value for each row, not be a {type(values).__name__}")
        import narwhals as nw

        if nw.dependencies.is_into_series(values):
            return _from_series(name, values)
        listed = values.to_pylist() if hasattr(values, "to_pylist") else list(values)
        return column_of(name, listed)
    except UnicodeError:
        return Column(name, "unreadable", cause="it holds text that is not valid Unicode")
    except (TypeError, ValueError, NotImplementedError, OverflowError) as error:
        return Column(name, "unreadable", cause=str(error))
