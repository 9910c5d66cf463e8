//! A quota's headroom before a change, after it and at the peak of its rollouts.

use policy_api::{ChangeKind, DiffReport, Outcome, Pace};
use proptest::prelude::*;

use crate::diff::{cpu, diff, found};
use crate::support::{controller, object, quota, seeded};

fn hard(cores: impl std::fmt::Display) -> String {
    quota(&format!("requests.cpu: {cores}"))
}

fn reported(hard: u32, used: u32) -> String {
    let rest = format!("spec: {{hard: {{requests.cpu: {hard}}}}}, status: {{used: {{requests.cpu: {used}}}}}");
    object("ResourceQuota", "compute", &rest)
}

fn rolling(name: &str, replicas: u32, surge: u32, unavailable: u32, cores: u32) -> String {
    let spec = format!(
        "replicas: {replicas}, strategy: {{rollingUpdate: {{maxSurge: {surge}, maxUnavailable: {unavailable}}}}}"
    );
    controller("Deployment", name, &spec, &cpu(&cores.to_string()))
}

/// Before, after and at the peak.
fn headroom(report: &DiffReport) -> [&str; 3] {
    let key = &report.quotas[0].resources[0];
    [&key.before, &key.after, &key.peak].map(|left| left.as_deref().unwrap_or("-"))
}

fn paces(report: &DiffReport) -> Vec<Pace> {
    report.changes.iter().filter_map(|change| Some(change.rollout.as_ref()?.pace)).collect()
}

#[test]
fn growing_pods_peak_at_the_last_step_and_shrinking_ones_at_the_first() {
    let (small, large) = (rolling("web", 4, 1, 0, 1), rolling("web", 4, 1, 0, 3));
    assert_eq!(headroom(&diff(&hard(20), &small, &large)), ["16", "8", "7"]);
    assert_eq!(headroom(&diff(&hard(20), &large, &small)), ["8", "16", "7"]);
}

#[test]
fn a_rollout_that_fits_at_rest_and_at_its_first_step_can_stall_at_its_last() {
    let report = diff(&hard(12), &rolling("web", 4, 1, 0, 1), &rolling("web", 4, 1, 0, 3));
    assert_eq!((paces(&report), report.changes[0].admitted), (vec![Pace::Stalls], Some(true)));
    assert_eq!((found(&report), headroom(&report)), (vec!["rollout-stalls"], ["8", "0", "-1"]));
    assert!(report.findings[0].fix.starts_with("Raise the quota's requests.cpu to 13"));
    assert_eq!(paces(&diff(&hard(12), &rolling("web", 4, 1, 1, 1), &rolling("web", 4, 1, 1, 3))), [Pace::Slowed]);
}

#[test]
fn a_deployment_scales_its_old_pods_before_it_rolls() {
    assert_eq!(headroom(&diff(&hard(20), &rolling("web", 2, 2, 2, 2), &rolling("web", 8, 2, 2, 1))), ["16", "12", "4"]);
}

#[test]
fn the_workloads_of_a_namespace_roll_at_once() {
    let both = |cores| rolling("a", 2, 1, 0, cores) + &rolling("b", 2, 1, 0, cores);
    let report = diff(&hard(20), &both(1), &both(2));
    assert_eq!((headroom(&report), paces(&report)), (["16", "12", "10"], vec![Pace::Full; 2]));
    assert_eq!(paces(&diff(&hard(8), &both(1), &both(2))), [Pace::MayStall; 2]);

    let scaled = rolling("a", 2, 1, 0, 2) + &rolling("b", 4, 1, 0, 1);
    assert_eq!(paces(&diff(&hard(8), &both(1), &scaled)), [Pace::Stalls]);
}

#[test]
fn two_rollouts_take_turns_with_room_for_one_more_pod() {
    let old = rolling("a", 2, 1, 0, 1) + &rolling("b", 2, 1, 0, 1);
    let new = old.replace("image: app", "image: next");
    let report = diff(&hard(5), &old, &new);
    assert_eq!(paces(&report), [Pace::Slowed; 2]);
    assert!(report.findings[0].fix.ends_with("to 6, or roll them out one at a time."));
    assert_eq!(paces(&diff(&hard(6), &old, &new)), [Pace::Full; 2]);
}

