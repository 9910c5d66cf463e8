//! Talking to an API server. The module says what to ask for and what to keep; this only moves the bytes.

mod connect;
mod snapshot;

use std::error::Error;

use k8s_openapi::jiff::Timestamp;
use kube::core::ApiResource;
use podfit::Session;
use podfit::api::{ClusterList, Question, Reply, Request, Unread};

pub(crate) use connect::{Connection, runtime};
pub(crate) use snapshot::Snapshot;

/// For the requests whose answer is no report.
pub(crate) fn ask<Q: Question>(session: &mut Session, question: Q) -> Result<Q::Answer, podfit::Error> {
    let protocol = |error: serde_json::Error| podfit::Error::Protocol(error.to_string());
    let request: Request = question.into();
    let reply = session.request_bytes(&serde_json::to_vec(&request).map_err(protocol)?)?;
    Ok(serde_json::from_slice::<Reply<Q::Answer>>(&reply).map_err(protocol)?.into_result()?)
}

pub(crate) fn resource(list: &ClusterList, api_version: &str) -> ApiResource {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    ApiResource {
        group: group.to_owned(),
        version: version.to_owned(),
        api_version: api_version.to_owned(),
        kind: list.kind.clone(),
        plural: list.resource.clone(),
    }
}

/// The failures that leave a list out, and do not end the command.
pub(crate) fn why_unread(list: &ClusterList, error: &kube::Error) -> Option<Unread> {
    let kube::Error::Api(status) = error else { return None };
    match status.code {
        403 => Some(Unread::Forbidden),
        404 => Some(Unread::NotFound),
        500.. if list.is_aggregated => Some(Unread::Unavailable),
        _ => None,
    }
}

/// kube's own text names its layers, and not what went wrong.
pub(crate) fn describe(error: &kube::Error) -> String {
    if let kube::Error::Api(status) = error {
        return format!("{} (status {})", status.message, status.code);
    }
    let causes = std::iter::successors(Some(error as &dyn Error), |error| (*error).source());
    match error {
        kube::Error::Service(_) | kube::Error::HyperError(_) => causes.last().unwrap_or(error).to_string(),
        _ => error.to_string(),
    }
}

pub(crate) fn now() -> String {
    format!("{:.0}", Timestamp::now())
}
