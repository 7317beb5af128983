//! Declares a borrowed view of something in a world.

/// The struct, an alias to read through and one to change through, and `Debug`. The type needs `id()`.
macro_rules! handle {
    ($(#[$doc:meta])* $handle:ident, $reader:ident from $get:ident, $writer:ident from $get_mut:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $handle<W> {
            world: W,
            slot: u32,
        }

        #[doc = concat!("To read, from [`PhysicsWorld::", stringify!($get), "`].")]
        pub type $reader<'w> = $handle<&'w PhysicsWorld>;
        #[doc = concat!("To read and change, from [`PhysicsWorld::", stringify!($get_mut), "`].")]
        pub type $writer<'w> = $handle<&'w mut PhysicsWorld>;

        impl<W: std::ops::Deref<Target = PhysicsWorld>> std::fmt::Debug for $handle<W> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($reader)).field(&self.id()).finish()
            }
        }
    };
}
pub(crate) use handle;
