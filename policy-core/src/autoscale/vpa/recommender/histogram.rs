//! The exponential histogram whose samples lose half their weight each half-life (`recommender/util`).

use std::sync::LazyLock;

use crate::autoscale::vpa::Resource;
use crate::autoscale::vpa::amounts::amount;

const BUCKETS: usize = 176;
const LAST: usize = BUCKETS - 1;
const RATIO: f64 = 1.05;
/// A bucket below this is empty.
const EPSILON: f64 = 1e-4;
const MAX_DECAY_EXPONENT: i64 = 100;
/// Go rounds times from the year 1.
const YEAR_ONE: i64 = -62_135_596_800;

static CPU: LazyLock<Scale> = LazyLock::new(|| Scale::new(0.01, 1000.0));
static MEMORY: LazyLock<Scale> = LazyLock::new(|| Scale::new(1e7, 1.0));

/// Upstream's bucket formulas, tabulated over whole amounts.
#[derive(Debug)]
struct Scale {
    /// The least amount that falls in each bucket.
    floors: [i64; BUCKETS],
    /// What a percentile that falls in each bucket comes to.
    ends: [i64; BUCKETS],
}

impl Scale {
    /// `first` is the first bucket's size in cores or bytes, and `per_unit` the amount in one of those.
    fn new(first: f64, per_unit: f64) -> Self {
        let start = |bucket: usize| amount(first * (power(RATIO, bucket) - 1.0) / (RATIO - 1.0) * per_unit);
        let find = |amount: i64| match amount as f64 / per_unit {
            value if value < first => 0,
            value => (libm::log(value * (RATIO - 1.0) / first + 1.0) / libm::log(RATIO)) as usize,
        };
        // Rounding puts the two formulas apart by far less than a whole amount.
        let floor = |bucket| ((start(bucket) - 2).max(0)..).find(|amount| find(*amount) >= bucket).unwrap_or(0);
        Self { floors: std::array::from_fn(floor), ends: std::array::from_fn(|bucket| start((bucket + 1).min(LAST))) }
    }
}

/// Square-and-multiply, as Go's `Pow` does it. A correctly rounded power gives other bucket ends.
fn power(mut base: f64, mut exponent: usize) -> f64 {
    let mut product = 1.0;
    while exponent > 0 {
        product *= if exponent % 2 == 1 { base } else { 1.0 };
        (base, exponent) = (base * base, exponent / 2);
    }
    product
}

#[derive(Clone, Debug)]
pub(super) struct Histogram {
    scale: &'static Scale,
    weights: [f64; BUCKETS],
    total: f64,
    /// The lowest and highest buckets that are not empty.
    min: usize,
    max: usize,
    half_life: i64,
    reference: i64,
    /// The last time that was weighed, with its factor; and the last bucket that was found.
    decay: (i64, f64),
    recent: usize,
}

impl Histogram {
    pub(super) fn new(resource: Resource, half_life: i64) -> Self {
        Self {
            scale: if resource == Resource::Cpu { &CPU } else { &MEMORY },
            weights: [0.0; BUCKETS],
            total: 0.0,
            min: LAST,
            max: 0,
            half_life,
            reference: YEAR_ONE,
            decay: (YEAR_ONE, 1.0),
            recent: 0,
        }
    }

    pub(super) fn add(&mut self, value: i64, weight: f64, time: i64) {
        let (bucket, weight) = (self.bucket(value), weight * self.decay_factor(time));
        self.weights[bucket] += weight;
        self.total += weight;
        if self.weights[bucket] >= EPSILON {
            (self.min, self.max) = (self.min.min(bucket), self.max.max(bucket));
        }
    }

    pub(super) fn subtract(&mut self, value: i64, weight: f64, time: i64) {
        let (bucket, weight) = (self.bucket(value), weight * self.decay_factor(time));
        let less = |from: f64| if from - weight < EPSILON { 0.0 } else { from - weight };
        (self.weights[bucket], self.total) = (less(self.weights[bucket]), less(self.total));
        self.narrow();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.weights[self.min] < EPSILON
    }

    /// The end of the bucket that each falls in. One walk serves all three, where they ascend.
    pub(super) fn percentiles(&self, percentiles: [f64; 3]) -> [i64; 3] {
        if self.is_empty() {
            return [0; 3];
        }
        let (mut bucket, mut sum, mut last) = (self.min, self.weights[self.min], 0.0);
        percentiles.map(|percentile| {
            if percentile < last {
                (bucket, sum) = (self.min, self.weights[self.min]);
            }
            let threshold = percentile * self.total;
            while sum < threshold && bucket < self.max {
                bucket += 1;
                sum += self.weights[bucket];
            }
            last = percentile;
            self.scale.ends[bucket]
        })
    }

    fn bucket(&mut self, value: i64) -> usize {
        let floors = &self.scale.floors;
        if value < floors[self.recent] || floors.get(self.recent + 1).is_some_and(|next| value >= *next) {
            self.recent = floors.partition_point(|floor| *floor <= value).saturating_sub(1);
        }
        self.recent
    }

    fn decay_factor(&mut self, time: i64) -> f64 {
        if time != self.decay.0 {
            if time > self.reference + self.half_life * MAX_DECAY_EXPONENT {
                self.shift_reference(time);
            }
            self.decay = (time, libm::exp2((time - self.reference) as f64 / self.half_life as f64));
        }
        self.decay.1
    }

    #[cold]
    fn shift_reference(&mut self, time: i64) {
        let past = (time - YEAR_ONE).rem_euclid(self.half_life);
        let reference = time - past + if past * 2 < self.half_life { 0 } else { self.half_life };
        let factor = libm::exp2(((self.reference - reference) / self.half_life) as f64);
        self.weights.iter_mut().for_each(|weight| *weight *= factor);
        self.total *= factor;
        self.reference = reference;
        self.narrow();
    }

    /// `updateMinAndMaxBucket`, after weights have only fallen.
    fn narrow(&mut self) {
        let mut filled = (self.min..=self.max).filter(|bucket| self.weights[*bucket] >= EPSILON);
        (self.min, self.max) = filled.next().map_or((LAST, 0), |min| (min, filled.next_back().unwrap_or(min)));
    }
}
