//! Compiles Jolt and the `joltc` shim. `docs/building.md` describes the steps and the settings.

#[path = "build/compiler.rs"]
mod compiler;
#[path = "build/initialisers.rs"]
mod initialisers;
#[path = "build/objects.rs"]
mod objects;
#[path = "build/patches.rs"]
mod patches;
#[path = "build/source.rs"]
mod source;
#[path = "build/speed_patches.rs"]
mod speed_patches;

use std::env;
use std::path::PathBuf;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    if let Err(error) = build() {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }
}

fn build() -> Result<()> {
    println!("cargo::rerun-if-changed=joltc");
    if setting("DOCS_RS").is_some() {
        return Ok(());
    }
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let mut compiler = compiler::configure(&out_dir)?;

    let mut jolt = source::read_jolt_tree(&out_dir)?;
    patches::apply(&mut jolt)?;
    let objects = objects::compile_or_reuse(&compiler, &jolt, &source::read_shim()?, &out_dir)?;
    compiler.objects(objects).try_compile("jolt")?;
    Ok(())
}

/// Reads an environment variable, and builds again when it changes.
fn setting(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
