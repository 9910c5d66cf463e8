"""Seeded changes to a namespace's workloads, under a quota that is aimed at the edge of what their rollouts take."""

from __future__ import annotations

import math
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction

from admission.amounts import Spelling, pod_total, smallest_step
from admission.api import Json
from admission.draw import BOUNDED, COMPUTE, SECTIONS, Draw, manifest

# A DaemonSet of n pods selects the label `among-n`, which the first n nodes have.
NODES = [
    manifest("Node", f"node-{place}")
    | {"metadata": {"name": f"node-{place}", "labels": {f"among-{count}": "yes" for count in range(place, 6)}}}
    for place in range(1, 6)
]
AMOUNTS: list[int | str] = [0, 0, 1, 1, 2, 3, "10%", "25%", "34%", "50%", "100%"]
KEYS = ["requests.cpu", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory", "pods"]
SCENARIOS = {"image": 3, "resize": 5, "resize-and-scale": 2, "two-workloads": 2, "over-quota": 1}
SAME_SIZE = ("image", "over-quota")


@dataclass
class Change:
    id: str
    quota: Json
    old: list[Json]
    new: list[Json]


def replicas(workload: Json) -> int:
    if workload["kind"] == "DaemonSet":
        return int(next(iter(workload["spec"]["template"]["spec"]["nodeSelector"])).removeprefix("among-"))
    return int(workload["spec"]["replicas"])


def surge(workload: Json) -> int:
    """Its maxSurge in pods."""
    strategy = workload["spec"].get("strategy") or workload["spec"].get("updateStrategy") or {}
    amount = strategy.get("rollingUpdate", {}).get("maxSurge", "25%" if workload["kind"] == "Deployment" else 0)
    return amount if isinstance(amount, int) else math.ceil(Fraction(amount[:-1]) * replicas(workload) / 100)


def generate(seed: int, count: int) -> list[Change]:
    draw = Draw(seed)
    return [_change(draw, f"{seed}-{number}") for number in range(count)]


def _change(draw: Draw, serial: str) -> Change:
    scenario = draw.choices(list(SCENARIOS), list(SCENARIOS.values()))[0]
    old = [_workload(draw, name) for name in (["web", "api"] if scenario == "two-workloads" else ["web"])]
    new = deepcopy(old)
    for workload in new:
        app = workload["spec"]["template"]["spec"]["containers"][0]
        app["image"] = "app:2"
        if scenario not in SAME_SIZE:
            draw.scale(app, COMPUTE, SECTIONS, draw.choice([Fraction(1, 2), Fraction(1, 2), Fraction(2), Fraction(3)]))
        if scenario == "resize-and-scale" and workload["kind"] != "DaemonSet":
            workload["spec"]["replicas"] = max(1, replicas(workload) + draw.choice([-3, -1, 1, 2, 3]))
    # The recorder tells by `pods` whether the quota's status is up to date.
    hard: Json = {"pods": 100} | {key: _limit(draw, key, old, new) for key in draw.some(KEYS)}
    if scenario == "over-quota":
        key = draw.choice(KEYS)
        hard[key] = draw.spell(key.rpartition(".")[2], _each(old[0], key) * draw.randrange(replicas(old[0])))
    quota = manifest("ResourceQuota", "compute", spec={"hard": hard})
    return Change(f"{scenario}/{old[0]['kind'].lower()}/{serial}", quota, old, new)


def _workload(draw: Draw, name: str) -> Json:
    kind = draw.choice(["Deployment"] * 5 + ["StatefulSet", "DaemonSet"])
    pod = draw.pod(BOUNDED, apps=1, inits=draw.choice([[], [], [], ["proxy"], ["migrate"]]))
    template = {"metadata": {"labels": {"app": name}}, "spec": pod["spec"]}
    spec: Json = {"selector": {"matchLabels": {"app": name}}, "template": template}
    if kind == "DaemonSet":
        pod["spec"]["nodeSelector"] = {f"among-{draw.randint(1, len(NODES))}": "yes"}
        none, some = draw.sample(["maxSurge", "maxUnavailable"], 2)
        spec["updateStrategy"] = {"rollingUpdate": {none: 0, some: draw.choice(AMOUNTS[2:])}}
    elif kind == "StatefulSet":
        spec |= {"replicas": draw.randint(1, 4), "serviceName": name}
    else:
        spec["replicas"] = draw.randint(1, 7)
        if draw.chance(0.05):
            spec["strategy"] = {"type": "Recreate"}
        elif draw.chance(0.75):
            extra = draw.choice(AMOUNTS)
            fewer = draw.choice(AMOUNTS if extra else AMOUNTS[2:])
            spec["strategy"] = {"rollingUpdate": {"maxSurge": extra, "maxUnavailable": fewer}}
    return manifest(kind, name, "apps/v1", spec=spec)


def _each(workload: Json, key: str) -> Fraction:
    section, _, resource = key.rpartition(".")
    return pod_total(workload["spec"]["template"], section, resource) if section else Fraction(1)


def _limit(draw: Draw, key: str, old: list[Json], new: list[Json]) -> Spelling:
    """On or just under what some mix of old and new pods takes, and never too little for the old ones."""
    resource, mix = key.rpartition(".")[2], Fraction(0)
    for before, after in zip(old, new, strict=True):
        extra = draw.randint(0, min(surge(after), replicas(after)))
        olds = draw.choice([extra, extra, replicas(after), draw.randint(extra, replicas(after))])
        mix += olds * _each(before, key) + (replicas(after) + extra - olds) * _each(after, key)
    mix -= draw.choice([0, 0, 0, 1]) * smallest_step(resource)
    return draw.spell(resource, max(mix, sum((replicas(it) * _each(it, key) for it in old), Fraction(0))))
