//! Turns a checkout's commits into patches that each count lines in the unpatched tree.

use crate::checkout::Checkout;
use crate::patches::{self, FOLDERS, Hunk, Patch};
use crate::source::Tree;
use crate::{Result, read_all};
use std::collections::BTreeMap;
use std::fs;

/// Where a line of a patched file comes from.
#[derive(Clone, PartialEq)]
struct Origin {
    /// How many lines of the unpatched file are used up once it is written.
    end: usize,
    /// The patch that added it, if one did.
    patch: Option<String>,
}

pub fn export(checkout: &Checkout, jolt: &Tree) -> Result<()> {
    checkout.require_committed()?;
    checkout.require_same_patches()?;
    let mut origins: BTreeMap<&str, Vec<Origin>> = BTreeMap::new();
    let mut exported: Vec<Patch> = Vec::new();
    for commit in checkout.git(&["rev-list", "--reverse", "jolt..HEAD"])?.lines() {
        let mut patch = read_commit(checkout, commit)?;
        if exported.iter().any(|other| other.name == patch.name) {
            return Err(format!("Two commits are named {}. Squash them.", patch.name).into());
        }
        // From the end, so that each hunk finds its lines where the diff says they are.
        for hunk in patch.hunks.iter_mut().rev() {
            let (path, text) =
                jolt.get_key_value(&hunk.path).ok_or("Only Jolt's files can be patched.")?;
            let unpatched = (1..=text.lines().count()).map(|end| Origin { end, patch: None });
            renumber(
                hunk,
                &patch.name,
                origins.entry(path).or_insert_with(|| unpatched.collect()),
            )?;
        }
        exported.push(patch);
    }
    patches::apply(&mut jolt.clone(), &exported)?;

    let file = |patch: &Patch| checkout.patches.join(format!("{}.patch", patch.name));
    for old in read_all(&checkout.patches)? {
        fs::remove_file(file(&old))?;
    }
    for patch in &exported {
        fs::write(file(patch), text(patch))?;
    }
    println!("{} has {} patches.", checkout.patches.display(), exported.len());
    checkout.note_agreement()
}

fn read_commit(checkout: &Checkout, commit: &str) -> Result<Patch> {
    let message = checkout.git(&["log", "-1", "--format=%B", commit])?;
    let (name, head) = message.split_once('\n').unwrap_or((&message, ""));
    let is_stem = |stem: &str| stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if !name
        .split_once('/')
        .is_some_and(|(folder, stem)| FOLDERS.contains(&folder) && is_stem(stem))
    {
        return Err(
            format!("The subject `{name}` must be a name such as `safety/gear-ratio`.").into()
        );
    }
    let diff = checkout.git(&["diff-tree", "--no-commit-id", "--patch", "--unified=0", commit])?;
    let is_gits_own = |line: &&str| line.starts_with("diff --git ") || line.starts_with("index ");
    let diff: Vec<&str> = diff.lines().filter(|line| !is_gits_own(line)).collect();
    patches::parse(name, &format!("{head}\n{}", diff.join("\n")))
}

/// Moves a hunk from the lines of its commit's parent to those of the unpatched file.
fn renumber(hunk: &mut Hunk, name: &str, lines: &mut Vec<Origin>) -> Result<()> {
    let range = hunk.start..hunk.start + hunk.removed.len();
    let before = hunk.start.checked_sub(1).map(|line| &lines[line]);
    let divided = before.filter(|&line| lines.get(hunk.start) == Some(line));
    if let Some(other) =
        lines[range.clone()].iter().chain(divided).find_map(|line| line.patch.as_ref())
    {
        let place = format!("{}:{}", hunk.path, hunk.start + 1);
        return Err(
            format!("{name} changes lines of {other} at {place}. Amend that instead.").into()
        );
    }
    hunk.start = match lines[range.clone()].first() {
        Some(first) => first.end - 1,
        None => before.map_or(0, |line| line.end),
    };
    let added = Origin { end: hunk.start + hunk.removed.len(), patch: Some(name.to_owned()) };
    lines.splice(range, vec![added; hunk.added.len()]);
    Ok(())
}

/// A unified diff, which `git apply --unidiff-zero` takes too.
pub fn text(patch: &Patch) -> String {
    let range = |before: usize, count: usize| match count {
        0 => format!("{before},0"),
        1 => format!("{}", before + 1),
        _ => format!("{},{count}", before + 1),
    };
    let mut text = format!("{}\n\n", patch.head);
    for hunks in patch.hunks.chunk_by(|a, b| a.path == b.path) {
        text += &format!("--- a/{0}\n+++ b/{0}\n", hunks[0].path);
        let (mut removed, mut added) = (0, 0);
        for hunk in hunks {
            let old = range(hunk.start, hunk.removed.len());
            let new = range(hunk.start - removed + added, hunk.added.len());
            text += &format!("@@ -{old} +{new} @@\n");
            text.extend(hunk.removed.iter().map(|line| format!("-{line}\n")));
            text.extend(hunk.added.iter().map(|line| format!("+{line}\n")));
            (removed, added) = (removed + hunk.removed.len(), added + hunk.added.len());
        }
    }
    text
}
