//! From the paths on the command line to a session that holds their manifests.

mod live;
mod rendering;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use podfit::api::{LoadTrace, Options, Purpose};
use podfit::{Engine, Error, Limits, Session, Source};
use walkdir::{DirEntry, WalkDir};

pub(crate) use self::live::CLUSTER;
use self::rendering::{Part, Recipe};
use crate::args::{Common, RenderingArgs};
use crate::file::{File, Origin, name, unreadable};
use crate::status::Failure;
use crate::{config, output};

const EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "kyaml"];
const STDIN: &str = "<stdin>";

/// A file to load, with its content if it is rendered.
type Input = (File, Vec<u8>);

/// Loads the paths in order, after the cluster if that is asked for. With neither, it loads standard input.
pub(crate) fn load<F: ValueEnum + Send + Sync>(
    paths: &[PathBuf],
    common: &Common<F>,
    purpose: Purpose,
) -> Result<Session, Failure> {
    load_files(paths, common, purpose).map(|(session, _)| session)
}

pub(crate) fn load_files<F: ValueEnum + Send + Sync>(
    paths: &[PathBuf],
    common: &Common<F>,
    purpose: Purpose,
) -> Result<(Session, Vec<File>), Failure> {
    let mut inputs = Inputs::new(common);
    if paths.is_empty() && !common.is_live() {
        if io::stdin().is_terminal() {
            return Err(Failure::Usage("no manifests given; name a file or folder with -f, or pipe them in"));
        }
        inputs.add_named(Path::new("-"))?;
    }
    // All are found before any is read, so that a mistyped path is reported at once.
    for path in paths {
        inputs.add_named(path)?;
    }
    note_unused_values(&common.rendering, inputs.has_a_chart);
    session(common.live_source(purpose)?, inputs.files)
}

/// The names of the sources of the old side, the new side and the context.
type Sides = [Vec<String>; 3];

/// Loads the two sides of a change and their context.
pub(crate) fn load_sides<F: ValueEnum + Send + Sync>(
    old: &Path,
    new: &Path,
    common: &Common<F>,
) -> Result<(Session, Vec<File>, Sides), Failure> {
    let context = &common.files;
    let piped = [is_stdin(old), is_stdin(new), context.iter().any(|path| is_stdin(path))];
    if piped.into_iter().filter(|is_piped| *is_piped).count() > 1 {
        return Err(Failure::Usage("standard input can be only one of OLD, NEW and the context"));
    }
    let [mut before, mut after, mut shared] = [(); 3].map(|()| Inputs::new(common));
    (before.twin, after.twin) = (Some([old, new]), Some([new, old]));
    before.add_named(old)?;
    after.add_named(new)?;
    // A folder of context may well hold the sides themselves.
    shared.rendered.extend(before.rendered.union(&after.rendered).cloned());
    context.iter().try_for_each(|path| shared.add_named(path))?;
    let is_on_a_side = |path: &Path| [&before, &after].iter().any(|side| side.places.contains_key(&identity(path)));
    shared.files.retain(|(file, _)| !(file.is_discovered() && is_on_a_side(&file.path)));
    note_unused_values(&common.rendering, before.has_a_chart || after.has_a_chart || shared.has_a_chart);

    let groups = [before.files, after.files, shared.files];
    let mut names: Sides = groups.each_ref().map(|files| files.iter().map(|(file, _)| file.name.clone()).collect());
    let cluster = common.live_source(Purpose::Check)?;
    if cluster.is_some() {
        names[2].insert(0, CLUSTER.to_owned());
    }
    let mut seen = HashSet::new();
    let (session, files) =
        session(cluster, groups.into_iter().flatten().filter(|(file, _)| seen.insert(file.name.clone())))?;
    Ok((session, files, names))
}

fn note_unused_values(args: &RenderingArgs, has_a_chart: bool) {
    if !has_a_chart && !args.helm_values.is_empty() {
        output::note("--helm-values has no effect, since no Helm chart is rendered");
    }
}

fn session(
    cluster: Option<Source<'_>>,
    inputs: impl IntoIterator<Item = Input>,
) -> Result<(Session, Vec<File>), Failure> {
    let (mut session, mut files) = (Engine::new()?.session(Limits::default()), Vec::new());
    cluster.into_iter().try_for_each(|cluster| session.load(cluster))?;
    for (file, rendered) in inputs {
        session.load(match file.origin {
            Origin::Disk { discovered } => Source::path(&file.name, &file.path).discovered(discovered),
            Origin::Stdin => Source::reader(STDIN, io::stdin()),
            Origin::Rendered { .. } => Source::bytes(&file.name, rendered),
        })?;
        files.push(file);
    }
    Ok((session, files))
}

/// A load or a usage history, as it is; the module reads it.
pub(crate) fn trace(path: &Path) -> Result<LoadTrace, Error> {
    whole(path).map(|(name, bytes)| LoadTrace::from_file(name, bytes))
}

/// The name and bytes of a file that goes with the manifests at `manifests`.
pub(crate) fn beside_manifests(path: &Path, manifests: &[PathBuf]) -> Result<(String, Vec<u8>), Failure> {
    if is_stdin(path) && (manifests.is_empty() || manifests.iter().any(|path| is_stdin(path))) {
        return Err(Failure::Usage("standard input can be read only once; name a file for the other"));
    }
    Ok(whole(path)?)
}

