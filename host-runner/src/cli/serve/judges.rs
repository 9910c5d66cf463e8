//! The threads that run the module. Each has its own instance, and so its own copy of the cache.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use podfit::api::plugin::{Resolve, WithPlugins};
use podfit::api::{CacheUpdate, Question, ReviewRequest, Reviewed, StartWebhook, WebhookStarted};
use podfit::{Engine, Error, Limits, Plugin, Session, Source};
use tokio::sync::{oneshot, watch};

use crate::cluster::ask;
use crate::output;

/// Far longer than any review takes, since passing it costs the cache.
const DEADLINE: Duration = Duration::from_secs(10);

type Job = Box<dyn FnOnce(&mut Bench) + Send>;

pub(crate) struct Judges {
    judges: Vec<Judge>,
    plugins: Arc<[Plugin]>,
    /// Counts from 1, and goes up whenever an instance loses its cache.
    era: watch::Sender<u64>,
    /// The last era in which every cache was filled.
    filled: AtomicU64,
}

struct Judge {
    jobs: mpsc::Sender<Job>,
    unfinished: Arc<AtomicUsize>,
}

/// What one thread owns.
struct Bench {
    session: Session,
    start: StartWebhook,
    era: watch::Sender<u64>,
}

impl Judges {
    pub(crate) fn start(
        count: u16,
        files: &[PathBuf],
        plugins: Vec<Plugin>,
        start: StartWebhook,
    ) -> Result<(Self, WebhookStarted), Error> {
        let (engine, era) = (Engine::new()?, watch::Sender::new(1));
        let files: Vec<_> = files.iter().map(|path| crate::inputs::whole(path)).collect::<Result<_, _>>()?;
        let (mut judges, mut started) = (Vec::new(), WebhookStarted::default());
        for _ in 0..count {
            let mut session = engine.session(Limits { deadline: DEADLINE, ..Limits::default() });
            files.iter().try_for_each(|(name, bytes)| session.load(Source::bytes(name, bytes.clone())))?;
            started = ask(&mut session, start.clone())?;
            let mut bench = Bench { session, start: start.clone(), era: era.clone() };
            let (jobs, queue) = mpsc::channel::<Job>();
            let work = move || queue.into_iter().for_each(|job| job(&mut bench));
            let thread = thread::Builder::new().name("podfit-judge".into());
            thread.spawn(work).map_err(|error| Error::Start(error.to_string()))?;
            judges.push(Judge { jobs, unfinished: Arc::default() });
        }
        Ok((Self { judges, plugins: plugins.into(), era, filled: AtomicU64::new(0) }, started))
    }

    pub(crate) async fn ask<Q>(&self, question: Q) -> Result<Q::Answer, Error>
    where
        Q: Question<Answer: Send> + Send + 'static,
    {
        self.least_busy().run(|session| ask(session, question)).await
    }

    /// In one job, so that the cache is the same for the plugins and for the answer.
    pub(super) async fn review(&self, request: ReviewRequest) -> Result<Reviewed, Error> {
        let plugins = Arc::clone(&self.plugins);
        let review = move |session: &mut Session| {
            if plugins.is_empty() {
                return ask(session, request);
            }
            let workloads = ask(session, Resolve::Review(request.clone()))?.workloads;
            let run = plugins.iter().filter(|_| !workloads.is_empty());
            ask(session, WithPlugins { request, reviews: run.map(|plugin| plugin.review(&workloads)).collect() })
        };
        self.least_busy().run(review).await
    }

    fn least_busy(&self) -> &Judge {
        self.judges.iter().min_by_key(|judge| judge.unfinished.load(Ordering::Relaxed)).unwrap_or(&self.judges[0])
    }

    /// Waits for every thread, so that a long list cannot queue up before the reviews.
    pub(super) async fn tell(&self, update: &CacheUpdate) -> Result<(), Error> {
        let told = self.judges.iter().map(|judge| {
            let update = update.clone();
            judge.run(|session| ask(session, update))
        });
        futures::future::join_all(told).await.into_iter().collect()
    }

    pub(super) fn eras(&self) -> watch::Receiver<u64> {
        self.era.subscribe()
    }

    pub(super) fn set_filled(&self, era: u64) {
        self.filled.store(era, Ordering::Release);
    }

    pub(super) fn is_ready(&self) -> bool {
        self.filled.load(Ordering::Acquire) == *self.era.borrow()
    }
}

impl Judge {
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Session) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let ((reply, answer), unfinished) = (oneshot::channel(), Arc::clone(&self.unfinished));
        unfinished.fetch_add(1, Ordering::Relaxed);
        let job = move |bench: &mut Bench| {
            // Its caller may have given up while it waited.
            let outcome =
                (!reply.is_closed()).then(|| work(&mut bench.session).inspect_err(|error| bench.recover(error)));
            unfinished.fetch_sub(1, Ordering::Relaxed);
            if let Some(outcome) = outcome {
                _ = reply.send(outcome);
            }
        };
        // If the thread is gone, so is `reply`.
        _ = self.jobs.send(Box::new(job));
        answer.await.unwrap_or_else(|_| Err(Error::Start("its thread has ended".to_owned())))
    }
}

impl Bench {
    /// After a trap the session takes a fresh instance, which has the files and nothing else.
    fn recover(&mut self, error: &Error) {
        if matches!(error, Error::Unanswerable(_)) {
            return;
        }
        output::note(&format!("{error}; the cache is filled again"));
        self.era.send_modify(|era| *era += 1);
        if let Err(error) = ask(&mut self.session, self.start.clone()) {
            output::note(&error.to_string());
        }
    }
}
