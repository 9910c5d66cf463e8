//! What is read from a cluster, and what a snapshot keeps of it.

use policy_api::{EndSnapshot, HpaRequest, ListsRequest, Options, Purpose, TrimRequest, Unread};
use serde_json::{Value, json};

use crate::support::{Podfit, check, controller, rules, sizes};

fn lists(purpose: Purpose) -> ListsRequest {
    ListsRequest { purpose, namespace: "shop".into(), all_namespaces: false }
}

fn trimmed(page: &Value) -> String {
    Podfit::default().ask(TrimRequest { page: page.to_string() }).unwrap().yaml
}

fn ending(server_version: &str, unread: &[(&str, Unread)]) -> String {
    let unread = unread.iter().map(|(title, why)| ((*title).to_owned(), *why)).collect();
    let (server_version, now) = (server_version.to_owned(), "2026-01-05T09:00:00Z".to_owned());
    Podfit::default().ask(EndSnapshot { lists: lists(Purpose::Check), server_version, now, unread }).unwrap()
}

fn pod(mut container: Value) -> Value {
    (container["name"], container["resources"]) = ("app".into(), json!({"limits": {"cpu": "2", "memory": "1Gi"}}));
    container["image"] = container["image"].as_str().unwrap_or("app").into();
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": [container]}})
}

#[test]
fn each_purpose_reads_only_what_it_needs() {
    let titles =
        |purpose| -> Vec<_> { Podfit::default().ask(lists(purpose)).unwrap().into_iter().map(|it| it.title).collect() };
    let (check, resize) = (titles(Purpose::Check), titles(Purpose::Resize));
    for (title, for_check, for_resize) in [
        ("pods", true, true),
        ("roles", true, false),
        ("pod metrics", false, true),
        ("pods of other namespaces", false, true),
    ] {
        assert_eq!([&check, &resize].map(|all| all.iter().any(|it| it == title)), [for_check, for_resize], "{title}");
    }
    let snapshot = Podfit::default().ask(lists(Purpose::Snapshot)).unwrap();
    assert!(
        snapshot
            .iter()
            .all(|list| list.resource != "secrets" && (list.resource != "configmaps" || list.name.is_some()))
    );
}

#[test]
fn the_items_of_a_page_get_their_kind_and_the_page_tells_the_next() {
    let items = json!([{"metadata": {"name": "a", "managedFields": [{}]}}]);
    let page = json!({"apiVersion": "v1", "kind": "NodeList", "metadata": {"continue": "more"}, "items": items});
    let page = Podfit::default().ask(TrimRequest { page: page.to_string() }).unwrap();
    assert_eq!(page.yaml, "---\napiVersion: v1\nkind: Node\nmetadata:\n  name: a\n");
    assert_eq!((page.objects, page.next.as_deref()), (1, Some("more")));
    assert!(Podfit::default().ask(TrimRequest { page: "<html>Sign in</html>".into() }).is_err());
}

#[test]
fn of_commands_and_variables_only_the_runtime_hints_stay() {
    let env = |name: &str, value: &str| json!({"name": name, "value": value});
    let downward = json!({"name": "GOMEMLIMIT", "valueFrom": {"resourceFieldRef": {"resource": "limits.memory"}}});
    let hidden =
        json!({"name": "JAVA_TOOL_OPTIONS", "valueFrom": {"configMapKeyRef": {"name": "jvm", "key": "options"}}});
    for container in [
        json!({"command": ["/app", "--token", "SECRET"], "env": [env("DB", "SECRET")]}),
        json!({"command": ["java", "-Dkey=SECRET", "-Xmx900m", "-jar", "SECRET.jar", "-Xmx1m"]}),
        json!({"command": ["java", "-cp", "SECRET", "-XX:MaxRAMPercentage=80", "com.SECRET.Main"]}),
        json!({"env": [env("JAVA_TOOL_OPTIONS", "-Dtrust=SECRET -Xmx$(HEAP)"), env("HEAP", "700m"), env("SECRET", "1")]}),
        json!({"command": ["sh", "-c", "export OPTS=\"-Dkey=SECRET -Xmx1g\" KEY=SECRET\ncurl -u SECRET; exec java $OPTS -jar a.jar"]}),
        json!({"command": ["java", "-jar", "a.jar"], "env": [hidden, env("DB", "SECRET")]}),
        json!({"args": ["node", "--max-old-space-size=900", "SECRET.js", "--key=SECRET"]}),
        json!({"env": [downward, env("GODEBUG", "SECRET=1,updatemaxprocs=0")]}),
        json!({"env": [env("DOTNET_GCHeapHardLimit", "0x40000000"), env("ASPNETCORE_Password", "SECRET")]}),
        json!({"command": ["gunicorn", "--env", "KEY=SECRET", "-w", "4", "SECRET:app"]}),
        json!({"image": "eclipse-temurin:21", "command": ["sleep", "SECRET"]}),
    ] {
        let (whole, cut) = (pod(container.clone()).to_string(), trimmed(&pod(container)));
        assert!(!cut.contains("SECRET"), "{cut}");
        let resized = |text: &str| {
            Podfit::with(text).resize(
                Options::default(),
                "web",
                &[sizes("app", "cpu=1,memory=800Mi", "cpu=1,memory=800Mi")],
            )
        };
        assert_eq!(resized(&cut).containers, resized(&whole).containers, "{cut}");
    }
}

