//! One container's recommendation, with its working.

use policy_api::{ObjectName, Recommendation, RecommendationStep};

use crate::autoscale::vpa::{Amounts, Config, Estimate, Recommender, Resource};
use crate::prose::counted;

type Values = fn(&Estimate) -> [i64; 3];

pub(super) fn describe(
    config: &Config,
    recommender: &mut Recommender,
    index: usize,
    workload: ObjectName,
) -> Recommendation {
    let estimates: Vec<_> =
        Resource::BOTH.into_iter().filter_map(|it| Some((it, recommender.estimate(index, it)?))).collect();
    let (flags, recommended) = (&config.flags, recommender.recommendation()[index]);
    let confidence = estimates.first().map_or(0.0, |(_, estimate)| estimate.confidence);
    let percentiles = estimates.iter().map(|(resource, _)| {
        let [lower, target, upper] = flags.estimator(*resource).percentiles.map(percent);
        let of = match resource {
            Resource::Cpu => counted(recommender.cpu_samples(index), "CPU sample"),
            Resource::Memory => "the pods' memory peaks, OOM kills included".to_owned(),
        };
        format!("p{lower}, p{target} and p{upper} of {of}")
    });
    let percentiles = format!("{}; each at its bucket's end", percentiles.collect::<Vec<_>>().join("; "));

    let stages: [(&str, String, Values); 6] = [
        ("percentiles", percentiles, |it| it.percentiles),
        ("margin", format!("plus {}%", percent(flags.margin)), |it| it.with_margin),
        ("confidence", format!("{confidence:.3}, so the bounds widen"), |it| it.with_confidence),
        ("floor", "raised to its share of the pod's minimum".to_owned(), |it| it.floored),
        ("rounding", "rounded up as the flags ask".to_owned(), |it| it.rounded),
        ("policy", "held within minAllowed and maxAllowed".to_owned(), |it| it.capped),
    ];
    let mut before = Vec::new();
    let steps = stages.into_iter().filter_map(|(name, detail, values)| {
        let after: Vec<_> = estimates.iter().map(|(resource, estimate)| (*resource, values(estimate))).collect();
        let column = |column: usize| {
            after
                .iter()
                .map(|(it, values)| (it.name(), it.quantity(values[column]).readable(it.name()).to_string()))
                .collect()
        };
        let step = RecommendationStep {
            name: name.to_owned(),
            detail,
            lower_bound: column(0),
            target: column(1),
            upper_bound: column(2),
        };
        (std::mem::replace(&mut before, after) != before).then_some(step)
    });

    let exact =
        |amounts: Amounts| estimates.iter().map(|(it, _)| (it.name(), it.quantity(amounts[*it]).to_string())).collect();
    Recommendation {
        name: config.containers[index].name.to_string(),
        workload,
        target: exact(recommended.target),
        lower_bound: exact(recommended.lower_bound),
        upper_bound: exact(recommended.upper_bound),
        uncapped_target: exact(recommended.uncapped_target),
        confidence,
        steps: steps.collect(),
    }
}

fn percent(fraction: f64) -> f64 {
    (fraction * 10_000.0).round() / 100.0
}
