//! The slips of a game's code. Each must be refused, and most only at the last thing that is checked.

use super::actions::Action;
use super::game::Role;
use ferrojolt::limits::MAX_POSITION;
use ferrojolt::prelude::{math::*, *};

pub const CALLS: &[Action] = &[
    ("a step back in time", |game| Ok(game.world.step(-1.0 / 60.0).map(drop)?)),
    ("a shift off the map", |game| Ok(game.world.shift_origin(RVec3::X * 3.0 * MAX_POSITION)?)),
    ("gravity of NaN", |game| Ok(game.world.set_gravity(Vec3::NAN)?)),
    ("a batch whose last body is wrong", |game| {
        let (shape, good) =
            (&game.rules.kit.slab, BodySettings::new_dynamic().position(game.center()));
        Ok(game.world.create_bodies([(shape, good), (shape, good.mass(-1.0))]).map(drop)?)
    }),
    ("more bodies than there is room for", |game| {
        let body = (&game.rules.kit.slab, BodySettings::new_dynamic());
        Ok(game.world.create_bodies(vec![body; game.rules.max_bodies as usize]).map(drop)?)
    }),
    ("removing a body twice", |game| {
        let id = game.any_body();
        Ok(game.world.remove_bodies(&[id, id])?)
    }),
    ("a teleport without a rotation", |game| {
        let (id, place) = (game.any_body(), game.spot(1.0));
        Ok(game.world.body_mut(id)?.set_pose((place, Quat::from_array([0.0; 4])))?)
    }),
    ("an infinite spin", |game| {
        let id = game.any_body();
        Ok(game.world.body_mut(id)?.set_velocities(Vec3::X, Vec3::INFINITY)?)
    }),
    ("a joint from a body to itself", |game| {
        let (id, joint) = (game.any_body(), JointSettings::point(game.center()));
        Ok(game.world.create_joint(id, id, &joint).map(drop)?)
    }),
    ("a dynamic character", |game| {
        let id = game.one_of(game.all(Role::Character));
        Ok(game.world.body_mut(id)?.set_motion_type(MotionType::Dynamic)?)
    }),
    ("a walk back in time", |game| {
        let id = game.one_of(game.all(Role::Character));
        Ok(game.world.character_mut(id)?.update(-1.0 / 60.0, Vec3::X).map(drop)?)
    }),
    ("a gear that the vehicle lacks", |game| {
        let id = game.one_of(game.all(Role::Vehicle));
        Ok(game.world.vehicle_mut(id)?.set_gear(40, 1.0)?)
    }),
    ("a ragdoll whose last bone is wrong", |game| {
        let bone =
            |mass| Bone::new("bone", &game.rules.kit.slab, BodySettings::new_dynamic().mass(mass));
        let bones = vec![bone(1.0), bone(-1.0).parent(0, JointSettings::point(RVec3::ZERO))];
        Ok(game.world.create_ragdoll(&RagdollSettings::new(bones), game.center()).map(drop)?)
    }),
    ("a vertex that the soft body lacks", |game| {
        let id = game.world.soft_body_ids().next().unwrap_or(SoftBodyId::from_bits(0));
        Ok(game.world.soft_body_mut(id)?.set_velocities(&[(1, Vec3::Y), (9999, Vec3::Y)])?)
    }),
];
