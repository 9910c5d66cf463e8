//! The server's no, in its own words and in plain ones.

use std::fmt::Display;

use policy_api::Explained;

use super::Defaulted;
use crate::model::{Kind, Name, Quantity, Release};

/// The step that refuses, in the server's order. The first that fails answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    Decode,
    /// Of a controller's own spec, before any pod is made.
    Template,
    Classes,
    Validation,
    LimitRange,
    Node,
    QuotaValues,
    Quota,
}

#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub(crate) step: Step,
    pub(crate) causes: Vec<Cause>,
}

impl Refusal {
    /// Passes if there are no causes. The server lists a repeated one once.
    pub(crate) fn unless_empty(step: Step, causes: impl IntoIterator<Item = Cause>) -> Result<(), Self> {
        let mut distinct = Vec::<Cause>::new();
        for cause in causes {
            let is_new = !distinct.iter().any(|known| known.detail == cause.detail && known.field == cause.field);
            distinct.extend((is_new && distinct.len() < crate::limits::FAULTS_PER_OBJECT).then_some(cause));
        }
        if distinct.is_empty() { Ok(()) } else { Err(Self { step, causes: distinct }) }
    }

    pub(crate) fn messages(&self) -> Vec<String> {
        self.causes.iter().map(Cause::message).collect()
    }

    /// Says where the values at fault came from, when the manifest does not hold them.
    pub(super) fn blame_defaults(mut self, defaults: &[Defaulted]) -> Self {
        for cause in &mut self.causes {
            let Some((container, resource)) = &cause.value else { continue };
            let involved = |default: &&Defaulted| {
                default.resource == *resource && (container.is_none() || default.container == *container)
            };
            for default in defaults.iter().filter(involved).take(4) {
                cause.why.push_str(&format!(" {default}"));
            }
        }
        self
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cause {
    /// The field that the server names, if it names one.
    field: Option<String>,
    detail: String,
    /// The field to point at.
    pub(crate) at: String,
    pub(crate) why: String,
    /// What would be accepted.
    pub(crate) fix: String,
    /// The container and resource whose value is at fault.
    value: Option<(Option<Name>, Name)>,
    /// A value for the field `at` that mends it.
    pub(crate) mend: Option<Quantity>,
    /// What draws the line, such as `ResourceQuota compute`.
    bound_by: Option<String>,
}

impl Cause {
    /// The message of an admission plugin, which names no field.
    pub(crate) fn plain(message: impl Into<String>) -> Self {
        Self { detail: message.into(), ..Self::default() }
    }

    /// A path may come as `format_args!`, so that a valid field costs no string.
    fn of_field(field: impl Display, detail: String) -> Self {
        let field = field.to_string();
        Self { at: field.clone(), field: Some(field), detail, ..Self::default() }
    }

    pub(crate) fn invalid(field: impl Display, value: impl Display, detail: impl Display) -> Self {
        let detail = detail.to_string();
        Self::of_field(field, format!("Invalid value: {value}{}{detail}", if detail.is_empty() { "" } else { ": " }))
    }

    pub(crate) fn forbidden(field: impl Display, detail: impl Display) -> Self {
        Self::of_field(field, format!("Forbidden: {detail}"))
    }

    pub(crate) fn required(field: impl Display, detail: &str) -> Self {
        Self::of_field(field, format!("Required value{}{detail}", if detail.is_empty() { "" } else { ": " }))
    }

    pub(crate) fn duplicate(field: impl Display, value: impl Display) -> Self {
        Self::of_field(field, format!("Duplicate value: {value}"))
    }

    pub(crate) fn unsupported(field: impl Display, value: impl Display, supported: &[&str]) -> Self {
        let quoted: Vec<_> = supported.iter().map(quoted).collect();
        Self::of_field(field, format!("Unsupported value: {value}: supported values: {}", quoted.join(", ")))
            .fix(format!("Use {}.", supported.join(" or ")))
    }

    pub(crate) fn at(self, at: impl Into<String>) -> Self {
        Self { at: at.into(), ..self }
    }

    pub(crate) fn why(self, why: impl Into<String>) -> Self {
        Self { why: why.into(), ..self }
    }

    pub(crate) fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    pub(crate) fn bound_by(self, bound: impl Into<String>) -> Self {
        Self { bound_by: Some(bound.into()), ..self }
    }

    pub(crate) fn binder(&self) -> String {
        self.bound_by.clone().unwrap_or_else(|| "the API server's validation".to_owned())
    }

    pub(super) fn about(self, container: Option<&Name>, resource: &str) -> Self {
        Self { value: Some((container.cloned(), resource.into())), ..self }
    }

    pub(super) fn mend(self, value: Quantity) -> Self {
        Self { mend: Some(value), ..self }
    }

    /// Moves a cause of a pod to the template of a workload.
    pub(super) fn in_template(self, kind: Kind) -> Self {
        Self {
            field: self.field.as_ref().map(|field| kind.template_path(field)),
            at: kind.template_path(&self.at),
            ..self
        }
    }

    pub(crate) fn message(&self) -> String {
        self.field.as_ref().map_or_else(|| self.detail.clone(), |field| format!("{field}: {}", self.detail))
    }

    pub(crate) fn explained(&self) -> Explained {
        Explained { message: self.message(), why: self.why.clone(), fix: self.fix.clone() }
    }
}

pub(crate) fn quoted(value: impl Display) -> String {
    serde_json::Value::from(value.to_string()).to_string()
}

/// Before 1.34 a field error prints a `ResourceName` without quotes.
pub(super) fn resource_name(name: &str, release: Release) -> String {
    if release.is_at_least(34) { quoted(name) } else { name.to_owned() }
}
