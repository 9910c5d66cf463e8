//! Workloads, their owners and their quotas.

use policy_api::{CheckRequest, Options, QosClass, Severity};

use crate::support::{Podfit, check, controller, gated, object, pod, quota, release, rules};

const ONE_CORE: &str = "resources: {requests: {cpu: 1}}";

fn running(name: &str, owner: &str, phase: &str) -> String {
    let (kind, owner) = owner.split_once('/').unwrap();
    let meta =
        format!("{name}, labels: {{app: web}}, ownerReferences: [{{kind: {kind}, name: {owner}, controller: true}}]");
    object(
        "Pod",
        &meta,
        &format!("spec: {{containers: [{{name: app, image: app, {ONE_CORE}}}]}}, status: {{phase: {phase}}}"),
    )
}

#[test]
fn a_deployment_its_replica_set_and_its_pods_count_once() {
    let deployment = controller("Deployment", "web", "replicas: 3, strategy: {type: Recreate}", ONE_CORE);
    let set = controller(
        "ReplicaSet",
        "web-5d, ownerReferences: [{kind: Deployment, name: web, controller: true}]",
        "replicas: 3",
        ONE_CORE,
    );
    let pods = [("a", "Running"), ("b", "Running"), ("evicted", "Failed")]
        .map(|(name, phase)| running(name, "ReplicaSet/web-5d", phase))
        .concat();
    for set in [set.as_str(), ""] {
        let report = check([&quota("cpu: 3"), &pods, set, &deployment].concat());
        assert_eq!((report.workloads.len(), report.workloads[0].pods.len()), (1, 3));
        assert_eq!((report.quotas[0].used.get("cpu"), rules(&report)), (Some("3"), vec![]));
    }
    assert_eq!(check(&pods).workloads.len(), 3);
}

#[test]
fn a_quota_with_a_status_is_taken_at_its_word() {
    let stated = object("ResourceQuota", "compute", "spec: {hard: {cpu: 10}}, status: {used: {cpu: 8}}");
    let report = check(
        [stated, running("a", "ReplicaSet/x-1", "Running"), controller("StatefulSet", "db", "replicas: 5", ONE_CORE)]
            .concat(),
    );
    let row = &report.workloads[1];
    assert_eq!((row.admitted, row.admitted_replicas), (false, 2));
    assert_eq!(row.messages, ["exceeded quota: compute, requested: cpu=1, used: cpu=10, limited: cpu=10"]);
    assert_eq!(report.findings[0].fix, "Ask for less, or raise the quota's cpu to 13.");
}

#[test]
fn two_billion_replicas_cost_no_more_than_one() {
    let report = check(quota("cpu: 1k") + &controller("Deployment", "web", "replicas: 2000000000", ONE_CORE));
    assert_eq!(report.workloads[0].admitted_replicas, 1000);
}

#[test]
fn every_kind_of_controller_gives_its_pods() {
    let job = "template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}";
    let text = [
        controller("DaemonSet", "agent", "", ""),
        controller("Rollout", "canary", "replicas: 4", ""),
        object("Rollout", "borrower", "spec: {replicas: 5, workloadRef: {kind: Deployment, name: lender}}"),
        controller("Deployment", "lender", "replicas: 0", ONE_CORE),
        object("Job", "once", &format!("spec: {{parallelism: 9, completions: 6, {job}}}")),
        object(
            "CronJob",
            "nightly",
            &format!("spec: {{schedule: '@daily', jobTemplate: {{spec: {{parallelism: 2, {job}}}}}}}"),
        ),
        object(
            "ReplicationController",
            "old",
            "spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}",
        ),
        object("Node", "n1", ""),
        object("Node", "n2", ""),
    ];
    let report = check(text.concat());
    assert_eq!(report.workloads.iter().map(|row| row.replicas).collect::<Vec<_>>(), [2, 4, 5, 0, 6, 2, 1]);
    assert_eq!((report.workloads[2].qos_class, rules(&report)), (Some(QosClass::Burstable), vec![]));
}

#[test]
fn the_class_is_explained_and_each_default_has_its_source() {
    let spec = "spec: {initContainers: [{name: migrate, image: m}], containers: [{name: app, image: a, resources: {limits: {cpu: 1, memory: 1Gi}}}]}";
    let text = object("Pod", "web", spec);
    assert_eq!(
        check(&text).workloads[0].qos_reason,
        "Burstable because init container migrate has no requests or limits."
    );

    let row =
        &check(text + &object("LimitRange", "caps", "spec: {limits: [{type: Container, max: {cpu: 2, memory: 2Gi}}]}"))
            .workloads[0];
    let source = |container: &str| {
        &row.defaults
            .iter()
            .find(|d| d.container.as_deref() == Some(container) && d.field == "requests.cpu")
            .unwrap()
            .source
    };
    assert_eq!(
        (row.qos_class, source("app").as_str(), source("migrate").as_str()),
        (Some(QosClass::Guaranteed), "its limit", "the max of LimitRange caps")
    );
}

