//! One input, and all that decides how it is cooked.

use crate::arguments::Cook;
use crate::failure::{Result, about};
use crate::outcome::Outcome;
use crate::output;
use crate::settings::Chosen;
use ferrojolt_cli::{CookOptions, Report, cook_file, cook_pack};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub struct Job {
    pub input: PathBuf,
    pub options: CookOptions,
    tile: Option<f64>,
    /// The settings files that had a say.
    pub settings: Vec<PathBuf>,
    deny_warnings: bool,
}

impl Job {
    /// The command line wins over the settings.
    pub fn new(input: &Path, chosen: &Chosen, arguments: &Cook) -> Self {
        let mut options = arguments.flags.over(chosen.flags.over(CookOptions::default()));
        if let Some(root) = &arguments.buffer_root {
            options = options.buffer_root(root.clone());
        }
        let (tile, settings) = (arguments.flags.tile.or(chosen.flags.tile), chosen.files.clone());
        Self {
            input: input.into(),
            options,
            tile,
            settings,
            deny_warnings: arguments.deny_warnings,
        }
    }

    pub fn extension(&self) -> &'static str {
        if self.tile.is_some() { "pack" } else { "shape" }
    }

    /// The release and the options.
    pub fn recipe(&self) -> String {
        format!("{} {:?} {:?}", env!("CARGO_PKG_VERSION"), self.tile, self.options)
    }

    pub fn check_warnings(&self, Report { warnings, .. }: &Report) -> Result<()> {
        match self.deny_warnings && !warnings.is_empty() {
            true => {
                Err(about(&self.input)(format!("--deny-warnings: {}", warnings.join("; "))).into())
            }
            false => Ok(()),
        }
    }

    pub fn cook(&self, output: &Path) -> Result<Outcome> {
        let (start, Self { input, options, .. }) = (Instant::now(), self);
        let (bytes, report) = match self.tile {
            Some(size) => cook_pack(input, size, options).map(|pack| (pack.bytes, pack.report))?,
            None => {
                let cooked = cook_file(input, options)?;
                (cooked.shape.save_binary_state().map_err(about(input))?, cooked.report)
            }
        };
        self.check_warnings(&report)?;
        let files_read: Vec<PathBuf> = report
            .files_read
            .iter()
            .map(|file| &file.path)
            .chain(&self.settings)
            .cloned()
            .collect();
        output::check_distinct(output, files_read.iter().map(PathBuf::as_path))?;
        output::write_atomically(output, &bytes)?;
        let (bytes, seconds) = (bytes.len() as u64, Some(start.elapsed().as_secs_f64()));
        Ok(Outcome {
            input: input.into(),
            output: output.into(),
            files_read,
            report,
            bytes,
            seconds,
        })
    }
}
