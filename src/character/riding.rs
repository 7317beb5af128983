//! How moving ground takes a character along.

use super::CharacterMut;
use crate::body::{Body, BodyView};
use crate::check::Check;
use crate::desc::body::{MotionType, Velocities};
use crate::desc::character::{Ground, Ride};
use crate::limits;
use crate::math::{RVec3, Vec3, to_rvec3, to_vec3, widen};
use crate::query::{QueryFilter, RayCast};
use crate::world::PhysicsWorld;
use glam::{DQuat, DVec3};

/// A little under the limit, which a rounded length could pass.
pub(super) const TOP_SPEED: f32 = 0.9999 * limits::MAX_SPEED;

/// How far ground that is lighter than the character can snatch it away in a move, in metres.
const LOOSE_REACH: f32 = 0.25;

/// How far above its ground a character without gravity still moves with it, in metres.
const HOVER_HEIGHT: f32 = 20.0;

impl PhysicsWorld {
    /// Lends each character's body its drift for one step, or the cargo that travels with it would run into it.
    pub(crate) fn start_drifting_characters(&mut self) {
        for (&slot, state) in
            self.ledger.characters.iter().filter(|(_, state)| state.drift != Vec3::ZERO)
        {
            let body = BodyView::new(&*self, slot);
            if !body.is_active()
                || [body.linear_velocity(), body.angular_velocity()] != [Vec3::ZERO; 2]
            {
                continue;
            }
            // On a belt or in the air, a wall may hold it back. Falling does not, or it would brake a loose lift.
            let level = state.drift.reject_from(state.settings.up);
            let carrier = state.ground.and_then(|ground| self.body(ground.body).ok());
            let share = match carrier {
                Some(carrier) if carrier.is_active() => 1.0,
                _ => {
                    (state.velocity.dot(level) / level.length_squared().max(1e-12)).clamp(0.0, 1.0)
                }
            };
            let linear = state.drift - level * (1.0 - share);
            let velocities = Velocities { linear, angular: Vec3::ZERO };
            if let (Ok(pose), Ok(velocities)) = (body.pose().checked(), velocities.checked()) {
                self.raw.set_velocities(slot, &velocities);
                self.drifting.push((slot, pose));
            }
        }
    }

    /// Their next moves take them there, by how their ground really moved.
    pub(crate) fn put_back_drifting_characters(&mut self) {
        let Ok(still) = Velocities::default().checked() else { return };
        for (slot, pose) in self.drifting.drain(..) {
            self.raw.set_pose(slot, &pose);
            self.raw.set_velocities(slot, &still);
        }
    }
}

