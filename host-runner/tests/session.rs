//! The library: sources, limits, and what a session does after it meets one.

use std::io::{self, Read};
use std::time::Duration;
use std::{fs, thread};

use podfit::api::{CheckRequest, Options};
use podfit::{Engine, Error, Limits, Session, Source};

const SMALL_MEMORY: usize = 8 << 20;

fn pod(name: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\nspec:\n  containers: [{{name: a, image: a}}]\n"
    )
}

fn session(limits: Limits) -> Session {
    Engine::new().unwrap().session(limits)
}

fn workloads(session: &mut Session) -> Vec<String> {
    session.ask(CheckRequest::default()).unwrap().workloads.into_iter().map(|workload| workload.name).collect()
}

/// Costs the session its instance.
fn miss_the_deadline(session: &mut Session) {
    session.set_limits(Limits { deadline: Duration::ZERO, ..Limits::default() });
    let outcome = session.ask(CheckRequest::default());
    assert!(matches!(outcome, Err(Error::Deadline { .. })), "{outcome:?}");
    session.set_limits(Limits::default());
}

#[test]
fn a_report_names_the_module_that_answered() {
    let report = session(Limits::default()).ask(CheckRequest::default()).unwrap();
    assert_eq!(report.header.module, podfit::MODULE_SHA256);
}

#[test]
fn a_source_is_replaced_in_its_place_and_can_be_removed() {
    let mut session = session(Limits::default());
    session.load(Source::bytes("one", pod("a"))).unwrap();
    session.load(Source::bytes("two", pod("b"))).unwrap();
    session.load(Source::bytes("one", pod("c"))).unwrap();
    assert_eq!(workloads(&mut session), ["c", "b"]);
    session.remove("one").unwrap();
    session.remove("never loaded").unwrap();
    assert_eq!(workloads(&mut session), ["b"]);
}

#[test]
fn a_source_of_many_chunks_arrives_whole() {
    let names: Vec<_> = (0..10_000).map(|index| format!("pod-{index}")).collect();
    let text: String = names.iter().map(|name| pod(name)).collect();
    let mut session = session(Limits::default());
    session.load(Source::reader("pods", text.as_bytes())).unwrap();
    assert_eq!(workloads(&mut session), names);
}

#[test]
fn a_faulty_question_is_unanswerable_and_costs_no_source() {
    let mut session = session(Limits::default());
    session.load(Source::reader("once", pod("a").as_bytes())).unwrap();
    let options = Options { kube_version: Some("0.1".into()), ..Options::default() };
    assert!(matches!(session.ask(CheckRequest::from(options)), Err(Error::Unanswerable(_))));
    assert_eq!(workloads(&mut session), ["a"]);
}

#[test]
fn a_raw_request_gives_the_reply_as_the_module_wrote_it() {
    let reply = session(Limits::default()).request_bytes(br#"{"check": {}}"#).unwrap();
    let reply: serde_json::Value = serde_json::from_slice(&reply).unwrap();
    assert_eq!(reply["ok"]["module"], "");
}

#[test]
fn a_source_that_meets_the_memory_cap_is_dropped_and_the_others_stay() {
    let mut session = session(Limits { memory: SMALL_MEMORY, ..Limits::default() });
    session.load(Source::bytes("small", pod("a"))).unwrap();
    let outcome = session.load(Source::bytes("large", pod(&"x".repeat(2 * SMALL_MEMORY))));
    assert!(matches!(outcome, Err(Error::MemoryCap { limit: SMALL_MEMORY })), "{outcome:?}");
    assert_eq!(workloads(&mut session), ["a"]);
}

#[test]
fn a_cap_too_small_to_start_under_is_reported_as_the_cap() {
    let outcome = session(Limits { memory: 0, ..Limits::default() }).ask(CheckRequest::default());
    assert!(matches!(outcome, Err(Error::MemoryCap { limit: 0 })), "{outcome:?}");
}

#[test]
fn after_the_deadline_the_same_question_gets_the_same_answer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pod.yaml");
    fs::write(&path, pod("from-file")).unwrap();
    let mut session = session(Limits::default());
    session.load(Source::path("file", &path)).unwrap();
    session.load(Source::bytes("values", "resources: {limits: {cpu: 1}}").discovered(true)).unwrap();
    for name in ["e", "d", "c", "b", "a", "d"] {
        session.load(Source::bytes(name, pod(name))).unwrap();
    }
    let before = session.ask(CheckRequest::default()).unwrap();
    assert_eq!(before.workloads.len(), 6);

    miss_the_deadline(&mut session);
    miss_the_deadline(&mut session);
    assert_eq!(session.ask(CheckRequest::default()).unwrap(), before);
}

