//! Entries of `ignore` that silence nothing. The module reports annotations that do; it never sees this file.

use std::collections::HashSet;
use std::path::PathBuf;

use podfit::api::{CheckReport, Excerpt, Finding, RuleLevel, Severity, Span, UNUSED_SUPPRESSION, name_fits};

use super::Project;
use super::Step::{Index, Key};
use crate::paths;

/// Finding each one's line reads the file again.
const MOST_REPORTED: usize = 100;

impl Project {
    /// Adds their findings to the report on `read`.
    pub(crate) fn report_unused(&self, report: &mut CheckReport, read: &[PathBuf]) {
        let levels = &self.config.rules;
        let severity = levels.get(UNUSED_SUPPRESSION).map_or(Some(Severity::Warning), |level| level.severity());
        let Some(severity) = severity.filter(|_| report.input.objects > 0) else { return };
        let uses =
            report.silenced.iter().flat_map(|it| it.suppressions.iter().map(|entry| (*entry as usize, &it.rule)));
        let uses: HashSet<_> = uses.collect();
        // A plugin that did not run says nothing of what its rules would find.
        let has_run = |name: &str| report.plugins.iter().any(|plugin| plugin.name == name && plugin.error.is_none());
        let was_tried = |rule: &str| rule.split_once('/').is_none_or(|(plugin, _)| has_run(plugin));

        let mut unused = Vec::new();
        for (index, entry) in self.config.ignore.iter().enumerate().filter(|(index, _)| self.has_met(*index, read)) {
            for (place, rule) in entry.rules.iter().enumerate() {
                let is_used = uses.iter().any(|(user, used)| *user == index && name_fits(rule, used));
                if !is_used
                    && was_tried(rule)
                    && rule != UNUSED_SUPPRESSION
                    && levels.get(rule) != Some(&RuleLevel::Off)
                {
                    unused.push((rule, [Key("ignore"), Index(index), Key("rules"), Index(place)]));
                }
            }
        }
        for (rule, at) in unused.into_iter().take(MOST_REPORTED) {
            let (line, column) = self.place(&at);
            report.findings.push(self.unused(rule, severity, line, column));
        }
    }

    /// Whether a run over `read` has met all that an entry could be there for.
    fn has_met(&self, entry: usize, read: &[PathBuf]) -> bool {
        let was_read =
            |path: &PathBuf| read.iter().any(|root| paths::absolute(path).starts_with(paths::absolute(root)));
        let is_whole = self.config.paths.iter().all(|path| was_read(&self.resolve(path)));
        match self.ignored[entry].roots() {
            [] => is_whole,
            roots => (is_whole && !self.config.paths.is_empty()) || roots.iter().all(was_read),
        }
    }

    fn unused(&self, rule: &str, severity: Severity, line: usize, column: usize) -> Finding {
        let mut lines = self.text.split_inclusive('\n');
        let offset: usize = lines.by_ref().take(line - 1).map(str::len).sum();
        let text = lines.next().unwrap_or_default().trim_end();
        let from = text.char_indices().nth(column - 1).map_or(text.len(), |(at, _)| at);
        let (start, end) = text[from..].find(rule).map_or((from, from), |at| (from + at, from + at + rule.len()));
        let span = |offset: usize| Span { start: (offset + start) as u64, end: (offset + end) as u64 };
        Finding {
            rule: UNUSED_SUPPRESSION.to_owned(),
            severity,
            message: format!("The config silences {rule} where there is no such finding"),
            why: "It would hide the next one.".to_owned(),
            fix: "Remove it. If it is for manifests that this run did not read, list them all under paths.".to_owned(),
            file: self.file.display().to_string(),
            line: line as u32,
            column: text[..start].chars().count() as u32 + 1,
            span: span(offset),
            object: None,
            field: String::new(),
            excerpt: Some(Excerpt { first_line: line as u32, text: text.to_owned(), marked: span(0) }),
            edits: Vec::new(),
        }
    }
}
