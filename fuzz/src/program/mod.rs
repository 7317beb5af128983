//! Random programs over the whole API.
//!
//! Each area is a module with a table of calls. To add an area, list its table in [`EXTRAS`], and
//! have `sane::check_world` look at its objects.

mod body;
mod character;
mod events;
mod joint;
mod query;
mod ragdoll;
pub mod rollback;
mod shape;
mod soft_body;
mod state;
mod vehicle;
mod world;

use crate::dice::Dice;
use crate::sane::check_world;
use crate::saved::Stored;
use crate::{Fuzzer, Tally, trace};
use ferrojolt::prelude::{math::*, *};

type Done = Result<(), ferrojolt::Error>;

/// A name, how often it is chosen, and the call. A call makes at most one change that can fail, and
/// returns that failure.
type Call = (&'static str, u32, fn(&mut Program) -> Done);

const BASICS: &[&[Call]] =
    &[shape::CALLS, world::CALLS, body::CALLS, query::CALLS, rollback::CALLS, state::CALLS];

/// A program uses only a few of these, and so gets further with each. The first call of each creates.
const EXTRAS: &[&[Call]] =
    &[character::CALLS, vehicle::CALLS, ragdoll::CALLS, soft_body::CALLS, joint::CALLS];

/// Makes the arguments, traces them, and calls the method.
macro_rules! call {
    ($target:expr, $method:ident($($name:ident = $value:expr),*)) => {{
        $(let ($name,) = ($value,);)*
        $crate::trace!("    {}{:?}", stringify!($method), ($(&$name,)*));
        $target.$method($($name),*)
    }};
}
use call;

/// Calls each of the builders on one occasion in three.
macro_rules! vary {
    ($dice:expr, $settings:expr; $($builder:ident = $value:expr),* $(,)?) => {{
        let settings = $settings;
        $(let settings = if $dice.one_in(3) { settings.$builder($value) } else { settings };)*
        settings
    }};
}
use vary;

/// What a game keeps beside its world, and rolls back with it.
#[derive(Clone, Default)]
struct Game {
    shapes: Vec<Shape>,
    /// Those of removed bodies too.
    bodies: Vec<BodyId>,
    /// Unknown for a world that came from a file.
    touching: Option<events::Touching>,
    states: Vec<state::Sent>,
    /// Where things happen.
    center: RVec3,
}

pub struct Program<'a> {
    dice: Dice,
    world: &'a mut PhysicsWorld,
    areas: Vec<&'static [Call]>,
    game: Game,
    saved: Option<(Snapshot, Game)>,
    /// What the current call found out. A replay must find the same.
    answers: Vec<Answer>,
    /// Whether something has happened whose result is documented not to be reproducible.
    unrepeatable: bool,
    tally: &'a mut Tally,
}

#[derive(Debug, PartialEq)]
enum Answer {
    Event(PhysicsEvent),
    Hit(Hit),
    Body(BodyId),
    Id(u128),
    Refusal(String),
    Bytes(Stored),
    StateHash(u64),
}

fn choose(dice: &mut Dice, areas: &[&[Call]]) -> Call {
    let calls = || areas.iter().copied().flatten();
    let mut left = dice.u32(..calls().map(|call| call.1).sum::<u32>());
    let mut reached = |call: &&Call| {
        let here = left < call.1;
        left = left.wrapping_sub(call.1);
        here
    };
    *calls().find(&mut reached).expect("the weights add up")
}

impl<'a> Program<'a> {
    /// Goes on from whatever `world` holds.
    pub fn new(dice: Dice, world: &'a mut PhysicsWorld, tally: &'a mut Tally) -> Self {
        let bodies: Vec<BodyId> = world.body_ids().collect();
        let mut shapes = vec![Shape::new_box(Vec3::splat(0.5)).expect("it is valid")];
        shapes.extend(bodies.iter().filter_map(|&id| Some(world.body(id).ok()?.shape().clone())));
        let game = Game { shapes, bodies, ..Game::default() };
        let areas = [BASICS, EXTRAS].concat();
        Self {
            dice,
            world,
            areas,
            game,
            saved: None,
            answers: Vec::new(),
            unrepeatable: false,
            tally,
        }
    }

