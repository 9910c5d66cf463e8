use super::{applied, flags, policy, vpa, web};
use crate::autoscale::vpa::{Flags, faults};

fn messages(spec: &str, more: &str) -> Vec<String> {
    let cluster = applied(&(vpa("web", spec) + more)).cluster;
    faults(&cluster.vertical.vpas[0], &Flags::of(&cluster.scenario).unwrap()).iter().map(|it| it.message()).collect()
}

#[test]
fn each_invalid_spec_gets_the_webhooks_message() {
    for (spec, message) in [
        ("updatePolicy: {minReplicas: 1}".to_owned(), "updateMode is required if UpdatePolicy is used"),
        ("updatePolicy: {updateMode: auto}".to_owned(), "Unsupported value: \"auto\""),
        ("updatePolicy: {updateMode: InPlace}".to_owned(), "you must enable feature gate InPlace"),
        ("updatePolicy: {updateMode: Auto, minReplicas: 0}".to_owned(), "minReplicas has to be positive"),
        ("recommenders: [{name: a}, {name: b}]".to_owned(), "Too many: 2"),
        (policy("minAllowed: {cpu: 2}, maxAllowed: {cpu: 1}"), "max resource for cpu is lower than min of \"2\""),
        (policy("minAllowed: {cpu: 1500u}"), "must be a whole number of milli CPUs"),
        (policy("mode: 'Off', controlledValues: RequestsAndLimits"), "if container scaling mode is off"),
        (policy("controlledResources: [gpu]"), "controlledResources[0]: Unsupported value"),
        (policy("oomBumpUpRatio: 2"), "feature flag PerVPAConfig is disabled"),
    ] {
        let found = messages(&spec, "");
        assert!(matches!(&found[..], [only] if only.contains(message)), "{spec}: {found:?}");
    }
}

#[test]
fn a_gate_lets_its_fields_through_to_their_own_checks() {
    let gates = flags("'--feature-gates=InPlace=true,PerVPAConfig=true,CPUStartupBoost=true'");
    assert_eq!(
        messages(&format!("updatePolicy: {{updateMode: InPlace}}, {}", policy("oomBumpUpRatio: 2")), &gates),
        [""; 0]
    );
    assert!(messages(&policy("oomBumpUpRatio: 0.5"), &gates)[0].ends_with("greater than or equal to 1.0"));
    assert!(messages("startupBoost: {cpu: {type: Factor}}", &gates)[0].ends_with("required when type is Factor"));
}

#[test]
fn of_several_vpas_the_oldest_that_is_not_off_acts() {
    let made = |name: &str, year: u32, spec| vpa(&format!("{name}, creationTimestamp: '{year}-01-01T00:00:00Z'"), spec);
    let vpas =
        [vpa("a", ""), made("b", 2025, ""), made("c", 2024, ""), made("d", 2023, "updatePolicy: {updateMode: 'Off'}")];
    let cluster = applied(&(web("{}") + &vpas.concat())).cluster;
    assert_eq!(cluster.vpa_of(&cluster.rows[0]).unwrap().name(), "c");
}

#[test]
fn a_fragment_is_tied_to_the_one_workload() {
    let cluster = applied(&(web("{}") + "---\nupdatePolicy: {updateMode: Initial}\n")).cluster;
    assert_eq!(cluster.vpa_of(&cluster.rows[0]).unwrap().mode().name(), "Initial");
}

#[test]
fn a_wrong_flag_is_named() {
    let error = |flag| Flags::of(&applied(&flags(flag)).cluster.scenario).unwrap_err();
    assert_eq!(error("--min-replica=1").choices[0], "--min-replicas");
    assert!(error("--eviction-tolerance=2").message.ends_with("takes a number from 0 to 1, not \"2\""));
    assert!(error("--feature-gates=InPlaceOrRecreate=true").message.contains("no feature gate"));
}
