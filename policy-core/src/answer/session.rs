use std::rc::Rc;

use policy_api::abi::Guest;
use policy_api::plugin::{Resolve, Resolved, Review};
use policy_api::{
    CheckReport, CheckRequest, DiffReport, DiffRequest, OpenSource, Options, Reply, Request, Unanswerable,
};
use serde::Serialize;

use super::simulate::Simulation;
use crate::admission::Applied;
use crate::limits;
use crate::model::{Cluster, Loader, Source};
use crate::webhook::Webhook;

/// The sources that a host has loaded, and the answers to its requests.
#[derive(Default)]
pub struct Session {
    sources: Vec<Rc<Source>>,
    /// Each source's place in `sources`.
    places: rustc_hash::FxHashMap<Rc<str>, usize>,
    kept_bytes: usize,
    loader: Option<Loader>,
    /// Kept while neither the sources nor the options change, so that a moving slider costs one resize a step.
    applied: Option<(Options, Rc<Applied>)>,
    /// One that is being carried on step by step. It keeps the input that it began with.
    simulation: Option<Simulation>,
    webhook: Option<Webhook>,
}

impl Guest for Session {
    fn chunk(&mut self, bytes: &[u8]) {
        if let Some(loader) = &mut self.loader {
            loader.push(bytes);
        }
    }

    fn request(&mut self, request: &[u8], reply: &mut Vec<u8>) {
        let unknown = |error: &dyn std::fmt::Display| {
            Err::<(), _>(Unanswerable::new(format!("the request is not understood: {error}")))
        };
        let idle = || Unanswerable::new("no simulation has been started");
        match serde_json::from_slice(request) {
            Ok(Request::Open(open)) => write(reply, self.open(&open)),
            Ok(Request::Close(_)) => write(reply, self.close()),
            Ok(Request::Remove(remove)) => write(reply, self.remove(&remove.name)),
            Ok(Request::Check(check)) => write(reply, self.check(&check, Vec::new())),
            Ok(Request::CheckWith(with)) => write(reply, self.check(&with.request, with.reviews)),
            Ok(Request::DiffWith(with)) => write(reply, self.diff(&with.request, with.reviews)),
            Ok(Request::Resolve(resolve)) => write(reply, self.resolve(&resolve)),
            Ok(Request::Resize(resize)) => {
                write(reply, self.applied(&resize.options).and_then(|applied| super::resize::answer(applied, &resize)))
            }
            Ok(Request::ResizeRanges(ranges)) => {
                write(reply, self.applied(&ranges.options).and_then(|applied| super::resize::ranges(applied, &ranges)))
            }
            Ok(Request::ReadResize(read)) => {
                write(reply, self.applied(&read.options).and_then(|applied| super::resize::pasted(applied, &read)))
            }
            Ok(Request::ReadScenario(_)) => write(reply, Ok(super::amend::read_scenario(&self.sources))),
            Ok(Request::WriteScenario(wanted)) => write(reply, super::amend::write_scenario(&self.sources, &wanted)),
            Ok(Request::Amend(amend)) => {
                write(reply, self.applied(&amend.options).and_then(|it| super::amend::amend(&it.cluster, &amend)))
            }
            Ok(Request::Numa(numa)) => {
                write(reply, self.applied(&numa.options).and_then(|applied| super::numa::answer(applied, &numa)))
            }
            Ok(Request::Diff(diff)) => write(reply, self.diff(&diff, Vec::new())),
            Ok(Request::Vpa(vpa)) => {
                write(reply, self.applied(&vpa.options).and_then(|applied| super::vpa::answer(applied, &vpa)))
            }
            Ok(Request::Simulate(simulate)) => write(reply, self.simulate(&simulate).map(Simulation::finish)),
            Ok(Request::StartSimulation(start)) => {
                self.simulation = None;
                write(reply, self.simulate(&start.0).map(|started| self.simulation.insert(started).progress()))
            }
            Ok(Request::AdvanceSimulation(advance)) => {
                write(reply, self.simulation.as_mut().map(|running| running.advance(advance.steps)).ok_or_else(idle))
            }
            Ok(Request::FinishSimulation(_)) => {
                write(reply, self.simulation.take().map(Simulation::finish).ok_or_else(idle))
            }
            Ok(Request::Hpa(hpa)) => {
                write(reply, self.applied(&hpa.options).and_then(|applied| super::hpa::answer(applied, &hpa)))
            }
            Ok(Request::Spillover(asked)) => {
                write(reply, self.applied(&asked.options).and_then(|applied| super::spillover::answer(applied, &asked)))
            }
            Ok(Request::Releases(_)) => write(reply, Ok(crate::model::Release::catalogue())),
            Ok(Request::Rules(rules)) => write(reply, super::rules::answer(&rules)),
            Ok(Request::Lists(lists)) => write(reply, crate::live::lists(&lists)),
            Ok(Request::Trim(trim)) => write(reply, crate::live::trim(&trim.page)),
            Ok(Request::EndSnapshot(end)) => write(reply, crate::live::scenario(&end)),
            Ok(Request::StartWebhook(start)) => write(reply, self.start_webhook(start)),
            Ok(Request::CacheUpdate(update)) => write(reply, self.webhook().and_then(|it| it.update(&update))),
            Ok(Request::Review(asked)) => {
                write(reply, self.webhook().and_then(|it| it.review(&asked.review, Vec::new())))
            }
            Ok(Request::ReviewWith(with)) => {
                write(reply, self.webhook().and_then(|it| it.review(&with.request.review, with.reviews)))
            }
            Ok(Request::Census(asked)) => write(reply, self.webhook().and_then(|it| it.census(&asked.now))),
            Ok(_) => write(reply, unknown(&"this module is older than its host")),
            Err(error) => write(reply, unknown(&error)),
        }
    }
}

