//! Fuzzes streaming packs: opens them, loads each tile, and streams them into a world that steps.

use crate::cooked::mutate;
use crate::dice::Dice;
use crate::fields::{self, Fields, Type::*};
use crate::file::{File, HEAD_SIZE, float_bytes, overwrite, reseal};
use crate::ranges::SPEED;
use crate::sane::{check, check_world};
use crate::{Fuzzer, Tally, allocated, shapes, trace};
use ferrojolt::glam::DVec3;
use ferrojolt::prelude::{math::*, *};
use ferrojolt_streaming::{Pack, PackWriter, StreamError, StreamSettings, Streamer, limits};
use std::io::Cursor;

const CORPUS_SIZE: usize = 100;
const ENTRY_SIZE: usize = 68;
const DT: f32 = 1.0 / 60.0;

pub struct Packs {
    corpus: Vec<File>,
    /// That of a pack without tiles.
    head: Vec<u8>,
    world: PhysicsWorld,
    empty: Snapshot,
    mover: Shape,
}

impl Packs {
    pub fn new() -> Self {
        let (mut dice, mut made) = (Dice::new(0, 0.0), Vec::new());
        while made.len() < CORPUS_SIZE {
            let shape = shapes::any(&mut dice, &made).ok();
            made.extend(shape.filter(|shape| shapes::expanded_size(shape) <= 12));
        }
        let cook = |shape: &Shape| File::parse(&shape.save_binary_state().expect("it is small"));
        let head = PackWriter::new(Cursor::new(Vec::new()), 0).and_then(PackWriter::finish);
        // Too small for the largest packs.
        let settings = WorldSettings::default().max_bodies(8).worker_threads(0);
        let world = PhysicsWorld::new(settings.max_body_pairs(64).max_contact_constraints(256));
        let world = world.expect("the settings are valid");
        Self {
            corpus: made.iter().map(cook).collect(),
            head: head.expect("memory can be written").into_inner(),
            empty: world.snapshot(),
            world,
            mover: Shape::new_capsule(0.3, 0.2).expect("it is valid"),
        }
    }

    fn tile(&self, dice: &mut Dice) -> Vec<u8> {
        let mut file = dice.pick(&self.corpus).clone();
        match dice.u32(..12) {
            0 => mutate::links(dice, &mut file.records, &self.corpus),
            1..3 => mutate::contents(dice, &mut file.records),
            _ => {}
        }
        file.to_bytes()
    }

    /// Its index fits its tiles, changed as they are, until that is changed too.
    fn generate(&self, dice: &mut Dice) -> Vec<u8> {
        let tiles: Vec<Vec<u8>> =
            (0..dice.any([0, 1, 1, 2, 3, 5, 10])).map(|_| self.tile(dice)).collect();
        let (mut index, mut offset) = (Vec::new(), HEAD_SIZE + ENTRY_SIZE * tiles.len());
        let far = dice.any([0.0, 0.0, 5e4, 1e7, limits::MAX_COORDINATE - 20.0]);
        let (middle, spread) = (dice.direction().as_dvec3() * far, dice.any([0.0, 3.0, 30.0]));
        for tile in &tiles {
            let shape = Shape::restore_binary_state(tile);
            let bounds = shape.map_or(Aabb::new(Vec3::NEG_ONE, Vec3::ONE), |shape| shape.bounds());
            let origin = middle + (dice.in_cube() * spread).as_dvec3();
            index.extend(origin.to_array().map(f64::to_le_bytes).as_flattened());
            index.extend(float_bytes(
                [bounds.min, bounds.max].map(|at| at.to_array()).as_flattened(),
            ));
            index.extend((offset as u64).to_le_bytes());
            index.extend((tile.len() as u32).to_le_bytes());
            index.extend(&tile[8..16]);
            offset += tile.len();
        }
        for _ in 0..dice.any([0, 0, 1, 1, 2, 4]) {
            let entry = &[Double, Double, Double, Vector, Vector, Word, Word, Word, Word, Word];
            if let Some(field) = Fields::new(&index).rest(entry).pick(dice) {
                fields::change(dice, &mut index, field);
            }
        }
        if dice.one_in(16) {
            fields::garble(dice, &mut index);
        }
        let mut file = [&self.head[..], &index].concat();
        if dice.one_in(16) {
            let at = 4 * dice.usize(4..HEAD_SIZE / 4);
            fields::change(dice, &mut file, (at, Word));
        }
        reseal(&mut file);
        if dice.one_in(32) {
            let entries = (u64::MAX >> dice.u32(..64)).wrapping_mul(ENTRY_SIZE as u64);
            overwrite(&mut file, 24, &entries.to_le_bytes());
        }
        file.extend(tiles.concat());
        if dice.one_in(16) {
            fields::garble(dice, &mut file);
        }
        file
    }

