//! Declares a borrowed view of something in a world.

/// The struct, an alias to read through and one to change through, and `Debug`. The type needs `id()`.
macro_rules! view {
    ($(#[$doc:meta])* $view:ident, $reader:ident from $get:ident, $writer:ident from $get_mut:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $view<W> {
            pub(crate) world: W,
            pub(crate) slot: u32,
        }

        #[doc = concat!("To read, from [`PhysicsWorld::", stringify!($get), "`].")]
        pub type $reader<'w> = $view<&'w PhysicsWorld>;
        #[doc = concat!("To read and change, from [`PhysicsWorld::", stringify!($get_mut), "`].")]
        pub type $writer<'w> = $view<&'w mut PhysicsWorld>;

        impl<W: std::ops::Deref<Target = PhysicsWorld>> $view<W> {
            #[allow(dead_code, reason = "a joint lends nothing")]
            fn reader(&self) -> $reader<'_> {
                $view { world: &self.world, slot: self.slot }
            }
        }

        impl<W: std::ops::Deref<Target = PhysicsWorld>> std::fmt::Debug for $view<W> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($reader)).field(&self.id()).finish()
            }
        }
    };
}
pub(crate) use view;

/// Getters whose result, when it comes from the alias that reads, lives as long as the world is borrowed.
macro_rules! lend {
    ($reader:ident, $writer:ident: $($(#[$doc:meta])* $name:ident($view:ident) -> $lent:ty $body:block)*) => {
        impl<'w> $reader<'w> {$(
            $(#[$doc])*
            pub fn $name(&self) -> $lent {
                let $view = *self;
                $body
            }
        )*}

        impl $writer<'_> {$(
            $(#[$doc])*
            pub fn $name<'w>(&'w self) -> $lent {
                self.reader().$name()
            }
        )*}
    };
}
pub(crate) use lend;
