use crate::checkout::Checkout;
use crate::patches::{FOLDERS, apply, parse};
use crate::source::Tree;
use crate::{Result, export, index, read_all, repository, unpatched_jolt};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

const HEAD: &str = "A reason.\n\nTest: a_test\n\n--- a/Jolt/a.h\n+++ b/Jolt/a.h\n";

fn five_lines() -> Tree {
    Tree::from([("Jolt/a.h".into(), "1\n2\n3\n4\n5\n".into())])
}

fn patched(hunks: &[&str]) -> Result<String> {
    let mut tree = five_lines();
    let numbered = hunks.iter().enumerate();
    let patches: Result<Vec<_>> = numbered
        .map(|(n, hunks)| parse(&format!("safety/p{n}"), &format!("{HEAD}{hunks}")))
        .collect();
    apply(&mut tree, &patches?)?;
    Ok(tree["Jolt/a.h"].replace('\n', " "))
}

fn empty_checkout() -> Result<(TempDir, Checkout)> {
    let scratch = tempfile::tempdir()?;
    let checkout = Checkout::new(&scratch.path().join("checkout"), &scratch.path().join("patches"));
    for folder in FOLDERS {
        fs::create_dir_all(checkout.patches.join(folder))?;
    }
    Ok((scratch, checkout))
}

fn commit(checkout: &Checkout, name: &str, text: &str) -> Result<()> {
    fs::write(checkout.root.join("Jolt/a.h"), text.replace(' ', "\n"))?;
    checkout.commit(&format!("{name}\n\nA reason.\n\nTest: a_test"))
}

#[test]
fn patches_apply_alone_and_together() -> Result<()> {
    let (first, second) =
        ("@@ -0,0 +1 @@\n+0\n@@ -2,2 +2,0 @@\n-2\n-3\n", "@@ -4 +4,2 @@\r\n-4\r\n+a\r\n+b\r\n");
    assert_eq!(patched(&[first])?, "0 1 4 5 ");
    assert_eq!(patched(&[second])?, "1 2 3 a b 5 ");
    assert_eq!(patched(&[second, first])?, "0 1 a b 5 ");
    Ok(())
}

#[test]
fn a_patch_applies_exactly_or_not_at_all() {
    let refusal = |hunks: &[&str]| patched(hunks).unwrap_err().to_string();
    assert_eq!(refusal(&["@@ -3 +3 @@\n-2\n+a\n"]), "safety/p0 does not match Jolt/a.h:3.");
    assert_eq!(refusal(&["@@ -6,0 +7 @@\n+a\n"]), "safety/p0 does not match Jolt/a.h:7.");
    assert_eq!(
        refusal(&["@@ -2 +2 @@\n-2\n+a\n"; 2]),
        "safety/p0 and safety/p1 both change Jolt/a.h:2."
    );
    assert!(refusal(&["@@ -1,2 +1,2 @@\n 1\n-2\n+a\n"]).contains("must have 2 lines of `-`"));
    assert!(refusal(&["@@ -2 +2 @@\n-2\n+a\n+b\n"]).contains("`+b` is no part of a diff"));
    assert!(parse("safety/p", "No test.\n\n--- a/Jolt/a.h\n").is_err());
}

#[test]
fn an_exported_patch_counts_lines_in_the_unpatched_file() -> Result<()> {
    let (_scratch, checkout) = empty_checkout()?;
    checkout.create(&five_lines())?;
    commit(&checkout, "speed/first", "a b 1 3 4 5 ")?;
    commit(&checkout, "safety/second", "a b c 1 3 d 5 e ")?;
    assert!(checkout.create(&five_lines()).is_err(), "the commits would be lost");
    export::export(&checkout, &five_lines())?;
    let second = fs::read_to_string(checkout.patches.join("safety/second.patch"))?;
    assert_eq!(
        second,
        format!("{HEAD}@@ -0,0 +1 @@\n+c\n@@ -4 +5 @@\n-4\n+d\n@@ -5,0 +7 @@\n+e\n")
    );

    commit(&checkout, "safety/third", "a x c 1 3 d 5 e ")?;
    let refusal = export::export(&checkout, &five_lines()).unwrap_err().to_string();
    assert!(refusal.starts_with("safety/third changes lines of speed/first"), "{refusal}");

    checkout.git(&["reset", "--hard", "HEAD~"])?;
    fs::write(checkout.patches.join("speed/new.patch"), format!("{HEAD}@@ -3 +3 @@\n-3\n+f\n"))?;
    assert!(export::export(&checkout, &five_lines()).is_err(), "the new patch would be lost");
    Ok(())
}

#[test]
fn our_patches_come_back_from_a_checkout() -> Result<()> {
    let (jolt, ours) = (unpatched_jolt()?, read_all(&repository().join("jolt/patches"))?);
    let (_scratch, checkout) = empty_checkout()?;
    for patch in &ours {
        fs::write(checkout.patches.join(format!("{}.patch", patch.name)), export::text(patch))?;
    }
    checkout.create(&jolt)?;
    export::export(&checkout, &jolt)?;
    let exported = read_all(&checkout.patches)?;
    assert!(
        ours.iter().map(|p| (&p.name, &p.head)).eq(exported.iter().map(|p| (&p.name, &p.head)))
    );

    let (mut before, mut after) = (jolt.clone(), jolt);
    apply(&mut before, &ours)?;
    apply(&mut after, &exported)?;
    for (path, text) in &before {
        assert!(
            *text == after[path] && *text == fs::read_to_string(checkout.root.join(path))?,
            "{path}"
        );
    }
    Ok(())
}

fn rust_source(folder: &Path) -> Result<String> {
    let mut text = String::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            text += &rust_source(&path)?;
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            text += &fs::read_to_string(path)?;
        }
    }
    Ok(text)
}

#[test]
fn every_patch_names_tests_that_exist() -> Result<()> {
    let folders = ["src", "tests", "fuzz/tests", "crates/ferrojolt-streaming/tests"]
        .map(|folder| rust_source(&repository().join(folder)));
    let source: String = folders.into_iter().collect::<Result<_>>()?;
    for patch in read_all(&repository().join("jolt/patches"))? {
        for test in index::reason_and_tests(&patch).1 {
            assert!(
                source.contains(&format!("fn {test}(")),
                "{} names no test: {test}",
                patch.name
            );
        }
    }
    Ok(())
}

#[test]
fn the_manual_lists_the_patches() -> Result<()> {
    let page = index::page(&read_all(&repository().join("jolt/patches"))?);
    let stored = fs::read_to_string(repository().join(index::PAGE))?;
    assert!(stored.lines().eq(page.lines()), "run `jolt/patch index`");
    Ok(())
}
