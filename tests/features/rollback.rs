//! Snapshots and debug drawing of a world that holds one of everything.

use crate::ragdolls::{person, pose_of};
use crate::soft_bodies::{globe, vertices};
use crate::support::*;
use crate::vehicles::{car, chassis};
use fastrand::Rng;
use std::collections::HashSet;

fn joints(place: RVec3) -> [JointSettings; 12] {
    let (spring, above) = (Spring::frequency(3.0, 0.5), place + RVec3::Y);
    let path = JointPath::through(&[Vec3::ZERO, Vec3::X, v(2.0, 1.0, 1.0)], true)
        .rotation(PathRotation::Follow);
    [
        JointSettings::fixed(place).break_force(3e3),
        JointSettings::point(place).collide(false),
        JointSettings::distance(above, place).limits(0.5..=1.0).spring(spring),
        JointSettings::hinge(place, Vec3::Z)
            .limits(-1.0..=0.5)
            .motor(Motor::velocity(1.0).max_force(50.0)),
        JointSettings::slider(place, Vec3::Y).limits(-0.5..=0.5).friction(5.0),
        JointSettings::cone(place, Vec3::X, 0.3),
        JointSettings::swing_twist(place, Vec3::X, 0.5, -0.2..=0.2).rotation_motor(
            Quat::IDENTITY,
            spring,
            20.0,
        ),
        JointSettings::six_dof(place)
            .limits_on(JointAxis::Y, -0.2..=0.2)
            .motor_on(JointAxis::X, Motor::position(0.3, spring)),
        JointSettings::path(path, place).motor(Motor::velocity(1.0).max_force(100.0)),
        JointSettings::gear(Vec3::Z, Vec3::X, 2.0),
        JointSettings::rack_and_pinion(Vec3::Z, Vec3::X, 5.0),
        JointSettings::pulley([place; 2], [above, above + RVec3::X]),
    ]
}

pub fn fair(threads: u32) -> Outcome<PhysicsWorld> {
    let mut world = PhysicsWorld::new(small().max_bodies(400).worker_threads(threads))?;
    let tile = block(10.0, 0.5, 10.0);
    world.create_bodies((0..9).map(|at| {
        (&tile, fixed((at % 3 - 1) as f32 * 20.0, -0.5, (at / 3 - 1) as f32 * 20.0).friction(1.0))
    }))?;
    for kind in 0..12 {
        let x = kind as f32 * 2.0 - 12.0;
        let [a, b] = [0.0, 0.5].map(|dx| {
            world
                .create_body(&cube(0.2), &dynamic(x + dx, 2.0, -8.0).report_contacts(true))
                .unwrap()
        });
        world.create_joint(None, a, &JointSettings::point(at(x, 2.5, -7.8)))?;
        world.create_joint(a, b, &joints(at(x + 0.3, 2.0, -8.0))[kind])?;
    }
    let carousel = world
        .create_body(&block(2.0, 0.1, 2.0), &kinematic(8.0, 0.1, 0.0).angular_velocity(Vec3::Y))?;
    assert!(awake(&world, carousel));
    for x in [7.0, 9.5] {
        world.create_character(
            &Shape::new_standing_capsule(1.8, 0.3)?,
            &kinematic(x, 0.3, 0.0),
            &CharacterSettings::default(),
        )?;
    }
    for (x, half, mass, settings) in [
        (-9.5, v(0.9, 0.3, 2.0), 1500.0, car()),
        (
            -14.0,
            v(0.2, 0.3, 0.4),
            240.0,
            VehicleSettings::motorcycle(v(0.0, -0.27, 0.75), 0.31).tester(WheelTester::Ray),
        ),
        (
            -20.0,
            v(1.7, 0.5, 3.2),
            4000.0,
            VehicleSettings::tank(v(1.7, -0.4, 2.4), 0.3).tester(WheelTester::Sphere),
        ),
    ] {
        world.create_vehicle(&chassis(half), &dynamic(x, 1.2, 0.0).mass(mass), &settings)?;
    }
    world.create_ragdoll(&person(), at(0.0, 0.5, 0.0))?;
    let skin: Vec<_> = (0..5).map(|vertex| SkinnedVertex::new(vertex, 0, 0.1)).collect();
    let cape = SoftBodyMesh::grid(5, 5, 0.2)?.with_skin(&[(Vec3::ZERO, Quat::IDENTITY)], &skin)?;
    world.create_soft_body(
        &cape,
        at(-0.4, 2.0, 0.0),
        &SoftBodySettings::default().bend_compliance(Some(1.0)),
    )?;
    let (points, triangles) = globe();
    world.create_soft_body(
        &SoftBodyMesh::solid(&points, &triangles)?,
        at(10.0, 1.0, 4.0),
        &SoftBodySettings::default().pressure(50.0),
    )?;
    Ok(world)
}