fn write(reply: &mut Vec<u8>, answer: Result<impl Serialize, Unanswerable>) {
    serde_json::to_writer(reply, &Reply::from(answer))
        .expect("reports have only string keys, and a Vec takes any bytes");
}

impl Session {
    fn open(&mut self, open: &OpenSource) -> Result<(), Unanswerable> {
        if open.name.is_empty() {
            return Err(Unanswerable::new("a source needs a name"));
        }
        let replaced = self.places.get(open.name.as_str()).map_or(0, |place| self.sources[*place].kept_bytes);
        let budget = limits::KEPT_TEXT_BYTES.saturating_sub(self.kept_bytes - replaced);
        self.loader = Some(Loader::new(&open.name, open.discovered, budget));
        Ok(())
    }

    fn close(&mut self) -> Result<(), Unanswerable> {
        let source = Rc::new(self.loader.take().ok_or_else(|| Unanswerable::new("no source is open"))?.finish());
        self.applied = None;
        self.kept_bytes += source.kept_bytes;
        let place = *self.places.entry(Rc::clone(&source.name)).or_insert(self.sources.len());
        match self.sources.get_mut(place) {
            Some(earlier) => self.kept_bytes -= std::mem::replace(earlier, source).kept_bytes,
            None => self.sources.push(source),
        }
        Ok(())
    }

    fn remove(&mut self, name: &str) -> Result<(), Unanswerable> {
        let removed =
            self.places.remove(name).ok_or_else(|| Unanswerable::new(format!("no source is named {name:?}")))?;
        self.applied = None;
        self.kept_bytes -= self.sources.remove(removed).kept_bytes;
        self.places.values_mut().filter(|place| **place > removed).for_each(|place| *place -= 1);
        Ok(())
    }

    fn check(&mut self, request: &CheckRequest, reviews: Vec<Review>) -> Result<CheckReport, Unanswerable> {
        self.applied(&request.options).map(|applied| super::check::answer(applied, request, reviews))
    }

    fn resolve(&mut self, resolve: &Resolve) -> Result<Resolved, Unanswerable> {
        match resolve {
            Resolve::Check(check) => self.applied(&check.options).map(|applied| crate::plugins::resolve(&[applied])),
            Resolve::Review(asked) => self.webhook()?.resolve(&asked.review),
            Resolve::Diff(diff) => {
                let [context, old, new] = self.sides(diff)?;
                super::diff::resolve(&context, &old, &new, &diff.options)
            }
        }
    }

    fn diff(&self, request: &DiffRequest, reviews: Vec<Review>) -> Result<DiffReport, Unanswerable> {
        let [context, old, new] = self.sides(request)?;
        super::diff::answer(&context, &old, &new, &request.options, reviews)
    }

    /// The context, the old side and the new.
    fn sides(&self, request: &DiffRequest) -> Result<[Vec<Rc<Source>>; 3], Unanswerable> {
        let named = |names: &[String]| -> Result<Vec<_>, Unanswerable> {
            let mut seen = rustc_hash::FxHashSet::default();
            let sources = names.iter().filter(|name| seen.insert(*name)).map(|name| {
                let place = self.places.get(name.as_str()).ok_or_else(|| {
                    Unanswerable::new(format!("no source is named {name:?}"))
                        .with_choices(self.sources.iter().map(|source| &*source.name))
                })?;
                Ok(Rc::clone(&self.sources[*place]))
            });
            sources.collect()
        };
        Ok([named(&request.context)?, named(&request.old)?, named(&request.new)?])
    }

    fn simulate(&mut self, request: &policy_api::SimulateRequest) -> Result<Simulation, Unanswerable> {
        Simulation::new(Rc::clone(self.shared(&request.options)?), request)
    }

    fn start_webhook(&mut self, start: policy_api::StartWebhook) -> Result<policy_api::WebhookStarted, Unanswerable> {
        let (webhook, started) = Webhook::start(start, &self.sources)?;
        self.webhook = Some(webhook);
        Ok(started)
    }

    fn webhook(&mut self) -> Result<&mut Webhook, Unanswerable> {
        self.webhook.as_mut().ok_or_else(|| Unanswerable::new("no webhook has been started"))
    }

    fn applied(&mut self, options: &Options) -> Result<&Applied, Unanswerable> {
        self.shared(options).map(Rc::as_ref)
    }

    fn shared(&mut self, options: &Options) -> Result<&Rc<Applied>, Unanswerable> {
        let kept = self.applied.take().filter(|(kept, _)| kept == options);
        let entry = match kept {
            Some(entry) => entry,
            None => {
                let configs = self.sources.iter().flat_map(|source| &source.configs).flatten();
                configs.chain([options]).try_for_each(crate::rules::validate)?;
                (options.clone(), Rc::new(Applied::new(Cluster::new(&self.sources, options)?)))
            }
        };
        Ok(&self.applied.insert(entry).1)
    }
}
