//! What a view may know and do.

use std::rc::Rc;

use policy_api::{CheckReport, Edit, Options, WorkloadReport};
use yew::prelude::*;

use crate::engine::{Engines, Query};
use crate::plugins::{Plugin, PluginChange};
use crate::source::{self, Source, Sources};
use crate::state::{Action, Dispatch, State};
use crate::view::View;
use crate::work::ViewStates;

#[derive(PartialEq, Properties)]
pub(crate) struct ViewProps {
    pub(crate) page: Page,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Page {
    /// Rises with each check, also with one that equals the last, as when a broken text is mended.
    pub(crate) checks: u32,
    /// The last text that could be read, which is what `check` answers. The editor may be ahead of it.
    pub(crate) sources: Sources,
    /// Rises when the editor's text gives way to an unrelated one.
    pub(crate) other_texts: u32,
    /// The old side of a comparison.
    pub(crate) before: Sources,
    pub(crate) options: Options,
    pub(crate) check: Rc<CheckReport>,
    /// A row of `check.workloads`, if there is any.
    pub(crate) selected: Option<usize>,
    pub(crate) views: ViewStates,
    pub(crate) plugins: Vec<Plugin>,
    pub(crate) engines: Rc<Engines>,
    dispatch: Dispatch,
}

impl Page {
    /// There is none until a check has answered.
    pub(crate) fn of(state: &State, engines: Rc<Engines>, dispatch: Dispatch) -> Option<Self> {
        let (query, check) = state.shown.clone()?;
        Some(Self {
            checks: state.checks,
            sources: query.sources,
            other_texts: state.other_texts,
            before: state.work.before(),
            options: query.question.options,
            check,
            selected: state.selected(),
            views: state.work.views.clone(),
            plugins: state.plugins.clone(),
            engines,
            dispatch,
        })
    }

    pub(crate) fn workload(&self) -> Option<&WorkloadReport> {
        self.check.workloads.get(self.selected?)
    }

    /// For showing an answer about an earlier text.
    pub(crate) fn as_of(&self, sources: &Sources) -> Self {
        Self { sources: sources.clone(), ..self.clone() }
    }

    pub(crate) fn query<Q>(&self, question: Q) -> Query<Q> {
        Query { sources: self.sources.clone(), question }
    }

    pub(crate) fn select(&self, row: usize) {
        self.dispatch.dispatch(Action::Select(row));
    }

    pub(crate) fn show(&self, view: View) {
        self.dispatch.dispatch(Action::Show(view));
    }

    pub(crate) fn set_view_state(&self, view: View, json: String) {
        self.dispatch.dispatch(Action::SetViewState(view, json));
    }

    /// The spans are into that file of `sources`.
    pub(crate) fn apply(&self, file: &str, edits: &[Edit]) {
        if let Some(file) = source::find(&self.sources, file) {
            self.dispatch.dispatch(Action::Apply(file.clone(), edits.to_vec()));
        }
    }

    /// Replaces a file's text or adds the file. `text` is called only if the editor still holds `sources`.
    pub(crate) fn rewrite(&self, file: &str, text: impl FnOnce() -> String + 'static) {
        self.dispatch.dispatch(Action::Rewrite(self.sources.clone(), file.to_owned(), Box::new(text)));
    }

    /// Appends a document to the open file.
    pub(crate) fn insert(&self, yaml: &str) {
        self.dispatch.dispatch(Action::Insert(yaml.to_owned()));
    }

    pub(crate) fn set_before(&self, files: Vec<Source>) {
        self.dispatch.dispatch(Action::SetBefore(files));
    }

    /// The editor's text, whether or not it has been checked.
    pub(crate) fn keep_as_before(&self) {
        self.dispatch.dispatch(Action::KeepAsBefore);
    }

    pub(crate) fn change_plugins(&self, change: PluginChange) {
        self.dispatch.dispatch(Action::Plugins(change));
    }

    pub(crate) fn go_to(&self, file: &str, line: u32) {
        self.dispatch.dispatch(Action::GoTo(file.to_owned(), line));
    }

    pub(crate) fn notify(&self, text: impl Into<String>) {
        self.dispatch.dispatch(Action::Notify(text.into()));
    }
}
