//! Rays and shapes that are cast after each step.

use crate::collider::Collider;
use crate::frame::{Frame, Frames};
use crate::macros::builders;
use crate::physics::Physics;
use crate::query::{SpatialFilter, SpatialHit, SpatialQuery};
use crate::registry::Register;
use crate::schedule::{AddStage, Stage};
use bevy::ecs::entity::{EntityHashMap, EntityHashSet, MapEntities};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use ferrojolt::Shape;
use std::error::Error;

/// Declares a caster: its own fields, and those that all have.
macro_rules! caster {
    ($(#[$doc:meta])* $name:ident -> $hits:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Component, Reflect, Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
        #[reflect(Component, Default, Debug, PartialEq)]
        #[require(Transform, $hits)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $kind,)*
            /// Where it starts, as a point of its entity.
            pub origin: Vec3,
            /// Along its entity's axes. Default: -Z, which is forward.
            pub direction: Dir3,
            /// In metres. Default: as far as a cast reaches.
            pub max_distance: f32,
            /// How many colliders to list at most. Default: 1.
            pub max_hits: u32,
            /// It finds only colliders whose layer has one of these bits. Default: all.
            pub layers: u32,
            /// Whether it finds sensors. Default: `false`.
            pub include_sensors: bool,
            /// Whether it passes through the body that its entity is, or is below. Default: `true`.
            pub ignore_self: bool,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($field: $default,)*
                    origin: Vec3::ZERO,
                    direction: Dir3::NEG_Z,
                    max_distance: f32::MAX,
                    max_hits: 1,
                    layers: u32::MAX,
                    include_sensors: false,
                    ignore_self: true,
                }
            }
        }

        impl $name {
            builders! {
                $($field: $kind,)* origin: Vec3, direction: Dir3, max_distance: f32, max_hits: u32, layers: u32,
                include_sensors: bool, ignore_self: bool,
            }

            fn filter<'a>(&self, body: &'a Option<Entity>) -> SpatialFilter<'a> {
                let filter = SpatialFilter::default().layers(self.layers).include_sensors(self.include_sensors);
                filter.exclude(if self.ignore_self { body.as_slice() } else { &[] })
            }
        }

        #[doc = concat!("What a [`", stringify!($name), "`] found: each collider once, nearest first.")]
        #[derive(Component, Reflect, MapEntities, Clone, Debug, Default, PartialEq, Deref)]
        #[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
        #[reflect(Component, Default, Debug, PartialEq)]
        pub struct $hits(#[entities] Vec<CastHit>);
    };
}

caster! {
    /// Casts a ray from its entity after each step, into [`RayHits`].
    RayCaster -> RayHits {}
}

caster! {
    /// Casts a shape from its entity after each step, into [`ShapeHits`].
    ShapeCaster -> ShapeHits {
        /// It turns with the entity, and is not scaled. It must not come from an asset.
        shape: Collider = Collider::sphere(0.5),
    }
}

impl RayCaster {
    /// From a point of its entity, in a direction along that one's axes.
    pub fn new(origin: Vec3, direction: Dir3) -> Self {
        Self { origin, direction, ..default() }
    }
}

impl ShapeCaster {
    /// From a point of its entity, in a direction along that one's axes.
    pub fn new(shape: Collider, origin: Vec3, direction: Dir3) -> Self {
        Self { shape, origin, direction, ..default() }
    }
}

/// One of [`RayHits`] or [`ShapeHits`].
#[derive(Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// The collider.
    #[entities]
    pub entity: Entity,
    /// The body that it is part of, which may be the same entity.
    #[entities]
    pub body: Entity,
    /// On the collider's surface.
    pub point: Vec3,
    /// Of unit length, out of the collider.
    pub normal: Vec3,
    /// How far the cast travelled, in metres.
    pub distance: f32,
}

pub(crate) fn plugin(app: &mut App) {
    app.component::<RayCaster>()
        .component::<RayHits>()
        .component::<ShapeCaster>()
        .component::<ShapeHits>()
        .add_stage(Stage::Cast, (cast_rays.pipe(report), cast_shapes.pipe(report)).chain());
}

