//! Compiles Jolt and the `joltc` shim. `docs/building.md` describes the steps and the settings.

#[path = "build/compiler.rs"]
mod compiler;
#[path = "build/initialisers.rs"]
mod initialisers;
#[path = "build/jolt.rs"]
mod jolt;
#[path = "build/patches.rs"]
mod patches;
#[path = "build/source.rs"]
mod source;
#[path = "build/speed_patches.rs"]
mod speed_patches;

use std::path::{Path, PathBuf};
use std::{env, fs};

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

    let mut tree = source::read_jolt_tree(&out_dir)?;
    patches::apply(&mut tree)?;
    let jolt_objects = jolt::compile_or_reuse(&compiler, &tree, &out_dir)?;

    compiler.include(jolt::include_dir(&out_dir)).include("joltc");
    let shim_objects = compile_unity(&compiler, &out_dir, "joltc", &[shim_sources()?])?;
    compiler.objects(shim_objects).objects(jolt_objects).try_compile("jolt")?;
    Ok(())
}

/// Reads an environment variable, and builds again when it changes.
fn setting(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn shim_sources() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir("joltc")? {
        names.extend(entry?.file_name().into_string().ok().filter(|name| name.ends_with(".cpp")));
    }
    names.sort();
    Ok(names)
}

/// Compiles each group of sources as one translation unit, so Jolt's headers are parsed once per group.
fn compile_unity(
    compiler: &cc::Build,
    out_dir: &Path,
    name: &str,
    groups: &[Vec<String>],
) -> Result<Vec<PathBuf>> {
    let mut compiler = compiler.clone();
    for (index, sources) in groups.iter().enumerate() {
        let includes: String =
            sources.iter().map(|path| format!("#include \"{path}\"\n")).collect();
        let unit = out_dir.join(format!("{name}_{index}.cpp"));
        fs::write(&unit, format!("{}{includes}", initialisers::PRELUDE))?;
        compiler.file(unit);
    }
    let objects = compiler.try_compile_intermediates()?;
    for object in &objects {
        initialisers::defer(object)?;
    }
    Ok(objects)
}
