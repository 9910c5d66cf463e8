use insta::assert_snapshot;
use serde_json::json;

use crate::run::{column, piped, podfit};

const STEADY: &str = "time,container,cpu,memory\n0,app,400m,1Gi\n60,app,400m,1Gi\n";
const SHOP: &str = "vpa --usage examples/shop-usage.csv -f examples/shop.yaml";

#[test]
fn a_history_alone_gets_a_recommendation_and_its_working() {
    assert_snapshot!(piped("vpa --usage -", STEADY).report(0));
}

#[test]
fn with_manifests_the_workloads_are_ranked() {
    assert_snapshot!(podfit(SHOP).report(0));
}

#[test]
fn json_has_the_documented_fields() {
    let report = podfit(&format!("{SHOP} -o json")).json();
    assert_eq!(column(&report["workloads"], "name"), ["catalog", "cart-db", "checkout"]);
    assert_eq!(json!([report["module"], report["workloads"][1]["resize"]["outcome"]]), json!(["[module]", "restart"]));

    let report = piped("vpa --usage - -o json", STEADY).json();
    assert_eq!(report["containers"][0]["target"], json!({"cpu": "476m", "memory": "1238659775"}));
}

#[test]
fn a_bad_history_is_named_with_its_row() {
    piped("vpa --usage -", "time,container,cpu\n0,app,1\n60,app,-1\n").assert_unusable("<stdin>: row 3");
    podfit("vpa --usage missing.csv").assert_unusable("missing.csv");
    piped("vpa --usage - -f -", STEADY).assert_unusable("only once");
}
