//! What bears on the outcome and is not modelled, so that the report names it.

use policy_api::Provisioner;
use rustc_hash::FxHashSet;

use super::gke::labels;
use super::kin::{KinId, Route};
use super::neighbours::Domain;
use super::{Room, World};
use crate::admission::Applied;
use crate::prose::{clipped, listed};

impl World {
    pub(super) fn name_unmodelled(&mut self, id: KinId, applied: &Applied) {
        let Some(pod) = &applied.fates[id].pod else { return };
        let (kin, steering) = (&self.kins[id], pod.spec.steering.as_deref());
        let mut names: Vec<_> = steering.iter().flat_map(|it| &it.unmodelled).map(|name| (*name).to_owned()).collect();
        let terms = steering.iter().flat_map(|it| it.anti_affinity.iter().chain(it.spreads.iter().map(|it| &it.term)));
        let terms = terms.filter(|term| Domain::of(term).is_none());
        names.extend(terms.map(|term| format!("its constraint over {}", clipped(&term.topology_key))));
        let requests = crate::admission::totals::effective(&pod.spec).requests;
        names.extend(
            requests.names().filter(|name| !Room::NAMES.contains(name)).map(|name| format!("its request for {name}")),
        );
        names.extend(pod.spec.runtime_class_name.iter().map(|name| format!("the nodes of RuntimeClass {name}")));
        let has_claims = applied.cluster.rows[id].workload.has_claim_templates;
        names.extend(has_claims.then(|| "the zones and limits of its volumeClaimTemplates".to_owned()));
        let granted = kin.needs.keys().filter(|key| kin.class.is_some() && kin.needs.is_granted(key));
        names.extend(granted.map(|key| format!("its rule on the label {key}")));
        let is_karpenters =
            matches!(kin.route, Route::Ladder(id) if self.ladders[id].provisioner == Provisioner::Karpenter);
        if is_karpenters && steering.is_some_and(|it| !it.preferred.is_empty()) {
            names.push("its preferred node affinity, which Karpenter first tries as a requirement".to_owned());
        }
        let head = applied.cluster.rows[id].head();
        if let Some(key) = kin.label_beside_class() {
            self.unmodelled.add(format!("GKE refuses the pods of {head}, which select both a class and {key}. They are placed here all the same."));
        }
        if !names.is_empty() {
            self.unmodelled.add(format!("Not modelled for {head}, and taken to be met: {}.", names.join(", ")));
        }
    }

    pub(super) fn name_unread_flags(&mut self) {
        if !self.flags.unread.is_empty() {
            self.unmodelled.add(format!("These autoscaler flags are not modelled: {}.", listed(&self.flags.unread)));
        }
    }

    /// DaemonSets and quotas that select a label which podfit does not give a new node, though GKE may.
    pub(super) fn name_unpredicted(&mut self, applied: &Applied) {
        if !self.templates.iter().any(|template| template.is_predicted) {
            return;
        }
        let is_wishful =
            |id: &&KinId| self.kins[**id].needs.selector.iter().any(|(key, _)| labels::is_unpredicted(key));
        let daemons = listed(self.daemons.iter().filter(is_wishful).map(|id| applied.cluster.rows[*id].head()));
        if !daemons.is_empty() {
            self.unmodelled.add(format!(
                "These select labels that podfit cannot predict, and take no room on a new node here: {daemons}."
            ));
        }
        let of_classes = self.kins.iter().filter(|kin| kin.class.is_some());
        let granted: FxHashSet<_> =
            of_classes.flat_map(|kin| kin.needs.keys().filter(|key| kin.needs.is_granted(key))).collect();
        for cap in self.caps.all.iter().filter(|cap| cap.inert.is_none()) {
            let is_given = |key: &str| self.templates.iter().any(|it| it.is_predicted && it.labels.get(key).is_some());
            let mut keys = cap.selector.keys().filter(|key| labels::is_unpredicted(key) || granted.contains(key));
            if let Some(key) = keys.find(|key| !is_given(key)) {
                self.unmodelled.add(format!(
                    "{} selects by {key}, which GKE may put on a new node. Here no new node has it, so the quota may \
                     cover more than is shown.",
                    cap.id()
                ));
            }
        }
    }
}
