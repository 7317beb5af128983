//! Compiles Jolt, our additions to it and the shim, unless the same source was compiled the same way before.

use crate::platform::Platform;
use crate::source::{self, Tree};
use crate::{Result, initialisers, setting, wasm};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, process, thread};
use twox_hash::XxHash3_64;

/// Fixed rather than one per core, so that every machine compiles the same code.
const JOLT_UNITS: usize = 4;

/// Sources that are compiled as one, so that Jolt's headers are parsed once for all of them.
struct Unit<'a> {
    name: String,
    sources: Vec<&'a str>,
}

pub fn compile_or_reuse(
    platform: Platform,
    compiler: &cc::Build,
    jolt: &Tree,
    ours: &Tree,
    out_dir: &Path,
) -> Result<Vec<PathBuf>> {
    let cache = setting("FERROJOLT_BUILD_CACHE").unwrap_or_else(|| out_dir.join("cache"));
    fs::create_dir_all(&cache)?;
    let recipe = recipe(platform, compiler)?;
    let mut units = split_jolt(jolt);
    units.push(Unit { name: "joltc".into(), sources: sources(ours, "joltc/").collect() });
    // Each of these is compiled apart, so that a change to one is built in seconds.
    units.extend(sources(ours, "jolt/").map(|path| Unit {
        name: path.trim_end_matches(".cpp").replace('/', "_"),
        sources: vec![path],
    }));
    if platform == Platform::Wasm {
        for unit in &mut units {
            unit.sources.retain(|path| !wasm::UNUSED_SOURCES.contains(path));
        }
    }
    let object = |unit: &Unit| {
        let hash = source::hash(&with_includes(&unit.sources, [jolt, ours])) ^ recipe;
        cache.join(format!("{}-{hash:016x}.o", unit.name))
    };
    let mut objects: Vec<PathBuf> = units.iter().map(object).collect();

    let missing: Vec<_> =
        units.iter().zip(&objects).filter(|(_, object)| !object.exists()).collect();
    if !missing.is_empty() {
        let include_dir = out_dir.join("source");
        source::write(jolt, &include_dir)?;
        let mut compiler = compiler.clone();
        compiler.include(include_dir).include(".");

        let next = AtomicUsize::new(0);
        let work = || -> std::result::Result<(), String> {
            while let Some((unit, object)) = missing.get(next.fetch_add(1, Ordering::Relaxed)) {
                compile(platform, &compiler, unit, object, out_dir)
                    .map_err(|error| error.to_string())?;
            }
            Ok(())
        };
        let jobs = missing.len().min(env::var("NUM_JOBS")?.parse()?);
        thread::scope(|scope| {
            let threads: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().expect("it only runs the compiler"))
        })?;
    }
    if platform == Platform::Wasm {
        let caller = out_dir.join("initialisers.cpp");
        fs::write(&caller, wasm::initialisers::caller(units.iter().map(|unit| &*unit.name)))?;
        objects.extend(compiler.clone().file(caller).try_compile_intermediates()?);
    }
    Ok(objects)
}

/// Each object enters the cache as soon as it is made, so an error in another does not cost it.
fn compile(
    platform: Platform,
    compiler: &cc::Build,
    unit: &Unit,
    object: &Path,
    out_dir: &Path,
) -> Result<()> {
    // Waits for another build that is compiling it. Without locks, both do.
    let lock = File::create(object.with_extension("lock"))?;
    if lock.lock().is_ok() && object.exists() {
        return Ok(());
    }
    let compiled = compiler.clone().file(write_unit(unit, out_dir)?).try_compile_intermediates()?;
    match platform {
        Platform::Wasm => wasm::initialisers::defer(&compiled[0], &unit.name)?,
        _ => initialisers::defer(&compiled[0])?,
    }
    // That build must never see half a file.
    let partial = object.with_extension(process::id().to_string());
    fs::copy(&compiled[0], &partial)?;
    Ok(fs::rename(partial, object)?)
}

/// A hash of all that decides an object, but for its source.
fn recipe(platform: Platform, compiler: &cc::Build) -> Result<u64> {
    let tool = compiler.try_get_compiler()?;
    let version = tool.to_command().arg("--version").output()?.stdout;
    let editor = match platform {
        Platform::Wasm => include_str!("wasm/initialisers.rs"),
        _ => include_str!("initialisers.rs"),
    };
    let recipe = (tool.path(), tool.args(), version, editor);
    Ok(XxHash3_64::oneshot(format!("{recipe:?}").as_bytes()))
}

fn sources<'a>(tree: &'a Tree, folder: &str) -> impl Iterator<Item = &'a str> {
    tree.keys()
        .map(String::as_str)
        .filter(move |path| path.starts_with(folder) && path.ends_with(".cpp"))
}

/// Makes runs of about equal size. Neighbours stay together, as they share templates.
fn split_jolt(jolt: &Tree) -> Vec<Unit<'_>> {
    // Rounded, so that a patch seldom moves a file to another unit.
    let size = |path: &str| jolt[path].len().next_power_of_two();
    let total: usize = sources(jolt, "").map(size).sum();
    let unit = |index| Unit { name: format!("jolt_{index}"), sources: Vec::new() };
    let mut units: Vec<Unit> = (0..JOLT_UNITS).map(unit).collect();
    let mut done = 0;
    for path in sources(jolt, "") {
        units[done * JOLT_UNITS / total].sources.push(path);
        done += size(path);
    }
    units
}

/// The sources and every file of `trees` that they may include, whatever their `#if`s say.
fn with_includes(sources: &[&str], trees: [&Tree; 2]) -> Tree {
    let mut found = Tree::new();
    let mut pending: Vec<String> = sources.iter().map(|&path| path.to_owned()).collect();
    while let Some(path) = pending.pop() {
        let text = trees.iter().find_map(|tree| tree.get(&path));
        let Some(text) = text.filter(|_| !found.contains_key(&path)) else { continue };
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        for name in text.lines().filter_map(included_name) {
            pending.extend([name.to_owned(), format!("{folder}/{name}")]);
        }
        found.insert(path, text.clone());
    }
    found
}

fn included_name(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    rest.split(['"', '<', '>']).nth(1)
}

fn write_unit(unit: &Unit, out_dir: &Path) -> Result<PathBuf> {
    let includes: String =
        unit.sources.iter().map(|path| format!("#include \"{path}\"\n")).collect();
    let path = out_dir.join(format!("{}.cpp", unit.name));
    fs::write(&path, format!("{}{includes}", initialisers::PRELUDE))?;
    Ok(path)
}
