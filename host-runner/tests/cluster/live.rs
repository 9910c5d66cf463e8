use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::control_plane::{Cluster, Run, cluster, eventually};
use crate::objects::{SMALL, TIGHT_JVM, add_node, deployment, hpa, object, pod, start_pod, vpa};

const NOW: &str = "--now 2026-01-05T09:00:00Z";
const PASSWORD: &str = "hunter2";

/// Seven pods, two Deployments with something wrong, and a Secret.
fn shop() -> String {
    let jvm = format!(
        "command: [sh, -c, 'login --password {PASSWORD} && exec java $JAVA_OPTS -jar app.jar --key={PASSWORD}'], \
         env: [{{name: DB, value: {PASSWORD}}}, {{name: JAVA_OPTS, value: '-Ddb={PASSWORD} -Xmx1g'}}], \
         livenessProbe: {{exec: {{command: [ping, {PASSWORD}]}}}}, resources: {{limits: {{memory: 1Gi}}}}"
    );
    let pods: String = (0..7).map(|index| pod(&format!("pod-{index}"), "elsewhere", SMALL)).collect();
    let range = "spec: {limits: [{type: Container, default: {cpu: '2'}}]}";
    [
        object("v1", "LimitRange", "defaults", range),
        object("v1", "ResourceQuota", "compute", "spec: {hard: {requests.cpu: '40'}, scopes: [Terminating]}"),
        object("v1", "Secret", "database", &format!("stringData: {{password: {PASSWORD}}}")),
        deployment("orders", &jvm),
        deployment("web", SMALL),
        hpa("web"),
        vpa("web"),
        pods,
    ]
    .concat()
}

/// The kubeconfig of a service account, `reader`, that has these rules in its namespace or, with `ClusterRole`, in all.
fn reader(cluster: &Cluster, namespace: &str, role: &str, rules: &str) -> PathBuf {
    let rbac = |kind: &str, rest: &str| object("rbac.authorization.k8s.io/v1", kind, namespace, rest);
    let binding = format!(
        "roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: {role}, name: {namespace}}}\n\
         subjects: [{{kind: ServiceAccount, name: reader, namespace: {namespace}}}]"
    );
    let objects = [
        object("v1", "ServiceAccount", "reader", ""),
        rbac(role, &format!("rules: [{rules}]")),
        rbac(&format!("{role}Binding"), &binding),
    ];
    cluster.apply(namespace, &objects.concat()).ok();
    cluster.await_permission(namespace, "reader", "list pods");
    cluster.kubeconfig_of(namespace, "reader")
}

