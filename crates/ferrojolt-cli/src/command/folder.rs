//! `ferrojolt cook` for a folder.

use crate::arguments::Cook;
use crate::cache::{self, Cache};
use crate::failure::{Result, about};
use crate::fate::Fate;
use crate::job::Job;
use crate::output::{self, complain, count, say};
use crate::plan::Plan;
use crate::stale;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

fn settle(job: &Job, output: &Path, force: bool, cache: &Cache) -> Fate {
    let outcome = match if force { None } else { cache.unchanged(job, output) } {
        Some(outcome) => job.check_warnings(&outcome.report).map(|()| outcome),
        None => job.cook(output).inspect(|outcome| cache.record(job, outcome)),
    };
    match outcome {
        Ok(outcome) => Fate::Done(Box::new(outcome)),
        Err(error) => match error.downcast_ref::<ferrojolt_cli::Error>() {
            Some(error) if error.is_texture() => Fate::Texture(error.message().into()),
            _ => Fate::Failed(error.to_string()),
        },
    }
}

fn cook_all(
    jobs: Vec<(Job, PathBuf)>,
    arguments: &Cook,
    cache: &Cache,
) -> Result<Vec<(PathBuf, Fate)>> {
    // It draws only on a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {elapsed}")?;
    let bar = ProgressBar::new(jobs.len() as u64).with_style(style);
    bar.tick();
    // Files differ much in size, so each is a job of its own.
    let fates = jobs.into_par_iter().with_max_len(1).map(|(job, output)| {
        let fate = settle(&job, &output, arguments.force, cache);
        bar.suspend(|| fate.print(&job.input, arguments.json));
        bar.inc(1);
        (job.input, fate)
    });
    let fates = fates.collect();
    bar.finish_and_clear();
    Ok(fates)
}

/// A glTF's buffer is no input, but it is not unused either.
fn credit_buffers(others: &mut [(PathBuf, Fate)], cooked: &[(PathBuf, Fate)]) {
    let outcomes = cooked.iter().filter_map(|(_, fate)| fate.outcome());
    let readers: HashMap<&PathBuf, &PathBuf> =
        outcomes.flat_map(|it| it.files_read.iter().map(move |file| (file, &it.input))).collect();
    for (path, fate) in others {
        if let Some(reader) = readers.get(path) {
            *fate = Fate::Skipped(format!("it is a part of {}", reader.display()));
        }
    }
}

/// Returns what went wrong, if the run went to its end all the same.
pub fn run(arguments: &Cook) -> Result<Option<String>> {
    let (start, source) = (Instant::now(), &arguments.input);
    let folder = arguments.output.as_ref().unwrap_or(source);
    let Plan { jobs, mut others, mut warnings } = Plan::new(arguments, folder);
    let is_skipped = |(_, fate): &(PathBuf, Fate)| matches!(fate, Fate::Skipped(_));
    let is_empty = jobs.is_empty() && others.iter().all(is_skipped);
    let nothing = || Err(about(source)("the folder holds no models or height maps").into());
    if is_empty && !cache::is_in(folder) {
        others.iter().for_each(|(path, fate)| fate.print(path, arguments.json));
        return nothing();
    }
    std::fs::create_dir_all(folder).map_err(about(folder))?;
    let cache = Cache::open(folder, source)?;
    let mut fates = cook_all(jobs, arguments, &cache)?;
    credit_buffers(&mut others, &fates);
    others.iter().for_each(|(path, fate)| fate.print(path, arguments.json));
    fates.extend(others);
    fates.sort_by(|a, b| a.0.cmp(&b.0));

    let done = || fates.iter().filter_map(|(_, fate)| fate.outcome());
    let failed = fates.iter().filter(|(_, fate)| matches!(fate, Fate::Failed(_)));
    let run = stale::Run {
        source,
        current: done().map(|outcome| &*outcome.output).collect(),
        failed: failed.map(|(path, _)| &**path).collect(),
    };
    let removed = stale::remove(&run, &cache, &mut warnings);
    cache.save()?;
    if is_empty && removed.is_empty() {
        return nothing();
    }
    if let Some(depfile) = &arguments.depfile {
        output::write_depfile(depfile, done().map(|outcome| outcome.rule()))?;
    }
    warnings.iter().for_each(|warning| complain("warning", warning));
    let files = fates.iter().map(|(input, fate)| fate.json(input)).collect();
    summarise(files, &removed, &warnings, start, arguments.json);
    Ok(match (run.failed.len() as u64, warnings.len() as u64) {
        (failed @ 1.., _) => Some(format!("{} could not be cooked", count(failed, "file"))),
        (_, warned @ 1..) if arguments.deny_warnings => {
            Some(format!("--deny-warnings: the folder has {}", count(warned, "warning")))
        }
        _ => None,
    })
}

fn summarise(
    files: Vec<Value>,
    removed: &[PathBuf],
    warnings: &[String],
    start: Instant,
    json: bool,
) {
    let [cooked, unchanged, textures, skipped, failed] =
        ["cooked", "unchanged", "texture", "skipped", "failed"]
            .map(|status| files.iter().filter(|file| file["status"] == status).count() as u64);
    let seconds = start.elapsed().as_secs_f64();
    if json {
        let sum = |key| files.iter().filter_map(|file| file[key].as_u64()).sum::<u64>();
        let removed: Vec<_> = removed.iter().map(|path| path.to_string_lossy()).collect();
        return output::print_json(&json!({
            "cooked": cooked, "unchanged": unchanged, "textures": textures, "skipped": skipped, "failed": failed,
            "source_triangles": sum("source_triangles"), "dropped_triangles": sum("dropped_triangles"),
            "seconds": seconds, "files": files, "removed": removed, "warnings": warnings,
        }));
    }
    for path in removed {
        say(format_args!("{} is removed: no input makes it any more", path.display()));
    }
    let rest = [
        (textures, "texture", "passed over"),
        (skipped, "other file", "passed over"),
        (removed.len() as u64, "stale output", "removed"),
    ];
    let rest = rest.iter().filter(|(number, ..)| *number > 0);
    let rest: String =
        rest.map(|&(number, noun, fate)| format!(", {} {fate}", count(number, noun))).collect();
    say(format_args!(
        "{cooked} cooked, {unchanged} unchanged, {failed} failed{rest}, {seconds:.3} s"
    ));
}
