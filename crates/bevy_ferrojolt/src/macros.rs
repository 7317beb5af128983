//! Declares components of the usual forms.

macro_rules! values {
    ($($(#[$doc:meta])* $name:ident($kind:ty) = $default:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
        #[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
        #[reflect(Component, Default, Debug, PartialEq)]
        pub struct $name(pub $kind);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }
    )*};
}
pub(crate) use values;

macro_rules! markers {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        #[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
        #[reflect(Component, Default, Debug, PartialEq)]
        $(#[$doc])*
        pub struct $name;
    )*};
}
pub(crate) use markers;

macro_rules! builders {
    ($($name:ident: $kind:ty),* $(,)?) => {$(
        #[doc = concat!("The same with this [`", stringify!($name), "`](field@Self::", stringify!($name), ").")]
        #[must_use]
        pub fn $name(mut self, $name: $kind) -> Self {
            self.$name = $name;
            self
        }
    )*};
}
pub(crate) use builders;
