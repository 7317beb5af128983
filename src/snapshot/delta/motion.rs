//! A body's motion, of which much follows from its velocities.

use super::coder::{Coder, cost};
use super::frames::{Frame, Span, Velocities, extent, rest_of_unit, rounded, wide};
use crate::ffi::RawMotion;
use crate::shape::Shape;
use crate::snapshot::v1::outline::mixed;
use glam::DVec3;

const CONTEXT: u32 = 0x4d00;

/// In metres, as in the shim's test for sleep.
const LEAST_REACH: f64 = 0.1;

impl Coder<'_> {
    pub fn motion(
        &mut self,
        base: &RawMotion,
        own: &RawMotion,
        shape: &Shape,
        span: Span,
    ) -> RawMotion {
        let active = self.flag(mixed(CONTEXT, base.active.into()), own.active);
        let context = |field: u32| mixed(CONTEXT + 1 + u32::from(active), field);
        let mut new = RawMotion {
            active,
            linear_velocity: self.floats(context(0), &[base.linear_velocity], own.linear_velocity),
            angular_velocity: self.floats(
                context(1),
                &[base.angular_velocity],
                own.angular_velocity,
            ),
            force: self.floats(context(2), &[base.force], own.force),
            torque: self.floats(context(3), &[base.torque], own.torque),
            sleep_timer: {
                let guesses = [[base.sleep_timer], [base.sleep_timer + span.time()], [0.0]];
                self.floats(context(4), &guesses, [own.sleep_timer])[0]
            },
            effort: self.floats(context(9), &[[base.effort.into()]], [own.effort.into()])[0] as u16,
            center_of_mass: own.center_of_mass,
            rotation: own.rotation,
            sleep_origin: own.sleep_origin,
            sleep_spheres: own.sleep_spheres,
        };
        let ahead = Frame::of(base)
            .advanced(span.mean_velocities([base, &new].map(Velocities::of)), span.time());
        let guesses = [base.center_of_mass, ahead.center.into()];
        new.center_of_mass =
            self.doubles(context(5), base.center_of_mass, &guesses, own.center_of_mass);
        new.rotation =
            self.unit(context(6), &[base.rotation, ahead.rotation.as_quat().into()], own.rotation);
        let guesses = [base.sleep_origin, new.center_of_mass];
        new.sleep_origin = self.doubles(context(7), new.center_of_mass, &guesses, own.sleep_origin);
        new.sleep_spheres = self.sleep_test(context(8), base, &new, extent(shape), span);
        new
    }

    /// A vector of unit length, whose largest part follows from the others.
    pub fn unit<const N: usize>(
        &mut self,
        context: u32,
        guesses: &[[f32; N]],
        own: [f32; N],
    ) -> [f32; N] {
        let way = self.choice(context, guesses.len(), |way| cost(guesses[way], own));
        let (context, mut new) = (mixed(context, way as u32), guesses[way]);
        let size = |at: &usize| if new[*at].is_finite() { new[*at].abs().to_bits() } else { 0 };
        let largest = (0..N).max_by_key(size).unwrap_or(0);
        let others = || (0..N).filter(move |&at| at != largest);
        others().for_each(|at| new[at] = self.float(mixed(context, 0), new[at], own[at]));
        let rest = rest_of_unit(others().map(|at| new[at]));
        let guesses = [[new[largest]], [if new[largest] < 0.0 { -rest } else { rest }]];
        [new[largest]] = self.floats(mixed(context, 1), &guesses, [own[largest]]);
        new
    }

    /// Three points of the body as it was when it last strayed, its speed, and two times.
    fn sleep_test(
        &mut self,
        context: u32,
        base: &RawMotion,
        new: &RawMotion,
        extent: DVec3,
        span: Span,
    ) -> [[f32; 4]; 3] {
        let (frame, own) = (Frame::of(new), new.sleep_spheres);
        let center = |[x, y, z, _]: [f32; 4]| [x, y, z];
        let here = rounded(frame.center - DVec3::from(new.sleep_origin));
        let first =
            self.floats(mixed(context, 0), &[center(base.sleep_spheres[0]), here], center(own[0]));
        let [second, third] = [1, 2].map(|sphere| {
            let out =
                |axis: usize| rounded(wide(first) + frame.rotation * (DVec3::AXES[axis] * extent));
            let guesses = [center(base.sleep_spheres[sphere]), out(sphere - 1), out(sphere)];
            self.floats(mixed(context, sphere as u32), &guesses, center(own[sphere]))
        });

        let spin = wide(new.angular_velocity) * extent.max_element().max(LEAST_REACH);
        let speed = (wide(new.linear_velocity).length_squared() + spin.length_squared()).sqrt();
        let guesses = [[base.sleep_spheres[0][3]], [speed as f32]];
        let [speed] = self.floats(mixed(context, 3), &guesses, [own[0][3]]);
        let [gaining, coasting] = [1, 2].map(|sphere| {
            let before = base.sleep_spheres[sphere][3];
            let guesses =
                [before, before + span.time(), span.step, f32::MIN_POSITIVE].map(|time| [time]);
            self.floats(mixed(context, 3 + sphere as u32), &guesses, [own[sphere][3]])[0]
        });
        [(first, speed), (second, gaining), (third, coasting)].map(|([x, y, z], w)| [x, y, z, w])
    }
}
