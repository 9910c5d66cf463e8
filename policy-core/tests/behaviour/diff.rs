//! What changes between two versions of the manifests, and what applying it does.

use policy_api::{ApplyEffect, ChangeKind, DiffReport, DiffRequest, Options, Outcome, QosClass, WorkloadChange};

use crate::support::{Podfit, controller, object, pod, release};

fn diff_on(options: Options, context: &str, old: &str, new: &str) -> DiffReport {
    let mut podfit = Podfit::default();
    podfit.load("old", old).load("new", new).load("context", context);
    let [context, old, new] = ["context", "old", "new"].map(|name| vec![name.to_owned()]);
    podfit.ask(DiffRequest { options, context, old, new }).unwrap()
}

pub(crate) fn diff(context: &str, old: &str, new: &str) -> DiffReport {
    diff_on(Options::default(), context, old, new)
}

#[track_caller]
fn only(old: &str, new: &str) -> WorkloadChange {
    let report = diff("", old, new);
    assert_eq!(report.changes.len(), 1, "{report:?}");
    report.changes[0].clone()
}

pub(crate) fn cpu(request: &str) -> String {
    format!("resources: {{requests: {{cpu: {request}}}}}")
}

fn web(spec: &str, container: &str) -> String {
    controller("Deployment", "web", spec, container)
}

fn job(spec: &str, container: &str) -> String {
    format!(
        "{{template: {{spec: {{restartPolicy: Never, containers: [{{name: app, image: app, {container}}}]}}}}, {spec}}}"
    )
}

fn limit_range(default: &str) -> String {
    object(
        "LimitRange",
        "limits",
        &format!("spec: {{limits: [{{type: Container, defaultRequest: {{cpu: {default}}}}}]}}"),
    )
}

fn values(change: &WorkloadChange) -> Vec<String> {
    let text = |value: &Option<String>| value.clone().unwrap_or("-".into());
    change
        .values
        .iter()
        .map(|v| format!("{} {} {} {}", text(&v.container), v.field, text(&v.before), text(&v.after)))
        .collect()
}

fn paths(change: &WorkloadChange) -> Vec<&str> {
    change.other.iter().map(|field| field.path.trim_start_matches("spec.template.spec.")).collect()
}

pub(crate) fn found(report: &DiffReport) -> Vec<&str> {
    report.findings.iter().map(|finding| finding.rule.as_str()).collect()
}

#[test]
fn what_the_server_would_not_see_is_no_change() {
    let old = web("", "resources: {requests: {cpu: 1000m, memory: 1Gi}}, ports: [{containerPort: 80}]");
    let container = "ports: [{protocol: TCP, containerPort: 80}], env: [], tty: false, imagePullPolicy: Always, \
        workingDir: null, resources: {limits: {}, requests: {memory: 1073741824, cpu: 1}}";
    let new = web("replicas: 1, strategy: {rollingUpdate: {maxSurge: 25%}}", container);
    let report = diff("", &old, &format!("# A comment\n{new}"));
    assert_eq!((report.changes, report.summary.as_str()), (vec![], "No changes to workloads or quotas."));
}

#[test]
fn what_only_looks_like_no_change_rolls_the_pods() {
    let env = |first, second| format!("env: [{{name: {first}}}, {{name: {second}}}]");
    for (old, new, path) in [
        (env("A", "B"), env("B", "A"), "containers[app].env"),
        (
            "securityContext: {}".into(),
            "securityContext: {runAsUser: 0}".into(),
            "containers[app].securityContext.runAsUser",
        ),
        (String::new(), "imagePullPolicy: IfNotPresent".into(), "containers[app].imagePullPolicy"),
        (
            "resources: {limits: {cpu: 1}}".into(),
            "resources: {limits: {cpu: 1}, requests: {cpu: 1}}".into(),
            "containers[app].resources.requests[cpu]",
        ),
    ] {
        let change = only(&web("", &old), &web("", &new));
        assert_eq!((paths(&change), change.apply.effect, &change.in_place), (vec![path], ApplyEffect::Rolls, &None));
    }
}

