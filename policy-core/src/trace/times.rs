//! A column of times. The column as a whole settles what one cell cannot: the unit, and the order of day and month.

use std::time::Duration;

use time::{Date, Month};

use super::number::{Convention, NotANumber, Number};
use super::quoted;
use super::unit::Unit;

const DAY_MS: i64 = 86_400_000;
/// From a spreadsheet's day 0 to 1970.
const SPREADSHEET_EPOCH_DAYS: i64 = 25_569;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Clock {
    SinceStart,
    /// Hours and minutes with no date.
    TimeOfDay,
    Since1970,
}

enum Parsed {
    Known(Clock, i64),
    /// A date such as 01/02/2026, read with the day first and with the month first.
    Either(Option<i64>, Option<i64>),
}

/// `cells` are each row's line and text.
pub(super) fn read<S: AsRef<str>>(
    cells: impl Iterator<Item = (u32, S)> + Clone,
    unit: Option<Unit>,
    convention: Convention,
    notes: &mut Vec<String>,
) -> Result<(Clock, Vec<Duration>), String> {
    let is_serial = unit.is_none() && are_day_numbers(cells.clone().map(|(_, cell)| cell), convention);
    if is_serial {
        notes.push(
            "the times are read as a spreadsheet's day numbers. If they are seconds, name the column time (s).".into(),
        );
    }
    let describe = |index: usize| {
        cells
            .clone()
            .nth(index)
            .map(|(line, cell)| format!("{} in row {line}", quoted(cell.as_ref())))
            .unwrap_or_default()
    };
    let parse_row = |(line, cell): (u32, S)| {
        let cell = cell.as_ref();
        let parsed = if is_serial {
            day_number(cell, convention).ok_or(NotANumber::Malformed)
        } else {
            parse(cell, unit, convention)
        };
        parsed.map_err(|why| match why {
            _ if cell.is_empty() => format!("row {line} has no time. Fill it in, or remove the row."),
            NotANumber::Negative => format!("row {line}: the time {} is negative. Count from 0.", quoted(cell)),
            NotANumber::Ambiguous => {
                format!(
                    "row {line}: the separator in the time {} may mark thousands or decimals. Remove it.",
                    quoted(cell)
                )
            }
            NotANumber::Malformed => format!(
                "row {line}: {} is not a time. Write seconds from the start, a duration such as 5m, epoch seconds, \
                 or 2026-01-05T09:00:00Z.",
                quoted(cell)
            ),
        })
    };
    let parsed = cells.clone().map(parse_row).collect::<Result<Vec<_>, _>>()?;

    let day_first = is_day_first(&parsed, &describe)?;
    let mut column_clock = None;
    let mut times = Vec::with_capacity(parsed.len());
    for (index, time) in parsed.into_iter().enumerate() {
        let (clock, ms) = match time {
            Parsed::Known(clock, ms) => (clock, ms),
            Parsed::Either(day, month) => (Clock::Since1970, if day_first { day } else { month }.unwrap_or_default()),
        };
        if (*column_clock.get_or_insert(clock) == Clock::Since1970) != (clock == Clock::Since1970) {
            let (first, this) = (describe(0), describe(index));
            return Err(format!("{first} and {this} mix a date with a time from the start. Use one form throughout."));
        }
        times.push(Duration::from_millis(ms.unsigned_abs()));
    }
    Ok((column_clock.unwrap_or(Clock::SinceStart), times))
}

fn is_day_first(parsed: &[Parsed], describe: &dyn Fn(usize) -> String) -> Result<bool, String> {
    const FIX: &str = "Write dates as 2026-01-05.";
    let day_only = parsed.iter().position(|time| matches!(time, Parsed::Either(_, None)));
    let month_only = parsed.iter().position(|time| matches!(time, Parsed::Either(None, _)));
    if let (Some(day), Some(month)) = (day_only, month_only) {
        return Err(format!("{} has the day first, but {} the month. {FIX}", describe(day), describe(month)));
    }
    if day_only.or(month_only).is_some() {
        return Ok(day_only.is_some());
    }
    // The order does not matter if it moves every row by as much, as within one day.
    let shift = |time: &Parsed| if let Parsed::Either(Some(day), Some(month)) = time { day - month } else { 0 };
    if parsed.windows(2).all(|pair| shift(&pair[0]) == shift(&pair[1])) {
        return Ok(true);
    }
    let unclear = parsed.iter().position(|time| shift(time) != 0).unwrap_or(0);
    Err(format!("{} may have the day or the month first, and no row tells which. {FIX}", describe(unclear)))
}

