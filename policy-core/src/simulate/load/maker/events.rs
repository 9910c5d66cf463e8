//! The Scenario's outages and resizes by hand.

use policy_api::Unanswerable;

use super::Maker;
use crate::model::Section;
use crate::resize::{Change, Setting};
use crate::simulate::clock::{self, Seconds};
use crate::simulate::load::Happening;
use crate::simulate::sizes;

impl Maker<'_> {
    pub(super) fn events(&self) -> Result<Vec<(Seconds, Happening)>, Unanswerable> {
        let mut events = Vec::new();
        for (index, event) in self.stated.events.iter().enumerate() {
            let field = format!("{}.events[{index}]", self.field);
            let Some(at) = event.at.as_ref().filter(|_| event.metrics_outage.is_some() || event.resize.is_some())
            else {
                return Err(Unanswerable::new(format!("{field} needs `at`, and metricsOutage or resize")));
            };
            let at = clock::parse(at, &format!("{field}.at"))?;
            if let Some(length) = &event.metrics_outage {
                events
                    .push((at, Happening::OutageUntil(at + clock::parse(length, &format!("{field}.metricsOutage"))?)));
            }
            if let Some((name, resources)) = &event.resize {
                let spec = &self.workload.admitted;
                let only = spec.apps().next().filter(|_| spec.containers.len() == 1);
                let container = name.as_ref().map_or(only, |name| spec.container(name)).ok_or_else(|| {
                    Unanswerable::new(format!("{field}.resize must name one of the pod's containers"))
                        .with_choices(sizes::running(spec).map(|container| container.name.to_string()))
                })?;
                let settings = Section::BOTH.into_iter().flat_map(|section| {
                    resources[section].iter().map(move |(resource, value)| Setting {
                        container: Some(container.name.clone()),
                        section,
                        resource: resource.into(),
                        value,
                    })
                });
                events.push((at, Happening::Resize(Change::Sizes(settings.collect()))));
            }
        }
        events.sort_by_key(|(at, _)| *at);
        Ok(events)
    }
}
