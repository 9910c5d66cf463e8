//! What the name of a column or a series says.

use super::unit::Unit;
use super::{Measure, Purpose, SeriesLabels, quoted};
use crate::model::Name;

const TIME: &[&str] = &[
    "time",
    "times",
    "timestamp",
    "datetime",
    "date",
    "t",
    "ts",
    "epoch",
    "unix",
    "unixtime",
    "elapsed",
    "offset",
    "when",
    "zeit",
    "datum",
    "fecha",
    "heure",
];
const ABOUT_TIME: &[&str] =
    &["stamp", "utc", "gmt", "local", "iso", "in", "of", "since", "from", "start", "sample", "and"];
const CPU: &[&str] =
    &["cpu", "cpus", "vcpu", "vcpus", "cores", "millicores", "mcpu", "millicpu", "mcores", "nanocores"];
const MEMORY: &[&str] = &["memory", "mem", "ram", "rss", "wss", "workingset", "working"];
const FILLER: &[&str] = &["usage", "used", "use", "demand", "load", "total", "in", "set", "container", "value"];
/// A column with one of these is about a resource, but is not how much of it was used.
const NOT_USAGE: &[&str] = &[
    "request",
    "requests",
    "requested",
    "req",
    "limit",
    "limits",
    "lim",
    "throttled",
    "throttling",
    "capacity",
    "allocatable",
    "quota",
    "target",
];

/// In lower case, split at punctuation and at the humps of `cpuUsage`.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut lower_run = 0;
    for c in text.chars() {
        if (c.is_uppercase() && lower_run > 1) || c == '%' {
            spaced.push(' ');
        }
        lower_run = if c.is_lowercase() { lower_run + 1 } else { 0 };
        spaced.extend(c.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric() && c != '%').filter(|word| !word.is_empty()).map(Into::into).collect()
}

fn has(words: &[String], known: &[&str]) -> bool {
    words.iter().any(|word| known.contains(&word.as_str()))
}

pub(super) fn is_time(name: &str) -> bool {
    let (outside, words) = (words(name.split(['(', '[']).next().unwrap_or(name)), words(name));
    let is_known = |word: &String| {
        TIME.contains(&word.as_str()) || ABOUT_TIME.contains(&word.as_str()) || Unit::of_time(word).is_some()
    };
    let is_spelt_unit = |word: &String| word.len() > 2 && word != "min" && Unit::of_time(word).is_some();
    outside.iter().all(is_known) && (has(&outside, TIME) || outside.iter().any(is_spelt_unit)) && !has(&words, CPU)
}

pub(super) fn time_unit(name: &str) -> Option<Unit> {
    words(name).iter().find_map(|word| Unit::of_time(word))
}

pub(super) fn names_resource(name: &str) -> bool {
    let words = words(name);
    has(&words, CPU) || has(&words, MEMORY)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    Namespace,
    Workload,
    Pod,
    Container,
    /// Names the measure, in a table with one column of values.
    Series,
}

impl Label {
    pub(super) fn named(name: &str) -> Option<Self> {
        let mut words = words(name);
        words.retain(|word| !matches!(word.as_str(), "name" | "k8s" | "kube" | "kubernetes"));
        match words.concat().trim_end_matches("name") {
            "namespace" | "ns" => Some(Self::Namespace),
            "workload" | "deployment" | "statefulset" | "daemonset" | "owner" | "controller" => Some(Self::Workload),
            "pod" => Some(Self::Pod),
            "container" | "containers" => Some(Self::Container),
            "series" | "metric" | "resource" | "measure" => Some(Self::Series),
            _ => None,
        }
    }
}

impl SeriesLabels {
    pub(super) fn set(&mut self, label: Label, value: &str) {
        let field = match label {
            Label::Namespace => &mut self.namespace,
            Label::Workload => &mut self.workload,
            Label::Pod => &mut self.pod,
            Label::Container => &mut self.container,
            Label::Series => &mut self.rest,
        };
        // These names are lower case in Kubernetes, and a spreadsheet capitalises them unasked.
        let is_lower = matches!(label, Label::Namespace | Label::Pod | Label::Container);
        *field = if is_lower { value.to_ascii_lowercase().into() } else { value.into() };
    }

    /// One that no object could have, and so is probably a slip.
    pub(super) fn odd_name(&self) -> Option<&str> {
        let is_odd = |name: &&str| {
            name.ends_with(['.', '-']) || name.contains(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '.'))
        };
        [&self.namespace, &self.pod, &self.container].into_iter().map(Name::as_str).find(is_odd)
    }
}

