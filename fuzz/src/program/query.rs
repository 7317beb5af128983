//! Queries on a world, and debug drawing.

use super::{Answer, Call, Done, Program, call};
use crate::ranges::*;
use crate::sane::check;
use ferrojolt::prelude::{math::*, *};

pub const CALLS: &[Call] = &[
    ("query: ray", 4, ray),
    ("query: rays", 1, rays),
    ("query: shape cast", 4, shape_cast),
    ("query: overlap", 4, overlap),
    ("query: soft bodies", 2, soft_bodies),
    ("query: bounds", 1, bounds),
    ("query: debug draw", 1, debug_draw),
];

fn filter(program: &mut Program) -> QueryFilter<'static> {
    let filter = QueryFilter::new().include_sensors(program.dice.bool());
    let filter = filter.include_layerless(program.dice.bool());
    let filter = filter.back_faces(!program.dice.one_in(4));
    match program.dice.u32(..10) {
        0 => filter.layers(program.dice.u32(..4)),
        1 => filter.exclude_body(program.body_id()),
        2 => filter.exclude_bodies(const { &[BodyId::from_bits(0), BodyId::from_bits(u128::MAX)] }),
        3 => filter.predicate(&|body| check(body).is_active()),
        4 => filter.part_predicate(&|body, id| body.shape().part_at(id).user_data != 1),
        5 => filter.margin(program.dice.number(SIZE)),
        _ => filter,
    }
}

/// Mostly through where the bodies are.
fn path(program: &mut Program) -> RayCast {
    let (through, dice) = (program.position(), &mut program.dice);
    let direction = if dice.bool() { dice.vector(CAST) } else { dice.arrow(CAST) };
    RayCast::new(through - to_rvec3(direction * dice.any([0.0, 0.01, 0.5])), direction)
}

fn found(program: &mut Program, hits: impl IntoIterator<Item = Hit>) -> Done {
    for hit in hits {
        assert!(program.world.contains_body(hit.body), "{hit:?} is on no body");
        program.tally.note("hits");
        program.answers.push(Answer::Hit(check(hit)));
    }
    Ok(())
}

fn ray(program: &mut Program) -> Done {
    let (ray, filter) = (path(program), filter(program));
    let closest = call!(program.world, cast_ray(ray = &ray, filter = &filter))?;
    let any = check(program.world.cast_ray_any(&ray, &filter)?);
    assert_eq!(any.is_some(), closest.is_some(), "{any:?} and {closest:?} disagree");
    let all = program.world.cast_ray_all(&ray, &filter)?;
    found(program, closest.into_iter().chain(all))
}

fn rays(program: &mut Program) -> Done {
    let (count, filter, mut hits) = (program.dice.any([0, 2, 2, 70]), filter(program), vec![None]);
    let rays: Vec<RayCast> =
        [path(program), path(program)].into_iter().cycle().take(count).collect();
    crate::trace!("    {:?}", rays.first_chunk::<2>());
    program.world.cast_rays(&rays, &filter, &mut hits)?;
    assert_eq!(hits.len(), count);
    found(program, hits.into_iter().flatten())
}

fn shape_cast(program: &mut Program) -> Done {
    let (shape, path, filter) = (program.shape(), path(program), filter(program));
    let cast = ShapeCast::new(&shape, (path.origin, program.dice.rotation()), path.direction);
    let hits = match program.dice.u32(..3) {
        0 => call!(program.world, cast_shape_all(cast = &cast, filter = &filter))?,
        1 => Vec::from_iter(call!(program.world, cast_shape(cast = &cast, filter = &filter))?),
        _ => {
            check(call!(program.world, cast_shape_any(cast = &cast, filter = &filter))?);
            Vec::new()
        }
    };
    found(program, hits)
}

fn overlap(program: &mut Program) -> Done {
    let (shape, pose, filter) = (program.shape(), program.pose(), &filter(program));
    let (world, point, reach) = (&program.world, pose.position, program.dice.number(SIZE));
    let hits = match program.dice.u32(..3) {
        0 => call!(world, overlap_shape(shape = &shape, pose = pose, filter = filter))?,
        1 => call!(world, collide_point(point = point, filter = filter))?,
        _ => Vec::from_iter(call!(world, closest_point(at = point, reach = reach, f = filter))?),
    };
    found(program, hits)
}

fn soft_bodies(program: &mut Program) -> Done {
    let (shape, ray, filter) = (program.shape(), path(program), &filter(program));
    let (world, reach) = (&program.world, program.dice.number(SIZE));
    let cast = ShapeCast::new(&shape, (ray.origin, program.dice.rotation()), ray.direction);
    let hits = match program.dice.u32(..4) {
        0 => Vec::from_iter(call!(world, cast_ray_soft(ray = &ray, filter = filter))?),
        1 => Vec::from_iter(call!(world, cast_shape_soft(cast = &cast, filter = filter))?),
        2 => call!(world, overlap_shape_soft(shape = &shape, pose = cast.pose, filter = filter))?,
        _ => Vec::from_iter(call!(
            world,
            closest_point_soft(at = ray.origin, reach = reach, f = filter)
        )?),
    };
    for hit in hits {
        let triangles = world.soft_body(check(hit).soft_body)?.mesh().triangles().len();
        assert!((hit.triangle as usize) < triangles, "{hit:?} is on no triangle");
        program.answers.push(Answer::Id(hit.soft_body.to_bits() ^ u128::from(hit.triangle) << 96));
    }
    Ok(())
}

fn region(program: &mut Program) -> Aabb {
    let (corner, size) = (program.position(), to_rvec3(program.dice.vector(SIZE)));
    Aabb::new(
        corner - size,
        corner + size * Real::from(program.dice.any([1.0, 1.0, -1.0, -2.0f32])),
    )
}

fn bounds(program: &mut Program) -> Done {
    let (region, filter, radius) = (region(program), &filter(program), program.dice.number(SIZE));
    let ids = match program.dice.bool() {
        true => call!(program.world, bodies_near_box(region = region, filter = filter)),
        false => {
            call!(program.world, bodies_near_sphere(at = region.min, radius = radius, f = filter))
        }
    }?;
    program.answers.extend(ids.into_iter().map(Answer::Body));
    Ok(())
}

fn debug_draw(program: &mut Program) -> Done {
    // Round shapes have thousands of triangles.
    let shapes = program.dice.one_in(8);
    let all =
        DebugDrawSettings::default().shapes(shapes).bounds(true).contacts(true).velocities(true);
    let settings = if program.dice.bool() { all.region(region(program)) } else { all };
    let mut renderer = |from: RVec3, to: RVec3, item: DebugItem| {
        assert!(from.is_finite() && to.is_finite(), "{item:?} is drawn from {from} to {to}");
    };
    Ok(program.world.debug_draw(&settings, &mut renderer)?)
}
