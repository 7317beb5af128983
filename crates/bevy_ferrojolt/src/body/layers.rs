//! What collides with what.

use bevy::prelude::*;

/// Two colliders collide only if each has a layer in the other's mask.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct CollisionLayers {
    /// The bits of the layers that it is in. Default: 1.
    pub layer: u32,
    /// The layers that it collides with. Default: all.
    pub collides_with: u32,
}

impl CollisionLayers {
    /// Collides with nothing.
    pub const NONE: Self = Self::new(0, 0);

    /// From its two masks.
    pub const fn new(layer: u32, collides_with: u32) -> Self {
        Self { layer, collides_with }
    }

    /// From [named layers](crate::physics_layers).
    pub fn of<L: PhysicsLayer>(
        layers: impl IntoIterator<Item = L>,
        collides_with: impl IntoIterator<Item = L>,
    ) -> Self {
        Self::new(L::mask(layers), L::mask(collides_with))
    }
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

/// A name for one of the 32 layers. [`physics_layers!`](crate::physics_layers) implements it.
pub trait PhysicsLayer: Copy {
    /// The mask of this layer alone.
    fn bit(self) -> u32;

    /// The mask of several.
    fn mask(layers: impl IntoIterator<Item = Self>) -> u32 {
        layers.into_iter().fold(0, |mask, layer| mask | layer.bit())
    }
}

/// Declares an enum of up to 32 layers, with the list `ALL`. The first is that of a collider without
/// [`CollisionLayers`].
///
/// ```
/// # use bevy_ferrojolt::prelude::*;
/// physics_layers! {
///     pub enum Layer { Level, Player, Debris }
/// }
///
/// let player = CollisionLayers::of([Layer::Player], Layer::ALL);
/// let debris = CollisionLayers::of([Layer::Debris], [Layer::Level]);
/// let filter = SpatialFilter::default().layers(Layer::mask([Layer::Level, Layer::Player]));
/// assert_eq!((player, debris), (CollisionLayers::new(2, 7), CollisionLayers::new(4, 1)));
/// ```
#[macro_export]
macro_rules! physics_layers {
    ($(#[$outer:meta])* $visibility:vis enum $name:ident { $($(#[$inner:meta])* $layer:ident),+ $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $(#[$outer])*
        $visibility enum $name { $($(#[$inner])* $layer),+ }

        impl $name {
            /// Every layer.
            pub const ALL: [Self; [$(Self::$layer),+].len()] = [$(Self::$layer),+];
        }

        const _: () = assert!($name::ALL.len() <= 32, "there are at most 32 layers");

        impl $crate::PhysicsLayer for $name {
            fn bit(self) -> u32 {
                1 << self as u32
            }
        }
    };
}