/// Without where things stand in their source, and without the assumptions.
fn judgement(run: &Run) -> Value {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(map) => {
                map.retain(|key, _| {
                    !["file", "line", "column", "span", "excerpt", "edits", "field"].contains(&key.as_str())
                });
                map.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let mut report = run.json();
    report.as_object_mut().unwrap().retain(|key, _| !["assumptions", "input"].contains(&key.as_str()));
    strip(&mut report);
    // The order within an object follows that of its fields.
    report["findings"].as_array_mut().unwrap().sort_by_key(Value::to_string);
    report
}

fn column(run: &Run, list: &str, field: &str) -> Vec<String> {
    run.json()[list].as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assumption(run: &Run, about: &str) -> String {
    let all: Vec<String> = serde_json::from_value(run.json()["assumptions"].clone()).unwrap();
    all.iter().find(|it| it.contains(about)).unwrap_or_else(|| panic!("nothing about {about} in {all:#?}")).clone()
}

/// What `check` says of kubectl's dump of these kinds.
fn from_dump(cluster: &Cluster, namespace: &str, kinds: &str) -> Run {
    fs::write(cluster.path("dump.yaml"), cluster.kubectl(&format!("get {kinds} -n {namespace} -o yaml")).ok().stdout)
        .unwrap();
    let version = cluster.kubectl("version -o json").ok().json()["serverVersion"]["gitVersion"].clone();
    let version = version.as_str().unwrap();
    cluster.podfit(&cluster.admin(), &format!("check dump.yaml -o json -n {namespace} --kube-version {version} {NOW}"))
}

#[test]
fn it_reads_in_pages_never_writes_and_reports_as_on_a_dump() {
    let cluster = cluster();
    cluster.fill("paged", &shop());
    let user = reader(&cluster, "paged", "ClusterRole", "{apiGroups: ['*'], resources: ['*'], verbs: ['*']}");

    let live = cluster.podfit(&user, &format!("check --live --chunk-size 2 -o json {NOW}"));
    let kinds = "pods,deploy,limitranges,quota,nodes,verticalpodautoscalers,hpa,clusterroles,clusterrolebindings";
    assert_eq!(judgement(&live), judgement(&from_dump(&cluster, "paged", kinds)));
    assert_eq!(column(&live, "workloads", "name").len(), 9);
    let rules = column(&live, "findings", "rule");
    assert!(["heap-exceeds-limit", "hpa-vpa-loop"].iter().all(|rule| rules.iter().any(|it| it == rule)), "{rules:?}");
    assert_eq!(
        assumption(&live, "no such resource"),
        "The cluster has no such resource, so there are none: rollouts, nodepools."
    );
    assert!(!live.stdout.contains(PASSWORD));

    cluster.podfit(&user, "snapshot -A").ok();
    let requests = cluster.requests_of("paged", "reader");
    let pages =
        requests.iter().filter(|(_, uri)| uri.starts_with("/api/v1/namespaces/paged/pods?") && uri.contains("limit=2"));
    assert_eq!(pages.count(), 4);
    assert!(
        requests.iter().all(|(verb, uri)| ["get", "list"].contains(&verb.as_str()) && !uri.contains("secrets")),
        "{requests:#?}"
    );
}

#[test]
fn under_a_narrow_role_what_is_forbidden_is_assumed() {
    let cluster = cluster();
    cluster.fill("narrow", &shop());
    let user =
        reader(&cluster, "narrow", "Role", "{apiGroups: ['', apps], resources: [pods, deployments], verbs: [list]}");

    let live = cluster.podfit(&user, &format!("check --live -o json {NOW}"));
    assert_eq!(judgement(&live), judgement(&from_dump(&cluster, "narrow", "pods,deploy")));
    assert_eq!(column(&live, "workloads", "name").len(), 9);
    let forbidden = assumption(&live, "forbidden");
    assert!(
        ["limitranges", "nodes", "horizontalpodautoscalers"].iter().all(|it| forbidden.contains(it)),
        "{forbidden}"
    );

    for (flags, place) in [("-A", "across namespaces"), ("--context default", "in namespace default")] {
        let refused = cluster.podfit(&user, &format!("check --live {flags}"));
        assert!(refused.code == 2 && refused.stdout.is_empty() && refused.stderr.contains(place), "{refused:?}");
    }
    let named = cluster.podfit(&user, "check --live --context default -n narrow -o json");
    assert_eq!(column(&named, "workloads", "name").len(), 9);
}

#[test]
fn files_overlay_the_clusters_objects() {
    let cluster = cluster();
    cluster.fill("overlaid", &shop());
    let user = reader(&cluster, "overlaid", "Role", "{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}");
    let mended = deployment("orders", &TIGHT_JVM.replace("1g", "512m"));
    fs::write(cluster.path("old.yaml"), deployment("orders", TIGHT_JVM)).unwrap();
    fs::write(cluster.path("new.yaml"), mended + &deployment("big", "resources: {requests: {cpu: 3}}")).unwrap();

    let run = cluster.podfit(&user, "check --live new.yaml -o json");
    let names = column(&run, "workloads", "name");
    assert_eq!((names.len(), names.iter().filter(|name| *name == "orders").count()), (10, 1));
    assert!(column(&run, "workloads", "namespace").iter().all(|namespace| namespace == "overlaid"));
    let rules = column(&run, "findings", "rule");
    assert!(!rules.iter().any(|rule| rule == "heap-exceeds-limit" || rule == "duplicate-object"), "{rules:?}");
    // By the cluster's LimitRange.
    assert!(run.code == 1 && rules.iter().any(|rule| rule == "invalid-pods"), "{rules:?}");

    let diff = cluster.podfit(&user, "diff old.yaml new.yaml --live -o json");
    assert!(column(&diff, "findings", "rule").iter().any(|rule| rule == "invalid-pods"), "{diff:?}");
}

#[test]
fn a_resize_meets_the_pods_of_other_namespaces_on_its_node() {
    let cluster = cluster();
    add_node(&cluster, "shared");
    cluster.fill("tenant", &pod("web", "shared", SMALL));
    cluster.fill("neighbour", &pod("web", "shared", "resources: {requests: {cpu: 3}}"));
    ["tenant", "neighbour"].into_iter().for_each(|namespace| start_pod(&cluster, namespace, "web"));
    let user = reader(&cluster, "tenant", "ClusterRole", "{apiGroups: [''], resources: [pods, nodes], verbs: [list]}");

    for (cpu, outcome) in [("1", "in-place"), ("2", "deferred"), ("5", "infeasible")] {
        let run = cluster.podfit(&user, &format!("resize pod/web --live --requests cpu={cpu} -o json"));
        assert_eq!(run.json()["outcome"], outcome, "{run:?}");
    }
}

#[test]
fn an_hpa_is_explained_from_its_status_while_the_metrics_server_is_down() {
    let cluster = cluster();
    cluster.fill("scaled", &(deployment("web", SMALL) + &hpa("web")));
    cluster.kubectl("scale deploy/web -n scaled --replicas 2").ok();
    cluster.set_status("scaled", "deploy/web", json!({"replicas": 2}));
    let metric = json!({"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": 120}}});
    cluster.set_status(
        "scaled",
        "hpa/web",
        json!({"currentReplicas": 2, "desiredReplicas": 4, "currentMetrics": [metric]}),
    );
    // There is no such Service, so the API server has nowhere to connect to.
    let spec = "spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 1, versionPriority: 1, \
                service: {namespace: scaled, name: absent}}";
    cluster.apply("scaled", &object("apiregistration.k8s.io/v1", "APIService", "v1beta1.metrics.k8s.io", spec)).ok();

    let run = eventually(|| {
        let run = cluster.podfit(&cluster.admin(), "hpa --live -n scaled -o json").ok();
        if run.stdout.contains("does not answer") { Ok(run) } else { Err(run) }
    });
    cluster.kubectl("delete apiservice v1beta1.metrics.k8s.io").ok();
    assert!(assumption(&run, "does not answer").ends_with(": pod metrics."));
    assert_eq!(run.json()["autoscalers"][0]["desiredReplicas"], 4);
}

