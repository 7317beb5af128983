//! Contact, sensor and sleep events, and the contact hook.

use crate::game::Game;
use crate::support::*;
use PhysicsEvent::*;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};

/// The events of some steps, without those of lasting contacts.
fn changes(world: &mut PhysicsWorld, steps: usize) -> Vec<PhysicsEvent> {
    let mut events = Vec::new();
    for _ in 0..steps {
        run(world, 1);
        events.extend(world.events().iter().filter(|event| !matches!(event, ContactPersisted(_))));
    }
    events
}

#[test]
fn an_impact_reports_its_points_normal_and_impulse() -> Outcome {
    for restitution in [0.0, 0.5] {
        let (mut world, floor) = floored();
        let start =
            dynamic(3.0, 1.03, 0.0).mass(2.0).gravity_scale(0.0).linear_velocity(Vec3::NEG_Y * 6.0);
        let id =
            world.create_body(&cube(0.5), &start.restitution(restitution).report_contacts(true))?;
        let ContactBegan(contact) = changes(&mut world, 10)[0] else { panic!() };
        let contact = contact.seen_from(floor);
        assert_eq!((contact.bodies, contact.points().len()), ([floor, id], 4));
        near(contact.normal, Vec3::Y, 1e-5);
        near(contact.relative_velocity, Vec3::NEG_Y * 6.0, 1e-5);
        near(contact.impulse, 2.0 * (velocity(&world, id).y + 6.0), 0.01);
        near(contact.impulse, 12.0 * (1.0 + restitution), 1e-4);
        for &point in contact.points() {
            near((to_vec3(point) - Vec3::X * 3.0).abs(), v(0.5, 0.0, 0.5), 0.05);
        }
    }
    Ok(())
}

#[test]
fn a_contact_lasts_through_sleep_and_ends_once() -> Outcome {
    let partings: [Change<[BodyId; 2]>; 7] = [
        |world, [_, id]| world.body_mut(id)?.set_linear_velocity(Vec3::Y * 10.0),
        |world, [_, id]| world.body_mut(id)?.set_position(at(0.0, 90.0, 0.0)),
        |world, [_, id]| world.body_mut(id)?.set_enabled(false),
        |world, [_, id]| world.body_mut(id)?.set_report_contacts(false),
        |world, [_, id]| world.remove_body(id),
        |world, [floor, _]| world.remove_bodies_without_waking(&[floor]),
        |world, ids| world.remove_bodies(&ids),
    ];
    for part in partings {
        let mut world = empty_world();
        let floor = world.create_body(&flat_mesh(8, 0.5), &fixed(0.0, 0.0, 0.0))?;
        let id = world
            .create_body(&cube(0.5), &dynamic(0.0, 0.6, 0.0).mass(3.0).report_contacts(true))?;
        assert!(matches!(changes(&mut world, 25)[..], [ContactBegan(_)]));
        let [ContactPersisted(contact)] = world.events() else { panic!() };
        near(contact.impulse, 3.0 * G * DT, 1e-3);
        assert_eq!(
            (changes(&mut world, 90), awake(&world, id), world.events()),
            (vec![], false, &[][..])
        );
        assert!(world.body(id)?.contacts().map(|contact| contact.bodies).eq([[id, floor]]));

        world.body_mut(id)?.wake();
        assert_eq!(changes(&mut world, 90), []);
        part(&mut world, [floor, id])?;
        assert_eq!(changes(&mut world, 20), [ContactEnded([floor, id])]);
        assert!(world.body_ids().all(|id| world.body(id).unwrap().contacts().count() == 0));
    }
    Ok(())
}

#[test]
fn a_change_that_parts_nothing_sends_nothing() -> Outcome {
    let (mut world, floor) = floored();
    world.create_body(&cube(5.0), &fixed(0.0, 0.0, 0.0).sensor(true))?;
    let shape = cube(0.5);
    let ids = world.create_bodies(
        [0.5, 1.5, 2.5].map(|y| (&shape, dynamic(0.0, y, 0.0).report_contacts(true))),
    )?;
    assert_eq!(changes(&mut world, 120).len(), 6);
    // The steps after waking the top of a stack find the lower contacts one by one.
    world.body_mut(ids[2])?.wake();
    assert_eq!(changes(&mut world, 120), []);
    world.body_mut(ids[0])?.set_layer(2)?;
    world.body_mut(floor)?.set_shape(&block(40.0, 1.0, 40.0))?;
    assert_eq!(changes(&mut world, 120), []);
    world.body_mut(ids[1])?.set_collision_group(4)?;
    world.body_mut(ids[1])?.sleep();
    assert_eq!(changes(&mut world, 120), []);
    Ok(())
}

