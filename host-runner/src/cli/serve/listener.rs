//! Accepts connections, up to a number, and drops those that say nothing.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::Certificate;
use crate::status::Failure;

/// More wait in the kernel's queue.
const CONNECTIONS: usize = 2048;
const HANDSHAKE: Duration = Duration::from_secs(10);
/// Longer than the API server keeps an idle connection, so that it never sends a review into one that is closing.
const IDLE: Duration = Duration::from_secs(120);

pub(crate) struct Listener {
    socket: TcpListener,
    pub(crate) address: SocketAddr,
}

impl Listener {
    pub(crate) async fn bind(address: SocketAddr) -> Result<Self, Failure> {
        let unbound = |error| Failure::Invalid(format!("cannot listen on {address}: {error}"));
        let socket = TcpListener::bind(address).await.map_err(unbound)?;
        Ok(Self { address: socket.local_addr().map_err(unbound)?, socket })
    }

    /// Never ends. Dropping it closes the socket, and leaves the open connections to `connections`.
    pub(crate) async fn serve(self, routes: Router, certificate: Option<&Certificate>, connections: &GracefulShutdown) {
        let places = Arc::new(Semaphore::new(CONNECTIONS));
        while let Ok(place) = Arc::clone(&places).acquire_owned().await {
            let Ok((stream, _)) = self.socket.accept().await else {
                // Out of file descriptors, most likely.
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            _ = stream.set_nodelay(true);
            let (routes, acceptor, watcher) =
                (routes.clone(), certificate.map(Certificate::acceptor), connections.watcher());
            tokio::spawn(async move {
                match acceptor {
                    None => converse(stream, routes, watcher).await,
                    Some(acceptor) => {
                        if let Ok(Ok(stream)) = timeout(HANDSHAKE, acceptor.accept(stream)).await {
                            converse(stream, routes, watcher).await;
                        }
                    }
                }
                drop(place);
            });
        }
    }
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, routes: Router, watcher: Watcher) {
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes));
    // A client that hangs up is no fault of the server's.
    _ = watcher.watch(connection).await;
}
