#!/usr/bin/env python3
"""Writes each fuzz target's first inputs to FOLDER/TARGET, from the examples, the docs and the recorded cases."""

import gzip
import hashlib
import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# Cases of a file are much alike, and each seed is run before the fuzzing starts.
CASES_A_FILE = 40


def cases(pattern: str, most: int = CASES_A_FILE) -> Iterator[Any]:
    for path in sorted((ROOT / "tests/conformance").glob(f"{pattern}.jsonl.gz")):
        lines = gzip.decompress(path.read_bytes()).splitlines()
        yield from map(json.loads, lines[:: max(1, len(lines) // most)])


def texts(pattern: str) -> list[str]:
    return [path.read_text() for path in sorted(ROOT.glob(pattern))]


def blocks(language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", "".join(texts("docs/*.md")), re.M | re.S)


def sent() -> Iterator[tuple[str, Any]]:
    """The parity test's requests, each with its manifests."""
    for case in json.loads((ROOT / "tests/parity.json").read_text()):
        manifests = texts(case["file"])[0] if "file" in case else ""
        yield from ((manifests, request["send"]) for request in case["requests"])


def documents(objects: list[Any]) -> str:
    return "".join(f"{json.dumps(it)}\n" for it in objects)


def manifests() -> Iterator[str]:
    yield from texts("examples/**/*.yaml")
    for block in blocks("yaml"):
        yield block
        if block.startswith("apiVersion: podfit/v1\nkind: Scenario"):
            yield from (f"{texts(f'examples/{name}.yaml')[0]}---\n{block}" for name in ("ratchet", "commitment"))
    yield from (case["text"] for case in cases("yaml"))
    for case in cases("[ach]*"):
        yield documents(case.get("objects") or [case.get("object")])
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": [{"name": "app"}]}}
    for padding in ("", "@PADDING@"):
        items = [{"kind": "ConfigMap", "data": {"a": padding}}, pod, pod]
        yield json.dumps({"apiVersion": "v1", "items": items, "kind": "List"}, indent=1)
        yield "apiVersion: v1\nitems:\n" + "".join(f"- {json.dumps(item)}\n" for item in items) + "kind: List\n"


def quantities() -> Iterator[str]:
    yield "500m\n1Gi\n1\n2Gi\n16\n64Gi"
    yield from (case["json"].strip('"') for case in cases("quantity") if "json" in case)


def patches() -> Iterator[str]:
    for case in cases("admission-*", most=200):
        if case.get("resize"):
            yield json.dumps(case["resize"]["patch"])
    patch = '{"spec": {"containers": [{"name": "app", "resources": {"requests": {"cpu": "1"}}}]}}'
    yield f"kubectl patch pod web -n default --subresource resize --type=strategic \\\n  -p '{patch}'"
    yield "spec:\n  containers:\n  - name: app\n    resources:\n      limits: {memory: 3Gi}\n"


def selectors() -> Iterator[str]:
    yield '{"matchLabels": {"app": "web", "tier": "front"}}'
    yield "{matchLabels: {app: web}}"
    for operator, values in (("In", ["web"]), ("NotIn", ["db"]), ("Exists", []), ("DoesNotExist", [])):
        yield json.dumps({"matchExpressions": [{"key": "app", "operator": operator, "values": values}]})


def shared_work() -> Iterator[str]:
    yield from texts("tests/browser/frozen/*.podfit.json")
    files = [{"name": "before/a.yaml", "text": "\ufeffa: 1\r\n"}, {"name": "../a b.yaml", "text": ""}]
    yield json.dumps({"podfit": 1, "files": files, "open": "b", "view": "numa", "views": [["resize", "{}"]]}, indent=1)
    for count in (199, 200):
        yield json.dumps({"podfit": 1, "files": [{"name": f"before/{it}", "text": ""} for it in range(count)]})


def traces() -> Iterator[str]:
    yield from (block for block in blocks("csv") if block.startswith("time"))
    yield "\n".join(texts("examples/shop-usage.csv")[0].splitlines()[:8])
    for times in (
        ("1767603600", "1767603660"),
        ("1/13/2026 9:00 AM", "1/14/2026 9:00 PM"),
        ("05.01.2026 09:00", "2026-01-05 10:00:00 -0500 EST"),
        ("01:30:00", "1h31m"),
        ("46036.375", "46036.5"),
    ):
        yield f"Time;cpu (m);memory MiB;container\n{times[0]};1,5;1.536;app\n{times[1]};250;512;app\n"
    yield "series,time (s),value\ncpu,0,0.25\nmemory,0,512Mi\noom,60,1\n"
    labels = {"resource": "cpu", "namespace": "shop", "pod": "cart-db-0", "container": "db"}
    series = {"metric": labels, "values": [[1767603600, "0.5"], [1767603660.5, "2"]]}
    yield json.dumps({"status": "success", "data": {"result": [series]}})


def catalogues() -> Iterator[str]:
    yield from (block for block in blocks("csv") if block.startswith("name"))
    header, *rows = texts("policy-core/src/capacity/machine-types.csv")[0].splitlines()
    yield "\n".join([header, *(row for row in rows if re.match(r"n4d?-standard-8,", row))])


def plugin_replies() -> Iterator[str]:
    yield '{"ok": {"name": "acme"}}'
    yield '{"error": {"message": "no"}}'
    for workload in (0, 1):
        for field in (
            {"workload": "metadata.labels[example.com/team]"},
            {"pod": "spec.containers[0].resizePolicy[0].restartPolicy"},
            {"container": {"name": "app", "path": "resources.limits.cpu"}},
        ):
            remark = {"workload": workload, "rule": "team", "severity": "error", "field": field, "message": "No"}
            yield json.dumps({"ok": {"remarks": [remark | {"set": "2"}]}})


def requests() -> Iterator[str]:
    def asking(text: str, *asked: Any) -> str:
        return text + "".join(f"\n#?{json.dumps(request)}" for request in asked)

    yield from (asking(text, request) for text, request in sent() if "rules" not in request)
    for case in cases("admission-*"):
        if case.get("resize"):
            patch = {"type": case["resize"]["patchType"], "text": json.dumps(case["resize"]["patch"])}
            yield asking(documents(case["objects"]), {"resize": {"change": {"patch": patch}}})
    for case in [*cases("admission-*", most=8), *cases("hpa-steps", most=8)]:
        objects = case["objects"]
        cached = ({"cacheUpdate": {"kind": it["kind"], "event": {"put": json.dumps(it)}}} for it in objects[1:4])
        request = {"uid": "1", "operation": "CREATE", "object": objects[0]}
        review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}
        yield asking(
            "",
            {"startWebhook": {"serverVersion": "v1.34.3"}},
            *cached,
            {"review": {"review": json.dumps(review)}},
            {"census": {"now": "2026-01-01T12:00:00Z"}},
        )
        yield asking("", {"trim": {"page": json.dumps({"apiVersion": "v1", "kind": "PodList", "items": objects[:1]})}})


TARGETS: list[Callable[[], Iterator[str]]] = [
    catalogues,
    manifests,
    patches,
    plugin_replies,
    quantities,
    requests,
    selectors,
    shared_work,
    traces,
]

for target in TARGETS:
    folder = Path(sys.argv[1], target.__name__)
    folder.mkdir(parents=True, exist_ok=True)
    for seed in map(str.encode, target()):
        # libFuzzer names its own inputs so.
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
