use insta::assert_snapshot;
use serde_json::json;

use crate::run::{column, podfit};

const ROUTER: &str = "numa pod/router -f examples/numa.yaml";

#[test]
fn a_pod_with_a_slice_and_a_shared_pool() {
    assert_snapshot!(podfit(ROUTER).report(0));
}

#[test]
fn a_pod_that_no_numa_node_can_hold() {
    assert_snapshot!(podfit(&format!("{ROUTER} --cpus-per-numa-node 4 --reserved-cpus 0")).report(1));
}

#[test]
fn json_has_the_documented_fields() {
    let report = podfit(&format!("{ROUTER} -o json")).json();
    let fields = [&report["module"], &report["admitted"], &report["sharedPool"]["cpus"]];
    assert_eq!(json!(fields), json!(["[module]", true, "3,11"]));
    assert_eq!(column(&report["containers"], "name"), ["metrics", "dataplane", "control"]);
    let cpu = &report["numaNodes"][0]["cores"][1]["cpus"][0];
    assert_eq!(*cpu, json!({"id": 1, "owner": {"kind": "container", "name": "dataplane"}}));
}

#[test]
fn a_bad_flag_is_named_with_its_choices() {
    podfit(&format!("{ROUTER} --topology-policy strict")).assert_unusable("single-numa-node");
    podfit(&format!("{ROUTER} --numa-nodes 0")).assert_unusable("1 to 8");
}
