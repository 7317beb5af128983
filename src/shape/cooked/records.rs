//! The stored forms of the structs inside a shape's record.
//!
//! These are frozen. Each conversion names every field of the live struct, so a new one there does
//! not compile here, and takes a new kind of record.

use crate::check::{Verdict, require};
use crate::desc::part::{Grip, PartSettings};
use crate::geometry::{height_field, hull, primitive};
use crate::stored::{Plain, Put, Reader};
use glam::Vec3;

macro_rules! frozen {
    ($($name:ident for $live:path { $($field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Clone, Copy)]
        pub(super) struct $name {
            $($field: $kind,)*
        }

        impl Plain for $name {
            const SIZE: usize = 0 $(+ <$kind>::SIZE)*;

            fn read(mut bytes: &[u8]) -> Self {
                let mut next = |size| bytes.split_off(..size).expect("there are SIZE bytes");
                Self { $($field: Plain::read(next(<$kind>::SIZE)),)* }
            }

            fn write(self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }
        }

        impl From<$live> for $name {
            fn from($live { $($field),* }: $live) -> Self {
                Self { $($field),* }
            }
        }

        impl From<$name> for $live {
            fn from($name { $($field),* }: $name) -> Self {
                Self { $($field),* }
            }
        }
    )*};
}

frozen! {
    Taper for primitive::Taper { half_height: f32, top_radius: f32, bottom_radius: f32 }
    Face for hull::Face { normal: Vec3, corner_count: u16 }
    Grid for height_field::Grid {
        offset: Vec3,
        scale: Vec3,
        floor: f32,
        step: f32,
        sample_count: u32,
        block_size: u32,
        bits_per_sample: u32,
        active_edge_angle: f32,
    }
}

fn put_option<T: Plain + Default>(out: &mut Vec<u8>, value: Option<T>) {
    out.put(u8::from(value.is_some())).put(value.unwrap_or_default());
}

fn read_flag(body: &mut Reader, name: &str) -> Verdict<bool> {
    let byte: u8 = body.get(name)?;
    require(byte <= 1, format_args!("the flag of {name}"), byte, "0 or 1").map(|()| byte == 1)
}

fn read_option<T: Plain>(body: &mut Reader, name: &str) -> Verdict<Option<T>> {
    let is_given = read_flag(body, name)?;
    body.get(name).map(|value| is_given.then_some(value))
}

pub(super) fn put_grip(out: &mut Vec<u8>, Grip { friction, restitution }: Grip) {
    put_option(out, friction);
    put_option(out, restitution);
}

pub(super) fn read_grip(body: &mut Reader) -> Verdict<Grip> {
    Ok(Grip {
        friction: read_option(body, "friction")?,
        restitution: read_option(body, "restitution")?,
    })
}

pub(super) fn put_part<'a>(out: &'a mut Vec<u8>, part: &PartSettings) -> &'a mut Vec<u8> {
    put_grip(out, part.grip());
    put_option(out, part.density);
    put_option(out, part.layer);
    put_option(out, part.collides_with);
    out.put([part.sensor, part.report_contacts].map(u8::from)).put(part.user_data)
}

pub(super) fn read_part(body: &mut Reader) -> Verdict<PartSettings> {
    let Grip { friction, restitution } = read_grip(body)?;
    Ok(PartSettings {
        friction,
        restitution,
        density: read_option(body, "density")?,
        layer: read_option(body, "layer")?,
        collides_with: read_option(body, "collides_with")?,
        sensor: read_flag(body, "sensor")?,
        report_contacts: read_flag(body, "report_contacts")?,
        user_data: body.get("user_data")?,
    })
}
