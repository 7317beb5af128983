//! What an output folder was last cooked from. It goes by contents, never by times, and losing it
//! only costs work.

use crate::Result;
use crate::arguments::Cook;
use crate::cook::Outcome;
use crate::output::write_atomically;
use ferrojolt_cli::{FileRead, Report};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FILE_NAME: &str = ".ferrojolt-cache.json";

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    /// The release and the options.
    recipe: String,
    /// From the input's folder, with their hashes. The input is the first.
    files_read: Vec<(String, u64)>,
    output_hash: u64,
    report: Report,
}

pub struct Cache {
    folder: PathBuf,
    recipe: String,
    /// By output, from the folder.
    records: BTreeMap<String, Record>,
}

fn relative(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into()
}

impl Cache {
    pub fn open(folder: &Path, arguments: &Cook) -> Self {
        let stored = std::fs::read(folder.join(FILE_NAME)).ok().filter(|_| !arguments.force);
        Self {
            folder: folder.into(),
            recipe: format!(
                "{} {:?} {:?}",
                env!("CARGO_PKG_VERSION"),
                arguments.tile,
                arguments.options()
            ),
            records: stored
                .and_then(|bytes| serde_json::from_slice(&bytes).ok())
                .unwrap_or_default(),
        }
    }

    /// The last outcome, if the options, all that was read and the output are as they were.
    pub fn unchanged(&self, input: &Path, output: &Path) -> Option<(Outcome, Record)> {
        let record = self.records.get(&relative(output, &self.folder))?;
        let folder = input.parent()?;
        let files_read: Vec<PathBuf> =
            record.files_read.iter().map(|(path, _)| folder.join(path)).collect();
        let same = |path: &Path, hash| FileRead::of(path).is_ok_and(|file| file.hash == hash);
        let unchanged = record.recipe == self.recipe
            && files_read.first()? == input
            && files_read.iter().zip(&record.files_read).all(|(path, (_, hash))| same(path, *hash))
            && same(output, record.output_hash);
        let bytes = output.metadata().ok().filter(|_| unchanged)?.len();
        let (input, output, report) = (input.into(), output.into(), record.report.clone());
        Some((Outcome { input, output, files_read, report, bytes, seconds: None }, record.clone()))
    }

    pub fn record(&self, outcome: &Outcome) -> Option<Record> {
        let folder = outcome.input.parent()?;
        let files = outcome.report.files_read.iter();
        Some(Record {
            recipe: self.recipe.clone(),
            files_read: files.map(|file| (relative(&file.path, folder), file.hash)).collect(),
            output_hash: FileRead::of(&outcome.output).ok()?.hash,
            report: outcome.report.clone(),
        })
    }

    /// Keeps the records of outputs that this run did not make, since several inputs may share a folder.
    pub fn save<'a>(mut self, records: impl Iterator<Item = (&'a Path, Record)>) -> Result<()> {
        self.records
            .extend(records.map(|(output, record)| (relative(output, &self.folder), record)));
        self.records.retain(|output, _| self.folder.join(output).exists());
        write_atomically(&self.folder.join(FILE_NAME), &serde_json::to_vec(&self.records)?)
    }
}
