"""One run of a result folder: its record, its settings and its tensors."""

from __future__ import annotations

import json
import pathlib
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

from safetensors import safe_open

from ._arrays import Weights
from ._columns import text_of
from ._tables import is_pandas

_FORMAT_VERSION = 1


def _comparable(value: Any) -> Any:
    """The same for a record's value, a cell of results.csv, and what a person would type."""
    text = json.dumps(value) if isinstance(value, list | tuple | bool) else text_of(value)
    try:
        return float(text)
    except ValueError:
        is_json = text.startswith("[") or text in ("True", "False")
        return text.replace(" ", "").lower() if is_json else text


def _records(folder: pathlib.Path) -> Iterator[dict[str, Any]]:
    with (folder / "runs.jsonl").open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.endswith(b"\n"):
                return  # A sweep was stopped while it wrote this line.
            try:
                yield json.loads(line)
            except ValueError:
                raise ValueError(f"line {number} of runs.jsonl is damaged") from None


def _is_run(record: Mapping[str, Any], run: Any) -> bool:
    if isinstance(run, str):
        return record.get("weights") == run
    place = record["run"]
    keys = [key for key in place if key in run] if is_pandas(run) else run
    if unknown := [key for key in keys if key not in place]:
        raise ValueError(f"its runs have no {unknown[0]!r}; they have {', '.join(place)}")
    return all(_comparable(run[key]) == _comparable(place[key]) for key in keys)


def _record_of(folder: pathlib.Path, run: Any) -> dict[str, Any]:
    if not isinstance(run, str | Mapping) and not (is_pandas(run) and run.ndim == 1):
        raise ValueError("run takes a dictionary, one row of the sweep's table, or a label")
    found: dict[str, Any] = {}
    count, example = 0, None
    for record in _records(folder):
        example = example or record["run"]
        if _is_run(record, run):
            found, count = found or record, count + 1
    if example is None:
        raise ValueError("it has no finished run")
    if count != 1:
        fitting = f"{count} of its runs fit" if count else "none of its runs fits"
        raise ValueError(f"{fitting}; name one, as in run={found.get('run', example)}")
    return found


class StoredRun:
    def __init__(self, folder: pathlib.Path, run: Any) -> None:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        if manifest["format_version"] > _FORMAT_VERSION:
            raise ValueError("a later release of tacit wrote this folder")
        self.folder, self.study = folder, manifest["study"]
        self.record = _record_of(folder, {} if run is None else run)
        # A point of a grid has its own values.
        own = {key: value for key, value in self.record["run"].items() if value is not None}
        self.settings: dict[str, Any] = {**self.study["settings"], **own}

    def tensors(self) -> Weights:
        """By their names after the run's label."""
        label = self.record["weights"]
        for path in sorted(self.folder.glob("weights/*.safetensors")):
            with safe_open(path, "np") as file:
                keys = [key for key in file.offset_keys() if key.rpartition("/")[0] == label]
                tensors = {key.rpartition("/")[2]: file.get_tensor(key) for key in keys}
            if not tensors:
                continue
            checksum = f"{zlib.crc32(b''.join(one.tobytes() for one in tensors.values())):08x}"
            if self.record.get("weights_crc32", checksum) != checksum:
                raise ValueError(f"the weights of {label} in weights/{path.name} were altered")
            return tensors
        raise ValueError(f"the weights of {label} are not in weights/; run its sweep to the end")
