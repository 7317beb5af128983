//! Two peers play over UDP on this machine, with rollback, and compare checksums as they go.
//!
//! `cargo run -p bevy_ferrojolt --example peers --features ggrs`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_ferrojolt::prelude::*;
use bevy_ggrs::ggrs::{DesyncDetection, Message, NonBlockingSocket, SessionState};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{
    ConfirmedFrameCount, LoadWorld, LocalInputs, LocalPlayers, RollbackFrameCount, SaveWorld,
};
use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

/// The input is the direction to walk in, from 0 to 7.
type Config = GgrsConfig<u8>;

const FRAMES: i32 = 60;
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Component, Clone, Copy)]
struct Player(usize);

#[derive(Resource, Clone, Copy, Default)]
struct Hits(usize);

/// Not rolled back: the world's hash and the hits by frame, and the number of rollbacks.
#[derive(Resource, Default)]
struct Log(BTreeMap<i32, (u64, usize)>, usize);

fn peer(session: Session<Config>) -> App {
    let physics = FerrojoltPlugin::new(GgrsSchedule)
        .world_settings(WorldSettings::default().max_bodies(100).worker_threads(0));
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, GgrsPlugin::<Config>::default()))
        .add_plugins((physics, FerrojoltGgrsPlugin))
        .init_resource::<Hits>()
        .rollback_resource_with_copy::<Hits>()
        .add_systems(Startup, spawn_level)
        .add_systems(ReadInputs, read_inputs)
        .add_systems(
            GgrsSchedule,
            (play.before(PhysicsSystems::Prepare), count_hits.after(PhysicsSystems::Writeback)),
        )
        .insert_resource(session)
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 60.0)))
        .init_resource::<Log>()
        .add_systems(SaveWorld, note_frame)
        .add_systems(LoadWorld, |mut log: ResMut<Log>| log.1 += 1);
    app
}

fn spawn_level(mut commands: Commands) {
    commands.spawn(Collider::half_space(Dir3::Y));
    for (player, x) in [(0, -3.0), (1, 3.0)] {
        let body = (CharacterController::default(), Collider::capsule(0.3, 1.0));
        commands.spawn((Rollback, Player(player), body, Transform::from_xyz(x, 0.9, 0.0)));
    }
    for height in [0.5, 1.5, 2.5] {
        commands.spawn((
            Rollback,
            RigidBody::Dynamic,
            Collider::default(),
            Mass(10.0),
            Transform::from_xyz(0.0, height, 0.0),
        ));
    }
}

fn read_inputs(mut commands: Commands, players: Res<LocalPlayers>, frame: Res<RollbackFrameCount>) {
    let input = |player: usize| ((frame.0 as usize / 7 + 3 * player) % 8) as u8;
    commands.insert_resource(LocalInputs::<Config>(
        players.0.iter().map(|&own| (own, input(own))).collect(),
    ));
}

fn play(
    mut commands: Commands,
    inputs: Res<PlayerInputs<Config>>,
    frame: Res<RollbackFrameCount>,
    mut players: Query<(&Player, &Transform, &mut CharacterInput)>,
) {
    // Peers must spawn in the same order, which a query does not promise.
    let mut players: Vec<_> = players.iter_mut().collect();
    players.sort_by_key(|(player, ..)| player.0);
    for (player, transform, mut input) in players {
        input.walk =
            Quat::from_rotation_y(f32::from(inputs[player.0].0) * std::f32::consts::FRAC_PI_4)
                * Vec3::X
                * 2.0;
        if frame.0 % 20 == 0 {
            let aim = -transform.translation.with_y(0.0).normalize_or_zero();
            let ball =
                (RigidBody::Dynamic, Collider::sphere(0.2), Mass(2.0), CollisionEventsEnabled);
            commands.spawn((
                Rollback,
                ball,
                Transform::from_translation(transform.translation + aim),
                LinearVelocity(aim * 15.0),
            ));
        }
    }
}

fn count_hits(mut starts: MessageReader<CollisionStart>, mut hits: ResMut<Hits>) {
    hits.0 += starts.read().count();
}

fn note_frame(
    mut log: ResMut<Log>,
    frame: Res<RollbackFrameCount>,
    physics: Res<Physics>,
    hits: Res<Hits>,
) {
    log.0.insert(frame.0, (physics.state_hash(), hits.0));
}

/// Unlike the socket of `ggrs`, it listens on this machine alone, at any free port.
struct Loopback(UdpSocket);

impl NonBlockingSocket<SocketAddr> for Loopback {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        // A lost packet is sent again.
        _ = ron::to_string(message).map(|text| self.0.send_to(text.as_bytes(), address));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut buffer = [0; 4096];
        let next = || {
            self.0
                .recv_from(&mut buffer)
                .ok()
                .map(|(size, from)| Some((from, ron::de::from_bytes(&buffer[..size]).ok()?)))
        };
        std::iter::from_fn(next).flatten().collect()
    }
}

fn main() -> Result {
    let sockets = [UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?];
    let addresses = [sockets[0].local_addr()?, sockets[1].local_addr()?];
    let mut sessions = Vec::new();
    for (own, socket) in sockets.into_iter().enumerate() {
        socket.set_nonblocking(true)?;
        let builder = SessionBuilder::<Config>::new()
            .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
            .with_max_prediction_window(16)
            .with_disconnect_timeout(PATIENCE)
            .add_player(PlayerType::Local, own)?
            .add_player(PlayerType::Remote(addresses[1 - own]), 1 - own)?;
        sessions.push(builder.start_p2p_session(Loopback(socket))?);
    }
    // They start together, since `bevy_ggrs` cannot roll back to frame 0 once a peer has had to wait.
    let start = Instant::now();
    while sessions.iter().any(|session| session.current_state() != SessionState::Running) {
        sessions.iter_mut().for_each(|session| session.poll_remote_clients());
        if start.elapsed() > PATIENCE {
            return Err("the peers never met".into());
        }
    }
    let mut peers: Vec<App> = sessions.into_iter().map(Session::P2P).map(peer).collect();

    let is_done = |peer: &App| peer.world().resource::<ConfirmedFrameCount>().0 > FRAMES + 8;
    for _ in 0..10_000 {
        // Each runs a few frames ahead of the other, and so has to guess.
        peers.iter_mut().for_each(|peer| (0..3).for_each(|_| peer.update()));
        if peers.iter().all(is_done) {
            break;
        }
    }
    for peer in &mut peers {
        let Session::P2P(session) =
            &mut *peer.world_mut().resource_mut::<Session<Config>>().into_inner()
        else {
            continue;
        };
        if let Some(desync) =
            session.events().find(|event| matches!(event, GgrsEvent::DesyncDetected { .. }))
        {
            return Err(format!("{desync:?}").into());
        }
    }
    let [first, second] = [0, 1].map(|own| peers[own].world().resource::<Log>());
    let (hash, hits) = *first.0.get(&FRAMES).ok_or("the game stalled")?;
    println!(
        "frame {FRAMES}: hash {hash:016x} and {hits} hits, after {} and {} rollbacks",
        first.1, second.1
    );
    let agree = first.0.range(..=FRAMES).eq(second.0.range(..=FRAMES));
    (agree && hits > 0 && first.1 > 0)
        .then_some(())
        .ok_or("the peers must agree on a game with hits and rollbacks".into())
}

#[test]
fn the_peers_agree() -> Result {
    main()
}
