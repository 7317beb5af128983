//! Compiles Jolt and the shim, unless the same source was compiled the same way before.

use crate::source::{self, Tree};
use crate::{Result, initialisers, setting};
use std::path::{Path, PathBuf};
use std::{fs, process};
use twox_hash::XxHash3_64;

/// Fixed rather than one per core, so that every machine compiles the same code.
const JOLT_UNITS: usize = 4;

/// Sources that are compiled as one, so that Jolt's headers are parsed once for all of them.
struct Unit {
    name: String,
    sources: Vec<String>,
    /// Of every file that the sources may include.
    hash: u64,
}

pub fn compile_or_reuse(
    compiler: &cc::Build,
    jolt: &Tree,
    shim: &Tree,
    out_dir: &Path,
) -> Result<Vec<PathBuf>> {
    let cache = setting("FERROJOLT_BUILD_CACHE").unwrap_or_else(|| out_dir.join("cache"));
    let recipe = recipe(compiler)?;
    let cached = |unit: &Unit| cache.join(format!("{}-{:016x}.o", unit.name, unit.hash ^ recipe));
    let jolt_hash = source::hash(jolt);
    let mut units = split("jolt", jolt, JOLT_UNITS, jolt_hash);
    units.extend(split("joltc", shim, 1, jolt_hash ^ source::hash(shim)));

    let missing: Vec<&Unit> = units.iter().filter(|unit| !cached(unit).exists()).collect();
    if !missing.is_empty() {
        let include_dir = out_dir.join("source");
        write_tree(jolt, &include_dir)?;
        let mut compiler = compiler.clone();
        compiler.include(include_dir).include(".");
        for unit in &missing {
            compiler.file(write_unit(unit, out_dir)?);
        }
        fs::create_dir_all(&cache)?;
        for (object, unit) in compiler.try_compile_intermediates()?.iter().zip(missing) {
            initialisers::defer(object)?;
            // Another build may share the cache, and must never see half a file.
            let partial = cached(unit).with_extension(process::id().to_string());
            fs::copy(object, &partial)?;
            fs::rename(partial, cached(unit))?;
        }
    }
    Ok(units.iter().map(cached).collect())
}

/// A hash of all that decides an object, but for its source.
fn recipe(compiler: &cc::Build) -> Result<u64> {
    let tool = compiler.try_get_compiler()?;
    let version = tool.to_command().arg("--version").output()?.stdout;
    let scripts = [include_str!("objects.rs"), include_str!("initialisers.rs")];
    let recipe = (tool.path(), tool.args(), version, scripts);
    Ok(XxHash3_64::oneshot(format!("{recipe:?}").as_bytes()))
}

/// Makes runs of about equal size. Neighbours stay together, as they share templates.
fn split(name: &str, tree: &Tree, count: usize, hash: u64) -> Vec<Unit> {
    let sources = || tree.iter().filter(|(path, _)| path.ends_with(".cpp"));
    let total: usize = sources().map(|(_, text)| text.len()).sum();
    let unit = |index| Unit { name: format!("{name}_{index}"), sources: Vec::new(), hash };
    let mut units: Vec<Unit> = (0..count).map(unit).collect();
    let mut done = 0;
    for (path, text) in sources() {
        units[done * count / total].sources.push(path.clone());
        done += text.len();
    }
    units
}

fn write_tree(tree: &Tree, root: &Path) -> Result<()> {
    for (path, text) in tree {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(path, text)?;
    }
    Ok(())
}

fn write_unit(unit: &Unit, out_dir: &Path) -> Result<PathBuf> {
    let includes: String =
        unit.sources.iter().map(|path| format!("#include \"{path}\"\n")).collect();
    let path = out_dir.join(format!("{}.cpp", unit.name));
    fs::write(&path, format!("{}{includes}", initialisers::PRELUDE))?;
    Ok(path)
}