    fn stream(&mut self, dice: &mut Dice, pack: &Pack, goal: DVec3, tally: &mut Tally) {
        let world = &mut self.world;
        let settings = StreamSettings::default().unload_delay(dice.any([0.0, 2.0]));
        let mut level = Streamer::new(settings.margin(dice.any([0.0, 4.0]))).expect("it is valid");
        let ids = level.insert_pack(pack, &BodySettings::new_static()).expect("an open pack fits");
        let in_world = |level: &Streamer| {
            RVec3::from_array((goal - level.origin()).to_array().map(|at| at as Real))
        };
        if dice.bool() {
            _ = level.shift_origin(world, in_world(&level));
        }
        let here = in_world(&level);
        let thrown = BodySettings::new_dynamic()
            .pose(dice.pose(here, 1.0))
            .linear_velocity(dice.arrow(SPEED))
            .continuous_collision(dice.bool());
        _ = world.create_body(&self.mover, &thrown);
        _ = level.add_point(here, dice.any([0.0, 10.0, limits::MAX_DISTANCE]));
        let region = Aabb::new(here - 50.0, here + 50.0);

        for _ in 0..4 {
            match level.step(world, DT) {
                Ok(_) => {
                    level.audit(world).expect("the streamer is sound after an update");
                    tally.add("tiles stepped on", level.stats().in_world as u64);
                }
                Err(StreamError::Missing(missing)) => {
                    tally.add("tiles missed", missing.len() as u64);
                    missing.iter().for_each(|missing| _ = check(missing.bounds));
                    if dice.bool() {
                        level.remove(world, missing[0].object).expect("it is in the level");
                    }
                }
                Err(other) => panic!("a step was refused with {other:?}"),
            }
            check_world(world);
            match dice.u32(..8) {
                0 => level.retry(),
                1 => level.unload_all(world),
                2 => _ = level.remove(world, *dice.pick(&ids)),
                3 => _ = level.load_region(world, region),
                4 => _ = level.debug_draw(region, |from, to, _| _ = check(&[from, to][..])),
                5 => _ = level.is_loaded(region),
                _ => _ = check(world.closest_point(here, 20.0, &QueryFilter::new())),
            }
        }
        world.restore(&self.empty).expect("it is this world's");
    }
}

impl Fuzzer for Packs {
    fn run(&mut self, seed: u64, tally: &mut Tally) {
        let mut dice = Dice::new(seed, 0.05);
        let bytes = self.generate(&mut dice);
        let (size, start) = (bytes.len(), allocated::bytes());
        let opened = Pack::from_reader(Cursor::new(bytes));
        allocated::check(start, size);
        let Ok(pack) = opened else { return tally.note("refused") };
        tally.note("opened");
        for (number, tile) in pack.tiles().iter().enumerate() {
            trace!("{tile:?}");
            check(tile.origin);
            match pack.load(number) {
                Ok(shape) => {
                    let Aabb { min, max } = check(shape).bounds();
                    let beyond = (tile.bounds.min - min).max(max - tile.bounds.max).max_element();
                    assert!(beyond < 0.011, "tile {number} reaches {beyond} m beyond its bounds");
                    tally.note("tiles loaded");
                }
                Err(_) => tally.note("tiles refused"),
            }
        }
        allocated::check(start, size);
        assert!(pack.load(pack.tiles().len()).is_err());
        if let Some(tile) = dice.choice(pack.tiles()) {
            self.stream(&mut dice, &pack, tile.origin, tally);
        }
    }
}
