"""Seeded small clusters, each with like pods to place or with a resize that may crowd a pod out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from admission import patches
from admission.amounts import MI, amount, pod_total, smallest_step
from admission.api import Json
from admission.draw import (
    ANY,
    BOUNDED,
    COMPUTE,
    GPU,
    OVERHEADS,
    Draw,
    editable,
    manifest,
    put,
    running_status,
    use_runtime_class,
)

from . import steering
from .steering import HOST, NAMESPACES, ZONE


@dataclass
class Question:
    nodes: list[Json]
    pod: Json  # to place
    replicas: int
    bound: list[Json] = field(default_factory=list)
    context: list[Json] = field(default_factory=list)  # shared between questions
    resize: Json | None = None  # a strategic patch to the first bound pod
    resized_status: Json | None = None  # what its kubelet then reports


def generate(seed: int, count: int) -> list[tuple[str, Question]]:
    draw = Draw(seed)
    names = draw.choices(list(SCENARIOS), [weight for _, weight in SCENARIOS.values()], k=count)
    return [(f"{name}/{seed}-{number}", SCENARIOS[name][0](draw)) for number, name in enumerate(names)]


def _node(place: int, **allocatable: object) -> Json:
    name, sizes = f"node-{place}", {"cpu": "64", "memory": "256Gi", "ephemeral-storage": "100Gi", "pods": 110}
    node = manifest("Node", name, spec={}, status={"capacity": sizes | allocatable, "allocatable": sizes | allocatable})
    node["metadata"]["labels"] = {HOST: name}
    return node


def _named(pod: Json, name: str, app: str = "web", namespace: str = NAMESPACES[0]) -> Json:
    return pod | {"metadata": {"name": name, "namespace": namespace, "labels": {"app": app}}}


def _plain() -> Json:
    return manifest("Pod", "web", spec={"containers": [{"name": "app", "image": "app:1"}]})


def _running(pod: Json, node: Json) -> Json:
    pod["spec"]["nodeName"] = node["metadata"]["name"]
    return pod | {"status": running_status(pod)}


def _sized(draw: Draw, context: list[Json]) -> Json:
    """With init containers and sidecars, and at times overhead, pod-level resources, a disk or a GPU."""
    pod = draw.pod(draw.choice([ANY, BOUNDED]))
    if draw.chance(0.25):
        draw.add_pod_level(pod)
    if draw.chance(0.25):
        context.append(use_runtime_class(pod, draw.choice(sorted(OVERHEADS))))
    if draw.chance(0.15):
        put(draw.choice(pod["spec"]["containers"]), "requests", "ephemeral-storage", f"{draw.randint(10, 60)}Gi")
    if draw.chance(0.1):
        put(draw.choice(pod["spec"]["containers"]), "limits", GPU, draw.randint(1, 2))
    return pod


def _takes(pod: Json, resource: str) -> Fraction:
    overhead = OVERHEADS.get(pod["spec"].get("runtimeClassName"), {}).get(resource, 0)
    return pod_total(pod, "requests", resource) + amount(overhead)


def _fit_tightly(draw: Draw, node: Json, pods: list[Json]) -> None:
    """Leaves one resource just enough for the pods, or one step less."""
    resource = draw.choice(COMPUTE)
    room = sum((_takes(pod, resource) for pod in pods), Fraction(0)) - draw.choice([0, 1]) * smallest_step(resource)
    node["status"]["allocatable"][resource] = draw.spell(resource, max(room, smallest_step(resource)))


def _pending(reason: str) -> Json:
    return {"conditions": [{"type": "PodResizePending", "status": "True", "reason": reason}]}


def resources(draw: Draw) -> Question:
    question = Question([], {}, draw.randint(3, 9))
    question.pod = _named(_sized(draw, question.context), "web")
    for place in range(draw.randint(1, 3)):
        node = _node(place, pods=draw.choice([110, 110, 110, 1, 2, 4]), **{GPU: draw.choice([0, 2, 4, 8])})
        pods = [_named(_sized(draw, question.context), f"old-{place}-{n}", "old") for n in range(draw.randint(0, 2))]
        _fit_tightly(draw, node, pods + [question.pod] * draw.randint(1, 3))
        question.nodes.append(node)
        for pod in (_running(pod, node) for pod in pods):
            if draw.chance(0.15):
                pod["status"] = {"phase": draw.choice(["Succeeded", "Failed"])}
            question.bound.append(pod)
    return question


def mid_resize(draw: Draw) -> Question:
    """A neighbour's desired, allocated and actual sizes differ."""
    node, actual = _node(0), _named(draw.pod(BOUNDED), "old", "old")
    allocated = draw.choice([actual, draw.scaled(actual)])
    desired = draw.scaled(allocated)
    pod, status = _running(desired, node), running_status(actual)
    for key in ("initContainerStatuses", "containerStatuses"):
        for own, other in zip(status[key], running_status(allocated)[key], strict=True):
            own["allocatedResources"] = other["allocatedResources"]
    pod["status"] = status | draw.choice([{}, _pending("Deferred"), _pending("Infeasible")])
    wanted = _named(_plain(), "web")
    put(wanted["spec"]["containers"][0], "requests", "cpu", "100m")
    put(wanted["spec"]["containers"][0], "requests", "memory", str(64 * MI))
    _fit_tightly(draw, node, [draw.choice([actual, allocated, desired]), *[wanted] * draw.randint(1, 3)])
    return Question([node], wanted, 6, [pod])


