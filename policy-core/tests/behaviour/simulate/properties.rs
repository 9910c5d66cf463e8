//! What holds for any workload and load.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::support::{quota, seeded};

#[derive(Debug)]
struct Case {
    bounds: [u32; 2],
    documents: String,
    mode: &'static str,
}

prop_compose! {
    fn case()(
        (replicas, min, spread, percent) in (1..30u32, 1..6u32, 0..20u32, 20..130u32),
        shape in select(&["steady", "step", "ramp", "spike, every: 20m", "daily"][..]),
        (base, peak, seed, startup, delay) in (0..4000u32, 0..20_000u32, 0..1000u32, 0..200u32, 0..90u32),
        limits in select(&["", "cpu: 600m", "cpu: 500m, memory: 512Mi"][..]),
        (hard, room) in (1..40u32, 500..3000u32),
        mode in select(&["Initial", "Recreate", "InPlaceOrRecreate", "InPlace"][..]),
    ) -> Case {
        let load = format!("cpu: {{shape: {shape}, base: {base}m, peak: {peak}m, noise: 0.3}}, memory: {{perPod: 200Mi, perCore: 300Mi}}");
        let documents = [
            web(replicas, &format!("resources: {{requests: {{cpu: 500m, memory: 512Mi}}, limits: {{{limits}}}}}")),
            hpa(min, min + spread, &cpu(percent)),
            quota(&format!("requests.cpu: {hard}")),
            scenario("2h", &load),
            settings(&format!("seed: {seed}, podStartup: {startup}s, metricsDelay: {delay}s")),
            settings(&format!("nodes: [{{allocatable: {{cpu: {room}m}}, otherRequests: {{cpu: 200m}}}}]")),
        ];
        Case { bounds: [min, min + spread], documents: documents.concat(), mode }
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn replicas_stay_within_their_bounds(case in case()) {
        let series = run(&[case.documents, vpa(case.mode, "")]).series;
        let [min, max] = case.bounds.map(i64::from);
        prop_assert!(series.replicas.iter().all(|replicas| (min..=max).contains(replicas)));
        prop_assert!(series.ready_pods[1..].iter().zip(&series.replicas).all(|(ready, replicas)| ready <= replicas));
    }

    #[test]
    fn a_vpa_in_off_changes_nothing(case in case()) {
        prop_assert_eq!(run(&[case.documents.clone(), vpa("Off", "")]), run(&[case.documents]));
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn the_same_seed_gives_the_same_bytes_and_another_does_not(case in case()) {
        let documents = [case.documents, vpa(case.mode, "")];
        let bytes = |seed| {
            serde_json::to_string(&ask(&documents, SimulateRequest { seed: Some(seed), ..thinned() }).unwrap()).unwrap()
        };
        let first = bytes(7);
        prop_assert!(first == bytes(7) && first != bytes(8));
    }
}
