//! The words for a change that the terminal, the review comment and the page share.

use crate::{ChangeKind, FieldChange, Headroom, InPlaceReport, Outcome, Pace, ValueChange, WorkloadChange};

/// One thing that changes.
pub struct Line {
    pub what: String,
    pub how: String,
    /// The default behind it.
    pub note: String,
}

/// Replicas, containers, sizes and other fields, in that order.
pub fn lines(change: &WorkloadChange) -> Vec<Line> {
    let line = |what: String, how: String| Line { what, how, note: String::new() };
    let is_new = change.change == ChangeKind::Added;
    let replicas = change.replicas_before.zip(change.replicas).filter(|(before, after)| before != after);
    let replicas = replicas.map(|(before, after)| line("replicas".into(), format!("{before} → {after}")));
    let containers = [(&change.containers_added, "added"), (&change.containers_removed, "removed")]
        .into_iter()
        .flat_map(|(names, how)| names.iter().map(move |name| line(format!("container {name}"), how.into())));
    let values = change.values.iter().map(|ValueChange { container, field, before, after, source }| Line {
        what: format!("{} {field}", container.as_deref().unwrap_or("pod-level")),
        how: after.clone().filter(|_| is_new).unwrap_or_else(|| arrow(before.as_deref(), after.as_deref())),
        note: source.as_ref().map_or_else(String::new, |source| {
            if after.is_some() { format!("from {source}") } else { format!("came from {source}") }
        }),
    });
    let other = change.other.iter().map(|FieldChange { path, before, after, .. }| {
        let path = path.trim_start_matches("spec.").trim_start_matches("jobTemplate.spec.");
        let how = before.as_ref().or(after.as_ref()).map(|_| arrow(before.as_deref(), after.as_deref()));
        line(path.trim_start_matches("template.spec.").to_owned(), how.unwrap_or_else(|| "changed".into()))
    });
    replicas.into_iter().chain(containers).chain(values).chain(other).collect()
}

fn arrow(before: Option<&str>, after: Option<&str>) -> String {
    format!("{} → {}", before.unwrap_or("none"), after.unwrap_or("none"))
}

pub fn status(change: &WorkloadChange) -> String {
    let status = change.change.as_str();
    if change.uncertain { format!("{status}, or unreadable") } else { status.to_owned() }
}

pub fn qos(change: &WorkloadChange) -> String {
    let [before, after] =
        [change.qos_class_before, change.qos_class].map(|class| class.map_or("?", |class| class.as_str()));
    match change.change {
        ChangeKind::Removed => before.to_owned(),
        ChangeKind::Changed if before != after => format!("{before} → {after}"),
        _ => after.to_owned(),
    }
}

pub fn admitted(change: &WorkloadChange) -> Option<String> {
    Some(match (change.admitted?, change.admitted_replicas, change.replicas?) {
        (true, ..) => "yes".to_owned(),
        (false, some @ 1.., all) if some < all && change.over_quota => format!("{some} of {all}"),
        _ => "no".to_owned(),
    })
}

pub fn in_place(resize: &InPlaceReport) -> String {
    let verdict = match resize.outcome {
        Outcome::NoChange => "already done".to_owned(),
        Outcome::InPlace => "yes, no restart".to_owned(),
        Outcome::Restart => format!("yes, restarts {}", resize.restarts.join(", ")),
        refused => return format!("no, {}", refused.as_str()),
    };
    let verdict = if !resize.oom_risks.is_empty() {
        format!("{verdict}, but risks an OOM kill")
    } else if !resize.needs_restart.is_empty() {
        format!("{verdict}, but the process needs a restart to follow it")
    } else {
        verdict
    };
    if resize.is_whole_change { verdict } else { format!("{verdict} (sizes only)") }
}

/// The hard limit, then the headroom before, after and at the peak.
pub fn figures(Headroom { hard_before, hard, before, after, peak, .. }: &Headroom) -> [String; 4] {
    let limit =
        hard.clone().filter(|_| hard == hard_before).unwrap_or_else(|| arrow(hard_before.as_deref(), hard.as_deref()));
    let [before, after, peak] = [before, after, peak].map(|left| match left.as_deref() {
        Some(left) => left.strip_prefix('-').map_or_else(|| left.to_owned(), |short| format!("{short} short")),
        None => "no limit".to_owned(),
    });
    [limit, before, after, peak]
}

pub fn pace(pace: Pace) -> &'static str {
    if pace == Pace::Full { "" } else { pace.describe() }
}

pub const IN_PLACE_CAVEAT: &str = "A resize in place changes running pods, not their template. Applying the new template still does what is said above.";
