//! Units, as headers and cells spell them.

use super::Measure;

/// A multiple of a core, a byte, a second or a metric's own unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Unit {
    pub(super) factor: i128,
    pub(super) power_of_ten: i32,
}

impl Unit {
    pub(super) const ONE: Self = Self::ten_to(0);

    pub(super) const fn ten_to(power_of_ten: i32) -> Self {
        Self { factor: 1, power_of_ten }
    }

    pub(super) const fn times(factor: i128) -> Self {
        Self { factor, power_of_ten: 0 }
    }

    pub(super) fn of(measure: &Measure, text: &str) -> Option<Self> {
        match measure {
            Measure::Cpu => Self::of_cpu(text),
            Measure::Memory | Measure::Oom => Self::of_memory(text),
            Measure::Metric(_) => Self::of_metric(text),
        }
    }

    pub(super) fn advice(measure: &Measure) -> &'static str {
        match measure {
            Measure::Cpu => "Write CPU in cores, as 0.25, or in millicores, as 250m.",
            Measure::Memory => "Write memory in bytes, or with a unit, as 512Mi or 1.5Gi.",
            Measure::Oom => "Write 1 or true where there was an OOM kill, and leave the rest blank.",
            Measure::Metric(_) => "Write a plain number, or a quantity such as 500m or 2k.",
        }
    }

    fn of_cpu(text: &str) -> Option<Self> {
        // To Kubernetes, 250M is 250 million cores.
        let lower = (text != "M").then(|| text.to_lowercase())?;
        match lower.strip_suffix('s').filter(|rest| rest.len() > 2).unwrap_or(&lower) {
            "core" | "cpu" | "vcpu" => Some(Self::ONE),
            "m" | "mc" | "milli" | "mcore" | "mcpu" | "millicore" | "millicpu" => Some(Self::ten_to(-3)),
            "u" | "µ" | "microcore" => Some(Self::ten_to(-6)),
            "n" | "nano" | "nanocore" => Some(Self::ten_to(-9)),
            _ => None,
        }
    }

    /// A lone `m` is left out: Kubernetes reads it as thousandths of a byte, and people mean megabytes.
    fn of_memory(text: &str) -> Option<Self> {
        const PREFIXES: [[&str; 3]; 5] = [
            ["k", "kilo", "kibi"],
            ["m", "mega", "mebi"],
            ["g", "giga", "gibi"],
            ["t", "tera", "tebi"],
            ["p", "peta", "pebi"],
        ];
        let lower = (text != "m").then(|| text.to_lowercase())?;
        let prefix = ["bytes", "byte", "b"].iter().find_map(|bytes| lower.strip_suffix(bytes)).unwrap_or(&lower);
        if prefix.is_empty() {
            return Some(Self::ONE);
        }
        PREFIXES.iter().zip(1..).find_map(|([letter, decimal, binary], power)| {
            if prefix == *binary || prefix.strip_suffix('i') == Some(letter) {
                return Some(Self::times(1 << (10 * power)));
            }
            (prefix == *letter || prefix == *decimal).then(|| Self::ten_to(3 * power))
        })
    }

    fn of_metric(text: &str) -> Option<Self> {
        const RATES: [&str; 8] = ["req/s", "reqps", "rps", "ops/s", "ops", "msg/s", "c/s", "/s"];
        match RATES.iter().find_map(|rate| text.strip_suffix(rate)).unwrap_or(text).trim() {
            "m" => Some(Self::ten_to(-3)),
            "Mil" => Some(Self::ten_to(6)),
            other => Self::of_memory(other),
        }
    }

    /// `word` is in lower case.
    pub(super) fn of_time(word: &str) -> Option<Self> {
        match word {
            "ns" | "nanos" | "nanoseconds" => Some(Self::ten_to(-9)),
            "us" | "µs" | "micros" | "microseconds" => Some(Self::ten_to(-6)),
            "ms" | "millis" | "milliseconds" => Some(Self::ten_to(-3)),
            "s" | "sec" | "secs" | "second" | "seconds" => Some(Self::ONE),
            "m" | "min" | "mins" | "minute" | "minutes" => Some(Self::times(60)),
            "h" | "hr" | "hrs" | "hour" | "hours" => Some(Self::times(3600)),
            "d" | "day" | "days" => Some(Self::times(86_400)),
            _ => None,
        }
    }
}
