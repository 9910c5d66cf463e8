//! The cgroup values of a size (`cm/helpers_linux.go`), and the order in which a resize writes them
//! (`doPodResizeAction`).

use policy_api::CgroupWrite;

use super::managers::has_no_cfs_quota;
use super::restarts::{self, Effect, Pair};
use crate::admission::{Cause, totals};
use crate::model::{CPU, ContainerRef, Gate, MEMORY, Machine, Pod, PodSpec, Quantity};

/// The limit of the pod's own cgroup: the pod level's, or the containers' total if every one has a limit.
pub(crate) fn pod_limit(spec: &PodSpec, resource: &str) -> Option<Quantity> {
    totals::is_limited(spec, resource).then(|| totals::effective(spec).limits.positive(resource)).flatten()
}

/// The runtime is told of any change to the pod's cgroup. One that has no such call is ignored; from 1.37 any other
/// error fails the resize.
pub(crate) fn sandbox_failure(pod: &Pod, actual: &PodSpec, desired: &PodSpec, machine: &Machine<'_>) -> Option<Cause> {
    let fails =
        machine.release.is_at_least(37) && machine.stated(|stated| stated.sandbox_update.as_deref()) == Some("Error");
    (fails && writes(pod, actual, desired, machine).iter().any(|write| write.container.is_none())).then(|| {
        Cause::default()
            .bound_by(format!("the runtime of {}", machine.describe()))
            .why("The container runtime fails UpdatePodSandboxResources.")
            .fix("Read the runtime's log; one of its NRI plugins may be refusing.")
    })
}

/// Memory goes before CPU. Within each, the pod's cgroup grows first and shrinks last, so that it always holds its
/// containers.
pub(crate) fn writes(pod: &Pod, actual: &PodSpec, desired: &PodSpec, machine: &Machine<'_>) -> Vec<CgroupWrite> {
    let mut writer = Writer { machine, writes: Vec::new() };
    let pairs: Vec<_> = restarts::pairs(actual, desired).map(|pair| (pair, pair.effect(pod))).collect();
    let with_effect = |wanted: Effect| pairs.iter().filter(move |(_, effect)| *effect == wanted).map(|(pair, _)| *pair);
    let sizes = [actual, desired];

    writer.volumes(sizes, false);
    for resource in [MEMORY, CPU] {
        let limits = sizes.map(|spec| pod_limit(spec, resource));
        let requests = sizes.map(|spec| totals::effective(spec).requests.positive(resource));
        let (limit_grows, request_grows) = (limit_grows(limits), requests[1] > requests[0]);
        let holders = sizes.map(|spec| (spec, None));

        if limit_grows {
            writer.limit(holders, resource, limits);
        }
        if request_grows && resource == CPU {
            writer.weight(None, requests);
        }
        let (growing, shrinking): (Vec<_>, Vec<_>) = with_effect(Effect::Live).partition(|pair| grows(*pair, resource));
        shrinking.into_iter().rev().chain(growing).for_each(|pair| writer.container(pair, resource));
        if !request_grows && resource == CPU {
            writer.weight(None, requests);
        }
        if !limit_grows {
            writer.limit(holders, resource, limits);
        }
        if resource == MEMORY {
            writer.volumes(sizes, true);
        }
    }
    let live = writer.writes.len();
    with_effect(Effect::Restarts)
        .for_each(|pair| [MEMORY, CPU].into_iter().for_each(|resource| writer.container(pair, resource)));
    writer.writes[live..].iter_mut().for_each(|write| write.at_restart = true);
    writer.writes
}

/// No limit is the largest.
fn limit_grows([before, after]: [Option<Quantity>; 2]) -> bool {
    before.is_some_and(|before| after.is_none_or(|after| after > before))
}

fn grows(pair: Pair<'_>, resource: &str) -> bool {
    let (limits, requests) = (pair.limits(resource), pair.requests(resource));
    if limits[0] == limits[1] { requests[1] > requests[0] } else { limit_grows(limits) }
}

struct Writer<'a> {
    machine: &'a Machine<'a>,
    writes: Vec<CgroupWrite>,
}

