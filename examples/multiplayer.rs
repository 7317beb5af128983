//! A server and two predicting clients on a lossy link, with characters, a car and crates.
//!
//! Each client runs ahead of the server, guessing that the other player goes on as before. The server
//! sends each tick as a delta from the last one that the client has acknowledged. The client restores
//! it, checks its hash, and plays its own inputs again. Shots are judged by what the shooter saw.

#[path = "shared/check.rs"]
mod check;
#[path = "shared/link.rs"]
mod link;

use check::{DT, Outcome, expect};
use ferrojolt::Error;
use ferrojolt::prelude::{math::*, *};
use link::{LONGEST_DELAY, Link};
use std::collections::BTreeMap;

const TICKS: usize = 300;
/// How far the clients are ahead, so that their inputs arrive in time even if some are lost.
const LEAD: usize = LONGEST_DELAY + 3;
/// How many ticks a peer remembers.
const HISTORY: usize = 60;

#[derive(Clone, Copy, Default)]
struct Input {
    walk: Vec3,
    jump: bool,
    /// Only the second player has the car.
    throttle: f32,
}

/// What the players do. They let go of everything for the last second.
fn input_of(player: usize, tick: usize) -> Input {
    let heading = Quat::from_rotation_y((tick / 40 + 2 * player) as f32) * Vec3::X;
    let input =
        Input { walk: heading * 3.0, jump: tick % 70 == 30, throttle: 1.0 - (tick / 150) as f32 };
    if tick + 60 < TICKS { input } else { Input::default() }
}

/// Each peer builds its own.
struct Game {
    world: PhysicsWorld,
    players: [BodyId; 2],
    car: BodyId,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let mut world = PhysicsWorld::new(WorldSettings::default().worker_threads(0))?;
        let ground = BodySettings::new_static().friction(1.0);
        world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 500.0)?, &ground)?;
        let (post, block) = (Shape::new_cylinder(1.0, 0.2)?, Shape::new_box(Vec3::splat(0.4))?);
        let row = |number: u16| {
            RVec3::new(Real::from(number % 2) * 60.0 - 30.0, 1.0, Real::from(number / 2))
        };
        world.create_bodies((0..400).map(|number| (&post, ground.position(row(number)))))?;
        let wall = |number: u8| {
            RVec3::new(Real::from(number % 6) - 2.5, Real::from(number / 6) * 0.8 + 0.4, 12.0)
        };
        let light = BodySettings::new_dynamic().mass(15.0).friction(0.6);
        world.create_bodies((0..18).map(|number| (&block, light.position(wall(number)))))?;

        let person = Shape::new_standing_capsule(1.8, 0.3)?;
        let [first, second] = [-8.0, 8.0].map(|x| {
            let start = BodySettings::new_kinematic().position(RVec3::X * x);
            world.create_character(&person, &start, &CharacterSettings::default())
        });
        let chassis = Shape::new_box(Vec3::new(0.9, 0.3, 2.0))?;
        let start = BodySettings::new_dynamic().position(RVec3::Y).mass(1500.0);
        let car = world.create_vehicle(
            &chassis,
            &start,
            &VehicleSettings::car(Vec3::new(0.8, -0.1, 1.4), 0.35),
        )?;
        Ok(Self { world, players: [first?, second?], car })
    }

    fn tick(&mut self, inputs: [Input; 2]) -> Result<(), Error> {
        let pedals =
            VehicleInput::default().throttle(inputs[1].throttle).brake(1.0 - inputs[1].throttle);
        self.world.vehicle_mut(self.car)?.set_input(pedals)?;
        self.world.step(DT)?;
        for (id, input) in self.players.into_iter().zip(inputs) {
            let mut player = self.world.character_mut(id)?;
            if input.jump {
                player.jump(4.0)?;
            }
            player.update(DT, input.walk)?;
        }
        Ok(())
    }
}

/// At the other player, as the newest snapshot that the shooter had showed them.
struct Shot {
    seen_in: usize,
    target: u64,
    ray: RayCast,
}

struct ToServer {
    acknowledged: usize,
    /// By tick: all that the server may not have yet.
    inputs: BTreeMap<usize, Input>,
    shot: Option<Shot>,
}

struct ToClient {
    tick: usize,
    base: usize,
    delta: Vec<u8>,
    state_hash: u64,
    inputs: [Input; 2],
}

/// A tick's snapshot is the world before that tick is played.
fn remember(history: &mut BTreeMap<usize, Snapshot>, tick: usize, snapshot: Snapshot) {
    history.insert(tick, snapshot);
    history.retain(|&old, _| old + HISTORY >= tick);
}

struct Server {
    game: Game,
    history: BTreeMap<usize, Snapshot>,
    acknowledged: [usize; 2],
    inputs: [BTreeMap<usize, Input>; 2],
    /// Shots, and those that hit as the shooter saw it, and as things are now.
    score: [u32; 3],
}

impl Server {
    fn receive(&mut self, player: usize, packet: ToServer) -> Outcome {
        self.acknowledged[player] = self.acknowledged[player].max(packet.acknowledged);
        self.inputs[player].extend(packet.inputs);
        let Some(Shot { seen_in, target, ray }) = packet.shot else { return Ok(()) };
        let target = BodyId::from_shared_bits(target, &self.game.world);
        let then = self.history[&seen_in].cast_ray(&ray, &[target], &QueryFilter::new())?;
        let now =
            self.game.world.cast_ray(&ray, &QueryFilter::new())?.filter(|hit| hit.body == target);
        for (count, counts) in self.score.iter_mut().zip([true, then.is_some(), now.is_some()]) {
            *count += u32::from(counts);
        }
        Ok(())
    }

