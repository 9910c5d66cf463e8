//! What `check` says of autoscalers: a loop only where there is one, and nothing of a sound set-up.

use policy_api::Severity;

use crate::support::{check, controller, mended, object, rules};

const SIZED: &str = "resources: {requests: {cpu: 500m, memory: 1Gi}}";
const TARGET: &str = "{apiVersion: apps/v1, kind: Deployment, name: web}";
const BOUNDED: &str = "maxAllowed: {cpu: 2, memory: 4Gi}";
const QUEUE: &str =
    "{type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: 5}}}";

fn custom(version: &str, kind: &str, name: &str, spec: &str) -> String {
    format!("---\n{{apiVersion: {version}, kind: {kind}, metadata: {{name: {name}}}, spec: {{{spec}}}}}\n")
}

fn hpa(metric: &str) -> String {
    custom(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "web",
        &format!("scaleTargetRef: {TARGET}, minReplicas: 2, maxReplicas: 9, metrics: [{metric}]"),
    )
}

fn scaled_object(trigger: &str) -> String {
    custom(
        "keda.sh/v1alpha1",
        "ScaledObject",
        "web",
        &format!("scaleTargetRef: {{name: web}}, minReplicaCount: 2, triggers: [{trigger}]"),
    )
}

fn vpa(mode: &str, policies: &str) -> String {
    let spec = format!(
        "targetRef: {TARGET}, updatePolicy: {{updateMode: '{mode}'}}, resourcePolicy: {{containerPolicies: [{policies}]}}"
    );
    custom("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", &spec)
}

fn resource(name: &str, target: &str) -> String {
    format!("{{type: Resource, resource: {{name: {name}, target: {{{target}}}}}}}")
}

fn utilization(name: &str) -> String {
    resource(name, "type: Utilization, averageUtilization: 60")
}

fn of_container(name: &str) -> String {
    format!(
        "{{type: ContainerResource, containerResource: {{name: cpu, container: {name}, target: {{type: Utilization, averageUtilization: 60}}}}}}"
    )
}

/// Containers `app` and `other`, and a native sidecar `proxy`.
fn web() -> String {
    let more = format!(
        "{SIZED}}}, {{name: other, image: o, {SIZED}}}], initContainers: [{{name: proxy, image: p, restartPolicy: Always, {SIZED}"
    );
    controller("Deployment", "web", "", &more)
}

#[test]
fn a_loop_is_reported_only_where_the_vpa_moves_what_the_hpa_divides_by() {
    let all = |fields: &str| format!("{{containerName: '*', {fields}}}");
    for (scaler, mode, policies, is_loop) in [
        (hpa(&utilization("cpu")), "Recreate", String::new(), true),
        (hpa(&utilization("memory")), "InPlaceOrRecreate", all("controlledValues: RequestsOnly"), true),
        (hpa(&utilization("cpu")), "Initial", String::new(), true),
        (hpa(&utilization("cpu")), "Off", String::new(), false),
        (hpa(&utilization("cpu")), "Recreate", all("controlledResources: [memory]"), false),
        (hpa(&utilization("cpu")), "Recreate", all("minAllowed: {cpu: 1}, maxAllowed: {cpu: 1}"), false),
        (hpa(&resource("cpu", "type: AverageValue, averageValue: 300m")), "Recreate", String::new(), false),
        (hpa(&of_container("app")), "Recreate", "{containerName: other}".to_owned(), true),
        (hpa(&of_container("app")), "Recreate", "{containerName: app, mode: 'Off'}".to_owned(), false),
        (hpa(&of_container("proxy")), "Recreate", String::new(), false),
        (hpa(QUEUE), "Recreate", String::new(), false),
        (
            scaled_object("{type: cpu, metricType: Utilization, metadata: {value: '60'}}"),
            "Recreate",
            String::new(),
            true,
        ),
        (
            scaled_object("{type: cpu, metricType: AverageValue, metadata: {value: 300m}}"),
            "Recreate",
            String::new(),
            false,
        ),
        (scaled_object("{type: kafka, metadata: {lagThreshold: '50'}}"), "Recreate", String::new(), false),
    ] {
        let report = check(web() + &scaler + &vpa(mode, &policies));
        assert_eq!(
            rules(&report).contains(&"hpa-vpa-loop"),
            is_loop,
            "{scaler} {mode} {policies}: {:?}",
            rules(&report)
        );
        assert!(report.findings.iter().all(|finding| finding.severity < Severity::Error), "{:?}", report.findings);
    }
}

