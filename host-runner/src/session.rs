use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use policy_api::{
    AdvanceSimulation, FinishSimulation, OpenSource, Question, RemoveSource, SimulateReport, SimulateRequest,
    StartSimulation,
};

use crate::instance::Instance;
use crate::source::Content;
use crate::{Error, Limits, MODULE_SHA256, Report, Source};

/// An instance of the module and the sources loaded into it. Use one for each thread.
///
/// A trap, the memory cap or the deadline fails the call that met it. The next call takes a fresh instance and loads
/// the sources again; if one cannot be, that call fails too, so that no answer rests on part of the input.
pub struct Session {
    module: wasmtime::Module,
    limits: Limits,
    instance: Option<Instance>,
    sources: HashMap<String, Loaded>,
    loads: u64,
}

struct Loaded {
    /// Quotas are charged in input order, so a restart keeps it.
    place: u64,
    label: OpenSource,
    origin: Origin,
}

/// Where a source's bytes can be had again.
enum Origin {
    Bytes(Vec<u8>),
    Path(PathBuf),
    /// Nowhere, but the running instance has them.
    Stream,
    /// Nowhere.
    Lost,
}

impl Session {
    pub(crate) fn new(module: wasmtime::Module, limits: Limits) -> Self {
        Self { module, limits, instance: None, sources: HashMap::new(), loads: 0 }
    }

    /// Applies from the next call. Memory that the module already has is not taken back.
    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
        if let Some(instance) = &mut self.instance {
            instance.set_limits(limits);
        }
    }

    /// Loads a source, in the place of an earlier one of its name. On failure the session has none of that name.
    pub fn load(&mut self, source: Source<'_>) -> Result<(), Error> {
        let Source { label, content } = source;
        self.loads += 1;
        let place = self.sources.get(&label.name).map_or(self.loads, |earlier| earlier.place);
        // Should the instance need restarting first, what is being replaced is not loaded again.
        if let Some(earlier) = self.sources.get_mut(&label.name) {
            earlier.origin = Origin::Lost;
        }
        match self.stream(&label, content) {
            Ok(origin) => {
                self.sources.insert(label.name.clone(), Loaded { place, label, origin });
                Ok(())
            }
            Err(error) => self.remove(&label.name).and(Err(error)),
        }
    }

    /// Forgets a source, if there is one of that name.
    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        self.sources.remove(name);
        let Some(instance) = self.instance.as_mut().filter(|instance| !instance.is_stopped()) else { return Ok(()) };
        match instance.ask(RemoveSource { name: name.to_owned() }) {
            // The module refuses a name that it does not know.
            Err(Error::Unanswerable(_)) => Ok(()),
            outcome => outcome,
        }
    }

    /// Asks about everything that is loaded.
    pub fn ask<Q: Question<Answer: Report>>(&mut self, question: Q) -> Result<Q::Answer, Error> {
        let mut report = self.with_every_source()?.ask(question)?;
        MODULE_SHA256.clone_into(&mut report.header_mut().module);
        Ok(report)
    }

    /// Gives what [`ask`](Self::ask) would, a stretch at a time. `on_progress` hears how much is done, from 0 to 1, and
    /// the deadline applies to each stretch.
    pub fn simulate(
        &mut self,
        request: SimulateRequest,
        mut on_progress: impl FnMut(f64),
    ) -> Result<SimulateReport, Error> {
        let instance = self.with_every_source()?;
        let mut progress = instance.ask(StartSimulation(request))?;
        while !progress.done {
            on_progress(progress.fraction);
            progress = instance.ask(AdvanceSimulation::default())?;
        }
        self.ask(FinishSimulation {})
    }

    /// Sends a JSON [`Request`](policy_api::Request) and gives the module's reply untouched, to compare with another
    /// host's. The session does not know of a source that is opened or removed this way.
    pub fn request_bytes(&mut self, request: &[u8]) -> Result<Vec<u8>, Error> {
        self.with_every_source()?.request(request).map(<[u8]>::to_vec)
    }

    fn stream(&mut self, label: &OpenSource, content: Content<'_>) -> Result<Origin, Error> {
        let instance = self.running()?;
        match content {
            Content::Bytes(bytes) => instance.load(label, bytes.as_slice()).map(|()| Origin::Bytes(bytes)),
            Content::Reader(reader) => instance.load(label, reader).map(|()| Origin::Stream),
            Content::Path(path) => {
                let file = open(label, &path)?;
                instance.load(label, &file)?;
                // A pipe, such as the shell's `<(…)`, would be empty the second time.
                let regular = file.metadata().is_ok_and(|metadata| metadata.is_file());
                Ok(if regular { Origin::Path(std::path::absolute(&path).unwrap_or(path)) } else { Origin::Stream })
            }
        }
    }

    pub(crate) fn with_every_source(&mut self) -> Result<&mut Instance, Error> {
        self.running()?;
        let lost = self.sources.values().filter(|source| matches!(source.origin, Origin::Lost));
        match lost.min_by_key(|source| source.place) {
            Some(source) => Err(Error::Consumed { name: source.label.name.clone() }),
            None => self.running(),
        }
    }

    fn running(&mut self) -> Result<&mut Instance, Error> {
        let instance = match self.instance.take().filter(|instance| !instance.is_stopped()) {
            Some(instance) => instance,
            None => self.restart()?,
        };
        Ok(self.instance.insert(instance))
    }

    fn restart(&mut self) -> Result<Instance, Error> {
        let mut instance = Instance::new(&self.module, self.limits)?;
        let mut sources: Vec<_> = self.sources.values_mut().collect();
        sources.sort_by_key(|source| source.place);
        for Loaded { label, origin, .. } in sources {
            match origin {
                Origin::Bytes(bytes) => instance.load(label, bytes.as_slice())?,
                Origin::Path(path) => instance.load(label, open(label, path)?)?,
                Origin::Stream | Origin::Lost => {
                    *origin = Origin::Lost;
                    // Holds the place for the source that replaces it.
                    instance.load(label, io::empty())?;
                }
            }
        }
        Ok(instance)
    }
}

fn open(label: &OpenSource, path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|cause| Error::Read { name: label.name.clone(), cause })
}
