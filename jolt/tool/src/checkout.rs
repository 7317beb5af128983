//! A git repository of Jolt, with one commit for each patch.

use crate::source::{self, Tree};
use crate::{Result, export, patches, read_all};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Checkout {
    pub root: PathBuf,
    /// The folder of patches that it stands for.
    pub patches: PathBuf,
}

impl Checkout {
    pub fn new(root: &Path, patches: &Path) -> Self {
        Self { root: root.to_owned(), patches: patches.to_owned() }
    }

    /// Replaces an earlier checkout, unless that holds work which has not been exported.
    pub fn create(&self, jolt: &Tree) -> Result<()> {
        let all = read_all(&self.patches)?;
        if self.root.exists() {
            self.require_committed()?;
            if self.git(&["rev-parse", "HEAD"])? != self.noted("head")? {
                let root = self.root.display();
                return Err(format!("{root} has new commits. Export them, or delete it.").into());
            }
            fs::remove_dir_all(&self.root)?;
        }
        source::write(jolt, &self.root)?;
        self.git(&["init", "--quiet"])?;
        // Only the message of a commit is ever exported, so git need not know who is at work.
        for [key, value] in
            [["core.autocrlf", "false"], ["user.name", "ferrojolt"], ["user.email", ""]]
        {
            self.git(&["config", key, value])?;
        }
        self.git(&["add", "--all"])?;
        self.commit("Jolt")?;
        self.git(&["tag", "--no-sign", "jolt"])?;
        for (number, patch) in all.iter().enumerate() {
            let mut tree = jolt.clone();
            patches::apply(&mut tree, &all[..=number])?;
            tree.retain(|path, _| patch.hunks.iter().any(|hunk| hunk.path == *path));
            source::write(&tree, &self.root)?;
            self.commit(&format!("{}\n\n{}", patch.name, patch.head))?;
        }
        println!("{} has {} patches.", self.root.display(), all.len());
        self.note_agreement()
    }

    /// Records that the commits and the patches now agree, so that neither overwrites newer work.
    pub fn note_agreement(&self) -> Result<()> {
        fs::write(self.note("head"), self.git(&["rev-parse", "HEAD"])?)?;
        Ok(fs::write(self.note("patches"), self.patches_text()?)?)
    }

    pub fn require_same_patches(&self) -> Result<()> {
        if self.noted("patches")? != self.patches_text()? {
            return Err("The patches have changed since the checkout, and would be overwritten. \
                Move it aside, check out again, and cherry-pick your commits."
                .into());
        }
        Ok(())
    }

    pub fn require_committed(&self) -> Result<()> {
        if !self.git(&["status", "--porcelain"])?.is_empty() {
            return Err(format!("{} has changes to commit.", self.root.display()).into());
        }
        Ok(())
    }

    pub fn commit(&self, message: &str) -> Result<()> {
        self.git(&["commit", "--quiet", "--all", "--no-gpg-sign", "--no-verify", "-m", message])
            .map(drop)
    }

    pub fn git(&self, arguments: &[&str]) -> Result<String> {
        // Without these, a missing checkout would mean the repository around it.
        let place = ["--git-dir=.git", "--work-tree=."];
        let output =
            Command::new("git").arg("-C").arg(&self.root).args(place).args(arguments).output()?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(format!("git {}: {}", arguments.join(" "), complaint.trim()).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }

    fn patches_text(&self) -> Result<String> {
        let all = read_all(&self.patches)?;
        Ok(all.iter().map(|patch| patch.name.clone() + &export::text(patch)).collect())
    }

    fn note(&self, name: &str) -> PathBuf {
        self.root.join(format!(".git/exported-{name}"))
    }

    fn noted(&self, name: &str) -> Result<String> {
        let unfinished = |_| format!("{} is unfinished. Delete it.", self.root.display()).into();
        fs::read_to_string(self.note(name)).map_err(unfinished)
    }
}
