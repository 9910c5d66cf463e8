use super::{applied, config, flags, recommended, vpa, web};
use crate::autoscale::vpa::updater::Pass;
use crate::autoscale::vpa::{Boost, Patched, PodView, Pods, Reason, Recommended, ResizeState, Size, Updater};

const HOUR: i64 = 3600;
const IN_PLACE: &str = "--feature-gates=InPlace=true";

#[derive(Clone)]
struct Pod {
    sizes: Vec<Size>,
    is_ready: bool,
    oom_after: Option<i64>,
    resize: Option<ResizeState>,
    boost: Boost,
}

/// Pods that started, and became Ready, at time 0. Only a resize that is accepted changes them.
struct Fleet {
    pods: Vec<Pod>,
    answer: Patched,
    evicted: Vec<(usize, Reason)>,
    patched: Vec<usize>,
}

impl Pods for Fleet {
    fn configured(&self) -> u32 {
        self.pods.len() as u32
    }

    fn count(&self) -> usize {
        self.pods.len()
    }

    fn view(&self, index: usize) -> Option<PodView<'_>> {
        let Pod { ref sizes, is_ready, oom_after, resize, boost } = self.pods[index];
        let ready_since = is_ready.then_some(0);
        Some(PodView { id: index as u64, sizes, started: 0, ready_since, oom_after, resize, boost })
    }

    fn evict(&mut self, index: usize, reason: Reason) {
        self.evicted.push((index, reason));
    }

    fn resize(&mut self, index: usize, sizes: &[Size], boost: Boost) -> Patched {
        self.patched.push(index);
        let pod = &mut self.pods[index];
        if self.answer == Patched::Accepted && pod.resize.is_none() {
            (pod.sizes, pod.boost) = (sizes.to_vec(), boost);
        }
        self.answer
    }
}

struct Rig {
    updater: Updater,
    fleet: Fleet,
    recommendation: Recommended,
}

/// Pods that request 500m, under a recommendation of 800m to 1200m. `mode` may go on with more of `updatePolicy`.
fn rig(replicas: usize, mode: &str, more: &str) -> Rig {
    with_spec(replicas, &format!("updatePolicy: {{updateMode: {mode}}}"), more)
}

fn with_spec(replicas: usize, spec: &str, more: &str) -> Rig {
    let applied = applied(&(web("{requests: {cpu: 500m, memory: 1Gi}}") + &vpa("web", spec) + more));
    let config = config(&applied);
    let (sizes, boost) = config.admit(&[]);
    let pod = Pod { sizes, is_ready: true, oom_after: None, resize: None, boost };
    Rig {
        updater: Updater::new(&config, &applied.cluster.pdbs_of(&applied.cluster.rows[0])),
        fleet: Fleet { pods: vec![pod; replicas], answer: Patched::Accepted, evicted: Vec::new(), patched: Vec::new() },
        recommendation: recommended(800, 1000, 1200),
    }
}

impl Rig {
    fn pass(&mut self, now: i64) -> Pass {
        (self.fleet.evicted, self.fleet.patched) = Default::default();
        self.updater.step(now, &[self.recommendation], &mut self.fleet)
    }

    /// How many pods are evicted, and how many patched.
    fn at(&mut self, now: i64) -> (usize, usize) {
        self.pass(now);
        (self.fleet.evicted.len(), self.fleet.patched.len())
    }

    fn cpu(&mut self, pod: usize) -> &mut i64 {
        &mut self.fleet.pods[pod].sizes[0].requests.cpu
    }

    /// Leaves pod 0 as the only candidate, with a resize in this state.
    fn stuck(mut self, state: ResizeState) -> Self {
        (1..self.fleet.pods.len()).for_each(|pod| *self.cpu(pod) = 1000);
        self.fleet.pods[0].resize = Some(state);
        self
    }
}

fn pdb(name: &str, spec: &str) -> String {
    let spec = format!("{{selector: {{matchLabels: {{app: web}}}}, {spec}}}");
    format!("---\n{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: {name}}}, spec: {spec}}}\n")
}

