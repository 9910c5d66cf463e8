use std::io::{self, Write};
use std::path::Path;

use podfit::api::Purpose;
use tempfile::NamedTempFile;

use crate::args::SnapshotArgs;
use crate::cluster::Snapshot;
use crate::status::{Failure, Status};
use crate::{inputs, output};

pub(crate) fn run(args: SnapshotArgs) -> Result<Status, Failure> {
    let mut snapshot = Snapshot::open(&args.reading, args.namespace.as_deref(), Purpose::Snapshot)?;
    match args.file.filter(|path| !inputs::is_stdin(path)) {
        Some(path) => save(&mut snapshot, &path)?,
        None => {
            while let Some(text) = snapshot.next_text()? {
                match io::stdout().write_all(text.as_bytes()) {
                    Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => return Ok(Status::Fine),
                    written => written.map_err(|cause| Failure::Write { name: "the snapshot".into(), cause })?,
                }
            }
        }
    }
    output::note(&snapshot.summary());
    Ok(Status::Fine)
}

/// A run that fails leaves an earlier file as it was.
fn save(snapshot: &mut Snapshot, path: &Path) -> Result<(), Failure> {
    let unwritten = |cause| Failure::Write { name: path.display().to_string(), cause };
    if path.metadata().is_ok_and(|file| !file.is_file()) {
        return Err(unwritten(io::Error::other("it is not a file; leave the name out for standard output")));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = NamedTempFile::new_in(folder).map_err(unwritten)?;
    while let Some(text) = snapshot.next_text()? {
        file.write_all(text.as_bytes()).map_err(unwritten)?;
    }
    file.persist(path).map(drop).map_err(|error| unwritten(error.error))
}
