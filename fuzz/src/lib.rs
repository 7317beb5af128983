//! Seeded fuzzers for ferrojolt. `docs/fuzzing.md` describes them.
//!
//! An input follows from its seed alone. A finding is a panic, an abort or a hang.

mod allocated;
mod cooked;
mod dice;
mod fields;
mod file;
mod imported;
mod packs;
mod program;
mod ranges;
mod replay;
mod sane;
mod saved;
mod shapes;

pub use program::call_names;
pub use replay::MEETINGS;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

/// Whether to print each input and call before it is made.
pub static TRACING: AtomicBool = AtomicBool::new(false);

macro_rules! trace {
    ($($text:tt)*) => {
        if $crate::TRACING.load(std::sync::atomic::Ordering::Relaxed) {
            eprintln!($($text)*);
        }
    };
}
pub(crate) use trace;

pub trait Fuzzer {
    /// Makes the input of `seed` and tries it.
    fn run(&mut self, seed: u64, tally: &mut Tally);
}

pub fn fuzzer(name: &str) -> Option<Box<dyn Fuzzer>> {
    match name {
        "shapes" => Some(Box::new(cooked::CookedShapes::new())),
        "snapshots" => Some(Box::new(saved::Snapshots::new())),
        "deltas" => Some(Box::new(saved::Deltas::new())),
        "api" => Some(Box::new(program::Programs)),
        "replay" => Some(Box::new(replay::Replays)),
        "crowds" => Some(Box::new(replay::Crowds)),
        "packs" => Some(Box::new(packs::Packs::new())),
        _ => Some(Box::new(imported::Importer::new(name)?)),
    }
}

/// How often each thing happened, which shows that a run reached it.
#[derive(Debug, Default)]
pub struct Tally(pub BTreeMap<String, u64>);

impl Tally {
    pub fn add(&mut self, what: &str, count: u64) {
        match self.0.get_mut(what) {
            Some(sum) => *sum += count,
            None => _ = self.0.insert(what.into(), count),
        }
    }

    pub fn note(&mut self, what: &str) {
        self.add(what, 1);
    }

    pub fn count(&self, what: &str) -> u64 {
        self.0.get(what).copied().unwrap_or(0)
    }
}
