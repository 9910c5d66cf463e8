//! The events of a run, with like ones that follow closely joined into one entry.

use policy_api::{EventKind, SimulatedEvent};

use super::clock::{MINUTE, Seconds};
use crate::limits;

struct Entry {
    kind: EventKind,
    time: Seconds,
    until: Seconds,
    count: u32,
    /// For scaling: the replicas before the first event and after the last.
    replicas: [i32; 2],
    /// Of the first event.
    message: String,
}

impl Entry {
    fn absorb(&mut self, later: &Self) {
        (self.until, self.replicas[1]) = (later.until, later.replicas[1]);
        self.count = self.count.saturating_add(later.count);
    }
}

/// Entries of one kind. Each kind has its own cap, so that a rare one is never crowded out.
struct Track {
    kind: EventKind,
    /// An event joins an entry that began less than this long ago. It doubles whenever the cap is reached.
    reach: Seconds,
    entries: Vec<Entry>,
}

#[derive(Default)]
pub(super) struct Log {
    tracks: Vec<Track>,
}

impl Log {
    /// `count` is how many pods it befalls. `message` is only called for a new entry.
    pub(super) fn add(&mut self, time: Seconds, kind: EventKind, count: u32, message: impl FnOnce() -> String) {
        self.push(Entry { kind, time, until: time, count, replicas: [0; 2], message: String::new() }, message);
    }

    pub(super) fn add_lasting(&mut self, [time, until]: [Seconds; 2], kind: EventKind, message: String) {
        self.push(Entry { kind, time, until, count: 1, replicas: [0; 2], message: String::new() }, || message);
    }

    /// `cause` ends the sentence.
    pub(super) fn add_scaling(&mut self, time: Seconds, replicas: [i32; 2], cause: &str) {
        let kind = if replicas[1] > replicas[0] { EventKind::ScaleUp } else { EventKind::ScaleDown };
        self.push(Entry { kind, time, until: time, count: 1, replicas, message: String::new() }, || cause.to_owned());
    }

    fn push(&mut self, entry: Entry, message: impl FnOnce() -> String) {
        let place = self.tracks.iter().position(|track| track.kind == entry.kind).unwrap_or_else(|| {
            self.tracks.push(Track { kind: entry.kind, reach: 3 * MINUTE, entries: Vec::new() });
            self.tracks.len() - 1
        });
        let Track { reach, entries, .. } = &mut self.tracks[place];
        match entries.last_mut().filter(|last| entry.time - last.time < *reach) {
            Some(last) => last.absorb(&entry),
            None => entries.push(Entry { message: message(), ..entry }),
        }
        while entries.len() > limits::SIMULATED_EVENTS_PER_KIND {
            *reach *= 2;
            entries.dedup_by(|later, earlier| {
                let is_close = later.time - earlier.time < *reach;
                if is_close {
                    earlier.absorb(later);
                }
                is_close
            });
        }
    }

    pub(super) fn finish(self) -> Vec<SimulatedEvent> {
        let mut entries: Vec<_> = self.tracks.into_iter().flat_map(|track| track.entries).collect();
        entries.sort_by_key(|entry| entry.time);
        let event = |Entry { kind, time, until, count, replicas: [from, to], message }| {
            let way = if kind == EventKind::ScaleUp { "up" } else { "down" };
            let message = match kind {
                EventKind::ScaleUp | EventKind::ScaleDown if count == 1 => {
                    format!("Scaled {way} from {from} to {to}{message}.")
                }
                EventKind::ScaleUp | EventKind::ScaleDown => {
                    format!("Scaled {way} {count} times, first from {from}{message} and last to {to}.")
                }
                _ => message,
            };
            SimulatedEvent { time: time as u32, until: until as u32, count, kind, message }
        };
        entries.into_iter().map(event).collect()
    }
}
