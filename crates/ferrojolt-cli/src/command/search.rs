//! Lists what a folder holds.

use std::path::{Path, PathBuf};

pub enum Entry {
    File,
    /// It was not looked into, for this reason.
    Closed(&'static str),
    Unreadable(std::io::Error),
}

/// Everything below `folder` in order, but for the command's own hidden files.
pub fn entries(folder: &Path) -> Vec<(PathBuf, Entry)> {
    let (mut found, mut pending) = (Vec::new(), vec![folder.to_path_buf()]);
    while let Some(folder) = pending.pop() {
        let listed = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
        let listed = listed.unwrap_or_else(|error| {
            found.push((folder, Entry::Unreadable(error)));
            Vec::new()
        });
        for entry in listed {
            let (path, kind) = (entry.path(), entry.file_type().ok());
            match entry.file_name().as_encoded_bytes() {
                name if name.starts_with(b".ferrojolt-") => {}
                [b'.', ..] => found.push((path, Entry::Closed("it is hidden"))),
                _ if kind.is_some_and(|kind| kind.is_dir()) => pending.push(path),
                _ if kind.is_some_and(|kind| kind.is_symlink()) && path.is_dir() => {
                    found.push((path, Entry::Closed("it is a link to a folder")));
                }
                _ => found.push((path, Entry::File)),
            }
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

/// Whether it is named as the command's outputs are.
pub fn is_output(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "shape" || extension == "pack")
}
