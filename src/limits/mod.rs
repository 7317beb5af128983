//! The range of every value that the API takes.
//!
//! The table in this module is the only place where a limit is written. The constants, the text of
//! each refusal, the table in `docs/limits.md` and a test of each boundary all come from it.
//!
//! A later release may widen a range, and never narrows one.

#[cfg(test)]
mod probes_of_attachments;
#[cfg(test)]
mod tests;

use crate::math::Real;
use std::f32::consts::PI;

macro_rules! limits {
    ($(
        $doc:literal
        $rule:ident: $number:ty = $kind:ident($min:expr, $max:expr) $unit:literal $(as $name:ident)?,
        $probe:expr;
    )*) => {
        $(limits!(@constant $doc $rule $number, $($name)?);)*

        pub(crate) mod rules {
            use super::*;
            use crate::check::Rule;
            $(pub const $rule: Rule<$number> = Rule::$kind($min, $max, $unit);)*
        }

        /// Each probe hands a value to a call that the rule guards.
        #[cfg(test)]
        fn table() -> Vec<tests::Row> {
            use crate::check::Check;
            use probes_of_attachments::*;
            use tests::probes::*;
            vec![$(tests::Row::new($doc, concat!($("`", stringify!($name), "`")?), rules::$rule, $probe)),*]
        }
    };
    (@constant $doc:literal $rule:ident $number:ty,) => {};
    (@constant $doc:literal $rule:ident $number:ty, $name:ident) => {
        #[doc = concat!("The upper limit on this: ", $doc)]
        pub const $name: $number = rules::$rule.max;
    };
}

/// How many shapes a shape may hold, counting a shared one at every use.
pub const MAX_EXPANDED_SUB_SHAPES: u32 = 1 << 20;
/// How many triangles the scaled shapes of one file may need checked one by one.
pub(crate) const MAX_SCANNED_TRIANGLES: u64 = 1 << 30;
/// The sum of [`MAX_EXPANDED_SUB_SHAPES`]' count over all records of one file.
pub(crate) const MAX_FILE_SUB_SHAPES: u64 = 1 << 27;
/// How far from the origin a body may have travelled. At the top speed that takes 15 years.
pub(crate) const MAX_DRIFT: f64 = 1e12;

const REACH: Real = if cfg!(feature = "double-precision") { 1e8 } else { 1e5 };

