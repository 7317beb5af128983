//! Things come to rest on paving, with an end or a corner in a groove, and do not rattle there.

use crate::support::*;
use fastrand::Rng;

/// Slabs of 0.8 m with grooves between them, 10 cm wide and 3 cm deep.
fn paving() -> Outcome<Shape> {
    let (mut vertices, triangles) = grid(36, 1.0, |_, _| 0.0);
    for vertex in &mut vertices {
        let place =
            |line: f32| 0.8 * (line / 3.0).round() + 0.05 * (line - 3.0 * (line / 3.0).round());
        let is_groove = vertex.x % 3.0 == 0.0 || vertex.z % 3.0 == 0.0;
        *vertex = v(place(vertex.x), if is_groove { -0.03 } else { 0.0 }, place(vertex.z));
    }
    Ok(Shape::new_mesh(&vertices, &triangles)?.0)
}

/// A worn block, whose sides are each several faces that are almost one.
fn boulder(rng: &mut Rng) -> Vec<Vec3> {
    let corners = box_corners(v(0.4, 0.25, 0.3));
    (0..4).flat_map(|_| corners.clone()).map(|corner| corner + in_cube(rng, 0.04)).collect()
}

/// The height that a body's energy amounts to.
fn head(world: &PhysicsWorld, id: BodyId) -> f32 {
    energy(world, id) / (9.81 * world.body(id).unwrap().mass_properties().mass)
}

#[test]
fn nothing_rattles_in_the_grooves_of_paving() -> Outcome {
    let (mut world, rng) = (empty_world(), &mut Rng::with_seed(1));
    world.create_body(&paving()?, &fixed(0.0, 0.0, 0.0).friction(1.0).layer(1))?;
    let mut things = Vec::new();
    for number in 0..300 {
        let shape = match number % 3 {
            0 => Shape::new_convex_hull(&boulder(rng))?,
            1 => Shape::new_cylinder(0.3, 0.2)?,
            _ => Shape::new_cylinder(0.06, 0.035)?,
        };
        let above = dynamic(between(rng, -1.0, 1.0), 0.7, between(rng, -1.0, 1.0));
        let alone = above.rotation(turn(rng)).angular_damping(0.5).layer(2).collides_with(1);
        things.push((world.create_body(&shape, &alone)?, 0));
    }
    run(&mut world, 420);
    for _ in 0..120 {
        let before: Vec<f32> = things.iter().map(|&(id, _)| head(&world, id)).collect();
        run(&mut world, 1);
        for ((id, hops), before) in things.iter_mut().zip(before) {
            *hops += u32::from(head(&world, *id) > before + 0.001);
        }
    }
    things.retain(|&(_, hops)| hops > 2);
    assert_eq!(things, []);
    Ok(())
}

#[test]
fn a_hull_does_not_rock_between_faces_that_are_almost_one() -> Outcome {
    let slab = block(5.0, 0.5, 5.0);
    let mut restless = Vec::new();
    for (ground, top, rate) in
        [(paving()?, 0.0, 30u8), (paving()?, 0.0, 60), (slab.clone(), 0.5, 30), (slab, 0.5, 60)]
    {
        let (mut world, rng) = (empty_world(), &mut Rng::with_seed(3));
        world.create_body(&ground, &fixed(0.0, -top, 0.0).friction(1.0).layer(1))?;
        let mut stones = Vec::new();
        for scale in [0.05, 0.1, 0.2, 0.5].into_iter().cycle().take(400) {
            let corners: Vec<_> = boulder(rng).iter().map(|&corner| scale * corner).collect();
            let above = dynamic(between(rng, -1.0, 1.0), 0.5, between(rng, -1.0, 1.0));
            let alone = above.rotation(turn(rng)).layer(2).collides_with(1);
            stones.push((world.create_body(&Shape::new_convex_hull(&corners)?, &alone)?, scale));
        }
        for _ in 0..10 * u32::from(rate) {
            world.step(1.0 / f32::from(rate))?;
        }
        let is_awake = |&(id, scale)| awake(&world, id).then_some((top, rate, scale));
        restless.extend(stones.iter().filter_map(is_awake));
    }
    assert_eq!(restless, []);
    Ok(())
}

#[test]
fn a_can_that_rocks_in_a_groove_runs_down() -> Outcome {
    let (mut world, rng) = (empty_world(), &mut Rng::with_seed(4));
    world.create_body(&paving()?, &fixed(0.0, 0.0, 0.0).friction(1.0).layer(1))?;
    let (can, mut cans) = (Shape::new_cylinder(0.06, 0.035)?, Vec::new());
    for _ in 0..500 {
        // Where two grooves cross.
        let above = dynamic(between(rng, -0.1, 0.1), 0.1, between(rng, -0.1, 0.1));
        cans.push(world.create_body(&can, &above.rotation(turn(rng)).layer(2).collides_with(1))?);
    }
    (0..30 * 150).try_for_each(|_| world.step(1.0 / 30.0).map(drop))?;
    cans.retain(|&id| awake(&world, id));
    assert_eq!(cans, []);
    Ok(())
}

#[test]
fn a_rounded_hull_stays_within_its_corners() -> Outcome {
    let (wall, rng) = (cube(5.0), &mut Rng::with_seed(2));
    for _ in 0..50 {
        let cloud = boulder(rng);
        let hull = Shape::new_convex_hull(&cloud)?;
        for _ in 0..50 {
            let rotation = turn(rng);
            let lowest = cloud.iter().map(|&point| (rotation * point).y).fold(0.0, f32::min);
            let clear = Pose::new(at(0.0, 5.002 - lowest, 0.0), rotation);
            assert_eq!(hull.contact(clear, &wall, RVec3::ZERO)?.map(|contact| contact.depth), None);
        }
    }
    Ok(())
}