/// Whether all are numbers from the years 2009 to 2064 in a spreadsheet, and lie within 400 of each other.
fn are_day_numbers<S: AsRef<str>>(mut cells: impl Iterator<Item = S>, convention: Convention) -> bool {
    let mut first = None;
    let are_near = cells.all(|cell| {
        let number = Number::parse(cell.as_ref(), convention).ok().filter(|(_, rest)| rest.is_empty());
        let days = number.and_then(|(number, _)| number.scaled(Unit::ONE, 0));
        days.is_some_and(|days| (40_000..60_000).contains(&days) && days.abs_diff(*first.get_or_insert(days)) < 400)
    });
    are_near && first.is_some()
}

fn day_number(cell: &str, convention: Convention) -> Option<Parsed> {
    let ms = Number::parse(cell, convention).ok()?.0.scaled(Unit::times(86_400), 3)?;
    Some(Parsed::Known(Clock::Since1970, (ms + 500) / 1000 * 1000 - SPREADSHEET_EPOCH_DAYS * DAY_MS))
}

fn parse(cell: &str, unit: Option<Unit>, convention: Convention) -> Result<Parsed, NotANumber> {
    if let Some(date) = compact(cell).filter(|_| unit.is_none()) {
        return Ok(date);
    }
    match Number::parse(cell, convention) {
        Ok((number, "")) => numeric(number, unit).ok_or(NotANumber::Malformed),
        number => {
            let with_unit = number.ok().and_then(|(number, rest)| number.scaled(Unit::of_time(rest)?, 3));
            let duration = || humantime::parse_duration(&cell.to_lowercase()).ok()?.as_millis().try_into().ok();
            let since_start = || with_unit.or_else(duration).map(|ms| Parsed::Known(Clock::SinceStart, ms));
            let parsed = if cell.starts_with('-') { None } else { calendar(cell).or_else(since_start) };
            parsed.ok_or(number.err().unwrap_or(NotANumber::Malformed))
        }
    }
}

/// Nobody counts a hundred million seconds from a start, so the size of a larger number tells its unit.
fn numeric(number: Number, unit: Option<Unit>) -> Option<Parsed> {
    const EPOCH_FROM_MS: i64 = 100_000_000_000;
    let in_unit = |power| number.scaled(Unit::ten_to(power), 3).filter(|ms| *ms < 100 * EPOCH_FROM_MS);
    let ms = match unit {
        Some(unit) => number.scaled(unit, 3)?,
        None => [0, -3, -6, -9].into_iter().find_map(in_unit)?,
    };
    Some(Parsed::Known(if ms < EPOCH_FROM_MS { Clock::SinceStart } else { Clock::Since1970 }, ms))
}

