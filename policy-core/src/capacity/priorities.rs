//! The priority expander's ConfigMap (`expander/priority/priority.go`).

use std::cmp::Reverse;

use regex_lite::Regex;

use crate::manifest;
use crate::prose::clipped;

/// The highest first.
pub(super) struct Priorities(Vec<(i64, Vec<Regex>)>);

impl Priorities {
    /// Fails with a clause.
    pub(super) fn read(text: &str) -> Result<Self, String> {
        let tree = manifest::parse(text).map_err(|_| "its priorities are not YAML")?;
        let root = tree.root().filter(|root| root.is_map()).ok_or("its priorities are not a map")?;
        let mut levels = Vec::new();
        for (key, patterns) in root.entries() {
            let level = key.parse::<i64>().map_err(|_| format!("{:?} is not a whole number", clipped(key)))?;
            if !patterns.is_list() {
                return Err(format!("priority {level} is not a list"));
            }
            let compiled = patterns.items().map(|pattern| {
                let pattern = pattern.as_str().unwrap_or(pattern.source());
                Regex::new(pattern).map_err(|_| format!("{:?} is not a regular expression", clipped(pattern)))
            });
            levels.push((level, compiled.collect::<Result<_, _>>()?));
        }
        levels.sort_by_key(|(level, _)| Reverse(*level));
        Ok(Self(levels))
    }

    /// The highest that lists a node group. A pattern may match anywhere in its name.
    pub(super) fn of(&self, group: &str) -> Option<i64> {
        self.0.iter().find(|(_, patterns)| patterns.iter().any(|it| it.is_match(group))).map(|(level, _)| *level)
    }

    /// The patterns that match none of the groups.
    pub(super) fn unmatched<'a>(&'a self, groups: &'a [&str]) -> impl Iterator<Item = &'a str> {
        let patterns = self.0.iter().flat_map(|(_, patterns)| patterns);
        patterns.filter(|pattern| !groups.iter().any(|group| pattern.is_match(group))).map(Regex::as_str)
    }
}
