//! A value over time: a shape with seeded noise, or points that each hold until the next.

use std::f64::consts::TAU;

use policy_api::{Shape, Unanswerable};

use super::clock::{self, DAY, HOUR, MINUTE, Seconds, span};
use crate::model::{Quantity, StatedCurve};
use crate::prose::clipped;

/// Noise takes a new value this often, and moves in a straight line between.
const NOISE_PERIOD: Seconds = 5 * MINUTE;
/// How much of a weekday's rise the last two days of a week have.
const WEEKEND: f64 = 0.3;
/// Keeps every product of a value, a count of pods and a percentage within an i64.
pub(super) const LARGEST: f64 = 1e15;

/// Values are in thousandths.
#[derive(Clone, Debug)]
pub(super) enum Curve {
    Shaped(Shaped),
    /// In order of time, and never empty. The first also holds before its time.
    Held(Vec<(Seconds, f64)>),
}

#[derive(Clone, Debug)]
pub(super) struct Shaped {
    shape: Shape,
    base: f64,
    peak: f64,
    at: Seconds,
    length: Seconds,
    every: Option<Seconds>,
    noise: f64,
    seed: u64,
}

/// What a shape takes for the fields that it leaves out.
#[derive(Clone, Copy)]
pub(super) struct Suited {
    /// A value that the workload handles comfortably.
    pub(super) usual: f64,
    pub(super) duration: Seconds,
    pub(super) seed: u64,
}

/// A quantity that is not negative, in thousandths.
pub(super) fn amount(text: &str, field: &str) -> Result<f64, Unanswerable> {
    let fault = |what: &str| Unanswerable::new(format!("{field}: {:?} is {what}", clipped(text)));
    match text.trim().parse::<Quantity>() {
        Err(_) => Err(fault("not a quantity such as 500m, 2 or 512Mi")),
        Ok(quantity) if quantity.is_negative() => Err(fault("negative")),
        Ok(quantity) if quantity.milli_value() as f64 > LARGEST => Err(fault("too large")),
        Ok(quantity) => Ok(quantity.milli_value() as f64),
    }
}

/// Thousandths as a plain number.
pub(super) fn number(thousandths: f64) -> String {
    let digits = if thousandths >= 1000.0 { 10.0 } else { 1.0 };
    ((thousandths / digits).round() * digits / 1000.0).to_string()
}

impl Curve {
    pub(super) fn new(stated: &StatedCurve, field: &str, suited: Suited) -> Result<Self, Unanswerable> {
        if !stated.points.is_empty() {
            return Self::through(&stated.points, field);
        }
        let value = |text: &Option<String>, key| text.as_ref().map(|text| amount(text, &format!("{field}.{key}")));
        let time = |text: &Option<String>, key| text.as_ref().map(|text| clock::parse(text, &format!("{field}.{key}")));
        let shape = match &stated.shape {
            None if stated.peak.is_some() => Shape::Daily,
            None => Shape::Steady,
            Some(name) => Shape::ALL.into_iter().find(|shape| shape.name() == name).ok_or_else(|| {
                Unanswerable::new(format!("{field}.shape: there is no shape {:?}", clipped(name)))
                    .with_choices(Shape::ALL.map(Shape::name))
            })?,
        };
        let noise = stated.noise.as_ref().map_or(Ok(0.0), |text| {
            let noise = text.parse().ok().filter(|noise| (0.0..=1.0).contains(noise));
            noise.ok_or_else(|| Unanswerable::new(format!("{field}.noise: {:?} is not from 0 to 1", clipped(text))))
        })?;
        let is_cycle = matches!(shape, Shape::Daily | Shape::Weekly);
        let (usual_base, rise) = if is_cycle { (suited.usual / 2.0, 3.0) } else { (suited.usual, 2.0) };
        let peak = value(&stated.peak, "peak").transpose()?;
        let base = value(&stated.base, "base").transpose()?.or(peak.map(|peak| peak / rise)).unwrap_or(usual_base);
        let every = time(&stated.every, "every").transpose()?.filter(|every| *every > 0);
        let (usual_at, usual_length) = match shape {
            Shape::Daily | Shape::Weekly => (14 * HOUR, 0),
            Shape::Spike => {
                let room = every.unwrap_or(suited.duration);
                (room / 4, (room / 4).min(15 * MINUTE))
            }
            _ => (suited.duration / 4, suited.duration / 2),
        };
        Ok(Self::Shaped(Shaped {
            shape,
            base,
            peak: peak.unwrap_or(if base > 0.0 { base * rise } else { suited.usual }),
            at: time(&stated.at, "at").transpose()?.unwrap_or(usual_at),
            length: time(&stated.length, "length").transpose()?.unwrap_or(usual_length),
            every,
            noise,
            seed: suited.seed,
        }))
    }

