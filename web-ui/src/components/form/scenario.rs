//! The input's last Scenario, as a form reads and writes it.
//!
//! A control's change shows at once, laid over what the text says. The module then works out the edit to the text, and
//! the change is forgotten when the text has it.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use policy_api::{ReadScenario, WriteScenario};
use serde_json::{Map, Value};
use yew::prelude::*;

use crate::hooks::{Job, Pace, use_answer};
use crate::page::Page;
use crate::source;

/// For an input that has no Scenario, so that the manifests stay as they are.
const FILE: &str = "scenario.yaml";
/// New text is read and checked again, which a slider in motion should not wait for.
const SLIDER_PAUSE: Duration = Duration::from_millis(250);

/// It may be made again to a spec that already has it.
type Change = Box<dyn Fn(&mut Value)>;

#[derive(Clone, PartialEq)]
pub(crate) struct Scenario {
    pub(crate) spec: Rc<Value>,
    /// The page's sources do not say `spec` yet.
    pub(crate) is_pending: bool,
    /// That, or they are still being read.
    pub(crate) is_busy: bool,
    on_change: Callback<(Change, Duration)>,
}

impl Scenario {
    pub(crate) fn change(&self, change: impl Fn(&mut Value) + 'static) {
        self.on_change.emit((Box::new(change), Duration::ZERO));
    }

    /// For a change that another may follow at once.
    pub(crate) fn slide(&self, change: impl Fn(&mut Value) + 'static) {
        self.on_change.emit((Box::new(change), SLIDER_PAUSE));
    }

    /// Sets one field of the spec to what `value` makes of a control's output.
    pub(crate) fn setter<T>(&self, path: &[&str], value: impl Fn(T) -> Option<Value> + 'static) -> Callback<T> {
        let (scenario, path): (_, Vec<String>) = (self.clone(), path.iter().map(|key| (*key).to_owned()).collect());
        Callback::from(move |output| {
            let (path, value) = (path.clone(), value(output));
            scenario.change(move |spec| set(spec, &path.iter().map(String::as_str).collect::<Vec<_>>(), value.clone()));
        })
    }
}

/// Of a view that has what-ifs.
#[derive(PartialEq, Properties)]
pub(crate) struct WhatIfProps {
    pub(crate) page: Page,
    pub(crate) scenario: Option<Scenario>,
}

#[derive(Default)]
struct Unwritten {
    changes: Vec<Change>,
    /// How many there have ever been. `changes` is emptied between two frames, so its length can hide a new one.
    made: usize,
    /// A spec of the text, and the same with `changes` made. A long drag would otherwise make them all for each frame.
    base: Value,
    spec: Value,
    pause: Duration,
    job: Option<Job>,
    /// The check of the text that was last edited. Nothing more can be worked out until there is a newer one.
    edited: Option<u32>,
}

impl Unwritten {
    fn over(&mut self, written: &Value) -> Value {
        if self.base != *written {
            (self.base, self.spec) = (written.clone(), written.clone());
            self.changes.iter().for_each(|change| change(&mut self.spec));
        }
        self.spec.clone()
    }

    fn push(&mut self, change: Change, pause: Duration) {
        self.cancel();
        change(&mut self.spec);
        self.changes.push(change);
        self.made += 1;
        self.pause = pause;
    }

    fn cancel(&mut self) {
        self.job.take().iter().for_each(Job::cancel);
    }

    fn forget(&mut self) {
        self.cancel();
        *self = Self { made: self.made, ..Self::default() };
    }
}

