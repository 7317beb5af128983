//! Finds Jolt's source tree and checks that it is the one this crate was written for.

use crate::Result;
use std::collections::BTreeMap;
use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use twox_hash::XxHash3_64;

/// File contents by path, such as `Jolt/Core/Core.h`.
pub type Tree = BTreeMap<String, String>;

/// The [`hash`] of Jolt 5.6.0. The validators and patches hold for that source alone.
const PINNED_HASH: u64 = 0x9cc8_bec0_47da_3830;

/// Parts of Jolt that need a GPU or a renderer.
const UNUSED_FOLDERS: [&str; 4] =
    ["Jolt/Physics/Hair", "Jolt/Compute", "Jolt/Shaders", "Jolt/Renderer"];

/// A package that depends on the one whose `vendor/JoltPhysics` folder is Jolt's tree.
const LOOKUP_MANIFEST: &str = r#"
[package]
name = "jolt-source-lookup"
edition = "2021"
[lib]
path = "lib.rs"
[dependencies]
oxijolt-sys = { version = "=1.5.0", default-features = false }
[workspace]
"#;

const ADVICE: &str = "Set JOLT_SOURCE_DIR to an unchanged copy of Jolt Physics 5.6.0 (the folder \
    that holds `Jolt/`), or leave it unset and run `cargo fetch` to get the source through Cargo.";

/// Reads the copy in `root`, or else the one that Cargo has.
pub fn read_jolt_tree(root: Option<PathBuf>, out_dir: &Path) -> Result<Tree> {
    let root = match root {
        Some(root) => root,
        None => ask_cargo(out_dir)
            .map_err(|cause| format!("Cargo could not supply Jolt's source: {cause}\n{ADVICE}"))?,
    };
    let mut tree = Tree::new();
    read_folder(&root, "Jolt", &mut tree).map_err(|cause| {
        format!("Cannot read Jolt's source in {}: {cause}\n{ADVICE}", root.display())
    })?;
    match hash(&tree) {
        PINNED_HASH => Ok(tree),
        found => Err(format!(
            "The source in {} is not Jolt 5.6.0: its hash is {found:#018x}, must be \
             {PINNED_HASH:#018x}.\n{ADVICE}",
            root.display()
        )
        .into()),
    }
}

/// Leaves out line endings and the version macros, in which copies of the same source differ.
pub fn hash(tree: &Tree) -> u64 {
    let mut hasher = XxHash3_64::new();
    for (path, text) in tree {
        let lines = text.lines().filter(|line| !line.starts_with("#define JPH_VERSION_"));
        for line in [path.as_str()].into_iter().chain(lines) {
            hasher.write(line.as_bytes());
            hasher.write(b"\n");
        }
    }
    hasher.finish()
}

pub fn write(tree: &Tree, root: &Path) -> Result<()> {
    for (path, text) in tree {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(path, text)?;
    }
    Ok(())
}

pub fn read_folder(root: &Path, folder: &str, tree: &mut Tree) -> Result<()> {
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            if !UNUSED_FOLDERS.contains(&path.as_str()) {
                read_folder(root, &path, tree)?;
            }
        } else if [".h", ".inl", ".cpp"].iter().any(|ending| path.ends_with(ending)) {
            tree.insert(path, fs::read_to_string(entry.path())?.replace("\r\n", "\n"));
        }
    }
    Ok(())
}

fn ask_cargo(out_dir: &Path) -> Result<PathBuf> {
    let lookup = out_dir.join("lookup");
    fs::create_dir_all(&lookup)?;
    fs::write(lookup.join("Cargo.toml"), LOOKUP_MANIFEST)?;
    fs::write(lookup.join("lib.rs"), "")?;
    // Cargo reads its configuration, such as a vendored source, from the working directory up.
    // Either this crate's folder or the build folder is likely to lie inside the user's project.
    let here = env::current_dir()?;
    package_dir(&lookup, &lookup, true)
        .or_else(|_| package_dir(&lookup, &here, true))
        .or_else(|_| package_dir(&lookup, &lookup, false))
        .map(|package| package.join("vendor/JoltPhysics"))
}

fn package_dir(lookup: &Path, working_dir: &Path, offline: bool) -> Result<PathBuf> {
    let output = Command::new(env::var("CARGO")?)
        .current_dir(working_dir)
        .args(["metadata", "--format-version=1", "--manifest-path"])
        .arg(lookup.join("Cargo.toml"))
        .args(offline.then_some("--offline"))
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim().into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "oxijolt-sys")
        .and_then(|package| package["manifest_path"].as_str());
    let folder = manifest.and_then(|manifest| Path::new(manifest).parent());
    Ok(folder.ok_or("`cargo metadata` does not list the package")?.to_owned())
}