/// A random `usize` would differ on 32-bit targets.
fn below(rng: &mut Rng, count: usize) -> usize {
    rng.u64(..count as u64) as usize
}

fn any<T>(rng: &mut Rng, items: impl Iterator<Item = T>) -> Option<T> {
    let mut items: Vec<T> = items.collect();
    (!items.is_empty()).then(|| items.swap_remove(below(rng, items.len())))
}

/// Refusals are part of the game: they must come alike in a replay too.
fn meddle(
    world: &mut PhysicsWorld,
    rng: &mut Rng,
) -> Option<Result<(), Box<dyn std::error::Error>>> {
    let (body, spot) =
        (any(rng, world.body_ids().skip(9))?, to_rvec3(in_cube(rng, 3.0) + Vec3::Y * 4.0));
    let (joint, ragdoll, soft) = (
        any(rng, world.joint_ids()),
        any(rng, world.ragdoll_ids()),
        any(rng, world.soft_body_ids()),
    );
    let result = match rng.u32(0..80) {
        0 => world.remove_body(body),
        1 => world.remove_joint(joint?),
        2 => world
            .create_joint(any(rng, world.body_ids()), body, &joints(spot)[1 + below(rng, 4)])
            .map(drop),
        3 => world.joint_mut(joint?).ok()?.set_motor(Motor::velocity(rng.f32()).max_force(30.0)),
        4 => world.body_mut(body).ok()?.set_enabled(rng.bool()),
        5 => world.body_mut(body).ok()?.set_shape(&ball(0.25)),
        6 => world.create_ragdoll(&person(), spot).map(drop),
        7 => world.remove_ragdoll(ragdoll?),
        8 => world.ragdoll_mut(ragdoll?).ok()?.go_limp(),
        9..=11 => {
            let pose = pose_of(world, ragdoll?);
            let mut ragdoll = world.ragdoll_mut(ragdoll?).ok()?;
            if rng.bool() {
                ragdoll.animate(DT, &pose)
            } else {
                ragdoll.drive_towards(&pose, Spring::frequency(9.0, 1.0), 80.0)
            }
        }
        12 => world
            .create_soft_body(
                &SoftBodyMesh::grid(3, 4, 0.3).ok()?,
                spot,
                &SoftBodySettings::default(),
            )
            .map(drop),
        13 => world.remove_soft_body(soft?),
        14 => world.soft_body_mut(soft?).ok()?.set_pins(&[rng.u32(0..12)]),
        15..=16 => world.soft_body_mut(soft?).ok()?.skin(&[spot.into()]),
        17..=18 => world.soft_body_mut(soft?).ok()?.teleport_skin(&[spot.into()]),
        19 => world
            .create_vehicle(
                &chassis(v(0.9, 0.3, 2.0)),
                &dynamic(0.0, 0.0, 0.0).position(spot).mass(900.0),
                &car(),
            )
            .map(drop),
        20 => return Some(world.shift_origin(to_rvec3(in_cube(rng, 0.5))).map_err(Into::into)),
        21..=24 => world.character_mut(any(rng, world.character_ids())?).ok()?.jump(3.0).map(drop),
        25..=35 => {
            let input = VehicleInput::default().throttle(rng.f32() - 0.3).steer(rng.f32() - 0.5);
            world.vehicle_mut(any(rng, world.vehicle_ids())?).ok()?.set_input(input)
        }
        _ => Ok(()),
    };
    Some(result.map_err(Into::into))
}

