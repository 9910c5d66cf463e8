"""Each function adds one kind of constraint to the nodes, the pod to place and the pods that are bound."""

from __future__ import annotations

from admission.api import Json
from admission.draw import Draw

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
NAMESPACES = ["shop", "batch"]
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
LABELS = {"tier": ["gold", "silver", ""], "generation": ["2", "5", "10", "new"]}
NOT_READY = "node.kubernetes.io/not-ready"
CORDON = {"key": "node.kubernetes.io/unschedulable", "value": "", "effect": "NoSchedule"}
EFFECTS = ["NoSchedule", "NoSchedule", "NoExecute", "PreferNoSchedule"]


def affinity(draw: Draw, nodes: list[Json], pod: Json, _bound: list[Json]) -> None:
    for node in nodes:
        node["metadata"]["labels"] |= {key: draw.choice(values) for key, values in LABELS.items() if draw.chance(0.8)}

    def expression() -> Json:
        operator = draw.choice(["In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])
        if operator in ("Gt", "Lt"):
            return {"key": "generation", "operator": operator, "values": [draw.choice(["2", "5", "07"])]}
        key, values = draw.choice([*LABELS.items(), (ZONE, ["a", "b", "c"])])
        return {"key": key, "operator": operator} | ({"values": draw.some(values)} if "In" in operator else {})

    def term() -> Json:
        name = {"key": "metadata.name", "operator": draw.choice(["In", "NotIn"]), "values": ["node-1"]}
        expressions = [expression() for _ in range(draw.choice([0, 1, 1, 1, 1, 1, 2, 2]))]
        return {"matchExpressions": expressions} | ({"matchFields": [name]} if draw.chance(0.15) else {})

    if draw.chance(0.35):
        pod["spec"]["nodeSelector"] = {"tier": draw.choice(nodes)["metadata"]["labels"].get("tier", "gold")}
    if "nodeSelector" not in pod["spec"] or draw.chance(0.3):
        terms = [term() for _ in range(draw.randint(1, 2))]
        pod["spec"].setdefault("affinity", {})["nodeAffinity"] = {REQUIRED: {"nodeSelectorTerms": terms}}


def taints(draw: Draw, nodes: list[Json], pod: Json, _bound: list[Json]) -> None:
    def taint() -> Json:
        key = draw.choice(["dedicated", "dedicated", "spot", NOT_READY])
        value = "" if key == NOT_READY else draw.choice(["", "ml", "db"])
        return {"key": key, "value": value, "effect": draw.choice(EFFECTS)}

    for node in nodes:
        if draw.chance(0.6):
            node["spec"]["taints"] = list({it["key"]: it for it in (taint(), taint())[: draw.randint(1, 2)]}.values())
        if draw.chance(0.12):
            # With the taint that the node lifecycle controller would add.
            node["spec"] |= {"unschedulable": True, "taints": [*node["spec"].get("taints", []), CORDON]}
    known = [it for node in nodes for it in node["spec"].get("taints", [])] + [taint(), CORDON]

    def toleration() -> Json:
        like = dict(draw.choice(known))
        if draw.chance(0.3):
            like["effect"] = draw.choice(["", "", *EFFECTS])
        if draw.chance(0.4):
            return like | {"operator": "Exists", "value": "", "key": "" if draw.chance(0.25) else like["key"]}
        return like | draw.choice([{}, {"operator": "Equal"}, {} if like["key"] == NOT_READY else {"value": "ml"}])

    pod["spec"]["tolerations"] = [toleration() for _ in range(draw.randint(0, 3))]


def host_ports(draw: Draw, _nodes: list[Json], pod: Json, bound: list[Json]) -> None:
    for spec in (it["spec"] for it in [pod, *bound]):
        port: Json = {"containerPort": draw.choice([80, 80, 443])}
        if draw.chance(0.2):
            spec["hostNetwork"] = True
        elif draw.chance(0.9):
            port["hostPort"] = port["containerPort"]
        port |= draw.choice([{}, {}, {}, {"protocol": "TCP"}, {"protocol": "UDP"}])
        port |= draw.choice([{}, {}, {}, {"hostIP": "0.0.0.0"}, {"hostIP": "127.0.0.1"}, {"hostIP": "127.0.0.2"}])
        holder = spec["containers"][0]
        if draw.chance(0.3):
            holder = {"name": "first", "image": "first:1"} | draw.choice([{}, {"restartPolicy": "Always"}])
            spec["initContainers"] = [holder]
        holder["ports"] = [port]


def _pod_term(draw: Draw, key: str) -> Json:
    selectors: list[Json | None] = [
        *[{"matchLabels": {"app": "web"}}] * 8,
        {"matchLabels": {"app": "api"}},
        {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web", "api"]}]},
        {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["web"]}]},
        {},
        None,
    ]
    selector = draw.choice(selectors)
    if selector is None:
        return {"topologyKey": key}
    return {"topologyKey": key, "labelSelector": selector} | ({"matchLabelKeys": ["track"]} if draw.chance(0.2) else {})


def anti_affinity(draw: Draw, _nodes: list[Json], pod: Json, bound: list[Json]) -> None:
    scopes: list[Json] = [
        *[{}] * 5,
        {"namespaces": NAMESPACES},
        {"namespaces": NAMESPACES[1:]},
        {"namespaceSelector": {}},
        {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": NAMESPACES[1]}}},
    ]
    for it in [pod] * draw.chance(0.85) + [it for it in bound if draw.chance(0.3)]:
        terms = [_pod_term(draw, key) | draw.choice(scopes) for key in draw.some([HOST, HOST, ZONE])]
        for term in terms:
            if "matchLabelKeys" in term and draw.chance(0.4):
                term["mismatchLabelKeys"] = term.pop("matchLabelKeys")
        it["spec"].setdefault("affinity", {})["podAntiAffinity"] = {REQUIRED: terms}


def spread(draw: Draw, _nodes: list[Json], pod: Json, _bound: list[Json]) -> None:
    def constraint(key: str) -> Json:
        rule = _pod_term(draw, key) | {"maxSkew": draw.choice([1, 1, 1, 2]), "whenUnsatisfiable": "DoNotSchedule"}
        for policy in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
            if draw.chance(0.35):
                rule[policy] = draw.choice(["Honor", "Ignore"])
        rare: list[Json] = [{"minDomains": draw.randint(2, 4)}, {"whenUnsatisfiable": "ScheduleAnyway"}, {}]
        return rule | draw.choices(rare, [3, 1, 16])[0]

    pod["spec"]["topologySpreadConstraints"] = [
        constraint(key) for key in draw.choice([[HOST], [ZONE], [ZONE], [HOST, ZONE]])
    ]
