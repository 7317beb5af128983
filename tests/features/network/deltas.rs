use super::traffic;
use crate::rollback::{fair, play};
use crate::support::*;
use fastrand::Rng;

fn through_bytes(snapshot: &Snapshot) -> Outcome<Snapshot> {
    Ok(Snapshot::from_bytes(&snapshot.to_bytes())?)
}

/// Returns the size of the delta, whichever side has the base from bytes.
#[track_caller]
fn assert_exact(base: &Snapshot, new: &Snapshot) -> Outcome<usize> {
    let (loaded, bytes) = (through_bytes(base)?, new.to_bytes());
    let mut size = 0;
    for [sender, receiver] in [[base, &loaded], [&loaded, base]] {
        let delta = new.delta_from(sender);
        let received = Snapshot::from_delta(receiver, &delta)?;
        assert!(received.to_bytes() == bytes, "{:?}", received.diff(new));
        size = size.max(delta.len());
    }
    Ok(size)
}

#[test]
fn a_delta_gives_the_same_bytes_whatever_was_made_changed_or_removed() -> Outcome {
    for seed in 0..2 {
        let (mut world, mut client) = (fair(0)?, fair(0)?);
        let mut history = vec![empty_world().snapshot(), world.snapshot()];
        let mut on_client = through_bytes(&history[1])?;
        for round in 0..14 {
            play(&mut world, Rng::with_seed(100 * seed + round), [1, 30][round as usize % 2]);
            let (new, last) = (world.snapshot(), &history[history.len() - 1]);
            on_client = Snapshot::from_delta(&on_client, &new.delta_from(last))?;
            client.restore(&on_client)?;
            assert!(client.snapshot().to_bytes() == new.to_bytes(), "seed {seed}, round {round}");
            let other = &history[Rng::with_seed(round).usize(..history.len())];
            let [base, newer] = if round % 3 == 0 { [&new, other] } else { [other, &new] };
            assert_exact(base, newer)?;
            history.push(new);
        }
        let [sent, received] = [&mut world, &mut client].map(|it| play(it, Rng::with_seed(9), 20));
        assert_eq!(sent, received);
    }
    Ok(())
}

#[test]
fn it_takes_at_most_200_bytes_for_each_body_that_moved() -> Outcome {
    for (name, fill) in traffic::SCENES {
        // The 256 bytes would hide much among a few cars.
        let mut world = traffic::scene(fill, if name.starts_with("cars") { 8 } else { 1 })?;
        let mut history = vec![(0, world.snapshot())];
        for tick in 1..=150 {
            let (awake, new) = (traffic::tick(&mut world)?, world.snapshot());
            for age in [1, 6].into_iter().filter(|_| tick % 15 == 0) {
                let (awake_then, base) = &history[tick - age];
                let (delta, moved) = (new.delta_from(base), awake.max(*awake_then));
                assert!(Snapshot::from_delta(base, &delta)?.to_bytes() == new.to_bytes());
                let size = delta.len();
                assert!(
                    size <= traffic::MOST_BYTES * moved + 256,
                    "{name}, tick {tick}: {size} bytes for {moved} after {age}"
                );
            }
            history.push((awake, new));
        }
    }
    Ok(())
}

#[test]
fn many_wheels_and_rough_ground_arrive_exactly_and_near_the_bound() -> Outcome {
    // The means of docs/benchmarks.md in double precision, and about a seventh more.
    let means = [traffic::MOST_BYTES, 260, 220];
    for ((name, fill), most) in traffic::DEAR_SCENES.into_iter().zip(means) {
        let (mut world, mut bytes, mut moved) = (traffic::scene(fill, 5)?, 0, 0);
        for round in 0..20 {
            let base = world.snapshot();
            moved += (0..6).try_fold(0, |_, _| traffic::tick(&mut world))?;
            let new = world.snapshot();
            bytes +=
                if round % 4 == 3 { assert_exact(&new, &base) } else { assert_exact(&base, &new) }?;
        }
        assert!(bytes <= most * moved, "{name}: {} bytes for each", bytes / moved);
    }
    Ok(())
}

#[test]
fn what_sleeps_or_is_static_costs_nothing() -> Outcome {
    let (mut world, shape) = (PhysicsWorld::new(small().max_bodies(3000))?, cube(0.4));
    let prop = |number: u16| {
        [fixed, dynamic][usize::from(number % 2)](number.into(), 0.0, 0.0).asleep(true)
    };
    let props = world.create_bodies((0..2500).map(|number| (&shape, prop(number))))?;
    for pair in props.chunks(2).take(300) {
        world.create_joint(pair[0], pair[1], &JointSettings::point(RVec3::ZERO).enabled(false))?;
    }
    let fresh = world.snapshot();
    run(&mut world, 1);
    let base = world.snapshot();
    assert!(assert_exact(&fresh, &base)? < 64 && assert_exact(&base, &base)? < 64);

    world.create_body(&shape, &dynamic(0.0, 9.0, 0.0).mass(3.0))?;
    world.create_joint(None, props[0], &JointSettings::point(RVec3::ZERO))?;
    world.remove_bodies_without_waking(&props[100..140])?;
    run(&mut world, 1);
    assert!(assert_exact(&base, &world.snapshot())? < 256);
    Ok(())
}

