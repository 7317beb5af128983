use crate::ragdolls::{person, pose_of};
use crate::support::*;
use crate::vehicles::{car, chassis};
use ferrojolt::{BodyState, CharacterState, RagdollState, VehicleState};

/// Bumpy ground, on which small errors grow.
fn level() -> Outcome<PhysicsWorld> {
    let (mut world, (vertices, triangles)) =
        (empty_world(), grid(40, 2.0, |x, z| 0.2 * (x * 0.7).sin() * z.cos()));
    world.create_body(
        &Shape::new_mesh(&vertices, &triangles)?.0,
        &fixed(0.0, 0.0, 0.0).friction(1.0),
    )?;
    Ok(world)
}

/// The client guesses other inputs than the server has, is corrected, and then has the same ones.
/// `tick` takes its number, and whether it is a wrong guess. Both must agree to the bit. That holds too for a client
/// that has only just built its scene.
fn assert_agrees_after_correction<Id: Copy>(
    make: impl Fn(&mut PhysicsWorld) -> Outcome<Id>,
    tick: impl Fn(&mut PhysicsWorld, Id, u16, bool) -> Outcome,
    correct: impl Fn((&PhysicsWorld, Id), (&mut PhysicsWorld, Id)) -> Outcome,
) -> Outcome {
    let poses = |world: &PhysicsWorld| {
        Vec::from_iter(world.body_ids().map(|id| world.body(id).unwrap().pose()))
    };
    for (corrected_at, is_new) in [(25, false), (60, false), (110, false), (25, true), (70, true)] {
        let (mut server, mut client) = (level()?, level()?);
        let (theirs, mine) = (make(&mut server)?, make(&mut client)?);
        for number in 0..corrected_at + 60 {
            if number == corrected_at {
                assert_ne!(poses(&client), poses(&server));
                correct((&server, theirs), (&mut client, mine))?;
                // A correction that waits for the next step is part of a snapshot.
                if number >= 60 {
                    client.restore(&Snapshot::from_bytes(&client.snapshot().to_bytes())?)?;
                }
            }
            tick(&mut server, theirs, number, false)?;
            if number >= corrected_at || !is_new {
                tick(&mut client, mine, number, number < corrected_at)?;
            }
        }
        assert_eq!(poses(&client), poses(&server), "corrected at {corrected_at}, new: {is_new}");
    }
    Ok(())
}

fn correct_body(
    (server, theirs): (&PhysicsWorld, BodyId),
    (client, mine): (&mut PhysicsWorld, BodyId),
) -> Outcome {
    let state = BodyState::from_bytes(&server.body(theirs)?.state().to_bytes())?;
    client.body_mut(mine)?.set_state(&state)?;
    assert_eq!(client.body(mine)?.state(), state);
    near(to_vec3(state.pose().position), place(server, theirs), 1e-5);
    Ok(())
}

#[test]
fn a_tumbling_crate_goes_on_as_the_servers() -> Outcome {
    assert_agrees_after_correction(
        |world| {
            Ok(world.create_body(
                &chassis(v(0.5, 0.3, 0.4)),
                &dynamic(0.0, 0.8, 0.0).mass(10.0).friction(0.8),
            )?)
        },
        |world, id, _, guesses| {
            run(world, 1);
            Ok(world.body_mut(id)?.add_torque(if guesses { Vec3::X } else { Vec3::Z } * 60.0)?)
        },
        correct_body,
    )
}

#[test]
fn a_crate_falls_asleep_and_a_lift_arrives_in_the_servers_tick() -> Outcome {
    assert_agrees_after_correction(
        |world| Ok(world.create_body(&cube(0.5), &dynamic(0.0, 0.7, 0.0).friction(1.0))?),
        |world, id, _, guesses| {
            world.body_mut(id)?.add_impulse(Vec3::X * if guesses { 200.0 } else { 0.0 })?;
            world.step(DT).map(drop).map_err(Into::into)
        },
        correct_body,
    )?;
    assert_agrees_after_correction(
        |world| Ok(world.create_body(&cube(0.5), &kinematic(0.0, 2.0, 0.0).max_linear_speed(1.0))?),
        |world, id, number, guesses| {
            if number == 0 {
                world.body_mut(id)?.move_to(at(if guesses { -2.0 } else { 2.0 }, 2.0, 0.0))?;
            }
            world.step(DT).map(drop).map_err(Into::into)
        },
        correct_body,
    )
}