#[test]
fn sizes_policies_and_the_image_are_shown_and_other_values_are_not() {
    let policy = "resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]";
    let new =
        web("", &format!("{policy}, env: [{{name: KEY, value: new}}], resources: {{limits: {{cpu: 1, memory: 1Gi}}}}"));
    let change = only(
        &web("", &format!("env: [{{name: KEY, value: old}}], {}", cpu("1"))),
        &new.replace("image: app", "image: b"),
    );
    assert_eq!(
        values(&change),
        [
            "app requests.memory - 1Gi",
            "app limits.cpu - 1",
            "app limits.memory - 1Gi",
            "app resizePolicy.memory NotRequired RestartContainer"
        ]
    );
    assert_eq!(paths(&change), ["containers[app].image", "containers[app].env[KEY].value"]);
    assert_eq!([change.other[0].after.as_deref(), change.other[1].after.as_deref()], [Some("b"), None]);
    assert_eq!((change.qos_class_before, change.qos_class), (Some(QosClass::Burstable), Some(QosClass::Guaranteed)));
    assert!(change.in_place.unwrap().messages[0].contains("Pod QOS Class may not change"));
}

#[test]
fn each_kind_and_strategy_takes_a_new_template_in_its_own_way() {
    use ApplyEffect::*;
    let partition = |at| format!("replicas: 3, updateStrategy: {{rollingUpdate: {{partition: {at}}}}}");
    for (kind, spec, effect, words) in [
        ("Deployment", "replicas: 8", Rolls, "up to 2 extra and 2 unavailable"),
        ("Deployment", "strategy: {type: Recreate}", Recreates, "down in between"),
        ("Deployment", "paused: true", Paused, "until it is resumed"),
        ("Deployment", "replicas: 0", NewPodsOnly, "no pods"),
        ("StatefulSet", "replicas: 3", Rolls, "3 pods in turn"),
        ("StatefulSet", &partition(2), Rolls, "1 pod in turn"),
        ("StatefulSet", &partition(3), NewPodsOnly, "every pod"),
        ("StatefulSet", "updateStrategy: {type: OnDelete}", NewPodsOnly, "deleted"),
        ("DaemonSet", "", Rolls, "0 extra and 1 unavailable"),
        ("DaemonSet", "updateStrategy: {type: OnDelete}", NewPodsOnly, "deleted"),
        ("ReplicaSet", "", NewPodsOnly, "leaves running pods alone"),
        ("Rollout", "strategy: {blueGreen: {}}", Rolls, "whole second set"),
    ] {
        let apply = only(&controller(kind, "web", spec, &cpu("1")), &controller(kind, "web", spec, &cpu("2"))).apply;
        assert!(apply.effect == effect && apply.summary.contains(words), "{kind} {spec}: {apply:?}");
    }
    let cron = |size| {
        object("CronJob", "c", &format!("spec: {{schedule: '@daily', jobTemplate: {{spec: {}}}}}", job("", &cpu(size))))
    };
    let change = only(&cron("1"), &cron("2"));
    assert_eq!((change.apply.effect, change.in_place, change.other), (NextRun, None, vec![]));
    assert_eq!(only(&web("replicas: 2", ""), &web("replicas: 5", "")).apply.effect, Scales);
    assert_eq!(only(&web("", ""), &web("minReadySeconds: 5", "")).apply.effect, NoPodChange);
}

#[test]
fn a_bare_pod_takes_a_new_image_by_apply_and_a_new_size_only_in_place() {
    let old = pod("web", &cpu("1"));
    assert_eq!(only(&old, &old.replace("image: app", "image: b")).apply.effect, ApplyEffect::Restarts);
    let report = diff("", &old, &pod("web", &cpu("2")));
    let change = &report.changes[0];
    assert_eq!((change.apply.effect, found(&report)), (ApplyEffect::Refused, vec!["invalid-spec"]));
    assert!(change.messages[0].starts_with("spec: Forbidden: pod updates may not change fields other than `spec."));
    assert_eq!(change.in_place.as_ref().unwrap().outcome, Outcome::InPlace);
}

