//! A plugin is not trusted. If one of its remarks is unfit, none is reported, and the report says why.

use policy_api::plugin::host::{Fault, quoted};
use policy_api::plugin::{PluginRun, Remark, Review, Scalar};

use super::resolve::{rows, shown_pod};
use crate::admission::Applied;

const LONGEST_NAME: usize = 63;
/// An edit nests as deep as its path is long.
const LONGEST_PATH: usize = 512;
const LONGEST_TEXT: usize = 4096;

#[derive(Default)]
pub(crate) struct Vetted {
    pub(crate) runs: Vec<PluginRun>,
    /// Each rule's name begins with its plugin's, so that none passes for a built-in one.
    pub(crate) remarks: Vec<Remark>,
}

pub(crate) fn vet(reviews: Vec<Review>, sides: &[&Applied]) -> Vetted {
    let mut vetted = Vetted::default();
    if reviews.is_empty() {
        return vetted;
    }
    let shown: Vec<_> = rows(sides).map(|(cluster, row, fate)| shown_pod(cluster, row, fate).is_some()).collect();
    for Review { mut plugin, remarks } in reviews {
        let is_fit = || name("its name", &plugin.name).and_then(|()| remarks.iter().try_for_each(|it| fit(it, &shown)));
        if plugin.error.is_none() {
            plugin.error = is_fit().err().map(|flaw| Fault::Rubbish(flaw).to_string());
        }
        if plugin.error.is_none() {
            let named = |remark: Remark| Remark { rule: format!("{}/{}", plugin.name, remark.rule), ..remark };
            vetted.remarks.extend(remarks.into_iter().map(named));
        }
        plugin.name.truncate(plugin.name.floor_char_boundary(LONGEST_NAME));
        vetted.runs.push(plugin);
    }
    vetted
}

fn fit(remark: &Remark, shown: &[bool]) -> Result<(), String> {
    let Remark { workload, rule, field, message, why, fix, set, .. } = remark;
    name("the rule", rule)?;
    let value = if let Some(Scalar::Text(text)) = set { text.as_str() } else { "" };
    if shown.get(*workload as usize) != Some(&true) {
        Err(format!("rule {rule} is about workload {workload}, and there is none of that id"))
    } else if message.trim().is_empty() {
        Err(format!("rule {rule} gives no message"))
    } else if field.path().len() > LONGEST_PATH {
        Err(format!("rule {rule} gives a path of more than {LONGEST_PATH} bytes"))
    } else if [message.as_str(), why, fix, value].iter().any(|text| text.len() > LONGEST_TEXT) {
        Err(format!("rule {rule} gives a text of more than {LONGEST_TEXT} bytes"))
    } else {
        Ok(())
    }
}

fn name(what: &str, name: &str) -> Result<(), String> {
    let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    if is_plain && (1..=LONGEST_NAME).contains(&name.len()) {
        return Ok(());
    }
    Err(format!("{what} \"{}\" is not 1 to {LONGEST_NAME} lower-case letters, digits and hyphens", quoted(name)))
}