/// Gives nothing until the Scenario has been read once. Unless it `is_shown`, it is read only to write what is left.
#[hook]
pub(crate) fn use_scenario(page: &Page, is_shown: bool) -> Option<Scenario> {
    let unwritten = use_mut_ref(Unwritten::default);
    // What waited for a broken text to be mended is not meant for one that takes its place.
    use_memo(page.other_texts, |_| unwritten.borrow_mut().forget());
    let is_needed = is_shown || !unwritten.borrow().changes.is_empty();
    let read = use_answer(page, is_needed.then(|| page.query(ReadScenario {})), Pace::Now);
    let redraw = use_force_update();

    let written = read.answer.as_ref().and_then(|answer| answer.as_ref().ok()?.spec.as_object());
    let written = Value::Object(written.cloned().unwrap_or_default());
    let spec = unwritten.borrow_mut().over(&written);
    let is_edited = unwritten.borrow().edited == Some(page.checks);
    let (is_pending, spec) = (is_edited || spec != written, Rc::new(spec));

    let made = unwritten.borrow().made;
    let (shared, wanted, context, on_refusal) = (unwritten.clone(), spec.clone(), page.clone(), redraw.clone());
    use_effect_with((made, page.checks, read.is_stale), move |(.., is_stale)| {
        let mut unwritten = shared.borrow_mut();
        unwritten.cancel();
        if *is_stale || is_edited {
            return;
        }
        if !is_pending {
            // Those that came after this frame was drawn stay.
            let written = unwritten.changes.len().saturating_sub(unwritten.made - made);
            unwritten.changes.drain(..written);
            return;
        }
        let job = context.engines.job(Pace::Now, Callback::noop());
        unwritten.job = Some(job.clone());
        yew::platform::spawn_local(write(context, job, wanted, shared.clone(), on_refusal));
    });

    let on_change = Callback::from(move |(change, pause): (Change, Duration)| {
        unwritten.borrow_mut().push(change, pause);
        redraw.force_update();
    });
    read.answer.is_some().then_some(Scenario { spec, is_pending, is_busy: is_pending || read.is_stale, on_change })
}

async fn write(page: Page, job: Job, spec: Rc<Value>, unwritten: Rc<RefCell<Unwritten>>, redraw: UseForceUpdateHandle) {
    let pause = unwritten.borrow().pause;
    gloo_timers::future::sleep(pause).await;
    let answer = job.ask(&page.query(WriteScenario { spec: (*spec).clone() })).await;
    let amendment = match answer.filter(|_| job.is_wanted()) {
        None => return,
        Some(Ok(amendment)) => amendment,
        Some(Err(reason)) => {
            page.notify(format!("Nothing was changed: {reason}."));
            unwritten.borrow_mut().forget();
            return redraw.force_update();
        }
    };
    let file = amendment.file.clone().unwrap_or_else(|| FILE.to_owned());
    let read = source::find(&page.sources, &file).map(|file| file.text.clone()).unwrap_or_default();
    let edited = match amendment.file {
        Some(_) => source::edited(&read, &amendment.edits),
        None if read.trim().is_empty() => source::edited("", &amendment.edits),
        None => source::edited("", &amendment.edits).map(|document| format!("{read}\n---\n{document}")),
    };
    // The same text is not checked again, so there would be nothing to end the wait.
    let Some(edited) = edited.filter(|edited| *edited != *read) else {
        unwritten.borrow_mut().forget();
        return redraw.force_update();
    };
    let check = page.checks;
    // If the editor is ahead of what the module read, the next check brings another try.
    page.rewrite(&file, move || {
        unwritten.borrow_mut().edited = Some(check);
        edited
    });
}

/// Sets a field, or removes it along with each map that this leaves empty.
pub(crate) fn set(map: &mut Value, path: &[&str], value: Option<Value>) {
    let Some((key, rest)) = path.split_first() else { return };
    let mut entries = if let Value::Object(entries) = map.take() { entries } else { Map::new() };
    let value = if rest.is_empty() {
        value
    } else {
        let mut inner = entries.remove(*key).unwrap_or_default();
        set(&mut inner, rest, value);
        Some(inner).filter(|inner| inner.as_object().is_some_and(|inner| !inner.is_empty()))
    };
    match value {
        Some(value) => entries.insert((*key).to_owned(), value),
        None => entries.remove(*key),
    };
    *map = Value::Object(entries);
}

/// An empty list is removed.
pub(crate) fn edit_list(map: &mut Value, path: &[&str], edit: impl FnOnce(&mut Vec<Value>)) {
    let mut list = items(path.iter().fold(&*map, |value, key| &value[*key])).to_vec();
    edit(&mut list);
    set(map, path, (!list.is_empty()).then_some(Value::Array(list)));
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A scalar as a field shows it.
pub(crate) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// What was typed, as a number where that spells the same. A blank is no value.
pub(crate) fn quantity(typed: &str) -> Option<Value> {
    let typed = typed.trim();
    let number = serde_json::from_slice::<Value>(typed.as_bytes()).ok();
    let number = number.filter(|number| number.is_number() && text(number).as_deref() == Some(typed));
    number.or_else(|| (!typed.is_empty()).then(|| typed.into()))
}
