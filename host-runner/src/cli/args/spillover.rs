use std::path::PathBuf;

use clap::{Args, ValueEnum};
use podfit::api::{QuotaLimit, ReplicaCount, Target};

use super::Common;
use super::pairs::pair;

pub(super) const EXAMPLES: &str = "\
Examples:
  podfit spillover manifests/ --at-max-replicas
  podfit spillover manifests/ --replicas deploy/web=400 --out-of-stock n4d --limit cpu=64
  podfit spillover manifests/ --sweep=deploy/web -o svg > web.svg";

#[derive(Args)]
pub(crate) struct SpilloverArgs {
    /// Files or folders of manifests, or - for standard input
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Another replica count; the workload need not be named if only one asks for nodes. May be repeated
    #[arg(long, value_name = "[KIND/NAME=]COUNT", value_delimiter = ',', value_parser = replicas)]
    pub(crate) replicas: Vec<ReplicaCount>,
    /// Put every HPA and ScaledObject at its maximum
    #[arg(long)]
    pub(crate) at_max_replicas: bool,
    /// A machine family or type, node pool, zone, spot, or rung (2 or CLASS/2) that gives no node. May be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub(crate) out_of_stock: Vec<String>,
    /// Another limit for a CapacityQuota, such as cpu=64; name the quota if there are several. May be repeated
    #[arg(long, value_name = "[QUOTA/]RESOURCE=LIMIT", value_delimiter = ',', value_parser = limit)]
    pub(crate) limit: Vec<QuotaLimit>,
    /// A CSV file of machine types and prices that replace or add to the built-in ones
    #[arg(long, alias = "catalog", value_name = "FILE")]
    pub(crate) catalogue: Option<PathBuf>,
    /// Try every replica count of a workload [default: the one that asks for the most CPU]
    #[arg(long, value_name = "KIND/NAME", num_args = 0..=1, require_equals = true)]
    pub(crate) sweep: Option<Option<String>>,
    /// The sweep's highest count [default: far enough to show the last change]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) sweep_to: Option<u32>,
    /// Show every loop and workload, however many there are, and each machine type's size and zones
    #[arg(long)]
    pub(crate) explain: bool,
    #[command(flatten)]
    pub(crate) common: Common<SpilloverFormat>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum SpilloverFormat {
    Text,
    Json,
    Csv,
    Svg,
}

fn replicas(text: &str) -> Result<ReplicaCount, &'static str> {
    let (target, count) = pair(text).map_or((Target::default(), text), |(name, count)| (Target::parse(name), count));
    let replicas = count.trim().parse().map_err(|_| "expected a whole number, or KIND/NAME=COUNT")?;
    Ok(ReplicaCount { target, replicas })
}

/// A resource may have a slash of its own, as `nvidia.com/gpu` has. The dot before it tells it from a quota's name.
fn limit(text: &str) -> Result<QuotaLimit, &'static str> {
    let (name, limit) = pair(text).ok_or("expected RESOURCE=LIMIT, such as cpu=64 or n4-cap/cpu=64")?;
    let names_quota = |(first, rest): &(&str, &str)| {
        !first.contains('.') || rest.contains('/') || ["cpu", "memory", "nodes"].contains(rest)
    };
    let (quota, resource) = name.split_once('/').filter(names_quota).unwrap_or(("", name));
    Ok(QuotaLimit { quota: quota.to_owned(), resource: resource.to_owned(), limit: limit.to_owned() })
}
