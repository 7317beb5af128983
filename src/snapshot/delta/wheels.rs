//! The wheels of vehicles. Where one touches and how it slips nearly follows from its chassis.
//!
//! The guesses retrace `joltc/vehicle*`. If that changes, they only cost more bits.

use super::coder::Coder;
use super::frames::{Frame, Span, Velocities, longest_axis, rounded, turn_by, wide};
use crate::desc::vehicle::{VehicleKind, VehicleSettings, WheelSettings, WheelTester};
use crate::ffi::RawWheel;
use crate::id::SubShapeId;
use crate::snapshot::Snapshot;
use crate::snapshot::v1::outline::mixed;
use crate::vehicle::SavedVehicle;
use crate::world::saved_bodies::SavedBodies;
use glam::DVec3;

const CONTEXT: u32 = 0x5600;

/// The share of its half width by which a tyre's edges are round.
const TYRE_ROUNDING: f64 = 0.1;
/// Within this sine of the ground, a tread lies flat on it.
const FLAT_TREAD: f64 = 0.02;
/// Slip is a share of the speed, but of no less than this, in m/s.
const MIN_ROLLING_SPEED: f64 = 0.25;

/// A vehicle at the start of the last step, which is when its wheels found the ground.
struct Chassis<'a> {
    settings: &'a VehicleSettings,
    bodies: &'a SavedBodies,
    frame: Frame,
    /// Its centre of mass, in the frame that the wheels are given in.
    center: DVec3,
    /// Those of the base and the new ones, both turned to how it stood then.
    velocities: [Velocities; 2],
    span: Span,
}

impl<'a> Chassis<'a> {
    fn new(vehicle: &'a SavedVehicle, [base, new]: [&'a Snapshot; 2], span: Span) -> Option<Self> {
        let body = new.ledger.bodies.get(vehicle.body)?;
        let before = base.ledger.bodies.get(vehicle.body);
        let frame = Frame::earlier(body.motion.raw(), span.step);
        let velocities = [before.as_ref().unwrap_or(&body), &body].map(|body| {
            let motion = body.motion.raw();
            Velocities::of(motion).turned(frame.rotation * Frame::of(motion).rotation.conjugate())
        });
        let center = body.record.build.shape.center_of_mass().as_dvec3();
        let (settings, bodies) = (&vehicle.settings, &new.ledger.bodies);
        Some(Self { settings, bodies, frame, center, velocities, span })
    }

    /// A corner and the normal of the triangle that a wheel comes `down` on, if it is one.
    fn face(&self, ground: u32, part: u32, down: DVec3) -> Option<[DVec3; 2]> {
        let body = self.bodies.get(ground)?;
        let (shape, frame) =
            (&body.record.build.shape, Frame::earlier(body.motion.raw(), self.span.step));
        // Jolt's corners are floats.
        let [a, b, c] = shape.triangle(SubShapeId::from_bits(part))?.map(|it| wide(rounded(it)));
        let normal = frame.rotation * (b - a).cross(c - a).normalize_or_zero();
        let corner = frame.point(a - shape.center_of_mass().as_dvec3());
        Some([corner, if normal.dot(down) > 0.0 { -normal } else { normal }])
    }

    /// To the right.
    fn axle(&self, wheel: &WheelSettings, steer_angle: f32) -> DVec3 {
        let steering = turn_by(wheel.suspension_direction.as_dvec3() * -f64::from(steer_angle));
        let right = self.settings.forward.as_dvec3().cross(self.settings.up.as_dvec3());
        (self.frame.rotation * (steering * right)).normalize_or_zero()
    }

    /// From a wheel's hub to where it touches ground with this normal.
    fn tread(&self, wheel: &WheelSettings, [down, axle, normal]: [DVec3; 3]) -> DVec3 {
        let [radius, half_width] = [wheel.radius, wheel.width / 2.0].map(f64::from);
        let most_rounding = half_width.min(radius);
        let rounding = match (self.settings.tester, self.settings.kind) {
            (WheelTester::Ray, _) => return down * radius,
            (WheelTester::Sphere, _) => {
                return down * (radius - most_rounding) - normal * most_rounding;
            }
            (WheelTester::Cylinder, VehicleKind::Motorcycle) => most_rounding,
            (WheelTester::Cylinder, _) => TYRE_ROUNDING * most_rounding,
        };
        let lean = axle.dot(normal);
        let to_edge = axle * (rounding - half_width) * (lean / FLAT_TREAD).clamp(-1.0, 1.0);
        let to_rim = (axle * lean - normal).normalize_or_zero() * (radius - rounding);
        to_edge + to_rim - normal * rounding
    }

    /// Along the ground and across it, for a wheel whose rim moves at `rim_speed`.
    fn slips(&self, point: DVec3, [ahead, aside, normal]: [DVec3; 3], rim_speed: f64) -> [f32; 2] {
        let velocities = self.span.velocities_before_last(self.velocities);
        let half_yaw = normal * velocities.angular.dot(normal) * f64::from(self.span.step) / 2.0;
        let velocity = velocities.at(point - self.frame.center) + half_yaw.cross(velocities.linear);
        let (speed, drift) = (velocity.dot(ahead), velocity.dot(aside));
        let rolling = speed.abs().max(MIN_ROLLING_SPEED);
        [(rim_speed - speed).abs() / rolling, libm::atan(drift.abs() / rolling)].map(|it| it as f32)
    }
}

