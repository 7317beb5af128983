//! What a game asks its world in each tick.

use super::game::{Answer, Done, Game};
use crate::dice::Dice;
use ferrojolt::prelude::{math::*, *};
use std::thread;

/// More than one thread's share of a batch.
const BATCH: usize = 200;

pub fn ask(game: &mut Game) -> Done {
    let height = game.dice.any([0.0, 0.5]);
    let place = if game.dice.bool() { game.target() } else { game.spot(height) };
    let (world, rules) = (&*game.world, game.rules);
    let queries =
        || around(world, &rules.kit.props, place, game.dice.clone(), rules.query_threads > 0);
    let own = thread::scope(|scope| {
        let others = Vec::from_iter((0..rules.query_threads).map(|_| scope.spawn(queries)));
        let own = queries()?;
        for other in others {
            assert_eq!(other.join().expect("a query does not panic")?, own, "threads disagree");
        }
        Done::Ok(own)
    })?;
    if let Some(tally) = &mut game.tally {
        let hits =
            own.iter().map(|answer| if let Answer::Hits(hits) = answer { hits.len() } else { 0 });
        tally.add("hits", hits.sum::<usize>() as u64);
    }
    game.answers.extend(own);

    let id = game.any_body();
    if let Ok(body) = game.world.body(id) {
        game.answers.push(Answer::Touching(body.contacts().collect(), body.support()));
        game.answers.push(Answer::Bodies(body.overlaps().collect()));
        for joint in game.world.joints_of(id)? {
            let joint = game.world.joint(joint)?;
            game.answers.push(Answer::Joint(joint.position(), joint.impulse()));
        }
    }
    Ok(())
}

fn around(
    world: &PhysicsWorld,
    shapes: &[Shape],
    place: RVec3,
    mut dice: Dice,
    batch: bool,
) -> Done<Vec<Answer>> {
    let awake = |body: Body| body.is_active();
    let filter = QueryFilter::new().include_sensors(dice.one_in(4));
    let filter = &if dice.one_in(8) { filter.predicate(&awake) } else { filter };
    let path = |dice: &mut Dice| {
        let way = if dice.one_in(3) { Vec3::NEG_Y } else { dice.direction() }
            * dice.any([1.0, 4.0, 20.0]);
        RayCast::new(place - to_rvec3(way * 0.5), way)
    };
    let (ray, shape, reach) = (path(&mut dice), dice.pick(shapes), dice.any([0.5, 1.0, 2.0]));
    let cast = ShapeCast::new(shape, (ray.origin, dice.turn()), ray.direction);
    let mut hits = Vec::from_iter(world.cast_ray(&ray, filter)?);
    assert_eq!(world.cast_ray_any(&ray, filter)?.is_some(), !hits.is_empty());
    hits.extend(world.cast_shape(&cast, filter)?);
    hits.extend(match dice.u32(..5) {
        0 => world.cast_ray_all(&ray, filter)?,
        1 => world.cast_shape_all(&cast, filter)?,
        2 => world.overlap_shape(shape, place, filter)?,
        3 => world.collide_point(place, filter)?,
        _ => Vec::from_iter(world.closest_point(ray.origin, reach, filter)?),
    });
    if batch {
        let (rays, mut found) = (Vec::from_iter((0..BATCH).map(|_| path(&mut dice))), Vec::new());
        world.cast_rays(&rays, filter, &mut found)?;
        hits.extend(found.into_iter().flatten());
    }
    Ok(vec![Answer::Hits(hits), Answer::Bodies(world.bodies_near_sphere(place, reach, filter)?)])
}
