"""Topic `resize`: the pods/resize subresource with no namespace policy in force."""

from __future__ import annotations

from fractions import Fraction

from .amounts import all_containers
from .draw import (
    ANY,
    BOUNDED,
    COMPUTE,
    EQUAL,
    GPU,
    NONE,
    SECTIONS,
    Case,
    Draw,
    editable,
    manifest,
    policy,
    put,
    resizable,
    scenario,
)

GROW = Fraction(2)
SHRINK = Fraction(1, 2)


@scenario("resize", 30)
def ordinary(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, BOUNDED, ("below", "request")]))
    if draw.chance(0.5):
        draw.add_resize_policies(pod)
    return draw.resize(pod, draw.scaled(pod))


@scenario("resize", 22)
def one_side_only(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, ("below",), BOUNDED]))
    wanted = editable(pod)
    draw.scale(draw.choice(resizable(wanted)), draw.some(COMPUTE), [draw.choice(SECTIONS)])
    return draw.resize(pod, wanted)


@scenario("resize", 30)
def towards_another_class(draw: Draw) -> Case:
    start = draw.choice([EQUAL, NONE, ("below",), ("request",), ("below", "equal")])
    pod = draw.pod(start, inits=draw.choice([[], [], [], ["migrate"], ["proxy"]]))
    wanted = editable(pod)
    goal = draw.choice(["equal", "equal", "below", "zero"])
    for container in resizable(wanted) if draw.chance(0.8) else resizable(wanted)[:1]:
        for resource in draw.choice([COMPUTE, COMPUTE, draw.some(COMPUTE)]):
            if goal == "zero":
                draw.fill(container, resource, "request" if start == ("request",) else "equal", Fraction(0))
            else:
                draw.fill(container, resource, goal)
    return draw.resize(pod, wanted)


@scenario("resize", 26)
def remove_values(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, BOUNDED, ("below", "request")]))
    wanted = editable(pod)
    resources = draw.choice(resizable(wanted))["resources"]
    for section in draw.some(list(resources)):
        if draw.chance(0.3):
            del resources[section]
        else:
            del resources[section][draw.choice(list(resources[section]))]
    return draw.resize(pod, wanted)


@scenario("resize", 22)
def add_values(draw: Draw) -> Case:
    pod = draw.pod(("request", "request", "none"))
    if draw.chance(0.4):
        draw.add_resize_policies(pod)
    wanted = editable(pod)
    container = draw.choice(resizable(wanted))
    for resource in draw.some(COMPUTE):
        draw.fill(container, resource, draw.choice(["request", "limit", "below", "below"]))
    return draw.resize(pod, wanted)


@scenario("resize", 18)
def other_resources(draw: Draw) -> Case:
    pod = draw.pod(BOUNDED, inits=draw.choice([[], ["proxy"]]))
    resource, before, after = draw.choice(
        [("ephemeral-storage", "1Gi", "2Gi"), ("hugepages-2Mi", "64Mi", "128Mi"), (GPU, "1", "2")]
    )
    index = draw.randrange(len(resizable(pod)))
    change = draw.choice(["keep", "keep", "alter", "alter", "add", "remove"])
    if change != "add":
        put(resizable(pod)[index], "limits", resource, before)
    wanted = draw.scaled(pod, GROW)
    for values in resizable(wanted)[index]["resources"].values():
        if change == "remove":
            del values[resource]
        elif change != "keep":
            values[resource] = after
    return draw.resize(pod, wanted)


@scenario("resize", 22)
def init_or_sidecar(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, BOUNDED]), apps=1, inits=draw.sample(["migrate", "proxy"], 2))
    wanted = editable(pod)
    container = draw.choice(wanted["spec"]["initContainers"])
    if draw.chance(0.8):
        draw.scale(container, draw.some(COMPUTE), SECTIONS)
    else:
        container["resizePolicy"] = [policy("cpu", draw.choice(["NotRequired", "RestartContainer"]))]
    return draw.resize(pod, wanted)