#[test]
fn a_stack_that_is_corrected_as_one_goes_on_as_the_servers() -> Outcome {
    for (gap, ticks) in [(1.0, 20), (1.0, 200), (1.1, 10), (1.1, 35), (1.1, 200)] {
        let stacked = |ticks| -> Outcome<(PhysicsWorld, Vec<BodyId>)> {
            let ((mut world, _), shape) = (floored(), cube(0.5));
            let level = |y: u8| (&shape, dynamic(0.0, 0.5 + gap * f32::from(y), 0.0));
            let ids = world.create_bodies((0..5).map(level))?;
            run(&mut world, ticks);
            Ok((world, ids))
        };
        let states = |world: &PhysicsWorld, ids: &[BodyId]| {
            Vec::from_iter(ids.iter().map(|&id| world.body(id).unwrap().state()))
        };
        let ((mut server, theirs), (mut client, own)) = (stacked(ticks)?, stacked(5)?);
        let sent = states(&server, &theirs);
        refused(client.set_states([(own[0], &sent[0]); 2]), "named only once");
        client.set_states(own.iter().copied().zip(&sent))?;
        for _ in 0..40 {
            assert_eq!(states(&client, &own), states(&server, &theirs), "{gap}, {ticks}");
            [&mut server, &mut client].into_iter().for_each(|world| run(world, 1));
        }
    }
    Ok(())
}

#[test]
fn a_character_keeps_its_ground_and_its_next_jump() -> Outcome {
    let shape = Shape::new_standing_capsule(1.8, 0.3)?;
    assert_agrees_after_correction(
        |world| {
            Ok(world.create_character(
                &shape,
                &kinematic(0.0, 0.3, 0.0),
                &CharacterSettings::default(),
            )?)
        },
        |world, id, number, guesses| {
            run(world, 1);
            let mut character = world.character_mut(id)?;
            if number % 85 == 25 && !guesses {
                assert!(character.jump(4.0)?);
            }
            Ok(character.update(DT, if guesses { Vec3::Z } else { Vec3::X } * 3.0).map(drop)?)
        },
        |(server, theirs), (client, mine)| {
            let state = CharacterState::from_bytes(&server.character(theirs)?.state().to_bytes())?;
            client.character_mut(mine)?.set_state(&state)?;
            let ground = client.character(mine)?.ground();
            assert!(ground.is_none_or(|ground| client.contains_body(ground.body)));
            Ok(())
        },
    )
}

#[test]
fn a_vehicle_keeps_its_engine_and_wheels() -> Outcome {
    for (half, mass, settings) in [
        (v(0.9, 0.3, 2.0), 1500.0, car()),
        (v(0.2, 0.3, 0.4), 240.0, VehicleSettings::motorcycle(v(0.0, -0.27, 0.75), 0.31)),
        (v(1.7, 0.5, 3.2), 4000.0, VehicleSettings::tank(v(1.7, -0.4, 2.4), 0.3)),
    ] {
        assert_agrees_after_correction(
            |world| {
                Ok(world.create_vehicle(
                    &chassis(half),
                    &dynamic(0.0, 1.2, -9.0).mass(mass),
                    &settings,
                )?)
            },
            |world, id, number, guesses| {
                if number == 0 {
                    let input = VehicleInput::default().throttle(if guesses { -0.4 } else { 1.0 });
                    world.vehicle_mut(id)?.set_input(input.steer(0.1))?;
                }
                world.step(DT).map(drop).map_err(Into::into)
            },
            |(server, theirs), (client, mine)| {
                let bytes = server.vehicle(theirs)?.state().to_bytes();
                Ok(client.vehicle_mut(mine)?.set_state(&VehicleState::from_bytes(&bytes)?)?)
            },
        )?;
    }
    Ok(())
}