#[test]
fn shapes_that_the_base_has_are_left_out_and_stay_shared_as_they_were() -> Outcome {
    let (mut world, stone) = (empty_world(), material(7));
    let (level, pebble) = (flat_mesh(40, 1.0), Shape::new_sphere_with_material(0.5, &stone)?);
    let ids =
        world.create_bodies([(&level, fixed(0.0, 0.0, 0.0)), (&pebble, fixed(0.0, 0.0, 0.0))])?;
    let base = world.snapshot();
    let parts = [&level, &pebble].map(|part| CompoundChild::new(part, Vec3::Y));
    for shape in [
        level.clone(),
        flat_mesh(40, 1.0),
        Shape::new_scaled(&level, Vec3::splat(2.0))?,
        Shape::new_compound(&parts)?,
        Shape::new_sphere_with_material(0.5, &stone)?,
        Shape::new_sphere_with_material(0.5, &material(7))?,
    ] {
        for replaced in [None, Some(ids[0]), Some(ids[1])] {
            world.restore(&base)?;
            world.remove_bodies(replaced.as_slice())?;
            world.create_body(&shape, &fixed(0.0, 5.0, 0.0))?;
            let size = assert_exact(&base, &world.snapshot())?;
            assert!(size < 256, "{shape:?} takes {size} bytes");
        }
    }
    let other = flat_mesh(41, 1.0);
    world.body_mut(ids[0])?.set_shape(&other)?;
    assert!(assert_exact(&base, &world.snapshot())? > other.save_binary_state()?.len());
    Ok(())
}

#[test]
fn a_peer_that_built_the_same_scene_has_the_base_already() -> Outcome {
    let (mut server, mut client) = (fair(0)?, fair(1)?);
    let (base, car) = (server.snapshot(), client.vehicle_ids().next().unwrap());
    play(&mut server, Rng::with_seed(1), 20);
    client.restore(&Snapshot::from_delta(
        &client.snapshot(),
        &server.snapshot().delta_from(&base),
    )?)?;
    assert_eq!(client.state_hash(), server.state_hash());
    assert_eq!(client.vehicle_ids().next(), Some(car));
    Ok(())
}

#[test]
fn a_wrong_base_or_damaged_bytes_get_an_error() -> Outcome {
    let (mut world, _) = floored();
    let id = world.create_body(&cube(0.5), &dynamic(0.0, 0.5, 0.0))?;
    let base = world.snapshot();
    run(&mut world, 2);
    let (new, cause) =
        (world.snapshot(), |base, bytes: &[u8]| Snapshot::from_delta(base, bytes).unwrap_err());
    let delta = new.delta_from(&base);
    assert_eq!(cause(&new, &delta), BinaryStateError::WrongBase);
    // This one even has the same state hash.
    world.restore(&base)?;
    world.body_mut(id)?.set_linear_velocity(-Vec3::ZERO)?;
    let alike = world.snapshot();
    assert!(alike.diff(&base).is_empty());
    refused(Snapshot::from_delta(&alike, &delta), "made from another base");

    assert_eq!(cause(&base, &new.to_bytes()), BinaryStateError::NotBinaryState);
    assert_eq!(Snapshot::from_bytes(&delta).unwrap_err(), BinaryStateError::NotBinaryState);
    for at in 4..delta.len() {
        let mut damaged = delta.clone();
        damaged[at] ^= 1 << (at % 8);
        assert_eq!(cause(&base, &damaged), BinaryStateError::Corrupt);
        let cut = if at < 12 { BinaryStateError::Truncated } else { BinaryStateError::Corrupt };
        assert_eq!(cause(&base, &delta[..at]), cut);
    }
    Ok(())
}

/// They take so few bits that the delta must be padded to stand for them.
#[test]
fn a_crowd_of_identical_bodies_arrives_whole() -> Outcome {
    let (mut world, shape) = (PhysicsWorld::new(small().max_bodies(2000))?, cube(0.5));
    let base = world.snapshot();
    let ids = world.create_bodies(vec![(&shape, fixed(0.0, 0.0, 0.0)); 2000])?;
    let crowded = world.snapshot();
    assert!(assert_exact(&base, &crowded)? < 2000 * 6);
    world.remove_bodies(&ids)?;
    assert!(assert_exact(&crowded, &world.snapshot())? < 1000);
    Ok(())
}
