//! The feature `serde`. What is read passes the rules that hold when it is used.
//!
//! Each type is read through a private mirror, so that no way to read it skips them.

mod settings;
mod shape;

/// Implements both traits for a struct, as its fields. With a `default`, any field may be left out.
macro_rules! as_fields {
    ($name:ident $(or $default:expr)?, $check:expr; $($(#[$own:meta])* $field:ident: $kind:ty),* $(,)?) => {
        const _: () = {
            type Live = $name;
            $(
                fn fallback() -> Live {
                    $default
                }
            )?
            // Some formats write the name of a struct, so the mirror takes that.
            const _: () = {
                #[derive(serde::Serialize, serde::Deserialize)]
                #[serde(remote = "Live", deny_unknown_fields)]
                $(
                    #[doc = stringify!($default)]
                    #[serde(default = "fallback")]
                )?
                struct $name {
                    $($(#[$own])* $field: $kind,)*
                }

                impl serde::Serialize for Live {
                    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                        $name::serialize(self, out)
                    }
                }

                impl<'de> serde::Deserialize<'de> for Live {
                    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                        let check: fn(&Live) -> $crate::check::Verdict = $check;
                        let live = $name::deserialize(input)?;
                        check(&live).map(|()| live).map_err(serde::de::Error::custom)
                    }
                }
            };
        };
    };
}
pub(crate) use as_fields;

/// Implements both traits by way of another type, which a constructor takes.
macro_rules! by_way_of {
    ($name:ty, $other:ty, $write:expr, $read:expr) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                let write: fn(&Self) -> $other = $write;
                write(self).serialize(out)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let read: fn($other) -> Result<Self, $crate::Error> = $read;
                read(<$other>::deserialize(input)?).map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use by_way_of;

/// Gives [`BodySettings`](crate::BodySettings) one flat list of fields, with these properties in it.
macro_rules! body_settings {
    ($($field:ident: $kind:ty,)*) => {
        const _: () = {
            use $crate::math::{Pose, Vec3};
            type Live = $crate::BodySettings;

            #[derive(serde::Serialize, serde::Deserialize)]
            #[serde(default, deny_unknown_fields)]
            struct BodySettings {
                pose: Pose,
                linear_velocity: Vec3,
                angular_velocity: Vec3,
                asleep: bool,
                user_data: u64,
                $($field: $kind,)*
            }

            fn flat(live: &Live) -> BodySettings {
                let Live { pose, linear_velocity, angular_velocity, asleep, user_data, properties } = *live;
                let Properties { $($field),* } = properties;
                BodySettings { pose, linear_velocity, angular_velocity, asleep, user_data, $($field),* }
            }

            impl Default for BodySettings {
                fn default() -> Self {
                    flat(&Live::new_static())
                }
            }

            $crate::serial::by_way_of!(Live, BodySettings, flat, |read| {
                let BodySettings { pose, linear_velocity, angular_velocity, asleep, user_data, $($field),* } = read;
                let properties = Properties { $($field),* }.check()?;
                let live = Live { pose, linear_velocity, angular_velocity, asleep, user_data, properties };
                live.velocities().check()?;
                Ok(live)
            });
        };
    };
}
pub(crate) use body_settings;

/// For a type with rules of its own. The value stays as it was read.
pub(crate) fn by_its_rules<T: crate::check::Check + Clone>(value: &T) -> crate::check::Verdict {
    value.clone().check().map(drop)
}
