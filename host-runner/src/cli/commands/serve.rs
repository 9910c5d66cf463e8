use std::sync::Arc;
use std::time::Duration;

use hyper_util::server::graceful::GracefulShutdown;
use podfit::api::{ListsRequest, Purpose, StartWebhook};
use tokio::runtime::Builder;

use crate::args::ServeArgs;
use crate::cluster::{self, Connection};
use crate::serve::{Certificate, Judges, Listener, Metrics, Server, routes, watch};
use crate::status::{Failure, Status};
use crate::{config, output, plugins};

/// How long the reviews under way have to finish. The API server waits 30 seconds at the most, and 10 by default.
const DRAIN: Duration = Duration::from_secs(10);

pub(crate) fn run(args: ServeArgs) -> Result<Status, Failure> {
    let runtime = cluster::runtime(Builder::new_multi_thread().worker_threads(usize::from(args.threads).div_ceil(2)))?;
    runtime.block_on(serve(args)).map(|()| Status::Fine)
}

async fn serve(args: ServeArgs) -> Result<(), Failure> {
    let certificate = Certificate::load(&args.tls_cert, &args.tls_key).map_err(Failure::Invalid)?;
    let plugins = plugins::load(&[]);
    plugins::verdict(&plugins.refused)?;
    let Connection { client, url, version } = Connection::open(&args.kubeconfig, None).await?;
    let start = StartWebhook {
        options: args.options(),
        deny: config::project().config.webhook.deny.clone(),
        server_version: version,
    };
    let (judges, started) = Judges::start(args.threads, &args.files, plugins.loaded, start)?;
    let lists = judges.ask(ListsRequest { purpose: Purpose::Webhook, ..ListsRequest::default() }).await?;
    output::note(&format!("answering for Kubernetes {}, and watching {url}", started.kube_version));
    started.assumptions.iter().for_each(|assumption| output::note(assumption));

    let stop = stop_signal().map_err(|error| Failure::Invalid(format!("cannot listen for signals: {error}")))?;
    let (reviews, status) = (Listener::bind(args.listen).await?, Listener::bind(args.status_listen).await?);
    output::note(&format!("reviews on https://{}/validate", reviews.address));
    output::note(&format!("health and metrics on http://{}", status.address));

    let server = Arc::new(Server::new(judges, Metrics::new(), args.max_in_flight, args.max_body));
    let connections = GracefulShutdown::new();
    tokio::select! {
        () = reviews.serve(routes::reviews(&server), Some(&certificate), &connections) => {}
        () = status.serve(routes::status(&server), None, &connections) => {}
        () = certificate.follow(&server.metrics) => {}
        () = watch::all(&client, &lists, &server) => {}
        () = stop => {}
    }
    output::note("stopping, once the reviews under way are answered");
    if tokio::time::timeout(DRAIN, connections.shutdown()).await.is_err() {
        output::note("some connections did not finish in time");
    }
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
