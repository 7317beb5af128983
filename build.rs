//! Compiles Jolt and the `joltc` shim. `docs/building.md` describes the steps and the settings.

#[path = "build/compiler.rs"]
mod compiler;
#[path = "build/initialisers.rs"]
mod initialisers;
#[path = "build/objects.rs"]
mod objects;
#[path = "build/patches.rs"]
mod patches;
#[path = "build/platform.rs"]
mod platform;
#[path = "build/source.rs"]
mod source;
#[path = "build/wasm/mod.rs"]
mod wasm;

use platform::Platform;
use std::env;
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    if let Err(error) = build() {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }
}

fn build() -> Result<()> {
    for folder in ["jolt/patches", "jolt/src", wasm::FOLDER, "joltc"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    if setting("DOCS_RS").is_some() {
        return Ok(());
    }
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let platform = Platform::of_target()?;
    let mut compiler = compiler::configure(platform, &out_dir)?;

    let jolt = patched_jolt(&out_dir)?;
    let mut ours = source::Tree::new();
    for folder in ["jolt/src", "joltc"]
        .into_iter()
        .chain((platform == Platform::Wasm).then_some(wasm::FOLDER))
    {
        // Cargo runs a build script in its package's folder.
        source::read_folder(Path::new("."), folder, &mut ours)?;
    }
    let objects = objects::compile_or_reuse(platform, &compiler, &jolt, &ours, &out_dir)?;
    let runtime = platform.gather_runtime(&compiler, &out_dir)?;
    if !runtime.is_empty() {
        compiler.cpp_link_stdlib(None);
    }
    compiler.objects(objects).try_compile("jolt")?;
    for library in runtime {
        println!("cargo::rustc-link-lib=static:-bundle={library}");
    }
    Ok(())
}

fn patched_jolt(out_dir: &Path) -> Result<source::Tree> {
    let root = setting("JOLT_SOURCE_DIR");
    if let Some(root) = &root {
        println!("cargo::rerun-if-changed={}", root.join("Jolt").display());
    }
    let mut jolt = source::read_jolt_tree(root, out_dir)?;
    let mut folders = patches::FOLDERS.to_vec();
    if setting("FERROJOLT_NO_SPEED_PATCHES").is_some() {
        folders.retain(|&folder| folder != "speed");
    }
    patches::apply(&mut jolt, &patches::read(Path::new("jolt/patches"), &folders)?)?;
    Ok(jolt)
}

/// Reads an environment variable, and builds again when it changes.
fn setting(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
