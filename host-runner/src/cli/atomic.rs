//! Writes a file so that a reader, or a crash, meets all of the old content or all of the new.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::paths;
use crate::status::Failure;

/// A link stays a link, and the file keeps its permissions.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    replace(path, bytes).map_err(|cause| Failure::Write { name: path.display().to_string(), cause })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let earlier = fs::metadata(path).ok();
    // Such as /dev/stdout, which must not be renamed over.
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return fs::write(path, bytes);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    // tempfile's own files are private, and a new file should have the usual permissions.
    let mut fresh = tempfile::Builder::new()
        .prefix(".podfit-")
        .make_in(paths::folder_of(&target), |path| fs::File::create_new(path))?;
    if let Some(earlier) = earlier {
        // Only root may give a file away, and root in a container must not take the user's.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(fresh.as_file(), Some(earlier.uid()), Some(earlier.gid()));
        }
        fresh.as_file().set_permissions(earlier.permissions())?;
    }
    fresh.write_all(bytes)?;
    fresh.as_file().sync_all()?;
    fresh.persist(target)?;
    Ok(())
}
