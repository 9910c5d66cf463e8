//! ScaledObjects. Nothing here was recorded: it pins what KEDA's source says.

use policy_api::{AutoscalerSync, HpaRequest, Options};

use crate::hpa::{ask, hpa, sync, web};
use crate::support::Podfit;

const QUEUE: &str = "triggers: [{type: redis, metadata: {listLength: '10', activationListLength: '5'}}]";
const NOON: &str = "2026-07-06T12:00:00Z";

fn scaled(metadata: &str, spec: &str, status: &str) -> String {
    format!(
        "---\n{{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {{name: worker, {metadata}}}, \
         spec: {{scaleTargetRef: {{name: web}}, {spec}}}, status: {{{status}}}}}\n"
    )
}

fn count(replicas: u32, spec: &str, usage: &str) -> i32 {
    sync(&(web(replicas) + &scaled("", &format!("{QUEUE}, {spec}"), "")), usage).desired_replicas
}

fn at(now: &str, text: &str, usage: &str) -> AutoscalerSync {
    ask(text, usage, Options { now: Some(now.into()), ..Options::default() }).unwrap()
}

#[test]
fn it_wakes_above_the_activation_threshold_and_only_to_the_minimum() {
    assert_eq!([count(0, "", "redis=5"), count(0, "", "redis=6"), count(0, "", "redis=900")], [0, 1, 1]);
    assert_eq!(count(0, "minReplicaCount: 3, idleReplicaCount: 0", "redis=6"), 3);
}

#[test]
fn once_awake_it_is_an_hpa_without_behavior() {
    assert_eq!(
        [count(2, "", "redis=35"), count(1, "", "redis=900"), count(2, "maxReplicaCount: 3", "redis=900")],
        [4, 4, 3]
    );
    assert_eq!(count(1, "advanced: {horizontalPodAutoscalerConfig: {behavior: {}}}", "redis=900"), 5);
}

#[test]
fn it_goes_to_zero_when_the_cooldown_ends_whatever_the_hpa_would_do() {
    let text = web(8) + &scaled("", QUEUE, &format!("lastActiveTime: '{NOON}'"));
    let cooling = at("2026-07-06T12:04:00Z", &text, "redis=5");
    assert!(cooling.desired_replicas == 8 && cooling.summary.contains("cooldown ends in 1m"), "{cooling:?}");
    assert_eq!(at("2026-07-06T12:05:01Z", &text, "redis=5").desired_replicas, 0);
}

#[test]
fn one_that_was_never_active_waits_only_for_the_initial_cooldown() {
    let text =
        web(2) + &scaled(&format!("creationTimestamp: '{NOON}'"), &format!("{QUEUE}, initialCooldownPeriod: 60"), "");
    assert_eq!(
        ["12:00:30", "12:01:30"].map(|time| at(&format!("2026-07-06T{time}Z"), &text, "redis=0").desired_replicas),
        [2, 0]
    );
}

#[test]
fn an_idle_count_lets_it_rest_below_the_minimum() {
    assert_eq!(count(3, "minReplicaCount: 3, idleReplicaCount: 0", "redis=0"), 0);
    assert_eq!(count(0, "minReplicaCount: 3", "redis=0"), 3);
}

#[test]
fn the_fallback_starts_when_failures_exceed_the_threshold() {
    let failing = |before: u32, fallback: &str| {
        let spec = format!("{QUEUE}, fallback: {{failureThreshold: 3, replicas: 6, {fallback}}}");
        sync(&(web(4) + &scaled("", &spec, &format!("health: {{s0-redis-jobs: {{numberOfFailures: {before}}}}}"))), "")
    };
    assert_eq!(failing(2, "").conditions["ScalingActive"], "FailedGetExternalMetric");
    assert_eq!(failing(3, "").desired_replicas, 6);
    assert_eq!(failing(3, "behavior: currentReplicasIfLower").desired_replicas, 4);
}

#[test]
fn annotations_pause_it() {
    let paused = |annotation: &str, replicas, usage| {
        let metadata = format!("annotations: {{autoscaling.keda.sh/{annotation}}}");
        sync(&(web(replicas) + &scaled(&metadata, QUEUE, "")), usage).desired_replicas
    };
    assert_eq!([paused("paused: 'true'", 2, "redis=40"), paused("paused: 'false'", 2, "redis=40")], [2, 4]);
    assert_eq!(paused("paused-replicas: '7'", 2, "redis=40"), 7);
    assert_eq!(
        [paused("paused-scale-out: 'true'", 2, "redis=40"), paused("paused-scale-out: 'true'", 0, "redis=40")],
        [2, 0]
    );
    assert_eq!(paused("paused-scale-in: 'true'", 2, "redis=0"), 2);
    assert_eq!(paused("force-activation: 'true'", 0, "redis=0"), 1);
}

