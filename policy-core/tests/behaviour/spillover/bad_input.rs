use policy_api::{CatalogueFile, QuotaLimit, WhatIf};

use super::*;

fn refusal(text: &str, request: SpilloverRequest) -> String {
    ask(text, request).unwrap_err().message
}

#[test]
fn a_malformed_catalogue_is_refused_with_its_row() {
    for (csv, expected) in [
        ("", "no header row"),
        ("name,price\nn4-standard-8,1", "not \"price\""),
        ("name,vcpus,usd_per_hr\nn4-standard-8,8,1", "did you mean usd_per_hour?"),
        ("name,usd_per_hour\n", "no row under its header"),
        ("name,usd_per_hour\n**n4-standard-8**,1", "row 2: name is"),
        ("name,usd_per_hour\nn4-standard-8,inf", "row 2: usd_per_hour is"),
        ("name,vcpus,vcpus\nn4-standard-8,8,8", "vcpus is there twice"),
        ("name,usd_per_hour\n\nn4-standard-8,cheap", "row 3: usd_per_hour is \"cheap\""),
        ("name,usd_per_hour\nn4-standard-8,0,25", "row 2: it has 3 cells"),
        ("name,usd_per_hour\nn4-standard-8,1\nn4-standard-8,2", "row 3: n4-standard-8 is already in row 2"),
        ("name,vcpus\nnew-one,2.5", "row 2: vcpus"),
        ("name,vcpus\nnew-one,2", "needs its memory"),
    ] {
        let catalogue = Some(CatalogueFile { name: "prices.csv".into(), bytes: csv.into() });
        let message = refusal(COMMITMENT, SpilloverRequest { catalogue, ..Default::default() });
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_catalogues_own_columns_are_left_out_with_a_note() {
    let csv = "region,name,usd_per_hour,notes\nus-east1,n4-standard-8,0.25,committed\n";
    let catalogue = Some(CatalogueFile { name: "prices.csv".into(), bytes: csv.into() });
    let text = COMMITMENT.replace("120", "1");
    let report = ask(&text, SpilloverRequest { catalogue, ..Default::default() }).unwrap();
    assert_eq!(report.totals.usd_per_hour, 0.25);
    assert!(report.header.assumptions[0].starts_with("prices.csv: left out \"region\" and \"notes\""));
}

#[test]
fn a_million_replicas_are_refused_at_the_stated_limit() {
    let message = refusal(&COMMITMENT.replace("120", "1000000"), SpilloverRequest::default());
    assert!(message.contains("at most 250000"), "{message}");
}

#[test]
fn a_quota_that_the_server_refuses_is_never_left_out_in_silence() {
    for (typed, expected) in [("${CORES}", "${CORES}"), ("8.5", "not a whole number")] {
        let message = refusal(&COMMITMENT.replace("cpu: 100", &format!("cpu: {typed}")), SpilloverRequest::default());
        assert!(message.contains("n4-commitment") && message.contains(expected), "{message}");
    }
}

#[test]
fn a_what_if_that_names_nothing_lists_the_choices() {
    let with = |what_if| ask(COMMITMENT, SpilloverRequest { what_if, ..Default::default() }).unwrap_err();
    assert!(with(WhatIf { out_of_stock: vec!["n5".into()], ..Default::default() }).choices.contains(&"n4d".to_owned()));
    let limit = |quota: &str, limit: &str| WhatIf {
        limits: vec![QuotaLimit { quota: quota.into(), resource: "cpu".into(), limit: limit.into() }],
        ..Default::default()
    };
    assert_eq!(with(limit("other", "8")).choices, ["n4-commitment"]);
    assert!(with(limit("", "8.5")).message.contains("not a whole quantity"));
}

#[test]
fn a_scenario_value_that_cannot_be_is_refused() {
    for (fields, expected) in [
        ("replicas: [{workload: api, count: -5}]", "replicas[0].count"),
        ("nodeGroups: [{name: a, machineType: n4-standard-4, maxNodes: -1}]", "nodeGroups[0].maxNodes"),
        ("machineTypes: [{name: n4-standard-4, allocatable: {cpu: 3920}}]", "more than its size"),
    ] {
        let message = refusal(&(COMMITMENT.to_owned() + &capacity(fields)), SpilloverRequest::default());
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_catalogues_whole_numbers_may_be_written_as_a_spreadsheet_does() {
    let with = |csv: String| {
        let catalogue = Some(CatalogueFile { name: "prices.csv".into(), bytes: csv.into() });
        rungs(&ask(COMMITMENT, SpilloverRequest { catalogue, ..Default::default() }).unwrap())
    };
    let table = |row: &str| format!("name;vcpus;memory_mib\nn4-standard-8;{row}\n");
    let plain = with(table("8;16384"));
    assert_ne!(plain, rungs(&spill(COMMITMENT)));
    for csv in
        [table("8.0;16384.0"), table("8;16.384"), table("8;16 384"), format!("```csv\n{}```\n", table("8;16,384"))]
    {
        assert_eq!(with(csv), plain);
    }
}

#[test]
fn a_tpu_slice_that_no_cluster_holds_adds_no_node() {
    for topology in ["1000x1000x1000", "65536x65536"] {
        let rung = format!("{{tpu: {{type: tpu-v6e-slice, count: 4, topology: {topology}}}}}");
        let report = spill(&(ladder(&rung) + &deployment("web", 1, "limits: {google.com/tpu: 4}", IN_CLASS)));
        assert_eq!((report.totals.new_nodes, report.pending_pods), (0, 1), "{topology}");
    }
}