@scenario("resize", 22)
def memory_limit_decrease(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, ("below",)]), apps=1, inits=draw.choice([[], ["proxy"]]))
    policies = [
        [policy("memory", "NotRequired")],
        [policy("memory", "RestartContainer")],
        [policy("cpu", "RestartContainer")],
    ]
    if draw.chance(0.75):
        resizable(pod)[0]["resizePolicy"] = draw.choice(policies)
    wanted = editable(pod)
    draw.scale(resizable(wanted)[0], ["memory"], draw.choice([SECTIONS, SECTIONS, ["limits"]]), SHRINK)
    if draw.chance(0.25):
        resizable(wanted)[0]["resizePolicy"] = draw.choice(policies)
    return draw.resize(pod, wanted)


@scenario("resize", 22)
def change_resize_policy(draw: Draw) -> Case:
    pod = draw.pod(BOUNDED)
    pod["spec"]["restartPolicy"] = draw.choice(["Always", "OnFailure", "Never"])
    if pod["spec"]["restartPolicy"] != "Never":
        draw.add_resize_policies(pod)
    wanted = draw.scaled(pod, GROW) if draw.chance(0.7) else editable(pod)
    container = draw.choice(resizable(wanted))
    change = draw.choice(["redraw", "redraw", "remove", "reverse", "reverse", "invalid"])
    if change == "redraw":
        draw.add_resize_policies(wanted)
    elif change == "remove":
        container.pop("resizePolicy", None)
    elif change == "reverse":
        container.get("resizePolicy", []).reverse()
    else:
        container["resizePolicy"] = [
            policy("cpu", "NotRequired"),
            policy(draw.choice(["cpu", "storage"]), "NotRequired"),
        ]
    return draw.resize(pod, wanted)


@scenario("resize", 16)
def kind_of_pod(draw: Draw) -> Case:
    pod = draw.pod(BOUNDED)
    kind = draw.choice(["windows", "windows", "linux", "windows-selector", "mirror", "mirror"])
    if kind == "mirror":
        pod["metadata"]["annotations"] = {"kubernetes.io/config.mirror": "3f9a", "kubernetes.io/config.source": "file"}
    elif kind == "windows-selector":
        pod["spec"]["nodeSelector"] = {"kubernetes.io/os": "windows"}
    else:
        pod["spec"]["os"] = {"name": kind}
    return draw.resize(pod, draw.scaled(pod) if draw.chance(0.85) else editable(pod))


@scenario("resize", 18)
def pod_level(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([NONE, BOUNDED, BOUNDED]))
    had_pod_level = draw.chance(0.65)
    if had_pod_level:
        draw.add_pod_level(pod, BOUNDED)
    wanted = draw.scaled(pod, draw.choice([SHRINK, GROW])) if draw.chance(0.5) else editable(pod)
    if not had_pod_level or draw.chance(0.5):
        draw.add_pod_level(wanted, BOUNDED)
    return draw.resize(pod, wanted)


@scenario("resize", 14)
def other_fields(draw: Draw) -> Case:
    pod = draw.pod(BOUNDED)
    wanted = draw.scaled(pod) if draw.chance(0.7) else editable(pod)
    container = draw.choice(all_containers(wanted))
    holder, key, value = draw.choice([
        (container, "image", "other:2"), (container, "env", [{"name": "MODE", "value": "big"}]),
        (wanted["metadata"], "labels", {"size": "big"}), (wanted["spec"], "activeDeadlineSeconds", 60),
        (wanted["spec"], "restartPolicy", "Never"), (wanted["spec"], "overhead", {"cpu": "100m"}),
        (container["resources"], "request", {"cpu": "3"}), (container["resources"], "Limits", {"cpu": "3"}),
    ])  # fmt: skip
    holder[key] = value
    return draw.resize(pod, wanted)


