//! What a user of kubectl sees, with the webhook registered.

use std::collections::BTreeSet;

use podfit::api::{ListsRequest, Purpose};
use serde_json::json;

use crate::control_plane::{Cluster, Run, cluster, eventually, workspace};
use crate::examples::Module;
use crate::objects::{SMALL, TIGHT_JVM, add_node, deployment, hpa, object, pod, start_pod, vpa};
use crate::server::{Server, install, manifests};

const RESTARTS: &str = "resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]";

fn resize(cluster: &Cluster, namespace: &str, flags: &str, resource: &str, size: &str) -> Run {
    let patch = json!({"spec": {"containers": [{"name": "app", "resources": {"requests": {resource: size}}}]}});
    cluster.kubectl(&format!("patch pod web -n {namespace} --subresource resize {flags} -p {patch}"))
}

/// Asks until the cache has caught up.
#[track_caller]
fn await_stderr(run: impl Fn() -> Run, is_wanted: impl Fn(&str) -> bool) -> Run {
    eventually(|| {
        let run = run();
        if is_wanted(&run.stderr) { Ok(run) } else { Err(run) }
    })
}

#[test]
fn a_resize_is_warned_of_what_the_kubelet_will_do() {
    let cluster = cluster();
    add_node(&cluster, "warned");
    cluster.fill("resized", &pod("web", "warned", &format!("{SMALL}, {RESTARTS}")));
    start_pod(&cluster, "resized", "web");
    let server = Server::start(&cluster, "", "");
    server.register();

    let cpu = |size| resize(&cluster, "resized", "--dry-run=server", "cpu", size).ok();
    assert_eq!(cpu("2").stderr, "");
    assert!(cpu("5").stderr.starts_with("Warning: podfit[resize-infeasible]: this resize is Infeasible: Node didn't"));
    cluster.fill("crowding", &pod("big", "warned", "resources: {requests: {cpu: 3}}"));
    await_stderr(|| cpu("2"), |text| text.starts_with("Warning: podfit[resize-deferred]: this resize is Deferred"));
    cluster.kubectl("delete pod big -n crowding --force").ok();
    await_stderr(|| cpu("2"), str::is_empty);

    let run = resize(&cluster, "resized", "", "memory", "512Mi").ok();
    assert_eq!(run.stderr, "Warning: podfit[resize-restarts]: this resize restarts container app\n");
    assert_eq!(run.stdout, "pod/web patched\n");
}

