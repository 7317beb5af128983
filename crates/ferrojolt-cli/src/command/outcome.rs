//! What became of one input, for people and as JSON.

use crate::failure::about;
use crate::output::{self, complain, count, say};
use ferrojolt_cli::{Object, Report};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The lines on objects, and the names in each. JSON has them all.
const LISTED: [usize; 2] = [12, 6];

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
            (dropped.visual_only, "not for collision"),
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
        print_objects(&self.report.objects);
        say(format_args!("  bounds     {} m", output::bounds(bounds.min, bounds.max)));
        if self.report.origin != [0.0; 3] {
            say(format_args!("  origin     {:?} m of the input", self.report.origin));
        }
        if let Some(error) = self.report.height_error {
            say(format_args!("  heights    rounded by at most {:.3} mm", error * 1000.0));
        }
        if let Some((merged, error)) = self.report.merged_triangles.zip(self.report.surface_error) {
            let (merged, error) = (count(merged, "triangle"), error * 1000.0);
            say(format_args!("  merged     into {merged}, within {error:.3} mm of the source"));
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

/// A line for each fate, those that leave objects out first.
fn print_objects(objects: &[Object]) {
    if objects.len() < 2 {
        return;
    }
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<&Object>>::new());
    for object in objects {
        let place = *places.entry((object.became, &object.reason)).or_insert(groups.len());
        groups.resize_with(places.len(), Vec::new);
        groups[place].push(object);
    }
    groups.sort_by_key(|group| group[0].reason.is_none());
    for group in groups.iter().take(LISTED[0]) {
        let names: Vec<String> =
            group.iter().take(LISTED[1]).map(|it| format!("{:?}", it.name)).collect();
        let rest = group.len() - names.len();
        let rest = if rest > 0 { format!(" and {rest} more") } else { String::new() };
        let (names, became) = (names.join(", "), json!(group[0].became));
        match &group[0].reason {
            Some(reason) => say(format_args!("  left out   {names}{rest}: {reason}")),
            None => say(format_args!("  {:10} {names}{rest}", became.as_str().unwrap_or_default())),
        }
    }
    if groups.len() > LISTED[0] {
        say(format_args!("  --json lists all {} objects", objects.len()));
    }
}

pub fn failure_json(input: &Path, error: &str) -> Value {
    json!({ "input": input.to_string_lossy(), "status": "failed", "error": error })
}