#[test]
fn a_jobs_template_is_immutable_unless_it_is_made_anew_or_is_suspended_from_1_36() {
    let apply = |version, name: &str, spec: &str| {
        let [old, new] = ["1", "2"].map(|size| object("Job", name, &format!("spec: {}", job(spec, &cpu(size)))));
        diff_on(release(version), "", &old, &new).changes.remove(0)
    };
    assert_eq!(apply("1.37", "j", "").messages, ["spec.template: Invalid value: …: field is immutable"]);
    assert_eq!(apply("1.35", "j", "suspend: true").apply.effect, ApplyEffect::Refused);
    assert_eq!(apply("1.36", "j", "suspend: true").apply.effect, ApplyEffect::NewPodsOnly);
    assert_eq!(apply("1.37", "j, annotations: {helm.sh/hook: pre-upgrade}", "").apply.effect, ApplyEffect::Recreates);
}

#[test]
fn a_new_selector_or_service_name_is_refused() {
    assert!(only(&web("", ""), &web("", "").replace("app: web", "app: shop")).messages[0].starts_with("spec.selector"));
    let [old, new] = ["serviceName: a", "serviceName: b"].map(|spec| controller("StatefulSet", "db", spec, ""));
    assert!(only(&old, &new).messages[0].contains("updates to statefulset spec"));
}

#[test]
fn a_new_default_reaches_only_new_pods_even_those_of_the_context() {
    let report = diff(&web("", ""), &limit_range("100m"), &limit_range("200m"));
    let change = &report.changes[0];
    assert_eq!(
        (values(change), change.apply.effect),
        (vec!["app requests.cpu 100m 200m".into()], ApplyEffect::NewPodsOnly)
    );
    assert_eq!(change.values[0].source.as_deref(), Some("the defaultRequest of LimitRange limits"));

    let mistyped = diff(&web("", ""), &limit_range("100m"), &limit_range("100m").replace("type:", "tipe:"));
    assert_eq!((found(&mistyped), &mistyped.changes), (vec!["unknown-field"], &vec![]));
}