#[test]
fn each_mode_evicts_or_resizes_or_does_neither() {
    for (mode, done) in [
        ("'Off'", (0, 0)),
        ("Initial", (0, 0)),
        ("Recreate", (2, 0)),
        ("Auto", (2, 0)),
        ("InPlaceOrRecreate", (0, 2)),
        ("InPlace", (0, 4)),
    ] {
        assert_eq!(rig(4, mode, &flags(IN_PLACE)).at(60), done, "{mode}");
    }
    assert_eq!(rig(4, "InPlace", "").at(60), (0, 0), "with its gate off");
}

#[test]
fn within_the_bounds_a_pod_waits_twelve_hours_and_for_a_tenth_of_change() {
    let mut rig = Rig { recommendation: recommended(400, 550, 900), ..rig(2, "Recreate", "") };
    assert_eq!(rig.at(12 * HOUR - 1), (0, 0));
    assert_eq!((rig.at(12 * HOUR), rig.fleet.evicted[0].1), ((1, 0), Reason::Drifted));
    rig.recommendation = recommended(400, 549, 900);
    assert_eq!(rig.at(13 * HOUR), (0, 0));
}

#[test]
fn a_quick_oom_is_a_reason_unless_nothing_would_change() {
    let mut rig = Rig { recommendation: recommended(400, 501, 900), ..rig(4, "Recreate", "") };
    (rig.fleet.pods[1].oom_after, rig.fleet.pods[2].oom_after) = (Some(600), Some(599));
    rig.pass(HOUR);
    assert_eq!(rig.fleet.evicted, [(2, Reason::QuickOom)]);
    rig.recommendation = recommended(400, 500, 900);
    assert_eq!(rig.at(HOUR), (0, 0));
}

#[test]
fn pods_that_grow_go_first_and_then_the_furthest() {
    let mut rig = rig(4, "Recreate", &flags("--eviction-tolerance=1"));
    [1300, 700, 9000, 600].into_iter().enumerate().for_each(|(pod, cpu)| *rig.cpu(pod) = cpu);
    rig.pass(60);
    assert_eq!(rig.fleet.evicted.iter().map(|(pod, _)| *pod).collect::<Vec<_>>(), [3, 1, 2, 0]);
}

#[test]
fn eviction_requirements_gate_resizes_too() {
    let mode = |change| {
        format!("InPlaceOrRecreate, evictionRequirements: [{{resources: [cpu], changeRequirement: {change}}}]")
    };
    assert_eq!(rig(2, &mode("TargetLowerThanRequests"), "").at(60), (0, 0));
    assert_eq!(rig(2, &mode("TargetHigherThanRequests"), "").at(60), (0, 1));
}

#[test]
fn a_single_replica_is_left_alone_unless_told_otherwise() {
    assert_eq!(
        rig(1, "InPlaceOrRecreate", "").pass(60),
        Pass { candidates: 1, held_by_min_replicas: 1, ..Pass::default() }
    );
    assert_eq!(rig(1, "Recreate, minReplicas: 1", "").at(60), (1, 0));
    assert_eq!(rig(1, "Recreate", &flags("--min-replicas=1")).at(60), (1, 0));

    let mut skipping = rig(1, "InPlaceOrRecreate", &flags("--in-place-skip-disruption-budget"));
    skipping.fleet.answer = Patched::Refused;
    assert_eq!(skipping.at(60), (0, 1), "resized, but never evicted");
}

#[test]
fn a_disruption_budget_holds_evictions_but_not_resizes() {
    assert_eq!(rig(6, "Recreate", &pdb("web", "maxUnavailable: 10%")).at(60), (1, 0));
    assert_eq!(rig(6, "Recreate", &pdb("web", "minAvailable: 6")).pass(60).held_by_pdb, 6);
    assert_eq!(rig(6, "InPlaceOrRecreate", &pdb("web", "minAvailable: 6")).at(60), (0, 3));
    assert_eq!(rig(6, "Recreate", &(pdb("a", "minAvailable: 1") + &pdb("b", "minAvailable: 1"))).at(60), (0, 0));
}