/// What can be seen of each step.
pub fn play(world: &mut PhysicsWorld, mut rng: Rng, steps: usize) -> Vec<String> {
    let mut log = Vec::new();
    for _ in 0..steps {
        let refusal = meddle(world, &mut rng).and_then(Result::err);
        run(world, 1);
        for id in world.character_ids().collect::<Vec<_>>() {
            world.character_mut(id).unwrap().update(DT, in_cube(&mut rng, 3.0)).unwrap();
        }
        let wheels: Vec<_> = world
            .vehicle_ids()
            .flat_map(|id| {
                world.vehicle(id).unwrap().wheels().map(|wheel| wheel.pose).collect::<Vec<_>>()
            })
            .collect();
        log.push(format!(
            "{:x} {} {} {wheels:?}",
            world.state_hash(),
            refusal.is_some(),
            world.events().len()
        ));
    }
    log
}

#[test]
fn a_replay_is_bit_identical_in_memory_and_through_bytes_on_any_threads() -> Outcome {
    for seed in 0..3 {
        let (mut world, mut other) = (fair(1)?, fair(3)?);
        for round in 0..12 {
            let (snapshot, rng) = (world.snapshot(), Rng::with_seed(100 * seed + round));
            let (bytes, first) = (snapshot.to_bytes(), play(&mut world, rng.clone(), 25));
            let end = world.snapshot().to_bytes();
            let loaded = Snapshot::from_bytes(&bytes)?;
            for (name, world, snapshot) in
                [("memory", &mut world, &snapshot), ("bytes", &mut other, &loaded)]
            {
                world.restore(snapshot)?;
                assert!(
                    world.snapshot().to_bytes() == bytes,
                    "seed {seed}, round {round}, {name}: restored unlike"
                );
                let differs =
                    play(world, rng.clone(), 25).iter().zip(&first).position(|(a, b)| a != b);
                assert_eq!(differs, None, "seed {seed}, round {round}, {name}");
            }
            assert!(world.snapshot().to_bytes() == end, "seed {seed}, round {round}: ended unlike");
        }
    }
    Ok(())
}

#[test]
fn the_golden_snapshot_of_everything_loads_and_plays_on() -> Outcome {
    let bytes = golden("fair.snapshot", || {
        let mut world = fair(0)?;
        let car = world.vehicle_ids().next().unwrap();
        world.vehicle_mut(car)?.set_input(VehicleInput::default().throttle(0.5))?;
        for _ in 0..60 {
            run(&mut world, 1);
            world
                .character_ids()
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|id| world.character_mut(id)?.update(DT, Vec3::ZERO).map(drop))?;
        }
        Ok(world.snapshot().to_bytes())
    })?;
    let snapshot = Snapshot::from_bytes(&bytes)?;
    let mut world = PhysicsWorld::new(snapshot.world_settings())?;
    world.restore(&snapshot)?;
    let kinds: HashSet<_> = world.joint_ids().map(|id| world.joint(id).unwrap().kind()).collect();
    assert_eq!((kinds.len(), world.joint_ids().count(), world.ragdoll_ids().count()), (12, 34, 1));
    assert!(
        world
            .character_ids()
            .map(|id| world.character(id).unwrap().is_on_ground())
            .eq([true, true])
    );
    assert!(world.soft_body_ids().map(|id| vertices(&world, id).len()).eq([25, 67]));
    let id = world.vehicle_ids().next().unwrap();
    let speed = world.vehicle(id)?.speed();
    assert_eq!(
        (world.vehicle(id)?.settings(), world.vehicle(id)?.gear(), speed > 1.0),
        (&car(), 1, true)
    );
    run(&mut world, 30);
    assert!(world.vehicle(id)?.speed() > speed + 1.0);
    assert_all_finite(&world);
    Ok(())
}