fn wheels_of(vehicle: &SavedVehicle) -> &[RawWheel] {
    vehicle.state.as_ref().map_or(&[], |state| state.wheels())
}

fn bits(wheel: &RawWheel) -> impl PartialEq + use<> {
    let &RawWheel {
        angular_velocity,
        angle,
        steer_angle,
        suspension_length,
        impulses,
        slips,
        ground,
        ground_sub_shape,
        point,
        normal,
        lateral,
    } = wheel;
    (
        [angular_velocity, angle, steer_angle, suspension_length].map(f32::to_bits),
        (impulses.map(f32::to_bits), slips.map(f32::to_bits), [ground, ground_sub_shape]),
        (point.map(f64::to_bits), [normal, lateral].map(|vector| vector.map(f32::to_bits))),
    )
}

impl Coder<'_> {
    /// The wheels of each vehicle of `new`, in which a reader has blank ones.
    pub fn wheels(&mut self, base: &Snapshot, new: &Snapshot, span: Span) -> Vec<Vec<RawWheel>> {
        let (olds, owns) = (&base.attached.vehicles, &new.attached.vehicles);
        let in_base = |own: &SavedVehicle| {
            let place = olds.binary_search_by_key(&own.body, |old| old.body).ok();
            let wheels = place.map_or(&[][..], |place| wheels_of(&olds[place]));
            let or_blank = |number| wheels.get(number).copied().unwrap_or_default();
            Vec::from_iter((0..wheels_of(own).len()).map(or_blank))
        };
        let mut all = Vec::from_iter(owns.iter().map(in_base));
        let changed = self.changed(CONTEXT, owns.len(), |at| {
            all[at].iter().map(bits).ne(wheels_of(&owns[at]).iter().map(bits))
        });
        for at in changed {
            let Some(chassis) = Chassis::new(&owns[at], [base, new], span) else { continue };
            let (given, olds) =
                (chassis.settings.wheels.iter().zip(wheels_of(&owns[at])), all[at].clone());
            for (number, (settings, own)) in given.enumerate() {
                let others = [1, 2].map(|back| number.checked_sub(back).unwrap_or(number));
                let others = others.map(|other| [&olds[other], &all[at][other]]);
                all[at][number] = self.wheel(&chassis, settings, &olds[number], others, own);
            }
        }
        all
    }

    /// `others` are the two wheels before it, as they were and are.
    fn wheel(
        &mut self,
        chassis: &Chassis,
        settings: &WheelSettings,
        base: &RawWheel,
        others: [[&RawWheel; 2]; 2],
        own: &RawWheel,
    ) -> RawWheel {
        let word = |coder: &mut Self, field: u32, part: fn(&RawWheel) -> u32| {
            coder.word(CONTEXT + field, part(base), part(own))
        };
        let ground = word(self, 1, |wheel| wheel.ground);
        let ground_sub_shape = word(self, 2, |wheel| wheel.ground_sub_shape);
        let hangs = ground == u32::MAX;
        let context = |field: u32| mixed(CONTEXT + 3 + u32::from(hangs), field);
        // The wheels of an axle often change alike, and so do those of a side.
        let float =
            |coder: &mut Self, field, part: &dyn Fn(&RawWheel) -> f32, guess: Option<f32>| {
                let [across, along] = others.map(|other| {
                    let [was, is] = other.map(|wheel| f64::from(part(wheel)));
                    (f64::from(part(base)) + (is - was)) as f32
                });
                let guesses = [part(base), across, along, guess.unwrap_or(part(others[0][1]))];
                coder.floats(context(field), &guesses.map(|guess| [guess]), [part(own)])[0]
            };

        let steer_angle = float(self, 0, &|wheel| wheel.steer_angle, None);
        let down = chassis.frame.rotation * settings.suspension_direction.as_dvec3();
        let face = chassis.face(ground, ground_sub_shape, down);
        let level = face.map_or(others[0][1].normal, |[_, normal]| rounded(normal + 0.0));
        let normal = self.unit(context(1), &[base.normal, level], own.normal);
        let (up, axle) = (wide(normal), chassis.axle(settings, steer_angle));
        let ahead = up.cross(axle).normalize_or_zero();
        let aside = rounded(ahead.cross(up).normalize_or_zero() + 0.0);
        let lateral = self.floats(context(2), &[aside, others[0][1].lateral], own.lateral);

        let mount = chassis.frame.point(settings.position.as_dvec3() - chassis.center);
        let highest = mount + chassis.tread(settings, [down, axle, up]);
        let height = (highest - face.map_or(base.point.into(), |[corner, _]| corner)).dot(up);
        let length = if hangs { settings.max_length } else { (height / -down.dot(up)) as f32 };
        let suspension_length = float(self, 3, &|wheel| wheel.suspension_length, Some(length));
        let guess = if hangs { DVec3::ZERO } else { highest + down * f64::from(suspension_length) };
        let point = self.footprint(context(4), chassis, guess, wide(lateral), own.point);

        let [speed_before, speed] = chassis
            .velocities
            .map(|velocities| velocities.at(point - chassis.frame.center).dot(ahead));
        let (span, radius) = (chassis.span, f64::from(settings.radius));
        let rolling = f64::from(base.angular_velocity) + (speed - speed_before) / radius;
        let angular_velocity =
            float(self, 5, &|wheel| wheel.angular_velocity, Some(rolling as f32));
        // A step turns it by the spin that it had before.
        let spins = [base.angular_velocity, angular_velocity].map(f64::from);
        let last_spin = span.before_last(spins);
        let turned = base.angle + ((spins[0] + last_spin) / 2.0) as f32 * span.time();
        let angle = float(self, 6, &|wheel| wheel.angle, Some(turned % std::f32::consts::TAU));

        let slips = chassis.slips(point, [ahead, wide(lateral), up], last_spin * radius);
        RawWheel {
            angular_velocity,
            angle,
            steer_angle,
            suspension_length,
            slips: [0, 1]
                .map(|at| float(self, 7 + at as u32, &|wheel| wheel.slips[at], Some(slips[at]))),
            impulses: [0, 1, 2, 3]
                .map(|at| float(self, 9 + at as u32, &|wheel| wheel.impulses[at], None)),
            ground,
            ground_sub_shape,
            point: point.into(),
            normal,
            lateral,
        }
    }

    /// A tyre touches along a line, so one coordinate tells by how much the guess is off in the others.
    fn footprint(
        &mut self,
        context: u32,
        chassis: &Chassis,
        mut guess: DVec3,
        line: DVec3,
        own: [f64; 3],
    ) -> DVec3 {
        let (lead, anchor) = (longest_axis(line), chassis.frame.center);
        let first = self.double(mixed(context, 3), anchor[lead], guess[lead], own[lead]);
        if line[lead] != 0.0 {
            guess += line * ((first - guess[lead]) / line[lead]);
        }
        DVec3::from([0, 1, 2].map(|axis| match axis == lead {
            true => first,
            false => self.double(mixed(context, axis as u32), anchor[axis], guess[axis], own[axis]),
        }))
    }
}
