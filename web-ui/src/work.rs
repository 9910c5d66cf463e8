//! What the user has made, and the one format in which it is saved, linked and downloaded.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use policy_api::{ObjectName, Options};
use serde::{Deserialize, Serialize};

use crate::source::{self, BEFORE, FIRST_NAME, Source, Sources};
use crate::view::View;

const VERSION: u32 = 1;
/// Each is a tab.
pub(crate) const MOST_FILES: usize = 200;

/// Each view's settings, as the JSON of a type that only the view knows.
pub(crate) type ViewStates = Rc<BTreeMap<View, Rc<String>>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Work {
    /// At least one, and no two of a name.
    pub(crate) files: Sources,
    /// The name of the file in the editor.
    pub(crate) open: String,
    pub(crate) options: Options,
    pub(crate) view: View,
    pub(crate) workload: Option<ObjectName>,
    pub(crate) views: ViewStates,
}

impl Default for Work {
    fn default() -> Self {
        Self {
            files: Rc::new(vec![Source::new(FIRST_NAME, "")]),
            open: FIRST_NAME.to_owned(),
            options: Options::default(),
            view: View::default(),
            workload: None,
            views: ViewStates::default(),
        }
    }
}

/// Within a version, fields are only added. `tests/browser/frozen` has a sample of each version.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Stored<'a> {
    /// The version. It comes first, which is how a downloaded file is told from a manifest.
    podfit: u32,
    files: Vec<StoredFile<'a>>,
    open: String,
    kube_version: Option<String>,
    feature_gates: BTreeMap<String, bool>,
    view: View,
    workload: Option<ObjectName>,
    views: Vec<(View, String)>,
}

#[derive(Serialize, Deserialize)]
struct StoredFile<'a> {
    name: String,
    text: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Versioned {
    podfit: u32,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("it is damaged")]
    Damaged,
    #[error("it was made by a newer podfit")]
    Newer,
    #[error("it has more than {MOST_FILES} files")]
    Crowded,
}

impl Work {
    pub(crate) fn of(files: impl IntoIterator<Item = Source>) -> Self {
        let mut work = Self { files: Sources::default(), ..Self::default() };
        files.into_iter().for_each(|file| work.put(file));
        work.mend();
        work
    }

    pub(crate) fn to_json(&self) -> String {
        let files =
            self.files.iter().map(|file| StoredFile { name: file.name.clone(), text: file.text.as_str().into() });
        let stored = Stored {
            podfit: VERSION,
            files: files.collect(),
            open: self.open.clone(),
            kube_version: self.options.kube_version.clone(),
            feature_gates: self.options.feature_gates.clone(),
            view: self.view,
            workload: self.workload.clone(),
            views: self.views.iter().map(|(view, json)| (*view, json.to_string())).collect(),
        };
        serde_json::to_string(&stored).expect("its only map has string keys")
    }

    pub(crate) fn from_json(json: &str) -> Result<Self, Unreadable> {
        match serde_json::from_slice(json.as_bytes()) {
            Ok(Versioned { podfit: VERSION }) => {}
            Ok(Versioned { podfit }) if podfit > VERSION => return Err(Unreadable::Newer),
            _ => return Err(Unreadable::Damaged),
        }
        let Stored { files, open, kube_version, feature_gates, view, workload, views, .. } =
            serde_json::from_slice(json.as_bytes()).map_err(|_| Unreadable::Damaged)?;
        // A work that has only an old side gains a blank manifest, and must open again once that is saved.
        let blank = usize::from(files.iter().all(|file| file.name.starts_with(BEFORE)));
        if files.len() + blank > MOST_FILES {
            return Err(Unreadable::Crowded);
        }
        let files = Self::of(files.into_iter().map(|file| Source::new(file.name, file.text))).files;
        let options = Options { kube_version, feature_gates, ..Options::default() };
        let mut work = Self { files, open, options, view, workload, views: ViewStates::default() };
        views.into_iter().for_each(|(view, json)| work.set_view_state(view, json));
        work.mend();
        Ok(work)
    }

    /// Whether a file is what `to_json` wrote, perhaps indented since.
    pub(crate) fn is_json(text: &str) -> bool {
        text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with("\"podfit\""))
    }

    pub(crate) fn manifests(&self) -> Sources {
        Rc::new(self.files.iter().filter(|file| !file.is_before()).cloned().collect())
    }

    pub(crate) fn before(&self) -> Sources {
        Rc::new(self.files.iter().filter(|file| file.is_before()).cloned().collect())
    }

    pub(crate) fn text(&self, name: &str) -> &str {
        source::find(&self.files, name).map_or("", |file| &file.text)
    }

    /// Adds a file, or replaces the one of its name.
    pub(crate) fn put(&mut self, file: Source) {
        let files = Rc::make_mut(&mut self.files);
        match files.iter_mut().find(|other| other.name == file.name) {
            Some(other) => *other = file,
            None => files.push(file),
        }
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&Source) -> bool) {
        Rc::make_mut(&mut self.files).retain(keep);
        self.mend();
    }

    /// `name`, or if that is taken, the same with a number before its extension.
    pub(crate) fn free_name(&self, name: &str) -> String {
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let mut names =
            std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{stem}-{number}{extension}")));
        names.find(|name| source::find(&self.files, name).is_none()).unwrap_or_default()
    }

    pub(crate) fn set_view_state(&mut self, view: View, json: String) {
        Rc::make_mut(&mut self.views).insert(view, Rc::new(json));
    }

    /// Sees to it that there is a manifest, and that the open file exists.
    pub(crate) fn mend(&mut self) {
        if self.files.iter().all(Source::is_before) {
            self.put(Source::new(FIRST_NAME, ""));
        }
        if source::find(&self.files, &self.open).is_none() {
            self.open = self.manifests()[0].name.clone();
        }
    }
}
