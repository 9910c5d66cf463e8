//! Round numbers for the axes.

const MINUTE: u32 = 60;
const HOUR: u32 = 3600;
const DAY: u32 = 86_400;

/// An axis from zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub end: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// With at most `most` steps, or a few more over years.
    pub fn of_time(seconds: u32, most: u32) -> Self {
        let steps = [
            (1, &[15, 30][..]),
            (MINUTE, &[1, 2, 5, 10, 15, 30]),
            (HOUR, &[1, 2, 3, 6, 12]),
            (DAY, &[1, 2, 5, 10, 30]),
        ];
        let mut steps =
            steps.into_iter().flat_map(|(unit, counts)| counts.iter().map(move |count| (unit, unit * count)));
        let least = seconds.div_ceil(most.max(1));
        let (unit, step) = steps.find(|(_, step)| *step >= least).unwrap_or((DAY, least / DAY * DAY));
        let suffix = match unit {
            1 => "s",
            MINUTE => "m",
            HOUR => "h",
            _ => "d",
        };
        let label = |at: u32| match at {
            0 => "0".to_owned(),
            HOUR.. if unit == MINUTE => elapsed(at),
            _ => format!("{}{suffix}", at / unit),
        };
        let ticks = (0..=seconds).step_by(step as usize).map(|at| (at.into(), label(at)));
        Self { end: seconds.max(1).into(), ticks: ticks.collect() }
    }

    /// Reaches `highest` in at most `most` round steps, none shorter than `finest`.
    pub(crate) fn of_values(highest: f64, most: u32, finest: f64, suffix: &str) -> Self {
        let least = (highest / f64::from(most)).max(finest);
        let power = 10f64.powf(least.log10().floor());
        let is_fit = |step: &f64| *step >= least && (step / finest - (step / finest).round()).abs() < 1e-6;
        let step = [1.0, 2.0, 2.5, 3.0, 4.0, 5.0]
            .map(|factor| factor * power)
            .into_iter()
            .find(is_fit)
            .unwrap_or(10.0 * power);
        let steps = (highest / step).ceil().clamp(1.0, most.into()) as u32;
        let ticks = (0..=steps).map(|index| f64::from(index) * step).map(|at| (at, format!("{}{suffix}", short(at))));
        Self { end: f64::from(steps) * step, ticks: ticks.collect() }
    }
}

/// `0.25`, `1500`, `25k`.
pub(crate) fn short(value: f64) -> String {
    let (scaled, suffix) = match value {
        1e12.. => return format!("{value:.1e}"),
        1e9.. => (value / 1e9, "G"),
        1e6.. => (value / 1e6, "M"),
        1e4.. => (value / 1e3, "k"),
        _ => (value, ""),
    };
    format!("{}{suffix}", format!("{scaled:.3}").trim_end_matches('0').trim_end_matches('.'))
}

/// The two largest units of a time: `9d4h`, `45s`.
pub fn elapsed(seconds: u32) -> String {
    let parts =
        [(seconds / DAY, "d"), (seconds % DAY / HOUR, "h"), (seconds % HOUR / MINUTE, "m"), (seconds % MINUTE, "s")];
    let largest = parts.into_iter().skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0);
    let words: Vec<String> = largest.map(|(count, unit)| format!("{count}{unit}")).collect();
    if words.is_empty() { "0s".to_owned() } else { words.concat() }
}
