//! Resizes, beyond what is recorded: workloads, restarts, later releases and bad questions.

use policy_api::{
    Change, Options, Outcome, Patch, PatchType, ResizeReport, ResizeRequest, SizeChange, Target, Unanswerable,
};

use crate::support::{Podfit, controller, object, pod, quota, release, sizes};

const BURSTABLE: &str = "resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 4, memory: 2Gi}}";
const MEMORY_RESTARTS: &str = "resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]";

fn patched(text: &str, patch_type: PatchType, patch: &str) -> Result<ResizeReport, Unanswerable> {
    let change = Change::Patch(Patch { patch_type, text: patch.to_owned() });
    Podfit::with(text).ask(ResizeRequest { change, ..ResizeRequest::default() })
}

#[test]
fn the_stricter_policy_wins() {
    let mut podfit = Podfit::with(pod("web", &format!("{BURSTABLE}, {MEMORY_RESTARTS}")));
    let mut resize = |requests| podfit.resize(Options::default(), "po/web", &[sizes("app", requests, "")]);
    assert_eq!(resize("cpu=1000m").outcome, Outcome::NoChange);
    assert_eq!(resize("cpu=2").outcome, Outcome::InPlace);
    let both = resize("cpu=2,memory=2Gi");
    assert_eq!((both.outcome, both.restarts), (Outcome::Restart, vec!["app".to_owned()]));
}

#[test]
fn replicas_share_a_quota_and_those_it_cannot_hold_are_refused() {
    let text = quota("requests.cpu: 7") + &controller("Deployment", "web", "replicas: 5", BURSTABLE);
    let report = Podfit::with(text).resize(Options::default(), "deploy/web", &[sizes("app", "cpu=2", "")]);
    let pods: Vec<_> = report.pods.iter().map(|pod| (pod.name.as_str(), pod.outcome)).collect();
    assert_eq!(pods, [("replicas 1 to 2", Outcome::InPlace), ("replicas 3 to 5", Outcome::Rejected)]);
    assert_eq!((report.outcome, report.quotas[0].used.get("requests.cpu")), (Outcome::Rejected, Some("7")));
}

#[test]
fn a_pod_that_is_never_created_cannot_be_resized() {
    let report = Podfit::with(quota("pods: 0") + &pod("web", BURSTABLE)).resize(
        Options::default(),
        "web",
        &[sizes("app", "cpu=2", "")],
    );
    assert_eq!((report.outcome, report.stages[0].name.as_str()), (Outcome::Rejected, "Create"));
}

#[test]
fn pod_level_resources_and_plain_init_containers_resize_from_1_36() {
    let spec = |more: &str| object("Pod", "web", &format!("spec: {{containers: [{{name: app, image: a}}], {more}}}"));
    let pod_level = SizeChange { pod_level: true, ..sizes("", "", "cpu=3") };
    for (text, change) in [
        (spec(BURSTABLE), pod_level),
        (spec(&format!("initContainers: [{{name: i, image: i, {BURSTABLE}}}]")), sizes("i", "cpu=2", "")),
    ] {
        let outcomes = ["1.34", "1.35", "1.36", "1.37"]
            .map(|version| Podfit::with(&text).resize(release(version), "web", std::slice::from_ref(&change)).outcome);
        assert_eq!(outcomes, [Outcome::Rejected, Outcome::Rejected, Outcome::InPlace, Outcome::InPlace]);
    }
}

#[test]
fn from_1_36_the_server_refuses_more_than_the_node_can_hold() {
    let bound =
        object("Pod", "web", &format!("spec: {{nodeName: small, containers: [{{name: app, image: a, {BURSTABLE}}}]}}"));
    let mut podfit = Podfit::with(bound + &object("Node", "small", "status: {allocatable: {cpu: 2, memory: 8Gi}}"));
    let report = podfit.resize(release("1.36"), "web", &[sizes("app", "cpu=3", "")]);
    assert_eq!(
        report.messages,
        ["node didn't have enough allocatable resources: cpu, requested: 3000, allocatable: 2000"]
    );
}

#[test]
fn the_command_lists_containers_in_the_pods_order_and_is_itself_accepted() {
    let text = object(
        "Pod",
        "web",
        &format!("spec: {{containers: [{{name: b, image: a, {BURSTABLE}}}, {{name: a, image: a, {BURSTABLE}}}]}}"),
    );
    let typed =
        Podfit::with(&text).resize(Options::default(), "web", &[sizes("a", "cpu=2", ""), sizes("b", "", "cpu=5")]);
    let sent = patched(&text, PatchType::Strategic, typed.commands[0].split('\'').nth(1).unwrap()).unwrap();
    assert_eq!((sent.outcome, sent.containers), (Outcome::InPlace, typed.containers));
}

#[test]
fn what_a_patch_changes_besides_resources_is_said_to_be_discarded() {
    let report =
        patched(&pod("web", BURSTABLE), PatchType::Strategic, "spec: {containers: [{name: app, image: other}]}")
            .unwrap();
    assert_eq!(report.outcome, Outcome::NoChange);
    assert!(report.warnings[0].contains("spec.containers[0].image"), "{:?}", report.warnings);
}

