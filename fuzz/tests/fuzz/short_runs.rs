//! The first seeds of each fuzzer. The counts show that the inputs still reach what they are for.

use ferrojolt_fuzz::{Tally, call_names, fuzzer};
use std::panic::{AssertUnwindSafe, catch_unwind};

fn run(name: &str, seeds: u64) -> Tally {
    let (mut fuzzer, mut tally) = (fuzzer(name).unwrap(), Tally::default());
    for seed in 0..seeds {
        let outcome = catch_unwind(AssertUnwindSafe(|| fuzzer.run(seed, &mut tally)));
        assert!(outcome.is_ok(), "see `fuzz/run {name} replay {seed}`");
    }
    tally
}

#[test]
fn changed_cooked_shapes_are_refused_or_safe_to_use() {
    let tally = run("shapes", 40_000);
    assert!(tally.count("loaded") > 10_000 && tally.count("refused") > 10_000, "{tally:?}");
    assert_eq!(tally.0.keys().filter(|what| what.starts_with("loaded: ")).count(), 16, "{tally:?}");
    for what in ["ray hits", "cast hits", "contacts", "simulated"] {
        assert!(tally.count(what) > 500, "{tally:?}");
    }
}

#[test]
fn changed_snapshots_are_refused_or_safe_to_play_on() {
    let tally = run("snapshots", 8_000);
    assert!(tally.count("loaded") > 1_500 && tally.count("refused") > 1_500, "{tally:?}");
    assert!(tally.count("loaded, but too large for the world") > 0, "{tally:?}");
}

#[test]
fn random_programs_keep_the_promises_of_the_api() {
    let tally = run("api", 150);
    for call in call_names() {
        assert!(tally.count(call) > 0, "{call} never succeeded");
    }
    for what in ["calls refused", "calls replayed", "events", "hits"] {
        assert!(tally.count(what) > 500, "{tally:?}");
    }
}
