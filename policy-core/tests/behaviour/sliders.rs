//! The outcome along a slider, and the resize in a pasted line.

use policy_api::{
    Change, Moves, Options, Outcome, PastedResize, PatchType, ReadResize, ResizeRangesRequest, SizeChange, Slider,
    Target, Track, Unanswerable,
};

use crate::support::{Podfit, controller, pod, sizes};

const FULL_NODE: &str = include_str!("../../../examples/full-node.yaml");

fn track(text: &str, target: &str, resource: &str, moves: Moves, changes: &[SizeChange]) -> Track {
    let sliders = vec![Slider { container: Some("app".to_owned()), resource: resource.to_owned(), moves }];
    let request = ResizeRangesRequest {
        target: Target::parse(target),
        changes: changes.to_vec(),
        sliders,
        ..ResizeRangesRequest::default()
    };
    Podfit::with(text).ask(request).unwrap().tracks.remove(0)
}

fn stretches(track: &Track) -> Vec<(Outcome, &str)> {
    let stretches = track.stops.chunk_by(|a, b| a.outcome == b.outcome);
    stretches.map(|stops| (stops[0].outcome, stops[stops.len() - 1].value.as_str())).collect()
}

#[test]
fn a_track_shows_where_the_node_and_the_limit_stop_a_request() {
    use Outcome::*;
    let track = track(FULL_NODE, "search", "cpu", Moves::Request, &[]);
    assert_eq!(
        stretches(&track),
        [(InPlace, "900m"), (NoChange, "1"), (InPlace, "1400m"), (Deferred, "2900m"), (Rejected, "6")]
    );
    assert_eq!(track.stops[track.present.unwrap()].value, "1");
}

#[test]
fn every_stop_agrees_with_the_resize_itself() {
    let other = sizes("app", "cpu=1200m", "");
    let mut podfit = Podfit::with(FULL_NODE);
    for stop in track(FULL_NODE, "search", "memory", Moves::Both, std::slice::from_ref(&other)).stops {
        let value = format!("memory={}", stop.value);
        let report = podfit.resize(Options::default(), "search", &[other.clone(), sizes("app", &value, &value)]);
        assert_eq!(report.outcome, stop.outcome, "{value}");
    }
}

#[test]
fn the_stops_stay_put_whatever_is_typed() {
    let plain = track(FULL_NODE, "search", "cpu", Moves::Request, &[]);
    let typed = track(FULL_NODE, "search", "cpu", Moves::Request, &[sizes("app", "cpu=1.21,memory=1G!", "")]);
    assert_eq!(plain.stops, typed.stops);
    assert_eq!(typed.stops[typed.asked.unwrap()].value, "1200m");
}

#[test]
fn a_huge_or_absent_size_still_has_a_track() {
    for container in ["", "resources: {limits: {cpu: 1e30, memory: 7Ei}}", "resources: {requests: {memory: 1}}"] {
        for resource in ["cpu", "memory"] {
            let stops = track(&pod("web", container), "web", resource, Moves::Limit, &[]).stops.len();
            assert!((4..=102).contains(&stops), "{container}: {stops}");
        }
    }
}

fn pasted(text: &str, line: &str) -> Result<PastedResize, Unanswerable> {
    Podfit::with(text).ask(ReadResize { target: Target::parse("web"), text: line.to_owned(), ..ReadResize::default() })
}

const SIZED: &str = "resources: {requests: {cpu: 1}, limits: {cpu: 4}}";
const PATCH: &str = r#"{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"2"}}}]}}"#;

#[test]
fn a_patch_gives_its_sizes_however_it_is_pasted() {
    let json = r#"[{"op":"replace","path":"/spec/containers/0/resources/requests/cpu","value":"2"}]"#;
    for line in [
        PATCH.to_owned(),
        json.to_owned(),
        "spec:\n  containers:\n  - name: app\n    resources: {requests: {cpu: 2}}\n".to_owned(),
        format!("$ kubectl -n default patch pod web --subresource resize \\\r\n  --patch '{PATCH}'"),
        format!("k patch --context prod po/web --subresource=resize --type=json -p='{json}'"),
    ] {
        let read = pasted(&pod("web", SIZED), &line).unwrap();
        assert_eq!((read.change, read.warnings), (Change::Sizes(vec![sizes("app", "cpu=2", "")]), vec![]), "{line}");
    }
}

#[test]
fn podfits_own_command_reads_back() {
    let (text, changes) = (controller("Deployment", "web", "replicas: 2", SIZED), vec![sizes("app", "cpu=2", "cpu=3")]);
    let command = Podfit::with(&text).resize(Options::default(), "web", &changes).commands.remove(0);
    let read = pasted(&text, &command).unwrap();
    assert_eq!((read.change, read.warnings), (Change::Sizes(changes), vec![]));
}

#[test]
fn a_line_picks_its_own_pod_and_is_told_what_it_lacks() {
    let text = pod("web", SIZED) + &pod("api", SIZED);
    let read = pasted(&text, &format!("kubectl patch pod api -p '{PATCH}'")).unwrap();
    assert_eq!(read.workload.name, "api");
    assert!(read.warnings[0].contains("--subresource resize"));

    for (line, cause) in [
        ("kubectl patch pod web -p '{", "not closed"),
        ("kubectl patch pod web", "no --patch"),
        ("kubectl patch deploy web -p {}", "replaces its pods"),
        ("kubectl patch pod web --type x -p {}", "no patch type"),
        ("hello", "not JSON"),
    ] {
        assert!(pasted(&text, line).unwrap_err().message.contains(cause), "{line}");
    }
}

#[test]
fn a_patch_that_does_more_than_set_sizes_stays_a_patch() {
    let removal = r#"[{"op":"remove","path":"/spec/containers/0/resources/limits"}]"#;
    let Change::Patch(patch) = pasted(&pod("web", SIZED), removal).unwrap().change else { panic!("it became sizes") };
    assert_eq!((patch.patch_type, patch.text.as_str()), (PatchType::Json, removal));
}
