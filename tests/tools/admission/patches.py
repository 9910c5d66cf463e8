"""Turns a pair of pods into a patch of each of the three types."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .api import Json

MERGED_BY_NAME = ("containers", "initContainers")


def make(patch_type: str, old: Json, new: Json) -> Json | list[Json]:
    if patch_type == "json":
        return list(_operations("", old, new))
    return _merge(old, new, strategic=patch_type == "strategic")


def _merge(old: Json, new: Json, strategic: bool) -> Json:
    patch: Json = {key: None for key in old if key not in new}
    for key, value in new.items():
        before = old.get(key)
        if value == before:
            continue
        if isinstance(value, dict) and isinstance(before, dict):
            patch[key] = _merge(before, value, strategic)
        elif strategic and key in MERGED_BY_NAME and before:
            patch.update(_merge_by_name(key, before, value))
        else:
            patch[key] = value
    return patch


def _merge_by_name(key: str, old: list[Json], new: list[Json]) -> Json:
    before = {item["name"]: item for item in old}
    names = [item["name"] for item in new]
    items = [
        {"name": item["name"], **_merge(before.get(item["name"], {}), item, strategic=True)}
        for item in new
        if item != before.get(item["name"])
    ]
    items += [{"name": name, "$patch": "delete"} for name in before if name not in names]
    patch: Json = {key: items} if items else {}
    if names != list(before) and set(names) == set(before):
        patch[f"$setElementOrder/{key}"] = [{"name": name} for name in names]
    return patch


def _operations(path: str, old: Any, new: Any) -> Iterator[Json]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            child = f"{path}/{key.replace('~', '~0').replace('/', '~1')}"
            if key not in new:
                yield {"op": "remove", "path": child}
            elif key not in old:
                yield {"op": "add", "path": child, "value": new[key]}
            else:
                yield from _operations(child, old[key], new[key])
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from _operations(f"{path}/{index}", before, after)
    elif old != new:
        yield {"op": "replace", "path": path, "value": new}
