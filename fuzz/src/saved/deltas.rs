//! Fuzzes `Snapshot::from_delta`, restores whatever loads, and plays on from there.

use super::{CORPUS_SIZE, Snapshots, play, reseal_message, roomy_world};
use crate::dice::Dice;
use crate::file::{overwrite, word};
use crate::program::{Program, rollback};
use crate::sane::check_world;
use crate::{Fuzzer, Tally, allocated, fields};
use ferrojolt::prelude::*;

/// Where the hash of the result lies, and the length of the shapes.
const RESULT_AT: usize = 20;
const SHAPES_AT: usize = 24;

pub struct Deltas {
    files: Snapshots,
    /// Bases and their deltas.
    corpus: Vec<(Snapshot, Vec<u8>)>,
    world: PhysicsWorld,
}

impl Deltas {
    pub fn new() -> Self {
        let files = Snapshots::new();
        let pair = |seed: u64| {
            let (base, later) =
                (&files.earlier[seed as usize], play(seed, [1, 3, 12][seed as usize % 3]));
            let [base, new] = if seed.is_multiple_of(4) { [&later, base] } else { [base, &later] };
            (base.clone(), rollback::through_delta(base, new))
        };
        Self { corpus: (0..CORPUS_SIZE).map(pair).collect(), files, world: roomy_world() }
    }
}

fn mutate(dice: &mut Dice, delta: &mut Vec<u8>) {
    let shapes_end = SHAPES_AT + 4 + word(delta, SHAPES_AT) as usize;
    // A change to the learnt stream garbles all that follows, and one to the plain stream one number.
    let plain = shapes_end + 4 + word(delta, shapes_end) as usize;
    let range = dice
        .pick(&[RESULT_AT..shapes_end, shapes_end..plain, plain..usize::MAX, plain..usize::MAX])
        .clone();
    match dice.choice(range.start..range.end.min(delta.len())) {
        Some(at) if !dice.one_in(16) => delta[at] ^= 1 << dice.u32(..8),
        _ => fields::garble(dice, delta),
    }
}

/// Anyone can give a delta the hash of its result, which the refusal even names.
fn load(base: &Snapshot, delta: &mut [u8]) -> Result<Snapshot, BinaryStateError> {
    reseal_message(delta);
    Snapshot::from_delta(base, delta).or_else(|error| {
        let text = error.to_string();
        let hash = text.rsplit(' ').next().filter(|_| text.contains("the hash of the result"));
        let hash: u32 = hash.and_then(|hash| hash.parse().ok()).ok_or(error)?;
        overwrite(delta, RESULT_AT, &hash.to_le_bytes());
        reseal_message(delta);
        Ok(Snapshot::from_delta(base, delta).expect("only the hash was wrong"))
    })
}

impl Fuzzer for Deltas {
    fn run(&mut self, seed: u64, tally: &mut Tally) {
        let mut dice = Dice::new(seed, 0.05);
        let (base, mut delta) = dice.pick(&self.corpus).clone();
        // Whatever a file can hold, a delta must too.
        if dice.one_in(4)
            && let Ok(odd) = Snapshot::from_bytes(&self.files.mutated(&mut dice))
        {
            rollback::through_delta(&odd, &base);
            delta = rollback::through_delta(&base, &odd);
            tally.note("odd snapshots sent");
        }
        (0..dice.any([1, 1, 2, 4])).for_each(|_| mutate(&mut dice, &mut delta));
        let start = allocated::bytes();
        let loaded = load(&base, &mut delta);
        // The base is read too, and may be twice.
        allocated::check(start, 2 * (delta.len() + base.to_bytes().len()));
        let Ok(snapshot) = loaded else {
            return tally.note("refused");
        };
        tally.note("loaded");
        rollback::through_bytes(&snapshot);
        _ = self.world.restore(&base);
        if self.world.restore(&snapshot).is_ok() {
            check_world(&self.world);
            let mut program = Program::new(dice, &mut self.world, tally);
            program.query();
            (0..2).for_each(|_| program.step());
        }
    }
}
