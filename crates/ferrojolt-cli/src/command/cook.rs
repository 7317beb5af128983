//! `ferrojolt cook` for one file.

use crate::arguments::Cook;
use crate::output::{self, complain, count, say};
use crate::{Result, about, folder};
use ferrojolt_cli::{FileRead, Report, cook_file, cook_pack};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// An output that is up to date.
pub struct Outcome {
    pub input: PathBuf,
    pub output: PathBuf,
    pub files_read: Vec<PathBuf>,
    pub report: Report,
    pub bytes: u64,
    /// How long it took, or `None` if the input was unchanged.
    pub seconds: Option<f64>,
}

pub fn run(arguments: &Cook) -> Result<()> {
    let failed = cook_all(arguments).inspect_err(|error| {
        if arguments.json {
            output::print_json(&failure_json(&arguments.input, &error.to_string()));
        }
    })?;
    match failed {
        0 => Ok(()),
        _ => Err(format!("{} could not be cooked", count(failed, "file")).into()),
    }
}

pub fn failure_json(input: &Path, error: &str) -> Value {
    json!({ "input": input.to_string_lossy(), "status": "failed", "error": error })
}

/// Returns how many files of a folder failed. After an `Err` it has printed no JSON.
fn cook_all(arguments: &Cook) -> Result<u64> {
    let threads = arguments.jobs.unwrap_or(0).into();
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let input = &arguments.input;
    if input.is_dir() {
        return folder::run(arguments);
    }
    let beside = input.with_extension(arguments.extension());
    let output = match &arguments.output {
        Some(folder) if folder.is_dir() => folder.join(beside.file_name().unwrap_or_default()),
        Some(file) => file.clone(),
        None => beside,
    };
    // Outside the pool, a large mesh would be cooked on all cores, whatever `--jobs` says.
    let outcome = rayon::scope(|_| cook(input, &output, arguments))?;
    if let Some(depfile) = &arguments.depfile {
        output::write_depfile(depfile, [outcome.rule()].into_iter())?;
    }
    if arguments.json {
        output::print_json(&outcome.json());
    } else {
        outcome.print();
    }
    outcome.print_advice();
    Ok(0)
}

pub fn cook(input: &Path, output: &Path, arguments: &Cook) -> Result<Outcome> {
    let (start, options) = (Instant::now(), arguments.options());
    let (bytes, report) = match arguments.tile {
        Some(size) => cook_pack(input, size, &options).map(|pack| (pack.bytes, pack.report))?,
        None => {
            let cooked = cook_file(input, &options)?;
            (cooked.shape.save_binary_state().map_err(about(input))?, cooked.report)
        }
    };
    let files_read: Vec<PathBuf> =
        report.files_read.iter().map(|FileRead { path, .. }| path.clone()).collect();
    output::check_distinct(output, files_read.iter().map(PathBuf::as_path))?;
    output::write_atomically(output, &bytes)?;
    let (bytes, seconds) = (bytes.len() as u64, Some(start.elapsed().as_secs_f64()));
    Ok(Outcome { input: input.into(), output: output.into(), files_read, report, bytes, seconds })
}

impl Outcome {
    pub fn rule(&self) -> (&Path, &[PathBuf]) {
        (&self.output, &self.files_read)
    }

    pub fn json(&self) -> Value {
        let mut object = json!(self.report);
        object["input"] = self.input.to_string_lossy().into();
        object["output"] = self.output.to_string_lossy().into();
        object["status"] = if self.seconds.is_some() { "cooked" } else { "unchanged" }.into();
        object["files_read"] = self.files_read.iter().map(|path| path.to_string_lossy()).collect();
        object["bytes"] = self.bytes.into();
        object["seconds"] = self.seconds.unwrap_or_default().into();
        object
    }

    pub fn print(&self) {
        let Report { source_triangles, kept_triangles, dropped_triangles, dropped, bounds, .. } =
            self.report;
        let causes = [
            (dropped.degenerate, "without area"),
            (dropped.thin, "too thin to collide with"),
            (dropped.duplicate, "repeated"),
            (dropped.visual_only, "not for collision, by their names"),
            (dropped.hole, "at holes"),
        ];
        let causes: Vec<String> = causes
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, why)| format!("{count} {why}"))
            .collect();
        let why =
            if causes.is_empty() { String::new() } else { format!(" ({})", causes.join("; ")) };

        say(format_args!("{} -> {}", self.input.display(), self.output.display()));
        say(format_args!(
            "  triangles  {source_triangles} read, {kept_triangles} kept, {dropped_triangles} dropped{why}"
        ));
        say(format_args!("  bounds     {} m", output::bounds(bounds.min, bounds.max)));
        if self.report.origin != [0.0; 3] {
            say(format_args!("  origin     {:?} m of the input", self.report.origin));
        }
        if let Some(error) = self.report.height_error {
            say(format_args!("  heights    rounded by at most {:.3} mm", error * 1000.0));
        }
        if let Some(error) = self.report.surface_error {
            say(format_args!("  surface    within {:.3} mm of the source", error * 1000.0));
        }
        let tiles = self
            .report
            .tiles
            .map(|tiles| format!(" in {}", count(tiles, "tile")))
            .unwrap_or_default();
        let (parts, seconds) = (count(self.report.parts, "part"), self.seconds.unwrap_or_default());
        say(format_args!("  result     {parts}{tiles}, {} bytes, {seconds:.3} s", self.bytes));
    }

    pub fn print_advice(&self) {
        for (kind, messages) in [("warning", &self.report.warnings), ("hint", &self.report.hints)] {
            messages.iter().for_each(|message| complain(kind, about(&self.input)(message)));
        }
    }
}