#[test]
fn everything_is_drawn_and_only_within_the_region() -> Outcome {
    let world = fair(0)?;
    let drawn = |settings: DebugDrawSettings| {
        let mut lines = Vec::new();
        world
            .debug_draw(&settings, &mut |from, to, item| {
                lines.push((to_vec3(from), to_vec3(to), item))
            })
            .unwrap();
        lines
    };
    let items =
        |settings| drawn(settings).into_iter().map(|(.., item)| item).collect::<HashSet<_>>();
    let all = DebugDrawSettings::default().joints(true);
    assert!(
        [DebugItem::Wheel, DebugItem::SoftBody, DebugItem::Character, DebugItem::Joint]
            .iter()
            .all(|item| items(all).contains(item))
    );
    assert_eq!(items(all.shapes(false)), HashSet::from([DebugItem::Joint]));
    assert!(!items(all.joints(false)).contains(&DebugItem::Joint));

    let near_jelly = all.region(Aabb::new(at(9.0, 0.4, 3.0), at(11.0, 2.0, 5.0)));
    assert_eq!(
        (items(near_jelly), drawn(near_jelly).len()),
        (HashSet::from([DebugItem::SoftBody]), 3 * 128)
    );
    // A wheel is its suspension, a spoke and a rim of 16 lines.
    let hub = to_vec3(
        world.vehicle(world.vehicle_ids().next().unwrap())?.wheels().next().unwrap().pose.position,
    );
    let rim = drawn(all).into_iter().filter(|&(from, _, item)| {
        item == DebugItem::Wheel && (from.distance(hub) - 0.35).abs() < 1e-4
    });
    assert_eq!(rim.count(), 16);
    Ok(())
}

#[test]
fn a_slider_that_is_shut_keeps_its_load_across_a_restore() -> Outcome {
    let mut world = empty_world();
    let id = world.create_body(&cube(0.2), &dynamic(0.3, 0.1, 0.2))?;
    let shut = JointSettings::slider(RVec3::ZERO, Vec3::X).limits(0.0..=0.0);
    world.create_joint(None, id, &shut)?;
    let rider = world.create_body(&cube(0.2), &dynamic(0.9, 0.1, 0.2))?;
    world.create_joint(id, rider, &JointSettings::point(at(0.6, 0.1, 0.2)))?;
    run(&mut world, 10);
    let snapshot = world.snapshot();
    run(&mut world, 10);
    let expected = world.state_hash();
    world.restore(&snapshot)?;
    run(&mut world, 10);
    assert_eq!(world.state_hash(), expected);
    Ok(())
}

#[test]
fn growing_changes_no_result() -> Outcome {
    let (start, post) = (fair(0)?.snapshot(), cube(0.1));
    let game = |settings: WorldSettings, seed: u64| -> Outcome<Vec<String>> {
        let mut world = PhysicsWorld::new(settings)?;
        world.restore(&start)?;
        let (mut log, mut saved) = (play(&mut world, Rng::with_seed(seed), 30), Vec::new());
        for count in [1100, 4200] {
            saved.push(world.snapshot());
            // These wait for the next step, and so must come along.
            let pushed = world.body_ids().nth(9).ok_or("no body")?;
            world.body_mut(pushed)?.add_force(Vec3::X * 900.0)?;
            let cloth = world.soft_body_ids().next().ok_or("no cloth")?;
            world.soft_body_mut(cloth)?.add_force(Vec3::X)?;
            let spot = |at: usize| fixed((at % 64) as f32, -9.0, (at / 64) as f32);
            let posts =
                world.create_bodies((world.body_count()..count).map(|at| (&post, spot(at))))?;
            world.remove_bodies(&posts[1..])?;
            log.extend(play(&mut world, Rng::with_seed(seed + count as u64), 20));
        }
        for snapshot in &saved {
            world.restore(snapshot)?;
            log.extend(play(&mut world, Rng::with_seed(seed), 5));
        }
        Ok(log)
    };
    for seed in 0..3 {
        let grown = game(WorldSettings::default(), seed)?;
        let roomy = game(WorldSettings::default().max_bodies(5000), seed)?;
        assert_eq!(grown.iter().zip(&roomy).position(|(a, b)| a != b), None, "seed {seed}");
    }
    Ok(())
}
