//! A new pod, through every step before quota.

use std::rc::Rc;

use super::{Judged, Refusal, Server, Step, classes, defaults, injection, limit_range, validation};
use crate::model::{Assumptions, Pod};

pub(crate) fn create(typed: &Pod, server: Server<'_>, assumptions: &mut Assumptions) -> Judged {
    let (cluster, release) = (server.cluster, server.cluster.release);
    let mut spec = (*typed.spec).clone();
    let mut log = Vec::new();

    // The built-in plugins run again after a webhook, so its containers get their defaults too.
    injection::inject(&mut spec, typed, server);
    defaults::on_decode(&mut spec, release, &mut log);
    limit_range::fill(&mut spec, server.limit_ranges, &mut log);
    let priority = classes::set_priority(&mut spec, cluster, assumptions);
    let overhead = classes::set_overhead(&mut spec, cluster, assumptions);
    defaults::drop_disabled_fields(&mut spec, release);
    defaults::on_store(&mut spec, release, &mut log);

    let verdict = priority
        .and(overhead)
        .and_then(|()| Refusal::unless_empty(Step::Validation, validation::new_pod(&spec, release)))
        .and_then(|()| limit_range::check(&spec, server.limit_ranges))
        .and_then(|()| classes::check_overhead(&spec, cluster));
    let refusal = verdict.err().map(|refusal| refusal.blame_defaults(&log));
    let spec = if spec == *typed.spec { Rc::clone(&typed.spec) } else { Rc::new(spec) };
    Judged { pod: Pod { spec, ..typed.clone() }, defaults: log, refusal }
}
