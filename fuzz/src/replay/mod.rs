//! Random games with ordinary values, each played once and then replayed in three ways.
//!
//! What a tick does follows from the seed, the tick's number and the world. So a game has no state
//! beside its world, and a replay can start at any tick.

mod actions;
mod crowds;
mod game;
mod joints;
mod kit;
mod meetings;
mod pieces;
mod queries;
mod refusals;

pub use meetings::MEETINGS;

use crate::dice::Dice;
use crate::file::{File, word};
use crate::program::rollback::through_bytes;
use crate::saved::Stored;
use crate::{Fuzzer, Tally, trace};
use ferrojolt::prelude::*;
use game::{Answer, Rules};
use std::ops::Range;

/// Sets the number of workers. A world without any is compared with it.
const WORKERS_VARIABLE: &str = "FUZZ_WORKERS";

fn forced_workers() -> Option<u32> {
    let text = std::env::var(WORKERS_VARIABLE).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{WORKERS_VARIABLE} is no number: {text}")))
}

/// Small arenas, in which a few of everything meet.
pub struct Replays;

impl Fuzzer for Replays {
    fn run(&mut self, seed: u64, tally: &mut Tally) {
        let mut rules = Rules::new(seed);
        let other_workers = forced_workers().unwrap_or(rules.dice(0).any([1, 1, 2, 3]));
        rules.max_bodies = 200;
        let mut world = rules.world(0);
        rules.set_up(&mut world, pieces::arena);
        Recording::of(&rules, world, 48, tally).replay(other_workers, tally);
    }
}

/// Hundreds of one thing in one step, on more workers than there may be cores.
pub struct Crowds;

impl Fuzzer for Crowds {
    fn run(&mut self, seed: u64, tally: &mut Tally) {
        let mut rules = Rules::new(seed);
        let workers = forced_workers().unwrap_or(rules.dice(0).any([2, 3, 7]));
        (rules.max_bodies, rules.query_threads) = (2500, 3);
        let mut world = rules.world(workers);
        rules.set_up(&mut world, crowds::gather);
        Recording::of(&rules, world, 12, tally).replay(0, tally);
    }
}

/// A game as it went in a world that was never restored.
struct Recording<'a> {
    rules: &'a Rules,
    world: PhysicsWorld,
    /// Before each tick, and after the last.
    states: Vec<(Snapshot, u64)>,
    answers: Vec<Vec<Answer>>,
}

impl<'a> Recording<'a> {
    fn of(rules: &'a Rules, mut world: PhysicsWorld, ticks: usize, tally: &mut Tally) -> Self {
        let (mut states, mut answers) = (vec![(world.snapshot(), world.state_hash())], Vec::new());
        for tick in 0..ticks {
            let found = rules.play(&mut world, tick, Some(tally));
            if found.contains(&Answer::Overflow) {
                tally.note("games ended by an overflow");
                break;
            }
            answers.push(found);
            states.push((world.snapshot(), world.state_hash()));
        }
        Self { rules, world, states, answers }
    }

    fn replay(mut self, other_workers: u32, tally: &mut Tally) {
        let (mut dice, end) = (self.rules.dice(1), self.answers.len());
        let mut start = || dice.usize(..=end * 3 / 4);
        let [first, second, third] = [start(), start(), start()];

        self.restore(first, &self.states[first].0.clone());
        self.compare_with_rollbacks(&mut dice, first..end, tally);

        self.restore(second, &through_bytes(&self.states[second].0));
        self.compare("from bytes", second..end, tally);

        self.world = self.rules.world(other_workers);
        self.restore(third, &through_bytes(&self.states[third].0));
        self.compare("in a new world", third..end, tally);
    }

    fn restore(&mut self, tick: usize, snapshot: &Snapshot) {
        trace!("back to tick {tick}, on {:?}", self.world.settings());
        self.world.restore(snapshot).expect("the worlds are of one size");
        self.check_state("after a restore", tick);
    }

    /// As in a networked game, which now and then plays a wrong guess and takes it back.
    fn compare_with_rollbacks(
        &mut self,
        dice: &mut Dice,
        mut ticks: Range<usize>,
        tally: &mut Tally,
    ) {
        while !ticks.is_empty() {
            let next = ticks.end.min(ticks.start + dice.usize(1..20));
            self.compare("from a snapshot", ticks.start..next, tally);
            let confirmed = self.world.snapshot();
            for _ in 0..dice.u32(..4) {
                self.rules.play(&mut self.world, dice.usize(1000..2000), None);
            }
            if dice.one_in(4) {
                self.world.optimize_broad_phase();
            }
            self.restore(next, &confirmed);
            ticks.start = next;
        }
    }

    fn compare(&mut self, how: &str, ticks: Range<usize>, tally: &mut Tally) {
        for tick in ticks.clone() {
            let (first, again) =
                (&self.answers[tick], self.rules.play(&mut self.world, tick, None));
            if let Some(at) =
                (0..first.len().max(again.len())).find(|&at| first.get(at) != again.get(at))
            {
                let (first, again, state) =
                    (first.get(at), again.get(at), self.difference(tick + 1));
                panic!(
                    "tick {tick} has another answer {how}:\n{first:?}\n{again:?}\nstate: {state:?}"
                );
            }
            self.check_state(how, tick + 1);
        }
        if ticks.end == self.answers.len()
            && let Some(difference) = self.difference(ticks.end)
        {
            panic!("the bytes at the end differ {how}: {difference}");
        }
        tally.add(&format!("ticks replayed {how}"), ticks.len() as u64);
    }

    fn check_state(&self, how: &str, tick: usize) {
        let same = self.world.state_hash() == self.states[tick].1;
        assert!(same, "the state before tick {tick} differs {how}: {:?}", self.difference(tick));
    }

    /// How the world differs from what it was before `tick`. Shapes are left out, since loaded ones
    /// are copies of the game's and so take more records.
    fn difference(&self, tick: usize) -> Option<String> {
        let [first, again] = [&self.states[tick].0, &self.world.snapshot()].map(|snapshot| {
            let mut file = File::parse(&snapshot.to_bytes());
            let bodies = word(&file.rest, 0) as usize;
            file.rest[4..][..4 * bodies].fill(0);
            file.records.clear();
            Stored(file.to_bytes())
        });
        (first != again).then(|| {
            let mut then = self.rules.world(0);
            then.restore(&self.states[tick].0).expect("the worlds are of one size");
            let show = |world: &PhysicsWorld, id| {
                let body = world.body(id).ok()?;
                let motion = (body.pose(), body.linear_velocity(), body.sleep_timer());
                Some(format!("{:?} {id} {motion:?}", game::Role::of(&body)))
            };
            let bodies = then.body_ids().map(|id| [show(&then, id), show(&self.world, id)]);
            let bodies: Vec<_> = bodies.filter(|[first, again]| first != again).take(4).collect();
            format!("{}, in the bodies {bodies:?}", first.difference(&again))
        })
    }
}
