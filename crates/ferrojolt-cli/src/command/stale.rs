//! Outputs that no input makes any more.

use crate::cache::{self, Cache, has_hash};
use crate::failure::about;
use crate::search::{self, Entry};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// What a run has done.
pub struct Run<'a> {
    pub source: &'a Path,
    /// The outputs that are up to date.
    pub current: HashSet<&'a Path>,
    /// The files and folders that could not be read or cooked.
    pub failed: HashSet<&'a Path>,
}

/// Removes those that were cooked from this run's source and have not been touched since, and returns
/// them. Warns of the others.
pub fn remove(run: &Run, cache: &Cache, warnings: &mut Vec<String>) -> Vec<PathBuf> {
    // Some file systems ignore case, and keep the old spelling of a file that is written again.
    let lower = |path: &Path| path.to_string_lossy().to_lowercase();
    let spellings: HashMap<String, &Path> = run.current.iter().map(|&it| (lower(it), it)).collect();
    let mut removed = Vec::new();
    for (path, entry) in search::entries(&cache.folder) {
        let is_same =
            |other: &&Path| *other == path || other.canonicalize().ok() == path.canonicalize().ok();
        let is_current =
            run.current.contains(&*path) || spellings.get(&lower(&path)).is_some_and(is_same);
        if !matches!(entry, Entry::File) || !search::is_output(&path) || is_current {
            continue;
        }
        let key = cache::relative(&path, &cache.folder);
        let Some(record) = cache.records.get(&key) else {
            // A folder within may be the output of a run of its own.
            let inner =
                path.ancestors().skip(1).take_while(|&it| it != cache.folder).any(cache::is_in);
            warnings.extend((!inner).then(|| {
                about(&path)("no input makes it; it is kept, since no run on a folder wrote it")
            }));
            continue;
        };
        let source = record.source.as_ref().filter(|&source| *source != cache.source);
        let input = source
            .map_or(run.source.into(), |it| cache.folder.join(it))
            .join(&key)
            .with_file_name(record.input());
        let why_kept = if input.ancestors().any(|it| run.failed.contains(it)) {
            "it is out of date, since its input failed".into()
        } else if source.is_some() || (record.source.is_none() && !input.exists()) {
            if input.exists() {
                continue;
            }
            format!(
                "its input {} is gone; it is kept, since another folder may have made it",
                input.display()
            )
        } else if !has_hash(&path, record.output_hash) {
            "no input makes it; it is kept, since it was changed after it was cooked".into()
        } else if let Err(error) = std::fs::remove_file(&path) {
            format!("no input makes it, and it cannot be removed: {error}")
        } else {
            removed.push(path);
            continue;
        };
        warnings.push(about(&path)(why_kept));
    }
    removed
}
