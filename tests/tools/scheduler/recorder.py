"""Builds each cluster in turn, and gives a real scheduler one pod at a time until it finds no node."""

from __future__ import annotations

import itertools
import sys
import time
from collections.abc import Callable, Iterator

import component
from admission.api import Api, Json, Refused, object_path
from admission.draw import manifest
from admission.recorder import without_noise

from .questions import Question
from .steering import NAMESPACES

PATIENCE_SECONDS = 120
AT_ONCE = "?gracePeriodSeconds=0"


def record(api: Api, questions: list[tuple[str, Question]]) -> Iterator[Json]:
    server = {"kubeVersion": api.version(), "featureGates": api.non_default_gates()}
    for namespace in NAMESPACES:
        api.create(manifest("Namespace", namespace)).require()
    with component.running("kube-scheduler") as require_alive:
        bench = Bench(api, require_alive)
        for case_id, question in questions:
            try:
                yield {"id": case_id, **server, **bench.ask(question)}
            except Refused as refusal:
                print(f"dropped {case_id}: set-up refused: {refusal}", file=sys.stderr)
            bench.clear()


class Bench:
    def __init__(self, api: Api, require_alive: Callable[[], None]) -> None:
        self._api, self._require_alive, self._serials = api, require_alive, itertools.count()

    def ask(self, question: Question) -> Json:
        context = list({obj["metadata"]["name"]: obj for obj in question.context}.values())
        for obj in context:
            reply = self._api.create(obj)
            if reply.code != 409:  # one name always has one content
                reply.require()
        for node in question.nodes:
            self._api.register(node)
        bound = [self._store(pod) for pod in question.bound]
        case = {"objects": [*context, *question.nodes, *bound], "pod": question.pod, "replicas": question.replicas}
        expect = self._fill(question)
        if question.resize is None:
            return case | {"expect": expect}
        self._api.send("DELETE", object_path(_replica(question.pod, 0)) + AT_ONCE).require()
        self._api.patch(bound[0], "resize", "strategic", question.resize).require()
        if question.resized_status:
            self._api.patch(bound[0], "status", "merge", {"status": question.resized_status}).require()
        return case | {"resize": question.resize, "expect": expect | {"nodesMeanwhile": self._fill(question)["nodes"]}}

    def clear(self) -> None:
        for namespace in [*NAMESPACES, "default"]:
            self._api.send("DELETE", f"/api/v1/namespaces/{namespace}/pods{AT_ONCE}").require()
        self._api.send("DELETE", "/api/v1/nodes").require()

    def _store(self, pod: Json) -> Json:
        """Returns it as a dump would have it."""
        self._api.create(pod | {"metadata": _without(pod["metadata"], "deletionTimestamp")}).require()
        stored = self._api.patch(pod, "status", "merge", {"status": pod["status"]}).require()
        if "deletionTimestamp" in pod["metadata"]:  # with no kubelet, it never goes
            self._api.send("DELETE", object_path(pod)).require()
            stored = self._api.get(pod)
            stored["metadata"]["deletionTimestamp"] = pod["metadata"]["deletionTimestamp"]
        return dict(without_noise(stored))

    def _fill(self, question: Question) -> Json:
        self._catch_up()
        nodes: list[str] = []
        while len(nodes) < question.replicas:
            pod = self._submit(_replica(question.pod, len(nodes)), lambda pod: bool(_verdict(pod)))
            if "nodeName" not in pod["spec"]:
                return {"nodes": nodes, "message": _verdict(pod)["message"].partition(" preemption:")[0]}
            nodes.append(pod["spec"]["nodeName"])
        return {"nodes": nodes}

    def _catch_up(self) -> None:
        """Once the scheduler has put a new pod on a new node, it has seen all that came before them.

        The node is then full, and has no label that a constraint names, so it has no part in the question.
        """
        name = f"marker-{next(self._serials)}"
        node = manifest("Node", name, status={"allocatable": {"pods": 1}})
        node["metadata"]["labels"] = {"marker": name}
        self._api.create(node).require()
        spec = {"nodeSelector": {"marker": name}, "tolerations": [{"operator": "Exists"}]}
        pod = manifest("Pod", name, spec=spec | {"containers": [{"name": "app", "image": "app:1"}]})
        pod["metadata"]["namespace"] = "default"
        self._submit(pod, lambda pod: "nodeName" in pod["spec"])

    def _submit(self, pod: Json, is_answered: Callable[[Json], bool]) -> Json:
        stored, deadline = self._api.create(pod).require(), time.monotonic() + PATIENCE_SECONDS
        while not is_answered(stored):
            self._require_alive()
            if time.monotonic() > deadline:
                sys.exit(f"the scheduler gave no answer for {pod['metadata']['name']}: {stored['status']}")
            time.sleep(0.008)
            stored = self._api.get(pod)
        return stored


def _verdict(pod: Json) -> Json:
    conditions = pod["status"].get("conditions", [])
    decided = (it for it in conditions if it["status"] == "True" or it.get("reason") == "Unschedulable")
    return next((it for it in decided if it["type"] == "PodScheduled"), {})


def _replica(pod: Json, number: int) -> Json:
    return pod | {"metadata": pod["metadata"] | {"name": f"{pod['metadata']['name']}-{number}"}}


def _without(mapping: Json, key: str) -> Json:
    return {name: value for name, value in mapping.items() if name != key}