#[test]
fn a_body_in_the_slot_of_a_removed_one_starts_its_own_contact() -> Outcome {
    let ((mut world, floor), start) = (floored(), dynamic(0.0, 0.5, 0.0).report_contacts(true));
    let old = world.create_body(&cube(0.5), &start)?;
    run(&mut world, 5);
    world.remove_body(old)?;
    let new = world.create_body(&cube(0.5), &start)?;
    assert_eq!(world.body(new)?.contacts().count(), 0);
    let [ContactEnded(ended), ContactBegan(began)] = changes(&mut world, 5)[..] else { panic!() };
    assert_eq!((ended, began.bodies), ([floor, old], [floor, new]));
    Ok(())
}

#[test]
fn a_sensor_stops_nothing_and_keeps_a_body_that_sleeps_in_it() -> Outcome {
    for motion in [MotionType::Static, MotionType::Kinematic] {
        let (mut world, _) = floored();
        let zone = |y| fixed(0.0, y, 0.0).sensor(true).motion_type(motion);
        let [gate, pit] = [5.0, 1.1].map(|y| world.create_body(&cube(1.0), &zone(y)).unwrap());
        let body = world.create_body(&ball(0.5), &dynamic(0.0, 8.0, 0.0))?;
        let expected = [
            SensorEntered { sensor: gate, body },
            SensorLeft { sensor: gate, body },
            SensorEntered { sensor: pit, body },
        ];
        assert_eq!(changes(&mut world, 240), expected);
        assert!(!awake(&world, body) && world.body(pit)?.overlaps().eq([body]));

        let sensor = world.create_body(&cube(0.6), &zone(1.0).position(at(1.0, 1.0, 0.0)))?;
        assert!(changes(&mut world, 90).contains(&SensorEntered { sensor, body }));
        world.remove_body(body)?;
        assert_eq!(
            changes(&mut world, 5),
            [SensorLeft { sensor: pit, body }, SensorLeft { sensor, body }]
        );
    }
    Ok(())
}

#[test]
fn a_static_sensor_sees_a_kinematic_body_come_rest_and_go() -> Outcome {
    let mut world = empty_world();
    let sensor = world.create_body(&cube(1.0), &fixed(0.0, 0.0, 0.0).sensor(true))?;
    let body = world.create_body(&ball(0.5), &kinematic(5.0, 0.0, 0.0))?;
    world.body_mut(body)?.move_to(RVec3::ZERO)?;
    assert_eq!(changes(&mut world, 90), [SensorEntered { sensor, body }]);
    world.body_mut(sensor)?.set_position(at(0.0, 9.0, 0.0))?;
    assert_eq!(changes(&mut world, 2), [SensorLeft { sensor, body }]);
    Ok(())
}

#[test]
fn only_bodies_that_ask_report_sleep_and_contacts() -> Outcome {
    let (mut world, _) = floored();
    let id = world.create_body(&cube(0.5), &dynamic(0.0, 0.5, 0.0).report_sleep(true))?;
    let silent = world.create_body(&cube(0.5), &dynamic(0.0, 20.0, 0.0))?;
    assert_eq!(changes(&mut world, 60), [Slept(id)]);
    assert_eq!(changes(&mut world, 400), [Woke(id), Slept(id)]);
    assert_eq!(world.body(silent)?.contacts().count(), 0);
    world.body_mut(id)?.wake();
    assert_eq!(changes(&mut world, 1), [Woke(id)]);
    world.step(0.0)?;
    assert_eq!(world.events(), []);
    world.body_mut(id)?.sleep();
    world.body_mut(id)?.wake();
    assert_eq!(changes(&mut world, 1), []);
    Ok(())
}

#[test]
fn every_begin_gets_exactly_one_end_in_a_busy_game() -> Outcome {
    for seed in 0..6 {
        let (mut game, mut open, mut begins) = (Game::new(seed, 1)?, BTreeSet::new(), 0);
        for tick in 0..=400 {
            if tick < 400 {
                game.tick()?;
            } else {
                game.world.remove_bodies(&game.world.body_ids().collect::<Vec<_>>())?;
                run(&mut game.world, 1);
            }
            for &event in game.world.events() {
                let in_turn = match event {
                    ContactBegan(contact) => open.insert((contact.bodies, false)),
                    ContactPersisted(contact) => open.contains(&(contact.bodies, false)),
                    ContactEnded(bodies) => open.remove(&(bodies, false)),
                    SensorEntered { sensor, body } => open.insert(([sensor, body], true)),
                    SensorLeft { sensor, body } => open.remove(&([sensor, body], true)),
                    _ => true,
                };
                assert!(in_turn, "seed {seed}, tick {tick}: {event:?}");
                begins += u32::from(matches!(event, ContactBegan(_) | SensorEntered { .. }));
            }
        }
        assert!(open.is_empty() && begins > 50, "{begins} begins, {open:?} still open");
    }
    Ok(())
}

