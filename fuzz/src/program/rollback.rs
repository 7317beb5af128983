//! Snapshots: going back, saving, and replaying.

use super::{Answer, Call, Done, Program};
use crate::saved::Stored;
use crate::trace;
use ferrojolt::prelude::{math::*, *};

pub(super) const CALLS: &[Call] = &[
    ("rollback: snapshot", 2, |program| {
        program.saved = Some((program.world.snapshot(), program.game.clone()));
        through_bytes(&program.world.snapshot());
        Ok(())
    }),
    ("rollback: restore", 1, restore),
    ("rollback: delta", 1, send_delta),
    ("rollback: look back", 1, look_back),
];

/// Every snapshot that the API can reach must load, and save as the same bytes.
pub fn through_bytes(snapshot: &Snapshot) -> Snapshot {
    let bytes = snapshot.to_bytes();
    let loaded = Snapshot::from_bytes(&bytes).expect("a snapshot of a world loads");
    let (bytes, again) = (Stored(bytes), Stored(loaded.to_bytes()));
    assert!(bytes == again, "saving again gave other bytes: {}", bytes.difference(&again));
    loaded
}

/// Returns the delta, which must give the same bytes.
pub fn through_delta(base: &Snapshot, new: &Snapshot) -> Vec<u8> {
    let delta = new.delta_from(base);
    let received = Snapshot::from_delta(&through_bytes(base), &delta).expect("a delta loads");
    let (sent, received) = (Stored(new.to_bytes()), Stored(received.to_bytes()));
    assert!(sent == received, "a delta gave other bytes: {}", sent.difference(&received));
    delta
}

fn send_delta(program: &mut Program) -> Done {
    let now = program.world.snapshot();
    let base = program.saved.as_ref().map_or(&now, |(saved, _)| saved);
    through_delta(base, &now);
    through_delta(&through_bytes(&now), base);
    let mut other =
        PhysicsWorld::new(base.world_settings().worker_threads(0).temp_allocator_size(0))?;
    other.restore(base)?;
    assert_eq!(base.diff(&now).is_empty(), other.state_hash() == program.world.state_hash());
    Ok(())
}

fn look_back(program: &mut Program) -> Done {
    let then =
        program.saved.as_ref().map_or_else(|| program.world.snapshot(), |saved| saved.0.clone());
    let (bodies, start, shape) =
        ([(); 4].map(|()| program.body_id()), program.pose(), program.shape());
    let path = to_vec3(program.position() - start.position) * 2.0;
    let filter = QueryFilter::new().include_sensors(program.dice.bool());
    let hit = match program.dice.bool() {
        true => then.cast_ray(&RayCast::new(start.position, path), &bodies, &filter)?,
        false => then.cast_shape(&ShapeCast::new(&shape, start, path), &bodies, &filter)?,
    };
    assert!(hit.iter().all(|hit| hit.point.is_finite() && hit.normal.is_normalized()), "{hit:?}");
    program.answers.extend(hit.map(Answer::Hit));
    Ok(())
}

fn restore(program: &mut Program) -> Done {
    if let Some((snapshot, game)) = &program.saved {
        program.world.restore(snapshot).expect("it is this world's");
        program.game = game.clone();
    }
    Ok(())
}

/// Makes `count` calls, goes back and makes them again: in this world, or in a new one that gets
/// the snapshot as bytes.
pub fn run_twice(program: &mut Program, count: u32) {
    let (elsewhere, threads) = (program.dice.bool(), u32::from(program.dice.one_in(16)));
    let snapshot = program.world.snapshot();
    let (loaded, hash) = (through_bytes(&snapshot), program.world.state_hash());
    let start = (program.dice.clone(), program.game.clone(), program.saved.clone());
    program.unrepeatable = false;
    trace!("the first of two runs");
    let first = program.run(count);

    trace!("the second of two runs, in {} world", if elsewhere { "a new" } else { "the same" });
    if elsewhere {
        let settings = loaded.world_settings().worker_threads(threads).temp_allocator_size(0);
        *program.world = PhysicsWorld::new(settings).expect("the settings are a world's");
    }
    program.world.restore(if elsewhere { &loaded } else { &snapshot }).expect("there is room");
    assert_eq!(program.world.state_hash(), hash, "the restored state differs");
    (program.dice, program.game, program.saved) = start;
    program.unrepeatable = false;
    let second = program.run(count);

    // Loaded shapes are copies of the game's, so later snapshots share fewer records.
    let comparable = |answer: &&Answer| !(elsewhere && matches!(answer, Answer::Bytes(_)));
    for (number, ((name, first), (_, second))) in first.iter().zip(&second).enumerate() {
        for pair in first.iter().filter(comparable).zip(second.iter().filter(comparable)) {
            let difference = match pair {
                (first, second) if first == second => continue,
                (Answer::Bytes(first), Answer::Bytes(second)) => first.difference(second),
                (first, second) => format!("{first:?}\n{second:?}"),
            };
            panic!("call {number}, {name}, differs in a replay:\n{difference}");
        }
        program.tally.note("calls replayed");
    }
}
