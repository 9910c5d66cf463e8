use policy_api::{CheckRequest, ReleasesRequest};

use crate::support::{Podfit, check, gated};

#[test]
fn a_listed_gate_can_be_turned_off_unless_it_is_locked() {
    let mut podfit = Podfit::default();
    let releases = podfit.ask(ReleasesRequest {}).unwrap().releases;
    assert_eq!(releases[0].version, check("").header.kube_version);
    assert_eq!(releases.len(), 5);
    for release in &releases {
        assert!(
            release.gates.iter().any(|gate| gate.name == "PodLevelResources" && gate.on == (release.version != "1.33"))
        );
        for gate in &release.gates {
            let answer = podfit.ask(CheckRequest::from(gated(&release.version, [(&gate.name, false)])));
            assert_eq!(answer.is_err(), gate.locked, "{} in {}", gate.name, release.version);
        }
    }
}
