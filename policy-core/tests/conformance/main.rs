//! Puts the questions in `tests/conformance` to podfit and compares its answers with those recorded from Kubernetes.
//!
//! `PODFIT_CASES` names another folder of recordings, and `PODFIT_DIFFERING` one to write the cases that differ to.
//! `docs/recording.md` has the formats.

mod admission;
mod capacity_crds;
mod harness;
mod hpa_steps;
mod hpa_timelines;
mod messages;
mod quantity;
mod releases;
mod rollout;
mod scheduler;
mod sizes;
#[path = "../support/mod.rs"]
mod support;
mod vpa;
mod yaml;

#[test]
fn admission_agrees_with_the_api_server() {
    harness::run("admission", admission::compare);
}

#[test]
fn classes_and_capacity_quotas_are_refused_as_by_the_api_server() {
    harness::run("capacity-crds", capacity_crds::compare);
}

#[test]
fn hpa_steps_agree_with_the_controller() {
    harness::run("hpa-steps", hpa_steps::compare);
}

#[test]
fn rollouts_under_a_quota_go_as_under_the_controllers() {
    harness::run("rollout", rollout::compare);
}

#[test]
fn pods_fit_where_the_scheduler_puts_them() {
    harness::run("scheduler", scheduler::compare);
}

#[test]
fn quantity_spellings_are_stored_as_by_the_api_server() {
    harness::run("quantity", quantity::compare);
}

#[test]
fn yaml_is_read_as_by_kubectl() {
    harness::run("yaml", yaml::compare);
}

#[test]
fn recommendations_agree_with_the_vpa_recommender() {
    harness::run("vpa-recommender", vpa::compare);
}

#[test]
fn a_simulation_reproduces_the_timelines_of_the_hpa_controller() {
    harness::run("hpa-timelines", hpa_timelines::compare);
}