limits! {
    "A shape's radius, half extent or half height. `f32` still resolves 0.12 mm at the limit."
    SIZE: f32 = above(0.0, 2000.0) "m" as MAX_SHAPE_EXTENT,
    |v| outcome(Shape::new_box(Vec3::new(1.0, v, 1.0)));

    "A cone's radius, a mesh's `max_convex_extent`, and the reach of a proximity query."
    SIZE_OR_ZERO: f32 = from(0.0, SIZE.max) "m",
    |v| outcome(Shape::new_tapered_cylinder(1.0, v, 1.0));

    "A coordinate in a shape's frame, and its bounds as seen from its centre of mass."
    COORDINATE: f32 = from(-SIZE.max, SIZE.max) "m",
    |v| outcome(ball().collide_point(Vec3::X * v));

    "A convex radius. What does not fit the shape is not used."
    CONVEX_RADIUS: f32 = from(0.0, f32::MAX) "m",
    |v| outcome(Shape::new_box_with_convex_radius(Vec3::ONE, v));

    "The magnitude of a scale, and of the product of nested scales."
    SCALE: f32 = from(1e-6, 1e6) "" as MAX_SCALE,
    |v| outcome(Shape::new_scaled(&Shape::new_empty()?, Vec3::new(1.0, v, 1.0)));

    "How deep compounds and decorators nest. Queries and drops recurse that deep."
    DEPTH: u32 = from(0, 64) "levels" as MAX_SHAPE_DEPTH,
    |v| outcome((0..v.min(99)).try_fold(ball(), |inner, _| Shape::new_scaled(&inner, Vec3::ONE)));

    "The points given for a convex hull."
    HULL_POINTS: usize = from(0, 1 << 22) "" as MAX_HULL_POINTS,
    |v| outcome(Shape::new_convex_hull(&vec![Vec3::NAN; v]));

    "The vertices of a mesh."
    MESH_VERTICES: usize = from(1, 1 << 25) "" as MAX_MESH_VERTICES,
    |v| outcome(Shape::new_mesh(&vec![Vec3::NAN; v], &[[0; 3]]));

    "The triangles of a mesh. Jolt's sub-shape ids run out not far above."
    MESH_TRIANGLES: usize = from(1, 1 << 25) "" as MAX_MESH_TRIANGLES,
    |v| outcome(Shape::new_mesh(&[Vec3::NAN], &vec![[0; 3]; v]));

    "The materials of a mesh."
    MESH_MATERIALS: usize = from(0, 32) "" as MAX_MESH_MATERIALS,
    |v| mesh(MeshSettings::default().materials(&materials(v), &[0]));

    "The angle between two triangles above which their edge is active, and a vehicle's `max_tilt`."
    EDGE_ANGLE: f32 = from(0.0, PI) "rad",
    |v| mesh(MeshSettings::default().active_edge_angle(v));

    "The samples along one side of a height field. Jolt counts their bits in 31 bits."
    FIELD_SAMPLES: u32 = from(3, 8192) "" as MAX_HEIGHT_FIELD_SIDE,
    |v| outcome(Shape::new_height_field(v, &[], &HeightFieldSettings::default()));

    "The distance between a height field's samples."
    FIELD_SPACING: f32 = from(1e-3, SIZE.max) "m",
    |v| field(HeightFieldSettings::default().scale(Vec3::new(v, 1.0, 1.0)));

    "A height field's block size."
    FIELD_BLOCK: u32 = from(2, 8) "samples",
    |v| field(HeightFieldSettings::default().block_size(v));

    "A height field's bits per sample."
    FIELD_BITS: u32 = from(1, 16) "bits",
    |v| field(HeightFieldSettings::default().bits_per_sample(v));

    "The materials of a height field."
    FIELD_MATERIALS: usize = from(0, 256) "" as MAX_HEIGHT_FIELD_MATERIALS,
    |v| field(HeightFieldSettings::default().materials(&materials(v), &[0; 64]));

    "The length of a material's name."
    MATERIAL_NAME: usize = from(0, 1024) "bytes",
    |v| outcome(PhysicsMaterial::with_name(0, &"x".repeat(v)));

    "A coordinate in the world. With `double-precision` the limit is 1e8 m."
    POSITION: Real = from(-REACH, REACH) "m" as MAX_POSITION,
    |v| body(|b| b.position(RVec3::X * v));

    "A speed, and the length of a velocity."
    SPEED: f32 = from(0.0, 2000.0) "m/s" as MAX_SPEED,
    |v| body(|b| b.max_linear_speed(v));

    "An angular speed, and the length of an angular velocity."
    ANGULAR_SPEED: f32 = from(0.0, 10_000.0) "rad/s" as MAX_ANGULAR_SPEED,
    |v| body(|b| b.max_angular_speed(v));

    "The mass of a dynamic body, given or derived."
    MASS: f32 = from(1e-6, 1e9) "kg" as MAX_MASS,
    |v| body(|b| b.mass(v));

    "The density of a body or a fluid."
    DENSITY: f32 = from(1e-3, 1e6) "kg/m³" as MAX_DENSITY,
    |v| body(|b| b.density(v));

    "The radius of gyration about each principal axis: the root of inertia over mass."
    GYRATION: f32 = from(1e-5, 1e4) "m",
    |v| body(|b| b.mass(1.0).inertia(Mat3::from_diagonal(Vec3::splat(v * v.abs()))));

    "A friction coefficient, and a coordinate of a vehicle's curve."
    FRICTION: f32 = from(0.0, 1000.0) "" as MAX_FRICTION,
    |v| body(|b| b.friction(v));

    "A hook's factor on an inverse mass, or on a tyre's grip."
    FACTOR: f32 = from(0.0, 1000.0) "",
    |v| outcome(crate::desc::action::ContactChanges { inverse_mass_scales: Some([1.0, v]), ..Default::default() }.check());

    "The pairs of bodies that a world ignores."
    IGNORED_PAIRS: usize = from(0, 1 << 22) "" as MAX_IGNORED_PAIRS,
    |v| outcome(crate::pairs::check_ignored_count(v));

    "A share: restitution, rolling resistance, Baumgarte's factor, a brake, a clutch or a skin weight."
    FRACTION: f32 = from(0.0, 1.0) "",
    |v| body(|b| b.restitution(v));

    "Damping per second, a damping ratio, a drag coefficient, and a motorcycle's lean spring."
    DAMPING: f32 = from(0.0, 1000.0) "" as MAX_DAMPING,
    |v| body(|b| b.linear_damping(v));

    "A body's gravity scale."
    GRAVITY_SCALE: f32 = from(-1000.0, 1000.0) "",
    |v| body(|b| b.gravity_scale(v));

    "A component of a force, torque or impulse. The velocity that results is held to the body's top speed."
    PUSH: f32 = from(-1e15, 1e15) "" as MAX_FORCE,
    |v| changed_body(|b| b.add_impulse(Vec3::X * v));

    "A component of gravity."
    GRAVITY: f32 = from(-1e4, 1e4) "m/s²" as MAX_GRAVITY,
    |v| world(|w| w.gravity(Vec3::Y * v));

    "The length of a step. Zero is allowed too, and does nothing."
    DELTA_TIME: f32 = from(1e-6, 1.0) "s" as MAX_DELTA_TIME,
    |v| outcome(small_world().step(v));

    "The collision steps that one step is split into."
    COLLISION_STEPS: u32 = from(1, 16) "" as MAX_COLLISION_STEPS,
    |v| simulation(|s| s.collision_steps(v));

    "The solver's velocity iterations. Friction needs two."
    VELOCITY_ITERATIONS: u32 = from(2, 255) "",
    |v| simulation(|s| s.velocity_iterations(v));

    "The solver's position iterations, and a joint's own iterations."
    POSITION_ITERATIONS: u32 = from(0, 255) "",
    |v| simulation(|s| s.position_iterations(v));

    "The speculative contact distance, the penetration slop, a character's padding and a soft vertex's radius."
    CONTACT_DISTANCE: f32 = from(0.0, 1.0) "m",
    |v| simulation(|s| s.penetration_slop(v));

    "A wait: before sleep, in a gear shift, or for a ragdoll's blend."
    SLEEP_TIME: f32 = from(0.0, 3600.0) "s",
    |v| simulation(|s| s.time_before_sleep(v));

    "A world's `max_bodies`."
    BODIES: u32 = from(1, 1 << 21) "" as MAX_BODIES,
    |v| capacity(|w| w.max_bodies(v));

    "A world's `max_body_pairs`."
    BODY_PAIRS: u32 = from(1, 1 << 24) "" as MAX_BODY_PAIRS,
    |v| capacity(|w| w.max_body_pairs(v));

    "A world's `max_contact_constraints`."
    CONSTRAINTS: u32 = from(1, 1 << 22) "" as MAX_CONTACT_CONSTRAINTS,
    |v| capacity(|w| w.max_contact_constraints(v));

    "A world's `temp_allocator_size`."
    TEMP_SIZE: u32 = from(0, 1 << 31) "bytes" as MAX_TEMP_ALLOCATOR_SIZE,
    |v| capacity(|w| w.temp_allocator_size(v));

    "A world's `worker_threads`. Jolt splits a step at most 32 ways."
    THREADS: u32 = from(0, 31) "" as MAX_WORKER_THREADS,
    |v| capacity(|w| w.worker_threads(v));

    "A component of the path of a ray or shape cast."
    CAST: f32 = from(-1e6, 1e6) "m" as MAX_CAST_COMPONENT,
    |v| outcome(small_world().cast_ray(&RayCast::new(RVec3::ZERO, Vec3::X * v), &QueryFilter::new()));

    "The joints of a world, and its ragdolls."
    JOINTS: usize = from(0, 1 << 22) "" as MAX_JOINTS,
    |v| outcome(small_world().check_room_for_joints(v));

    "A limit or a motor's target on an angle."
    ANGLE: f32 = from(-PI, PI) "rad",
    |v| hinge(|j| j.limits(v..=PI));

    "The target velocity of a joint's motor, in m/s or rad/s."
    MOTOR_SPEED: f32 = from(-SPEED.max, SPEED.max) "",
    |v| hinge(|j| j.motor(Motor::velocity(v)));

    "A joint's friction, motor force, breaking point or spring damping, and a character's strength."
    STRENGTH: f32 = from(0.0, PUSH.max) "",
    |v| hinge(|j| j.friction(v));

    "A spring's frequency."
    FREQUENCY: f32 = from(1e-2, 1e3) "Hz",
    |v| hinge(|j| j.spring(Spring::frequency(v, 1.0)));

    "A spring's stiffness."
    STIFFNESS: f32 = from(1e-3, 1e12) "N/m",
    |v| hinge(|j| j.spring(Spring::stiffness(v, 1.0)));

    "The magnitude of a joint's ratio, a differential's torque share, and a clutch's strength."
    RATIO: f32 = from(1e-3, 1e3) "",
    |v| joint(JointSettings::pulley([RVec3::ZERO; 2], [RVec3::Y; 2]).ratio(v));

    "The points of a joint's path. A step looks at each."
    PATH_POINTS: usize = from(2, 1024) "" as MAX_PATH_POINTS,
    |v| joint(JointSettings::path(JointPath::through(&vec![Vec3::ZERO; v], false), RVec3::ZERO));

    "The steepest slope that a character stands on, and the most that a motorcycle leans."
    SLOPE: f32 = from(0.02, 1.55) "rad",
    |v| outcome(CharacterSettings::default().max_slope(v).check());

    "The wheels of a vehicle."
    WHEELS: usize = from(1, 32) "" as MAX_WHEELS,
    |v| car(|c| c.wheels = vec![WheelSettings::default(); v]);

    "The forward gears, reverse gears and differentials of a vehicle, and at most as many anti-roll bars."
    VEHICLE_PARTS: usize = from(1, 16) "",
    |v| car(|c| c.gear_ratios = vec![1.0; v]);

    "A wheel's radius and width, and a humanoid's height."
    WHEEL_SIZE: f32 = from(0.01, 100.0) "m",
    |v| car(|c| c.wheels[0].radius = v);

    "The inertia of a wheel, a track or an engine."
    PART_INERTIA: f32 = from(1e-4, 1e6) "kg·m²",
    |v| car(|c| c.engine.inertia = v);

    "A wheel's steering lock."
    STEER_ANGLE: f32 = from(-PI / 2.0, PI / 2.0) "rad",
    |v| car(|c| c.wheels[0].max_steer_angle = v);

    "The torque of an engine or a brake, and an anti-roll bar's stiffness."
    TORQUE: f32 = from(0.0, 1e8) "N·m",
    |v| car(|c| c.engine.max_torque = v);

    "An engine speed."
    RPM: f32 = from(1.0, 1e5) "rpm",
    |v| car(|c| c.engine.min_rpm = v);

    "The ratio of a vehicle's gear, differential or track."
    GEAR_RATIO: f32 = from(1e-2, 100.0) "",
    |v| car(|c| c.gear_ratios[0] = v);

    "A differential's limited slip."
    SLIP_RATIO: f32 = from(1.001, 1e9) "",
    |v| car(|c| c.limited_slip = v);

    "A vehicle's throttle and steering."
    CONTROL: f32 = from(-1.0, 1.0) "",
    |v| outcome(VehicleInput::default().steer(v).check());

    "The bones of a ragdoll, and the joints of a soft body's skin."
    BONES: usize = from(1, 1024) "" as MAX_BONES,
    |v| outcome(small_world().create_ragdoll(&RagdollSettings::new(vec![Bone::new("", &ball(), BodySettings::new_dynamic()); v]), RVec3::ZERO));

    "The soft bodies of a world."
    SOFT_BODIES: usize = from(0, 1024) "" as MAX_SOFT_BODIES,
    cloths;

    "The vertices of a soft body."
    SOFT_VERTICES: usize = from(3, 1 << 16) "" as MAX_SOFT_BODY_VERTICES,
    |v| outcome(SoftBodyMesh::new(&vec![Vec3::NAN; v], &[[0; 3]]));

    "The triangles of a soft body, and at most as many tetrahedra."
    SOFT_ELEMENTS: usize = from(1, 1 << 17) "",
    |v| outcome(SoftBodyMesh::new(&[Vec3::NAN; 3], &vec![[0; 3]; v]));

    "A soft body's sub-steps."
    SOFT_ITERATIONS: u32 = from(1, 255) "",
    |v| cloth(SoftBodySettings::default().iterations(v));

    "A soft body's compliance."
    COMPLIANCE: f32 = from(0.0, 1e3) "",
    |v| cloth(SoftBodySettings::default().stretch_compliance(v));

    "The pressure in a soft body."
    PRESSURE: f32 = from(0.0, 1e7) "Pa",
    |v| cloth(SoftBodySettings::default().pressure(v));
}
