//! What a cluster already runs, and manifests applied over it.

use policy_api::CheckReport;

use crate::support::{check, controller, object, pod, quota, rules};

const JOB_TEMPLATE: &str =
    "template: {spec: {restartPolicy: Never, containers: [{name: app, image: app, resources: {requests: {cpu: 1}}}]}}";
const RECREATE: &str = "replicas: 2, strategy: {type: Recreate}";

fn cores(cpu: &str) -> String {
    format!("resources: {{requests: {{cpu: {cpu}}}}}")
}

fn with_status(object: &str, status: &str) -> String {
    format!("{}, status: {{{status}}}}}\n", object.strip_suffix("}\n").unwrap())
}

fn stated_quota(hard: u32, used: u32) -> String {
    with_status(&quota(&format!("cpu: {hard}")), &format!("used: {{cpu: {used}}}"))
}

fn owned_pods(cpu: &str) -> String {
    let meta = "labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d, controller: true}]";
    ["a", "b"].map(|name| with_status(&pod(&format!("{name}, {meta}"), &cores(cpu)), "phase: Running")).concat()
}

/// The quota's usage, and the rules that speak of something other than the repeated name.
fn outcome(report: &CheckReport) -> (&str, Vec<&str>) {
    let others = rules(report).into_iter().filter(|rule| *rule != "duplicate-object");
    (report.quotas[0].used.get("cpu").unwrap(), others.collect())
}

#[test]
fn a_manifest_that_repeats_a_dumped_object_is_not_charged_again() {
    for (manifest, status) in [
        (controller("Deployment", "web", RECREATE, &cores("1")), "replicas: 2"),
        (controller("DaemonSet", "web", "", &cores("1")), "desiredNumberScheduled: 2, currentNumberScheduled: 2"),
        (pod("web", &cores("2")), "phase: Running"),
    ] {
        for quota in [stated_quota(2, 2), quota("cpu: 2")] {
            let report = check(quota + &with_status(&manifest, status) + &manifest);
            assert_eq!(outcome(&report), ("2", vec![]), "{manifest}");
        }
    }
}

#[test]
fn the_running_job_of_a_cron_job_is_its_one_run() {
    let cron =
        object("CronJob", "sync", &format!("spec: {{schedule: '@daily', jobTemplate: {{spec: {{{JOB_TEMPLATE}}}}}}}"));
    let meta = "sync-1, ownerReferences: [{kind: CronJob, name: sync, controller: true}]";
    let job = object("Job", meta, &format!("spec: {{{JOB_TEMPLATE}}}, status: {{active: 1}}"));
    for dump in [cron.clone() + &job, with_status(&cron, "active: [{name: sync-1}]")] {
        assert_eq!(outcome(&check(stated_quota(1, 1) + &dump)), ("1", vec![]));
    }
}

#[test]
fn a_job_needs_only_the_pods_that_it_has_left_to_run() {
    for (spec, status, used) in [
        ("completions: 10", "succeeded: 9, active: 1", "1"),
        ("completions: 10", "succeeded: 8, active: 1", "2"),
        ("backoffLimit: 1", "succeeded: 1, active: 2", "2"),
    ] {
        let job = object("Job", "once", &format!("spec: {{parallelism: 5, {spec}, {JOB_TEMPLATE}}}"));
        assert_eq!(outcome(&check(quota("cpu: 2") + &with_status(&job, status))), (used, vec![]));
    }
}

#[test]
fn nothing_refuses_the_pods_of_a_finished_job() {
    let range = object("LimitRange", "small", "spec: {limits: [{type: Container, max: {cpu: 500m}}]}");
    let job = object("Job", "once", &format!("spec: {{{JOB_TEMPLATE}}}"));
    let done = with_status(&job, "conditions: [{type: Complete, status: 'True'}]");
    assert!(!check(range.clone() + &job).workloads[0].admitted);
    assert!(check(range.clone() + &done).findings.is_empty());
    assert_eq!(rules(&check(range + &done + &job)), ["duplicate-object"]);
}

#[test]
fn a_daemon_set_wants_no_pods_only_if_its_controller_says_so() {
    let replicas = |status| {
        let set = with_status(&controller("DaemonSet", "agent", "", ""), status);
        check(set + &object("Node", "a", "") + &object("Node", "b", "")).workloads[0].replicas
    };
    assert_eq!(["desiredNumberScheduled: 0, observedGeneration: 1", "desiredNumberScheduled: 0"].map(replicas), [0, 2]);
}

#[test]
fn a_rollout_that_scales_its_deployment_down_takes_its_place() {
    for (scale_down, used) in [("onsuccess", "2"), ("progressively", "2"), ("never", "4")] {
        let spec =
            format!("spec: {{replicas: 2, workloadRef: {{kind: Deployment, name: web, scaleDown: {scale_down}}}}}");
        let (rollout, lender) =
            (object("Rollout", "web", &spec), controller("Deployment", "web", RECREATE, &cores("1")));
        for before in [quota("cpu: 4") + &lender, stated_quota(4, 2) + &with_status(&lender, "replicas: 2")] {
            assert_eq!(outcome(&check(before + &rollout)), (used, vec![]), "{scale_down}");
        }
    }
}

#[test]
fn a_resized_manifest_is_charged_at_its_new_size() {
    let sized = |cpu| controller("Deployment", "web", RECREATE, &cores(cpu));
    let dumped = with_status(&sized("1"), "replicas: 2");
    for dump in [dumped.clone(), dumped + &owned_pods("1"), owned_pods("1")] {
        for quota in [stated_quota(4, 2), quota("cpu: 4")] {
            let after = |cpu| check([quota.as_str(), &dump, &sized(cpu)].concat());
            assert_eq!(outcome(&after("500m")), ("1", vec![]));
            assert_eq!(outcome(&after("2")), ("4", vec![]));
            let report = after("3");
            assert_eq!(outcome(&report), ("3", vec!["quota-exceeded"]));
            assert_eq!(report.findings.last().unwrap().fix, "Ask for less, or raise the quota's cpu to 6.");
        }
    }
}

#[test]
fn pods_that_are_not_replaced_keep_their_size() {
    for (kind, spec) in
        [("ReplicaSet", "replicas: 2"), ("StatefulSet", "replicas: 2, updateStrategy: {type: OnDelete}")]
    {
        let sized = |cpu| controller(kind, "web", spec, &cores(cpu));
        let report = check(quota("cpu: 4") + &with_status(&sized("1"), "replicas: 2") + &sized("3"));
        assert_eq!(outcome(&report), ("2", vec![]));
    }
    let manifest = controller("Deployment", "web", RECREATE, &cores("1"));
    let resized_in_place = with_status(&manifest, "replicas: 2") + &owned_pods("2");
    assert_eq!(outcome(&check(quota("cpu: 4") + &resized_in_place + &manifest)), ("4", vec![]));
}

#[test]
fn a_manifest_lowers_the_dumped_count_or_leaves_it() {
    let counted = |spec| controller("StatefulSet", "db", spec, &cores("1"));
    for (spec, used) in [("replicas: 1", "1"), ("", "3")] {
        let report = check(stated_quota(4, 3) + &with_status(&counted("replicas: 3"), "replicas: 3") + &counted(spec));
        assert_eq!((outcome(&report), report.workloads[1].replicas.to_string().as_str()), ((used, vec![]), used));
    }
}
