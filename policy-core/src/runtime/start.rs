//! What a process finds when it starts.

use crate::model::{CPU, Container, Downward, Knob, PodSpec, Process, Quantity, Section, Setting, Value};

#[derive(Clone, Copy)]
pub(super) struct Start<'a> {
    pub(super) spec: &'a PodSpec,
    pub(super) container: &'a Container,
    pub(super) process: &'a Process,
}

impl<'a> Start<'a> {
    /// Nothing for a container without a hint.
    pub(super) fn of(spec: &'a PodSpec, container: &'a Container) -> Option<Self> {
        Some(Self { spec, container, process: container.process.as_deref()? })
    }

    pub(super) fn limit(self, resource: &str) -> Option<Quantity> {
        self.spec.effective_limit(self.container, resource)
    }

    pub(super) fn request(self, resource: &str) -> Option<Quantity> {
        self.container.resources.requests.positive(resource)
    }

    /// `ExtractContainerResourceValue`. Nothing for an unset limit, which reads as the node's allocatable.
    pub(super) fn variable(self, variable: &Downward) -> Option<u64> {
        let container = match &variable.container {
            Some(name) => self.spec.container(name)?.container,
            None => self.container,
        };
        let quantity = match variable.section {
            Section::Limits => self.spec.effective_limit(container, variable.resource)?,
            Section::Requests => container.resources.requests.positive(variable.resource).unwrap_or_default(),
        };
        let amount = if variable.resource == CPU { quantity.milli_value() } else { quantity.value() };
        Some(amount.unsigned_abs().div_ceil(variable.divisor.unsigned_abs()))
    }

    /// The `resourceFieldRef` variable that a setting takes its value from.
    pub(super) fn source(self, setting: &Setting) -> Option<&'a Downward> {
        let Value::Downward { index, .. } = setting.value else { return None };
        self.process.downward.get(index)
    }

    pub(super) fn number(self, setting: &Setting) -> Option<f64> {
        match setting.value {
            Value::Number(number) => Some(number),
            Value::Downward { unit, .. } => {
                Some(self.variable(self.source(setting)?).filter(|value| *value > 0)? as f64 * unit)
            }
            Value::Unknown | Value::Hidden => None,
        }
    }

    pub(super) fn number_or(self, knob: Knob, default: f64) -> Option<f64> {
        self.process.setting(knob).map_or(Some(default), |setting| self.number(setting))
    }
}
