"""A namespace at one moment, and whether its controllers have caught up with it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import quote

from admission.amounts import amount
from admission.api import Api, Json, collection_path

from .changes import replicas, surge

# On all that a trial makes, so that one list serves many trials.
LABEL = "trial"
KINDS = {"v1": ["Pod", "ResourceQuota"], "apps/v1": ["ReplicaSet", "Deployment", "StatefulSet", "DaemonSet"]}


def is_ready(pod: Json) -> bool:
    return bool(pod["status"]["phase"] == "Running")


def _image(holder: Json) -> str:
    return str(holder["spec"]["containers"][0]["image"])


class Snapshot:
    def __init__(self) -> None:
        self.objects: dict[str, list[Json]] = defaultdict(list)

    @property
    def quota(self) -> Json:
        return self.objects["ResourceQuota"][0]

    def workloads(self) -> list[Json]:
        return [*self.objects["Deployment"], *self.objects["StatefulSet"], *self.objects["DaemonSet"]]

    def owned(self, kind: str, owner: Json) -> list[Json]:
        uid = owner["metadata"]["uid"]
        return [obj for obj in self.objects[kind] if obj["metadata"]["ownerReferences"][0]["uid"] == uid]

    def pods(self, workload: Json) -> list[Json]:
        if workload["kind"] == "Deployment":
            return [pod for group in self.owned("ReplicaSet", workload) for pod in self.owned("Pod", group)]
        return self.owned("Pod", workload)

    def outdated(self, workload: Json) -> list[Json]:
        return [pod for pod in self.pods(workload) if _image(pod) != _image(workload["spec"]["template"])]

    def is_done(self, workload: Json) -> bool:
        pods = self.pods(workload)
        return len(pods) == replicas(workload) and all(map(is_ready, pods)) and not self.outdated(workload)

    def wanting(self, workload: Json) -> list[Json]:
        """The objects whose controller would create a pod now, if it were let."""
        pods = self.pods(workload)
        if workload["kind"] == "Deployment":
            return [it for it in self.owned("ReplicaSet", workload) if len(self.pods(it)) < replicas(it)]
        starting = sum(not is_ready(pod) for pod in pods)
        if workload["kind"] == "StatefulSet":
            return [workload] if len(pods) < replicas(workload) and not starting else []
        may_surge = starting < min(surge(workload), len(self.outdated(workload)))
        return [workload] if len(pods) < replicas(workload) or may_surge else []

    def is_caught_up(self) -> bool:
        """Whether every status shows the spec and the pods as they are."""

        def shows_pods(owner: Json) -> bool:
            status, pods = owner.get("status", {}), self.pods(owner)
            if status.get("observedGeneration") != owner["metadata"]["generation"]:
                return False
            if owner["kind"] == "DaemonSet":  # it counts nodes, each by its oldest pod
                return not (len(pods) > replicas(owner) and all(map(is_ready, pods)))
            counts = (status.get("replicas", 0), status.get("availableReplicas", 0))
            is_excessive = owner["kind"] == "ReplicaSet" and len(pods) > replicas(owner)
            return counts == (len(pods), sum(map(is_ready, pods))) and not is_excessive

        status = self.quota["status"]
        is_counted = status.get("used", {}).get("pods") == str(len(self.objects["Pod"]))
        owners = [*self.workloads(), *self.objects["ReplicaSet"]]
        return is_counted and status["hard"] == self.quota["spec"]["hard"] and all(map(shows_pods, owners))

    def is_overdrawn_since(self, start: Snapshot) -> bool:
        status, known = self.quota["status"], {pod["metadata"]["uid"] for pod in start.objects["Pod"]}
        is_over = any(amount(used) > amount(status["hard"][key]) for key, used in status["used"].items())
        return is_over and any(pod["metadata"]["uid"] not in known for pod in self.objects["Pod"])

    def fingerprint(self) -> object:
        return (
            [(pod["metadata"]["uid"], is_ready(pod)) for pod in self.objects["Pod"]],
            [replicas(group) for group in self.objects["ReplicaSet"]],
            self.quota["status"],
        )


def take(api: Api, namespaces: Iterable[str]) -> dict[str, Snapshot]:
    snapshots = {namespace: Snapshot() for namespace in namespaces}
    selector = quote(f"{LABEL} in ({','.join(snapshots)})")
    for version, kinds in KINDS.items():
        for kind in kinds:
            head = {"apiVersion": version, "kind": kind}
            path = collection_path(head | {"metadata": {}})
            for item in api.send("GET", f"{path}?labelSelector={selector}").require()["items"]:
                snapshots[item["metadata"]["namespace"]].objects[kind].append(item | head)
    return snapshots
