use super::Findings;
use super::lost_document::is_part_of_lost_object;
use crate::admission::Applied;
use crate::manifest::Trouble;
use crate::prose::clipped;

rule! {
    /// A key stands twice in one map, and the first is silently ignored.
    ///
    /// kubectl keeps the last, and does not merge the two. A `<<` likewise overrides the keys above it, though YAML
    /// says otherwise.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    ///     resources:
    ///       requests: {cpu: 100m}
    ///       requests: {memory: 64Mi}
    /// ```
    ///
    /// Keep one, or put `<<` first.
    "duplicate-key", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (piece, problem, place) in findings.problems() {
        match &problem.trouble {
            Trouble::DuplicateKey(key) if !is_part_of_lost_object(piece, problem) => findings
                .add(place, format!("This `{}` is ignored, because the key stands again further down", clipped(key)))
                .why("kubectl silently keeps the last, and does not merge the two.")
                .fix("Keep one of them."),
            Trouble::MergedOver(key) => findings
                .add(place, format!("This `{}` is ignored, because `<<` brings another", clipped(key)))
                .why("In kubectl a merge overrides the keys above it.")
                .fix("Move `<<` to the top of the map."),
            _ => continue,
        };
    }
}
