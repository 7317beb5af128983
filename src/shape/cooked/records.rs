//! The stored forms of the structs inside a shape's record.
//!
//! These are frozen. Each conversion names every field of the live struct, so a new one there does
//! not compile here, and takes a new kind of record.

use crate::geometry::{height_field, hull, primitive};
use crate::stored::Plain;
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
