//! A sweep over replica counts as layers of pods, whatever draws it.

use policy_api::{Sweep, SweepPoint};

use crate::axis::Axis;

/// Where a workload's pods are at each replica count. The layers add up to the count.
#[derive(Clone, Debug, PartialEq)]
pub struct Stack {
    /// Rising.
    pub replicas: Vec<u32>,
    /// From the bottom up. A rung is always there, and another layer only if it holds a pod at some count.
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub place: Place,
    pub name: String,
    /// The least count found at which it holds a pod.
    pub from: Option<u32>,
    /// At each of the stack's counts.
    pub pods: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    ExistingNodes,
    /// From 0.
    Rung(usize),
    Undecided,
    Pending,
    Refused,
}

impl Stack {
    pub const FOOTNOTE: &str =
        "Each count is a run of its own, with all its pods pending at once and the other workloads as they are.";

    pub fn of(sweep: &Sweep) -> Self {
        let layer = |place, name: &str, pods: &dyn Fn(&SweepPoint) -> u32| Layer {
            place,
            name: name.to_owned(),
            from: sweep.points.iter().find(|point| pods(point) > 0).map(|point| point.replicas),
            pods: sweep.points.iter().map(pods).collect(),
        };
        let mut layers = vec![layer(Place::ExistingNodes, "existing nodes", &|point| point.on_existing_nodes)];
        layers.extend(sweep.rungs.iter().enumerate().map(|(index, rung)| {
            let name = format!("{}. {}", index + 1, rung.name);
            layer(Place::Rung(index), &name, &|point| point.pods.get(index).copied().unwrap_or(0))
        }));
        layers.extend([
            layer(Place::Undecided, "undecided", &|point| point.undecided),
            layer(Place::Pending, "Pending", &|point| point.pending),
            layer(Place::Refused, "refused at admission", &|point| point.refused),
        ]);
        layers.retain(|layer| layer.from.is_some() || matches!(layer.place, Place::Rung(_)));
        Self { replicas: sweep.points.iter().map(|point| point.replicas).collect(), layers }
    }

    /// The highest count.
    pub fn end(&self) -> u32 {
        self.replicas.last().copied().unwrap_or(0)
    }

    /// Ends at the highest count, with at most `most` steps.
    pub fn replica_axis(&self, most: u32) -> Axis {
        let end = f64::from(self.end().max(1));
        let mut ticks = Axis::of_values(end, most.max(1), 1.0, "").ticks;
        ticks.retain(|(at, _)| *at <= end);
        Axis { end, ticks }
    }

    /// The upper edge of each layer, on a straight line between the counts that were run.
    pub fn edges_at(&self, replicas: f64) -> Vec<f64> {
        let Some(last) = self.replicas.len().checked_sub(1) else { return vec![0.0; self.layers.len()] };
        let above = self.replicas.partition_point(|count| f64::from(*count) < replicas).min(last);
        let below = above.saturating_sub(1);
        let (low, high) = (f64::from(self.replicas[below]), f64::from(self.replicas[above]));
        let share = if high > low { ((replicas - low) / (high - low)).clamp(0.0, 1.0) } else { 0.0 };
        let heights = self.layers.iter().map(|layer| {
            let (from, to) = (f64::from(layer.pods[below]), f64::from(layer.pods[above]));
            from + (to - from) * share
        });
        heights
            .scan(0.0, |edge, height| {
                *edge += height;
                Some(*edge)
            })
            .collect()
    }
}

impl Layer {
    /// Such as `from 97 replicas`. The module finds that exactly for a rung and for Pending or refused pods.
    pub fn threshold(&self) -> Option<String> {
        let is_exact = !matches!(self.place, Place::ExistingNodes | Place::Undecided);
        let from = self.from.filter(|_| is_exact)?;
        Some(format!("from {from} replica{}", if from == 1 { "" } else { "s" }))
    }
}

#[cfg(test)]
mod tests {
    use policy_api::{SpilloverReport, SweptRung};

    use super::*;
    use crate::sweep_svg;

    fn sweep(name: &str) -> Sweep {
        let point = |replicas, pods: [u32; 2], pending| SweepPoint {
            replicas,
            pods: pods.to_vec(),
            pending,
            ..SweepPoint::default()
        };
        let rung = |name: &str| SweptRung { name: name.to_owned(), fills_from: None };
        Sweep {
            rungs: vec![rung(name), rung("c4")],
            points: vec![point(0, [0, 0], 0), point(8, [8, 0], 0), point(9, [8, 0], 1), point(19, [8, 0], 11)],
            ..Sweep::default()
        }
    }

    #[test]
    fn an_empty_layer_is_left_out_unless_it_is_a_rung() {
        let stack = Stack::of(&sweep("n4"));
        let layers: Vec<_> = stack.layers.iter().map(|layer| (layer.name.as_str(), layer.from)).collect();
        assert_eq!(layers, [("1. n4", Some(8)), ("2. c4", None), ("Pending", Some(9))]);
    }

    #[test]
    fn the_layers_add_up_to_the_count_between_runs_too() {
        let stack = Stack::of(&sweep("n4"));
        assert_eq!([4.0, 14.0].map(|count| stack.edges_at(count)), [[4.0, 4.0, 4.0], [8.0, 8.0, 14.0]]);
    }

    #[test]
    fn a_rungs_name_stays_text() {
        let report = SpilloverReport { sweep: Some(sweep("<script>\u{1b}")), ..SpilloverReport::default() };
        let svg = sweep_svg(&report).unwrap();
        assert!(svg.contains("&lt;script&gt;\\u{1b}") && !svg.contains("<script") && !svg.contains("style="), "{svg}");
    }

    #[test]
    fn a_sweep_without_points_is_still_an_image() {
        let report = SpilloverReport { sweep: Some(Sweep::default()), ..SpilloverReport::default() };
        let svg = sweep_svg(&report).unwrap();
        assert!(svg.starts_with("<svg ") && svg.ends_with("</svg>\n") && !svg.contains("NaN"), "{svg}");
    }
}