#[test]
fn what_a_script_computes_is_not_kept() {
    let cut = trimmed(&pod(json!({"command": ["sh", "-c", "java $(curl -u SECRET host) -jar a.jar"]})));
    assert!(cut.contains("java") && !cut.contains("SECRET"), "{cut}");
}

#[test]
fn the_other_places_of_secrets_are_left_out() {
    let mut pod = pod(json!({"readinessProbe": {"httpGet": {"httpHeaders": [{"value": "SECRET"}]}}}));
    pod["metadata"]["annotations"] = json!({
        "kubectl.kubernetes.io/last-applied-configuration": "{\"env\":\"SECRET\"}",
        "database": "postgres://app:SECRET@db",
        "linkerd.io/inject": "enabled",
    });
    pod["spec"]["ephemeralContainers"] = json!([{"name": "debug", "command": ["psql", "SECRET"]}]);
    pod["status"] = json!({"containerStatuses": [{"name": "app", "lastState": {"terminated": {"message": "SECRET"}}}]});
    let job = json!({"metadata": pod["metadata"], "spec": {"template": pod}});
    let cron = json!({"apiVersion": "batch/v1", "kind": "CronJob", "spec": {"jobTemplate": job}});
    let trigger =
        json!({"type": "rabbitmq", "metadata": {"host": "amqp://SECRET", "password": "SECRET", "value": "20"}});
    let scaled = json!({"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "spec": {"triggers": [trigger]}});
    for (object, kept) in [(pod, "linkerd.io/inject"), (cron, "linkerd.io/inject"), (scaled, "value: \"20\"")] {
        let cut = trimmed(&object);
        assert!(cut.contains(kept) && !cut.contains("SECRET"), "{cut}");
    }
}

#[test]
fn a_snapshot_gives_the_release_and_says_what_it_lacks() {
    let report = check(ending("v1.33.4-gke.1", &[("nodes", Unread::Forbidden), ("rollouts", Unread::NotFound)]));
    assert_eq!((report.header.kube_version.as_str(), rules(&report).len()), ("1.33", 0));
    let assumptions = report.header.assumptions.join("\n");
    assert!(assumptions.contains("taken to be none: nodes.") && assumptions.contains("there are none: rollouts."));
    assert!(!assumptions.contains("behave as"));

    let report = check(ending("v1.31.0", &[]));
    assert!(
        report
            .header
            .assumptions
            .contains(&"The cluster runs Kubernetes v1.31.0, and is taken to behave as 1.33 does.".to_owned())
    );
}

#[test]
fn a_file_of_a_namespace_that_was_not_read_is_judged_and_said_to_be_alone() {
    let mut podfit = Podfit::with(ending("v1.34.0", &[]));
    podfit.load(
        "new.yaml",
        controller("Deployment", "web", "", "") + &controller("Deployment", "api, namespace: far", "", ""),
    );
    let report = podfit.check(Options::default());
    assert_eq!(report.workloads.iter().map(|it| it.namespace.as_str()).collect::<Vec<_>>(), ["shop", "far"]);
    assert!(report.header.assumptions.iter().any(|it| it.contains("what is in far is judged without")));
}

#[test]
fn an_external_metric_comes_from_the_status_beside_measured_ones() {
    let input = controller("Deployment", "web", "replicas: 2", "")
        + "---
{apiVersion: metrics.k8s.io/v1beta1, kind: PodMetrics, metadata: {name: other}, containers: [{name: app, usage: {cpu: 1m}}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 9
  metrics: [{type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: 10}}}]
status:
  currentReplicas: 2
  currentMetrics: [{type: External, external: {metric: {name: queue}, current: {averageValue: 20}}}]
";
    let desired = |text: &str| Podfit::with(text).ask(HpaRequest::default()).unwrap().autoscalers[0].desired_replicas;
    assert_eq!((desired(&input), desired(&(input.clone() + &ending("v1.34.0", &[])))), (2, 4));
}

#[test]
fn an_annotation_that_may_be_a_credential_is_left_out() {
    let mut object = pod(json!({}));
    object["metadata"]["annotations"] = json!({
        "example.com/api-key": "hunter2", "dsn": "app:hunter2@tcp(db:3306)/shop", "hook": "https://example.com/hunter2",
        "sidecar.istio.io/inject": "true", "team": "payments",
    });
    let yaml = trimmed(&object);
    assert!(
        !yaml.contains("hunter2") && yaml.contains("sidecar.istio.io/inject") && yaml.contains("payments"),
        "{yaml}"
    );
}
