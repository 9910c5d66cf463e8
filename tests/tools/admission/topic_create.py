"""Pod creation with no namespace policy in force: topics `qos` and `create-validation`."""

from __future__ import annotations

from .amounts import Spelling, all_containers, declared, pod_total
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
    policy,
    put,
    scenario,
    use_runtime_class,
)

# (request, limit) pairs that look equal, or look different and are not.
LOOKALIKES: dict[str, list[tuple[Spelling, Spelling]]] = {
    "cpu": [
        ("1", "1000m"), (0.5, "500m"), ("1e0", 1), ("100m", "0.1"), ("0.1m", "1m"), ("1500u", "2m"), ("0.9999", "1"),
        ("999m", "1"), ("1001m", "1"), ("1.0001", "1"), ("100", "100m"), ("2", "2000Mi"), ("1", "0.9991"),
    ],
    "memory": [
        ("1Gi", "1024Mi"), ("0.5Gi", "512Mi"), ("1G", "1e9"), (134217728, "128Mi"), ("1G", "1Gi"), ("1Gi", "1G"),
        ("1000Mi", "1Gi"), ("512m", "512Mi"), ("512Mi", "512M"), ("1Gi", "1000Mi"), ("0.1Gi", "107374183"),
        ("1.1Gi", "1181116006400m"), ("256Mi", "256m"),
    ],
}  # fmt: skip
ZEROS: list[Spelling] = ["0", 0, "0m", "0Mi"]
INDIVISIBLE: dict[str, list[Spelling]] = {
    GPU: ["1", "1", 1, "1000m", "2", "500m"],
    "hugepages-2Mi": ["64Mi", "64Mi", "65536Ki", "128Mi", "3Mi"],
    "hugepages-1Gi": ["2Gi", "2Gi", "2048Mi", "512Mi"],
}


@scenario("qos", 25)
def shapes(draw: Draw) -> Case:
    return Case(draw.pod(draw.choice([ANY, ANY, EQUAL, EQUAL, ("limit",), NONE, ("none", "none", "none", "request")])))


@scenario("qos", 25)
def one_odd_container(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, EQUAL, NONE]), inits=draw.some(["migrate", "proxy"]))
    odd = draw.choice(all_containers(pod))
    odd.pop("resources", None)
    odd.update(draw.container(odd["name"], draw.choice([ANY, EQUAL, NONE])))
    return Case(pod)


@scenario("qos", 48)
def lookalike_values(draw: Draw) -> Case:
    pod = draw.pod(EQUAL)
    container = draw.choice(all_containers(pod))
    resource = draw.choice(COMPUTE)
    for section, value in zip(SECTIONS, draw.choice(LOOKALIKES[resource]), strict=True):
        put(container, section, resource, value)
    return Case(pod)


@scenario("qos", 25)
def zero_quantities(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, NONE, NONE, ("limit",)]))
    container = draw.choice(all_containers(pod))
    for resource in draw.some(COMPUTE):
        for section in draw.some(SECTIONS):
            put(container, section, resource, draw.choice(ZEROS))
    return Case(pod)


@scenario("qos", 8)
def request_above_limit(draw: Draw) -> Case:
    """Totals that balance do not excuse a container that does not."""
    pod = draw.pod(EQUAL, apps=2)
    resource = draw.choice(COMPUTE)
    values = [draw.spell(resource, draw.size(resource)) for _ in SECTIONS]
    for container, pair in zip(pod["spec"]["containers"], (values, values[::-1]), strict=True):
        for section, value in zip(SECTIONS, pair, strict=True):
            put(container, section, resource, value)
    return Case(pod)


@scenario("qos", 20)
def other_resources(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, NONE]))
    resource, value = draw.choice([("ephemeral-storage", "1Gi"), ("hugepages-2Mi", "64Mi"), (GPU, "1")])
    container = draw.choice(all_containers(pod))
    for section in draw.choice([SECTIONS, SECTIONS, ["limits"], ["limits"], ["requests"]]):
        put(container, section, resource, value)
    if resource == "ephemeral-storage" and draw.chance(0.5):
        put(container, "limits", resource, "2Gi")
    return Case(pod)


@scenario("qos", 6)
def runtime_overhead(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([EQUAL, NONE, ANY]))
    return Case(pod, [use_runtime_class(pod, draw.choice(list(OVERHEADS)))])


@scenario("qos", 40)
def pod_level(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([NONE, NONE, EQUAL, ANY, ANY]))
    draw.add_pod_level(pod, draw.choice([EQUAL, ("limit",), ("request", "none"), ANY]))
    twist = draw.randrange(10)
    if twist == 0:
        pod["spec"]["resources"] = draw.choice([{}, {"requests": {}}, {"limits": {}}])
    elif twist == 1:
        put(pod["spec"], draw.choice(SECTIONS), draw.choice(COMPUTE), "0")
    return Case(pod)


@scenario("create-validation", 18)
def request_against_limit(draw: Draw) -> Case:
    pod = draw.pod(ANY)
    for container in draw.some(all_containers(pod)):
        resource = draw.choice([*COMPUTE, *COMPUTE, "ephemeral-storage"])
        request = draw.size(resource)
        put(container, "requests", resource, draw.spell(resource, request))
        put(container, "limits", resource, draw.spell(resource, draw.near(resource, request, +1)))
    return Case(pod)