#[test]
fn cron_follows_its_zone_through_summer_time() {
    let cron = "triggers: [{type: cron, metadata: {timezone: America/New_York, start: '0 8 * * MON-FRI', end: '30 17 * * 1-5', desiredReplicas: '4'}}]";
    let text = web(2) + &scaled("", cron, "");
    for (now, replicas) in [
        ("2026-07-06T11:59:59Z", 0),
        (NOON, 4),
        ("2026-07-06T21:30:00Z", 0),
        ("2026-07-05T15:00:00Z", 0),
        ("2026-01-05T12:30:00Z", 0),
        ("2026-01-05T13:00:00Z", 4),
    ] {
        assert_eq!(at(now, &text, "").desired_replicas, replicas, "{now}");
    }
    assert!(ask(&text, "", Options::default()).unwrap_err().message.contains("--now"));
    assert!(at(NOON, &text.replace("New_York", "Gotham"), "").refusals[0].message.contains("timezone"));
}

#[test]
fn a_served_metric_is_matched_by_its_triggers_index() {
    let list = "---\n{apiVersion: external.metrics.k8s.io/v1beta1, kind: ExternalMetricValueList, items: [{metricName: s0-redis-jobs, value: 30}]}";
    assert_eq!(sync(&(web(2) + &scaled("", QUEUE, "") + list), "").desired_replicas, 3);
}

#[test]
fn a_trigger_that_podfit_does_not_know_is_no_refusal() {
    let with = |metadata, usage| {
        sync(&(web(2) + &scaled("", &format!("triggers: [{{type: pigeon, metadata: {{{metadata}}}}}]"), "")), usage)
    };
    assert_eq!(with("threshold: '10'", "pigeon=30").desired_replicas, 3);
    let unread = with("loft: north", "");
    assert!(unread.refusals.is_empty() && unread.summary.contains("not explained"), "{unread:?}");
}

#[test]
fn its_own_hpa_is_no_rival() {
    let made = hpa("").replacen("name: web", "name: keda-hpa-worker", 1);
    assert_eq!(sync(&(web(2) + &made + &scaled("", QUEUE, "")), "redis=30").desired_replicas, 3);
    assert!(sync(&(web(2) + &hpa("") + &scaled("", QUEUE, "")), "").refusals[0].message.contains("already managed"));
}

#[test]
fn the_webhook_refuses_what_cannot_work() {
    let trigger = |kind| format!("triggers: [{{type: {kind}, metricType: Utilization, metadata: {{value: '60'}}}}]");
    for (spec, complaint) in [
        (format!("{QUEUE}, minReplicaCount: 5, maxReplicaCount: 4"), "above maxReplicaCount"),
        (format!("{QUEUE}, idleReplicaCount: 0"), "not below minReplicaCount"),
        (trigger("cpu"), "cannot scale to zero"),
        (trigger("memory") + ", minReplicaCount: 1", "no memory request"),
        ("triggers: []".to_owned(), "no triggers"),
    ] {
        let sync = sync(&(web(2) + &scaled("", &spec, "")), "");
        assert!(sync.refusals[0].message.contains(complaint), "{sync:?}");
    }
    assert_eq!(
        sync(&(web(2) + &scaled("", &(trigger("cpu") + ", minReplicaCount: 1"), "")), "cpu=450m").desired_replicas,
        3
    );
}

#[test]
fn of_two_that_give_their_hpas_one_name_the_later_is_refused() {
    let named = format!("{QUEUE}, advanced: {{horizontalPodAutoscalerConfig: {{name: keda-hpa-second}}}}");
    let second = scaled("", QUEUE, "").replace("worker", "second").replace("web", "api");
    let report = Podfit::with(web(2) + &scaled("", &named, "") + &second).ask(HpaRequest::default()).unwrap();
    let [first, second] = &report.autoscalers[..] else { panic!("{report:?}") };
    assert!(first.refusals.is_empty() && second.refusals[0].message.contains("already used by"), "{report:?}");
}

#[test]
fn beside_another_scaled_object_a_metric_matched_by_name_is_an_assumption() {
    let other = scaled("", QUEUE, "").replace("worker", "second").replace("web", "api");
    let list = "---\n{apiVersion: external.metrics.k8s.io/v1beta1, kind: ExternalMetricValueList, items: [{metricName: s0-redis-jobs, value: 30}]}";
    let report = Podfit::with(web(2) + &scaled("", QUEUE, "") + &other + list).ask(HpaRequest::default()).unwrap();
    let assumption = "s0-redis-jobs is taken to be a metric of ScaledObject worker, by its name alone.".to_owned();
    assert!(report.header.assumptions.contains(&assumption), "{report:?}");
}