#[test]
fn a_shrinking_rollout_frees_room_for_others_only_if_it_can_start() {
    let both = |unavailable, cores| rolling("a", 2, 1, 0, cores) + &rolling("b", 2, 1, unavailable, cores);
    let report = diff(&hard(8), &both(0, 2), &both(0, 1));
    assert_eq!(paces(&report), [Pace::Stalls; 2]);
    assert!(report.findings[0].fix.starts_with("Raise the quota's requests.cpu to 9"));
    assert_eq!(paces(&diff(&hard(8), &both(1, 2), &both(1, 1))), [Pace::Slowed; 2]);
}

#[test]
fn a_rollout_on_a_full_quota_may_get_the_room_that_another_leaves() {
    let old = rolling("a", 2, 1, 0, 1) + &rolling("b", 2, 0, 1, 1);
    let rolled = |count| paces(&diff(&hard(4), &old, &old.replacen("image: app", "image: next", count)));
    assert_eq!((rolled(1), rolled(2)), (vec![Pace::Stalls], vec![Pace::MayStall, Pace::Full]));
    let grown = rolling("a", 2, 1, 0, 2) + &rolling("b", 2, 0, 1, 1).replace("image: app", "image: next");
    assert_eq!(paces(&diff(&hard(6), &old, &grown)), [Pace::Stalls, Pace::Full]);
}

#[test]
fn a_neighbour_leaves_only_the_room_of_pods_that_really_stop() {
    let beside = |cores, limit, old: String, new: String| {
        let own = rolling("a", 1, 1, 0, cores);
        let changed = (own.clone() + &new).replace("image: app", "image: next");
        paces(&diff(&hard(limit), &(own + &old), &changed))[0]
    };
    assert_eq!(beside(4, 8, rolling("b", 2, 1, 1, 2), rolling("b", 2, 1, 1, 1)), Pace::Stalls);
    assert_eq!(beside(1, 3, rolling("b", 2, 1, 2, 1), rolling("b", 10, 1, 2, 1)), Pace::Stalls);
    // It scales down, although its own rollout cannot finish.
    assert_eq!(beside(1, 51, rolling("b", 5, 1, 0, 10), rolling("b", 4, 1, 0, 11)), Pace::Slowed);
}

#[test]
fn a_status_already_counts_the_old_pods_also_where_the_sides_restate_the_quota() {
    let (old, new) = (rolling("web", 4, 1, 0, 1), rolling("web", 4, 1, 0, 2));
    let report = diff(&reported(15, 10), &old, &new);
    assert_eq!((headroom(&report), found(&report)), (["5", "1", "0"], vec!["rollout-stalls"]));

    let report = diff(&reported(10, 10), &(hard(10) + &old), &(hard(30) + &new));
    assert_eq!((headroom(&report), report.quotas[0].change), (["0", "16", "15"], ChangeKind::Changed));
    assert_eq!((found(&report), report.changes[0].in_place.as_ref().unwrap().outcome), (vec![], Outcome::InPlace));
}

#[test]
fn a_shortfall_is_laid_to_what_grows_and_a_removal_frees_room() {
    let report = diff(
        &hard(6),
        &(rolling("a", 2, 1, 1, 1) + &rolling("b", 4, 1, 1, 1)),
        &(rolling("a", 3, 1, 1, 1) + &rolling("b", 4, 1, 1, 1)),
    );
    assert_eq!((report.changes[0].admitted_replicas, headroom(&report)), (2, ["0", "-1", "-1"]));
    assert!(policy_api::change::admitted(&report.changes[0]).unwrap().starts_with("2 of "));
    assert!(report.findings[0].message.starts_with("Deployment a gets only 2 of its 3 pods"));
    let report = diff(&reported(4, 4), &rolling("a", 4, 0, 1, 1), &rolling("b", 3, 0, 1, 1));
    assert_eq!((headroom(&report), found(&report)), (["0", "1", "0"], vec![]));
}

#[test]
fn pods_that_stay_keep_their_charge_and_their_successors_must_fit() {
    let set = |cores, strategy: &str| {
        controller("StatefulSet", "db", &format!("replicas: 4, updateStrategy: {strategy}"), &cpu(cores))
    };
    let partition = "{rollingUpdate: {partition: 3}}";
    assert_eq!(headroom(&diff(&hard(20), &set("1", partition), &set("3", partition))), ["16", "14", "14"]);
    let report = diff(&hard(6), &set("1", "{type: OnDelete}"), &set("3", "{type: OnDelete}"));
    assert_eq!((headroom(&report), report.changes[0].admitted), (["2", "2", "2"], Some(false)));
    assert!(report.findings[0].message.contains("cannot replace its pods"));
}

