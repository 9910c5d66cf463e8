//! The `cron` trigger: two five-field schedules, as robfig/cron reads them, in a time zone.

use time::OffsetDateTime;
use tz::TimeZone;

const ZONES: &str = include_str!("zones.txt");
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/// How far ahead robfig/cron looks.
const HORIZON: i64 = 5 * 366 * 86_400;
const NEVER: i64 = i64::MAX;

#[derive(Clone, Debug)]
pub(super) struct Interval {
    start: Schedule,
    end: Schedule,
    zone: TimeZone,
    /// When it was last asked, and the next start and end after that. Each is searched for again only once it has passed.
    asked: i64,
    next: [i64; 2],
}

impl Interval {
    pub(super) fn new(start: Schedule, end: Schedule, zone: TimeZone) -> Self {
        Self { start, end, zone, asked: i64::MAX, next: [NEVER; 2] }
    }

    /// It does while the next end comes before the next start.
    pub(super) fn contains(&mut self, now: i64) -> bool {
        for (next, schedule) in self.next.iter_mut().zip([&self.start, &self.end]) {
            if !(self.asked..*next).contains(&now) {
                *next = schedule.next(now, &self.zone).unwrap_or(NEVER);
            }
        }
        let [start, end] = self.next;
        self.asked = now;
        end <= start && end != NEVER
    }
}

/// An IANA zone under its present rule.
pub(super) fn zone(name: &str) -> Option<TimeZone> {
    let mut lines = ZONES.lines().skip(1).filter_map(|line| line.split_once(' '));
    let (rule, _) = lines.find(|(_, names)| names.split(' ').any(|known| known == name))?;
    // tz-rs takes rules such as Israel's only as the footer of a TZif file. This one has a single type and no transition.
    let block = [&b"TZif3"[..], &[0; 31], &1u32.to_be_bytes(), &4u32.to_be_bytes(), &[0; 6], b"UTC\0"].concat();
    TimeZone::from_tz_data(&[&block[..], &block, b"\n", rule.as_bytes(), b"\n"].concat()).ok()
}

/// A bit for each value of each field.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    minutes: u64,
    hours: u64,
    days: u64,
    months: u64,
    weekdays: u64,
    /// If both day fields are restricted, either may match.
    is_either_day: bool,
}

impl Schedule {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let [minutes, hours, days, months, weekdays] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_open = |field: &str| field.split(',').any(|part| matches!(part, "*" | "?" | "*/1"));
        Some(Self {
            minutes: field(minutes, 0, 59, &[])?,
            hours: field(hours, 0, 23, &[])?,
            days: field(days, 1, 31, &[])?,
            months: field(months, 1, 12, &MONTHS)?,
            weekdays: field(weekdays, 0, 6, &WEEKDAYS)?,
            is_either_day: !is_open(days) && !is_open(weekdays),
        })
    }

    /// The first match after `now`, within the horizon.
    fn next(&self, now: i64, zone: &TimeZone) -> Option<i64> {
        let has = |bits: u64, value: u8| bits >> value & 1 == 1;
        let mut time = now - now.rem_euclid(60) + 60;
        while time < now + HORIZON {
            let offset = zone.find_local_time_type(time).map_or(0, |local| local.ut_offset());
            let Ok(local) = OffsetDateTime::from_unix_timestamp(time + i64::from(offset)) else { break };
            let (day, weekday) =
                (has(self.days, local.day()), has(self.weekdays, local.weekday().number_days_from_sunday()));
            let is_day = if self.is_either_day { day || weekday } else { day && weekday };
            if !(is_day && has(self.months, local.month().into()) && has(self.hours, local.hour())) {
                time += 60 * i64::from(60 - local.minute());
            } else if has(self.minutes, local.minute()) {
                return Some(time);
            } else {
                time += 60;
            }
        }
        None
    }
}

fn field(text: &str, least: usize, most: usize, names: &[&str]) -> Option<u64> {
    let number = |text: &str| {
        let named = names.iter().position(|name| name.eq_ignore_ascii_case(text));
        named.map(|index| index + least).or_else(|| text.parse().ok())
    };
    text.split(',').try_fold(0, |bits, part| {
        let (range, step) = part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
        let (first, last) = match range.split_once('-') {
            _ if matches!(range, "*" | "?") => (least, most),
            Some((first, last)) => (number(first)?, number(last)?),
            None => (number(range)?, if step.is_some() { most } else { number(range)? }),
        };
        let step = step.map_or(Some(1), |step| step.parse().ok().filter(|step| *step > 0))?;
        (least <= first && first <= last && last <= most)
            .then(|| (first..=last).step_by(step).fold(bits, |bits, value| bits | 1 << value))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_zone_in_the_table_has_a_rule_that_can_be_read() {
        for line in super::ZONES.lines().skip(1) {
            assert!(super::zone(line.rsplit(' ').next().unwrap()).is_some(), "{line}");
        }
    }
}