    fn tick(&mut self, tick: usize) -> Result<[ToClient; 2], Error> {
        // An input that is late is taken to be as the last.
        let latest =
            |inputs: &BTreeMap<usize, Input>| inputs.range(..=tick).next_back().map(|last| *last.1);
        let inputs = self.inputs.each_ref().map(|inputs| latest(inputs).unwrap_or_default());
        self.game.tick(inputs)?;
        let (snapshot, state_hash) = (self.game.world.snapshot(), self.game.world.state_hash());
        let packets = self.acknowledged.map(|base| {
            let delta = snapshot.delta_from(&self.history[&base]);
            ToClient { tick: tick + 1, base, delta, state_hash, inputs }
        });
        remember(&mut self.history, tick + 1, snapshot);
        Ok(packets)
    }
}

struct Client {
    player: usize,
    game: Game,
    /// The next tick to play.
    tick: usize,
    confirmed: BTreeMap<usize, Snapshot>,
    acknowledged: usize,
    /// The other player's last known input, and its own.
    inputs: [Input; 2],
    /// By tick: the state hash that it first predicted.
    predicted: Vec<u64>,
}

impl Client {
    fn play_until(&mut self, end: usize) -> Result<(), Error> {
        for tick in std::mem::replace(&mut self.tick, end)..end {
            self.inputs[self.player] = input_of(self.player, tick);
            self.game.tick(self.inputs)?;
            if self.predicted.len() == tick + 1 {
                self.predicted.push(self.game.world.state_hash());
            }
        }
        Ok(())
    }

    fn receive(&mut self, packet: ToClient) -> Outcome {
        if packet.tick <= self.acknowledged {
            return Ok(());
        }
        let snapshot = Snapshot::from_delta(&self.confirmed[&packet.base], &packet.delta)?;
        let world = &mut self.game.world;
        world.restore(&snapshot)?;
        assert_eq!(
            world.state_hash(),
            packet.state_hash,
            "{:#?}",
            world.snapshot().diff(&snapshot)
        );
        remember(&mut self.confirmed, packet.tick, snapshot);
        (self.tick, self.acknowledged, self.inputs) = (packet.tick, packet.tick, packet.inputs);
        Ok(())
    }

    fn packet(&self) -> ToServer {
        let (seen_in, target) = (self.acknowledged, self.game.players[1 - self.player]);
        let seen =
            self.confirmed[&seen_in].body_pose(target).filter(|_| self.tick.is_multiple_of(10));
        let shot = seen.map(|pose| {
            let ray = RayCast::new(pose.position + RVec3::Y * 10.0, Vec3::NEG_Y * 10.0);
            Shot { seen_in, target: target.to_shared_bits(), ray }
        });
        let inputs = (self.acknowledged..self.tick).map(|tick| (tick, input_of(self.player, tick)));
        ToServer { acknowledged: self.acknowledged, inputs: inputs.collect(), shot }
    }
}

fn main() -> Outcome {
    let start = |game: &Game| BTreeMap::from([(0, game.world.snapshot())]);
    let game = Game::new()?;
    let mut server = Server {
        history: start(&game),
        game,
        acknowledged: [0; 2],
        inputs: Default::default(),
        score: [0; 3],
    };
    let mut clients = Vec::new();
    for player in 0..2 {
        let game = Game::new()?;
        let (confirmed, predicted) = (start(&game), vec![game.world.state_hash()]);
        let client = Client {
            player,
            game,
            tick: 0,
            confirmed,
            acknowledged: 0,
            inputs: Default::default(),
            predicted,
        };
        clients.push((client, Link::new(player as u64), Link::new(2 + player as u64)));
    }

    let (mut bytes, mut moved, mut awake, mut foreseen) = (0, 0, Vec::new(), Vec::new());
    for tick in 0..TICKS {
        for (client, up, down) in &mut clients {
            down.receive(tick).into_iter().try_for_each(|packet| client.receive(packet))?;
            client.play_until(tick + LEAD)?;
            up.send(tick, client.packet());
            up.receive(tick)
                .into_iter()
                .try_for_each(|packet| server.receive(client.player, packet))?;
        }
        for (packet, (client, _, down)) in server.tick(tick)?.into_iter().zip(&mut clients) {
            server.game.world.read_moved_poses(&mut awake);
            (bytes, moved) = (bytes + packet.delta.len(), moved + awake.len());
            foreseen.push(client.predicted[packet.tick] == packet.state_hash);
            down.send(tick, packet);
        }
    }

    let (whole, [shots, hits, late_hits]) = (server.game.world.snapshot().to_bytes(), server.score);
    println!(
        "a whole snapshot of {} bodies takes {} bytes",
        server.game.world.body_count(),
        whole.len()
    );
    println!("a client gets {} bytes per tick", bytes / (2 * TICKS));
    expect("bytes for each body that moved", bytes as f32 / moved as f32, 0.0..=200.0)?;
    let right = foreseen.iter().filter(|&&right| right).count();
    println!("the clients predicted {right} of {} ticks to the bit", foreseen.len());
    assert!(foreseen.ends_with(&[true; 40]), "once the inputs stay the same, all must agree");
    println!("{hits} of {shots} shots hit, and {late_hits} would have without lag compensation");
    assert!(hits == shots && late_hits < hits);
    Ok(())
}