pub(crate) fn whole(path: &Path) -> Result<(String, Vec<u8>), Error> {
    let (name, bytes) = if is_stdin(path) {
        (STDIN.to_owned(), read_whole(io::stdin()))
    } else {
        (path.display().to_string(), fs::File::open(path).and_then(read_whole))
    };
    Ok((name, bytes.map_err(|cause| unreadable(path, cause))?))
}

/// The module takes no larger file in a request, and copying one to it could exhaust the memory before it says so.
fn read_whole(reader: impl Read) -> io::Result<Vec<u8>> {
    const LARGEST: u64 = 256 << 20;
    let mut bytes = Vec::new();
    if reader.take(LARGEST + 1).read_to_end(&mut bytes)? as u64 > LARGEST {
        return Err(io::Error::other(format!("it may be {} MiB at most", LARGEST >> 20)));
    }
    Ok(bytes)
}

/// Each file once, however many paths and links lead to it.
struct Inputs<'a> {
    rendering: &'a RenderingArgs,
    options: Options,
    files: Vec<Input>,
    places: HashMap<PathBuf, usize>,
    folders: HashSet<PathBuf>,
    /// The folders of charts and kustomizations.
    rendered: HashSet<PathBuf>,
    has_a_chart: bool,
    /// For a side of a change, its own path and the other side's.
    twin: Option<[&'a Path; 2]>,
}

impl<'a> Inputs<'a> {
    fn new<F: ValueEnum + Send + Sync>(common: &'a Common<F>) -> Self {
        let (files, places, folders, rendered, has_a_chart, twin) = Default::default();
        Self {
            rendering: &common.rendering,
            options: common.options(),
            files,
            places,
            folders,
            rendered,
            has_a_chart,
            twin,
        }
    }

    fn add_named(&mut self, path: &Path) -> Result<(), Failure> {
        let is_folder = !is_stdin(path) && fs::metadata(path).map_err(|cause| unreadable(path, cause))?.is_dir();
        match self.recipe(path) {
            Some(recipe) => self.add_rendered(&recipe)?,
            None if is_folder => self.add_folder(path)?,
            None => self.add_file(path, false),
        }
        Ok(())
    }

    fn recipe(&self, path: &Path) -> Option<Recipe> {
        if self.rendering.no_render || is_stdin(path) { None } else { Recipe::at(path) }
    }

    fn add_rendered(&mut self, recipe: &Recipe) -> Result<(), Failure> {
        let folder = identity(recipe.folder());
        if !self.rendered.contains(&folder) {
            for Part { path, from, bytes } in recipe.render(self.rendering, &self.options)? {
                let name = format!("{} (rendered)", name(&path));
                self.files.push((File { name, path, origin: Origin::Rendered { from } }, bytes));
            }
            self.rendered.insert(folder);
            self.has_a_chart |= recipe.is_chart();
        }
        Ok(())
    }

    /// Whether a folder on the way is a chart, and is now rendered. One that cannot be, such as a library, must not end
    /// the run. Kustomize folders stay plain files, since each overlay would repeat its base.
    fn add_chart(&mut self, folder: &Path) -> bool {
        let Some(chart) = self.recipe(folder).filter(Recipe::is_chart) else { return false };
        let noted = |failure: &Failure| output::note(&format!("{failure}, so its files are read as they are"));
        self.add_rendered(&chart).inspect_err(noted).is_ok()
    }

    fn add_folder(&mut self, root: &Path) -> Result<(), Error> {
        let mut walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            match entry {
                Ok(folder) if folder.file_type().is_dir() => {
                    if !self.enters(&folder) || self.add_chart(folder.path()) {
                        walk.skip_current_dir();
                    }
                }
                Ok(file) if file.file_type().is_file() && is_manifest(file.path()) && !self.excludes(file.path()) => {
                    self.add_file(file.path(), true);
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    // A loop has no I/O error, and what is in it is found anyway.
                    if let Some(cause) = error.into_io_error()
                        && (path == root || (may_hold_manifests(&path) && !self.excludes(&path)))
                    {
                        return Err(unreadable(&path, cause));
                    }
                }
            }
        }
        Ok(())
    }

    fn enters(&mut self, folder: &DirEntry) -> bool {
        let path = folder.path();
        (folder.depth() == 0 || !(is_skipped(path) || self.excludes(path))) && self.folders.insert(identity(path))
    }

    /// What is left out of one side is left out of the other, or it would show as added or removed.
    fn excludes(&self, path: &Path) -> bool {
        let twin = self.twin.and_then(|[own, other]| Some(other.join(path.strip_prefix(own).ok()?)));
        [Some(path), twin.as_deref()].into_iter().flatten().any(|path| config::project().excludes(path))
    }

    fn add_file(&mut self, path: &Path, discovered: bool) {
        let place = *self.places.entry(identity(path)).or_insert(self.files.len());
        match self.files.get_mut(place) {
            Some((File { origin: Origin::Disk { discovered: earlier }, .. }, _)) => *earlier &= discovered,
            Some(_) => {}
            None => {
                let (name, origin) = if is_stdin(path) {
                    (STDIN.to_owned(), Origin::Stdin)
                } else {
                    (name(path), Origin::Disk { discovered })
                };
                self.files.push((File { name, path: path.to_owned(), origin }, Vec::new()));
            }
        }
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn is_skipped(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "node_modules")
}

/// Editors leave dangling links such as `.#web.yaml`, and build tools leave others. Those are no loss.
fn may_hold_manifests(path: &Path) -> bool {
    !is_skipped(path) && (is_manifest(path) || path.is_dir())
}

/// A pipe has no canonical path.
fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
