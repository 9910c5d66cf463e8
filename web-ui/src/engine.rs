//! Gets questions answered, one at a time, and keeps a working worker with the right files in it.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use futures::lock::Mutex;
use policy_api::{
    AdvanceSimulation, FinishSimulation, Question, RemoveSource, Reply, Request, SimulateReport, SimulateRequest,
    StartSimulation, Unanswerable,
};
use yew::Callback;

use crate::source::{Source, Sources};
use crate::worker::{Fault, PolicyWorker};

/// Relative, so that the page works from any path.
const SITE: &str = ".";

/// A question, and the files that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Query<Q> {
    pub(crate) sources: Sources,
    pub(crate) question: Q,
}

impl<Q> Query<Q> {
    pub(crate) fn with<Other>(&self, question: Other) -> Query<Other> {
        Query { sources: self.sources.clone(), question }
    }
}

pub(crate) type Answer<T> = Result<Rc<T>, Unanswerable>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    /// At once, as for a slider.
    Now,
    /// After a pause in the typing.
    Typed,
    /// After a longer pause, and in a second worker, so that nothing else waits for it.
    Slow,
}

pub(crate) enum WorkerEvent {
    Started { module: String },
    Lost(Fault),
}

/// The page's two workers. Each starts when it is first needed.
pub(crate) struct Engines {
    quick: Rc<Engine>,
    slow: Rc<Engine>,
}

/// By identity, so that a component can take it as a property.
impl PartialEq for Engines {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Engines {
    pub(crate) fn new(on_event: &Callback<WorkerEvent>) -> Self {
        let engine = || Rc::new(Engine { session: Mutex::new(None), faults: Cell::new(0), on_event: on_event.clone() });
        Self { quick: engine(), slow: engine() }
    }

    pub(crate) fn job(&self, pace: Pace, on_progress: Callback<f32>) -> Job {
        let engine = if pace == Pace::Slow { &self.slow } else { &self.quick };
        Job { engine: engine.clone(), pace, wanted: Rc::new(Cell::new(true)), on_progress }
    }
}

/// Questions that are asked for one purpose, and dropped together.
#[derive(Clone)]
pub(crate) struct Job {
    engine: Rc<Engine>,
    pace: Pace,
    wanted: Rc<Cell<bool>>,
    on_progress: Callback<f32>,
}

impl Job {
    pub(crate) fn cancel(&self) {
        self.wanted.set(false);
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.wanted.get()
    }

    pub(crate) async fn debounce(&self) {
        let pause = match self.pace {
            Pace::Now => return,
            Pace::Typed => 120,
            Pace::Slow => 200,
        };
        gloo_timers::future::sleep(Duration::from_millis(pause)).await;
    }

    /// From 0 to 1.
    pub(crate) fn progress(&self, fraction: f32) {
        if self.is_wanted() {
            self.on_progress.emit(fraction);
        }
    }

    /// Gives nothing if the job is cancelled before its turn comes.
    pub(crate) async fn ask<Q: Question + Clone>(&self, query: &Query<Q>) -> Option<Answer<Q::Answer>> {
        let reply = self.engine.request(&query.sources, query.question.clone().into(), &self.wanted).await?;
        Some(reply.and_then(|json| match serde_json::from_slice(&json) {
            Ok(reply) => Reply::into_result(reply).map(Rc::new),
            Err(error) => Err(Unanswerable::new(format!("The policy module's reply could not be read: {error}"))),
        }))
    }

    /// A new worker knows nothing of a simulation that was under way, so a fault begins it once more.
    pub(crate) async fn simulate(&self, query: &Query<SimulateRequest>) -> Option<Answer<SimulateReport>> {
        let faults = self.engine.faults.get();
        match self.simulate_once(query).await? {
            Err(_) if self.engine.faults.get() == faults + 1 => self.simulate_once(query).await,
            answer => Some(answer),
        }
    }

    /// A stretch at a time, so that a simulation that is no longer wanted stops, and a long one meets no deadline.
    async fn simulate_once(&self, query: &Query<SimulateRequest>) -> Option<Answer<SimulateReport>> {
        let mut step = self.ask(&query.with(StartSimulation(query.question.clone()))).await?;
        loop {
            match step {
                Err(reason) => return Some(Err(reason)),
                Ok(progress) if progress.done => return self.ask(&query.with(FinishSimulation {})).await,
                Ok(progress) => self.progress(progress.fraction as f32),
            }
            step = self.ask(&query.with(AdvanceSimulation::default())).await?;
        }
    }
}

/// A reply in JSON, or why the files were refused.
type RawReply = Result<Vec<u8>, Unanswerable>;

struct Engine {
    session: Mutex<Option<Session>>,
    faults: Cell<u32>,
    on_event: Callback<WorkerEvent>,
}

impl Engine {
    /// A fault gets one more try in a fresh worker, and no more, because the text itself may be the cause.
    async fn request(&self, sources: &[Source], request: Request, wanted: &Cell<bool>) -> Option<RawReply> {
        let mut session = self.session.lock().await;
        for _ in 0..2 {
            if !wanted.get() {
                return None;
            }
            match self.attempt(&mut session, sources, &request).await {
                Ok(reply) => return Some(reply),
                Err(fault) => {
                    self.faults.update(|faults| faults + 1);
                    self.on_event.emit(WorkerEvent::Lost(fault));
                }
            }
        }
        Some(Err(Unanswerable::new("The policy module failed twice, so there is no answer. Any edit tries again.")))
    }

    /// Leaves `slot` empty on a fault, which ends the worker.
    async fn attempt(
        &self,
        slot: &mut Option<Session>,
        sources: &[Source],
        request: &Request,
    ) -> Result<RawReply, Fault> {
        let mut session = match slot.take() {
            Some(session) => session,
            None => self.start().await?,
        };
        let reply = match session.hold(sources).await? {
            Ok(()) => Ok(session.worker.send(request).await?),
            Err(refusal) => Err(refusal),
        };
        *slot = Some(session);
        Ok(reply)
    }

    async fn start(&self) -> Result<Session, Fault> {
        let worker = PolicyWorker::start(SITE).await?;
        self.on_event.emit(WorkerEvent::Started { module: worker.module().to_owned() });
        Ok(Session { worker, loaded: Vec::new() })
    }
}

struct Session {
    worker: PolicyWorker,
    loaded: Vec<Source>,
}

impl Session {
    /// Makes the module hold just `sources`, in their order, and reads again only those that changed.
    async fn hold(&mut self, sources: &[Source]) -> Result<Result<(), Unanswerable>, Fault> {
        let in_place = self.loaded.iter().zip(sources).take_while(|(held, wanted)| held.name == wanted.name).count();
        for Source { name, .. } in self.loaded.split_off(in_place) {
            self.worker.send(&RemoveSource { name }.into()).await?;
        }
        for (place, source) in sources.iter().enumerate() {
            if self.loaded.get(place) != Some(source)
                && let Err(refusal) = self.worker.load(&source.name, source.text.as_bytes()).await?
            {
                return Ok(Err(refusal));
            }
            match self.loaded.get_mut(place) {
                Some(held) => *held = source.clone(),
                None => self.loaded.push(source.clone()),
            }
        }
        Ok(Ok(()))
    }
}
