//! Reads and applies our changes to Jolt. `jolt/README.md` describes their format.

use crate::Result;
use crate::source::Tree;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The folders of `jolt/patches`, in the order in which they apply.
pub const FOLDERS: [&str; 3] = ["access", "safety", "speed"];

pub struct Patch {
    /// Its folder and its file's stem, such as `safety/gear-ratio`.
    pub name: String,
    /// The reason, and then a line that names the tests.
    #[allow(dead_code, reason = "only `jolt/tool` reads it")]
    pub head: String,
    pub hunks: Vec<Hunk>,
}

/// Replaces a run of lines, which may be empty.
pub struct Hunk {
    pub path: String,
    /// How many lines of the unpatched file come before it.
    pub start: usize,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

pub fn read(root: &Path, folders: &[&str]) -> Result<Vec<Patch>> {
    let mut patches = Vec::new();
    for folder in folders {
        let mut files = Vec::new();
        for entry in fs::read_dir(root.join(folder))? {
            let file = entry?.file_name();
            files.extend(file.to_string_lossy().strip_suffix(".patch").map(str::to_owned));
        }
        files.sort();
        for name in files.iter().map(|file| format!("{folder}/{file}")) {
            let text = fs::read_to_string(root.join(format!("{name}.patch")))?;
            patches.push(parse(&name, &text)?);
        }
    }
    Ok(patches)
}

pub fn parse(name: &str, text: &str) -> Result<Patch> {
    let mut lines = text.lines().peekable();
    let mut head = String::new();
    while let Some(line) = lines.next_if(|line| !line.starts_with("--- ")) {
        head += line;
        head += "\n";
    }
    let head = head.trim().to_owned();
    if head.rsplit_once("\nTest: ").is_none_or(|(_, tests)| tests.contains("\n\n")) {
        return Err(
            format!("{name} must begin with its reason, and then `Test: ` and names.").into()
        );
    }
    let hunks = parse_hunks(lines).map_err(|cause| format!("{name}: {cause}"))?;
    Ok(Patch { name: name.to_owned(), head, hunks })
}

fn parse_hunks<'a>(mut lines: impl Iterator<Item = &'a str>) -> Result<Vec<Hunk>> {
    let (mut hunks, mut path) = (Vec::new(), "");
    while let Some(line) = lines.next() {
        if let Some(file) = line.strip_prefix("--- a/") {
            path = file;
        } else if let Some([(first, removed), (_, added)]) = ranges(line) {
            let mut take = |sign: char, count: usize| -> Result<Vec<String>> {
                let taken = (0..count).map(|_| Some(lines.next()?.strip_prefix(sign)?.to_owned()));
                let complaint = || format!("`{line}` must have {count} lines of `{sign}`.").into();
                taken.collect::<Option<_>>().ok_or_else(complaint)
            };
            // An empty range is numbered by the line before it.
            let start = if removed == 0 { first } else { first.saturating_sub(1) };
            let (removed, added) = (take('-', removed)?, take('+', added)?);
            hunks.push(Hunk { path: path.to_owned(), start, removed, added });
        } else if line.strip_prefix("+++ b/") != Some(path) {
            return Err(format!("`{line}` is no part of a diff without context.").into());
        }
    }
    Ok(hunks)
}

/// The first line and the count of each side of `@@ -7,2 +7 @@`.
fn ranges(line: &str) -> Option<[(usize, usize); 2]> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let range = |text: &str| {
        let (first, count) = text.split_once(',').unwrap_or((text, "1"));
        first.parse().ok().zip(count.parse().ok())
    };
    Some([range(old)?, range(new)?])
}

/// Every patch counts lines in the unpatched tree, so any of them can be left out.
pub fn apply(tree: &mut Tree, patches: &[Patch]) -> Result<()> {
    let mut by_file: BTreeMap<&str, Vec<(&str, &Hunk)>> = BTreeMap::new();
    for patch in patches {
        for hunk in &patch.hunks {
            by_file.entry(&hunk.path).or_default().push((&patch.name, hunk));
        }
    }
    for (path, mut hunks) in by_file {
        let text =
            tree.get_mut(path).ok_or_else(|| format!("{}: Jolt has no {path}.", hunks[0].0))?;
        hunks.sort_by_key(|(_, hunk)| (hunk.start, hunk.removed.len()));
        let lines: Vec<&str> = text.lines().collect();
        let (mut patched, mut done, mut previous) = (Vec::new(), 0, "");
        for (name, hunk) in hunks {
            let (line, end) = (hunk.start + 1, hunk.start + hunk.removed.len());
            if hunk.start < done {
                return Err(format!("{previous} and {name} both change {path}:{line}.").into());
            }
            if lines.get(hunk.start..end).is_none_or(|found| found != hunk.removed) {
                return Err(format!("{name} does not match {path}:{line}.").into());
            }
            patched.extend(&lines[done..hunk.start]);
            patched.extend(hunk.added.iter().map(String::as_str));
            (done, previous) = (end, name);
        }
        patched.extend(&lines[done..]);
        *text = patched.join("\n") + "\n";
    }
    Ok(())
}
