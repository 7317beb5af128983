//! The manual's list of patches.

use crate::patches::{FOLDERS, Patch};

pub const PAGE: &str = "docs/patches.md";

const INTRODUCTION: &str = "\
# Patches to Jolt

The build applies these to a copy of Jolt 5.6.0. `jolt/patch index` writes this page from their heads,
and [`jolt/README.md`](../jolt/README.md) says how to change them.
";

const SECTIONS: [&str; FOLDERS.len()] = [
    "Access\n\nThe shim needs these. They mend no fault.",
    "Safety\n\nEach mends a fault, which its tests reach.",
    "Speed\n\nThese only save time, and `FERROJOLT_NO_SPEED_PATCHES` leaves them out. Their tests check that\nthe results are still right.",
];

pub fn page(patches: &[Patch]) -> String {
    let mut page = INTRODUCTION.to_owned();
    for (folder, section) in FOLDERS.iter().zip(SECTIONS) {
        page += &format!("\n## {section}\n\n| patch | reason | tests |\n|---|---|---|\n");
        for patch in patches {
            if let Some(stem) = patch.name.strip_prefix(&format!("{folder}/")) {
                let (reason, tests) = reason_and_tests(patch);
                page += &format!("| `{stem}` | {reason} | `{}` |\n", tests.join("`, `"));
            }
        }
    }
    page
}

pub fn reason_and_tests(patch: &Patch) -> (String, Vec<&str>) {
    let (reason, tests) = patch.head.rsplit_once("\nTest: ").expect("parsing has checked the head");
    let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
    (reason.replace('|', "\\|"), tests.split(',').map(str::trim).collect())
}