impl Writer<'_> {
    fn write(&mut self, container: Option<ContainerRef<'_>>, file: &str, [before, after]: [String; 2], note: String) {
        if before != after {
            let container = container.map(|container| container.name.to_string());
            self.writes.push(CgroupWrite { container, file: file.to_owned(), before, after, at_restart: false, note });
        }
    }

    fn container(&mut self, pair: Pair<'_>, resource: &str) {
        let (limits, requests) = (pair.limits(resource), pair.requests(resource));
        self.limit([pair.before, pair.after].map(|(spec, container)| (spec, Some(container))), resource, limits);
        if resource == CPU {
            self.weight(Some(pair.after.1), [0, 1].map(|side| requests[side].or(limits[side])));
        } else {
            self.memory_high(pair.after.1, requests, limits);
        }
    }

    fn limit(
        &mut self,
        holders: [(&PodSpec, Option<ContainerRef<'_>>); 2],
        resource: &str,
        limits: [Option<Quantity>; 2],
    ) {
        let (is_v1, container) = (self.machine.has_cgroup_v1(), holders[1].1);
        let shown =
            |value: Option<i64>| value.map_or(if is_v1 { "-1" } else { "max" }.to_owned(), |value| value.to_string());
        let note = limits[1].map(|limit| limit.readable(resource).to_string()).unwrap_or_default();
        if resource == MEMORY {
            let file = if is_v1 { "memory.limit_in_bytes" } else { "memory.max" };
            return self.write(container, file, limits.map(|limit| shown(limit.map(Quantity::value))), note);
        }
        let kubelet = self.machine.kubelet;
        let period = kubelet.and_then(|kubelet| kubelet.cfs_period_micros).unwrap_or(100_000);
        let values = [0, 1].map(|side| {
            let (spec, container) = holders[side];
            let is_enforced = !has_no_cfs_quota(spec, container.map(|it| it.container), self.machine);
            // systemd takes a quota in whole hundredths of a core.
            let step = if kubelet.is_some_and(|kubelet| kubelet.has_systemd_driver) { 10 } else { 1 };
            let milli = limits[side]
                .filter(|_| is_enforced)
                .map(|limit| limit.milli_value().saturating_add(step - 1) / step * step);
            let quota = shown(milli.map(|milli| (milli.saturating_mul(period) / 1000).max(1000)));
            if is_v1 { quota } else { format!("{quota} {period}") }
        });
        self.write(container, if is_v1 { "cpu.cfs_quota_us" } else { "cpu.max" }, values, note);
    }

    fn weight(&mut self, container: Option<ContainerRef<'_>>, requests: [Option<Quantity>; 2]) {
        let shares = requests
            .map(|request| (request.unwrap_or_default().milli_value().saturating_mul(1024) / 1000).clamp(2, 262_144));
        let (file, values, note) = match container {
            _ if self.machine.has_cgroup_v1() => ("cpu.shares", shares, String::new()),
            None => ("cpu.weight", shares.map(linear_weight), format!("{} shares", shares[1])),
            Some(_) => (
                "cpu.weight",
                shares.map(quadratic_weight),
                format!("{} shares; {} before runc 1.3.2 and crun 1.23", shares[1], linear_weight(shares[1])),
            ),
        };
        self.write(container, file, values.map(|value| value.to_string()), note);
    }

    fn memory_high(
        &mut self,
        container: ContainerRef<'_>,
        requests: [Option<Quantity>; 2],
        limits: [Option<Quantity>; 2],
    ) {
        const PAGE: f64 = 4096.0;
        let machine = self.machine;
        let factor = machine.kubelet.and_then(|kubelet| kubelet.memory_throttling_factor);
        let Some(factor) = factor.filter(|_| machine.release.has(Gate::MemoryQoS) && !machine.has_cgroup_v1()) else {
            return;
        };
        let values = [0, 1].map(|side| {
            let request = requests[side].unwrap_or_default().value() as f64;
            let ceiling = limits[side]
                .or(machine.allocatable(MEMORY))
                .map(|ceiling| ceiling.value() as f64)
                .filter(|ceiling| *ceiling > request);
            ceiling.map_or("max".to_owned(), |ceiling| {
                (((request + factor * (ceiling - request)) / PAGE).floor() * PAGE).to_string()
            })
        });
        self.write(Some(container), "memory.high", values, String::new());
    }

    fn volumes(&mut self, [actual, desired]: [&PodSpec; 2], growing: bool) {
        for (before, after) in actual
            .volumes
            .iter()
            .zip(&desired.volumes)
            .filter(|(before, after)| (after.size_limit > before.size_limit) == growing)
        {
            let sizes = [before, after]
                .map(|volume| volume.size_limit.as_ref().map(|limit| limit.value().to_string()).unwrap_or_default());
            self.write(None, &format!("size of volume {}", after.name), sizes, String::new());
        }
    }
}

fn linear_weight(shares: i64) -> i64 {
    1 + (shares - 2) * 9999 / 262_142
}

/// opencontainers/cgroups' conversion, under which one core has the default weight of 100.
fn quadratic_weight(shares: i64) -> i64 {
    let log = (shares as f64).log2();
    (10f64.powf((log * log + 125.0 * log) / 612.0 - 7.0 / 34.0).ceil() as i64).clamp(1, 10_000)
}