def resize(draw: Draw) -> Question:
    node, context = _node(0), list[Json]()
    pod = _named(draw.pod(BOUNDED), "old", "old")
    if draw.chance(0.25):
        context.append(use_runtime_class(pod, draw.choice(sorted(OVERHEADS))))
    others = [_named(_sized(draw, context), f"other-{n}", "old") for n in range(draw.randint(0, 2))]
    waiting, wanted = _named(draw.pod(BOUNDED), "web"), draw.scaled(pod, draw.choice([Fraction(2), Fraction(3), None]))
    _fit_tightly(draw, node, [draw.choice([pod, wanted, wanted]), *others, waiting])
    patch = patches.make("strategic", editable(pod), wanted)
    assert isinstance(patch, dict)
    is_infeasible = any(_takes(wanted, it) > amount(node["status"]["allocatable"][it]) for it in COMPUTE)
    bound = [_running(it, node) for it in [pod, *others]]
    return Question([node], waiting, 1, bound, context, patch, _pending("Infeasible") if is_infeasible else None)


def _steered(*aspects: Callable[[Draw, list[Json], Json, list[Json]], None]) -> Callable[[Draw], Question]:
    """Pods that ask for no resource, on nodes that hold a few each, so that a count tells which nodes they may use."""

    def build(draw: Draw) -> Question:
        nodes = [_node(place, pods=draw.randint(1, 5)) for place in range(draw.randint(2, 5))]
        zones = draw.choice(["ab", "abc", "abc"])
        for node in nodes:
            if draw.chance(0.92):
                node["metadata"]["labels"][ZONE] = draw.choice(zones)
        pod, bound = _named(_plain(), "web"), []
        for number in range(draw.randint(0, 4)):
            app, namespace = draw.choice(["web", "web", "api"]), draw.choices(NAMESPACES, [4, 1])[0]
            other = _running(_named(_plain(), f"old-{number}", app, namespace), draw.choice(nodes))
            if draw.chance(0.1):
                other["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
            bound.append(other)
        for it in [pod, *bound]:
            it["metadata"]["labels"]["track"] = draw.choice(["stable", "stable", "canary"])
        for aspect in aspects:
            aspect(draw, nodes, pod, bound)
        return Question(nodes, pod, 12, bound)

    return build


SCENARIOS: dict[str, tuple[Callable[[Draw], Question], int]] = {
    "resources": (resources, 4),
    "mid-resize": (mid_resize, 2),
    "resize": (resize, 2),
    "affinity": (_steered(steering.affinity), 2),
    "taints": (_steered(steering.taints), 2),
    "host-ports": (_steered(steering.host_ports), 1),
    "anti-affinity": (_steered(steering.anti_affinity), 2),
    "spread": (_steered(steering.spread), 3),
    "spread-with-affinity": (_steered(steering.spread, steering.affinity), 2),
    "spread-with-taints": (_steered(steering.spread, steering.taints), 1),
    "spread-with-anti-affinity": (_steered(steering.spread, steering.anti_affinity), 1),
}
