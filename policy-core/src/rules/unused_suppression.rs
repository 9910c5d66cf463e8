use policy_api::{IGNORE_ANNOTATION, name_fits};

use super::Findings;
use super::silencer::{Mention, is_of_a_plugin, names};
use crate::admission::Applied;
use crate::prose::{clipped, closest};

rule! {
    /// A `podfit/ignore` annotation, or an `ignore` entry of the config, silences nothing.
    ///
    /// The finding that it was written for is gone, or the rule's name is misspelt. Left in place, it would hide the
    /// next such finding. Objects that come from a cluster are not judged, since controllers copy annotations.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata:
    ///   name: web
    ///   annotations: {podfit/ignore: odd-unit}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    /// ```
    ///
    /// Remove it. If its finding needs objects that are not in the input, check them together.
    "unused-suppression", Warning
}

/// What is unused is known only after all the other findings are; see [`report`].
fn check(_: &Applied, _: &mut Findings<'_>) {}

pub(super) fn report(applied: &Applied, findings: &mut Findings<'_>, mentions: &[Mention<'_>]) {
    let cluster = &applied.cluster;
    findings.rule = &RULE;
    for mention in mentions.iter().filter(|mention| !mention.is_used && !is_of_a_plugin(mention.rule)) {
        let (head, rule) = (mention.head, clipped(mention.rule));
        if head.meta.generation.is_some()
            || head.meta.owner.is_some()
            || !cluster.reports_on(cluster.namespace_of(head))
        {
            continue;
        }
        // Most rules pass over an object that is incomplete or cannot be decoded.
        let was_judged = head.filled_in.is_none() && !head.is_undecodable(cluster.release);
        if !names().any(|name| name_fits(mention.rule, name)) {
            findings
                .add(mention.place(), format!("{head} silences {rule:?}, which is no rule"))
                .why(format!("{IGNORE_ANNOTATION} takes rules' names, separated by commas."))
                .fix(match closest(mention.rule, names()) {
                    Some(meant) => format!("Did you mean {meant}?"),
                    None => "`podfit rules` lists the names.".to_owned(),
                });
        } else if was_judged && mention.rule != RULE.name {
            findings
                .add(mention.place(), format!("{head} silences {rule}, and has no such finding"))
                .why("It would hide the next one.")
                .fix(format!("Remove {rule} from {IGNORE_ANNOTATION}."));
        }
    }
}