impl CharacterMut<'_> {
    /// The ground that it stands on, if that is still in the world.
    fn carrier(&self) -> Option<(Ground, Body<'_>)> {
        let ground = self.record().ground.filter(|ground| !ground.steep)?;
        Some((ground, self.world.body(ground.body).ok().filter(|body| body.enabled())?))
    }

    /// How far its ground can take it in a move. Ground that was teleported leaves it behind, and so
    /// does a can that is picked up.
    fn reach_of(&self, ground: Body, delta_time: f32) -> f32 {
        let is_loose = ground.motion_type() == MotionType::Dynamic
            && ground.mass_properties().mass < self.settings().mass;
        match is_loose {
            true => LOOSE_REACH + 4.0 * self.record().drift.length() * delta_time,
            false => limits::MAX_SPEED * delta_time,
        }
    }

    /// How the ground has really moved it since its last move, and its turn about up.
    pub(super) fn ride(&self, delta_time: f32) -> Option<(Ride, DQuat)> {
        let (ground, body) = self.carrier()?;
        let (up, position) = (self.settings().up.as_dvec3(), self.position());
        let (way, turn) = carried(body, &ground, position, up);
        let reach = self.reach_of(body, delta_time);
        let follows = |way: Vec3| way.length() <= reach;
        if !follows(way) {
            return None;
        }
        let others = self.world.ledger.characters.iter().filter(|_| body.pose() != ground.pose);
        let riders = others
            .filter_map(|(&slot, other)| {
                let under =
                    other.ground.filter(|under| under.body == ground.body && !under.steep)?;
                let position = BodyView::new(&*self.world, slot).position();
                let waits = slot != self.slot && under.pose != body.pose();
                waits
                    .then(|| (slot, carried(body, &under, position, up).0))
                    .filter(|&(_, way)| follows(way))
            })
            .collect();

        // A surface that turns takes it round an arc, as a turntable does.
        let spin =
            DQuat::from_scaled_axis((body.surface_angular_velocity() * delta_time).as_dvec3());
        let (round, spin) = swung(spin, body.center_of_mass(), ground.point, position, up);
        let belt =
            body.surface_velocity() + (round.as_vec3() / delta_time).clamp_length_max(TOP_SPEED);
        let belt = if belt.is_finite() { belt } else { Vec3::ZERO };
        Some((Ride { ground: Some(ground.body.slot), way, belt, riders }, spin * turn))
    }

    /// The velocity that it has from its ground, and keeps if it leaves that now.
    pub(super) fn drift(&self, delta_time: f32) -> Vec3 {
        let (up, position) = (self.settings().up.as_dvec3(), self.position());
        let carrier = self.carrier().filter(|(ground, body)| {
            carried(*body, ground, position, up).0.length() <= self.reach_of(*body, delta_time)
        });
        carrier.map_or(self.record().drift, |(ground, body)| {
            let moved = body.position() - ground.pose.position;
            let turn = body.rotation() * ground.pose.rotation.conjugate();
            let arm = to_vec3(ground.point - ground.pose.position);
            let point = ground.point + moved + to_rvec3(turn * arm - arm);
            (body.velocity_at(point) + surface_velocity(body, point)).clamp_length_max(TOP_SPEED)
        })
    }

    /// The velocity of what is below it, if it came from ground that moves.
    pub(super) fn drift_above_ground(&self) -> Vec3 {
        let (drift, me) = (self.record().drift, self.body());
        if drift == Vec3::ZERO {
            return Vec3::ZERO;
        }
        let ray = RayCast::new(me.center_of_mass(), -self.settings().up * HOVER_HEIGHT);

        let below =
            self.world.cast_ray(&ray, &QueryFilter::new().exclude_body(me.id())).ok().flatten();
        below.map_or(Vec3::ZERO, |hit| {
            let body = BodyView::new(&*self.world, hit.body.slot);
            (body.velocity_at(hit.point) + surface_velocity(body, hit.point))
                .clamp_length_max(TOP_SPEED)
        })
    }
}

/// How far `body` has taken a character at `position` since it was `ground`, and the turn about `up`.
fn carried(body: Body, ground: &Ground, position: RVec3, up: DVec3) -> (Vec3, DQuat) {
    let (now, before) = (body.pose(), ground.pose);
    if now == before {
        return (Vec3::ZERO, DQuat::IDENTITY);
    }
    let turn = (now.rotation.as_dquat() * before.rotation.as_dquat().conjugate()).normalize();
    let (round, about_up) = swung(turn, before.position, ground.point, position, up);
    ((widen(now.position) - widen(before.position) + round).as_vec3(), about_up)
}

/// How far a turn about `center` moves a character that stands on `point` and stays upright, and its own turn.
fn swung(turn: DQuat, center: RVec3, point: RVec3, position: RVec3, up: DVec3) -> (DVec3, DQuat) {
    let about_up = (up * turn.xyz().dot(up))
        .extend(turn.w)
        .try_normalize()
        .map_or(DQuat::IDENTITY, DQuat::from_vec4);
    let (arm, leg) = (widen(point) - widen(center), widen(position) - widen(point));
    (turn * arm - arm + about_up * leg - leg, about_up)
}

pub(super) fn surface_velocity(body: Body, point: RVec3) -> Vec3 {
    body.surface_velocity()
        + body.surface_angular_velocity().cross(to_vec3(point - body.center_of_mass()))
}