#[test]
fn a_sound_pair_split_by_resource_has_no_finding() {
    let policy = format!("{{containerName: '*', controlledResources: [memory], {BOUNDED}}}");
    assert_eq!(rules(&check(web() + &hpa(&utilization("cpu")) + &vpa("InPlaceOrRecreate", &policy))), [""; 0]);
}

#[test]
fn a_request_that_a_default_or_the_vpa_supplies_is_not_missing() {
    let bare = controller("Deployment", "web", "", "") + &hpa(&utilization("cpu"));
    assert_eq!(rules(&check(&bare)), ["hpa-missing-request"]);
    let range = object("LimitRange", "defaults", "spec: {limits: [{type: Container, defaultRequest: {cpu: 100m}}]}");
    for supplier in [range, vpa("Initial", "")] {
        assert!(!rules(&check(bare.clone() + &supplier)).contains(&"hpa-missing-request"));
    }
    assert!(check(web() + &hpa(&of_container("ap"))).findings[0].fix.contains("app"));
}

#[test]
fn a_target_that_is_merely_absent_is_an_assumption() {
    let report = check(controller("Deployment", "checkout", "", SIZED) + &hpa(&utilization("cpu")));
    assert!(report.findings.is_empty() && report.header.assumptions.iter().any(|it| it.contains("Deployment web")));
    let report = check(controller("StatefulSet", "web", "", SIZED) + &hpa(&utilization("cpu")));
    assert_eq!(report.findings[0].fix, "Did you mean StatefulSet web?");
}

#[test]
fn the_hpa_that_keda_made_is_no_rival_and_a_dumped_count_is_no_fault() {
    let scaled = scaled_object("{type: kafka, metadata: {lagThreshold: '50'}}");
    assert!(rules(&check(web() + &scaled + &hpa(&utilization("cpu")))).contains(&"competing-autoscalers"));
    let made = hpa(&utilization("cpu")).replacen(
        "{name: web}",
        "{name: keda-hpa-web, labels: {scaledobject.keda.sh/name: web}}",
        1,
    );
    let dumped = controller("Deployment", "web, generation: 4", "replicas: 5", SIZED);
    assert_eq!(rules(&check(dumped + &scaled + &made)), [""; 0]);
}

#[test]
fn a_named_policy_loses_what_the_wildcard_sets() {
    let report = check(
        web()
            + &hpa(&utilization("cpu"))
            + &vpa(
                "Off",
                &format!("{{containerName: '*', {BOUNDED}}}, {{containerName: app}}, {{containerName: proxy}}"),
            ),
    );
    let messages: Vec<_> =
        report.findings.iter().map(|finding| finding.message.split_once(", the policy for ").unwrap().1).collect();
    assert_eq!(messages, ["app loses the maxAllowed of \"*\"", "proxy is ignored"]);
}

#[test]
fn a_max_allowed_above_the_largest_node_is_a_warning() {
    let text = controller("Deployment", "web", "replicas: 2", SIZED)
        + &vpa("Recreate", &format!("{{containerName: app, {BOUNDED}}}"));
    assert!(check(&text).findings.is_empty());
    let report = check(text + &object("Node", "small", "status: {allocatable: {cpu: 1, memory: 8Gi}}"));
    assert_eq!((rules(&report), report.findings[0].severity), (vec!["vpa-unbounded"], Severity::Warning));
}

fn severities(text: &str, rule: &str) -> Vec<Severity> {
    check(text).findings.iter().filter(|finding| finding.rule == rule).map(|finding| finding.severity).collect()
}