#[test]
fn a_ragdoll_keeps_its_mode_motors_and_loads() -> Outcome {
    for driven in [false, true] {
        assert_agrees_after_correction(
            |world| {
                Ok(world
                    .create_ragdoll(&person(), (at(0.0, 0.4, 0.0), Quat::from_rotation_x(0.6)))?)
            },
            |world, id, number, guesses| {
                let pose = pose_of(world, id);
                match (number, guesses) {
                    (5, true) => world.ragdoll_mut(id)?.animate(DT, &pose)?,
                    (5, false) if driven => world.ragdoll_mut(id)?.drive_towards(
                        &pose,
                        Spring::frequency(5.0, 1.0),
                        50.0,
                    )?,
                    _ => {}
                }
                world.step(DT).map(drop).map_err(Into::into)
            },
            |(server, theirs), (client, mine)| {
                let bytes = server.ragdoll(theirs)?.state().to_bytes();
                Ok(client.ragdoll_mut(mine)?.set_state(&RagdollState::from_bytes(&bytes)?)?)
            },
        )?;
    }
    Ok(())
}

#[test]
fn a_state_that_does_not_suit_is_refused_and_changes_nothing() -> Outcome {
    let ((mut world, floor), shape) = (floored(), chassis(v(0.9, 0.3, 2.0)));
    let motorcycle = VehicleSettings::motorcycle(v(0.0, -0.27, 0.75), 0.31);
    let car = world.create_vehicle(&shape, &dynamic(0.0, 2.0, 0.0), &car())?;
    let bike = world.create_vehicle(&shape, &dynamic(9.0, 2.0, 0.0), &motorcycle)?;
    let lift = world.create_body(&shape, &kinematic(0.0, 9.0, 0.0))?;
    let mut short = person();
    short.bones.truncate(3);
    let [tall, short] =
        [person(), short].map(|bones| world.create_ragdoll(&bones, at(20.0, 0.0, 0.0)).unwrap());
    run(&mut world, 2);
    world.body_mut(lift)?.move_to(at(0.0, 10.0, 0.0))?;
    let (before, driving, rising) =
        (world.snapshot().to_bytes(), world.vehicle(car)?.state(), world.body(lift)?.state());
    let falling = world.ragdoll(tall)?.state();

    refused(world.body_mut(floor)?.set_state(driving.body()), "must be at rest");
    refused(world.body_mut(car)?.set_state(&rising), "motion_type is Dynamic, must be Kinematic");
    refused(world.vehicle_mut(bike)?.set_state(&driving), "wheels.len() is 4, must be 2");
    refused(world.ragdoll_mut(short)?.set_state(&falling), "must be 3, as the ragdoll has");
    assert!(world.snapshot().to_bytes() == before);

    let mut bytes = driving.to_bytes();
    assert_eq!(BodyState::from_bytes(&bytes), Err(BinaryStateError::NotBinaryState));
    bytes[40] ^= 1;
    assert_eq!(VehicleState::from_bytes(&bytes), Err(BinaryStateError::Corrupt));
    Ok(())
}

#[test]
fn a_correction_wakes_what_lay_on_the_body_and_keeps_the_origin_of_another_shape() -> Outcome {
    let (mut world, _) = floored();
    let asleep = |x, y| dynamic(x, y, 0.0).asleep(true);
    let [below, above] =
        [0.5, 1.5].map(|y| world.create_body(&cube(0.5), &asleep(0.0, y)).unwrap());
    let elsewhere = world.create_body(&chassis(Vec3::splat(0.5)), &asleep(5.0, 0.5))?;
    let (same, other) = (world.body(below)?.state(), world.body(elsewhere)?.state());
    world.remove_body(elsewhere)?;
    world.body_mut(below)?.set_state(&same)?;
    assert!(!awake(&world, above));
    world.body_mut(below)?.set_state(&other)?;
    assert!(awake(&world, above) && !awake(&world, below));
    near(place(&world, below), v(5.0, 0.5, 0.0), 1e-6);
    Ok(())
}

#[test]
fn the_state_of_a_shape_far_from_its_origin_loads() -> Outcome {
    let shift =
        |shape: &Shape| Shape::new_rotated_translated(shape, Vec3::Z * 1500.0, Quat::IDENTITY);
    let mut world = empty_world();
    let id = world.create_body(&shift(&shift(&ball(1.0))?)?, &dynamic(0.0, 0.0, 0.0))?;
    let state = world.body(id)?.state();
    assert_eq!(BodyState::from_bytes(&state.to_bytes())?, state);
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_state_goes_through_serde() -> Outcome {
    let (world, floor) = floored();
    let state = world.body(floor)?.state();
    assert_eq!(serde_json::from_str::<BodyState>(&serde_json::to_string(&state)?)?, state);
    refused(serde_json::from_str::<VehicleState>(&serde_json::to_string(&state)?), "magic");
    Ok(())
}
