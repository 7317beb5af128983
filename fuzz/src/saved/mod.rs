//! Fuzzes `Snapshot::from_bytes`, restores whatever loads, and plays on from there.

mod deltas;
pub mod layout;

pub use deltas::Deltas;

use crate::cooked::mutate;
use crate::dice::Dice;
use crate::file::{File, float, overwrite};
use crate::program::{Program, rollback};
use crate::sane::check_world;
use crate::{Fuzzer, Tally, fields};
use ferrojolt::prelude::*;

const CORPUS_SIZE: u64 = 100;

/// A snapshot's bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Stored(pub Vec<u8>);

impl Stored {
    /// Where the two first differ after their shapes.
    pub fn difference(&self, other: &Self) -> String {
        let [own, other] = [self, other].map(|bytes| File::parse(&bytes.0).rest);
        let Some(at) = own.iter().zip(&other).position(|(a, b)| a != b) else {
            return "in the shapes".into();
        };
        let around = |bytes| [3, 2, 1, 0].map(|back| float(bytes, at.saturating_sub(back)));
        format!(
            "{}, as floats {:?} and {:?}",
            layout::describe(&own, at),
            around(&own),
            around(&other)
        )
    }
}

pub struct Snapshots {
    corpus: Vec<File>,
    /// What the world holds before each input, so that a restore has things to remove and change.
    earlier: Vec<Snapshot>,
    world: PhysicsWorld,
    /// Too small for most snapshots.
    cramped: PhysicsWorld,
}

fn world(bodies: u32, contacts: u32) -> PhysicsWorld {
    let settings = WorldSettings::default().max_bodies(bodies).worker_threads(0);
    let settings = settings.max_body_pairs(contacts).max_contact_constraints(contacts);
    PhysicsWorld::new(settings).expect("the settings are valid")
}

fn roomy_world() -> PhysicsWorld {
    world(8, 64)
}

/// Gives a changed delta or state the checksum that fits it.
pub fn reseal_message(message: &mut [u8]) {
    let checksum = twox_hash::XxHash3_64::oneshot(message.get(8..).unwrap_or_default());
    overwrite(message, 4, &(checksum as u32).to_le_bytes());
}

/// A world at some point of a random program, or some rounds later.
fn play(seed: u64, rounds: u32) -> Snapshot {
    let (mut world, mut tally) = (roomy_world(), Tally::default());
    let dice = Dice::new(seed, [0.0, 0.0, 0.2][seed as usize % 3]);
    let mut program = Program::new(dice, &mut world, &mut tally);
    program.populate(3);
    program.make_calls(20);
    program.step();
    program.make_calls(seed as u32 % 4);
    for _ in 0..rounds {
        program.make_calls(1);
        program.step();
    }
    world.snapshot()
}

impl Snapshots {
    pub fn new() -> Self {
        let earlier: Vec<Snapshot> = (0..CORPUS_SIZE).map(|seed| play(seed, 0)).collect();
        let corpus = earlier.iter().map(|snapshot| File::parse(&snapshot.to_bytes())).collect();
        Self { corpus, earlier, world: roomy_world(), cramped: world(4, 2) }
    }

    fn mutated(&self, dice: &mut Dice) -> Vec<u8> {
        let mut file = dice.pick(&self.corpus).clone();
        for _ in 0..dice.any([1, 1, 2, 2, 3, 5]) {
            match dice.u32(..32) {
                0 => mutate::links(dice, &mut file.records, &self.corpus),
                1..4 => mutate::contents(dice, &mut file.records),
                _ => layout::change(dice, &mut file.rest),
            }
        }
        let mut bytes = file.to_bytes();
        fields::sometimes_garble(dice, &mut bytes);
        bytes
    }
}

impl Fuzzer for Snapshots {
    fn run(&mut self, seed: u64, tally: &mut Tally) {
        let mut dice = Dice::new(seed, 0.05);
        let Ok(snapshot) = Snapshot::from_bytes(&self.mutated(&mut dice)) else {
            return tally.note("refused");
        };
        tally.note("loaded");
        let world = if dice.one_in(16) { &mut self.cramped } else { &mut self.world };
        _ = world.restore(dice.pick(&self.earlier));
        let before = world.snapshot();
        if let Err(error) = world.restore(&snapshot) {
            let unchanged = world.snapshot().to_bytes() == before.to_bytes();
            assert!(unchanged, "restore changed the world, and returned: {error}");
            return tally.note("loaded, but too large for the world");
        }
        check_world(world);
        let (calls, saves) = (dice.any([0, 0, 0, 3]), dice.one_in(4));
        let mut program = Program::new(dice, world, tally);
        program.query();
        program.step();
        if calls > 0 {
            program.make_calls(calls);
        }
        program.step();
        if saves {
            rollback::through_bytes(&world.snapshot());
        }
    }
}