#[test]
fn pods_that_crash_cannot_be_evicted_unless_the_budget_always_allows_it() {
    for (policy, evicted) in [("IfHealthyBudget", 0), ("AlwaysAllow", 1)] {
        let mut rig =
            rig(2, "Recreate", &pdb("web", &format!("minAvailable: 1, unhealthyPodEvictionPolicy: {policy}")));
        rig.fleet.pods.iter_mut().for_each(|pod| pod.is_ready = false);
        assert_eq!(rig.at(60), (evicted, 0), "{policy}");
    }
}

#[test]
fn the_rate_limit_spreads_evictions_over_passes() {
    let mut rig = rig(20, "Recreate", &flags("--eviction-rate-limit=0.05"));
    assert_eq!([rig.at(0).0, rig.at(60).0, rig.at(120).0], [4, 3, 3]);
}

#[test]
fn in_place_or_recreate_evicts_in_the_pass_that_a_patch_is_refused() {
    let mut rig = rig(2, "InPlaceOrRecreate", "");
    rig.fleet.answer = Patched::Refused;
    rig.pass(60);
    assert_eq!(rig.fleet.evicted, [(0, Reason::ResizeRefused)]);
}

#[test]
fn in_place_or_recreate_evicts_a_stuck_pod_when_its_time_is_up() {
    let mut deferred = rig(2, "InPlaceOrRecreate", "").stuck(ResizeState::Deferred);
    assert_eq!([deferred.at(60), deferred.at(360), deferred.at(361)], [(0, 0), (0, 0), (1, 0)]);
    assert_eq!(deferred.fleet.evicted, [(0, Reason::ResizeStuck(ResizeState::Deferred))]);
    for state in [ResizeState::Infeasible, ResizeState::Error] {
        assert_eq!(rig(2, "InPlaceOrRecreate", "").stuck(state).at(60), (1, 0));
    }
}

#[test]
fn in_place_patches_a_deferred_pod_for_ever() {
    let mut rig = rig(2, "InPlace", &flags(IN_PLACE)).stuck(ResizeState::Deferred);
    assert_eq!([rig.at(60), rig.at(100 * HOUR)], [(0, 1), (0, 1)]);
}

#[test]
fn in_place_skips_an_infeasible_pod_until_a_target_is_lower() {
    let mut rig = rig(2, "InPlace", &flags(IN_PLACE)).stuck(ResizeState::Infeasible);
    assert_eq!([rig.at(60), rig.at(120)], [(0, 0), (0, 0)]);
    rig.recommendation = recommended(800, 1050, 1200);
    assert_eq!(rig.at(180), (0, 0));
    rig.recommendation = recommended(800, 950, 1200);
    assert_eq!(rig.at(240), (0, 1));
}

#[test]
fn in_place_retries_a_refusal_unless_it_is_for_the_nodes_size() {
    for (answer, retried) in [(Patched::Refused, 2), (Patched::ExceedsNode, 0)] {
        let mut rig = rig(2, "InPlace", &flags(IN_PLACE));
        rig.fleet.answer = answer;
        assert_eq!([rig.at(60), rig.at(120)], [(0, 2), (0, retried)]);
    }
}

#[test]
fn a_boost_is_taken_back_in_every_mode_even_from_a_single_replica() {
    for (mode, after) in [("'Off'", 500), ("Initial", 1000), ("Recreate", 1000)] {
        let spec = format!(
            "updatePolicy: {{updateMode: {mode}}}, startupBoost: {{cpu: {{type: Factor, factor: 4, durationSeconds: 90}}}}"
        );
        let mut rig = with_spec(1, &spec, &flags("--feature-gates=CPUStartupBoost=true"));
        assert_eq!((rig.at(90), *rig.cpu(0)), ((0, 0), 2000), "{mode}");
        assert_eq!((rig.at(91), *rig.cpu(0)), ((0, 1), after), "{mode}");
        assert_eq!(rig.at(150), (0, 0), "{mode}");
    }
}
