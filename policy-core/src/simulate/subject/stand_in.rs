//! A workload for autoscalers whose target is not in the input.

use std::rc::Rc;

use policy_api::{Options, Unanswerable};
use serde_json::json;

use super::Subject;
use crate::admission::Applied;
use crate::limits;
use crate::model::{Assumptions, Cluster, Loader, Row};

impl Subject {
    /// A Deployment with every container that the autoscalers name.
    pub(super) fn stand_in(
        &self,
        cluster: &Cluster,
        options: &Options,
        assumptions: &mut Assumptions,
    ) -> Result<(Rc<Applied>, usize), Unanswerable> {
        if let Some(meant) = self.near_miss(cluster) {
            return Err(Unanswerable::new(format!(
                "the autoscaler's target, {}, is not in the input, so nothing scales; did you mean {meant}?",
                self.name
            )));
        }
        let metrics =
            self.hpas.iter().flat_map(|hpa| &hpa.spec.metrics).filter_map(|metric| metric.container.as_deref());
        let triggers =
            self.scaled_object.iter().flat_map(|it| &it.triggers).filter_map(|it| it.setting("containerName"));
        let policies = self.vpa.iter().flat_map(|vpa| &vpa.container_policies).map(|it| it.container_name.as_str());
        let mut names: Vec<_> =
            metrics.chain(triggers).chain(policies).filter(|name| !matches!(*name, "*" | "")).collect();
        names.sort_unstable();
        names.dedup();
        names.extend(names.is_empty().then_some("app"));

        let container = |name: &&str| json!({"name": name, "image": "app", "resources": {"requests": {"cpu": "500m", "memory": "512Mi"}}});
        let name = if self.name.is_empty() { "stand-in" } else { self.name.as_str() };
        let deployment = json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": name, "namespace": self.namespace.as_str()},
            "spec": {
                "selector": {"matchLabels": {"podfit": "stand-in"}},
                "template": {
                    "metadata": {"labels": {"podfit": "stand-in"}},
                    "spec": {"containers": names.iter().map(container).collect::<Vec<_>>()},
                },
            },
        });
        let mut loader = Loader::new("the stand-in workload", false, limits::KEPT_TEXT_BYTES);
        loader.push(deployment.to_string().as_bytes());
        let sources: Vec<_> = cluster.sources.iter().cloned().chain([Rc::new(loader.finish())]).collect();
        let applied = Applied::new(Cluster::new(&sources, options)?);
        let is_stand_in = |row: &Row| row.workload.name() == name && row.namespace == self.namespace;
        let index = applied.cluster.rows.iter().rposition(is_stand_in);

        let subject = if self.name.is_empty() { "The workload".to_owned() } else { format!("{} {name}", self.kind) };
        let containers = if names.len() == 1 { "one container that requests" } else { "containers that each request" };
        assumptions.add(format!(
            "{subject} is not in the input, so its pods are taken to have {containers} 500m of cpu and 512Mi of memory."
        ));
        Ok((Rc::new(applied), index.ok_or_else(|| Unanswerable::new(format!("{subject} is not in the input")))?))
    }

    /// A workload with no autoscaler whose name is nearly that of the absent target.
    fn near_miss<'a>(&self, cluster: &'a Cluster) -> Option<&'a str> {
        let is_free = |row: &&Row| {
            row.namespace == self.namespace
                && cluster.hpas_of(row).is_empty()
                && cluster.scaled_objects_of(row).is_empty()
        };
        let names = cluster
            .rows
            .iter()
            .filter(|row| row.head().kind.is_scalable())
            .filter(is_free)
            .map(|row| row.workload.name().as_str());
        crate::prose::closest(&self.name, names).filter(|meant| strsim::osa_distance(meant, &self.name) == 1)
    }
}