/// A column of values, or a series of a reply.
#[derive(Clone)]
pub(super) struct Heading {
    pub(super) text: String,
    pub(super) role: Role,
    pub(super) unit: Option<Unit>,
    pub(super) labels: SeriesLabels,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Role {
    /// The name says the measure and nothing else, as `cpu (m)` does.
    Plain(Measure),
    /// It says more, as `web-1 cpu` does.
    Qualified(Measure),
    /// It does not say, as with a legend that is a pod's name.
    Unnamed,
    /// A request, a limit or the like.
    NotUsage,
}

impl Heading {
    /// `text` may carry labels in Prometheus' way: `name{pod="web-1"}`.
    pub(super) fn read(text: &str, purpose: Purpose<'_>) -> Result<Self, String> {
        let braces = text.split_once('{').and_then(|(name, rest)| Some((name, rest.rsplit_once('}')?.0)));
        let (name, pairs) = braces.unwrap_or((text, ""));
        let pairs = pairs.split(',').filter_map(|pair| pair.split_once('='));
        Self::labelled(text, name, pairs.map(|(key, value)| (key.trim(), value.trim().trim_matches('"'))), purpose)
    }

    pub(super) fn labelled<'a>(
        text: &str,
        mut name: &'a str,
        pairs: impl Iterator<Item = (&'a str, &'a str)>,
        purpose: Purpose<'_>,
    ) -> Result<Self, String> {
        let mut labels = SeriesLabels::default();
        let mut rest = String::new();
        for (key, value) in pairs {
            match Label::named(key) {
                _ if key == "__name__" && name.is_empty() => name = value,
                Some(Label::Series) if name.is_empty() => name = value,
                Some(Label::Series) | None => rest.extend([key, "=", value, ","]),
                Some(label) => labels.set(label, value),
            }
        }
        let (role, unit) = interpret(name.trim(), purpose)?;
        if !matches!(role, Role::Plain(_)) {
            rest.push_str(name.trim());
        }
        labels.rest = rest.into();
        Ok(Self { text: text.to_owned(), role, unit, labels })
    }

    pub(super) fn measure(&self) -> Option<&Measure> {
        match &self.role {
            Role::Plain(measure) | Role::Qualified(measure) => Some(measure),
            Role::Unnamed | Role::NotUsage => None,
        }
    }
}

fn interpret(name: &str, purpose: Purpose<'_>) -> Result<(Role, Option<Unit>), String> {
    let words = words(name);
    if let Purpose::Load { metrics } = purpose {
        let exact = metrics.iter().find(|metric| **metric == name);
        let alike = || metrics.iter().find(|metric| self::words(metric).concat() == words.concat());
        if let Some(metric) = exact.or_else(alike) {
            return Ok((Role::Plain(Measure::Metric(Name::new(metric))), None));
        }
    }
    let measure = match (has(&words, CPU), has(&words, MEMORY)) {
        _ if words
            .iter()
            .any(|word| matches!(word.as_str(), "oom" | "ooms" | "oomkill" | "oomkills" | "oomkilled")) =>
        {
            return Ok((Role::Plain(Measure::Oom), None));
        }
        _ if has(&words, NOT_USAGE) => return Ok((Role::NotUsage, None)),
        (true, false) => Measure::Cpu,
        (false, true) => Measure::Memory,
        _ => return Ok((Role::Unnamed, None)),
    };
    if has(&words, &["%", "percent", "pct", "percentage", "utilization", "utilisation", "util"]) {
        return Ok((Role::NotUsage, None));
    }
    if name.ends_with("seconds_total") {
        return Err(format!("{} is a counter, not a usage. Query rate({name}[5m]) instead.", quoted(name)));
    }
    // `cpu` alone is a unit only in a cell: a column of that name may well hold millicores.
    let unit_of = |word: &String| Unit::of(&measure, word).filter(|_| word != "cpu");
    let units: Vec<Unit> = words.iter().filter_map(unit_of).collect();
    // The smallest, for `milli cores`.
    let unit = units.iter().copied().min_by_key(|unit| unit.power_of_ten.min(0));
    let is_plain = |word: &String| unit_of(word).is_some() || [CPU, MEMORY, FILLER].concat().contains(&word.as_str());
    let in_brackets =
        name.rsplit_once(['(', '[']).filter(|_| name.ends_with([')', ']'])).map(|(_, unit)| self::words(unit));
    if let Some([word]) = in_brackets.as_deref()
        && word.len() < 3
        && !is_plain(word)
        && !word.contains(|c: char| c.is_ascii_digit())
    {
        return Err(format!("the unit of column {} is not known. {}", quoted(name), Unit::advice(&measure)));
    }
    Ok((if words.iter().all(is_plain) { Role::Plain(measure) } else { Role::Qualified(measure) }, unit))
}
