//! Objects that the server refuses outright. The messages are those of kube-apiserver 1.34.

use policy_api::DiffRequest;

use crate::support::{Podfit, check, controller, mended, object, pod, quota, release, rules};

const JOB_TEMPLATE: &str = "template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}";

/// Each message must start as given, and there must be no others.
#[track_caller]
fn assert_refused(text: &str, starts: &[&str]) {
    let report = check(text);
    let messages: Vec<_> = report.findings.iter().filter_map(|f| Some(f.message.split_once("refused: ")?.1)).collect();
    let agree =
        messages.len() == starts.len() && messages.iter().zip(starts).all(|(got, start)| got.starts_with(start));
    assert!(agree, "{text}{messages:#?}");
}

fn range(items: &str) -> String {
    object("LimitRange", "caps", &format!("spec: {{limits: [{items}]}}"))
}

#[test]
fn a_limit_range_needs_a_known_type_and_known_resources() {
    let misspelt = range("{type: container, max: {cpu: 1}}");
    assert_refused(&misspelt, &[r#"spec.limits[0].type: Invalid value: "container": must be a standard limit type"#]);
    assert_eq!(check(misspelt).findings[0].fix, "Did you mean Container?");
    assert_refused(&range("{max: {cpu: 1}}"), &[r#"spec.limits[0].type: Invalid value: "": name part must"#; 2]);
    assert_refused(
        &range("{type: Container, min: {storage: 1Gi}}"),
        &["spec.limits[0].min[storage]: Invalid", "spec.limits[0].defaultRequest[storage]: Invalid"],
    );
    assert_refused(&range("{type: example.com/disk, max: {storage: 1Gi}}"), &[]);
}

#[test]
fn an_item_for_claims_is_validated_and_leaves_pods_alone() {
    assert_refused(&range("{type: PersistentVolumeClaim}"), &["spec.limits[0].limits: Required value"]);
    assert_refused(
        &range("{type: PersistentVolumeClaim, max: {storage: 1Gi}, default: {storage: 2Gi}}"),
        &[r#"spec.limits[0].default[storage]: Invalid value: "1Gi": default value 2Gi is greater than max value 1Gi"#],
    );
    let report = check(range("{type: PersistentVolumeClaim, max: {storage: 1Gi}}") + &pod("web", ""));
    assert!(report.findings.is_empty() && report.workloads[0].limits.get("storage").is_none());
}

#[test]
fn scopes_and_a_scope_selector_are_each_validated_alone() {
    let scoped = |scopes: &str, expression: &str| {
        let spec =
            format!("hard: {{pods: 1}}, scopes: [{scopes}], scopeSelector: {{matchExpressions: [{expression}]}}");
        object("ResourceQuota", "compute", &format!("spec: {{{spec}}}"))
    };
    assert_refused(&scoped("BestEffort", "{scopeName: NotBestEffort, operator: Exists}"), &[]);
    assert_refused(
        &scoped("BestEffort, NotBestEffort", ""),
        &[r#"spec.scopes: Invalid value: ["BestEffort","NotBestEffort"]: conflicting scopes"#],
    );
    for (expression, message) in [
        ("PriorityClass, operator: in, values: [a]", r#"operator: Invalid value: "in": not a valid selector operator"#),
        ("PriorityClass, operator: In", "values: Required value: must be at least one value"),
        ("PriorityClass, operator: Exists, values: [a]", r#"values: Invalid value: ["a"]: must be no value"#),
        ("BestEffort, operator: DoesNotExist", r#"operator: Invalid value: "DoesNotExist": must be 'Exists'"#),
        ("Foo, operator: Exists", r#"scopeName: Invalid value: "Foo": unsupported scope"#),
    ] {
        let message = format!("spec.scopeSelector.matchExpressions.{message}");
        assert_refused(&scoped("", &format!("{{scopeName: {expression}}}")), &[&message]);
    }
    assert_refused(&quota("request.cpu: 1"), &["spec.hard[request.cpu]: Invalid value"; 2]);
}

#[test]
fn a_strategy_must_be_one_that_its_kind_can_follow() {
    for (kind, strategy, message) in [
        ("Deployment", "type: rollingUpdate", r#": Unsupported value: {"Type":"rollingUpdate","RollingUpdate":null}"#),
        ("Deployment", "type: Recreate, rollingUpdate: {}", ".rollingUpdate: Forbidden"),
        (
            "Deployment",
            "rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}",
            ".rollingUpdate.maxUnavailable: Invalid value: 0",
        ),
        (
            "Deployment",
            "rollingUpdate: {maxSurge: '1'}",
            r#".rollingUpdate.maxSurge: Invalid value: "1": a valid percent"#,
        ),
        ("Deployment", "rollingUpdate: {maxUnavailable: 101%}", ".rollingUpdate.maxUnavailable: Invalid value"),
        ("Deployment", "rollingUpdate: {maxSurge: 200%, maxUnavailable: 0}", ""),
        ("DaemonSet", "rollingUpdate: {maxSurge: 1}", ".rollingUpdate.maxSurge: Invalid value: 1: may not be set"),
        ("DaemonSet", "rollingUpdate: {maxUnavailable: 0}", ".rollingUpdate.maxUnavailable: Required value"),
        ("DaemonSet", "type: OnDelete, rollingUpdate: {maxSurge: 1}", ""),
        ("StatefulSet", "type: Recreate", ": Invalid value"),
        ("StatefulSet", "type: OnDelete, rollingUpdate: {}", ".rollingUpdate: Invalid value"),
    ] {
        let key = if kind == "Deployment" { "strategy" } else { "updateStrategy" };
        let start = format!("spec.{key}{message}");
        let starts = Vec::from_iter((!message.is_empty()).then_some(start.as_str()));
        assert_refused(&controller(kind, "web", &format!("{key}: {{{strategy}}}"), ""), &starts);
    }
}

#[test]
fn a_job_has_no_negative_count_or_unknown_restart_policy() {
    let job = object("Job", "once", &format!("spec: {{parallelism: -1, suspend: true, {JOB_TEMPLATE}}}"));
    assert_refused(&job, &["spec.parallelism: Invalid value: -1"]);
    let unsupported = r#"spec.template.spec.restartPolicy: Unsupported value: "Foo""#;
    assert_refused(&job.replace("-1", "1").replace("Never", "Foo"), &[unsupported; 2]);
}

#[test]
fn each_kind_has_its_longest_name() {
    type Named = fn(&str) -> String;
    let kinds: [(usize, Named); 5] = [
        (63, |name| pod("web", "").replace("name: app", &format!("name: {name}"))),
        (63, |name| object("Job", name, &format!("spec: {{{JOB_TEMPLATE}}}"))),
        (52, |name| object("CronJob", name, &format!("spec: {{jobTemplate: {{spec: {{{JOB_TEMPLATE}}}}}}}"))),
        (63, |name| controller("StatefulSet", name, "", "")),
        (253, |name| controller("Deployment", name, "", "")),
    ];
    for (longest, named) in kinds {
        assert_refused(&named(&"a".repeat(longest)), &[]);
        let report = check(named(&"a".repeat(longest + 1)));
        assert!(report.workloads[0].messages[0].ends_with(&format!("must be no more than {longest} characters")));
    }
    let dotted = controller("StatefulSet", "a.b", "", "");
    assert_refused(&dotted, &[r#"metadata.name: Invalid value: "a.b": must not contain dots"#]);
}

#[test]
fn the_edit_for_a_stalled_daemon_set_leaves_it_valid() {
    let strategy = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}";
    let text = quota("pods: 1") + &controller("DaemonSet", "agent", strategy, "");
    let report = check(&text);
    assert_eq!(rules(&report), ["rollout-stalls"]);
    assert_eq!(check(mended(&text, &report.findings[0])).findings, []);
}

#[test]
fn a_priority_without_a_class_is_refused_where_no_global_default_can_give_it() {
    let with = |priority: u32| pod("web", "").replace("containers:", &format!("priority: {priority}, containers:"));
    let report = check(with(1000));
    assert!(report.workloads[0].admitted);
    assert!(report.header.assumptions.iter().any(|assumption| assumption.contains("globalDefault")));

    let class =
        |name| format!("---\n{{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {{name: {name}}}}}\n");
    let every_class = class("system-cluster-critical") + &class("system-node-critical");
    assert_refused(&(with(1000) + &every_class), &["the integer value of priority (1000) must not be provided"]);
    assert_refused(&(with(0) + &every_class), &[]);
    assert_refused(&with(2_000_000_000), &["the integer value of priority"]);
}

#[test]
fn kubectl_refuses_a_namespace_that_cannot_stand_in_a_url() {
    for (namespace, message) in [
        ("Shop", r#"namespaces "Shop" not found"#),
        ("a/b", r#"invalid namespace "a/b": [may not contain '/']"#),
        ("a/b%", r#"invalid namespace "a/b%": [may not contain '/' may not contain '%']"#),
        ("..", r#"invalid namespace "..": [may not be '..']"#),
    ] {
        let name = format!("web, namespace: '{namespace}'");
        let invalid = "resources: {requests: {cpu: 2}, limits: {cpu: 1}}";
        assert_refused(&controller("Deployment", &name, "", invalid), &[message]);
    }
}

#[test]
fn a_misnamed_policy_is_refused_and_not_in_force() {
    for policy in
        [quota("pods: 0").replace("compute", "My_Caps"), range("{type: Pod, max: {cpu: 1}}").replace("caps", "My_Caps")]
    {
        let text = policy + &pod("web", "");
        assert_refused(&text, &[r#"metadata.name: Invalid value: "My_Caps": a lowercase RFC 1123 subdomain"#]);
        assert!(check(text).workloads[0].admitted);
    }
}

#[test]
fn the_whole_of_a_resource_name_must_be_qualified() {
    let long = format!("nvidia.com/{}", "g".repeat(64));
    for (name, detail) in [
        ("NVIDIA.com/gpu", "prefix part a lowercase RFC 1123 subdomain"),
        ("/gpu", "prefix part must be non-empty"),
        ("a/b/c", "a qualified name must consist of"),
        (long.as_str(), "name part must be no more than 63 characters"),
    ] {
        let start = format!("spec.template.spec.containers[0].resources.limits[{name}]: Invalid value: {name:?}");
        let report = check(controller("Deployment", "web", "", &format!("resources: {{limits: {{{name}: 1}}}}")));
        let messages = &report.workloads[0].messages;
        assert!(messages[0].starts_with(&format!("{start}: {detail}")), "{messages:?}");
        assert_eq!(messages[1..], [format!("{start}: doesn't follow extended resource name standard")]);
    }
    assert_refused(&quota("requests.NVIDIA.com/gpu: 1"), &["spec.hard[requests.NVIDIA.com/gpu]: Invalid value"]);
    assert_refused(&quota("requests.nvidia.com/gpu: 1, count/jobs.batch: 2"), &[]);
}

#[test]
fn a_selector_may_not_be_empty() {
    for (kind, named) in [
        ("Deployment", "deployment"),
        ("ReplicaSet", "deployment"),
        ("StatefulSet", "statefulset"),
        ("DaemonSet", "daemonset"),
    ] {
        let text = controller(kind, "web", "", "").replace("matchLabels: {app: web}", "matchLabels: {}");
        assert_refused(&text, &[&format!("spec.selector: Invalid value: {{}}: empty selector is invalid for {named}")]);
    }
}

#[test]
fn a_malformed_selector_is_refused_as_such_and_not_as_a_mismatch() {
    let values = "values: Required value: must be specified when `operator` is 'In' or 'NotIn'";
    let none = "values: Forbidden: may not be specified when `operator` is 'Exists' or 'DoesNotExist'";
    for (term, fault) in [
        (r#"{"key":"app","operator":"Is"}"#, r#"operator: Invalid value: "Is": not a valid selector operator"#),
        (r#"{"key":"app","operator":"In"}"#, values),
        (r#"{"key":"tier","operator":"NotIn"}"#, values),
        (r#"{"key":"app","operator":"Exists","values":["web"]}"#, none),
    ] {
        let own = format!("spec.selector.matchExpressions[0].{fault}");
        let whole =
            format!(r#"spec.selector: Invalid value: {{"matchLabels":{{"app":"web"}},"matchExpressions":[{term}]}}"#);
        for (kind, messages) in [
            ("Deployment", vec![own.clone(), format!("{whole}: invalid label selector")]),
            ("StatefulSet", vec![own.clone(), whole]),
            ("DaemonSet", vec![own]),
        ] {
            let selector = format!("matchLabels: {{app: web}}, matchExpressions: [{term}]");
            let text = controller(kind, "web", "", "").replace("matchLabels: {app: web}", &selector);
            assert_eq!(check(&text).workloads[0].messages, messages);
        }
    }
}

#[test]
fn before_1_34_a_stateful_set_is_accepted_and_its_invalid_pods_are_refused() {
    let text = controller("StatefulSet", "db", "", "resources: {requests: {cpu: 2}, limits: {cpu: 1}}");
    for (version, rule) in [("1.33", "invalid-pods"), ("1.34", "invalid-spec")] {
        assert_eq!(rules(&Podfit::with(&text).check(release(version))), [rule]);
    }
}

#[test]
fn an_update_of_a_pod_leaves_a_container_that_was_injected() {
    let injected = pod("web", "").replace("containers: [", "containers: [{name: proxy, image: proxy}, ");
    let messages = |old: String| {
        let request = DiffRequest { old: vec!["old".into()], new: vec!["new".into()], ..DiffRequest::default() };
        let new = pod("web", "").replace("image: ", "image: newer-");
        let report = Podfit::default().load("old", old).load("new", new).ask(request).unwrap();
        report.findings.iter().filter(|finding| finding.message.ends_with("add or remove containers")).count()
    };
    assert_eq!(messages(injected.clone()), 1);
    assert_eq!(messages(injected.replace("spec:", "status: {phase: Running}, spec:")), 0);
}

#[test]
fn an_update_of_a_pod_must_keep_its_tolerations_but_for_the_default_ones() {
    let with = |list: &str| pod("web", "").replace("containers:", &format!("tolerations: [{list}], containers:"));
    let stored = with("{key: a}, {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute}");
    for (tolerations, is_refused) in [
        ("{key: a}", false),
        ("{key: b}, {key: a}", false),
        ("{key: b}, {key: c}, {key: d}", true),
        ("{key: a}, {operator: Exists}", true),
        ("{key: a}, {key: node.kubernetes.io/not-ready, effect: NoExecute, tolerationSeconds: 60}", true),
    ] {
        let request = DiffRequest { old: vec!["old".into()], new: vec!["new".into()], ..DiffRequest::default() };
        let report = Podfit::default().load("old", &stored).load("new", with(tolerations)).ask(request).unwrap();
        let message =
            "spec.tolerations: Forbidden: existing toleration can not be modified except its tolerationSeconds";
        let refusals: Vec<_> = report.findings.iter().map(|finding| finding.message.ends_with(message)).collect();
        assert_eq!(refusals, Vec::from_iter(is_refused.then_some(true)), "{tolerations}");
    }
}

#[test]
fn a_default_toleration_is_no_change_to_a_pod_unless_its_time_is_another() {
    let with = |list: &str| pod("web", "").replace("containers:", &format!("tolerations: [{list}], containers:"));
    for (seconds, changes) in [(300, 0), (60, 1)] {
        let key = "node.kubernetes.io/not-ready";
        let old = with(&format!("{{key: a}}, {{key: {key}, effect: NoExecute, tolerationSeconds: {seconds}}}"));
        let request = DiffRequest { old: vec!["old".into()], new: vec!["new".into()], ..DiffRequest::default() };
        let report = Podfit::default().load("old", old).load("new", with("{key: a}")).ask(request).unwrap();
        assert_eq!(report.changes.len(), changes, "{seconds}");
    }
}

#[test]
fn a_resource_name_that_is_yet_to_be_rendered_is_not_judged() {
    let with = |name: &str| pod("web", &format!("resources: {{limits: {{'{name}': 1}}}}"));
    assert!(check(with("${VENDOR}.com/gpu")).workloads[0].admitted);
    assert!(!check(with("VENDOR.com/gpu")).workloads[0].admitted);
    assert_refused(&quota("'requests.${GPU}': 1"), &[]);
    let of_pod = pod("web", "").replace("containers:", "resources: {limits: {'${KIND}': 1}}, containers:");
    assert!(check(of_pod).workloads[0].admitted);
}

#[test]
fn an_empty_selector_of_a_replication_controller_is_its_template_s_labels() {
    let own = controller("ReplicationController", "web", "", "").replace("{matchLabels: {app: web}}", "{}");
    let hpa = crate::hpa::hpa("").replace("apps/v1, kind: Deployment", "v1, kind: ReplicationController");
    assert_ne!(crate::hpa::sync(&(own + &hpa), "cpu=500m").conditions["ScalingActive"], "InvalidSelector");
}

#[test]
fn a_term_of_a_selector_counts_however_long_its_value_is() {
    let selector = format!("matchLabels: {{app: web, tier: {}}}", "x".repeat(300));
    let text = controller("Deployment", "web", "", "").replace("matchLabels: {app: web}", &selector);
    assert!(!check(text).workloads[0].admitted);
}
