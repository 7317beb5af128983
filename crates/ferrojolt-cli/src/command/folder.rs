//! `ferrojolt cook` for a folder.

use crate::arguments::Cook;
use crate::cache::{Cache, Record};
use crate::cook::{Outcome, cook, failure_json};
use crate::output::{self, complain, count, say};
use crate::{Result, about};
use ferrojolt_cli::Format;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

enum Fate {
    Done(Box<(Outcome, Option<Record>)>),
    Texture,
    Failed(String),
}

/// Adds the inputs below `folder`. Hidden entries and links to folders are passed over.
fn search(folder: &Path, inputs: &mut Vec<PathBuf>, failures: &mut Vec<(PathBuf, Fate)>) {
    let entries = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let entries = entries.unwrap_or_else(|error| {
        complain("error", about(folder)(&error));
        failures.push((folder.into(), Fate::Failed(about(folder)(error))));
        Vec::new()
    });
    for entry in
        entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            search(&entry.path(), inputs, failures);
        } else if Format::of(entry.path()).is_some() {
            inputs.push(entry.path());
        }
    }
}

/// `a/chair.obj` becomes `a/chair.shape`, or `a/chair.obj.shape` if another input would take that name.
fn outputs(inputs: &[PathBuf], arguments: &Cook, folder: &Path) -> Vec<PathBuf> {
    // Some file systems ignore case.
    let key = |path: &Path| path.to_string_lossy().to_lowercase();
    let mut claims = HashMap::<String, u32>::new();
    for name in inputs.iter().flat_map(|input| [key(input), key(&input.with_extension(""))]) {
        *claims.entry(name).or_default() += 1;
    }
    let output = |input: &PathBuf| {
        let path = folder.join(input.strip_prefix(&arguments.input).unwrap_or(input));
        match claims[&key(&input.with_extension(""))] {
            1 => path.with_extension(arguments.extension()),
            _ => path.with_added_extension(arguments.extension()),
        }
    };
    inputs.iter().map(output).collect()
}

fn settle(input: &Path, output: &Path, arguments: &Cook, cache: &Cache) -> Fate {
    if let Some((outcome, record)) = cache.unchanged(input, output) {
        return Fate::Done(Box::new((outcome, Some(record))));
    }
    match cook(input, output, arguments) {
        Ok(outcome) => {
            let record = cache.record(&outcome);
            Fate::Done(Box::new((outcome, record)))
        }
        Err(error) if error.downcast_ref().is_some_and(ferrojolt_cli::Error::is_texture) => {
            Fate::Texture
        }
        Err(error) => Fate::Failed(error.to_string()),
    }
}

/// Returns how many files failed.
pub fn run(arguments: &Cook) -> Result<u64> {
    let (start, folder) = (Instant::now(), arguments.output.as_ref().unwrap_or(&arguments.input));
    let (mut inputs, mut fates) = (Vec::new(), Vec::new());
    search(&arguments.input, &mut inputs, &mut fates);
    if inputs.is_empty() {
        return Err(about(&arguments.input)("the folder holds no models or height maps").into());
    }
    inputs.sort();
    std::fs::create_dir_all(folder).map_err(about(folder))?;
    let (outputs, cache) = (outputs(&inputs, arguments, folder), Cache::open(folder, arguments));

    // It draws only on a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {elapsed}")?;
    let bar = ProgressBar::new(inputs.len() as u64).with_style(style);
    bar.tick();
    // Files differ much in size, so each is a job of its own.
    fates.par_extend(inputs.into_par_iter().zip(&outputs).with_max_len(1).map(
        |(input, output)| {
            let fate = settle(&input, output, arguments, &cache);
            bar.suspend(|| fate.print(arguments.json));
            bar.inc(1);
            (input, fate)
        },
    ));
    bar.finish_and_clear();

    let done = || {
        fates
            .iter()
            .filter_map(|(_, fate)| if let Fate::Done(done) = fate { Some(&**done) } else { None })
    };
    cache.save(done().filter_map(|(outcome, record)| Some((&*outcome.output, record.clone()?))))?;
    if let Some(depfile) = &arguments.depfile {
        output::write_depfile(depfile, done().map(|(outcome, _)| outcome.rule()))?;
    }
    let files = fates.iter().map(|(input, fate)| fate.json(input)).collect();
    Ok(summarise(files, start, arguments.json))
}

fn summarise(files: Vec<Value>, start: Instant, json: bool) -> u64 {
    let [cooked, unchanged, textures, failed] = ["cooked", "unchanged", "texture", "failed"]
        .map(|status| files.iter().filter(|file| file["status"] == status).count() as u64);
    let seconds = start.elapsed().as_secs_f64();
    if json {
        let sum = |key| files.iter().filter_map(|file| file[key].as_u64()).sum::<u64>();
        output::print_json(&json!({
            "cooked": cooked, "unchanged": unchanged, "textures": textures, "failed": failed,
            "source_triangles": sum("source_triangles"), "dropped_triangles": sum("dropped_triangles"),
            "seconds": seconds, "files": files,
        }));
    } else {
        let textures = if textures > 0 {
            format!(", {} passed over", count(textures, "texture"))
        } else {
            String::new()
        };
        say(format_args!(
            "{cooked} cooked, {unchanged} unchanged, {failed} failed{textures}, {seconds:.3} s"
        ));
    }
    failed
}

impl Fate {
    fn print(&self, json: bool) {
        match self {
            Self::Done(done) if done.0.seconds.is_some() => {
                if !json {
                    done.0.print();
                }
                done.0.print_advice();
            }
            Self::Failed(error) => complain("error", error),
            Self::Done(_) | Self::Texture => {}
        }
    }

    fn json(&self, input: &Path) -> Value {
        match self {
            Self::Done(done) => done.0.json(),
            Self::Texture => json!({ "input": input.to_string_lossy(), "status": "texture" }),
            Self::Failed(error) => failure_json(input, error),
        }
    }
}
