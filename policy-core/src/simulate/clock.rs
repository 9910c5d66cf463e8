//! Simulated time, and how a sentence says it.

use policy_api::Unanswerable;

use crate::model::parse_duration;

/// From the start of the run.
pub(super) type Seconds = i64;

pub(super) const MINUTE: Seconds = 60;
pub(super) const HOUR: Seconds = 60 * MINUTE;
pub(super) const DAY: Seconds = 24 * HOUR;

/// `field` names the value in an error.
pub(super) fn parse(text: &str, field: &str) -> Result<Seconds, Unanswerable> {
    const LONGEST: u64 = 3650 * DAY as u64;
    let seconds =
        parse_duration(text.trim()).map_err(|error| Unanswerable::new(format!("{field}: {error}")))?.as_secs();
    if seconds > LONGEST {
        return Err(Unanswerable::new(format!("{field}: {text:?} is more than ten years")));
    }
    Ok(seconds as Seconds)
}

/// Its two largest units, as in `1d12h` or `30s`.
pub(super) fn span(length: Seconds) -> String {
    let parts =
        [(length / DAY, 'd'), (length % DAY / HOUR, 'h'), (length % HOUR / MINUTE, 'm'), (length % MINUTE, 's')];
    let shown = parts.into_iter().skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0);
    let text: String = shown.map(|(count, unit)| format!("{count}{unit}")).collect();
    if text.is_empty() { "0s".to_owned() } else { text }
}

/// `on day 9`, or within the first day `after 2h10m`.
pub(super) fn when(time: Seconds) -> String {
    match time {
        ..=0 => "from the start".to_owned(),
        1..DAY => format!("after {}", span(time)),
        _ => format!("on day {}", time / DAY + 1),
    }
}
