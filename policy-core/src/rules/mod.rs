//! One file a finding. A rule's doc comment is its documentation everywhere, and its example is run as a test.

// What the rules share, and what becomes of their findings.
mod autoscaled;
mod draft;
mod findings;
mod introduced;
mod kubelets;
mod owners;
mod remarks;
pub(crate) mod review;
mod silencer;
mod stuck;

use policy_api::plugin::Remark;
use policy_api::{RuleDoc, Severity};

use crate::admission::Applied;
use crate::model::Assumptions;
use findings::Findings;
pub(crate) use introduced::introduced;
pub(crate) use silencer::{Sifted, validate};

pub(crate) struct Rule {
    pub(crate) name: &'static str,
    severity: Severity,
    doc: &'static str,
    check: fn(&Applied, &mut Findings<'_>),
}

/// Declares the file's rule. The first paragraph is its summary, and `check` is the file's function of that name.
macro_rules! rule {
    ($(#[doc = $line:literal])+ $name:literal, $severity:ident) => {
        pub(super) const RULE: super::Rule = super::Rule {
            name: $name,
            severity: policy_api::Severity::$severity,
            doc: concat!($($line, "\n"),+),
            check,
        };
    };
}

macro_rules! rules {
    ($($module:ident,)*) => {
        pub(crate) const ALL: &[Rule] = &[$($module::RULE,)*];
    };
}

// Declared apart from the list below, because rustfmt does not follow a `mod` that a macro writes.
mod affinity_as_fallback;
mod autoscaler_target;
mod best_effort_memory_policy;
mod capacity_not_judged;
mod capacity_quota_covers_all;
mod capacity_quota_covers_nothing;
mod capacity_quota_limits_nothing;
mod checkpoint_downgrade;
mod class_without_pool;
mod competing_autoscalers;
mod deprecated_version;
mod duplicate_key;
mod duplicate_object;
mod empty_shared_pool;
mod every_rung_capped;
mod fragment;
mod generation_lags;
mod gpu_quota_version;
mod heap_exceeds_limit;
mod hpa_field_dropped;
mod hpa_metrics_unavailable;
mod hpa_missing_request;
mod hpa_selector_overlap;
mod hpa_vpa_loop;
mod hpa_vpa_side_effect;
mod inert_capacity_quota;
mod injected_sidecar;
mod input_limit;
mod invalid_autoscaler;
mod invalid_capacity_object;
mod invalid_pods;
mod invalid_quantity;
mod invalid_spec;
mod label_beside_class;
mod limit_below_node;
mod limit_range_conflict;
mod limit_range_violated;
mod lost_document;
mod max_replicas_over_quota;
mod memory_needs_restart;
mod migration_blocked;
mod odd_unit;
mod pinning_lost;
mod pod_fits_no_rung;
mod pod_level_on_windows;
mod pod_level_surprise;
mod quota_exceeded;
mod quota_needs_values;
mod rbac_resize_bundled;
mod rbac_resize_not_granted;
mod rbac_resize_wildcard;
mod replicas_under_hpa;
mod resize_deferred;
mod resize_failing;
mod resize_infeasible;
mod resize_restarts;
mod rollout_slowed;
mod rollout_stalls;
mod syntax_error;
mod unknown_compute_class;
mod unknown_field;
mod unknown_kind;
mod unknown_machine;
mod unreachable_rung;
mod unrendered_template;
mod unused_suppression;
mod vpa_against_limit_range;
mod vpa_blocked_by_budget;
mod vpa_floor;
mod vpa_in_place_refused;
mod vpa_in_place_unforced;
mod vpa_jvm;
mod vpa_limit_outgrows;
mod vpa_memory_limit_shrinks;
mod vpa_pod_level;
mod vpa_policy_ignored;
mod vpa_request_stuck_at_limit;
mod vpa_restarts_in_place;
mod vpa_too_few_replicas;
mod vpa_unbounded;
mod wrong_type;
mod yaml_surprise;

rules! {
    affinity_as_fallback,
    autoscaler_target,
    best_effort_memory_policy,
    capacity_not_judged,
    capacity_quota_covers_all,
    capacity_quota_covers_nothing,
    capacity_quota_limits_nothing,
    checkpoint_downgrade,
    class_without_pool,
    competing_autoscalers,
    deprecated_version,
    duplicate_key,
    duplicate_object,
    empty_shared_pool,
    every_rung_capped,
    fragment,
    generation_lags,
    gpu_quota_version,
    heap_exceeds_limit,
    hpa_field_dropped,
    hpa_metrics_unavailable,
    hpa_missing_request,
    hpa_selector_overlap,
    hpa_vpa_loop,
    hpa_vpa_side_effect,
    inert_capacity_quota,
    injected_sidecar,
    input_limit,
    invalid_autoscaler,
    invalid_capacity_object,
    invalid_pods,
    invalid_quantity,
    invalid_spec,
    label_beside_class,
    limit_below_node,
    limit_range_conflict,
    limit_range_violated,
    lost_document,
    max_replicas_over_quota,
    memory_needs_restart,
    migration_blocked,
    odd_unit,
    pinning_lost,
    pod_fits_no_rung,
    pod_level_on_windows,
    pod_level_surprise,
    quota_exceeded,
    quota_needs_values,
    rbac_resize_bundled,
    rbac_resize_not_granted,
    rbac_resize_wildcard,
    replicas_under_hpa,
    resize_deferred,
    resize_failing,
    resize_infeasible,
    resize_restarts,
    rollout_slowed,
    rollout_stalls,
    syntax_error,
    unknown_compute_class,
    unknown_field,
    unknown_kind,
    unknown_machine,
    unreachable_rung,
    unrendered_template,
    unused_suppression,
    vpa_against_limit_range,
    vpa_blocked_by_budget,
    vpa_floor,
    vpa_in_place_refused,
    vpa_in_place_unforced,
    vpa_jvm,
    vpa_limit_outgrows,
    vpa_memory_limit_shrinks,
    vpa_pod_level,
    vpa_policy_ignored,
    vpa_request_stuck_at_limit,
    vpa_restarts_in_place,
    vpa_too_few_replicas,
    vpa_unbounded,
    wrong_type,
    yaml_surprise,
}

impl Rule {
    pub(crate) fn doc(&self) -> RuleDoc {
        let lines: Vec<_> = self.doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
        let doc = lines.join("\n");
        let (summary, text) = doc.split_once("\n\n").unwrap_or((&doc, ""));
        RuleDoc {
            name: self.name.to_owned(),
            severity: self.severity,
            summary: summary.replace('\n', " "),
            text: text.to_owned(),
        }
    }
}

/// In input order. Adds what the rules took for granted to `assumptions`.
pub(crate) fn run(applied: &Applied, remarks: &[Remark], assumptions: &mut Assumptions) -> Sifted {
    let mut findings = draft_all(applied, remarks, 0);
    findings.assumptions.drain(..).for_each(|assumption| assumptions.add(assumption));
    findings.locate()
}

/// `first_row` is the id that plugins know the first row of this side by.
fn draft_all<'a>(applied: &'a Applied, remarks: &[Remark], first_row: usize) -> Findings<'a> {
    let mut findings = Findings::new(applied);
    for rule in ALL {
        findings.rule = rule;
        (rule.check)(applied, &mut findings);
    }
    remarks::add(&mut findings, applied, first_row, remarks);
    findings
}
