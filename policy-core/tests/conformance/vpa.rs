//! `vpa-recommender.jsonl`: a pod's samples as a CSV file, put to the `vpa` request.

use std::collections::BTreeMap;
use std::fmt::Write;

use policy_api::{Amounts, LoadTrace, VpaRequest};
use serde::Deserialize;
use serde_json::{Value, json};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::harness::Differences;
use crate::support::Podfit;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Case {
    containers: Vec<Container>,
    resource_policy: Option<Value>,
    /// By container, then `target` and its like.
    expect: BTreeMap<String, BTreeMap<String, Integers>>,
}

/// `cpuMillis` and `memoryBytes`.
type Integers = BTreeMap<String, i64>;

#[derive(Deserialize)]
struct Container {
    name: String,
    samples: Samples,
    ooms: Vec<Oom>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Samples {
    start: String,
    step_seconds: usize,
    cpu_millis: Vec<(i64, usize)>,
    memory_bytes: Vec<(i64, usize)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Oom {
    time: String,
    memory_bytes: i64,
}

pub(crate) fn compare(case: Case, differences: &mut Differences) {
    let scenario = json!({"apiVersion": "podfit/v1", "kind": "Scenario", "spec": {"vpaFlags": ["--feature-gates=PerVPAConfig=true"]}});
    let mut podfit = Podfit::with(scenario.to_string());
    if let Some(policy) = &case.resource_policy {
        podfit.load("vpa.json", json!({"resourcePolicy": policy}).to_string());
    }
    let usage = vec![LoadTrace::from_file("usage.csv", csv(&case.containers).into_bytes())];
    let report = podfit.ask(VpaRequest { usage, ..VpaRequest::default() }).expect("the history has an answer");

    let answered = report.containers.iter().map(|it| {
        let uncapped = case.resource_policy.as_ref().map(|_| ("uncappedTarget", &it.uncapped_target));
        let values = [("target", &it.target), ("lowerBound", &it.lower_bound), ("upperBound", &it.upper_bound)];
        let values = values.into_iter().chain(uncapped).map(|(key, amounts)| (key.to_owned(), integers(amounts)));
        (it.name.clone(), values.collect())
    });
    differences.compare("recommendation", case.expect, answered.collect());
}

fn csv(containers: &[Container]) -> String {
    let epoch = |time: &str| OffsetDateTime::parse(time, &Rfc3339).expect("a time is RFC 3339").unix_timestamp();
    let expand =
        |runs: &[(i64, usize)]| runs.iter().flat_map(|(value, count)| vec![*value; *count]).collect::<Vec<_>>();
    let mut csv = "time,container,cpu,memory,oom\n".to_owned();
    for Container { name, samples, ooms } in containers {
        let values = expand(&samples.cpu_millis).into_iter().zip(expand(&samples.memory_bytes));
        for ((cpu, memory), time) in values.zip((epoch(&samples.start)..).step_by(samples.step_seconds)) {
            writeln!(csv, "{time},{name},{cpu}m,{memory},").unwrap();
        }
        ooms.iter().for_each(|oom| writeln!(csv, "{},{name},,,{}", epoch(&oom.time), oom.memory_bytes).unwrap());
    }
    csv
}

fn integers(amounts: &Amounts) -> Integers {
    let integer = |(resource, quantity): (&str, &str)| {
        let (digits, suffix) = quantity.split_at(quantity.find(char::is_alphabetic).unwrap_or(quantity.len()));
        let power =
            |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix).expect("a known suffix") as u32;
        let (key, unit) = match resource {
            "cpu" => ("cpuMillis", 1000i64.pow(power(&["m", "", "k", "M", "G"]))),
            _ if suffix.ends_with('i') => ("memoryBytes", 1024i64.pow(power(&["", "Ki", "Mi", "Gi", "Ti"]))),
            _ => ("memoryBytes", 1000i64.pow(power(&["", "k", "M", "G", "T"]))),
        };
        (key.to_owned(), digits.parse::<i64>().expect("a canonical quantity is whole") * unit)
    };
    amounts.iter().map(integer).collect()
}
