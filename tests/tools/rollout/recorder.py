"""Plays the kubelet for real controllers: whenever they come to rest, one more pod of each workload becomes ready."""

from __future__ import annotations

import sys
import time
from collections.abc import Generator, Iterator
from copy import deepcopy

import component
from admission.amounts import amount
from admission.api import Api, Json, Refused
from admission.draw import manifest
from admission.recorder import without_noise

from . import snapshot
from .changes import NODES, SAME_SIZE, Change
from .snapshot import LABEL, Snapshot, is_ready

CONTROLLERS = "deployment,replicaset,statefulset,daemonset,resourcequota"
AT_ONCE = 50
POLL_SECONDS = 1
# Of polls, for one step. The first also waits for the controllers to start.
PATIENCE = 120
# Of polls without a change, before a rollout counts as stalled.
STALLED_AFTER = 4
READY = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}


class Spoilt(Exception):
    """The trial says nothing that another run of it would."""


def record(api: Api, changes: list[Change]) -> Iterator[Json]:
    version, waiting = api.version(), iter(changes)
    for node in NODES:
        api.register(node)
    trials: dict[str, tuple[Change, Generator[None, Snapshot, Json]]] = {}
    flags = [f"--controllers={CONTROLLERS}", "--resource-quota-sync-period=10s"]
    with component.running("kube-controller-manager", *flags) as require_alive:
        while True:
            while len(trials) < AT_ONCE and (change := next(waiting, None)):
                namespace = f"ns-{change.id.rpartition('/')[2]}"
                trials[namespace] = (change, _play(api, namespace, change))
                next(trials[namespace][1])
            if not trials:
                return
            time.sleep(POLL_SECONDS)
            require_alive()
            for namespace, state in snapshot.take(api, trials).items():
                change, trial = trials[namespace]
                try:
                    trial.send(state)
                    continue
                except StopIteration as end:
                    nodes = NODES if any(it["kind"] == "DaemonSet" for it in change.old) else []
                    question = {"quota": change.quota, "nodes": nodes, "old": change.old, "new": change.new}
                    yield {"id": change.id, "kubeVersion": version, **question, **end.value}
                except Spoilt as why:
                    print(f"dropped {change.id}: {why}", file=sys.stderr)
                del trials[namespace]


def _play(api: Api, namespace: str, change: Change) -> Generator[None, Snapshot, Json]:
    api.create(manifest("Namespace", namespace)).require()
    for obj in [change.quota | {"spec": {"hard": {"pods": 100}}}, *change.old]:
        api.create(_labelled(obj, namespace)).require()
    state = yield from _rest(api, 0)
    while not all(map(state.is_done, state.workloads())):
        _start(api, [pod for pod in state.objects["Pod"] if not is_ready(pod)])
        state = yield from _rest(api, 0)
    api.merge(state.quota, {"spec": change.quota["spec"]})
    start = yield from _rest(api, 0)
    before = start.quota["status"]["used"]

    for obj in change.new:
        workload = _labelled(obj, namespace)
        try:
            api.merge(workload, {"spec": workload["spec"]})
        except Refused as refusal:
            # Rounding can leave a halved request above its halved limit.
            raise Spoilt(f"the change is refused: {refusal}") from refusal
    peak, held_up, quiet = dict(before), set(), 1
    while True:
        state = yield from _rest(api, quiet)
        if state.is_overdrawn_since(start):
            raise Spoilt("the quota controller lost a race with admission, and let a pod too many in")
        peak = {key: max(most, state.quota["status"]["used"][key], key=amount) for key, most in peak.items()}
        held_up |= {it["metadata"]["name"] for it in state.workloads() if state.wanting(it)}
        starting = [[pod for pod in state.pods(it) if not is_ready(pod)] for it in state.workloads()]
        if any(starting):
            _start(api, [pod for pods in starting for pod in _next_up(pods)])
            quiet = 1
        elif quiet == STALLED_AFTER or all(map(state.is_done, state.workloads())):
            break
        else:
            quiet = STALLED_AFTER
    outcomes = {
        it["metadata"]["name"]: {"finishes": state.is_done(it), "heldUp": it["metadata"]["name"] in held_up}
        for it in state.workloads()
    }
    used = {"usedBefore": before, "usedAtPeak": peak, "usedAfter": state.quota["status"]["used"]}
    dump = {"dump": without_noise([start.quota, *start.workloads()])} if change.id.startswith(SAME_SIZE) else {}
    return dump | {"expect": {"workloads": outcomes, **used}}


def _rest(api: Api, quiet: int) -> Generator[None, Snapshot, Snapshot]:
    """Waits until nothing has changed for `quiet` polls, and the server would refuse each pod that is wanted."""
    last, unchanged = None, 0
    for poll in range(PATIENCE):
        state = yield
        if not state.is_caught_up():
            last = None
            continue
        unchanged = unchanged + 1 if state.fingerprint() == last else 0
        last = state.fingerprint()
        if unchanged < quiet:
            continue
        late = [it for workload in state.workloads() for it in state.wanting(workload) if _is_admissible(api, it)]
        if not late:
            return state
        for owner in late:  # any change ends a controller's back-off
            api.merge(owner, {"metadata": {"annotations": {"woken": f"{time.time()}-{poll}"}}})
    raise Spoilt("the controllers did not come to rest")


def _is_admissible(api: Api, owner: Json) -> bool:
    pod = manifest("Pod", "probe", spec=owner["spec"]["template"]["spec"])
    pod["metadata"]["namespace"] = owner["metadata"]["namespace"]
    return api.create(pod, "?dryRun=All").ok


def _next_up(pods: list[Json]) -> list[Json]:
    """Those of the old template, which a scale-up made first, or else one of the new."""
    return [pod for pod in pods if pod["spec"]["containers"][0]["image"] == "app:1"] or pods[:1]


def _start(api: Api, pods: list[Json]) -> None:
    for pod in pods:
        reply = api.patch(pod, "status", "merge", READY)
        if reply.code != 404:  # its controller may have taken it back
            reply.require()


def _labelled(obj: Json, namespace: str) -> Json:
    copy = deepcopy(obj)
    copy["metadata"] |= {"namespace": namespace, "labels": {LABEL: namespace}}
    if "template" in copy["spec"]:
        copy["spec"]["template"]["metadata"]["labels"][LABEL] = namespace
    return copy
