//! Does to a shape what a game would.

use crate::dice::Dice;
use crate::ranges::{ANGULAR_SPEED, CAST, SIZE, SPEED};
use crate::sane::{check, check_world};
use crate::{Tally, shapes, trace};
use ferrojolt::prelude::{math::*, *};

/// A small world that every input finds as it was, and things to hit shapes with.
pub struct Bench {
    world: PhysicsWorld,
    empty: Snapshot,
    probes: Vec<Shape>,
}

/// In or near the shape's bounds, and often on their faces, edges and corners.
fn point_near(dice: &mut Dice, shape: &Shape) -> Vec3 {
    let Aabb { min, max } = shape.bounds();
    let share = [(); 3].map(|()| match dice.one_in(4) {
        true => dice.any([0.0, 0.5, 1.0]),
        false => dice.between(-0.1, 1.1),
    });
    min + (max - min) * Vec3::from_array(share)
}

/// A start and a path that lead through `target`.
fn path_through(dice: &mut Dice, target: RVec3) -> (RVec3, Vec3) {
    let path = dice.arrow(CAST);
    (target - to_rvec3(path * dice.any([0.0, 0.5, 0.5, 0.01, 1.0])), path)
}

/// The queries that need no world.
pub fn query(dice: &mut Dice, shape: &Shape, other: &Shape, tally: &mut Tally) -> (Pose, RVec3) {
    let point = point_near(dice, check(shape));
    trace!("{shape:?}.collide_point({point:?})");
    for part in shape.collide_point(point).unwrap_or_default() {
        assert!(shape.surface(part).is_some(), "{part:?} leads nowhere");
    }
    let foreign = SubShapeId::from_bits(dice.u32(..) >> dice.u32(..32));
    _ = (shape.surface(foreign), shape.compound_sub_shape(foreign));

    let pose = dice.pose(RVec3::ZERO, 1.0);
    let mut target = pose.transform_point(point);
    _ = check(shape.bounds_at(pose));
    _ = check(shape.closest_point(pose, target, 10.0));
    let (origin, path) = path_through(dice, target);
    trace!("cast_ray({pose:?}, {origin:?}, {path:?})");
    if let Ok(Some(hit)) = check(shape.cast_ray(pose, &RayCast::new(origin, path))) {
        tally.note("ray hits");
        target = hit.point;
    }
    let other_pose = dice.pose(target, 0.3);
    trace!("contact({pose:?}, {other:?}, {other_pose:?})");
    let contact = match dice.bool() {
        true => shape.contact(pose, other, other_pose),
        false => other.contact(other_pose, shape, pose),
    };
    if let Ok(Some(_)) = check(contact) {
        tally.note("contacts");
    }
    (pose, target)
}

/// Reads the shape back in one of the slower ways.
pub fn inspect(dice: &mut Dice, shape: &Shape) {
    if dice.one_in(4) {
        shape.triangles().take(500).for_each(|corners| _ = check(&corners[..]));
        check(shape.height_field_position(dice.u32(..20), dice.u32(..20)));
        assert!(shape.memory_usage() > 0);
    } else {
        let saved = shape.save_binary_state().expect("a small shape can be saved");
        let again = Shape::restore_binary_state(&saved).expect("what was saved loads");
        assert!(again.save_binary_state() == Ok(saved), "saving again gave other bytes");
    }
}

impl Bench {
    pub fn new() -> Self {
        let settings = WorldSettings::default().max_bodies(4).worker_threads(0);
        let world = PhysicsWorld::new(settings.max_body_pairs(16).max_contact_constraints(64));
        let world = world.expect("the settings are valid");
        let probes = [
            Shape::new_sphere(0.3),
            Shape::new_sphere(0.01),
            Shape::new_box(Vec3::new(0.2, 0.3, 0.4)),
            Shape::new_capsule(0.3, 0.1),
            Shape::new_cylinder(0.2, 0.2),
            Shape::new_convex_hull(&[Vec3::ZERO, Vec3::X / 2.0, Vec3::Y / 2.0, Vec3::Z / 2.0]),
        ];
        let probes = probes.into_iter().map(|probe| probe.expect("it is valid")).collect();
        Self { empty: world.snapshot(), world, probes }
    }

    /// Every shape gets the quick uses, and a share of them each slow one.
    pub fn try_out(&mut self, dice: &mut Dice, shape: &Shape, tally: &mut Tally) {
        if dice.one_in(4) {
            tally.note("read back");
            inspect(dice, shape);
        }
        let derived = match (shape.kind(), dice.u32(..8)) {
            (ShapeKind::HeightField, 0 | 1) => shapes::with_other_heights(dice, shape).ok(),
            (_, 2) => shapes::decorated(dice, shape).ok(),
            _ => None,
        };
        let shape = derived.as_ref().inspect(|_| tally.note("edited or wrapped")).unwrap_or(shape);
        let probe = dice.pick(&self.probes).clone();
        let other = if shape.children().len() == 0 && dice.one_in(8) { shape } else { &probe };
        let (pose, target) = query(dice, shape, other, tally);

        let fixed = BodySettings::new_static().pose(pose);
        let Ok(body) = self.world.create_body(shape, &fixed) else { return };
        self.query_in_world(dice, other, target, tally);
        if dice.one_in(12) {
            self.simulate(dice, body, other, target);
            tally.note("simulated");
        }
        self.world.restore(&self.empty).expect("it is this world's");
    }

    fn query_in_world(&self, dice: &mut Dice, probe: &Shape, target: RVec3, tally: &mut Tally) {
        let (world, filter) = (&self.world, &QueryFilter::new());
        let (origin, path) = path_through(dice, target);
        let cast = ShapeCast::new(probe, (origin, dice.rotation()), path);
        let (choice, reach) = (dice.u32(..8), dice.number(SIZE));
        trace!("query {choice} with {cast:?} or a reach of {reach}");
        let hits = match choice {
            0 => world.cast_ray_all(&RayCast::new(origin, path), filter),
            1 => world.closest_point(origin, reach, filter).map(Vec::from_iter),
            2 => world.cast_shape_all(&cast, filter),
            _ => world.cast_shape(&cast, filter).map(Vec::from_iter),
        };
        if check(hits).is_ok_and(|hits| !hits.is_empty()) && choice > 1 {
            tally.note("cast hits");
        }
    }

    /// Throws `other` at the body, which moves too if its shape lets it.
    fn simulate(&mut self, dice: &mut Dice, body: BodyId, other: &Shape, target: RVec3) {
        let world = &mut self.world;
        let moving = |dice: &mut Dice| {
            let settings = BodySettings::new_dynamic().report_contacts(dice.bool());
            let settings = settings.continuous_collision(dice.bool());
            if dice.bool() { settings.mass(1.0) } else { settings }
        };
        let thrown = moving(dice)
            .pose(dice.pose(target, 0.3))
            .linear_velocity(dice.arrow(SPEED) * 4.0)
            .angular_velocity(dice.arrow(ANGULAR_SPEED));
        let (struck, water) = (moving(dice), Fluid::new(target).surface_normal(dice.direction()));
        trace!("{thrown:?} is thrown at {struck:?} in {water:?}");
        _ = world.create_body(other, &thrown);
        let mut body = world.body_mut(body).expect("it was just made");
        _ = body.reconfigure(&body.shape().clone(), &struck);
        _ = check(body.apply_buoyancy(1.0 / 60.0, &water));
        for _ in 0..2 {
            world.step(1.0 / 60.0).expect("the step is valid");
            check_world(world);
        }
    }
}
