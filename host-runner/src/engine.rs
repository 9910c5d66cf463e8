use policy_api::{CheckReport, CheckRequest, ResizeReport, ResizeRequest};

use crate::{Error, Limits, Session, Source, clock, precompiled};

/// The module, loaded and ready to run. Make one and share it between threads; a clone is cheap.
#[derive(Clone)]
pub struct Engine {
    pub(crate) module: wasmtime::Module,
}

impl Engine {
    /// Compiles nothing: the module is embedded as machine code.
    pub fn new() -> Result<Self, Error> {
        let module = precompiled::load().map_err(Error::start)?;
        clock::start(module.engine().weak())?;
        Ok(Self { module })
    }

    /// A session with no sources, which shares nothing with any other.
    pub fn session(&self, limits: Limits) -> Session {
        Session::new(self.module.clone(), limits)
    }

    /// What Kubernetes will do with these manifests. To ask again without parsing again, use a [`Session`].
    pub fn check<'a>(
        &self,
        sources: impl IntoIterator<Item = Source<'a>>,
        request: CheckRequest,
    ) -> Result<CheckReport, Error> {
        self.holding(sources)?.ask(request)
    }

    /// Whether a resize of a pod or workload among these manifests lands, restarts a container or is refused.
    pub fn resize<'a>(
        &self,
        sources: impl IntoIterator<Item = Source<'a>>,
        request: ResizeRequest,
    ) -> Result<ResizeReport, Error> {
        self.holding(sources)?.ask(request)
    }

    fn holding<'a>(&self, sources: impl IntoIterator<Item = Source<'a>>) -> Result<Session, Error> {
        let mut session = self.session(Limits::default());
        sources.into_iter().try_for_each(|source| session.load(source))?;
        Ok(session)
    }
}
