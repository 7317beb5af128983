//! What a frozen record is, and the macros that declare one.

use super::outline::{Kind, Outline};
use super::stream::{Input, Output};
use crate::check::Verdict;
use crate::stored::Reader;

/// A value as it lies in a file. Its methods are inlined, so that the sizes in a record are constants.
pub(super) trait Field: Sized {
    /// The names of its own fields, each after a space.
    #[cfg(test)]
    const LAYOUT: &str = "";

    fn read(reader: &mut Reader, name: &str) -> Verdict<Self>;
    fn size(&self) -> usize;
    /// Writes it over the zeros at the start of `room`, and moves past them.
    fn fill(&self, room: &mut &mut [u8]);

    /// Whether it is one number, so that an array of it is a vector with one name.
    const IS_NUMBER: bool = false;

    /// Lists the numbers that it fills.
    fn outline(&self, outline: &mut Outline) {
        (0..self.size()).for_each(|_| outline.cell(Kind::U8));
    }

    /// Making room once is several times as fast as for each number.
    #[inline]
    fn write(&self, bytes: &mut Vec<u8>) {
        let (start, size) = (bytes.len(), self.size());
        bytes.resize(start + size, 0);
        self.fill(&mut &mut bytes[start..][..size]);
    }
}

/// The stored form of `Live`.
pub(super) trait Record<Live>: Field {
    fn freeze(live: &Live, out: &mut Output) -> Self;
    fn thaw(self, input: &mut Input) -> Verdict<Live>;

    #[inline]
    fn store(live: &Live, out: &mut Output) {
        let record = Self::freeze(live, out);
        out.write(&record);
    }

    fn load(input: &mut Input, name: &str) -> Verdict<Live> {
        Self::read(&mut input.reader, name)?.thaw(input)
    }
}

/// Declares a struct that is stored as its fields, in this order.
macro_rules! fields {
    ($(#[$doc:meta])* $visible:vis $name:ident { $($field:ident: $kind:ty),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Default)]
        $visible struct $name {
            $($visible $field: $kind,)*
        }

        impl $crate::snapshot::v1::record::Field for $name {
            #[cfg(test)]
            const LAYOUT: &str = concat!($(" ", stringify!($field)),*);

            fn read(reader: &mut $crate::stored::Reader, _: &str) -> $crate::check::Verdict<Self> {
                use $crate::snapshot::v1::record::Field;
                Ok(Self { $($field: Field::read(reader, stringify!($field))?,)* })
            }

            #[inline(always)]
            fn size(&self) -> usize {
                0 $(+ $crate::snapshot::v1::record::Field::size(&self.$field))*
            }

            #[inline(always)]
            fn fill(&self, room: &mut &mut [u8]) {
                $($crate::snapshot::v1::record::Field::fill(&self.$field, room);)*
            }

            fn outline(&self, outline: &mut $crate::snapshot::v1::outline::Outline) {
                use $crate::snapshot::v1::outline::Step;
                let mut places = 0..;
                $(outline.within(places.next().unwrap_or(0), Step::Name(stringify!($field)), &self.$field);)*
            }
        }
    };
}
pub(super) use fields;

/// Declares the stored form of a struct. Its first list of fields is released and never changes.
///
/// A field that the struct has gained since goes in a second list, with its tag in the file, its
/// stored form, and the value that it has in a file which says nothing:
///
/// ```text
/// record!(Lean for LeanSettings { max_angle: f32, stiffness: f32, damping: f32 } later {
///     "lean.smoothing" => smoothing: f32 = 0.0,
/// });
/// ```
///
/// A field that it has lost keeps its place, as `{ .. } retired { name: bool } { .. }`. That is written
/// as zeros, and means nothing when read.
macro_rules! record {
    (
        $visible:vis $name:ident for $live:path { $($field:ident: $kind:ty),* $(,)? }
        $(retired { $gone:ident: $gone_kind:ty } { $($rest:ident: $rest_kind:ty),* $(,)? })?
        $(later { $($tag:literal => $added:ident: $added_kind:ty = $absent:expr),* $(,)? })?
    ) => {
        $crate::snapshot::v1::record::fields!($visible $name {
            $($field: $kind,)* $($gone: $gone_kind, $($rest: $rest_kind,)*)?
        });

        const _: () = {
            use $crate::snapshot::v1::later::Setting;
            use $crate::snapshot::v1::record::Record;
            use $crate::snapshot::v1::stream::{Input, Output};
            type Live = $live;

            const LATER: &[Setting<Live>] = &[$($(Setting {
                tag: $tag,
                is_absent: |live| live.$added == $absent,
                store: |live, out| <$added_kind>::store(&live.$added, out),
                load: |live, input| <$added_kind>::load(input, $tag).map(|value| live.$added = value),
            }),*)?];

            impl Record<Live> for $name {
                #[inline(always)]
                fn freeze(live: &Live, out: &mut Output) -> Self {
                    let Live { $($field,)* $($($rest,)*)? $($($added: _,)*)? } = live;
                    let record = Self {
                        $($field: Record::freeze($field, out),)*
                        $($gone: Default::default(), $($rest: Record::freeze($rest, out),)*)?
                    };
                    LATER.iter().for_each(|setting| setting.save(live, out));
                    record
                }

                fn thaw(self, input: &mut Input) -> $crate::check::Verdict<Live> {
                    let mut live = Live {
                        $($field: Record::thaw(self.$field, input)?,)*
                        $($($rest: Record::thaw(self.$rest, input)?,)*)?
                        $($($added: $absent,)*)?
                    };
                    LATER.iter().try_for_each(|setting| setting.apply(&mut live, input))?;
                    Ok(live)
                }
            }
        };
    };
}
pub(super) use record;

/// Declares the byte that stands for each variant of an enum. A new variant takes a new code.
macro_rules! codes {
    ($visible:vis $name:ident for $live:path { $($variant:ident = $code:literal),* $(,)? }) => {
        $crate::snapshot::v1::record::fields!($visible $name { code: u8 });

        const _: () = {
            use $crate::snapshot::v1::stream::{Input, Output};
            type Live = $live;

            impl $crate::snapshot::v1::record::Record<Live> for $name {
                fn freeze(live: &Live, _: &mut Output) -> Self {
                    Self { code: match live { $(Live::$variant => $code,)* } }
                }

                fn thaw(self, _: &mut Input) -> $crate::check::Verdict<Live> {
                    match self.code {
                        $($code => Ok(Live::$variant),)*
                        unknown => Err($crate::error::InvalidValue::new(
                            concat!("the code of a ", stringify!($name)),
                            unknown,
                            "one that this release knows",
                        )),
                    }
                }
            }
        };
    };
}
pub(super) use codes;
