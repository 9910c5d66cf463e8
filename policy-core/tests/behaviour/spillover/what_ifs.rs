use policy_api::{CatalogueFile, QuotaLimit, ReplicaCount, RungState, SweepRequest, WhatIf};

use super::*;

fn what_if(text: &str, what_if: WhatIf) -> SpilloverReport {
    ask(text, SpilloverRequest { what_if, ..Default::default() }).unwrap()
}

fn at(text: &str, replicas: u32) -> SpilloverReport {
    what_if(text, WhatIf { replicas: vec![ReplicaCount { replicas, ..Default::default() }], ..Default::default() })
}

#[test]
fn every_hpa_at_its_maximum_goes_through_the_resource_quota() {
    let hpa = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: \
               {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 30}}\n";
    let text = ladder("{machineType: n4-standard-4}") + &web(3, "1") + hpa + &crate::support::quota("requests.cpu: 12");
    let report = what_if(&text, WhatIf { at_max_replicas: true, ..Default::default() });
    assert_eq!((rungs(&report), report.workloads[0].refused), (vec![(4, 12)], 18));
}

#[test]
fn a_rung_out_of_stock_is_passed_over_by_any_of_its_names() {
    for name in ["1", "committed/1", "n4", "n4-standard-8"] {
        let report = what_if(COMMITMENT, WhatIf { out_of_stock: vec![name.to_owned()], ..Default::default() });
        assert_eq!((report.classes[0].rungs[0].state, rungs(&report)[1].1), (RungState::OutOfStock, 120), "{name}");
    }
}

#[test]
fn a_request_overrides_the_scenario() {
    let text = COMMITMENT.to_owned() + &capacity("limits: {n4-commitment: {cpu: 16}}");
    assert_eq!(rungs(&spill(&text))[0].0, 2);
    let limits = vec![QuotaLimit { resource: "cpu".into(), limit: "64".into(), ..Default::default() }];
    assert_eq!(rungs(&what_if(&text, WhatIf { limits, ..Default::default() }))[0].0, 8);
}

#[test]
fn a_sweep_finds_where_each_rung_begins_and_where_pods_go_pending() {
    let text = ladder("{machineType: n4-standard-4}, {machineType: n2-standard-8}")
        + &quota("n4", N4, "cpu: 40")
        + &quota("all", "", "cpu: 80")
        + &web(5, "1");
    let request = SpilloverRequest { sweep: Some(SweepRequest::default()), ..Default::default() };
    let sweep = ask(&text, request).unwrap().sweep.unwrap();
    let starts: Vec<_> = sweep.rungs.iter().map(|rung| rung.fills_from).collect();
    assert_eq!((starts, sweep.pending_from), (vec![Some(1), Some(31)], Some(66)));
    assert_eq!((at(&text, 65).pending_pods, at(&text, 66).pending_pods), (0, 1));
    assert!(sweep.points.iter().all(|it| it.pods.iter().sum::<u32>() + it.pending == it.replicas));
}

#[test]
fn a_catalogue_changes_prices_and_adds_types_however_it_was_saved() {
    let text =
        ladder("{machineType: n4-standard-4}, {machineType: x9-big}") + &quota("n4", N4, "nodes: 2") + &web(9, "1");
    let plain = "name,vcpus,memory_mib,usd_per_hour\nn4-standard-4,,,0.25\nx9-big,64,262144,2\n";
    let european =
        format!("\u{feff}Our prices\r\n\r\n{}", plain.replace(',', ";").replace('.', ",").replace('\n', "\r\n"));
    let wide =
        [0xff, 0xfe].into_iter().chain(plain.replace(',', "\t").encode_utf16().flat_map(u16::to_le_bytes)).collect();
    for bytes in [plain.into(), european.into_bytes(), wide] {
        let catalogue = Some(CatalogueFile { name: "prices.csv".into(), bytes });
        let report = ask(&text, SpilloverRequest { catalogue, ..Default::default() }).unwrap();
        assert_eq!((rungs(&report), report.totals.usd_per_hour), (vec![(2, 6), (1, 3)], 2.5));
        assert!(report.totals.prices.starts_with("Your own prices"));
    }
}