@scenario("resize", 22)
def container_list(draw: Draw) -> Case:
    pod = draw.pod(BOUNDED, apps=2, inits=draw.choice([[], ["proxy", "logs"]]))
    wanted = draw.scaled(pod) if draw.chance(0.5) else editable(pod)
    containers = wanted["spec"][draw.choice([key for key in ("containers", "initContainers") if key in pod["spec"]])]
    change = draw.choice(["rename", "reorder", "add", "remove"])
    if change == "rename":
        draw.choice(containers)["name"] = "renamed"
    elif change == "reorder":
        containers.reverse()
    elif change == "add":
        containers.append(draw.container("extra", BOUNDED))
    else:
        containers.pop(draw.randrange(2))
    return draw.resize(pod, wanted)


@scenario("resize", 26)
def handwritten_patch(draw: Draw) -> Case:
    """Short patches as people type them, with the mistakes each patch type invites."""
    pod = draw.pod(draw.choice([BOUNDED, ("below", "request")]), apps=draw.choice([1, 2]), inits=[])
    if draw.chance(0.4):
        draw.add_resize_policies(pod)
    wanted = draw.scaled(pod, GROW)["spec"]["containers"]
    entries = [{"name": container["name"], "resources": container["resources"]} for container in wanted]
    cpu = draw.spell("cpu", draw.size("cpu"))
    path = "/spec/containers/0/resources"
    patch_type, patch = draw.choice([
        ("strategic", entries[::-1]),
        ("strategic", [entries[0] | {"name": "ap"}]),
        ("strategic", [{"resources": entries[0]["resources"]}]),
        ("strategic", [{"name": "app", "resources": {"requests": {"cpu": draw.choice(["-1", "2 cores", "0.1m"])}}}]),
        ("strategic", [{"name": "app", "resources": None}]),
        ("merge", entries),
        ("merge", entries[:1]),
        ("merge", [entry | {"resources": {"requests": {"cpu": cpu}}} for entry in entries]),
        ("json", [{"op": "replace", "path": f"{path}/limits/cpu", "value": cpu}]),
        ("json", [{"op": "add", "path": f"{path}/limits/cpu", "value": cpu}]),
        ("json", [{"op": "replace", "path": "/spec/containers/1/resources/requests/cpu", "value": cpu}]),
        ("json", [{"op": "test", "path": "/spec/containers/0/name", "value": draw.choice(["app", "worker"])},
                  {"op": "replace", "path": path, "value": entries[0]["resources"]}]),
    ])  # fmt: skip
    return draw.patched(pod, patch_type, patch if patch_type == "json" else {"spec": {"containers": patch}})


@scenario("resize", 8)
def no_change(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([ANY, EQUAL, NONE]))
    wanted = editable(pod)
    for container in all_containers(wanted):
        draw.scale(container, COMPUTE, SECTIONS, Fraction(1))
    return draw.resize(pod, wanted)


@scenario("resize", 20)
def reported_status(draw: Draw) -> Case:
    pod = draw.pod(BOUNDED, apps=draw.choice([1, 2, 2]), inits=draw.choice([[], [], ["proxy"]]))
    case = draw.resize(pod, draw.scaled(pod))
    assert case.status is not None
    if draw.chance(0.15):
        case.status = {"phase": "Pending"}
        del case.pod["spec"]["nodeName"]
        return case
    for report in draw.some(case.status["initContainerStatuses"] + case.status["containerStatuses"], 3):
        del report["resources"], report["allocatedResources"]
        if draw.chance(0.2):
            report.update(ready=False, state={"waiting": {"reason": "CrashLoopBackOff"}})
    return case


@scenario("resize", 6)
def beyond_the_node(draw: Draw) -> Case:
    pod = draw.pod(EQUAL, apps=1, inits=[])
    pod["spec"]["nodeName"] = "small"
    room = {"cpu": "4", "memory": "8Gi", "pods": "110"}
    node = manifest("Node", "small", status={"capacity": room, "allocatable": room})
    node["metadata"]["labels"] = {"kubernetes.io/os": "linux"}
    return draw.resize(pod, draw.scaled(pod, Fraction(draw.choice([2, 16, 64]))), node)
