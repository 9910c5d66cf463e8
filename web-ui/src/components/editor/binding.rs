//! `js/editor`, as Rust sees it.

use std::cmp::Reverse;

use policy_api::Finding;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Element;

use crate::source::{Source, Utf16Offsets};

/// The gravest are underlined. The Workloads view lists them all.
const MOST_MARKS: usize = 1000;

/// Takes the file's name, its text, and whether nothing of the earlier text is left.
pub(super) type OnChange = Closure<dyn Fn(String, String, bool)>;
/// Takes a finding's place in the report.
pub(super) type OnApply = Closure<dyn Fn(usize)>;

#[wasm_bindgen(raw_module = "podfit/editor")]
extern "C" {
    pub(super) type Editor;

    #[wasm_bindgen(constructor)]
    pub(super) fn new(host: &Element, on_change: &OnChange, on_apply: &OnApply) -> Editor;

    /// Adds a file, or changes it in a step that can be undone.
    #[wasm_bindgen(method)]
    pub(super) fn write(this: &Editor, name: &str, text: &str, joins: bool);

    #[wasm_bindgen(method)]
    pub(super) fn close(this: &Editor, name: &str);

    #[wasm_bindgen(method)]
    pub(super) fn show(this: &Editor, name: &str);

    #[wasm_bindgen(method, js_name = goTo)]
    pub(super) fn go_to(this: &Editor, line: u32, takes_focus: bool);

    #[wasm_bindgen(method)]
    fn mark(this: &Editor, marks: JsValue);

    #[wasm_bindgen(method)]
    pub(super) fn destroy(this: &Editor);
}

#[derive(Serialize)]
struct Mark<'a> {
    from: usize,
    to: usize,
    severity: &'static str,
    rule: &'a str,
    message: &'a str,
    fix: &'a str,
    /// What Apply reports, if the fix is mechanical.
    index: Option<usize>,
}

impl Editor {
    /// Underlines those of `findings` that are in the open file.
    pub(super) fn underline(&self, file: &Source, findings: &[Finding]) {
        let mut findings: Vec<_> = findings.iter().enumerate().filter(|(_, it)| it.file == file.name).collect();
        if findings.len() > MOST_MARKS {
            findings.sort_by_key(|(_, finding)| Reverse(finding.severity));
            findings.truncate(MOST_MARKS);
        }
        let mut offsets = Utf16Offsets::new(&file.text);
        let marks = findings.into_iter().map(|(index, finding)| Mark {
            from: offsets.of(finding.span.start),
            to: offsets.of(finding.span.end),
            severity: finding.severity.as_str(),
            rule: &finding.rule,
            message: &finding.message,
            fix: &finding.fix,
            index: (!finding.edits.is_empty()).then_some(index),
        });
        if let Ok(marks) = serde_wasm_bindgen::to_value(&marks.collect::<Vec<_>>()) {
            self.mark(marks);
        }
    }
}
