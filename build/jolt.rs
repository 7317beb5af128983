//! Compiles the patched copy of Jolt, unless the same source was compiled the same way before.

use crate::source::{self, Tree};
use crate::{Result, compile_unity, setting};
use std::path::{Path, PathBuf};
use std::{fs, process};
use twox_hash::XxHash3_64;

/// Fixed rather than one per core, so that every machine compiles the same code.
const UNITS: usize = 4;

pub fn include_dir(out_dir: &Path) -> PathBuf {
    out_dir.join("source")
}

pub fn compile_or_reuse(compiler: &cc::Build, tree: &Tree, out_dir: &Path) -> Result<Vec<PathBuf>> {
    write_tree(tree, &include_dir(out_dir))?;
    let cache = setting("FERROJOLT_BUILD_CACHE").unwrap_or_else(|| out_dir.join("cache"));
    let key = cache_key(compiler, tree)?;
    let cached: Vec<PathBuf> =
        (0..UNITS).map(|unit| cache.join(format!("jolt-{key:016x}-{unit}.o"))).collect();
    if cached.iter().all(|object| object.exists()) {
        return Ok(cached);
    }

    let mut compiler = compiler.clone();
    compiler.include(include_dir(out_dir));
    let objects = compile_unity(&compiler, out_dir, "jolt", &split_into_units(tree))?;
    fs::create_dir_all(&cache)?;
    for (object, destination) in objects.iter().zip(&cached) {
        // Another build may share the cache, and must never see half a file.
        let partial = destination.with_extension(process::id().to_string());
        fs::copy(object, &partial)?;
        fs::rename(partial, destination)?;
    }
    Ok(cached)
}

fn write_tree(tree: &Tree, root: &Path) -> Result<()> {
    for (path, text) in tree {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(path, text)?;
    }
    Ok(())
}

fn cache_key(compiler: &cc::Build, tree: &Tree) -> Result<u64> {
    let tool = compiler.try_get_compiler()?;
    let version = tool.to_command().arg("--version").output()?.stdout;
    let recipe = (
        source::hash(tree),
        (tool.path(), tool.args(), version),
        [include_str!("jolt.rs"), include_str!("initialisers.rs")],
    );
    Ok(XxHash3_64::oneshot(format!("{recipe:?}").as_bytes()))
}

/// Splits the sources into runs of about equal size. Neighbours stay together, as they share templates.
fn split_into_units(tree: &Tree) -> Vec<Vec<String>> {
    let sources = || tree.iter().filter(|(path, _)| path.ends_with(".cpp"));
    let total: usize = sources().map(|(_, text)| text.len()).sum();
    let mut units = vec![Vec::new(); UNITS];
    let mut done = 0;
    for (path, text) in sources() {
        units[done * UNITS / total].push(path.clone());
        done += text.len();
    }
    units
}
