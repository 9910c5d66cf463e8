//! What rules write to, and the walks over the input that several of them share.

use std::cell::OnceCell;
use std::rc::Rc;

use policy_api::{Finding, Unanswerable};
use rustc_hash::FxHashMap;

use super::autoscaled::Autoscaled;
use super::draft::Draft;
use super::owners::Owners;
use super::silencer::{Sifted, Silencer};
use super::{Rule, unused_suppression};
use crate::admission::rollout::{Squeeze, squeeze};
use crate::admission::{Applied, Cause, Step};
use crate::capacity::Survey;
use crate::manifest::{Piece, Place, Problem, locate_all};
use crate::model::strict::Fault;
use crate::model::{Cluster, Head, Kind, Row};
use crate::prose::counted;

pub(super) struct Findings<'a> {
    applied: &'a Applied,
    cluster: &'a Cluster,
    survey: OnceCell<Result<Rc<Survey<'a>>, Unanswerable>>,
    autoscaled: Rc<Autoscaled<'a>>,
    squeezes: OnceCell<Rc<[(&'a Row, Squeeze<'a>)]>>,
    /// The rule that is running.
    pub(super) rule: &'static Rule,
    drafts: Vec<Draft>,
    pub(super) assumptions: Vec<String>,
}

impl<'a> Findings<'a> {
    pub(super) fn autoscaled(&self) -> Rc<Autoscaled<'a>> {
        Rc::clone(&self.autoscaled)
    }

    /// The ladders and quotas, worked out once, and only for an input that has a ComputeClass or a CapacityQuota.
    pub(super) fn survey(&self) -> Option<Rc<Survey<'a>>> {
        let provisioning = &self.cluster.provisioning;
        if provisioning.classes.is_empty() && provisioning.quotas.is_empty() {
            return None;
        }
        self.survey.get_or_init(|| Survey::new(self.applied).map(Rc::new)).as_ref().ok().cloned()
    }

    /// The workloads whose next rollout a quota holds up.
    pub(super) fn squeezes(&self) -> Rc<[(&'a Row, Squeeze<'a>)]> {
        let applied = self.applied;
        let all = || applied.rows().filter_map(|(row, fate)| Some((row, squeeze(applied, row, fate)?))).collect();
        Rc::clone(self.squeezes.get_or_init(all))
    }

    /// Why an input that should have a survey has none.
    pub(super) fn unsurveyed(&self) -> Option<String> {
        self.survey();
        Some(self.survey.get()?.as_ref().err()?.message.clone())
    }

    pub(super) fn assume(&mut self, assumption: impl Into<String>) {
        self.assumptions.push(assumption.into());
    }

    pub(super) fn new(applied: &'a Applied) -> Self {
        Self {
            applied,
            cluster: &applied.cluster,
            survey: OnceCell::new(),
            autoscaled: Autoscaled::new(applied),
            squeezes: OnceCell::new(),
            rule: &super::ALL[0],
            drafts: Vec::new(),
            assumptions: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, place: Place, message: impl Into<String>) -> &mut Draft {
        let (why, fix, edits) = Default::default();
        self.drafts.push_mut(Draft {
            rule: self.rule.name.into(),
            severity: self.rule.severity,
            place,
            message: message.into(),
            why,
            fix,
            edits,
        })
    }

    /// The objects of the namespaces that are reported on.
    pub(super) fn heads(&self) -> impl Iterator<Item = &'a Rc<Head>> + use<'a> {
        let cluster = self.cluster;
        cluster.heads().filter(|head| cluster.reports_on_object(head))
    }

    pub(super) fn faults(&self) -> impl Iterator<Item = (&'a Head, &'a Fault, Place)> + use<'a> {
        let cluster = self.cluster;
        let faulty = cluster.sources.iter().flat_map(|source| &source.faulty);
        faulty.filter(|head| cluster.reports_on_object(head)).flat_map(|head| {
            head.faults_in(cluster.release)
                .map(move |fault| (&**head, fault, Place::Text(Rc::clone(&head.origin.piece), fault.span.clone())))
        })
    }

    pub(super) fn problems(&self) -> impl Iterator<Item = (&'a Piece, &'a Problem, Place)> + use<'a> {
        let problems = self.cluster.sources.iter().flat_map(|source| &source.problems);
        problems.map(|(piece, problem)| (&**piece, problem, Place::Text(Rc::clone(piece), problem.span.clone())))
    }

    pub(super) fn add_cause(&mut self, head: &Head, path: String, lead: &str, cause: &Cause) {
        let draft = self.add(head.field(&path), format!("{lead}: {}", cause.message())).why(&cause.why).fix(&cause.fix);
        if let Some(value) = cause.mend {
            draft.set(path, value.to_string());
        }
    }

    /// Reports the workloads whose pods are refused at a step that `is_mine`.
    pub(super) fn add_refused_pods(&mut self, applied: &Applied, is_mine: impl Fn(Step, &Row) -> bool) {
        for (row, fate) in applied.rows() {
            let Some(refusal) = fate.refusal.as_ref().filter(|refusal| is_mine(refusal.step, row)) else { continue };
            let (head, template) = (row.head(), &row.template.as_ref().unwrap_or(&row.workload).head);
            let lead = match (head.kind, fate.admitted) {
                (Kind::Pod, _) => format!("{head} is refused"),
                (_, 0) => format!("{head} is accepted, but its pods are refused"),
                (_, admitted) if admitted < fate.replicas => {
                    format!("{head} gets only {admitted} of its {}", counted(fate.replicas, "pod"))
                }
                _ => format!("{head} cannot replace its pods"),
            };
            for cause in &refusal.causes {
                self.add_cause(template, template.kind.template_path(&cause.at), &lead, cause);
            }
        }
    }

    /// Finds each one's line, and applies the rule levels and suppressions.
    pub(super) fn locate(mut self) -> Sifted {
        let cluster = self.cluster;
        let mut silencer = Silencer::new(cluster);
        if !silencer.mentions.is_empty() {
            let owners = Owners::new(cluster, self.drafts.iter().map(|draft| &draft.place));
            for draft in &self.drafts {
                if let Some((head, _)) = owners.of(&draft.place) {
                    silencer.claims(head, &draft.rule);
                }
            }
            unused_suppression::report(self.applied, &mut self, &silencer.mentions);
        }

        let order: FxHashMap<&str, usize> = cluster.sources.iter().map(|source| &*source.name).zip(0..).collect();
        self.drafts.sort_by_cached_key(|draft| (order[&*draft.place.piece().file], draft.place.piece().start.offset));
        let located = locate_all(self.drafts.iter().map(|draft| (&draft.place, draft.edits.as_slice())));
        let owners = Owners::new(cluster, self.drafts.iter().map(|draft| &draft.place));
        let findings = self.drafts.into_iter().zip(located).map(|(draft, located)| {
            let (owner, field) = owners.of(&draft.place).unzip();
            (
                owner,
                Finding {
                    rule: draft.rule.into_owned(),
                    severity: draft.severity,
                    message: draft.message,
                    why: draft.why,
                    fix: draft.fix,
                    file: draft.place.piece().file.to_string(),
                    line: located.line,
                    column: located.column,
                    span: located.span,
                    object: owner.map(|head| cluster.name_of(head)),
                    field: field.unwrap_or_default(),
                    excerpt: located.excerpt,
                    edits: located.edits,
                },
            )
        });
        let mut findings: Vec<_> = findings.collect();
        findings.sort_by_cached_key(|(_, finding)| (order[finding.file.as_str()], finding.span.start));
        silencer.sift(findings)
    }
}