#[test]
fn a_json_patch_may_test_what_the_server_defaults_and_what_a_cluster_adds() {
    let text = controller("Deployment", "web", "", &format!("{BURSTABLE}, ports: [{{containerPort: 80}}]"));
    let grow = r#"{"op": "replace", "path": "/spec/containers/0/resources/requests/cpu", "value": "2"}"#;
    for (path, value, outcome, is_assumed) in [
        ("/spec/containers/0/imagePullPolicy", r#""Always""#, Outcome::InPlace, false),
        ("/spec/containers/0/imagePullPolicy", r#""IfNotPresent""#, Outcome::Rejected, false),
        ("/spec/containers/0/ports/0/protocol", r#""TCP""#, Outcome::InPlace, false),
        ("/spec/terminationGracePeriodSeconds", "30", Outcome::InPlace, false),
        ("/spec/serviceAccountName", r#""default""#, Outcome::InPlace, false),
        ("/spec/serviceAccountName", r#""admin""#, Outcome::Rejected, false),
        ("/spec/hostname", r#""web""#, Outcome::Rejected, false),
        ("/spec/nodeName", r#""a""#, Outcome::InPlace, true),
        ("/status/containerStatuses/0/restartCount", "0", Outcome::InPlace, true),
    ] {
        let patch = format!(r#"[{{"op": "test", "path": "{path}", "value": {value}}}, {grow}]"#);
        let report = patched(&text, PatchType::Json, &patch).unwrap();
        let says_so = report.warnings.iter().any(|warning| warning.contains("refuses the patch unless"));
        assert_eq!((report.outcome, says_so), (outcome, is_assumed), "{patch}");
    }
}

#[test]
fn a_default_that_a_patch_spells_out_or_leaves_out_is_no_discarded_change() {
    let container = r#""name": "app", "image": "app", "resources": {"requests": {"cpu": 2, "memory": "1Gi"}, "limits": {"cpu": 4, "memory": "2Gi"}}"#;
    for spelt in ["", r#", "imagePullPolicy": "Always""#] {
        let patch = format!(r#"{{"spec": {{"containers": [{{{container}{spelt}}}]}}}}"#);
        let report = patched(&pod("web", BURSTABLE), PatchType::Merge, &patch).unwrap();
        assert!(report.warnings.iter().all(|warning| !warning.contains("discards")), "{:?}", report.warnings);
    }
}

#[test]
fn any_json_is_answered_and_anything_else_is_not() {
    let text = pod("web", BURSTABLE);
    let doubling = format!("[{}]", [r#"{"op": "copy", "from": "/spec", "path": "/spec/containers/-"}"#; 60].join(","));
    for patch_type in [PatchType::Strategic, PatchType::Merge, PatchType::Json] {
        for patch in [
            "1",
            "null",
            "[1]",
            r#"{"spec": 1}"#,
            r#"{"spec": {"containers": [1]}}"#,
            r#"[{"op": "add", "path": "", "value": 1}]"#,
            &doubling,
        ] {
            assert_eq!(patched(&text, patch_type, patch).unwrap().outcome, Outcome::Rejected, "{patch}");
        }
        assert!(patched(&text, patch_type, "{spec").unwrap_err().message.starts_with("the patch is not JSON"));
    }
}

#[test]
fn a_question_that_names_nothing_lists_the_choices() {
    let mut podfit = Podfit::with(pod("web", "") + &pod("web, namespace: other", "") + &pod("db", ""));
    let mut refusal = |target, change| {
        podfit
            .ask(ResizeRequest {
                target: Target::parse(target),
                change: Change::Sizes(vec![change]),
                ..ResizeRequest::default()
            })
            .unwrap_err()
    };
    assert_eq!(refusal("pod/web", sizes("app", "", "")).choices, ["pod/web", "pod/web -n other"]);
    assert_eq!(refusal("pod/d", sizes("app", "", "")).choices[0], "pod/db");
    assert_eq!(refusal("pod/db", sizes("ap", "", "")).choices, ["app"]);
    assert!(refusal("svc/db", sizes("app", "", "")).choices.contains(&"deployment".to_owned()));
    assert!(refusal("pod/db", sizes("app", "memory=1GB", "")).message.ends_with("write 1G"));
}

#[test]
fn a_pending_pod_that_the_node_would_not_take_anyway_is_not_crowded_out() {
    let waiting = |name, steering| {
        let spec = format!("containers: [{{name: a, image: a, resources: {{requests: {{cpu: 2}}}}}}], {steering}");
        object("Pod", name, &format!("spec: {{{spec}}}, status: {{phase: Pending}}"))
    };
    let tolerant = "tolerations: [{key: team, operator: Exists}]";
    let text = [
        object("Node", "\"n\"", "spec: {taints: [{key: team, effect: NoSchedule}]}, status: {allocatable: {cpu: 4}}"),
        crate::kubelet::running("web", BURSTABLE, "", ""),
        waiting("welcome", tolerant.to_owned()),
        waiting("intolerant", String::new()),
        waiting("elsewhere", format!("{tolerant}, nodeSelector: {{pool: gpu}}")),
    ];
    let report = Podfit::with(text.concat()).resize(Options::default(), "web", &[sizes("app", "cpu=3", "")]);
    assert_eq!(report.billing.unwrap().crowds_out, ["welcome"]);
}
