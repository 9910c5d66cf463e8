//! What the processes make of a resize in place that lands.

use std::collections::BTreeMap;

use policy_api::{Ceiling, RuntimeReport};

use crate::kubelet::restarts::Effect;
use crate::kubelet::sizes;
use crate::model::{Container, PodSpec};
use crate::prose::listed;
use crate::resize::Verdict;
use crate::runtime;

/// A sentence by container, from the first pod that has one.
#[derive(Default)]
pub(super) struct Caveats {
    pub(super) risks: BTreeMap<String, String>,
    pub(super) lags: BTreeMap<String, String>,
}

impl Caveats {
    pub(super) fn of(verdicts: &[Verdict<'_>]) -> Self {
        let mut caveats = Self::default();
        for verdict in verdicts.iter().filter(|verdict| verdict.outcome.lands()) {
            let (running, asked) = (sizes::actual(&verdict.subject.pod), &*verdict.asked.spec);
            let containers = asked.all_containers().zip(&verdict.effects);
            for (container, effect) in containers.filter(|(_, it)| matches!(it, Effect::Live | Effect::Restarts)) {
                let report = runtime::after_resize(&running, asked, &container.name, *effect == Effect::Restarts);
                if let Some(lag) = lag(&report, asked, &container) {
                    caveats.lags.entry(report.container.clone()).or_insert(lag);
                }
                // A change of CPU alone brings no risk that was not there.
                if let Some(risk) = report.risk.filter(|_| report.memory.is_some()) {
                    caveats.risks.entry(report.container).or_insert(risk);
                }
            }
        }
        caveats
    }

    /// Each with a space before it.
    pub(super) fn sentences(&self) -> String {
        let mut by_container = BTreeMap::<_, Vec<&str>>::new();
        for (container, sentence) in self.risks.iter().chain(&self.lags) {
            by_container.entry(container).or_default().push(sentence);
        }
        let sentences = by_container.iter().map(|(name, said)| format!(" Container {name}: {}", said.join(" ")));
        sentences.collect()
    }
}

/// Why the process follows the resize only after a restart that it does not get.
fn lag(report: &RuntimeReport, spec: &PodSpec, container: &Container) -> Option<String> {
    let (now, later) = (&report.after, report.after_restart.as_ref()?);
    let may_move = now.heap == Ceiling::Unknown
        && now.limit != report.before.limit
        && runtime::needs_restart_for_memory(spec, container).is_some();
    let heap = report.memory.clone().filter(|_| now.heap != later.heap || may_move);
    let stale = listed(&report.stale_variables);
    heap.or_else(|| (!stale.is_empty()).then(|| format!("Only a restart updates {stale}.")))
}
