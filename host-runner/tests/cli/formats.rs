//! The formats for CI. `tests/formats` holds SARIF to its schema, and YAML to another parser.

use quick_xml::events::Event;
use serde_json::{Value, json};

use crate::repository::{Repository, odd, refused};
use crate::run::{Run, piped, pod, podfit, with_stdin};

fn repository() -> Repository {
    Repository::with(&[("my apps/a,b.yaml", &(pod("fine", "{}") + &refused("db") + &odd("web")))])
}

/// Each element's name with its attributes, by a parser that refuses bad XML.
fn elements(xml: &str) -> Vec<String> {
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                let end = reader.buffer_position() as usize;
                elements.push(xml[xml[..end].rfind('<').unwrap()..end].to_owned());
            }
            Event::Eof => return elements,
            _ => {}
        }
    }
}

#[test]
fn sarif_points_at_the_value_from_the_top_of_the_repository() {
    let repository = repository();
    let run = repository.podfit_in("my apps", "check . -o sarif");
    let sarif = &run.json()["runs"][0];
    assert_eq!((run.code, sarif["results"].as_array().unwrap().len()), (1, 2));
    let (result, rules) = (&sarif["results"][1], &sarif["tool"]["driver"]["rules"]);
    assert_eq!([&result["ruleId"], &rules[result["ruleIndex"].as_u64().unwrap() as usize]["id"]], ["odd-unit"; 2]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20apps/a%2Cb.yaml");
    let number = |field: &str| place["region"][field].as_u64().unwrap() as usize - 1;
    let text = repository.read("my apps/a,b.yaml");
    assert_eq!(&text.lines().nth(number("startLine")).unwrap()[number("startColumn")..number("endColumn")], "400m");

    repository.write("my apps/a,b.yaml", odd("web"));
    let moved = &repository.podfit("check . -o sarif").json()["runs"][0]["results"][0];
    assert_eq!(moved["partialFingerprints"], result["partialFingerprints"]);
}

#[test]
fn junit_fails_what_fails_the_run_and_passes_the_rest() {
    let repository = repository();
    insta::assert_snapshot!("junit", repository.podfit("check . -o junit").report(1));
    let failures = |flag: &str| elements(&repository.podfit(&format!("check . -o junit --fail-on {flag}")).stdout);
    assert!(failures("warning")[0].contains(r#"tests="3" failures="2""#));
    assert!(failures("never")[0].contains(r#"tests="3" failures="1""#));
}

#[test]
fn github_gets_a_command_for_each_finding() {
    insta::assert_snapshot!("github", repository().podfit("check . -o github").report(1));
}

#[test]
fn a_check_as_a_review_comment() {
    insta::assert_snapshot!("markdown", podfit("check examples/limit-range.yaml -o markdown").report(1));
}

#[test]
fn yaml_holds_what_json_does() {
    for arguments in ["check examples/limit-range.yaml", "resize -f examples/web.yaml --requests cpu=1"] {
        // A hash that starts with a letter has no quotes, so neither has what stands in for it.
        let text = podfit(&format!("{arguments} -o yaml")).stdout.replace(": [module]", ": '[module]'");
        let yaml: Value = serde_yaml::from_str(&text).unwrap();
        assert_eq!(yaml, podfit(&format!("{arguments} -o json")).json());
    }
}

#[test]
fn a_diff_has_only_its_new_findings_in_each_format() {
    let repository = Repository::with(&[("old.yaml", &odd("web")), ("new.yaml", &(odd("web") + &refused("db")))]);
    for format in ["sarif", "junit", "github", "yaml", "markdown"] {
        let report = repository.podfit(&format!("diff old.yaml new.yaml -o {format}")).report(1);
        assert!(
            report.contains("invalid-spec") && report.contains("new.yaml") && !report.contains("odd-unit"),
            "{report}"
        );
    }
    assert_eq!(repository.podfit("diff old.yaml old.yaml -o sarif").json()["runs"][0]["results"], json!([]));
    assert!(elements(&repository.podfit("diff old.yaml old.yaml -o junit").report(0))[0].contains(r#"tests="1""#));
}

#[test]
fn a_name_stays_text_in_each_format() {
    let manifest = refused(r#""<a b='c'>&]]>\e[2J\uffff%0A\n::error::[x](y) @all""#);
    let report = |format: &str| piped(&format!("check -o {format}"), &manifest).stdout;
    assert!(elements(&report("junit")).iter().all(|tag| !tag.starts_with("<a ")));
    assert!(!report("junit").contains(['\x1b', '\u{ffff}']));
    assert!(report("github").contains("%250A") && !report("github").contains("\n::error::"));
    assert!(!report("sarif").contains("pod [x](y)") && report("sarif").contains("[x] (y)"));
    assert!(report("markdown").split('`').step_by(2).all(|prose| !prose.contains("@all") && !prose.contains("<a ")));
    assert!(!report("yaml").contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_quiet_in_each_format() {
    let formats = ["yaml", "markdown", "sarif", "junit", "github"].map(|format| (format!("check -o {format}"), 1));
    for (arguments, code) in formats.into_iter().chain([("completions bash".to_owned(), 0)]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Run::of(with_stdin(&arguments, &refused("db")).stdout(writer)).report(code);
    }
}
