//! JUnit XML: a test case for each finding, and a passing one for each workload that has none.

use std::collections::{HashMap, HashSet};
use std::io;

use podfit::api::{FailOn, Finding};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Digest, Site, Sites, explanation, qualified};
use crate::render::visible::{visible, visible_lines};

type Xml = Writer<Vec<u8>>;

pub(crate) fn report(digest: &Digest<'_>, sites: &Sites<'_>, fail_on: FailOn) -> Vec<u8> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    // `never` leaves the verdict to whatever reads this, so errors must still be failures.
    let fail_on = if fail_on == FailOn::Never { FailOn::Error } else { fail_on };
    write(&mut xml, digest, sites, fail_on).expect("a Vec takes any bytes");
    xml.get_mut().push(b'\n');
    xml.into_inner()
}

fn write(xml: &mut Xml, digest: &Digest<'_>, sites: &Sites<'_>, fail_on: FailOn) -> io::Result<()> {
    let mut seen: HashSet<_> = digest.findings.iter().filter_map(|finding| finding.object.as_ref()).collect();
    let mut clean: Vec<_> = digest.workloads.iter().filter(|workload| seen.insert(*workload)).map(qualified).collect();
    // Jenkins fails a report that has no test.
    if clean.is_empty() && digest.findings.is_empty() {
        clean.push("podfit".to_owned());
    }
    let broken = usize::from(!digest.is_whole);
    let (tests, errors) = ((digest.findings.len() + clean.len() + broken).to_string(), broken.to_string());
    let failures = digest.findings.iter().filter(|finding| fail_on.covers(finding.severity)).count().to_string();
    let totals = [("name", "podfit"), ("tests", &*tests), ("failures", &*failures), ("errors", &*errors)];

    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        xml.create_element("testsuite").with_attributes(totals).write_inner_content(|xml| {
            let mut repeats = HashMap::new();
            for finding in digest.findings {
                let is_failure = fail_on.covers(finding.severity);
                case(xml, finding, &sites[finding.file.as_str()], is_failure, &mut repeats)?;
            }
            for workload in &clean {
                let names = [("classname", &*attribute(workload)), ("name", "no findings")];
                xml.create_element("testcase").with_attributes(names).write_empty()?;
            }
            if !digest.is_whole {
                let said = text(&digest.warnings.join("\n"));
                let case = xml.create_element("testcase").with_attributes([("classname", "podfit"), ("name", "run")]);
                case.write_inner_content(|xml| {
                    xml.create_element("error").write_text_content(BytesText::new(&said)).map(drop)
                })?;
            }
            let notes = [&digest.summary].into_iter().chain(&digest.warnings).chain(&digest.header.assumptions);
            let notes: Vec<_> = notes.map(|note| visible(note)).collect();
            xml.create_element("system-out").write_text_content(BytesText::new(&text(&notes.join("\n")))).map(drop)
        })?;
        Ok(())
    })?;
    Ok(())
}

/// A case's names hold no line, so that it keeps its history when lines move. GitLab shows one case of each name.
fn case(
    xml: &mut Xml,
    finding: &Finding,
    site: &Site,
    is_failure: bool,
    repeats: &mut HashMap<(String, String), u32>,
) -> io::Result<()> {
    let class = attribute(&finding.object.as_ref().map_or_else(|| finding.file.clone(), qualified));
    let name = attribute(format!("{} {}", finding.rule, finding.field).trim_end());
    let name = match *repeats.entry((class.clone(), name.clone())).and_modify(|count| *count += 1).or_insert(1) {
        1 => name,
        count => format!("{name} ({count})"),
    };
    let mut element = xml.create_element("testcase").with_attributes([("classname", &*class), ("name", &*name)]);
    let mut body = format!("{}: {}", finding.severity.as_str(), explanation(finding, site));
    if let Site::File(path) | Site::Rendered(path) = site {
        element = element.with_attribute(("file", &*attribute(path)));
    }
    if let Site::File(path) = site {
        element = element.with_attribute(("line", &*finding.line.to_string()));
        body += &format!("\nAt: {}:{}:{}", visible(path), finding.line, finding.column);
    }
    element.write_inner_content(|xml| {
        let inner = if is_failure {
            let about = [("type", &*attribute(&finding.rule)), ("message", &*attribute(&finding.message))];
            xml.create_element("failure").with_attributes(about)
        } else {
            xml.create_element("system-out")
        };
        inner.write_text_content(BytesText::new(&text(&body))).map(drop)
    })?;
    Ok(())
}

fn attribute(value: &str) -> String {
    text(&visible(value))
}

/// XML cannot hold control characters, nor these two, even as references.
fn text(value: &str) -> String {
    visible_lines(value).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