#[test]
fn a_hook_makes_a_one_way_platform() -> Outcome {
    let mut world = empty_world();
    let jumper = dynamic(0.0, -2.0, 0.0).linear_velocity(Vec3::Y * 9.0).report_contacts(true);
    let id = world.create_body(&ball(0.25), &jumper)?;
    let ledge =
        world.create_body(&block(2.0, 0.1, 2.0), &fixed(0.0, -0.1, 0.0).contact_hook(true))?;
    let mut landings = 0;
    for _ in 0..180 {
        world.step_with_hook(DT, |pending| {
            let contact = pending.contact();
            assert_eq!(contact.bodies, [ledge, id]);
            if contact.normal.y < 0.7 || contact.relative_velocity.y > 0.1 {
                pending.reject();
            }
        })?;
        landings += world.events().iter().filter(|event| matches!(event, ContactBegan(_))).count();
    }
    near(place(&world, id).y, 0.25, SLOP);
    assert_eq!(landings, 1);
    Ok(())
}

#[test]
fn a_hook_sets_friction_bounce_and_belt_speed_by_surface() -> Outcome {
    let ground = Shape::new_box_with_material(v(50.0, 1.0, 50.0), 0.05, &material(4))?;
    for hooked_first in [false, true] {
        let (mut world, marble) = (empty_world(), cube(0.5));
        let mut bodies = [
            (&marble, dynamic(0.0, 0.5, 0.0).user_data(1)),
            (&marble, dynamic(0.0, 0.5, 3.0).user_data(2).linear_velocity(Vec3::X)),
            (&marble, dynamic(0.0, 0.5, 6.0).user_data(3).linear_velocity(Vec3::NEG_Y * 20.0)),
            (&ground, fixed(0.0, -1.0, 0.0).contact_hook(true)),
        ];
        bodies.rotate_right(hooked_first.into());
        let mut ids = world.create_bodies(bodies)?;
        ids.rotate_left(hooked_first.into());
        for _ in 0..90 {
            world.step_with_hook(DT, |pending| {
                assert_eq!(
                    pending.surfaces().map(|surface| surface.material),
                    [Some(material(4)), None]
                );
                refused(pending.set_friction(f32::NAN), "friction is NaN");
                near(pending.friction(), 0.2, 1e-6);
                match pending.user_data()[1] {
                    1 => pending.set_surface_velocity(Vec3::NEG_X * 2.0).unwrap(),
                    2 => pending.set_friction(0.0).unwrap(),
                    _ => pending.set_restitution(1.0).unwrap(),
                }
            })?;
        }
        near(velocity(&world, ids[0]), Vec3::NEG_X * 2.0, 1e-3);
        near(velocity(&world, ids[1]), Vec3::X, 1e-3);
        near(velocity(&world, ids[2]).y, 20.0 - 1.5 * G, 2.0 * G * DT);
    }
    Ok(())
}

#[test]
#[cfg_attr(panic = "abort", ignore = "needs unwinding")]
fn a_hook_sees_only_bodies_that_ask_and_its_panic_reaches_the_caller() -> Outcome {
    let mut world = PhysicsWorld::new(small().worker_threads(2))?;
    let floor = world.create_body(&block(50.0, 1.0, 50.0), &fixed(0.0, -1.0, 0.0))?;
    let (shape, calls) = (cube(0.4), AtomicU32::new(0));
    let ids = world.create_bodies((0..40u8).map(|x| (&shape, dynamic(x.into(), 0.4, 0.0))))?;
    world.step_with_hook(DT, |_| _ = calls.fetch_add(1, Ordering::Relaxed))?;
    assert_eq!(calls.load(Ordering::Relaxed), 0);

    world.body_mut(floor)?.set_contact_hook(true)?;
    let caught =
        catch_unwind(AssertUnwindSafe(|| world.step_with_hook(DT, |_| panic!("in a hook"))));
    assert_eq!(caught.unwrap_err().downcast_ref(), Some(&"in a hook"));
    world.step_with_hook(DT, |_| _ = calls.fetch_add(1, Ordering::Relaxed))?;
    assert_eq!(calls.load(Ordering::Relaxed), 40);
    near(place(&world, ids[39]).y, 0.4, SLOP);
    Ok(())
}
