use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, value_parser};

use super::Cluster;
use super::live::Kubeconfig;

pub(super) const EXAMPLES: &str = "\
Examples:
  podfit serve --tls-cert tls.crt --tls-key tls.key
  podfit serve --tls-cert tls.crt --tls-key tls.key --config deny.yaml -f scenario.yaml";

#[derive(Args)]
pub(crate) struct ServeArgs {
    /// The certificate chain, as PEM; read again when it changes
    #[arg(long, value_name = "FILE")]
    pub(crate) tls_cert: PathBuf,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE")]
    pub(crate) tls_key: PathBuf,
    /// Where to serve /validate, over TLS
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8443")]
    pub(crate) listen: SocketAddr,
    /// Where to serve /healthz, /readyz and /metrics, without TLS
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8081")]
    pub(crate) status_listen: SocketAddr,
    /// A Scenario or KubeletConfiguration, for what the cluster's objects do not say; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// How long a resize may be Deferred before it is counted as stuck [default: 5m]
    #[arg(long, value_name = "DURATION")]
    pub(crate) stuck_after: Option<String>,
    /// How many reviews are judged at once; each thread has its own copy of the cache
    #[arg(long, value_name = "COUNT", default_value = "2", value_parser = value_parser!(u16).range(1..=256))]
    pub(crate) threads: u16,
    /// How many reviews may be read, queued or judged at once; more get status 429
    #[arg(long, value_name = "COUNT", default_value = "256", value_parser = value_parser!(u16).range(1..))]
    pub(crate) max_in_flight: u16,
    /// The largest review; a larger one gets status 413
    #[arg(long, value_name = "BYTES", default_value = "7340032", value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_body: u32,
    #[command(flatten)]
    pub(crate) kubeconfig: Kubeconfig,
    #[command(flatten)]
    pub(crate) cluster: Cluster,
}
