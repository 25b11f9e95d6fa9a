"""The model file: arrays and one versioned JSON document in an `.npz` archive, with no pickle."""

import dataclasses
import importlib
import json
import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from softmeans.io.folder import StrPath, output_folder
from softmeans.models.catalog import STORABLE

FORMAT = "softmeans-model"
VERSION = 1
MAX_BYTES = 4 * 2**30


def save(model: Any, path: StrPath, *, force: bool = False) -> None:
    """Write a fitted pipeline or estimator to a file that later releases can read.

    Parameters
    ----------
    model : FuzzyPipeline or estimator
        It may hold only the built-in extractors, parts and treatments. Pickle takes any other.
    path : str or path-like
        The file, usually ending in ``.npz``.
    force : bool, default=False
        Whether to replace a file that is there.
    """
    arrays: dict[str, Any] = {}
    document = {"format": FORMAT, "version": VERSION, "model": _encode(model, "model", arrays)}
    arrays["model.json"] = np.frombuffer(json.dumps(document, indent=1).encode(), dtype=np.uint8)
    path = Path(path)
    with (
        output_folder(path.parent, force=force) as folder,
        (folder / path.name).open("wb") as file,
    ):
        np.savez_compressed(file, **arrays)


def load(path: StrPath) -> Any:
    """Read a model that `save` wrote. No code from the file runs, so it need not be trusted.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    FuzzyPipeline or estimator
        Fitted, as it was saved.
    """
    with open(path, "rb") as file:
        try:
            arrays = _read_arrays(file)
            document = json.loads(arrays["model.json"].tobytes())
            if document["format"] != FORMAT:
                raise ValueError("it is of another format")
            version = document["version"]
            if version == VERSION:
                return _decode(document["model"], arrays)
            if not version > VERSION:
                raise ValueError(f"there is no version {version}")
        except Exception as error:  # Damage can surface anywhere, as any kind of error.
            detail = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise ValueError(
                f"{path} is damaged or not a softmeans model ({detail}). "
                "Use the model.npz of a finished run."
            ) from error
    raise ValueError(
        f"{path} is a model of version {version}, newer than this softmeans reads ({VERSION}). "
        "Upgrade: pip install --upgrade softmeans"
    )


def _read_arrays(file: Any) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES >> 30} GiB")
    file.seek(0)
    with np.load(file, allow_pickle=False) as arrays:
        return dict(arrays)


def _storable(name: str) -> type | None:
    if name in STORABLE:
        return getattr(importlib.import_module(STORABLE[name]), name)
    return importlib.import_module("softmeans.parts").BUILT_IN.get(name)


def _is_storable(value: Any) -> bool:
    return type(value) is _storable(type(value).__name__)  # Not a subclass, nor a namesake.


def _encode(value: Any, place: str, arrays: dict[str, np.ndarray]) -> Any:
    """Return `value` as JSON. Its arrays go to `arrays`, named after their `place`."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.random.RandomState | np.random.Generator):
        return None  # Its state has moved on since the fit, which the file holds anyway.
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        return [_encode(item, f"{place}.{index}", arrays) for index, item in enumerate(value)]
    if isinstance(value, Mapping):
        return {"items": _encode(list(value.items()), place, arrays)}
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.hasobject:
            return {"objects": _encode(array.tolist(), place, arrays)}
        arrays[place] = array
        return {"array": place}
    return _encode_object(value, place, arrays)


def _encode_object(value: Any, place: str, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    name = type(value).__name__
    if not _is_storable(value):
        raise ValueError(
            f"Cannot save {getattr(value, '__name__', name)} (at {place}): a model file holds only "
            "softmeans' own extractors, parts and treatments. Use pickle for this model."
        )

    def encode_each(entries: Mapping[str, Any], within: str) -> dict[str, Any]:
        return {key: _encode(item, f"{within}.{key}", arrays) for key, item in entries.items()}

    if dataclasses.is_dataclass(value) and not hasattr(value, "get_params"):
        params = {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
        return {"class": name, "params": encode_each(params, place)}
    check_is_fitted(value)
    node = {"class": name, "params": encode_each(value.get_params(deep=False), place)}
    if hasattr(value, "export_state"):
        node["state"] = encode_each(value.export_state(), f"{place}.state")
    return node


def _decode(node: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    match node:
        case list():
            return [_decode(item, arrays) for item in node]
        case {"float": text}:
            return float(text)
        case {"items": items}:
            return dict(_decode(items, arrays))
        case {"objects": items}:
            return np.array(_decode(items, arrays), dtype=object)
        case {"array": place}:
            return arrays[place]
        case {"class": name, "params": params}:
            if (kind := _storable(name)) is None:
                raise ValueError(f"it names {name!r}, which this release does not have")
            value = kind(**{key: _decode(item, arrays) for key, item in params.items()})
            if hasattr(value, "import_state"):
                value.import_state({key: _decode(v, arrays) for key, v in node["state"].items()})
            return value
        case dict():
            raise ValueError(f"unknown entry with the keys {sorted(node)}")
    return node
