//! The program behind `jolt/patch`. `jolt/README.md` describes its use.

mod checkout;
mod export;
mod index;
#[path = "../../../build/patches.rs"]
mod patches;
#[path = "../../../build/source.rs"]
mod source;
#[cfg(test)]
mod tests;

use checkout::Checkout;
use source::Tree;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: jolt/patch checkout   make target/jolt-checkout, with a commit for each patch
       jolt/patch export     write jolt/patches from those commits
       jolt/patch index      write docs/patches.md from the patches' heads
       jolt/patch write DIR  write the patched tree there, and print its hash";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: &[&str]) -> Result<()> {
    let root = repository();
    let folder = root.join("jolt/patches");
    let checkout = Checkout::new(&root.join("target/jolt-checkout"), &folder);
    match command {
        ["checkout"] => checkout.create(&unpatched_jolt()?)?,
        ["export"] => export::export(&checkout, &unpatched_jolt()?)?,
        ["index"] => fs::write(root.join(index::PAGE), index::page(&read_all(&folder)?))?,
        ["write", place] => {
            let mut tree = unpatched_jolt()?;
            patches::apply(&mut tree, &read_all(&folder)?)?;
            source::write(&tree, Path::new(place))?;
            println!("{:#018x}", source::hash(&tree));
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this is `jolt/tool`")
}

fn read_all(folder: &Path) -> Result<Vec<patches::Patch>> {
    patches::read(folder, &patches::FOLDERS)
}

fn unpatched_jolt() -> Result<Tree> {
    source::read_jolt_tree(setting("JOLT_SOURCE_DIR"), &repository().join("target/jolt-lookup"))
}

fn setting(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
