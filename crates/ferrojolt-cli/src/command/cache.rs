//! What an output folder was last cooked from. It goes by contents, never by times.

use crate::failure::{Result, about};
use crate::job::Job;
use crate::outcome::Outcome;
use crate::output::write_atomically;
use ferrojolt_cli::{FileRead, Report};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::iter::repeat_n;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const FILE_NAME: &str = ".ferrojolt-cache.json";
/// A line for each output of a run that has not ended yet.
const JOURNAL_NAME: &str = ".ferrojolt-journal";

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    recipe: String,
    /// The folder that was cooked, from the output folder. Several may share that.
    #[serde(default)]
    pub source: Option<String>,
    /// From the input's folder, with their hashes. The input is the first.
    files_read: Vec<(String, u64)>,
    pub output_hash: u64,
    report: Report,
}

pub struct Cache {
    pub folder: PathBuf,
    /// See [`Record::source`].
    pub source: String,
    /// By output, from the folder.
    pub records: BTreeMap<String, Record>,
    journal: Mutex<(File, Vec<(String, Record)>)>,
}

pub fn relative(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into()
}

/// It stays right when a project is moved as a whole.
fn way(from: &Path, to: &Path) -> Result<String> {
    let [from, to] = [from, to].map(|path| path.canonicalize().map_err(about(path)));
    let (from, to) = (from?, to?);
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = repeat_n("..".as_ref(), from.iter().count() - shared);
    Ok(up.chain(to.iter().skip(shared)).collect::<PathBuf>().to_string_lossy().into())
}

pub fn has_hash(path: &Path, hash: u64) -> bool {
    FileRead::of(path).is_ok_and(|file| file.hash == hash)
}

impl Record {
    /// The name of its input.
    pub fn input(&self) -> &str {
        self.files_read.first().map_or("", |(name, _)| name)
    }
}

impl Cache {
    pub fn open(folder: &Path, source: &Path) -> Result<Self> {
        let [stored, lines] =
            [FILE_NAME, JOURNAL_NAME].map(|name| fs::read(folder.join(name)).unwrap_or_default());
        let mut records: BTreeMap<String, Record> =
            serde_json::from_slice(&stored).unwrap_or_default();
        // The last line may be cut short.
        let finished =
            lines.split(|&byte| byte == b'\n').map(serde_json::from_slice::<(String, Record)>);
        records.extend(finished.flatten());
        let path = folder.join(JOURNAL_NAME);
        if path.is_symlink() {
            fs::remove_file(&path).map_err(about(&path))?;
        }
        let journal =
            File::options().create(true).append(true).open(&path).map_err(about(&path))?;
        let (source, journal) = (way(folder, source)?, Mutex::new((journal, Vec::new())));
        Ok(Self { folder: folder.into(), source, records, journal })
    }

    /// The last outcome, if the options, all that was read and the output are as they were.
    pub fn unchanged(&self, job: &Job, output: &Path) -> Option<Outcome> {
        let record = self.records.get(&relative(output, &self.folder))?;
        let folder = job.input.parent()?;
        let mut files_read: Vec<PathBuf> =
            record.files_read.iter().map(|(path, _)| folder.join(path)).collect();
        let unchanged = record.recipe == job.recipe()
            && *files_read.first()? == job.input
            && files_read.iter().zip(&record.files_read).all(|(path, it)| has_hash(path, it.1))
            && has_hash(output, record.output_hash);
        let bytes = output.metadata().ok().filter(|_| unchanged)?.len();
        if record.source.as_ref() != Some(&self.source) {
            self.add(output, Record { source: Some(self.source.clone()), ..record.clone() });
        }
        files_read.extend_from_slice(&job.settings);
        let (input, output, report) = (job.input.clone(), output.into(), record.report.clone());
        Some(Outcome { input, output, files_read, report, bytes, seconds: None })
    }

    /// Notes at once what was cooked, in case the run is interrupted.
    pub fn record(&self, job: &Job, outcome: &Outcome) {
        let (Some(folder), Ok(output)) = (job.input.parent(), FileRead::of(&outcome.output)) else {
            return;
        };
        let files = outcome.report.files_read.iter();
        let record = Record {
            recipe: job.recipe(),
            source: Some(self.source.clone()),
            files_read: files.map(|file| (relative(&file.path, folder), file.hash)).collect(),
            output_hash: output.hash,
            report: outcome.report.clone(),
        };
        self.add(&outcome.output, record);
    }

    fn add(&self, output: &Path, record: Record) {
        let entry = (relative(output, &self.folder), record);
        let (Ok(line), Ok(mut journal)) = (serde_json::to_string(&entry), self.journal.lock())
        else {
            return;
        };
        // A line that is lost only costs work.
        let _ = journal.0.write_all(format!("\n{line}").as_bytes());
        journal.1.push(entry);
    }

    /// Keeps the records of all outputs that still exist.
    pub fn save(self) -> Result<()> {
        let Self { folder, mut records, journal, .. } = self;
        records.extend(journal.into_inner().map_or(Vec::new(), |(_, added)| added));
        records.retain(|output, _| folder.join(output).exists());
        write_atomically(&folder.join(FILE_NAME), &serde_json::to_vec(&records)?)?;
        // Another run into this folder may have removed it.
        let _ = fs::remove_file(folder.join(JOURNAL_NAME));
        Ok(())
    }
}

/// Whether a run has had `folder` as its output.
pub fn is_in(folder: &Path) -> bool {
    folder.join(FILE_NAME).exists()
}