@scenario("create-validation", 14)
def odd_names_and_values(draw: Draw) -> Case:
    pod = draw.pod(ANY)
    resource, value = draw.choice([
        ("cpu", "-1"), ("memory", "-64Mi"), ("memory", "512mi"), ("memory", "1GB"), ("cpu", "1 core"),
        ("memory", "400m"), ("CPU", "1"), ("mem", "1Gi"), ("gpu", "1"), ("storage", "1Gi"), ("pods", "1"),
        ("requests.cpu", "1"), ("example.com/dongle", "2"), ("kubernetes.io/widget", "500m"),
        ("requests.example.com/dongle", "1"),
    ])  # fmt: skip
    container = draw.choice(all_containers(pod))
    for section in draw.some(SECTIONS):
        put(container, section, resource, value)
    return Case(pod)


@scenario("create-validation", 18)
def no_overcommit(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([BOUNDED, BOUNDED, NONE]))
    resource, values = draw.choice(list(INDIVISIBLE.items()))
    container = draw.choice(all_containers(pod))
    for section in draw.choice([SECTIONS, SECTIONS, ["limits"], ["requests"]]):
        put(container, section, resource, draw.choice(values))
    return Case(pod)


@scenario("create-validation", 28)
def resize_policy_placement(draw: Draw) -> Case:
    pod = draw.pod(ANY, inits=draw.some(["migrate", "proxy"]))
    pod["spec"]["restartPolicy"] = draw.choice(["Never", "Never", "OnFailure", "Always"])
    for container in draw.some(all_containers(pod)):
        restarts = ["NotRequired", "RestartContainer"]
        container["resizePolicy"] = [policy(resource, draw.choice(restarts)) for resource in draw.some(COMPUTE)]
    return Case(pod)


@scenario("create-validation", 14)
def resize_policy_entries(draw: Draw) -> Case:
    pod = draw.pod(ANY)
    extra = draw.choice([
        policy("cpu", "NotRequired"), policy("cpu", "RestartContainer"), policy("memory", "RestartContainer"),
        policy("memory", "NotRequired"), policy("ephemeral-storage", "NotRequired"), policy("Memory", "NotRequired"),
        policy("memory", "RestartNotRequired"), policy("memory", "Always"), {"resourceName": "memory"},
        {"restartPolicy": "NotRequired"},
    ])  # fmt: skip
    draw.choice(all_containers(pod))["resizePolicy"] = [policy("cpu", "NotRequired"), extra]
    return Case(pod)


@scenario("create-validation", 5)
def container_list(draw: Draw) -> Case:
    pod = draw.pod(ANY, apps=2, inits=draw.some(["migrate", "proxy"]))
    first, second = draw.sample(all_containers(pod), 2)
    if draw.chance(0.6):
        first["name"] = second["name"]
    else:
        first["restartPolicy"] = draw.choice(["Always", "OnFailure"])
    return Case(pod)


@scenario("create-validation", 34)
def pod_level_against_containers(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([ANY, BOUNDED]))
    resource = draw.choice(COMPUTE)
    requested = pod_total(pod, "requests", resource)
    largest_limit = max(declared(container, "limits", resource) or requested for container in all_containers(pod))
    edges = {"requests": requested, "limits": draw.choice([requested, largest_limit, max(requested, largest_limit)])}
    for section in draw.some(SECTIONS):
        put(pod["spec"], section, resource, draw.spell(resource, draw.near(resource, edges[section], +1)))
    return Case(pod)


@scenario("create-validation", 14)
def pod_level_other_resources(draw: Draw) -> Case:
    pod = draw.pod(draw.choice([BOUNDED, NONE]))
    if draw.chance(0.8):
        draw.add_pod_level(pod, BOUNDED)
    resource, values = draw.choice(
        [("hugepages-2Mi", ["64Mi", "128Mi"])] * 4 + [("ephemeral-storage", ["1Gi"]), (GPU, ["1"])]
    )
    for holder in draw.some([pod["spec"], pod["spec"]["containers"][0]]):
        value = draw.choice(values)
        for section in draw.choice([SECTIONS, ["limits"], ["limits"], ["requests"]]):
            put(holder, section, resource, value)
    return Case(pod)


@scenario("create-validation", 9)
def operating_system_and_pod_level(draw: Draw) -> Case:
    pod = draw.pod(ANY)
    pod["spec"]["os"] = {"name": draw.choice(["windows", "windows", "windows", "linux"])}
    if draw.chance(0.6):
        draw.add_pod_level(pod, BOUNDED)
    if draw.chance(0.4):
        draw.add_resize_policies(pod)
    return Case(pod)


@scenario("create-validation", 6)
def typed_overhead(draw: Draw) -> Case:
    pod = draw.pod(ANY)
    context = [use_runtime_class(pod, draw.choice(["kata", "kata", "runc"]))] if draw.chance(0.8) else []
    pod["spec"]["overhead"] = {"cpu": draw.choice(["250m", "0.25", "100m"]), "memory": "120Mi"}
    return Case(pod, context)