/// 20260105, 202601050900 and 20260105T090000Z.
fn compact(cell: &str) -> Option<Parsed> {
    let (date, rest) = cell.split_at_checked(8).filter(|(date, _)| date.starts_with("20"))?;
    let time = rest.trim_start_matches(['T', ' ']).trim_end_matches('Z');
    if !matches!(time.len(), 0 | 4 | 6) || !date.bytes().chain(time.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let time = format!("{time:0<6}");
    calendar(&format!("{}-{}-{} {}:{}:{}", &date[..4], &date[4..6], &date[6..], &time[..2], &time[2..4], &time[4..]))
}

/// A date, a time of day, or both.
fn calendar(cell: &str) -> Option<Parsed> {
    let Some(colon) = cell.find(':') else { return date(cell, 0) };
    let day = cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let rest = &cell[day.len()..];
    let (clock, suffix) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(rest.len()));
    let mut parts = clock.splitn(3, ':');
    let (mut hours, minutes) = (parts.next()?.parse::<u16>().ok()?, parts.next()?.parse::<u8>().ok()?);
    let seconds = parts.next().unwrap_or("0").replace(',', ".");
    let ms = Number::parse(&seconds, Convention::Decimal('.')).ok()?.0.scaled(Unit::ONE, 3)?;

    let suffix = suffix.to_ascii_lowercase().replace('.', "");
    let mut zone = suffix.trim();
    if let Some((half @ ("am" | "pm"), after)) = zone.split_at_checked(2) {
        hours = (1..=12).contains(&hours).then_some(hours % 12 + if half == "pm" { 12 } else { 0 })?;
        zone = after.trim();
    }
    if minutes > 59 || ms > 61_000 || (hours > 24 && !day.is_empty()) {
        return None;
    }
    let ms = ms + (i64::from(hours) * 60 + i64::from(minutes)) * 60_000;
    if day.is_empty() {
        return matches!(zone, "" | "z" | "utc").then_some(Parsed::Known(Clock::TimeOfDay, ms));
    }
    date(day.strip_suffix(['T', 't']).unwrap_or(day), ms - zone_minutes(zone)? * 60_000)
}

fn zone_minutes(zone: &str) -> Option<i64> {
    const HOURS: [(&str, i64); 9] = [
        ("cet", 1),
        ("cest", 2),
        ("est", -5),
        ("edt", -4),
        ("mst", -7),
        ("mdt", -6),
        ("pst", -8),
        ("pdt", -7),
        ("jst", 9),
    ];
    let offset = zone.trim_start_matches("utc").trim_start_matches("gmt").trim_start_matches('z');
    if offset.is_empty() {
        return Some(0);
    }
    let Some(digits) = offset.strip_prefix(['+', '-']) else {
        return HOURS.iter().find(|(name, _)| *name == zone).map(|(_, hours)| hours * 60);
    };
    let digits = digits.split(' ').next()?.replace(':', "");
    let number = i64::from(digits.parse::<u16>().ok()?);
    let minutes = if digits.len() <= 2 { number * 60 } else { number / 100 * 60 + number % 100 };
    (minutes <= 14 * 60).then_some(if offset.starts_with('-') { -minutes } else { minutes })
}

fn date(text: &str, ms_into_day: i64) -> Option<Parsed> {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    const IGNORED: [&str; 8] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun", "at"];
    let (mut numbers, mut named_month) = (Vec::new(), None);
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let starts = |name: &&str| word.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        if let Some(index) = MONTHS.iter().position(starts) {
            named_month = Some(index as u16 + 1);
        } else if !IGNORED.iter().any(starts) {
            let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
            numbers.push(digits.parse::<u16>().ok()?);
        }
    }
    let at = |year: u16, month: u16, day: u16| {
        let year = i32::from(year) + if year < 100 { 2000 } else { 0 };
        let month = Month::try_from(u8::try_from(month).ok()?).ok()?;
        let date = Date::from_calendar_date(year, month, day.try_into().ok()?).ok()?;
        Some(date.midnight().assume_utc().unix_timestamp() * 1000 + ms_into_day).filter(|ms| *ms >= 0)
    };
    let known = match (named_month, &numbers[..]) {
        (Some(month), &[year @ (1000..), day] | &[day, year]) => at(year, month, day),
        (None, &[year @ (1000..), month, day]) => at(year, month, day),
        // No country puts the month first between dots.
        (None, &[day, month, year]) if text.contains('.') => at(year, month, day),
        // 26-01-05 may also start with the year.
        (None, &[_, _, ..100]) if text.contains('-') => None,
        (None, &[first, second, year]) => {
            let (day_first, month_first) = (at(year, second, first), at(year, first, second));
            return day_first.or(month_first).map(|_| Parsed::Either(day_first, month_first));
        }
        _ => None,
    };
    known.map(|ms| Parsed::Known(Clock::Since1970, ms))
}
