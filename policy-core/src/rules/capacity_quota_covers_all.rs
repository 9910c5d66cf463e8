use super::Findings;
use crate::admission::Applied;
use crate::capacity::gke::labels::{CLASS, FAMILY};
use crate::model::Selector;

rule! {
    /// A CapacityQuota is named for some nodes, and covers the whole cluster.
    ///
    /// An empty or absent selector matches every node. That is also what is stored when labels stand directly under
    /// `selector` and the client, such as Helm, does not ask for strict validation; in a manifest those are an
    /// `unknown-field`. A quota whose name holds no class or machine family is taken to be meant for all nodes.
    ///
    /// ```yaml
    /// apiVersion: autoscaling.x-k8s.io/v1beta1
    /// kind: CapacityQuota
    /// metadata: {name: n4-commitment}
    /// spec:
    ///   selector: {}
    ///   limits:
    ///     resources: {cpu: 100}
    /// ```
    ///
    /// Put the labels under `selector.matchLabels`.
    "capacity-quota-covers-all", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    for (quota, _) in
        survey.quotas().filter(|(it, _)| it.selector == Selector::default() && it.head.filled_in.is_none())
    {
        let words = format!("-{}-", quota.name().replace('.', "-"));
        let is_named = |name: &&str| words.contains(&format!("-{name}-"));
        let mut classes = survey.classes().map(|(class, ..)| class.name().as_str()).filter(|name| *name != "default");
        let mut families = survey.world().catalogue.all().map(|machine| machine.family.as_str());
        let class = classes.find(is_named).map(|name| (CLASS, name));
        let Some((key, value)) = class.or_else(|| Some((FAMILY, families.find(is_named)?))) else { continue };
        findings
            .add(
                quota.head.field("spec.selector"),
                format!("{} covers every node, not only those of {value}", quota.head),
            )
            .why("Its selector is empty. All nodes count against it, and once it is full no node of any kind is added.")
            .fix(format!("If it is meant for {value}, select it: matchLabels: {{{key}: {value}}}"))
            .set(format!("spec.selector.matchLabels[{key}]"), value);
    }
}
