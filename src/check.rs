//! Rules for values, and the proof that a value has passed them.

use crate::error::InvalidValue;
use glam::{DVec3, Quat, Vec3};
use std::fmt::{self, Display};
use std::ops::Deref;

pub(crate) type Verdict<T = ()> = Result<T, InvalidValue>;

/// A type whose values must pass rules before Jolt may see them.
pub(crate) trait Check: Sized {
    /// Refuses the value, or returns it with its rotations and normals normalised.
    fn check(self) -> Verdict<Self>;

    fn checked(self) -> Verdict<Checked<Self>> {
        self.check().map(Checked)
    }
}

/// A value that has passed [`Check::check`]. There is no other way to make one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Checked<T>(T);

impl<T> Deref for Checked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub(crate) trait Number: Copy + PartialOrd {
    fn show(self) -> String;
}

macro_rules! numbers {
    (whole: $($whole:ty),*; fractional: $($fractional:ty),*) => {
        $(impl Number for $whole {
            fn show(self) -> String {
                self.to_string()
            }
        })*
        $(impl Number for $fractional {
            fn show(self) -> String {
                let short = self == 0.0 || (1e-4..1e7).contains(&self.abs());
                if short { self.to_string() } else { format!("{self:e}") }
            }
        })*
    };
}
numbers!(whole: u32, u64, usize; fractional: f32, f64);

/// The range that a number must lie in. NaN lies in none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule<T> {
    pub min: T,
    pub min_allowed: bool,
    pub max: T,
    pub unit: &'static str,
}

impl<T: Number> Rule<T> {
    pub const fn from(min: T, max: T, unit: &'static str) -> Self {
        Self { min, min_allowed: true, max, unit }
    }

    pub const fn above(min: T, max: T, unit: &'static str) -> Self {
        Self { min, min_allowed: false, max, unit }
    }

    #[inline]
    pub fn allows(&self, value: T) -> bool {
        value <= self.max && (value > self.min || (self.min_allowed && value == self.min))
    }

    #[inline]
    pub fn check(&self, field: impl Display, value: T) -> Verdict<T> {
        if self.allows(value) {
            Ok(value)
        } else {
            Err(InvalidValue::new(field, value.show(), self))
        }
    }

    #[inline]
    pub fn check_each(&self, field: impl Display, vector: impl Into<[T; 3]>) -> Verdict {
        for (axis, value) in ["x", "y", "z"].into_iter().zip(vector.into()) {
            self.check(format_args!("{field}.{axis}"), value)?;
        }
        Ok(())
    }
}

impl Rule<f32> {
    /// Leaves room for rounding, so that a vector which Jolt clamped to the limit passes.
    #[inline]
    pub fn check_length(&self, field: impl Display, vector: Vec3) -> Verdict {
        let squared = vector.as_dvec3().length_squared();
        if squared <= f64::from(self.max) * f64::from(self.max) * (1.0 + 4e-6) {
            return Ok(());
        }
        let rule = format!("finite and at most {} {} long", self.max.show(), self.unit);
        Err(InvalidValue::new(field, show_all(vector.to_array()), rule))
    }
}

impl<T: Number> Display for Rule<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (min, max) = (self.min.show(), self.max.show());
        match self.min_allowed {
            true => write!(f, "from {min} to {max}")?,
            false => write!(f, "above {min} and at most {max}")?,
        }
        if self.unit.is_empty() { Ok(()) } else { write!(f, " {}", self.unit) }
    }
}

pub(crate) fn show_all<T: Number, const N: usize>(values: [T; N]) -> String {
    format!("({})", values.map(T::show).join(", "))
}

/// Refuses unless `holds`.
#[inline]
pub(crate) fn require(
    holds: bool,
    field: impl Display,
    value: impl Display,
    rule: impl Display,
) -> Verdict {
    if holds { Ok(()) } else { Err(InvalidValue::new(field, value, rule)) }
}

/// Refuses an index that does not lie in a list of `count` things called `things`.
#[inline]
pub(crate) fn index(
    field: impl Display,
    index: usize,
    count: usize,
    things: &str,
) -> Verdict<usize> {
    require(index < count, field, index, format_args!("below {count}, the number of {things}"))?;
    Ok(index)
}

pub(crate) fn length(field: &str, length: usize, expected: usize, why: &str) -> Verdict {
    let field = format_args!("{field}.len()");
    require(length == expected, field, length, format_args!("{expected}, {why}"))
}

pub(crate) fn unit_rotation(field: impl Display, rotation: Quat) -> Verdict<Quat> {
    normalised(field, rotation.to_array()).map(Quat::from_array)
}

pub(crate) fn unit_vector(field: impl Display, vector: Vec3) -> Verdict<Vec3> {
    normalised(field, vector.to_array()).map(Vec3::from_array)
}

/// What is of unit length already keeps its bits, so saving and restoring changes nothing.
#[inline]
fn normalised<const N: usize>(field: impl Display, values: [f32; N]) -> Verdict<[f32; N]> {
    let squared: f64 = values.iter().map(|&value| f64::from(value) * f64::from(value)).sum();
    if (squared - 1.0).abs() <= 4e-7 {
        return Ok(values);
    }
    let length = squared.sqrt();
    match (length - 1.0).abs() <= 0.01 + 1e-7 {
        true => Ok(values.map(|value| (f64::from(value) / length) as f32)),
        false => Err(InvalidValue::new(field, show_all(values), "within 1% of unit length")),
    }
}

/// Rounds a derived vector to what Jolt will hold, and checks that.
pub(crate) fn rounded(rule: &Rule<f32>, field: impl Display, vector: DVec3) -> Verdict {
    rule.check_each(field, vector.as_vec3())
}
