//! Imports point one way, in the order in which docs/architecture.md lists the folders.

use std::fs;
use std::path::{Path, PathBuf};

/// Any folder may import these, and they import nothing.
const LEAVES: [&str; 2] = ["limits", "prose"];

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|extension| extension == "rs").then_some(path)),
    }
}

/// The word after each `crate::`. It is empty for `crate::{…}`, which would hide an import.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    paths.map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap())
}

#[test]
fn each_folder_imports_only_those_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("../docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Inside policy-core")).unwrap();
    let order: Vec<_> =
        section.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once("/` |")?.0)).collect();

    let (src, mut wrong) = (root.join("src"), Vec::new());
    for file in files_under(src.clone()).into_iter().filter(|file| !file.ends_with("src/lib.rs")) {
        let own = file.strip_prefix(&src).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let allowed = match order.iter().position(|folder| *folder == own) {
            Some(place) => [&LEAVES, &order[..=place]].concat(),
            None if LEAVES.contains(&own) => Vec::new(),
            None => panic!("docs/architecture.md does not list {own}"),
        };
        let source = fs::read_to_string(&file).unwrap();
        let upward = imports(&source).filter(|name| !allowed.contains(name));
        wrong.extend(upward.map(|name| format!("{} imports crate::{name}", file.display())));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
