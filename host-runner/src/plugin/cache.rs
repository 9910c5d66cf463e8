//! Plugins' machine code, kept between runs.
//!
//! wasmtime cannot validate machine code, and cache folders get restored from archives and placed inside checkouts.
//! So each entry is sealed with a secret that is kept elsewhere, and only code that this user compiled is loaded.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{cmp, env};

use sha2::{Digest, Sha512_256};
use tempfile::NamedTempFile;
use wasmtime::{Engine, Module};

const EXTENSION: &str = "compiled";
const KEPT_ENTRIES: usize = 64;
const LARGEST_ENTRY: u64 = 256 << 20;

type Secret = [u8; 32];
type Seal = [u8; 32];

/// Where compiled plugins are kept. Whatever goes wrong with it only means that a plugin is compiled again.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    secret: PathBuf,
}

impl Cache {
    /// `podfit/plugins` in `$XDG_CACHE_HOME`, with its secret in `$XDG_STATE_HOME`. There is none on Windows, without
    /// a home folder, or if `PODFIT_NO_CACHE` is set.
    pub fn for_user() -> Option<Self> {
        if !cfg!(unix) || env::var_os("PODFIT_NO_CACHE").is_some_and(|value| !value.is_empty()) {
            return None;
        }
        let absolute = |name: &str| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let base = |name, fallback| absolute(name).or_else(|| Some(absolute("HOME")?.join(fallback)));
        Some(Self {
            folder: base("XDG_CACHE_HOME", ".cache")?.join("podfit/plugins"),
            secret: base("XDG_STATE_HOME", ".local/state")?.join("podfit/cache-secret"),
        })
    }

    #[allow(unsafe_code, reason = "wasmtime cannot validate machine code")]
    pub(super) fn load(&self, engine: &Engine, sha256: &str) -> Option<Module> {
        let name = entry_name(engine, sha256);
        // Read, not mapped, so that it cannot change once it is checked.
        let entry = read_regular(&self.folder.join(&name), LARGEST_ENTRY, |_| true)?;
        let (found, code): (&Seal, _) = entry.split_first_chunk()?;
        if *found != seal(&self.read_secret()?, &name, code) {
            return None;
        }
        // SAFETY: the seal shows that `store` wrote these bytes, which `Module::serialize` made.
        unsafe { Module::deserialize(engine, code) }.ok()
    }

    pub(super) fn store(&self, module: &Module, sha256: &str) {
        let secret = self.read_secret().or_else(|| self.create_secret().ok().and_then(|()| self.read_secret()));
        let (Some(secret), Ok(code)) = (secret, module.serialize()) else { return };
        let name = entry_name(module.engine(), sha256);
        let stored = staged(&self.folder, &[&seal(&secret, &name, &code), &code])
            .and_then(|file| Ok(file.persist(self.folder.join(&name))?));
        if stored.is_ok() {
            self.evict();
        }
    }

    fn read_secret(&self) -> Option<Secret> {
        read_regular(&self.secret, size_of::<Secret>() as u64 + 1, is_private)?.try_into().ok()
    }

    /// Of two that race, one wins and both go on with its secret.
    fn create_secret(&self) -> io::Result<()> {
        let mut secret = Secret::default();
        File::open("/dev/urandom")?.read_exact(&mut secret)?;
        let folder = self.secret.parent().ok_or(io::ErrorKind::NotFound)?;
        match staged(folder, &[&secret])?.persist_noclobber(&self.secret) {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
            _ => Ok(()),
        }
    }

    fn evict(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut entries: Vec<_> = entries.filter(|path| path.extension().is_some_and(|it| it == EXTENSION)).collect();
        entries.sort_by_cached_key(|path| cmp::Reverse(path.metadata().and_then(|file| file.modified()).ok()));
        for oldest in entries.iter().skip(KEPT_ENTRIES) {
            // Another run may have removed it first.
            let _ = fs::remove_file(oldest);
        }
    }
}

/// Differs by plugin, by wasmtime's version and settings, and by the CPU's features.
fn entry_name(engine: &Engine, sha256: &str) -> String {
    let mut compiler = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut compiler);
    format!("{sha256}-{:016x}.{EXTENSION}", compiler.finish())
}

/// A truncated SHA-512 cannot be extended, so a secret prefix makes it a MAC. The name ties the code to its plugin.
fn seal(secret: &Secret, name: &str, code: &[u8]) -> Seal {
    Sha512_256::new().chain_update(secret).chain_update(name).chain_update(code).finalize().into()
}

/// A file that only its owner can read, to be renamed into place.
fn staged(folder: &Path, parts: &[&[u8]]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    Ok(file)
}

/// Opening a pipe would wait for ever, so the kind is checked first.
fn read_regular(path: &Path, most: u64, accepts: fn(&fs::Metadata) -> bool) -> Option<Vec<u8>> {
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
    let file = File::open(path).ok().filter(|file| file.metadata().is_ok_and(|metadata| accepts(&metadata)))?;
    let mut bytes = Vec::new();
    file.take(most).read_to_end(&mut bytes).ok().map(|_| bytes)
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "std cannot tell who the user is")]
fn is_private(file: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: `geteuid` takes nothing and cannot fail.
    file.uid() == unsafe { libc::geteuid() } && file.mode() & 0o077 == 0
}

#[cfg(not(unix))]
fn is_private(_: &fs::Metadata) -> bool {
    false
}
