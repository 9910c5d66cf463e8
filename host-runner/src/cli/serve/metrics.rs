//! What `/metrics` serves. docs/webhook.md lists it for users.

use std::time::Duration;

use podfit::api::{Census, Decision, Reviewed, Unread};
use prometheus_client::encoding::text::{encode_eof, encode_registry};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::{Metric, Registry};

type Labelled<const N: usize, M> = Family<[(&'static str, String); N], M>;

pub(crate) struct Metrics {
    reviews: Labelled<2, Counter>,
    findings: Labelled<2, Counter>,
    duration: Histogram,
    plugin_failures: Counter,
    unanswered: Labelled<1, Counter>,
    unread: Labelled<2, Gauge>,
    watch_errors: Labelled<1, Counter>,
    reloads: Labelled<1, Counter>,
    registry: Registry,
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut registry = Registry::with_prefix("podfit");
        let build = [("version", env!("CARGO_PKG_VERSION")), ("module", podfit::MODULE_SHA256)];
        registry.register("build", "The version, and the SHA-256 of the policy module", Info::new(build));
        let duration = Histogram::new(exponential_buckets(0.000_25, 2.0, 14));
        registry.register("review_duration_seconds", "From a review's headers to its answer", duration.clone());
        Self {
            duration,
            plugin_failures: add(&mut registry, "plugin_failures", "Runs of a plugin that failed"),
            reviews: add(&mut registry, "reviews", "Reviews that were answered"),
            findings: add(&mut registry, "findings", "Findings that were sent, by what became of their review"),
            unanswered: add(&mut registry, "unanswered_reviews", "Reviews that were left to the failure policy"),
            unread: add(&mut registry, "cache_unread", "Kinds that cannot be watched, and are taken to be absent"),
            watch_errors: add(&mut registry, "watch_errors", "Lists and watches that failed"),
            reloads: add(&mut registry, "certificate_reloads", "Changes of the certificate's files"),
            registry,
        }
    }

    pub(super) fn reviewed(&self, reviewed: &Reviewed, took: Duration) {
        let decision = || ("decision", Decision::as_str(reviewed.decision).to_owned());
        self.reviews.get_or_create(&[("resource", reviewed.resource.clone()), decision()]).inc();
        for rule in &reviewed.rules {
            self.findings.get_or_create(&[("rule", rule.clone()), decision()]).inc();
        }
        self.plugin_failures.inc_by(reviewed.failures.len() as u64);
        self.duration.observe(took.as_secs_f64());
    }

    pub(super) fn refused(&self, status: u16) {
        self.unanswered.get_or_create(&[("status", status.to_string())]).inc();
    }

    pub(super) fn set_unread(&self, kind: &str, gap: Option<Unread>) {
        for reason in [Unread::NotFound, Unread::Forbidden, Unread::Unavailable] {
            let labels = [("kind", kind.to_owned()), ("reason", reason.as_str().to_owned())];
            if gap == Some(reason) {
                self.unread.get_or_create(&labels).set(1);
            } else {
                self.unread.remove(&labels);
            }
        }
    }

    pub(super) fn watch_failed(&self, kind: &str) {
        self.watch_errors.get_or_create(&[("kind", kind.to_owned())]).inc();
    }

    pub(super) fn reloaded(&self, is_usable: bool) {
        self.reloads.get_or_create(&[("result", if is_usable { "loaded" } else { "refused" }.to_owned())]).inc();
    }

    pub(super) fn encode(&self, census: Census, is_ready: bool) -> String {
        let mut now = Registry::with_prefix("podfit");
        add::<Gauge>(&mut now, "ready", "Whether the cache is filled").set(is_ready.into());
        let objects: Labelled<1, Gauge> = add(&mut now, "cache_objects", "Objects in the cache");
        for (kind, count) in census.objects {
            objects.get_or_create(&[("kind", kind)]).set(count.into());
        }
        let stuck: Labelled<2, Gauge> = add(&mut now, "stuck_resizes", "Pods whose resize is stuck");
        for group in census.stuck_resizes {
            stuck.get_or_create(&[("namespace", group.namespace), ("reason", group.reason)]).set(group.pods.into());
        }
        let mut text = String::new();
        // A String takes any text.
        _ = [&self.registry, &now].into_iter().try_for_each(|registry| encode_registry(&mut text, registry));
        _ = encode_eof(&mut text);
        text
    }
}
