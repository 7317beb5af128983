//! Declares settings once: their fields, defaults, builders and rules.

use crate::check::{self, Check, Rule, Verdict};
use glam::Vec3;

/// Declares by-value builder methods that each set the field of their name.
macro_rules! builders {
    ($($(#[$doc:meta])* $field:ident: $kind:ty),* $(,)?) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $field(mut self, $field: $kind) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
pub(crate) use builders;

/// Declares a struct whose fields can be read, and set by builders. After `=>` comes a field's rule:
/// anything with a `check` method like that of [`Rule`].
macro_rules! settings {
    (
        $(#[$outer:meta])* $name:ident;
        $($(#[$doc:meta])* $field:ident: $kind:ty = $default:expr $(=> $rule:expr)?,)*
    ) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $kind,)*
        }

        #[cfg(feature = "serde")]
        $crate::serial::as_fields!($name or Default::default(), $crate::serial::by_its_rules; $($field: $kind),*);

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl $name {
            $crate::desc::builders!($($(#[$doc])* $field: $kind),*);

            #[allow(dead_code, unused_mut, reason = "some have no field with a rule")]
            fn check_fields(mut self) -> $crate::check::Verdict<Self> {
                $($(self.$field = $rule.check(stringify!($field), self.$field)?;)?)*
                Ok(self)
            }
        }
    };
}
pub(crate) use settings;

/// A rule for each component.
pub(super) struct Each(pub Rule<f32>);

impl Each {
    pub fn check(&self, field: &str, vector: Vec3) -> Verdict<Vec3> {
        self.0.check_each(field, vector).map(|()| vector)
    }
}

pub(super) struct Unit;

impl Unit {
    pub fn check(&self, field: &str, vector: Vec3) -> Verdict<Vec3> {
        check::unit_vector(field, vector)
    }
}

/// A value with rules of its own.
pub(super) struct Nested;

impl Nested {
    pub fn check<T: Check>(&self, field: impl std::fmt::Display, value: T) -> Verdict<T> {
        value.check().map_err(|error| error.within(field))
    }

    pub fn check_all<T: Check + Copy>(&self, field: &str, values: &mut [T]) -> Verdict {
        for (number, value) in values.iter_mut().enumerate() {
            *value = self.check(format_args!("{field}[{number}]"), *value)?;
        }
        Ok(())
    }
}
