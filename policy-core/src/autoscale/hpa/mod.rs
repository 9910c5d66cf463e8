//! The HorizontalPodAutoscaler: the API server's defaults and validation, and `pkg/controller/podautoscaler`.
//!
//! Times are seconds, and every quantity is in thousandths. The float arithmetic is upstream's, in upstream's order: exact
//! arithmetic gives other replica counts.

mod calculator;
mod conditions;
mod controller;
mod defaults;
mod history;
mod limits;
mod selection;
mod settings;
mod source;
mod stored;
mod validation;

pub(crate) use calculator::{Decision, Reading, Target, Tolerances};
pub(crate) use conditions::{AbleToScale, Conditions, Failure, ScalingActive, ScalingLimited};
pub(crate) use controller::{Controller, Scale, Sync};
pub(crate) use defaults::defaulted;
pub(crate) use limits::Rate;
pub(crate) use selection::{Selection, open_selector, pod_labels, selector_faults, selector_in_use, share_pods};
pub(crate) use settings::Settings;
pub(crate) use source::{MetricSource, Phase, PodGroup, Readiness, Sample, pod_request};
pub(crate) use stored::{is_running_and_ready, why_no_scale};
pub(crate) use validation::{faults, refusals};
