//! Integers, which glTF also lets a file write as `8.0` or `1e3`.

use serde::de::{Error, Unexpected};
use serde::{Deserialize, Deserializer};
use serde_json::Number;
use std::collections::BTreeMap;

/// An integer, or a collection of them.
pub(crate) trait Whole: Sized {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error>;
}

#[derive(Deserialize)]
#[serde(bound = "T: Whole")]
struct Item<T>(#[serde(deserialize_with = "Whole::read")] T);

macro_rules! integers {
    ($($kind:ty),*) => {$(
        impl Whole for $kind {
            fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let number = Number::deserialize(from)?;
                let decimal = number.as_f64().filter(|it| it.fract() == 0.0).map(|it| it as i128);
                let whole = number.as_i128().or(decimal).and_then(|it| it.try_into().ok());
                whole.ok_or_else(|| {
                    Error::invalid_value(Unexpected::Other(&number.to_string()), &"a count or an index")
                })
            }
        }
    )*};
}

integers!(usize, u32, i64);

impl<T: Whole> Whole for Option<T> {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Option::<Item<T>>::deserialize(from)?.map(|item| item.0))
    }
}

impl<T: Whole> Whole for Vec<T> {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Vec::<Item<T>>::deserialize(from)?.into_iter().map(|item| item.0).collect())
    }
}

impl<T: Whole> Whole for BTreeMap<String, T> {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let items = BTreeMap::<String, Item<T>>::deserialize(from)?;
        Ok(items.into_iter().map(|(key, item)| (key, item.0)).collect())
    }
}
