//! Everything that the page knows, and the one reducer that changes it.

use std::rc::Rc;

use policy_api::{CheckReport, CheckRequest, Edit, ObjectName, Options, WorkloadReport};
use yew::{Reducible, UseReducerDispatcher};

use crate::engine::{Answer, Pace, Query, WorkerEvent};
use crate::example::Example;
use crate::plugins::{Plugin, PluginChange};
use crate::source::{self, BEFORE, FIRST_NAME, Source, Sources};
use crate::view::View;
use crate::work::{MOST_FILES, Work};

pub(crate) type Dispatch = UseReducerDispatcher<State>;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct State {
    pub(crate) work: Work,
    pub(crate) origin: Origin,
    /// How many works have been opened. With none, the page is still looking for the first.
    pub(crate) loads: u32,
    pub(crate) last_change: Change,
    /// The text has nothing to do with the results on show, which are then no use as the last good ones.
    is_other_text: bool,
    /// How many times that has come about.
    pub(crate) other_texts: u32,
    has_chosen_view: bool,
    /// Tells apart workloads of one name.
    row: usize,
    pub(crate) latest: Option<(Query<CheckRequest>, Answer<CheckReport>)>,
    /// What the views show: the latest check, or the one before the text broke.
    pub(crate) shown: Option<(Query<CheckRequest>, Rc<CheckReport>)>,
    /// How many have been shown.
    pub(crate) checks: u32,
    /// How many came too late for their text. It may be back by the next frame, and must then be checked again.
    pub(crate) outrun_checks: u32,
    pub(crate) jump: Jump,
    /// Which half a narrow screen shows.
    pub(crate) pane: Pane,
    pub(crate) toast: Option<Rc<Toast>>,
    /// Stays until it is dismissed.
    pub(crate) alert: Option<String>,
    pub(crate) module: Option<String>,
    /// They stay when another work is opened.
    pub(crate) plugins: Vec<Plugin>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    Example(&'static Example),
    /// A link or a blank page, which the user has not edited.
    #[default]
    Visit,
    Own,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Change {
    /// Another may follow, so the check waits.
    Typed,
    /// By a view's control. Those that follow each other closely are undone together.
    Rewritten,
    #[default]
    Single,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Pane {
    Editor,
    #[default]
    Results,
}

/// The editor goes to `line` whenever this changes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Jump {
    serial: u32,
    pub(crate) line: u32,
    pub(crate) takes_focus: bool,
}

#[derive(PartialEq, Eq)]
pub(crate) struct Toast {
    pub(crate) text: String,
    /// The files as they were.
    pub(crate) undo: Option<Sources>,
}

pub(crate) enum Action {
    Open(Work, Origin),
    /// Into the editor of the work that was opened at `loads`. `is_whole` if nothing of the file's earlier text is left.
    Typed {
        loads: u32,
        file: Source,
        is_whole: bool,
    },
    /// Edits, and the file as it was when they were worked out.
    Apply(Source, Vec<Edit>),
    /// The manifests as they were when it was worked out, a file's name, and its new text.
    Rewrite(Sources, String, Box<dyn FnOnce() -> String>),
    Insert(String),
    SetBefore(Vec<Source>),
    KeepAsBefore,
    AddFiles(Vec<Source>),
    NewFile,
    CloseFile(String),
    ShowFile(String),
    GoTo(String, u32),
    Undo,
    SetOptions(Options),
    Show(View),
    ShowPane(Pane),
    Select(usize),
    SetViewState(View, String),
    Checked(Query<CheckRequest>, Answer<CheckReport>),
    /// Shows the latest check, although part of the text is broken.
    ShowReadable,
    Worker(WorkerEvent),
    Plugins(PluginChange),
    Notify(String),
    DismissToast,
    Alert(Option<String>),
}

impl State {
    pub(crate) fn check_query(&self) -> Option<Query<CheckRequest>> {
        let question = CheckRequest::from(self.work.options.clone());
        (self.loads > 0).then(|| Query { sources: self.work.manifests(), question })
    }

    pub(crate) fn check_pace(&self) -> Pace {
        if self.last_change == Change::Typed { Pace::Typed } else { Pace::Now }
    }

    pub(crate) fn is_checking(&self) -> bool {
        self.latest.as_ref().is_none_or(|(query, _)| Some(query) != self.check_query().as_ref())
    }

    /// The latest answer, if it is not the one on show.
    pub(crate) fn withheld(&self) -> Option<&Answer<CheckReport>> {
        let (_, answer) = self.latest.as_ref()?;
        let is_shown = matches!((answer, &self.shown), (Ok(latest), Some((_, shown))) if Rc::ptr_eq(latest, shown));
        (!is_shown).then_some(answer)
    }

    /// The workload that was picked, or else the first.
    pub(crate) fn selected(&self) -> Option<usize> {
        let workloads = &self.shown.as_ref()?.1.workloads;
        let picked = self.work.workload.as_ref().and_then(|ObjectName { kind, namespace, name }| {
            let is_named = |it: &WorkloadReport| (&it.name, &it.namespace, &it.kind) == (name, namespace, kind);
            (0..workloads.len()).filter(|row| is_named(&workloads[*row])).min_by_key(|row| row.abs_diff(self.row))
        });
        picked.or((!workloads.is_empty()).then_some(0))
    }

    fn open(&mut self, work: Work, origin: Origin) {
        let is_blank = work.files.iter().all(|file| file.text.is_empty());
        let plugins = std::mem::take(&mut self.plugins);
        *self = Self { work, origin, plugins, loads: self.loads + 1, module: self.module.take(), ..Self::default() };
        if is_blank {
            self.go_to(self.work.open.clone(), 1, true);
        }
    }

    /// Every change to the files goes through here. One that has a `message` can be undone from its toast.
    fn change(&mut self, message: Option<String>, change: impl FnOnce(&mut Work)) {
        let before = self.work.files.clone();
        change(&mut self.work);
        self.last_change = Change::Single;
        if self.work.files != before {
            self.origin = Origin::Own;
            self.toast = message.map(|text| Rc::new(Toast { text, undo: Some(before) }));
        }
    }

    /// The user's own manifests take an example's place, and must not inherit its settings.
    fn leave_example(&mut self) {
        if matches!(self.origin, Origin::Example(_)) {
            let view = if self.has_chosen_view { self.work.view } else { View::Workloads };
            self.work = Work { view, options: self.work.options.clone(), ..Work::default() };
            self.origin = Origin::Own;
        }
    }

    fn begin_other_text(&mut self) {
        (self.is_other_text, self.other_texts) = (true, self.other_texts + 1);
    }

    fn typed(&mut self, file: Source, is_whole: bool) {
        if is_whole && !source::are_alike(self.work.text(&file.name), &file.text) {
            self.begin_other_text();
            if file.name == FIRST_NAME && self.work.before().is_empty() {
                self.leave_example();
            }
        }
        self.change(None, |work| work.put(file));
        self.last_change = Change::Typed;
    }

    /// A view's controls write to the text, and trying them does not make an example the user's own work.
    fn rewrite(&mut self, read: &Sources, name: &str, text: impl FnOnce() -> String) {
        if self.work.manifests() != *read {
            return;
        }
        let origin = self.origin;
        self.change(None, |work| work.put(Source::new(name, text())));
        (self.origin, self.last_change) = (origin, Change::Rewritten);
    }

    fn apply(&mut self, file: &Source, edits: &[Edit]) {
        let is_current = source::find(&self.work.files, &file.name) == Some(file);
        let Some(text) = source::edited(&file.text, edits).filter(|_| is_current) else {
            return self.notify("The text has changed since this was worked out, so nothing was applied.".to_owned());
        };
        let start = edits.iter().map(|edit| edit.span.start).min().unwrap_or_default();
        let line = line_after(file.text.get(..start as usize).unwrap_or_default());
        self.change(Some(format!("Changed {} at line {line}.", file.name)), |work| {
            work.put(Source::new(&file.name, text))
        });
        self.go_to(file.name.clone(), line, false);
    }

    fn insert(&mut self, yaml: &str) {
        let name = match &self.work.open {
            open if open.starts_with(BEFORE) || self.work.text(open).trim_start().starts_with(['{', '[']) => {
                self.work.free_name(FIRST_NAME)
            }
            open => open.clone(),
        };
        let text = self.work.text(&name);
        let start = match text.strip_suffix('\n').unwrap_or(text) {
            _ if text.trim().is_empty() => String::new(),
            text => format!("{text}\n---\n"),
        };
        let line = line_after(&start);
        self.change(Some(format!("Added to {name} at line {line}.")), |work| {
            work.put(Source::new(&name, start + yaml))
        });
        self.go_to(name, line, false);
    }

    /// Tells whether so many files are more than the page holds, and if so alerts. One place is kept for a Scenario.
    fn refuses(&mut self, files: usize) -> bool {
        if files >= MOST_FILES {
            self.alert =
                Some(format!("The page holds fewer than {MOST_FILES} files. The command line reads any number."));
        }
        files >= MOST_FILES
    }

    fn set_before(&mut self, files: Vec<Source>) {
        if self.refuses(self.work.manifests().len() + files.len()) {
            return;
        }
        let message = (!self.work.before().is_empty()).then(|| "Replaced the old side.".to_owned());
        self.change(message, |work| {
            work.retain(|file| !file.is_before());
            for Source { name, text } in files {
                work.put(Source { name: format!("{BEFORE}{}", name.strip_prefix(BEFORE).unwrap_or(&name)), text });
            }
        });
    }

    fn add_files(&mut self, files: Vec<Source>) {
        let Some(first) = files.first().map(|file| file.name.clone()) else { return };
        if self.refuses(self.work.files.len() + files.len()) {
            return;
        }
        let message =
            if files.len() == 1 { format!("Opened {first}.") } else { format!("Opened {} files.", files.len()) };
        let undo = Some(self.work.files.clone());
        self.leave_example();
        self.change(None, |work| {
            // Files of one name may come from different folders, so none takes another's place.
            Rc::make_mut(&mut work.files).retain(|file| !file.text.is_empty());
            for (place, Source { name, text }) in files.into_iter().enumerate() {
                let name = work.free_name(&name);
                if place == 0 {
                    work.open.clone_from(&name);
                }
                work.put(Source { name, text });
            }
            work.mend();
        });
        self.toast = Some(Rc::new(Toast { text: message, undo }));
        self.begin_other_text();
    }

    fn new_file(&mut self) {
        if !self.refuses(self.work.files.len() + 1) {
            let name = self.work.free_name(FIRST_NAME);
            self.change(None, |work| work.put(Source::new(&name, "")));
            self.go_to(name, 1, true);
        }
    }

    fn go_to(&mut self, file: String, line: u32, takes_focus: bool) {
        if source::find(&self.work.files, &file).is_some() {
            self.work.open = file;
            self.jump = Jump { serial: self.jump.serial + 1, line, takes_focus };
            if takes_focus {
                self.pane = Pane::Editor;
            }
        }
    }

    fn undo(&mut self) {
        if let Some(files) = self.toast.take().and_then(|toast| toast.undo.clone()) {
            self.change(None, |work| {
                work.files = files;
                work.mend();
            });
        }
    }

    fn select(&mut self, row: usize) {
        if let Some(WorkloadReport { kind, namespace, name, .. }) =
            self.shown.as_ref().and_then(|(_, report)| report.workloads.get(row)).cloned()
        {
            (self.row, self.work.workload) = (row, Some(ObjectName { kind, namespace, name }));
        }
    }

    /// A text with more broken documents than the one on show does not replace it, unless that was empty or another.
    fn checked(&mut self, query: Query<CheckRequest>, answer: Answer<CheckReport>) {
        if Some(&query) != self.check_query().as_ref() {
            self.outrun_checks += 1;
            return;
        }
        if let Ok(report) = &answer
            && self.shown.as_ref().is_none_or(|(_, shown)| {
                let (old, new) = (&shown.input, &report.input);
                old.objects == 0 || new.unreadable <= old.unreadable || (self.is_other_text && new.objects > 0)
            })
        {
            self.is_other_text = false;
            self.show(query.clone(), report.clone());
        }
        self.latest = Some((query, answer));
    }

    fn show(&mut self, query: Query<CheckRequest>, report: Rc<CheckReport>) {
        (self.shown, self.checks) = (Some((query, report)), self.checks + 1);
    }

    fn notify(&mut self, text: String) {
        self.toast = Some(Rc::new(Toast { text, undo: None }));
    }
}

/// The number of the line on which `text` ends.
fn line_after(text: &str) -> u32 {
    text.bytes().filter(|byte| *byte == b'\n').count() as u32 + 1
}

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
        let state = Rc::make_mut(&mut self);
        match action {
            Action::Open(work, origin) => state.open(work, origin),
            Action::Typed { loads, file, is_whole } if loads == state.loads => state.typed(file, is_whole),
            Action::Typed { .. } => {}
            Action::Apply(file, edits) => state.apply(&file, &edits),
            Action::Rewrite(read, name, text) => state.rewrite(&read, &name, text),
            Action::Insert(yaml) => state.insert(&yaml),
            Action::SetBefore(files) => state.set_before(files),
            Action::KeepAsBefore => state.set_before(state.work.manifests().to_vec()),
            Action::AddFiles(files) => state.add_files(files),
            Action::NewFile => state.new_file(),
            Action::CloseFile(name) => {
                state.change(Some(format!("Closed {name}.")), |work| work.retain(|file| file.name != name));
            }
            Action::ShowFile(name) => state.work.open = name,
            Action::GoTo(file, line) => state.go_to(file, line, true),
            Action::Undo => state.undo(),
            Action::SetOptions(options) => (state.work.options, state.last_change) = (options, Change::Single),
            Action::Show(view) => (state.work.view, state.has_chosen_view, state.pane) = (view, true, Pane::Results),
            Action::ShowPane(pane) => state.pane = pane,
            Action::Select(row) => state.select(row),
            Action::SetViewState(view, json) => state.work.set_view_state(view, json),
            Action::Checked(query, answer) => state.checked(query, answer),
            Action::ShowReadable => {
                if let Some((query, Ok(report))) = state.latest.clone() {
                    state.show(query, report);
                }
            }
            Action::Worker(WorkerEvent::Started { module }) => state.module = Some(module),
            Action::Worker(WorkerEvent::Lost(fault)) => {
                let text =
                    format!("The policy module stopped ({fault}) and was replaced. Your text is as you left it.");
                state.alert = Some(text);
            }
            Action::Plugins(change) => {
                change.apply(&mut state.plugins);
                (state.latest, state.work.view, state.pane) = (None, View::Workloads, Pane::Results);
            }
            Action::Notify(text) => state.notify(text),
            Action::DismissToast => state.toast = None,
            Action::Alert(text) => state.alert = text,
        }
        self
    }
}