#[test]
fn a_lost_reader_stops_every_answer_until_it_is_replaced_or_removed() {
    let mut session = session(Limits::default());
    session.load(Source::reader("first", pod("a").as_bytes())).unwrap();
    session.load(Source::reader("second", pod("b").as_bytes())).unwrap();
    session.load(Source::bytes("kept", pod("c"))).unwrap();
    miss_the_deadline(&mut session);

    let lost = |session: &mut Session| match session.ask(CheckRequest::default()) {
        Err(Error::Consumed { name }) => name,
        other => panic!("{other:?}"),
    };
    assert_eq!(lost(&mut session), "first");
    assert_eq!(lost(&mut session), "first");
    session.load(Source::reader("first", pod("a").as_bytes())).unwrap();
    assert_eq!(lost(&mut session), "second");
    session.remove("second").unwrap();
    assert_eq!(workloads(&mut session), ["a", "c"]);
}

#[test]
fn a_file_that_is_gone_at_a_restart_is_named_and_can_be_replaced() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut session = session(Limits::default());
    session.load(Source::path("gone.yaml", file.path())).unwrap();
    drop(file);
    miss_the_deadline(&mut session);

    let outcome = session.ask(CheckRequest::default());
    assert!(matches!(&outcome, Err(Error::Read { name, .. }) if name == "gone.yaml"), "{outcome:?}");
    session.load(Source::bytes("gone.yaml", pod("a"))).unwrap();
    assert_eq!(workloads(&mut session), ["a"]);
}

#[test]
fn a_file_that_cannot_be_opened_is_named_and_takes_its_predecessor_with_it() {
    let mut session = session(Limits::default());
    session.load(Source::bytes("old", pod("a"))).unwrap();
    for name in ["new", "old"] {
        let error = session.load(Source::path(name, "no/such/file.yaml")).unwrap_err();
        assert!(error.to_string().starts_with(&format!("cannot read {name}: ")), "{error}");
    }
    assert!(workloads(&mut session).is_empty());
}

#[test]
fn a_reader_that_fails_halfway_leaves_nothing_of_itself() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the disk is gone"))
        }
    }

    let mut session = session(Limits::default());
    session.load(Source::reader("whole", pod("a").as_bytes())).unwrap();
    let half: String = (0..5_000).map(|index| pod(&format!("pod-{index}"))).collect();
    let error = session.load(Source::reader("half", half.as_bytes().chain(Broken))).unwrap_err();
    assert_eq!(error.to_string(), "cannot read half: the disk is gone");
    assert_eq!(workloads(&mut session), ["a"]);
}

#[test]
fn threads_share_an_engine_and_not_their_sources() {
    let engine = &Engine::new().unwrap();
    thread::scope(|scope| {
        for name in ["a", "b", "c"] {
            scope.spawn(move || {
                let mut session = engine.session(Limits::default());
                session.load(Source::bytes(name, pod(name))).unwrap();
                assert_eq!(workloads(&mut session), [name]);
            });
        }
    });
}

#[test]
fn one_engine_checks_and_resizes_from_many_threads() {
    use podfit::api::{Change, Outcome, ResizeRequest, SizeChange};

    let engine = &Engine::new().unwrap();
    thread::scope(|scope| {
        for name in ["a", "b", "c", "d"] {
            scope.spawn(move || {
                let sources = || [Source::bytes("pod.yaml", pod(name))];
                let workloads = engine.check(sources(), CheckRequest::default()).unwrap().workloads;
                assert_eq!(workloads.iter().map(|workload| &workload.name).collect::<Vec<_>>(), [name]);

                let cpu = SizeChange { requests: [("cpu", "1")].into_iter().collect(), ..SizeChange::default() };
                let request = ResizeRequest { change: Change::Sizes(vec![cpu]), ..ResizeRequest::default() };
                assert_eq!(engine.resize(sources(), request).unwrap().outcome, Outcome::Rejected);
            });
        }
    });
}