type Refusals = Vec<(Entity, Box<dyn Error + Send + Sync>)>;
type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

#[derive(SystemParam)]
struct Casting<'w, 's> {
    query: SpatialQuery<'w>,
    frames: Frames<'w, 's>,
}

impl Casting<'_, '_> {
    /// Where a cast starts, where it goes, and the body that it belongs to.
    fn aim(
        &self,
        entity: Entity,
        origin: Vec3,
        direction: Dir3,
    ) -> Result<(Isometry3d, Dir3, Option<Entity>)> {
        let frame = Frame::in_query(entity, &self.frames).ok_or("it has too many ancestors")?;
        let parent = |&at: &Entity| self.frames.get(at).ok()?.1.map(ChildOf::parent);
        let is_solid = |&at: &Entity| {
            self.query.physics().directory.link(at).is_some_and(|link| link.carrier.is_none())
        };
        let start = Isometry3d::new(frame.affine.transform_point3(origin), frame.rotation);
        Ok((
            start,
            Dir3::new(frame.rotation * *direction)?,
            std::iter::successors(Some(entity), parent).find(is_solid),
        ))
    }
}

fn nearest(
    entity: Entity,
    hits: Result<Vec<SpatialHit>>,
    most: u32,
    refusals: &mut Refusals,
) -> Vec<CastHit> {
    let hits = hits.map_err(|cause| refusals.push((entity, cause))).unwrap_or_default();
    let mut listed = EntityHashSet::new();
    let firsts = hits.into_iter().filter(|hit| listed.insert(hit.entity)).take(most as usize);
    firsts
        .map(|SpatialHit { entity, body, point, normal, distance, .. }| CastHit {
            entity,
            body,
            point,
            normal,
            distance,
        })
        .collect()
}

fn cast_rays(casting: Casting, mut casters: Query<(Entity, &RayCaster, &mut RayHits)>) -> Refusals {
    let mut refusals = Vec::new();
    for (entity, own, mut hits) in &mut casters {
        let found =
            casting.aim(entity, own.origin, own.direction).and_then(|(start, direction, body)| {
                let (start, filter) = (start.translation.into(), own.filter(&body));
                Ok(match own.max_hits {
                    0 | 1 => Vec::from_iter(casting.query.cast_ray(
                        start,
                        direction,
                        own.max_distance,
                        &filter,
                    )?),
                    _ => casting.query.cast_ray_all(start, direction, own.max_distance, &filter)?,
                })
            });
        hits.set_if_neq(RayHits(nearest(entity, found, own.max_hits, &mut refusals)));
    }
    refusals
}

fn cast_shapes(
    casting: Casting,
    mut casters: Query<(Entity, &ShapeCaster, &mut ShapeHits)>,
    mut shapes: Local<EntityHashMap<(Collider, Shape)>>,
) -> Refusals {
    let mut refusals = Vec::new();
    shapes.retain(|&entity, (source, _)| {
        casters.get(entity).is_ok_and(|(_, own, _)| own.shape == *source)
    });
    for (entity, own, mut hits) in &mut casters {
        let found =
            casting.aim(entity, own.origin, own.direction).and_then(|(start, direction, body)| {
                if !shapes.contains_key(&entity) {
                    let shape = own
                        .shape
                        .shape()
                        .ok_or("the shape of a ShapeCaster must not come from an asset")??;
                    shapes.insert(entity, (own.shape.clone(), shape));
                }
                let (shape, filter) = (&shapes[&entity].1, own.filter(&body));
                Ok(match own.max_hits {
                    0 | 1 => Vec::from_iter(casting.query.cast_shape(
                        shape,
                        start,
                        direction,
                        own.max_distance,
                        &filter,
                    )?),
                    _ => casting.query.cast_shape_all(
                        shape,
                        start,
                        direction,
                        own.max_distance,
                        &filter,
                    )?,
                })
            });
        hits.set_if_neq(ShapeHits(nearest(entity, found, own.max_hits, &mut refusals)));
    }
    refusals
}

fn report(In(refusals): In<Refusals>, mut physics: ResMut<Physics>) {
    refusals.into_iter().for_each(|(entity, cause)| physics.report(entity, cause));
}