#[test]
fn a_refusal_names_the_default_behind_it() {
    let range = object("LimitRange", "small", "spec: {limits: [{type: Container, default: {cpu: 500m}}]}");
    let finding = &check(range + &controller("Deployment", "web", "", ONE_CORE)).findings[0];
    assert!(finding.message.starts_with("Deployment web is accepted, but its pods are refused: spec.containers[0]"));
    assert!(finding.why.ends_with("The cpu limit of app, 500m, comes from the default of LimitRange small."));
}

#[test]
fn a_limit_range_that_is_refused_is_not_in_force() {
    let report = check(
        object("LimitRange", "odd", "spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}}]}")
            + &pod("web", ""),
    );
    assert!(rules(&report).iter().all(|rule| *rule == "invalid-spec") && !report.findings.is_empty());
    assert_eq!(report.workloads[0].qos_class, Some(QosClass::BestEffort));
}

#[test]
fn limit_ranges_that_no_pod_can_meet_are_an_error_and_ones_that_agree_are_not_reported() {
    let range = |name, item| object("LimitRange", name, &format!("spec: {{limits: [{{type: Container, {item}}}]}}"));
    assert_eq!(check(range("a", "min: {cpu: 2}") + &range("b", "max: {cpu: 1}")).findings[0].severity, Severity::Error);
    assert!(
        check(range("a", "default: {cpu: 1}") + &range("b", "default: {cpu: 1000m, memory: 1Gi}")).findings.is_empty()
    );
}

#[test]
fn a_rollout_stalls_only_where_it_can_neither_add_a_pod_nor_remove_one() {
    for (kind, spec, cores, expected) in [
        ("Deployment", "replicas: 3", 3, vec!["rollout-stalls"]),
        ("Deployment", "replicas: 3", 4, vec![]),
        ("Deployment", "replicas: 4", 4, vec!["rollout-slowed"]),
        ("Deployment", "replicas: 3, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}", 3, vec![]),
        ("Deployment", "replicas: 3, strategy: {type: Recreate}", 3, vec![]),
        ("StatefulSet", "replicas: 3", 3, vec![]),
        ("Rollout", "replicas: 4, strategy: {blueGreen: {}}", 7, vec!["rollout-stalls"]),
    ] {
        assert_eq!(
            rules(&check(quota(&format!("cpu: {cores}")) + &controller(kind, "web", spec, ONE_CORE))),
            expected,
            "{spec}"
        );
    }
}

#[test]
fn a_declared_sidecar_joins_the_pods_that_ask_for_it() {
    let guaranteed = "resources: {limits: {cpu: 1, memory: 1Gi}}";
    let text = [
        object("Namespace", "default, labels: {istio-injection: enabled}", ""),
        pod("meshed", guaranteed),
        pod("apart, labels: {sidecar.istio.io/inject: 'false'}", guaranteed),
    ];
    assert_eq!(rules(&check(text.concat())), ["injected-sidecar"]);

    let sidecar =
        format!("spec: {{injectedSidecars: [{{injector: istio, container: {{name: istio-proxy, {ONE_CORE}}}}}]}}");
    let report = check(text.concat() + &object("Scenario", "mesh", &sidecar));
    let classes: Vec<_> = report.workloads.iter().map(|row| row.qos_class.unwrap()).collect();
    assert_eq!((classes, rules(&report)), (vec![QosClass::Burstable, QosClass::Guaranteed], vec![]));
}

#[test]
fn options_override_the_scenario_and_bad_ones_list_the_choices() {
    let mut podfit = Podfit::with(object("Scenario", "old", "spec: {kubeVersion: 1.33}"));
    assert_eq!(podfit.check(Options::default()).header.kube_version, "1.33");
    assert_eq!(podfit.check(release("v1.35.2-gke.1")).header.kube_version, "1.35");
    let mut refusal = |options| podfit.ask(CheckRequest::from(options)).unwrap_err();
    assert_eq!(refusal(release("1.29")).choices, ["1.33", "1.34", "1.35", "1.36", "1.37"]);
    assert!(refusal(gated("1.34", [("PodLevelResource", true)])).choices.contains(&"PodLevelResources".to_owned()));
    assert!(refusal(gated("1.35", [("InPlacePodVerticalScaling", false)])).message.contains("locked"));
}