fn budget(count: &str) -> String {
    let spec = format!("{count}, selector: {{matchLabels: {{app: web}}}}, unhealthyPodEvictionPolicy: AlwaysAllow");
    custom("policy/v1", "PodDisruptionBudget", "web", &spec)
}

#[test]
fn a_budget_counts_the_pods_of_every_workload_that_it_covers() {
    let blocked = |text: String| !severities(&text, "vpa-blocked-by-budget").is_empty();
    let pair = |name| controller("Deployment", name, "replicas: 2", SIZED);
    let alone = pair("web") + &vpa("Recreate", "") + &budget("minAvailable: 2");
    assert!(blocked(alone.clone()));
    assert!(!blocked(alone + &pair("canary")));

    let daemon = controller("DaemonSet", "web", "", SIZED) + &vpa("Recreate", "").replace("Deployment", "DaemonSet");
    assert!(!blocked(daemon.clone() + &budget("minAvailable: 1")));
    assert!(blocked(daemon + &budget("maxUnavailable: 0")));
}

#[test]
fn a_budget_covers_once_what_its_expressions_select() {
    for (term, findings) in [("In, values: [db, web, web]", 1), ("In, values: [db]", 0), ("NotIn, values: [db]", 1)] {
        let selector = format!("matchExpressions: [{{key: app, operator: {term}}}]");
        let text = controller("Deployment", "web", "replicas: 2", SIZED)
            + &vpa("Recreate", "")
            + &budget("maxUnavailable: 0").replace("matchLabels: {app: web}", &selector);
        assert_eq!(severities(&text, "vpa-blocked-by-budget").len(), findings, "{term}");
    }
}

#[test]
fn a_vpa_that_is_bounded_within_the_pod_level_resources_is_sound() {
    let pod_level = "resources: {requests: {cpu: 2, memory: 4Gi}, limits: {cpu: 2, memory: 4Gi}}, containers: [";
    for (container, bounds, is_sound) in [
        (SIZED, BOUNDED, true),
        (SIZED, "maxAllowed: {cpu: 3, memory: 4Gi}", false),
        (SIZED, "maxAllowed: {cpu: 2}", false),
        ("resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {cpu: 1}}", BOUNDED, false),
    ] {
        let text = controller("Deployment", "web", "replicas: 2", container).replace("containers: [", pod_level)
            + &vpa("Recreate", &format!("{{containerName: app, {bounds}}}"));
        assert_eq!(severities(&text, "vpa-pod-level").is_empty(), is_sound, "{text}");
    }
}

#[test]
fn a_limit_range_keeps_a_limit_from_outgrowing() {
    let text = controller("Deployment", "web", "replicas: 2", "resources: {requests: {cpu: 100m}, limits: {cpu: 1}}")
        + &vpa("Recreate", "");
    assert_eq!(severities(&text, "vpa-limit-outgrows"), [Severity::Info]);
    let range = object("LimitRange", "caps", "spec: {limits: [{type: Container, max: {cpu: 2}}]}");
    assert_eq!(severities(&(text + &range), "vpa-limit-outgrows"), []);
}

#[test]
fn a_vpa_supplies_a_request_to_its_containers_and_not_to_a_sidecar() {
    let scalers = hpa(&utilization("cpu")) + &vpa("Initial", "");
    let zero = controller("Deployment", "web", "", "resources: {requests: {cpu: 0}}");
    assert_eq!(severities(&(zero + &scalers), "hpa-missing-request"), []);
    let sidecar = "args: []}], initContainers: [{name: proxy, image: p, restartPolicy: Always";
    let report = check(controller("Deployment", "web", "", sidecar) + &scalers);
    let finding = report.findings.iter().find(|finding| finding.rule == "hpa-missing-request").unwrap();
    assert!(finding.why.starts_with("Container proxy"), "{}", finding.why);
}

#[test]
fn a_vpa_needs_its_targets_kind_letter_for_letter() {
    let sound = controller("Deployment", "web", "replicas: 2", SIZED)
        + &vpa("Recreate", &format!("{{containerName: app, {BOUNDED}}}"));
    let typed = sound.replace("kind: Deployment, name", "kind: deployment, name");
    let report = check(&typed);
    assert_eq!(rules(&report), ["autoscaler-target"]);
    assert_eq!(mended(&typed, &report.findings[0]).replace('"', ""), sound);
}