#[test]
fn a_snapshot_gives_the_same_report_and_holds_no_password() {
    let cluster = cluster();
    cluster.fill("saved", &shop());
    let admin = cluster.admin();
    let saved = cluster.podfit(&admin, "snapshot saved.yaml -n saved").ok();
    assert!(saved.stdout.is_empty() && saved.stderr.contains("for namespace saved"), "{saved:?}");
    let text = fs::read_to_string(cluster.path("saved.yaml")).unwrap();
    assert!(text.contains("-Xmx1g") && !text.contains(PASSWORD) && !text.contains("managedFields"), "{text}");

    let from_file = cluster.podfit(&admin, &format!("check saved.yaml -o json {NOW}"));
    let live = cluster.podfit(&admin, &format!("check --live -n saved -o json {NOW}"));
    assert_eq!(judgement(&from_file), judgement(&live));
    assert!(assumption(&from_file, "no such resource").contains("rollouts"));

    let failed = cluster.podfit(&admin, "snapshot saved.yaml -n No/Such");
    assert!(failed.code == 2 && failed.stderr.contains("not a name that a namespace can have"), "{failed:?}");
    assert_eq!(fs::read_to_string(cluster.path("saved.yaml")).unwrap(), text);
}

#[test]
fn a_cluster_that_cannot_be_used_is_named_in_the_error() {
    let cluster = cluster();
    let kubeconfig = fs::read_to_string(cluster.admin()).unwrap();
    fs::write(cluster.path("stranger"), kubeconfig.replace("token: \"", "token: \"not")).unwrap();
    for (flags, complaint) in [
        ("--live --context prod", r#"no context "prod", only ["local"]"#),
        ("--live --kubeconfig absent", "cannot read the kubeconfig"),
        ("--live --kubeconfig stranger", "Unauthorized"),
        ("--context local", "--live"),
        ("-A", "--live"),
    ] {
        let run = cluster.podfit(&cluster.admin(), &format!("check {flags}"));
        assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains(complaint), "{flags}: {run:?}");
    }
}
