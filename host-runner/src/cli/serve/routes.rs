//! A review that gets any status but 200 is decided by the webhook's `failurePolicy`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use podfit::Error;
use podfit::api::{CensusRequest, ReviewRequest, Reviewed};

use super::Server;
use crate::cluster;

/// For the body to arrive, so that a stalled client gives up its place.
const PATIENCE: Duration = Duration::from_secs(10);
const NOT_READY: &str = "the cache is not filled yet";

type Refusal = (StatusCode, String);

pub(crate) fn reviews(server: &Arc<Server>) -> Router {
    Router::new().route("/validate", post(validate)).with_state(Arc::clone(server))
}

pub(crate) fn status(server: &Arc<Server>) -> Router {
    Router::new()
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .with_state(Arc::clone(server))
}

async fn validate(State(server): State<Arc<Server>>, body: Body) -> Response {
    let started = Instant::now();
    match review(&server, body).await {
        Ok(reviewed) => {
            server.metrics.reviewed(&reviewed, started.elapsed());
            ([(CONTENT_TYPE, "application/json")], reviewed.response).into_response()
        }
        Err((status, why)) => {
            server.metrics.refused(status.as_u16());
            (status, why + "\n").into_response()
        }
    }
}

async fn review(server: &Server, body: Body) -> Result<Reviewed, Refusal> {
    let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, format!("the body has more than {} bytes", server.max_body));
    if body.size_hint().lower() > server.max_body as u64 {
        return Err(too_large());
    }
    let place = server.in_flight.try_acquire();
    let _place = place.map_err(|_| (StatusCode::TOO_MANY_REQUESTS, "too many reviews are under way".to_owned()))?;
    let body = tokio::time::timeout(PATIENCE, axum::body::to_bytes(body, server.max_body)).await;
    let body = body.map_err(|_| (StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time".to_owned()))?;
    let review = String::from_utf8(body.map_err(|_| too_large())?.into());
    let review = review.map_err(|_| (StatusCode::BAD_REQUEST, "the body is not UTF-8".to_owned()))?;

    let is_ready = server.judges.is_ready();
    match server.judges.review(ReviewRequest { review }).await {
        // An answer from part of the cluster could be wrong.
        Ok(_) if !(is_ready && server.judges.is_ready()) => {
            Err((StatusCode::SERVICE_UNAVAILABLE, NOT_READY.to_owned()))
        }
        Ok(reviewed) => Ok(reviewed),
        Err(Error::Unanswerable(why)) => Err((StatusCode::BAD_REQUEST, why.message)),
        Err(error) => Err((StatusCode::INTERNAL_SERVER_ERROR, error.to_string())),
    }
}

async fn readiness(State(server): State<Arc<Server>>) -> Refusal {
    if server.judges.is_ready() {
        (StatusCode::OK, "ok\n".to_owned())
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, format!("{NOT_READY}\n"))
    }
}

async fn metrics(State(server): State<Arc<Server>>) -> impl IntoResponse {
    let census = server.judges.ask(CensusRequest { now: cluster::now() }).await.unwrap_or_default();
    let text = server.metrics.encode(census, server.judges.is_ready());
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
}
