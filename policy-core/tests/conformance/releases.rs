//! The release that podfit answers a recording as.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Once};

use policy_api::{Options, ReleasesRequest};

use crate::support::{Podfit, gated};

static KNOWN: LazyLock<Vec<String>> = LazyLock::new(|| {
    let report = Podfit::default().ask(ReleasesRequest {}).expect("the releases can be listed");
    report.releases.into_iter().map(|release| release.version).collect()
});

/// A release that podfit's table lacks is answered as the nearest that it has, so the cases that differ show what changed.
pub(crate) fn options(version: &str, gates: BTreeMap<String, bool>) -> Options {
    static NOTE: Once = Once::new();
    let nearest = nearest(version);
    if nearest != version {
        NOTE.call_once(|| println!("podfit does not know Kubernetes {version}, and answers as {nearest}"));
    }
    gated(nearest, gates)
}

fn nearest(version: &str) -> &'static str {
    let minor = |version: &str| version.strip_prefix("1.").and_then(|minor| minor.parse::<u32>().ok());
    let wanted = minor(version).unwrap_or_else(|| panic!("{version:?} is not a minor release"));
    KNOWN.iter().min_by_key(|known| minor(known).map(|known| known.abs_diff(wanted))).expect("podfit knows a release")
}

#[test]
fn a_release_outside_the_table_is_answered_as_the_nearest() {
    assert_eq!(["1.2", "1.34", "1.999"].map(nearest), ["1.33", "1.34", KNOWN[0].as_str()]);
}
