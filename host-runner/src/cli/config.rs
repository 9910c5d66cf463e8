//! Finds and reads `.podfit.yaml`.

mod globs;
mod place;
mod unused;
mod validate;

use std::cell::LazyCell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use podfit::api::{Config, Options};

use self::globs::Globs;
pub(crate) use self::place::Step;
use crate::args::{Command, ConfigArgs};
use crate::file::{File, Origin, unreadable};
use crate::status::Failure;
use crate::{encoding, paths};

const NAMES: [&str; 2] = [".podfit.yaml", ".podfit.yml"];
const LARGEST: u64 = 1 << 20;

static PROJECT: OnceLock<Project> = OnceLock::new();

/// The settings, and the file that they came from. Without a file, all are at their defaults.
#[derive(Default)]
pub(crate) struct Project {
    pub(crate) config: Config,
    /// As it is shown.
    pub(crate) file: PathBuf,
    text: String,
    excluded: Globs,
    /// The `paths` of each entry of `ignore`.
    ignored: Vec<Globs>,
}

/// Reads the file that holds for the rest of the run.
pub(crate) fn load(args: &ConfigArgs, command: &Command) -> Result<(), Failure> {
    // These use none, and must work beside a broken one: in a shell's start-up, or to look up a rule's name.
    let is_wanted = !args.no_config && !matches!(command, Command::Rules(_) | Command::Completions(_));
    if let Some(file) = args.config.clone().or_else(|| is_wanted.then(nearest).flatten()) {
        let project = Project::read(file)?;
        PROJECT.get_or_init(|| project);
    }
    Ok(())
}

pub(crate) fn project() -> &'static Project {
    PROJECT.get_or_init(Project::default)
}

/// Looks upwards as far as the top of the repository. Outside one, what lies above may be anybody's.
fn nearest() -> Option<PathBuf> {
    let here = env::current_dir().ok()?;
    let top = paths::repository().unwrap_or_else(|| here.clone());
    let folders = here.ancestors().take_while(|folder| folder.starts_with(&top));
    let found = folders.flat_map(|folder| NAMES.map(|name| folder.join(name))).find(|file| file.exists())?;
    Some(paths::relative(&found, &here))
}

impl Project {
    fn read(file: PathBuf) -> Result<Self, Failure> {
        let mut bytes = Vec::new();
        let read = fs::File::open(&file).and_then(|opened| opened.take(LARGEST + 1).read_to_end(&mut bytes));
        if read.map_err(|cause| unreadable(&file, cause))? as u64 > LARGEST {
            return Err(Failure::Invalid(format!("{}: a config may be at most 1 MiB long", file.display())));
        }
        let text = encoding::decode(&bytes);
        let mut project = Self { file, text, ..Self::default() };
        project.config = project.parse()?;
        project.excluded = project.globs(&[Step::Key("exclude")], &project.config.exclude)?;
        let entries = project.config.ignore.iter().enumerate().map(|(index, entry)| {
            project.globs(&[Step::Key("ignore"), Step::Index(index), Step::Key("paths")], &entry.paths)
        });
        project.ignored = entries.collect::<Result<_, _>>()?;
        project.validate()?;
        Ok(project)
    }

    fn globs(&self, at: &[Step<'_>], patterns: &[String]) -> Result<Globs, Failure> {
        Globs::new(&paths::folder_of(&self.file), patterns)
            .map_err(|(index, error)| self.fault(&[at, &[Step::Index(index)]].concat(), error))
    }

    /// A path of the file's, as seen from where podfit is run.
    pub(crate) fn resolve(&self, path: &str) -> PathBuf {
        paths::relative(&paths::folder_of(&self.file).join(path), Path::new("."))
    }

    /// The options of a request about these files.
    pub(crate) fn options(&self, files: &[File]) -> Options {
        let has_a_path = files.iter().filter(|file| !matches!(file.origin, Origin::Stdin));
        let ways = LazyCell::new(|| Vec::from_iter(has_a_path.map(|file| (&file.name, self.way_to(&file.path)))));
        self.config.options(|entry| {
            ways.iter().filter(|(_, way)| self.ignored[entry].cover(way)).map(|(name, _)| (*name).clone()).collect()
        })
    }

    fn way_to(&self, path: &Path) -> PathBuf {
        paths::relative(path, &paths::folder_of(&self.file))
    }

    /// Whether a walk passes it over. The config is no manifest.
    pub(crate) fn excludes(&self, path: &Path) -> bool {
        (!self.config.exclude.is_empty() && self.excluded.name(&self.way_to(path)))
            || path.file_name().is_some_and(|name| NAMES.iter().any(|known| name == *known))
    }

    /// The line and column of a value.
    fn place(&self, at: &[Step<'_>]) -> (usize, usize) {
        place::of(&self.text, at).unwrap_or((1, 1))
    }

    pub(crate) fn fault(&self, at: &[Step<'_>], message: impl std::fmt::Display) -> Failure {
        let (line, column) = self.place(at);
        Failure::Invalid(format!("{}:{line}:{column}: {message}", self.file.display()))
    }
}