#[test]
fn what_the_config_denies_is_refused_with_its_reason() {
    let cluster = cluster();
    cluster.fill("denied", &(deployment("legacy", TIGHT_JVM) + &pod("web", "far", &format!("{SMALL}, {RESTARTS}"))));
    start_pod(&cluster, "denied", "web");
    let config = "webhook: {deny: {rules: [heap-exceeds-limit], resizeOutcomes: [restart]}}\nignore: [{rules: ['*'], name: vendor-*}]";
    let server = Server::start(&cluster, config, "");
    server.register();

    let refused = cluster.apply("denied", &deployment("orders", TIGHT_JVM));
    let reason = "denied the request: [heap-exceeds-limit] In Deployment orders, container app has a heap of 1Gi";
    assert!(refused.code == 1 && refused.stderr.contains(reason), "{refused:?}");
    assert_eq!(cluster.kubectl("get deploy orders -n denied").code, 1);
    assert!(cluster.apply("denied", &pod("orders", "far", TIGHT_JVM)).stderr.contains("denied the request: [heap"));
    let refused = resize(&cluster, "denied", "", "memory", "512Mi");
    assert!(refused.code == 1 && refused.stderr.contains("[resize-restarts] this resize restarts container app"));

    for name in ["vendor-db", "knowing, annotations: {podfit/ignore: heap-exceeds-limit}"] {
        assert_eq!(cluster.apply("denied", &deployment(name, TIGHT_JVM)).ok().stderr, "");
    }
    // A fault that was there before does not block a change.
    let changed = cluster.kubectl("set image deploy/legacy app=app:2 -n denied").ok();
    assert!(changed.stderr.starts_with("Warning: podfit[heap-exceeds-limit]"), "{changed:?}");
    assert_eq!(cluster.kubectl("label deploy/legacy team=a -n denied").ok().stderr, "");
    server.await_metrics(|text| text.contains(r#"podfit_reviews_total{resource="pods/resize",decision="denied"} 1"#));
}

#[test]
fn a_vpa_meets_the_hpa_that_is_already_in_the_cluster() {
    let cluster = cluster();
    cluster.fill("looped", &(deployment("web", SMALL) + &hpa("web")));
    let server = Server::start(&cluster, "webhook: {deny: {rules: [hpa-vpa-loop]}}", "");
    server.register();

    let refused = cluster.apply("looped", &vpa("web"));
    let reason = "[hpa-vpa-loop] HorizontalPodAutoscaler web and VerticalPodAutoscaler web form a feedback loop on cpu";
    assert!(refused.code == 1 && refused.stderr.contains(reason), "{refused:?}");

    cluster.kubectl("delete hpa web -n looped").ok();
    await_stderr(|| cluster.apply("looped", &vpa("web")), |text| !text.contains("denied")).ok();
    let dry_run = || cluster.kubectl_with("create -n looped --dry-run=server -f -", &hpa("web"));
    await_stderr(dry_run, |text| text.contains(reason));
}

#[test]
fn custom_resources_are_judged_too() {
    let cluster = cluster();
    cluster.fill("custom", &(deployment("web", SMALL) + &hpa("web")));
    let server = Server::start(&cluster, "", "");
    server.register();

    let scaled = "spec: {scaleTargetRef: {name: web}, triggers: [{type: cpu, metricType: Utilization, metadata: {value: '60'}}]}";
    let class = "spec: {nodePoolAutoCreation: {enabled: true}, priorities: [{machineFamily: n44}]}";
    let quota = "spec: {limits: {resources: {requests.cpu: 64}}}";
    for (manifest, rule) in [
        (object("keda.sh/v1alpha1", "ScaledObject", "web", scaled), "competing-autoscalers"),
        (object("cloud.google.com/v1", "ComputeClass", "general", class), "unknown-machine"),
        (object("autoscaling.x-k8s.io/v1alpha1", "CapacityQuota", "cap", quota), "capacity-quota-limits-nothing"),
    ] {
        let run = cluster.kubectl_with("create -n custom --dry-run=server -f -", &manifest).ok();
        assert!(run.stderr.contains(&format!("Warning: podfit[{rule}]")), "{rule}: {run:?}");
    }
}

#[test]
fn while_it_is_down_everything_is_let_in() {
    let cluster = cluster();
    cluster.fill("open", "");
    let mut server = Server::start(&cluster, "webhook: {deny: {severity: warning}}", "");
    server.register();
    assert_eq!(cluster.apply("open", &deployment("orders", TIGHT_JVM)).code, 1);
    server.terminate();
    assert!(server.process.wait().unwrap().success());
    assert_eq!(cluster.apply("open", &deployment("orders", TIGHT_JVM)).ok().stderr, "");
}

#[test]
fn the_server_accepts_the_shipped_manifests_and_podfit_finds_nothing_in_them() {
    let cluster = cluster();
    let (kubeconfig, text) =
        (install(&cluster), std::fs::read_to_string(workspace().join("deploy/webhook.yaml")).unwrap());
    let run = cluster.kubectl_with("apply --dry-run=server --validate=strict -f -", &text).ok();
    assert!(run.stderr.is_empty() && run.stdout.contains("validatingwebhookconfiguration"), "{run:?}");
    Run::of(&mut cluster.podfit_command(&kubeconfig, "check - --fail-on info"), &text).ok();

    // The container's own arguments and config get as far as the certificate.
    let of_kind = |kind: &str| manifests().into_iter().find(|object| object["kind"] == kind).unwrap();
    std::fs::write(cluster.path("config.yaml"), of_kind("ConfigMap")["data"]["config.yaml"].as_str().unwrap()).unwrap();
    let arguments = of_kind("Deployment")["spec"]["template"]["spec"]["containers"][0]["args"].clone();
    let arguments = serde_json::from_value::<Vec<String>>(arguments).unwrap().join(" ");
    let arguments = arguments.replace("/etc/podfit/config/", "").replace("/etc/podfit/tls", "absent");
    let run = cluster.podfit(&kubeconfig, &arguments.replace("0.0.0.0", "127.0.0.1"));
    assert!(run.code == 2 && run.stderr.contains("cannot read absent/tls.crt"), "{run:?}");
}

#[test]
fn the_shipped_role_grants_what_is_watched_and_no_more() {
    let lists = Module::new().ask(ListsRequest { purpose: Purpose::Webhook, ..ListsRequest::default() });
    let group = |api_version: &str| api_version.rsplit_once('/').map_or("", |(group, _)| group).to_owned();
    let watched: BTreeSet<_> = lists.iter().map(|list| (group(&list.api_versions[0]), list.resource.clone())).collect();

    let role = manifests().into_iter().find(|object| object["kind"] == "ClusterRole").unwrap();
    let mut granted = BTreeSet::new();
    for rule in role["rules"].as_array().unwrap() {
        assert_eq!(rule["verbs"], json!(["list", "watch"]));
        let names = |key: &str| serde_json::from_value::<Vec<String>>(rule[key].clone()).unwrap();
        for group in names("apiGroups") {
            granted.extend(names("resources").into_iter().map(|resource| (group.clone(), resource)));
        }
    }
    assert_eq!(granted, watched);
}

#[test]
fn a_plugin_of_the_config_can_deny() {
    let cluster = cluster();
    cluster.fill("owned", "");
    // One reply serves for both calls: it has the plugin's name, and a remark on the first workload.
    let remark = json!({"workload": 0, "rule": "owner", "severity": "error", "field": {"workload": "metadata"}, "message": "No owner"});
    let reply = json!({"ok": {"name": "team", "remarks": [remark]}}).to_string();
    let framed: String = (reply.len() as u32)
        .to_le_bytes()
        .into_iter()
        .chain(reply.bytes())
        .map(|byte| format!("\\{byte:02x}"))
        .collect();
    let plugin = format!(
        r#"(module (memory (export "memory") 4) (data (i32.const 16) "{framed}")
            (func (export "podfit_abi") (result i32) (i32.const 1))
            (func (export "podfit_buffer") (param i32) (result i32) (i32.const 65536))
            (func (export "podfit_chunk"))
            (func (export "podfit_request") (result i32) (i32.const 16)))"#
    );
    std::fs::write(cluster.path("team.wasm"), wat::parse_str(plugin).unwrap()).unwrap();
    let server = Server::start(&cluster, "plugins: [{path: team.wasm}]\nwebhook: {deny: {rules: [team/owner]}}", "");
    server.register();
    let refused = cluster.apply("owned", &deployment("web", SMALL));
    assert!(refused.code == 1 && refused.stderr.contains("denied the request: [team/owner] No owner"), "{refused:?}");
}
