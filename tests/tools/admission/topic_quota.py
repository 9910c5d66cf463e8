"""Topic `quota`. No controller runs, so each scenario writes the quota's status itself."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from .amounts import amount, pod_total, spellings
from .api import Json
from .draw import (
    ANY,
    BOUNDED,
    COMPUTE,
    EQUAL,
    GPU,
    NONE,
    OVERHEADS,
    SECTIONS,
    Case,
    Draw,
    manifest,
    put,
    running_status,
    scenario,
    use_runtime_class,
)
from .topic_limitrange import DEFAULTS, limit_range, ordered_item

COMPUTE_KEYS = ["requests.cpu", "requests.memory", "limits.cpu", "limits.memory", "cpu", "memory"]
COUNT_KEYS = ["pods", "count/pods"]
PRIORITIES = {"high": 1000, "low": 10}
STACKED_INITS = ["proxy", "migrate", "logs", "warm"]


def split(key: str) -> tuple[str, str]:
    section, _, resource = key.partition(".")
    return (section, resource) if section in SECTIONS else ("requests", key)


def usage(pod: Json | None, key: str) -> Fraction:
    if pod is None or key in COUNT_KEYS:
        return Fraction(pod is not None)
    section, resource = split(key)
    total = pod_total(pod, section, resource)
    overhead = OVERHEADS[pod["spec"].get("runtimeClassName", "runc")].get(resource, 0)
    return total + amount(overhead) if total or section == "requests" else total


def quota(
    draw: Draw,
    keys: Sequence[str],
    old: Json | None,
    new: Json,
    *,
    name: str = "compute",
    neighbour: Json | None = None,
    overdrawn: bool = False,
) -> Json:
    """A quota that has charged `old` and has, for one or two keys, about the room that `new` needs."""
    tight = draw.some(keys)
    hard, used = {}, {}
    for key in keys:
        resource = split(key)[1]
        unit = draw.size(resource) if resource in COMPUTE else usage(new, key)
        others = usage(neighbour, key) if neighbour else unit * draw.choice([0, 1, 3])
        before, after = others + usage(old, key), others + usage(new, key)
        ceiling = draw.near(resource, after, +1) if key in tight else 2 * max(before, after, unit)
        hard[key] = draw.spell(resource, before / 2 if overdrawn and key in tight else ceiling)
        used[key] = spellings(resource, before)[0]
    return manifest("ResourceQuota", name, spec={"hard": hard}, status={"hard": hard, "used": used})


def compute_keys(draw: Draw) -> list[str]:
    return draw.choice([COMPUTE_KEYS[:4], draw.some(COMPUTE_KEYS, 3), draw.some(COMPUTE_KEYS)])


def scoped_quota(draw: Draw, pods: Sequence[Json]) -> list[Json]:
    """Marks `pods` (the new one last) so that they may or may not match; returns the quota and what it refers to."""
    scope = draw.choice(
        ["BestEffort", "NotBestEffort", "Terminating", "NotTerminating", "CrossNamespacePodAffinity"]
        + ["PriorityClass"] * 3
    )
    marks: Json = {}
    context = []
    if "Terminating" in scope and draw.chance(0.5):
        marks["activeDeadlineSeconds"] = 600
    if scope == "CrossNamespacePodAffinity" and draw.chance(0.7):
        reaches: list[Json] = [{"namespaces": ["other"]}, {"namespaceSelector": {}}, {}]
        term = {"topologyKey": "kubernetes.io/hostname"} | draw.choice(reaches)
        marks["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    if scope == "PriorityClass" and draw.chance(0.75):
        name = marks["priorityClassName"] = draw.choice(list(PRIORITIES))
        context.append(manifest("PriorityClass", name, "scheduling.k8s.io/v1", value=PRIORITIES[name]))
    for pod in pods:
        pod["spec"].update(marks)

    keys = ["pods"] if scope == "BestEffort" else draw.some([*COMPUTE_KEYS, "pods"])
    scoped = quota(draw, keys, pods[0] if len(pods) > 1 else None, pods[-1], name="scoped", overdrawn=draw.chance(0.6))
    operator = draw.choice(["In", "In", "NotIn", "Exists", "DoesNotExist"]) if scope == "PriorityClass" else "Exists"
    if operator == "Exists" and draw.chance(0.7):
        scoped["spec"]["scopes"] = [scope]
    else:
        values = {"values": draw.some(list(PRIORITIES))} if operator.endswith("In") else {}
        scoped["spec"]["scopeSelector"] = {"matchExpressions": [{"scopeName": scope, "operator": operator, **values}]}
    if scope == "PriorityClass" and draw.chance(0.25):
        scoped["spec"].setdefault("scopes", []).append(draw.choice(["Terminating", "NotTerminating"]))
    return [scoped, *context]


@scenario("quota", 22)
def create_headroom(draw: Draw) -> Case:
    pod = draw.pod(BOUNDED)
    keys = compute_keys(draw) + draw.choice([[], [], ["pods"], ["count/pods"]])
    if draw.chance(0.7):
        return Case(pod, [quota(draw, keys, None, pod)])
    neighbour = draw.pod(BOUNDED, apps=1, inits=[]) | {"metadata": {"name": "neighbour"}}
    return Case(pod, [neighbour, quota(draw, keys, None, pod, neighbour=neighbour)])


@scenario("quota", 18)
def create_must_specify(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([ANY, ANY, NONE]))
    hard = {key: "64" if key.endswith("cpu") else "128Gi" for key in compute_keys(draw)}
    status = {"hard": hard, "used": dict.fromkeys(hard, "0")}
    context = [manifest("ResourceQuota", "compute", spec={"hard": hard}, status=status)]
    if draw.chance(0.6):
        defaults = ordered_item(draw, draw.some(DEFAULTS), draw.choice([COMPUTE, COMPUTE, ["memory"]]))
        context.append(limit_range(defaults))
    return Case(pod, context)


@scenario("quota", 24)
def create_init_and_overhead(draw: Draw) -> Case:
    pod = draw.pod(BOUNDED, inits=draw.sample(STACKED_INITS, draw.randint(1, 4)))
    context = [use_runtime_class(pod, draw.choice(["kata", "gvisor"]))] if draw.chance(0.4) else []
    return Case(pod, [quota(draw, compute_keys(draw), None, pod), *context])


@scenario("quota", 12)
def create_other_resources(draw: Draw) -> Case:
    pod = draw.pod(BOUNDED)
    resource, value, keys = draw.choice([
        (GPU, "2", [f"requests.{GPU}", f"limits.{GPU}"]),
        ("hugepages-2Mi", "64Mi", ["hugepages-2Mi", "requests.hugepages-2Mi"]),
        ("ephemeral-storage", "1Gi", ["ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage"]),
    ])  # fmt: skip
    for container in draw.some(pod["spec"]["containers"]):
        put(container, "limits", resource, value)
    return Case(pod, [quota(draw, draw.some(keys), None, pod)])


@scenario("quota", 16)
def create_pod_level(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([NONE, ANY, BOUNDED]))
    draw.add_pod_level(pod, draw.choice([BOUNDED, ANY]))
    context = [use_runtime_class(pod, "kata")] if draw.chance(0.2) else []
    return Case(pod, [quota(draw, compute_keys(draw), None, pod), *context])


@scenario("quota", 30)
def create_scopes(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([BOUNDED, BOUNDED, NONE]), inits=[])
    return Case(pod, scoped_quota(draw, [pod]))


@scenario("quota", 6)
def create_two_quotas(draw: Draw) -> Case:
    pod = draw.pod(BOUNDED)
    return Case(pod, [quota(draw, compute_keys(draw), None, pod), quota(draw, COUNT_KEYS, None, pod, name="counts")])


@scenario("quota", 38)
def resize_headroom(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, BOUNDED]), inits=draw.sample(STACKED_INITS, draw.choice([0, 0, 1, 2])))
    context = [use_runtime_class(pod, "kata")] if draw.chance(0.15) else []
    wanted = draw.scaled(pod)
    return draw.resize(pod, wanted, quota(draw, COMPUTE_KEYS[:4] + draw.choice([[], ["pods"]]), pod, wanted), *context)


@scenario("quota", 16)
def resize_already_over(draw: Draw) -> Case:
    pod = draw.pod(EQUAL)
    wanted = draw.scaled(pod, draw.choice([Fraction(1, 2), Fraction(2)]))
    return draw.resize(pod, wanted, quota(draw, [*compute_keys(draw), "pods"], pod, wanted, overdrawn=True))


@scenario("quota", 10)
def resize_must_specify(draw: Draw) -> Case:
    pod = draw.pod(("below", "below", "request"))
    wanted = draw.scaled(pod)
    return draw.resize(pod, wanted, quota(draw, compute_keys(draw), pod, wanted))


@scenario("quota", 28)
def resize_while_resizing(draw: Draw) -> Case:
    """The status still shows the size before an earlier resize, up or down."""
    actual = draw.pod(draw.choice([EQUAL, ("below",)]), inits=draw.choice([[], [], ["proxy"]]))
    state = draw.choice(["shrinking", "shrinking", "growing", "Deferred", "Infeasible"])
    pod = draw.scaled(actual, Fraction(1, 2) if state == "shrinking" else Fraction(2))
    wanted = draw.scaled(pod)
    charged = actual if state in ("shrinking", "Infeasible") else pod
    case = draw.resize(pod, wanted, quota(draw, COMPUTE_KEYS[:4], charged, wanted, overdrawn=draw.chance(0.3)))
    case.status = running_status(actual)
    if state in ("Deferred", "Infeasible"):
        case.status["conditions"] = [{"type": "PodResizePending", "status": "True", "reason": state}]
        return case
    case.status["conditions"] = [{"type": "PodResizeInProgress", "status": "True"}]
    for key in ("initContainerStatuses", "containerStatuses"):
        for report, accepted in zip(case.status[key], running_status(pod)[key], strict=True):
            report["allocatedResources"] = accepted["allocatedResources"]
    return case


@scenario("quota", 14)
def resize_scopes(draw: Draw) -> Case:
    pod = draw.pod(EQUAL, inits=[])
    wanted = draw.scaled(pod, Fraction(2))
    return draw.resize(pod, wanted, *scoped_quota(draw, [pod, wanted]))
