//! The pod or workload that a command is about.

use std::path::Path;

use clap::ValueEnum;
use podfit::api::Target;

use crate::args::Common;
use crate::inputs;
use crate::status::Failure;

/// From `KIND/NAME`, `KIND NAME`, `NAME` or nothing.
pub(crate) fn parse<F: ValueEnum + Send + Sync>(
    first: Option<&str>,
    second: Option<&str>,
    common: &Common<F>,
) -> Result<Target, Failure> {
    match (first, second) {
        (None, _) => Ok(Target::default()),
        (Some(target), None) if common.files.is_empty() && names_a_file(Path::new(target)) => {
            Err(Failure::Usage("this command takes its manifests with -f; its argument is the pod or workload"))
        }
        (Some(target), None) => Ok(Target::parse(target)),
        (Some(kind), Some(name)) if !kind.contains('/') && !name.contains('/') => {
            Ok(Target { kind: Some(kind.to_owned()), namespace: None, name: Some(name.to_owned()) })
        }
        _ => {
            Err(Failure::Usage("this command takes one target, as KIND/NAME or KIND NAME; name the manifests with -f"))
        }
    }
}

fn names_a_file(path: &Path) -> bool {
    inputs::is_manifest(path) && path.is_file()
}
