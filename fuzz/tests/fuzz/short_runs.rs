//! The first seeds of each fuzzer. The counts show that the inputs still reach what they are for.

use ferrojolt_fuzz::{MEETINGS, Tally, call_names, fuzzer};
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
    assert_eq!(tally.0.keys().filter(|what| what.starts_with("loaded: ")).count(), 17, "{tally:?}");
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
fn changed_deltas_are_refused_or_safe_to_play_on() {
    let tally = run("deltas", 600);
    assert!(tally.count("loaded") > 100 && tally.count("refused") > 100, "{tally:?}");
    assert!(tally.count("odd snapshots sent") > 20, "{tally:?}");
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

#[test]
fn games_replay_exactly_from_a_snapshot_from_its_bytes_and_in_a_new_world() {
    let tally = run("replay", 40);
    for what in MEETINGS {
        assert!(tally.count(what) > 0, "no game had `{what}`: {tally:?}");
    }
    for how in ["from a snapshot", "from bytes", "in a new world"] {
        assert!(tally.count(&format!("ticks replayed {how}")) > 500, "{tally:?}");
    }
}

#[test]
fn crowds_replay_exactly_on_another_number_of_threads() {
    let tally = run("crowds", 5);
    for what in ["woken", "shot", "sensed"] {
        assert!(tally.count(&format!("steps with 100 bodies {what}")) > 0, "{what}: {tally:?}");
    }
}

#[test]
fn changed_packs_are_refused_or_safe_to_stream() {
    let tally = run("packs", 1_000);
    for what in ["refused", "tiles loaded", "tiles refused", "tiles missed", "tiles stepped on"] {
        assert!(tally.count(what) > 200, "{tally:?}");
    }
}

#[test]
fn changed_models_and_height_maps_are_refused_or_cook_into_safe_shapes() {
    for name in ["obj", "gltf", "stl", "ply", "heights"] {
        let tally = run(name, 400);
        assert!(tally.count("cooked") > 80 && tally.count("refused") > 80, "{name}: {tally:?}");
        assert!(tally.count("cooked into a pack") > 5, "{name}: {tally:?}");
    }
    for name in ["fbx", "draco", "meshopt", "tiff"] {
        let tally = run(name, 150);
        assert!(tally.count("cooked") > 25 && tally.count("refused") > 25, "{name}: {tally:?}");
    }
}
