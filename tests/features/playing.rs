//! The bot of `examples/playtest.rs` plays a generated level.

#[path = "../../examples/shared/playtest/mod.rs"]
#[allow(dead_code)]
mod playtest;

use playtest::{Models, Outcome, Playtest};

#[test]
fn nothing_sticks_shakes_falls_through_or_gains_speed_in_a_played_level() -> Outcome {
    for (seed, rate) in [(1, 60.0), (2, 30.0)] {
        let report = Playtest { seed, seconds: 150.0, rate }.play(&Models::generate())?;
        assert!(report.faults.is_empty(), "{report}");
        for deed in ["jumps", "crouches", "throws", "metres driven", "metres walked"] {
            assert!(report.totals[deed] > 3.0, "{report}");
        }
    }
    Ok(())
}
