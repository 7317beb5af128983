//! Random values: mostly usual ones, and now and then one at or past a limit.

use crate::ranges::{self, Range};
use ferrojolt::limits::MAX_POSITION;
use ferrojolt::prelude::math::*;
use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::{Deref, DerefMut};

const NEVER_VALID: [f32; 5] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN];
/// Each underflows at another power.
const NEAR_ZERO: [f32; 8] = [0.0, -0.0, 1e-45, f32::MIN_POSITIVE, 1e-30, 1.1e-19, 1e-13, 1e-9];

#[derive(Clone)]
pub struct Dice {
    rng: fastrand::Rng,
    /// The chance that a value is not a usual one.
    pub wildness: f32,
}

impl Deref for Dice {
    type Target = fastrand::Rng;

    fn deref(&self) -> &fastrand::Rng {
        &self.rng
    }
}

impl DerefMut for Dice {
    fn deref_mut(&mut self) -> &mut fastrand::Rng {
        &mut self.rng
    }
}

impl Dice {
    pub fn new(seed: u64, wildness: f32) -> Self {
        Self { rng: fastrand::Rng::with_seed(seed).fork(), wildness }
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.u32(..count) == 0
    }

    pub fn wild(&mut self) -> bool {
        self.f32() < self.wildness
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.usize(..items.len())]
    }

    pub fn any<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        *self.pick(&items)
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.f32()
    }

    pub fn sign(&mut self) -> f32 {
        self.any([1.0, -1.0])
    }

    /// From 2^`low` to 2^`high`, with each magnitude as likely as another.
    pub fn magnitude(&mut self, low: i32, high: i32) -> f32 {
        self.between(1.0, 2.0) * 2f32.powi(self.i32(low..high))
    }

    pub fn number(&mut self, range: Range) -> f32 {
        match self.wild() {
            true => self.extreme(range),
            false => self.between(range.usual[0], range.usual[1]),
        }
    }

    pub fn extreme(&mut self, Range { limits: [min, max], .. }: Range) -> f32 {
        match self.u32(..16) {
            0..3 => min,
            3..6 => max,
            6 => self.any([min.next_down(), max.next_up()]),
            7 => self.any(NEVER_VALID),
            8 | 9 => self.any(NEAR_ZERO),
            10 => max * self.f32(),
            _ => {
                let sign = if min < 0.0 { self.sign() } else { 1.0 };
                (sign * self.magnitude(-24, max.log2().ceil().min(64.0) as i32)).clamp(min, max)
            }
        }
    }

    /// A usual count, or one at or past `limits`.
    pub fn count(&mut self, usual: [u32; 2], [min, max]: [u32; 2]) -> u32 {
        match self.wild() {
            true => self.any([min, max, min, max, min.wrapping_sub(1), max + 1, u32::MAX]),
            false => self.u32(usual[0]..=usual[1]),
        }
    }

    pub fn vector(&mut self, range: Range) -> Vec3 {
        match self.wild() && self.bool() {
            true => Vec3::splat(self.extreme(range)),
            false => Vec3::from_array([(); 3].map(|()| self.number(range))),
        }
    }

    /// For what is limited in length.
    pub fn arrow(&mut self, length: Range) -> Vec3 {
        self.direction() * self.number(length)
    }

    pub fn in_cube(&mut self) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-1.0, 1.0)))
    }

    /// Of unit length, and often along an axis.
    pub fn direction(&mut self) -> Vec3 {
        match self.one_in(3) {
            true => self.any(Vec3::AXES) * self.sign(),
            false => self.in_cube().normalize_or(Vec3::Y),
        }
    }

    /// What a caller might give for a unit vector.
    pub fn normal(&mut self) -> Vec3 {
        self.direction() * self.about_one()
    }

    fn about_one(&mut self) -> f32 {
        match self.wild() {
            true => self.any([0.9901, 1.0099, 1.000_000_2, 0.999_999_8, 1.02, 0.0, f32::NAN]),
            false => 1.0,
        }
    }

    /// Of unit length, and often one that keeps the axes aligned, or nearly so.
    pub fn turn(&mut self) -> Quat {
        match self.u32(..8) {
            0 | 1 => Quat::IDENTITY,
            2 => Quat::from_vec4((self.any(Vec3::AXES).extend(self.sign())) * FRAC_1_SQRT_2),
            3 => Quat::from_vec4(self.direction().extend(0.0)),
            4 => Quat::from_vec4((self.direction() * self.magnitude(-30, -8)).extend(1.0)),
            _ => Quat::from_vec4(self.in_cube().extend(self.between(0.01, 1.0) * self.sign())),
        }
        .normalize()
    }

    /// What a caller might give for a rotation.
    pub fn rotation(&mut self) -> Quat {
        self.turn() * self.about_one()
    }

    /// Within `spread` of `center`, or anywhere.
    pub fn position(&mut self, center: RVec3, spread: f32) -> RVec3 {
        let mut position = center + to_rvec3(self.in_cube() * spread);
        if self.wild() {
            position[self.usize(..3)] = match self.one_in(8) {
                true => MAX_POSITION.next_up(),
                false => MAX_POSITION * Real::from(self.extreme(ranges::signed(1.0, 1.0))),
            };
        }
        position
    }

    pub fn pose(&mut self, center: RVec3, spread: f32) -> Pose {
        Pose::new(self.position(center, spread), self.rotation())
    }
}