#[test]
fn a_namespace_is_the_default_and_the_only_one_reported() {
    let text = pod("here", "") + &pod("there, namespace: other", "resources: {limits: {memory: 1m}}");
    let report = Podfit::with(text).check(Options { namespace: Some("team".into()), ..Options::default() });
    assert_eq!((report.workloads.len(), report.workloads[0].namespace.as_str(), report.findings.len()), (1, "team", 0));
}

#[test]
fn pod_level_defaults_follow_the_release() {
    let containers = "containers: [{name: a, image: a, resources: {limits: {cpu: 1, memory: 1Gi}}}]";
    let class = |resources: &str, version| {
        let text = object("Pod", "web", &format!("spec: {{resources: {resources}, {containers}}}"));
        Podfit::with(text).check(release(version)).workloads[0].qos_class.unwrap()
    };
    assert_eq!(
        ["1.33", "1.36", "1.37"].map(|version| class("{}", version)),
        [QosClass::Guaranteed, QosClass::BestEffort, QosClass::Guaranteed]
    );
    assert_eq!(
        ["1.36", "1.37"].map(|version| class("{requests: {cpu: 2}}", version)),
        [QosClass::Burstable, QosClass::Guaranteed]
    );
}

#[test]
fn a_plain_init_container_may_not_ask_for_a_restart_from_1_36() {
    let init = "{name: i, image: i, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}";
    let mut podfit = Podfit::with(object(
        "Pod",
        "web",
        &format!("spec: {{initContainers: [{init}], containers: [{{name: a, image: a}}]}}"),
    ));
    assert_eq!(["1.35", "1.36"].map(|version| podfit.check(release(version)).workloads[0].admitted), [true, false]);
}

#[test]
fn a_pods_own_marker_beats_its_namespaces_except_for_istio() {
    for (namespace, own, is_injected) in [
        ("annotations: {linkerd.io/inject: disabled}", "annotations: {linkerd.io/inject: enabled}", true),
        ("annotations: {linkerd.io/inject: enabled}", "annotations: {linkerd.io/inject: disabled}", false),
        ("labels: {istio-injection: disabled}", "labels: {sidecar.istio.io/inject: 'true'}", false),
    ] {
        let report =
            check(object("Namespace", &format!("default, {namespace}"), "") + &pod(&format!("web, {own}"), ""));
        assert_eq!(rules(&report) == ["injected-sidecar"], is_injected, "{namespace}");
    }
}

#[test]
fn the_reason_for_burstable_starts_with_the_gravest_shortfall() {
    let app = "{name: app, image: a, resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi}}}";
    let report =
        check(object("Pod", "web", &format!("spec: {{initContainers: [{{name: m, image: m}}], containers: [{app}]}}")));
    assert!(report.workloads[0].qos_reason.starts_with("Burstable because init container m has no requests or limits"));
}

#[test]
fn a_quota_is_named_with_its_namespace_and_says_what_it_has_left() {
    for (hard, left) in [("cpu: 0", "no cpu"), ("cpu: 500m", "only 500m of its cpu")] {
        let report = check(quota(hard) + &pod("web", ONE_CORE));
        assert_eq!(report.findings[0].why, format!("ResourceQuota compute has {left} left where 1 is needed."));
        assert!(report.header.assumptions.iter().any(|assumption| assumption.ends_with(": default/compute.")));
    }
}

#[test]
fn a_misspelt_gate_or_rule_gets_its_suggestion() {
    let mut podfit = Podfit::default();
    let gate = podfit.ask(CheckRequest::from(gated("1.34", [("PodLevelResource", true)]))).unwrap_err();
    assert!(gate.message.ends_with("; did you mean PodLevelResources?"));
    let mut rule = |name: &str| podfit.ask(policy_api::RulesRequest { name: Some(name.into()) }).unwrap_err().message;
    assert!(rule("quota-exceded").ends_with("; did you mean quota-exceeded?"));
    assert_eq!(rule("zebra"), r#"there is no rule "zebra""#);
}

#[test]
fn past_the_number_asked_for_workloads_lose_their_detail_and_nothing_else() {
    let mut podfit = Podfit::default();
    podfit.load("pods", format!("{}{}", pod("a", ONE_CORE), pod("b", "resources: {limits: {cpu: 1}}")));
    let mut ask = |detailed_up_to| podfit.ask(CheckRequest { detailed_up_to, ..CheckRequest::default() }).unwrap();
    let mut whole = ask(None);
    assert_eq!(ask(Some(2)), whole);
    assert!(!whole.workloads[1].defaults.is_empty());
    for workload in &mut whole.workloads {
        (workload.qos_reason, workload.containers, workload.defaults) = Default::default();
    }
    assert_eq!(ask(Some(1)), whole);
}
