use crate::rollback::{fair, play};
use crate::support::*;
use fastrand::Rng;

#[test]
fn the_first_difference_names_the_thing_and_the_field() -> Outcome {
    let (mut world, peer) = (fair(0)?, fair(0)?.snapshot());
    let start = world.snapshot();
    assert_eq!(start.diff(&peer), []);
    let (tile, walker) = (world.body_ids().next().unwrap(), world.character_ids().next().unwrap());
    let (car, joint) = (world.vehicle_ids().next().unwrap(), world.joint_ids().nth(7).unwrap());
    let cloth = world.soft_body_ids().next().unwrap();
    type Case<'a> = (&'a dyn Fn(&mut PhysicsWorld) -> Outcome, Option<BodyId>, &'a str);
    let cases: [Case; 11] = [
        (
            &|it| Ok(it.body_mut(tile)?.set_friction(0.5)?),
            Some(tile),
            "body 0v0: friction is 1 and 0.5",
        ),
        (
            &|it| Ok(it.body_mut(tile)?.set_user_data(9)?),
            Some(tile),
            "body 0v0: user_data is 0 and 9",
        ),
        (&|it| Ok(it.body_mut(tile)?.set_shape(&cube(1.0))?), Some(tile), "body 0v0: shape is "),
        (
            &|it| Ok(it.remove_bodies_without_waking(&[tile])?),
            Some(tile),
            "body 0v0: existence is present and absent",
        ),
        (
            &|it| Ok(it.body_mut(car)?.set_linear_velocity(Vec3::X)?),
            Some(car),
            "body 36v0: linear_velocity is (0, 0, 0) and (1, 0, 0)",
        ),
        (
            &|it| Ok(it.character_mut(walker)?.launch(Vec3::Y)?),
            Some(walker),
            "character 34v0: flight is (0, 0, 0) and (0, 1, 0)",
        ),
        (
            &|it| Ok(it.vehicle_mut(car)?.set_gear(2, 1.0)?),
            Some(car),
            "vehicle 36v0: gear is 0 and 2",
        ),
        (
            &|it| {
                let mut settings = it.vehicle(car)?.settings().clone();
                settings.wheels[2].radius = 0.5;
                Ok(it.vehicle_mut(car)?.set_settings(&settings)?)
            },
            Some(car),
            "vehicle 36v0: settings.wheels[2].radius is 0.35 and 0.5",
        ),
        (
            &|it| Ok(it.joint_mut(joint)?.change(|it| it.friction(2.0))?),
            None,
            "joint 7: options.axes[3].friction is 0 and 2",
        ),
        (
            &|it| Ok(it.soft_body_mut(cloth)?.set_velocities(&[(7, Vec3::Z)])?),
            None,
            "soft body 0: vertices[7].velocity is (0, 0, 0) and (0, 0, 1)",
        ),
        (
            &|it| Ok(it.set_simulation(it.simulation().collision_steps(2))?),
            None,
            "the world: collision_steps is 1 and 2",
        ),
    ];
    for (change, body, text) in cases {
        world.restore(&start)?;
        change(&mut world)?;
        let found = start.diff(&world.snapshot());
        assert!(
            found[0].to_string().starts_with(text) && found[0].body == body,
            "{text}: {found:#?}"
        );
    }
    Ok(())
}

#[test]
fn there_is_a_difference_exactly_where_the_hashes_differ() -> Outcome {
    let (mut world, mut history) = (fair(0)?, Vec::new());
    for round in 0..6 {
        play(&mut world, Rng::with_seed(round), 20);
        history.push((world.snapshot(), world.state_hash()));
        history.push((Snapshot::from_bytes(&world.snapshot().to_bytes())?, world.state_hash()));
        // Only the ids to come differ.
        let passing = world.create_body(&ball(0.1), &fixed(0.0, 99.0, 0.0))?;
        world.remove_body(passing)?;
        history.push((world.snapshot(), world.state_hash()));
    }
    for [(first, first_hash), (second, second_hash)] in history.array_windows() {
        assert_eq!(first.diff(second).is_empty(), first_hash == second_hash);
    }
    let ids = history[1].0.diff(&history[2].0);
    assert!(ids[0].field.starts_with("free_body_ids"), "{ids:?}");
    Ok(())
}