#[test]
fn a_change_of_class_moves_pods_between_scoped_quotas() {
    let scoped = object("ResourceQuota", "idle", "spec: {hard: {pods: 5}, scopes: [BestEffort]}");
    let web = |container: &str| controller("Deployment", "web", "replicas: 3", container);
    assert_eq!(headroom(&diff(&scoped, &web(""), &web(&cpu("1")))), ["2", "5", "2"]);
}

#[test]
fn a_quota_that_comes_or_goes_is_a_change_and_an_old_refusal_is_not_new() {
    let web = rolling("web", 4, 0, 1, 1);
    assert_eq!(headroom(&diff(&web, "", &hard(6))), ["-", "2", "2"]);
    assert_eq!(diff(&(web.clone() + &hard(6)), &hard(6), "").quotas[0].change, ChangeKind::Removed);
    assert_eq!(diff(&hard(3), &web, &format!("\n\n{web}")).findings, []);
}

#[test]
fn a_quota_left_below_the_pods_that_stay_is_an_error_at_its_key() {
    let web = rolling("web", 4, 1, 1, 1);
    for (old, running) in [(hard(8), 4), (hard(3), 3), (String::new(), 4)] {
        let report = diff(&web, &old, &hard(2));
        assert_eq!(found(&report), ["quota-exceeded"]);
        let finding = &report.findings[0];
        assert_eq!(&hard(2)[finding.span.start as usize..finding.span.end as usize], "2");
        assert!(finding.fix.starts_with(&format!("Raise the quota's requests.cpu to {running},")), "{finding:?}");
    }
    assert_eq!(found(&diff(&reported(10, 9), &hard(10), &hard(8))), ["quota-exceeded"]);
}

#[test]
fn a_cut_that_fits_or_a_quota_that_was_as_far_over_is_no_error() {
    let web = |replicas| rolling("web", replicas, 0, 1, 1);
    assert_eq!(diff("", &(hard(8) + &web(4)), &(hard(2) + &web(2))).findings, []);
    assert_eq!(diff(&reported(5, 9), &web(4), &web(3)).findings, []);
}

#[test]
fn a_slowed_rollout_has_one_finding() {
    let web = |size| controller("Deployment", "web", "replicas: 4", &cpu(size));
    let report = diff(&hard("2500m"), &web("500m"), &web("600m"));
    assert_eq!(found(&report), ["rollout-slowed"]);
    assert!(report.findings[0].message.starts_with("This rollout"));
}

#[test]
fn two_billion_replicas_cost_no_more_than_one() {
    let web = |cores| rolling("web", 2_000_000_000, 2_000_000_000, 0, cores);
    assert_eq!(headroom(&diff(&hard("9G"), &web(1), &web(2))), ["7G", "5G", "3G"]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_pace_is_that_of_a_rollout_played_pod_by_pod(
        replicas in 1..7u32, surge in 0..4u32, unavailable in 0..4u32, old in 1..5u32, new in 1..5u32, spare in 0..9u32,
    ) {
        prop_assume!(old != new && surge + unavailable > 0);
        let limit = replicas * old.max(new) + spare;
        let (mut olds, mut news) = (replicas, 0);
        loop {
            if olds > 0 && olds + news > replicas.saturating_sub(unavailable) {
                olds -= 1;
            } else if news < replicas && olds + news < replicas + surge && olds * old + (news + 1) * new <= limit {
                news += 1;
            } else {
                break;
            }
        }
        let mixes = (0..=replicas).flat_map(|olds| (0..=replicas).map(move |news| (olds, news)));
        let peak = mixes.filter(|(olds, news)| olds + news <= replicas + surge && *olds <= replicas.saturating_sub(unavailable)).map(|(olds, news)| olds * old + news * new).max().unwrap();
        let expected = if news < replicas { Pace::Stalls } else if peak > limit { Pace::Slowed } else { Pace::Full };

        let web = |cores| rolling("web", replicas, surge, unavailable, cores);
        let report = diff(&hard(limit), &web(old), &web(new));
        prop_assert_eq!(paces(&report), [expected]);
        prop_assert_eq!(headroom(&report)[2], (i64::from(limit) - i64::from(peak.max(replicas * old))).to_string());
    }
}
