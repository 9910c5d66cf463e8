//! Builds the policy module, compiles it for the target, and leaves both in `OUT_DIR` for the library to embed.

use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use sha2::{Digest, Sha256};

#[path = "src/settings.rs"]
mod settings;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WASM: &str = "wasm32-unknown-unknown";

/// Whether a developer has asked for a slower module that is quick to build again.
fn quick() -> bool {
    env::var_os("PODFIT_QUICK_MODULE").is_some_and(|value| value == "1")
}

fn main() -> ExitCode {
    match embed() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn embed() -> Result<()> {
    let out = path_from("OUT_DIR")?;
    let workspace = path_from("CARGO_MANIFEST_DIR")?.parent().ok_or("host-runner is not in its workspace")?.to_owned();

    println!("cargo::rerun-if-env-changed=PODFIT_QUICK_MODULE");
    require_wasm_target()?;
    let built = build_module(&workspace, &target_folder(&out))?;
    watch_sources(&workspace, &built)?;

    let module = fs::read(&built)?;
    refuse_imports(&module)?;
    fs::write(out.join("module.wasm"), &module)?;
    fs::write(out.join("module.cwasm"), precompile(&module)?)?;
    println!("cargo::rustc-env=PODFIT_MODULE_SHA256={:x}", Sha256::digest(&module));
    Ok(())
}

fn path_from(variable: &str) -> Result<PathBuf> {
    Ok(env::var_os(variable).ok_or_else(|| format!("cargo did not set {variable}"))?.into())
}

/// A folder beside the profiles' own, so that every profile, and clippy, share one build of the module.
fn target_folder(out: &Path) -> PathBuf {
    let build = out.ancestors().find(|folder| folder.ends_with("build"));
    build.and_then(|build| build.parent()?.parent()).unwrap_or(out).join("policy-module")
}

fn rustc_path(arguments: &[&str]) -> Result<PathBuf> {
    let output = Command::new(path_from("RUSTC")?).args(arguments).output()?;
    Ok(String::from_utf8(output.stdout)?.trim_end().into())
}

fn require_wasm_target() -> Result<()> {
    let library = rustc_path(&["--print", "target-libdir", "--target", WASM])?;
    let installed = || library.read_dir().is_ok_and(|mut files| files.next().is_some());
    if installed() {
        return Ok(());
    }
    let attempt = Command::new("rustup").args(["target", "add", WASM]).stdout(io::stderr()).status();
    if installed() {
        return Ok(());
    }
    let attempt = attempt.map_or_else(|error| error.to_string(), |status| status.to_string());
    Err(format!(
        "podfit's rules are built as WebAssembly, and this Rust has no standard library for {WASM}.\n\
         Run `rustup target add {WASM}` (tried just now: {attempt}), or install that target with the package \
         manager that Rust came from, and build again."
    )
    .into())
}

fn build_module(workspace: &Path, target_folder: &Path) -> Result<PathBuf> {
    let (profile, incremental) = if quick() { ("quick", "1") } else { ("module", "0") };
    let mut cargo = Command::new(path_from("CARGO")?);
    cargo.current_dir(workspace).stdout(io::stderr());
    cargo.args(["build", "--package", "wasm-plugin", "--target", WASM, "--profile", profile]);
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(shapes_a_build)) {
        cargo.env_remove(name);
    }
    // Set, even if to nothing, because that overrides cargo's configuration files too.
    cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "").env("CARGO_INCREMENTAL", incremental);
    cargo.env("CARGO_TARGET_DIR", target_folder).env("CARGO_BUILD_BUILD_DIR", target_folder);
    let mut flags = remapping_flags(workspace)?;
    // Vectors speed up the searches of the text, but only where their intrinsics are inlined.
    if !quick() {
        flags.push("-Ctarget-feature=+simd128".into());
    }
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f".as_ref()));

    if !cargo.status()?.success() {
        return Err("the policy module did not build; cargo's messages are above".into());
    }
    Ok(target_folder.join(WASM).join(profile).join("wasm_plugin.wasm"))
}

/// Whether a variable says how to compile, as opposed to where crates come from or how many jobs may run.
fn shapes_a_build(variable: &str) -> bool {
    const PREFIXES: [&str; 8] = [
        "CARGO_BUILD_",
        "CARGO_CFG_",
        "CARGO_FEATURE_",
        "CARGO_PROFILE_",
        "CARGO_TARGET_",
        "CLIPPY_",
        "RUSTC_",
        "RUSTFLAGS",
    ];
    PREFIXES.iter().any(|prefix| variable.starts_with(prefix))
}

/// Panic locations would otherwise put the builder's folders into the module, and so into its SHA-256.
fn remapping_flags(workspace: &Path) -> Result<Vec<OsString>> {
    let mut folders = vec![(workspace.to_owned(), "/podfit"), (rustc_path(&["--print", "sysroot"])?, "/rust")];
    if let Ok(registries) = path_from("CARGO_HOME").and_then(|home| Ok(home.join("registry/src").read_dir()?)) {
        folders.extend(registries.flatten().map(|registry| (registry.path(), "/crates")));
    }
    // The last prefix that matches wins, and a folder sorts before those inside it.
    folders.sort();
    let flag = |(from, to): (PathBuf, &str)| format!("--remap-path-prefix={}={to}", from.display()).into();
    Ok(folders.into_iter().map(flag).collect())
}

/// Cargo lists every file that went into the module, those of `include_str!` too, in Makefile syntax beside it.
fn watch_sources(workspace: &Path, module: &Path) -> Result<()> {
    let rule = fs::read_to_string(module.with_extension("d"))?.replace("\\ ", "\0");
    let sources = rule.split_ascii_whitespace().skip(1).map(|path| path.replace('\0', " ").into());
    let manifests = ["", "policy-api", "policy-core", "wasm-plugin"].map(|name| Path::new(name).join("Cargo.toml"));
    for path in sources.chain(manifests).chain([PathBuf::from("Cargo.lock")]) {
        println!("cargo::rerun-if-changed={}", workspace.join(path).display());
    }
    Ok(())
}

fn refuse_imports(module: &[u8]) -> Result<()> {
    for payload in wasmparser::Parser::new(0).parse_all(module) {
        if let wasmparser::Payload::ImportSection(section) = payload?
            && let Some(import) = section.into_imports().next()
        {
            let wasmparser::Import { module, name, .. } = import?;
            return Err(format!("the policy module imports {module}::{name}, and its hosts provide nothing").into());
        }
    }
    Ok(())
}

fn precompile(module: &[u8]) -> Result<Vec<u8>> {
    let mut config = settings::config(env::var_os("CARGO_CFG_WINDOWS").is_some());
    // Naming the target, even the builder's own, keeps Cranelift from using the features of the builder's CPU.
    config.target(&env::var("TARGET")?)?;
    if quick() {
        config.cranelift_opt_level(wasmtime::OptLevel::None);
        config.cranelift_regalloc_algorithm(wasmtime::RegallocAlgorithm::SinglePass);
    }
    Ok(wasmtime::Engine::new(&config)?.precompile_module(module)?)
}
