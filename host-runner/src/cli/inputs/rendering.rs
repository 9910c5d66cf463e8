//! Helm charts and kustomize folders, rendered with the user's own tools.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use podfit::api::Options;

use crate::args::RenderingArgs;
use crate::status::Failure;

const CHART: &str = "Chart.yaml";
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The file that makes its folder a chart or a kustomization.
pub(super) struct Recipe(PathBuf);

/// Rendered manifests.
pub(super) struct Part {
    /// The template. That of a packed subchart is no file.
    pub(super) path: PathBuf,
    /// The nearest file that there is.
    pub(super) from: PathBuf,
    pub(super) bytes: Vec<u8>,
}

impl Recipe {
    /// Of a folder, or of its recipe's own file.
    pub(super) fn at(path: &Path) -> Option<Self> {
        let file = |name| if path.ends_with(name) && path.is_file() { path.to_owned() } else { path.join(name) };
        [CHART].into_iter().chain(KUSTOMIZATIONS).map(file).find(|file| file.is_file()).map(Self)
    }

    pub(super) fn is_chart(&self) -> bool {
        self.0.ends_with(CHART)
    }

    pub(super) fn folder(&self) -> &Path {
        self.0.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    pub(super) fn render(&self, args: &RenderingArgs, options: &Options) -> Result<Vec<Part>, Failure> {
        // So that no tool takes it for a flag, a URL or a chart of some repository.
        let folder =
            if self.folder().starts_with(".") { self.folder().to_owned() } else { Path::new(".").join(self.folder()) };
        let line = |words: [&str; 2]| Vec::from([words[0].into(), words[1].into(), folder.clone().into_os_string()]);
        if !self.is_chart() {
            let bytes =
                self.run("a kustomize folder", &[line(["kustomize", "build"]), line(["kubectl", "kustomize"])])?;
            return Ok(vec![Part { path: self.0.clone(), from: self.0.clone(), bytes }]);
        }
        let mut helm = line(["helm", "template"]);
        helm.extend(args.helm_values.iter().flat_map(|file| [OsString::from("--values"), file.into()]));
        helm.extend(options.namespace.iter().map(|namespace| OsString::from(format!("--namespace={namespace}"))));
        helm.extend(options.kube_version.iter().map(|version| OsString::from(format!("--kube-version={version}"))));
        Ok(self.by_template(&self.run("a Helm chart", &[helm])?))
    }

    /// The output of the first command whose program there is.
    fn run(&self, what: &str, lines: &[Vec<OsString>]) -> Result<Vec<u8>, Failure> {
        let failed =
            |line: &[OsString], said: String| Failure::Tool { message: format!("`{}` failed", shown(line)), said };
        for line in lines {
            match Command::new(&line[0]).args(&line[1..]).stdin(Stdio::null()).output() {
                Ok(output) if output.status.success() => return Ok(output.stdout),
                Ok(output) if output.stderr.is_empty() => return Err(failed(line, output.status.to_string())),
                Ok(output) => return Err(failed(line, String::from_utf8_lossy(&output.stderr).into_owned())),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => return Err(failed(line, cause.to_string())),
            }
        }
        let programs = Vec::from_iter(lines.iter().map(|line| line[0].to_string_lossy())).join(" or ");
        Err(Failure::Tool {
            message: format!("{} is {what}, and there is no {programs} on PATH", self.folder().display()),
            said: format!(
                "Install it, or give podfit the output of: {}\n--no-render reads the folder's files as they are.",
                shown(&lines[0])
            ),
        })
    }

    /// Helm starts each document with `# Source: CHART/templates/FILE`, and sorts them by kind.
    fn by_template(&self, output: &[u8]) -> Vec<Part> {
        let (mut parts, mut places) = (Vec::<Part>::new(), HashMap::new());
        let (mut lines, mut current) = (output.split_inclusive(|byte| *byte == b'\n').peekable(), None);
        while let Some(line) = lines.next() {
            let source = lines.peek().filter(|_| line.trim_ascii_end() == b"---").and_then(|next| template(next));
            if source.is_some() || current.is_none() {
                current = Some(*places.entry(source).or_insert_with(|| {
                    let path = source.map_or_else(|| self.0.clone(), |source| self.folder().join(source));
                    let from = if path.is_file() { path.clone() } else { self.0.clone() };
                    parts.push(Part { path, from, bytes: Vec::new() });
                    parts.len() - 1
                }));
            }
            parts[current.unwrap_or_default()].bytes.extend_from_slice(line);
        }
        parts
    }
}

/// Its path in the chart.
fn template(comment: &[u8]) -> Option<&str> {
    Some(
        str::from_utf8(comment).ok()?.strip_prefix("# Source: ")?.trim_end().split_once('/')?.1.trim_start_matches('/'),
    )
}

/// As it would be typed into a shell.
fn shown(line: &[OsString]) -> String {
    let words = line.iter().map(|word| word.to_string_lossy()).map(|word| {
        let is_safe = word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=".contains(c));
        if is_safe { word.into_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    });
    words.collect::<Vec<_>>().join(" ")
}