    /// Lays a floor, makes some shapes and bodies, and picks the extras. The world must be new.
    pub fn populate(&mut self, bodies: u32) {
        self.game.touching = Some(events::Touching::default());
        self.game.center = self.dice.position(RVec3::ZERO, 0.0);
        _ = body::create_floor(self);
        for _ in 0..bodies {
            _ = shape::create(self);
            _ = body::create(self);
        }
        self.areas = BASICS.to_vec();
        for &area in EXTRAS {
            if self.dice.one_in(3) {
                self.areas.push(area);
                (0..2).for_each(|_| _ = area[0].2(self));
            }
        }
    }

    pub fn step(&mut self) {
        _ = world::step(self);
        check_world(self.world);
    }

    pub fn query(&mut self) {
        _ = choose(&mut self.dice, &[query::CALLS]).2(self);
    }

    fn stored(&self) -> Stored {
        Stored(self.world.snapshot().to_bytes())
    }

    /// Makes `count` calls and checks the world after each. Returns what each found out.
    fn run(&mut self, count: u32) -> Vec<(&'static str, Vec<Answer>)> {
        let (mut log, mut bytes) = (Vec::new(), self.stored());
        for _ in 0..count {
            let (name, _, call) = choose(&mut self.dice, &self.areas);
            trace!("{name}");
            self.answers.clear();
            let events = self.world.events().to_vec();
            let done = call(self);
            check_world(self.world);
            let before = std::mem::replace(&mut bytes, self.stored());
            self.tally.note(if done.is_ok() { "calls" } else { "calls refused" });
            if let Err(error) = done {
                trace!("    refused: {error}");
                let unchanged = before == bytes && events == self.world.events();
                assert!(unchanged, "{name} changed the world, and returned: {error}");
                self.answers.push(Answer::Refusal(error.to_string()));
            } else {
                self.tally.note(name);
            }
            self.answers
                .extend([Answer::StateHash(self.world.state_hash()), Answer::Bytes(bytes.clone())]);
            if !self.unrepeatable {
                log.push((name, std::mem::take(&mut self.answers)));
            }
        }
        log
    }

    pub fn make_calls(&mut self, count: u32) {
        self.run(count);
    }

    /// Mostly a body that exists.
    fn body_id(&mut self) -> BodyId {
        let (dice, known) = (&mut self.dice, &self.game.bodies);
        match dice.u32(..40) {
            0 if !known.is_empty() => *dice.pick(known),
            1 => BodyId::from_bits(dice.u128(..) >> dice.u32(..128)),
            _ => match dice.choice(0..self.world.body_count()) {
                Some(place) => self.world.body_ids().nth(place).expect("it was counted"),
                None => BodyId::from_bits(0),
            },
        }
    }

    /// Mostly one of the `living` ids, and otherwise one of another generation, world or slot.
    fn id_among(&mut self, living: Vec<u128>) -> u128 {
        let id = self.dice.choice(living).unwrap_or_default();
        if self.dice.one_in(20) { id ^ 1 << self.dice.any([0, 1, 31, 32, 64]) } else { id }
    }

    fn shape(&mut self) -> Shape {
        self.dice.pick(&self.game.shapes).clone()
    }

    /// Mostly where the bodies start, or near one of them.
    fn position(&mut self) -> RVec3 {
        let id = self.body_id();
        let body = self.world.body(id).ok().filter(|_| self.dice.bool());
        let center = body.map_or(self.game.center, |body| body.position());
        let spread = self.dice.any([0.0, 0.5, 1.5, 1.5, 1.5, 3.0]);
        self.dice.position(center, spread)
    }

    fn pose(&mut self) -> Pose {
        Pose::new(self.position(), self.dice.rotation())
    }
}

pub struct Programs;

impl Fuzzer for Programs {
    fn run(&mut self, seed: u64, tally: &mut Tally) {
        let mut dice = Dice::new(seed, 0.0);
        dice.wildness = dice.any([0.0, 0.01, 0.03, 0.1, 0.1, 0.3]);
        let mut world = world::create(&mut dice);
        let bodies = dice.u32(2..10);
        let mut program = Program::new(dice, &mut world, tally);
        program.populate(bodies);
        for _ in 0..2 {
            program.run(25);
            rollback::run_twice(&mut program, 25);
        }
        events::end_all(&mut program);
    }
}

/// The calls that a program chooses from, as the tally names them.
pub fn call_names() -> impl Iterator<Item = &'static str> {
    BASICS.iter().chain(EXTRAS).copied().flatten().map(|call| call.0)
}
