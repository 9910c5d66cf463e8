//! From the flags to a client, as kubectl gets there.

use std::env;
use std::time::Duration;

use kube::config::{KubeConfigOptions, KubeconfigError};
use kube::{Client, Config};
use tokio::runtime::{Builder, Runtime};

use super::describe;
use crate::args::Kubeconfig;
use crate::status::Failure;

pub(crate) struct Connection {
    pub(crate) client: Client,
    pub(crate) url: String,
    /// Its `gitVersion`.
    pub(crate) version: String,
}

/// Only the commands that talk to a cluster start one.
pub(crate) fn runtime(builder: &mut Builder) -> Result<Runtime, Failure> {
    builder.enable_all().build().map_err(|error| Failure::Invalid(format!("cannot start a thread: {error}")))
}

impl Connection {
    /// `patience` is how long the server may be silent. A watch needs that to be unlimited.
    pub(crate) async fn open(flags: &Kubeconfig, patience: Option<Duration>) -> Result<Self, Failure> {
        let mut config = config(flags).await.map_err(Failure::Invalid)?;
        // kube would retry for minutes where a metrics server is down.
        (config.read_timeout, config.default_retry) = (patience, false);
        let url = config.cluster_url.to_string().trim_end_matches('/').to_owned();
        let unreachable = |why| Failure::Invalid(format!("cannot reach the cluster at {url}: {why}"));
        let client = Client::try_from(config).map_err(|error| unreachable(describe(&error)))?;
        let version = tokio::time::timeout(Duration::from_secs(60), client.apiserver_version()).await;
        let version = version.map_err(|_| unreachable("it does not answer".to_owned()))?;
        let version = version.map_err(|error| unreachable(describe(&error)))?.git_version;
        Ok(Self { client, url, version })
    }
}

/// A pod's own service account is used only where no kubeconfig is named or found, never in place of a broken one.
async fn config(flags: &Kubeconfig) -> Result<Config, String> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_named = flags.kubeconfig.is_some() || flags.context.is_some() || is_set("KUBECONFIG");
    let file =
        flags.kubeconfig.as_ref().map_or_else(kube::config::Kubeconfig::read, kube::config::Kubeconfig::read_from);
    let file = match file {
        Err(error) if !is_named && is_absent(&error) && is_set("KUBERNETES_SERVICE_HOST") => {
            return Config::incluster().map_err(|error| format!("cannot use the pod's service account: {error}"));
        }
        file => file.map_err(|error| format!("cannot read the kubeconfig: {error}"))?,
    };
    let contexts: Vec<_> = file.contexts.iter().map(|context| context.name.clone()).collect();
    let options = KubeConfigOptions { context: flags.context.clone(), ..KubeConfigOptions::default() };
    Config::from_custom_kubeconfig(file, &options).await.map_err(|error| match error {
        KubeconfigError::LoadContext(name) => format!("the kubeconfig has no context {name:?}, only {contexts:?}"),
        KubeconfigError::CurrentContextNotSet => {
            format!("the kubeconfig has no current context; name one of {contexts:?} with --context")
        }
        error => format!("cannot use the kubeconfig: {error}"),
    })
}

fn is_absent(error: &KubeconfigError) -> bool {
    match error {
        KubeconfigError::ReadConfig(cause, _) => cause.kind() == std::io::ErrorKind::NotFound,
        _ => matches!(error, KubeconfigError::FindPath),
    }
}
