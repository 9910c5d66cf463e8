use super::{applied, config, flags, policy, recommended, vpa, web};

const BOOSTING: &str = "--feature-gates=CPUStartupBoost=true";

/// The CPU request and limit of a new pod, where the target is 587m.
fn admitted(request: &str, limit: &str, spec: &str, more: &str) -> (i64, i64) {
    let resources = format!("{{requests: {{cpu: {request}}}, limits: {{cpu: {limit}}}}}");
    let config = config(&applied(&(web(&resources) + &vpa("web", spec) + more)));
    let size = config.admit(&[recommended(500, 587, 700)]).0[0];
    (size.requests.cpu, size.limits.cpu)
}

fn limit_range(item: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: LimitRange, metadata: {{name: caps}}, spec: {{limits: [{{{item}}}]}}}}\n")
}

#[test]
fn the_limit_keeps_its_ratio_and_max_allowed_does_not_cap_it() {
    assert_eq!(admitted("300m", "1", "", ""), (587, 1956));
    assert_eq!(admitted("100m", "1", &policy("maxAllowed: {cpu: 500m}"), ""), (500, 5000));
}

#[test]
fn requests_only_stops_at_the_limit_even_below_min_allowed() {
    assert_eq!(
        admitted("100m", "400m", &policy("controlledValues: RequestsOnly, minAllowed: {cpu: 500m}"), ""),
        (400, 400)
    );
}

#[test]
fn a_limit_range_caps_the_request_where_the_limit_would_reach_it() {
    let container = limit_range("type: Container, max: {cpu: 1}");
    assert_eq!(admitted("100m", "400m", "", &container), (250, 1000));
    assert_eq!(admitted("100m", "400m", "", &limit_range("type: Pod, max: {cpu: 1}")), (250, 1000));
    assert_eq!(admitted("100m", "400m", &policy("controlledValues: RequestsOnly"), &container), (250, 400));
}

#[test]
fn min_allowed_overrides_a_limit_range() {
    let container = limit_range("type: Container, max: {cpu: 1}");
    assert_eq!(admitted("100m", "400m", &policy("minAllowed: {cpu: 300m}"), &container), (300, 1200));
}

#[test]
fn a_pod_minimum_raises_the_request() {
    assert_eq!(admitted("1", "2", "", &limit_range("type: Pod, min: {cpu: 800m}")), (800, 1600));
}

#[test]
fn off_leaves_new_pods_alone_and_initial_does_not() {
    assert_eq!(admitted("300m", "300m", "updatePolicy: {updateMode: 'Off'}", ""), (300, 300));
    assert_eq!(admitted("300m", "300m", "updatePolicy: {updateMode: Initial}", ""), (587, 587));
}

#[test]
fn a_boost_starts_from_the_target_and_passes_max_allowed_but_not_its_flag() {
    let spec = format!("startupBoost: {{cpu: {{type: Factor, factor: 3}}}}, {}", policy("maxAllowed: {cpu: 500m}"));
    assert_eq!(admitted("100m", "200m", &spec, &flags(BOOSTING)), (1500, 3000));
    assert_eq!(
        admitted("100m", "200m", &spec, &flags(&format!("{BOOSTING}, --max-allowed-cpu-boost=1"))),
        (1000, 2000)
    );
    assert_eq!(admitted("100m", "200m", &spec, ""), (500, 1000));
}

#[test]
fn under_requests_only_a_boost_stays_below_the_limit() {
    let spec = policy("controlledValues: RequestsOnly, startupBoost: {cpu: {type: Quantity, quantity: 2}}");
    assert_eq!(admitted("100m", "1", &spec, &flags(BOOSTING)), (999, 1000));
}
