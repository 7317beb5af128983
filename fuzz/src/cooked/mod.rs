//! Fuzzes `Shape::restore_binary_state`, and uses whatever loads.

mod field;
mod mesh;
pub mod mutate;
pub mod use_shape;

use crate::dice::Dice;
use crate::file::File;
use crate::{Fuzzer, Tally, fields, shapes, trace};
use ferrojolt::prelude::*;
use use_shape::Bench;

const CORPUS_SIZE: usize = 400;

pub struct CookedShapes {
    corpus: Vec<File>,
    bench: Bench,
}

impl CookedShapes {
    pub fn new() -> Self {
        let (mut dice, mut made) = (Dice::new(0, 0.0), Vec::new());
        while made.len() < CORPUS_SIZE {
            dice.wildness = dice.any([0.0, 0.0, 0.0, 0.3]);
            let shape = shapes::any(&mut dice, &made).ok();
            made.extend(shape.filter(|shape| shapes::expanded_size(shape) <= 12));
        }
        let cook = |shape: &Shape| File::parse(&shape.save_binary_state().expect("it is small"));
        Self { corpus: made.iter().map(cook).collect(), bench: Bench::new() }
    }
}

impl Fuzzer for CookedShapes {
    fn run(&mut self, seed: u64, tally: &mut Tally) {
        let mut dice = Dice::new(seed, 0.05);
        let mut file = dice.pick(&self.corpus).clone();
        for _ in 0..dice.any([1, 1, 1, 2, 2, 3, 5]) {
            match dice.one_in(5) {
                true => mutate::links(&mut dice, &mut file.records, &self.corpus),
                false => mutate::contents(&mut dice, &mut file.records),
            }
        }
        let mut bytes = file.to_bytes();
        fields::sometimes_garble(&mut dice, &mut bytes);
        file.records.iter().for_each(|record| trace!("{}", mutate::show(record)));
        match Shape::restore_binary_state(&bytes) {
            Ok(shape) => {
                tally.note("loaded");
                tally.note(&format!("loaded: {:?}", shape.kind()));
                self.bench.try_out(&mut dice, &shape, tally);
            }
            Err(ShapeError::BinaryState(_)) => tally.note("refused"),
            Err(other) => panic!("bytes were refused with {other:?}"),
        }
    }
}