#[test]
fn keda_takes_over_only_the_hpa_that_it_names() {
    let claiming = |name: &str| {
        let annotated = "{name: web, annotations: {scaledobject.keda.sh/transfer-hpa-ownership: 'true'}}";
        let named = format!("advanced: {{horizontalPodAutoscalerConfig: {{name: {name}}}}}, triggers");
        let scaled = scaled_object("{type: kafka, metadata: {lagThreshold: '50'}}");
        web() + &hpa(&utilization("cpu")) + &scaled.replacen("{name: web}", annotated, 1).replace("triggers", &named)
    };
    assert_eq!(rules(&check(claiming("web"))), [""; 0]);
    assert_eq!(rules(&check(claiming("another"))), ["competing-autoscalers"]);
}

#[test]
fn scaled_objects_of_one_namespace_may_not_share_an_hpas_name() {
    let scaled = |name: &str, hpa: &str| {
        let spec = format!(
            "scaleTargetRef: {{name: {}}}, advanced: {{horizontalPodAutoscalerConfig: {{name: '{hpa}'}}}}, \
             triggers: [{{type: kafka, metadata: {{lagThreshold: '50'}}}}]",
            &name[..1]
        );
        custom("keda.sh/v1alpha1", "ScaledObject", name, &spec)
    };
    let refused = |text: String| severities(&text, "invalid-autoscaler").len();
    assert_eq!(refused(scaled("a", "shared") + &scaled("b", "shared")), 1);
    assert_eq!(refused(scaled("a", "") + &scaled("b", "keda-hpa-a")), 1);
    assert_eq!(refused(scaled("a", "shared") + &scaled("b, namespace: other", "shared")), 0);
}

#[test]
fn a_selector_overlaps_through_its_expressions_too() {
    let listing = |apps: &str| {
        let selector = format!("matchExpressions: [{{key: app, operator: In, values: [{apps}]}}]");
        let other = controller("Deployment", "batch", "", SIZED).replace("app: web", "app: batch");
        web().replace("matchLabels: {app: web}", &selector) + &other + &hpa(&utilization("cpu"))
    };
    assert_eq!(rules(&check(listing("web"))), [""; 0]);
    assert_eq!(rules(&check(listing("web, batch"))), ["hpa-selector-overlap"]);
}

#[test]
fn autoscalers_that_share_pods_stop_whatever_their_metrics() {
    let text = web() + &hpa(QUEUE) + &controller("Deployment", "idle", "", SIZED);
    assert_eq!(rules(&check(&text)), [""; 0]);
    let canary = controller("Deployment", "canary", "", SIZED)
        + &scaled_object("{type: kafka, metadata: {lagThreshold: '50'}}").replace("name: web", "name: canary");
    let report = check(text + &canary);
    assert_eq!(rules(&report), ["hpa-selector-overlap"; 2]);
    assert!(report.findings.iter().all(|finding| finding.why.contains("AmbiguousSelector")), "{:?}", report.findings);
}

#[test]
fn an_hpa_cannot_scale_a_deployment_through_a_group_that_has_none() {
    let sound = controller("Deployment", "web", "", SIZED) + &hpa(QUEUE);
    let stale = sound.replace("Ref: {apiVersion: apps/v1", "Ref: {apiVersion: extensions/v1beta1");
    let report = check(&stale);
    assert_eq!((rules(&report), report.findings[0].severity), (vec!["autoscaler-target"], Severity::Error));
    assert_eq!(mended(&stale, &report.findings[0]).replace('"', ""), sound);
}

#[test]
fn an_hpa_that_is_refused_makes_no_selector_ambiguous() {
    let refused = hpa(QUEUE).replace("name: web", "name: canary").replace("minReplicas: 2", "minReplicas: 10");
    let report = check(web() + &hpa(QUEUE) + &controller("Deployment", "canary", "", SIZED) + &refused);
    assert_eq!(rules(&report), ["invalid-autoscaler"]);
}
