"""Topic `limitrange`. On a resize the LimitRange is younger than the pod, so the pod may already break it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from .amounts import all_containers, declared, pod_total
from .api import Json
from .draw import (
    ANY,
    BOUNDED,
    COMPUTE,
    EQUAL,
    NONE,
    SECTIONS,
    Case,
    Draw,
    editable,
    manifest,
    scenario,
    use_runtime_class,
)

SPARSE = ("none", "none", "request", "limit", "below")
DEFAULTS = ("defaultRequest", "default")
BOUNDS = ("min", "max")


def limit_range(*items: Json, name: str = "limits") -> Json:
    return manifest("LimitRange", name, spec={"limits": list(items)})


def ordered_item(draw: Draw, fields: Sequence[str], resources: Sequence[str]) -> Json:
    """A Container item with min <= defaultRequest <= default <= max, unrelated to any pod."""
    item: Json = {"type": "Container"}
    for resource in resources:
        ladder = zip(
            ("min", "defaultRequest", "default", "max"), sorted(draw.size(resource) for _ in range(4)), strict=True
        )
        for name, value in ladder:
            if name in fields:
                item.setdefault(name, {})[resource] = draw.spell(resource, value)
    return item


def aimed_item(draw: Draw, pod: Json, limit_type: str, fields: Sequence[str], resources: Sequence[str]) -> Json:
    """An item whose bounds lie at or near the extremes of `pod`."""
    item: Json = {"type": limit_type}
    for resource in resources:
        pairs = [[pod_total(pod, section, resource) for section in SECTIONS]]
        if limit_type == "Container":
            pairs = [
                [declared(c, section, resource) or Fraction(0) for section in SECTIONS] for c in all_containers(pod)
            ]
        values = [value for pair in pairs for value in pair if value] or [draw.size(resource)]
        for name, edge, safe_side in (("min", min(values), -1), ("max", max(values), +1)):
            if name in fields:
                item.setdefault(name, {})[resource] = draw.spell(resource, draw.near(resource, edge, safe_side))
        if "ratio" in fields:
            steepest = max((limit / request for request, limit in pairs if request), default=Fraction(2))
            ratio = max(round(float(steepest) + draw.choice([0, 0, 0.001, 1, -0.001, -0.5]), 3), 1)
            item.setdefault("maxLimitRequestRatio", {})[resource] = f"{ratio:g}"
    return item


def any_item(draw: Draw, pod: Json, limit_type: str) -> Json:
    return aimed_item(draw, pod, limit_type, draw.some([*BOUNDS, "ratio"]), draw.some(COMPUTE))


@scenario("limitrange", 32)
def create_defaults(draw: Draw) -> Case:
    resources = draw.choice([COMPUTE, COMPUTE, ["cpu"], ["memory"], [*COMPUTE, "ephemeral-storage"]])
    return Case(
        draw.pod(draw.choice([SPARSE, NONE])), [limit_range(ordered_item(draw, draw.some(DEFAULTS), resources))]
    )


@scenario("limitrange", 28)
def create_implied_defaults(draw: Draw) -> Case:
    fields = draw.some(BOUNDS) + draw.choice([[], [], ["default"], ["defaultRequest"], list(DEFAULTS)])
    pod = draw.pod(draw.choice([NONE, ("none", "none", *SPARSE)]))
    return Case(pod, [limit_range(ordered_item(draw, fields, draw.choice([COMPUTE, draw.some(COMPUTE)])))])


@scenario("limitrange", 32)
def create_container_bounds(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([BOUNDED, ANY]))
    if draw.chance(0.15):
        draw.fill(pod["spec"]["containers"][0], draw.choice(COMPUTE), draw.choice(["request", "equal"]), Fraction(0))
    return Case(pod, [limit_range(any_item(draw, pod, "Container"))])


@scenario("limitrange", 28)
def create_pod_bounds(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([BOUNDED, BOUNDED, ANY, SPARSE]))
    items = [any_item(draw, pod, "Pod")]
    if draw.chance(0.2):
        items.append(ordered_item(draw, DEFAULTS, COMPUTE))
    context = [use_runtime_class(pod, "kata")] if draw.chance(0.15) else []
    return Case(pod, [limit_range(*items), *context])


@scenario("limitrange", 16)
def create_pod_level(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([NONE, ANY]))
    draw.add_pod_level(pod, BOUNDED)
    item = any_item(draw, pod, "Pod") if draw.chance(0.6) else ordered_item(draw, draw.some(DEFAULTS), COMPUTE)
    return Case(pod, [limit_range(item)])


@scenario("limitrange", 12)
def create_two_ranges(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([SPARSE, BOUNDED]))
    first, second = draw.sample(COMPUTE, 2)
    other = draw.choice([ordered_item(draw, draw.some([*DEFAULTS, "max"]), [second]), any_item(draw, pod, "Pod")])
    return Case(
        pod, [limit_range(ordered_item(draw, DEFAULTS, [first]), name="base"), limit_range(other, name="extra")]
    )


@scenario("limitrange", 40)
def resize_bounds(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, BOUNDED]))
    wanted = draw.scaled(pod)
    items = [
        any_item(draw, wanted, limit_type)
        for limit_type in draw.choice([["Container"], ["Pod"]] * 3 + [["Container", "Pod"]])
    ]
    return draw.resize(pod, wanted, *(limit_range(item, name=item["type"].lower()) for item in items))


@scenario("limitrange", 18)
def resize_defaults(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([ANY, ANY, SPARSE, NONE]))
    wanted = draw.scaled(pod) if draw.chance(0.8) else editable(pod)
    if draw.chance(0.25):
        wanted["spec"]["containers"][0]["resources"].pop("limits", None)
    return draw.resize(pod, wanted, limit_range(ordered_item(draw, draw.some(DEFAULTS), draw.some(COMPUTE))))
