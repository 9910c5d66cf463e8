//! kube-controller-manager's `--horizontal-pod-autoscaler-…` flags.

use policy_api::Unanswerable;

use crate::model::{Cluster, parse_duration};

/// Durations are seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Settings {
    pub(crate) sync_period: i64,
    pub(crate) tolerance: f64,
    pub(super) downscale_stabilization: i64,
    pub(super) cpu_initialization_period: i64,
    pub(super) initial_readiness_delay: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sync_period: 15,
            tolerance: 0.1,
            downscale_stabilization: 300,
            cpu_initialization_period: 300,
            initial_readiness_delay: 30,
        }
    }
}

const PREFIX: &str = "horizontal-pod-autoscaler-";
const FLAGS: [&str; 5] =
    ["sync-period", "tolerance", "downscale-stabilization", "cpu-initialization-period", "initial-readiness-delay"];

impl Settings {
    /// From the Scenario's `controllerFlags` and then the request's. The dashes and the common prefix are optional.
    pub(crate) fn of(cluster: &Cluster) -> Result<Self, Unanswerable> {
        let mut settings = Self::default();
        for flag in &cluster.scenario.controller_flags {
            settings.set(flag).map_err(|error| Unanswerable {
                message: format!("controller flag {flag:?}: {}", error.message),
                ..error
            })?;
        }
        Ok(settings)
    }

    fn set(&mut self, flag: &str) -> Result<(), Unanswerable> {
        let (name, value) = flag.split_once('=').ok_or_else(|| Unanswerable::new("it is not NAME=VALUE"))?;
        let seconds = || {
            let seconds = u32::try_from(parse_duration(value)?.as_secs());
            seconds.map(i64::from).map_err(|_| Unanswerable::new("the duration is too long"))
        };
        match name.trim_start_matches('-').trim_start_matches(PREFIX) {
            "sync-period" if seconds()? == 0 => return Err(Unanswerable::new("the period must be at least 1s")),
            "sync-period" => self.sync_period = seconds()?,
            "tolerance" => {
                let tolerance = value.parse().ok().filter(|tolerance: &f64| tolerance.is_finite() && *tolerance >= 0.0);
                self.tolerance = tolerance.ok_or_else(|| Unanswerable::new("it takes a fraction such as 0.1"))?;
            }
            "downscale-stabilization" => self.downscale_stabilization = seconds()?,
            "cpu-initialization-period" => self.cpu_initialization_period = seconds()?,
            "initial-readiness-delay" => self.initial_readiness_delay = seconds()?,
            _ => {
                let choices = FLAGS.map(|name| format!("--{PREFIX}{name}"));
                return Err(Unanswerable::new("podfit does not know it").with_choices(choices));
            }
        }
        Ok(())
    }
}