    fn through(stated: &[[Option<String>; 2]], field: &str) -> Result<Self, Unanswerable> {
        let point = |(index, [at, value]): (usize, &[Option<String>; 2])| {
            let field = format!("{field}.points[{index}]");
            let missing = || Unanswerable::new(format!("{field} needs both `at` and `value`"));
            let (at, value) = at.as_ref().zip(value.as_ref()).ok_or_else(missing)?;
            Ok((clock::parse(at, &field)?, amount(value, &field)?))
        };
        let mut points = stated.iter().enumerate().map(point).collect::<Result<Vec<_>, Unanswerable>>()?;
        points.sort_by_key(|(time, _)| *time);
        Ok(Self::Held(points))
    }

    pub(super) fn at(&self, time: Seconds) -> f64 {
        match self {
            Self::Shaped(shaped) if shaped.noise == 0.0 => shaped.plain(time),
            Self::Shaped(shaped) => shaped.plain(time) * (1.0 + shaped.noise * shaped.stray(time)),
            Self::Held(points) => points[points.partition_point(|(start, _)| *start <= time).saturating_sub(1)].1,
        }
    }

    /// Whether the last day or week asks for what the first did.
    pub(super) fn repeats(&self) -> bool {
        match self {
            Self::Shaped(Shaped { shape: Shape::Spike, every, .. }) => every.is_some(),
            Self::Shaped(shaped) => matches!(shaped.shape, Shape::Steady | Shape::Daily | Shape::Weekly),
            Self::Held(points) => points.iter().all(|(_, value)| *value == points[0].1),
        }
    }

    /// `unit` follows the last figure.
    pub(super) fn describe(&self, unit: &str) -> String {
        let shaped = match self {
            Self::Shaped(shaped) => shaped,
            Self::Held(points) => {
                let values = || points.iter().map(|(_, value)| *value);
                let [low, high] = [values().fold(f64::MAX, f64::min), values().fold(0.0, f64::max)].map(number);
                return format!(
                    "a trace of {}, from {low} to {high}{unit}",
                    crate::prose::counted(points.len(), "row")
                );
            }
        };
        let (base, peak, at, length) = (number(shaped.base), number(shaped.peak), span(shaped.at), span(shaped.length));
        let plain = match (shaped.shape, shaped.every.map(span)) {
            (Shape::Steady, _) => format!("a steady {base}{unit}"),
            (Shape::Step, _) => format!("a step from {base} to {peak}{unit} after {at}"),
            (Shape::Ramp, _) => format!("a ramp from {base} to {peak}{unit} that begins after {at} and takes {length}"),
            (Shape::Spike, None) => format!("a spike from {base} to {peak}{unit} for {length}, after {at}"),
            (Shape::Spike, Some(every)) => format!("a spike from {base} to {peak}{unit} for {length}, every {every}"),
            (Shape::Daily, _) => format!("a daily cycle from {base} to {peak}{unit}"),
            (Shape::Weekly, _) => format!("a daily cycle from {base} to {peak}{unit} with quiet weekends"),
        };
        if shaped.noise > 0.0 { format!("{plain}, with {}% noise", number(shaped.noise * 1e5)) } else { plain }
    }
}

impl Shaped {
    fn plain(&self, time: Seconds) -> f64 {
        let since = time - self.at;
        let cycle = || 0.5 + 0.5 * libm::cos(TAU * since.rem_euclid(DAY) as f64 / DAY as f64);
        let height = match self.shape {
            Shape::Daily => cycle(),
            // A day runs from trough to trough, so that the weekend begins without a jump.
            Shape::Weekly if (since + DAY / 2).div_euclid(DAY).rem_euclid(7) >= 5 && time >= DAY => cycle() * WEEKEND,
            Shape::Weekly => cycle(),
            Shape::Steady => 0.0,
            _ if since < 0 => 0.0,
            Shape::Step => 1.0,
            Shape::Ramp => (since as f64 / self.length.max(1) as f64).min(1.0),
            Shape::Spike => f64::from(self.every.map_or(since, |every| since % every) < self.length),
        };
        self.base + (self.peak - self.base) * height
    }

    /// From -1 to 1. It depends on the time alone, so every run meets the same load.
    fn stray(&self, time: Seconds) -> f64 {
        let knot = |index: Seconds| {
            // SplitMix64's finaliser.
            let mut bits =
                self.seed.wrapping_mul(0xd134_2543_de82_ef95) ^ (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            f64::from(((bits ^ (bits >> 31)) >> 32) as u32) / f64::from(1_u32 << 31) - 1.0
        };
        let (index, along) = (time / NOISE_PERIOD, (time % NOISE_PERIOD) as f64 / NOISE_PERIOD as f64);
        knot(index) * (1.0 - along) + knot(index + 1) * along
    }
}