#[test]
fn in_place_restarts_by_the_running_pods_policy_and_gives_the_command() {
    let sized = |memory: &str, policy: &str| {
        let policy = format!("resizePolicy: [{{resourceName: memory, restartPolicy: {policy}}}]");
        web("replicas: 2", &format!("{policy}, resources: {{requests: {{memory: {memory}}}}}"))
    };
    let resize = only(&sized("1Gi", "RestartContainer"), &sized("2Gi", "RestartContainer")).in_place.unwrap();
    assert_eq!((resize.outcome, resize.restarts, resize.is_whole_change), (Outcome::Restart, vec!["app".into()], true));
    assert!(resize.command.unwrap().contains(r#""resources":{"requests":{"memory":"2Gi"}}"#));

    let resize = only(&sized("1Gi", "NotRequired"), &sized("2Gi", "RestartContainer")).in_place.unwrap();
    assert_eq!((resize.outcome, resize.is_whole_change), (Outcome::InPlace, false));
}

#[test]
fn a_limit_or_container_that_comes_or_goes_needs_a_new_pod() {
    let old = web("", "resources: {requests: {cpu: 1}, limits: {cpu: 2}}");
    let resize = only(&old, &web("", &cpu("1"))).in_place.unwrap();
    assert!(
        resize.command.is_none() && resize.messages[0].ends_with("resource limits cannot be removed"),
        "{resize:?}"
    );

    let two = old.replace("containers: [", "containers: [{name: proxy, image: proxy}, ");
    let (added, removed) = (only(&old, &two), only(&two, &old));
    assert_eq!((&added.containers_added, &removed.containers_removed), (&vec!["proxy".into()], &vec!["proxy".into()]));
    for change in [added, removed] {
        assert_eq!(change.other, []);
        assert!(
            change.in_place.unwrap().messages.concat().contains("containers may not be added or removed on resize")
        );
    }
}

#[test]
fn pod_level_sizes_change_only_where_the_release_has_them() {
    let [old, new] = [1, 2].map(|cpu| {
        web("", "").replace("containers:", &format!("resources: {{requests: {{cpu: {cpu}}}}}, containers:"))
    });
    assert_eq!(values(&only(&old, &new)), ["- requests.cpu 1 2"]);
    assert_eq!(diff_on(release("1.33"), "", &old, &new).changes, []);
}

#[test]
fn a_finding_that_only_moves_is_not_new_and_its_twin_in_another_namespace_is() {
    let bad =
        |namespace| pod(&format!("a, namespace: {namespace}"), "resources: {requests: {cpu: 2}, limits: {cpu: 1}}");
    let old = bad("shop") + "---\n{broken: [}\n";
    assert_eq!(diff("", &old, &(pod("b", "") + &old)).findings, []);
    let report = diff("", &bad("shop"), &(bad("lab") + &bad("shop")));
    assert_eq!((report.findings.len(), report.findings[0].file.as_str(), report.findings[0].line), (1, "new", 2));
}

#[test]
fn an_unreadable_document_does_not_pass_for_a_removal_or_an_addition() {
    let (sound, broken) = (web("", "") + &pod("other", ""), web("replicas: [", "") + &pod("other", ""));
    let report = diff("", &sound, &broken);
    assert_eq!((report.changes[0].change, report.changes[0].uncertain), (ChangeKind::Removed, true));
    assert_eq!(report.summary, "1 workload unaccounted for, 1 new error.");
    let report = diff("", &broken, &sound);
    assert!(
        report.changes[0].uncertain
            && report.warnings[0].starts_with("OLD has a document that cannot be read, at old:")
    );
    assert_eq!(diff("", &broken, &broken).summary, "No changes to workloads or quotas in what could be read.");
    assert!(!diff("", &sound, &pod("other", "")).changes[0].uncertain);
}

#[test]
fn the_sides_overlay_a_dump() {
    let live = |container: &str| web("replicas: 7, progressDeadlineSeconds: 90", container);
    let dump = live(&cpu("1")).replace("}}\n", "}, status: {replicas: 7}}\n");
    let report = diff(&dump, &web("", &cpu("1")), &web("", &cpu("2")));
    assert_eq!((report.changes[0].replicas, found(&report)), (Some(7), vec![]));
    assert_eq!(diff(&dump, &web("replicas: 7", ""), &web("", "")).changes[0].replicas, Some(1));
    assert_eq!(diff(&dump, &web("", &cpu("1")), "").changes[0].change, ChangeKind::Removed);
    assert_eq!(diff(&dump, "", &web("", &cpu("1"))).changes, []);
    assert_eq!(diff(&dump, "", &web("", "")).changes[0].apply.effect, ApplyEffect::Rolls);
}

#[test]
fn the_items_of_a_list_are_matched_by_name() {
    let list = |items: [String; 2]| {
        object("List", "l", &format!("items: [{}]", items.map(|item| item.replace("---", "")).join(",")))
    };
    let change = only(&list([pod("a", ""), web("", &cpu("1"))]), &list([web("", &cpu("2")), pod("a", "")]));
    assert_eq!(values(&change), ["app requests.cpu 1 2"]);
}

#[test]
fn an_unknown_source_lists_the_known_ones_and_two_empty_sides_are_unusable() {
    let error = Podfit::with("").ask(DiffRequest { old: vec!["absent".into()], ..DiffRequest::default() }).unwrap_err();
    assert_eq!(error.choices, ["input.yaml"]);
    assert!(Podfit::default().ask(DiffRequest::default()).unwrap_err().message.contains("either side"));
}

#[test]
fn in_place_says_what_the_process_makes_of_it() {
    let resized = |rest: &str, sizes: [&str; 2]| {
        let [old, new] = sizes.map(|size| web("", &format!("resources: {{limits: {{{size}}}}}, {rest}")));
        let report = diff("", &old, &new);
        let assumes = report.header.assumptions.iter().any(|it| it.starts_with("Memory use"));
        let resize = report.changes[0].in_place.clone().unwrap();
        ((resize.oom_risks.len(), resize.needs_restart.len(), assumes), resize.summary)
    };
    let jvm = "env: [{name: JAVA_OPTS, value: '-XX:MaxRAMPercentage=75'}]";
    let (shrink, grow) = (["memory: 4Gi", "memory: 2Gi"], ["memory: 2Gi", "memory: 4Gi"]);
    let (counts, summary) = resized(jvm, shrink);
    assert_eq!(counts, (1, 1, true));
    assert!(summary.contains("Container app: The limit of 2Gi is below the heap of 3Gi"), "{summary}");
    let (counts, summary) = resized(jvm, grow);
    assert_eq!(counts, (0, 1, false));
    assert!(summary.ends_with("until a restart makes it 3Gi."), "{summary}");

    let restarting = format!("{jvm}, resizePolicy: [{{resourceName: memory, restartPolicy: RestartContainer}}]");
    assert!(matches!(resized(&restarting, shrink).0, (0, 0, _)));
    assert_eq!(resized("command: [node, app.js]", grow).0, (0, 1, false));
    assert_eq!(resized("command: [python, app.py]", grow).0, (0, 0, false));
    let cores = "env: [{name: GOMAXPROCS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]";
    assert!(resized(cores, ["cpu: 1", "cpu: 2"]).1.ends_with("Only a restart updates GOMAXPROCS."));
}

#[test]
fn autoscalers_keep_their_targets_when_a_side_overlays_the_context() {
    let hpa = "---\napiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\n\
               spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9}\n";
    let vpa = "---\nupdatePolicy: {updateMode: 'Off'}\n";
    let (old, new) = (web("", &cpu("1")), web("", ""));
    let report = diff(&format!("{old}{hpa}{vpa}"), &format!("{old}{hpa}"), &format!("{new}{hpa}"));
    assert!(report.findings.iter().any(|finding| finding.rule == "hpa-missing-request"), "{report:?}");
}

#[test]
fn a_daemon_sets_share_of_unavailable_pods_is_rounded_up() {
    let nodes: String = (0..5).map(|number| object("Node", &format!("n{number}"), "")).collect();
    let agent = |request| {
        controller("DaemonSet", "agent", "updateStrategy: {rollingUpdate: {maxUnavailable: 30%}}", &cpu(request))
    };
    let report = diff(&nodes, &agent("1"), &agent("2"));
    assert!(format!("{:?}", report.changes).contains("0 extra and 2 unavailable"), "{:?}", report.changes);
}

#[test]
fn items_are_compared_with_their_own_when_two_lists_take_turns() {
    let item = |number: u32, image: &str| {
        let spec = format!("{{containers: [{{name: app, image: '{image}:{number}'}}]}}");
        format!("{{apiVersion: v1, kind: Pod, metadata: {{name: p{number}}}, spec: {spec}}}")
    };
    let list = |numbers: &[u32], image| {
        let items: Vec<_> = numbers.iter().map(|number| item(*number, image)).collect();
        format!("---\n{{apiVersion: v1, kind: List, items: [{}]}}\n", items.join(", "))
    };
    let report = diff("", &(list(&[0, 2, 4], "old") + &list(&[1, 3, 5], "old")), &list(&[0, 1, 2, 3, 4, 5], "new"));
    let images: Vec<_> = report.changes.iter().map(|change| change.other[0].before.clone().unwrap()).collect();
    assert_eq!(images, Vec::from_iter((0..6).map(|number| format!("old:{number}"))));
}
