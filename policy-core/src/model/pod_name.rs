//! What a pod's generated name says of the workload that made it.

use super::Kind;

/// `generateName` keeps this much of its base, and adds five characters.
const LONGEST_BASE: usize = 58;
const RANDOM: usize = 5;

/// As much of a workload's name as its pods' names keep.
pub(crate) fn kept(name: &str) -> &str {
    &name[..name.floor_char_boundary(LONGEST_BASE)]
}

/// Random suffixes and template hashes have no vowels, so that they spell no words.
fn is_generated(text: &str) -> bool {
    text.bytes().all(|byte| b"bcdfghjklmnpqrstvwxz2456789".contains(&byte))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The names and kinds that its topmost owner could have, the likeliest first.
pub(crate) fn owners(pod: &str) -> Vec<(&str, &'static [Kind])> {
    use Kind::{CronJob, DaemonSet, Deployment, Job, ReplicaSet, ReplicationController, Rollout, StatefulSet};
    let mut owners: Vec<(&str, &[Kind])> = Vec::new();
    let random = pod.split_at_checked(pod.len().saturating_sub(RANDOM)).filter(|(_, suffix)| is_generated(suffix));
    let is_cut = pod.len() == LONGEST_BASE + RANDOM;
    if let Some(base) = random.and_then(|(base, _)| base.strip_suffix('-').or(is_cut.then_some(base))) {
        if let Some((name, middle)) = base.rsplit_once('-') {
            let is_hash = is_generated(middle) && middle.len() <= 10 && (is_cut || middle.len() >= RANDOM);
            owners.extend(is_hash.then_some((name, &[Deployment, Rollout][..])));
            owners.extend(is_number(middle).then_some((name, &[CronJob, Job][..])));
        }
        let direct: &[Kind] = &[DaemonSet, Job, ReplicaSet, ReplicationController, Deployment, Rollout];
        owners.push((base, if is_cut { direct } else { &direct[..4] }));
    }
    // A StatefulSet's ordinal, or the numbering of a history that was written by hand.
    if let Some((name, _)) = pod.rsplit_once('-').filter(|(_, ordinal)| is_number(ordinal)) {
        owners.extend([(name, &[StatefulSet][..]), (name, &[Deployment, DaemonSet, Rollout])]);
    }
    owners
}

/// `web` for `web-0`, and for `web-7d4b9c6f5-x2x8k`. Unlike [`owners`] it makes one guess, and takes any suffix:
/// metrics that were typed by hand have names such as `web-a`.
pub(crate) fn workload(pod: &str) -> &str {
    let Some((stem, suffix)) = pod.rsplit_once('-') else { return pod };
    let is_hash = |text: &str| {
        text.len() >= 5 && (text.contains(|c: char| c.is_ascii_digit()) || !text.contains(['a', 'e', 'i', 'o', 'u']))
    };
    stem.rsplit_once('-').filter(|(_, hash)| suffix.len() == 5 && is_hash(hash)).map_or(stem, |(workload, _)| workload)
}
