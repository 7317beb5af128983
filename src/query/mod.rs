//! Asking what is where: in a world, or on one shape without a world.

mod on_shape;
mod on_soft_bodies;
mod on_world;

pub use on_shape::{ShapeContact, ShapeHit};
pub use on_soft_bodies::SoftHit;

use crate::body::Body;
use crate::check::{Check, Checked, Verdict, require};
use crate::desc::{Direction, Point, Reach, builders};
use crate::error::QueryError;
use crate::ffi::{self, Mode, Probe, RawHit, Target};
use crate::id::{BodyId, SubShapeId};
use crate::math::{Pose, RVec3, Vec3, narrow};
use crate::shape::{Mobility, Shape, Surface};
use crate::world::ledger::Record;
use std::cmp::Ordering;
use std::fmt;

/// A line to look along.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayCast {
    /// Where it starts.
    pub origin: RVec3,
    /// From its start to its end, so its length is how far the ray reaches.
    pub direction: Vec3,
}

impl RayCast {
    /// A ray from `origin` to `origin + direction`.
    pub const fn new(origin: RVec3, direction: Vec3) -> Self {
        Self { origin, direction }
    }

    #[inline]
    pub(crate) fn checked(&self) -> Verdict<ffi::Ray> {
        Ok(ffi::Ray::new(
            Point("origin", self.origin).checked()?,
            Direction(self.direction).checked()?,
        ))
    }

    #[inline]
    pub(crate) fn run(
        &self,
        target: Target,
        filter: &QueryFilter,
        mode: Mode,
        take: impl FnMut(&[RawHit]),
    ) -> Result<(), QueryError> {
        let ray = self.checked()?;
        if filter.margin == 0.0 {
            return target.cast_ray(&ray, mode, take);
        }
        let ball = Probe::new(None, &Pose::from(self.origin).checked()?, filter.checked_margin()?);
        target.cast_shape(&ball.moving(Direction(self.direction).checked()?), mode, take)
    }
}

/// A shape to sweep along a line, without turning.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ShapeCast<'a> {
    /// Any shape that a dynamic body could have.
    pub shape: &'a Shape,
    /// Where it starts.
    pub pose: Pose,
    /// From its start to its end.
    pub direction: Vec3,
}

impl<'a> ShapeCast<'a> {
    /// A sweep of `shape` from `start` along `direction`, as far as that is long.
    pub fn new(shape: &'a Shape, start: impl Into<Pose>, direction: Vec3) -> Self {
        Self { shape, pose: start.into(), direction }
    }

    pub(crate) fn probe(&self, filter: &QueryFilter) -> Verdict<Probe<'a>> {
        Ok(filter.probe(self.shape, self.pose)?.moving(Direction(self.direction).checked()?))
    }
}

/// How far a cast went along `path` or, without one, how far away the hit is.
#[inline]
fn distance(hit: &RawHit, path: Vec3) -> f32 {
    if path == Vec3::ZERO && hit.depth < 0.0 { -hit.depth } else { hit.fraction * path.length() }
}

/// The hit with the nearest point of any surface. Its depth is minus the distance.
fn nearest(target: Target, point: RVec3, max_distance: f32) -> Result<Option<RawHit>, QueryError> {
    Point("point", point).checked()?;
    Reach("max_distance", max_distance).checked()?;
    let pose = Pose::from(point).checked()?;
    // Jolt tests everything within reach, so look nearby first.
    let mut reach = max_distance.min(1.0);
    loop {
        let (probe, mut found) =
            (Probe::new(None, &pose, Reach("max_distance", reach).checked()?), None);
        target.overlap(&probe, Mode::Closest, |hits| found = Some(hits[0]))?;
        if found.is_some() || reach == max_distance {
            return Ok(found);
        }
        reach = max_distance.min(4.0 * reach);
    }
}

/// Jolt cannot collide meshes, height fields and planes with each other.
fn check_probe(shape: &Shape, pose: Pose) -> Verdict<Checked<Pose>> {
    let solid = shape.facts().mobility == Mobility::Dynamic;
    require(
        solid,
        "shape",
        format_args!("{:?}", shape.kind()),
        "free of meshes, height fields and planes",
    )?;
    pose.checked()
}

/// Where a query met a body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub body: BodyId,
    /// The body's [`user_data`](crate::BodySettings::user_data).
    pub user_data: u64,
    /// On the body's surface. For a ray that starts inside the body, and for a point query, that point.
    pub point: RVec3,
    /// Of unit length and out of the body, on the side that the query came from. A point query has +Y.
    pub normal: Vec3,
    /// In metres: how far a cast travelled, or how far away the closest point or a hit within the margin is.
    pub distance: f32,
    /// The share of its path that a cast travelled, from 0 to 1.
    pub fraction: f32,
    /// How deep a shape that overlaps the body, or starts in it, is inside. Moving it by this along
    /// `normal` frees it.
    pub depth: f32,
    /// The part of the body's shape.
    pub sub_shape: SubShapeId,
    /// The material and user data of that part.
    pub surface: Surface,
}

impl Hit {
    /// Of a query that went along `path`.
    #[inline]
    pub(crate) fn new(raw: &RawHit, body: BodyId, record: &Record, path: Vec3) -> Self {
        let sub_shape = SubShapeId::from_bits(raw.sub_shape);
        Self {
            body,
            user_data: record.user_data,
            point: narrow(raw.point),
            normal: raw.normal.into(),
            distance: distance(raw, path),
            fraction: raw.fraction,
            depth: raw.depth.max(0.0),
            sub_shape,
            surface: record.build.shape.surface(sub_shape).unwrap_or_default(),
        }
    }
}

/// Nearest or deepest first. Ties go by id, so the order does not depend on the world's history.
pub(crate) fn hit_order(a: &RawHit, b: &RawHit) -> Ordering {
    let ids = |hit: &RawHit| (hit.body, hit.sub_shape, hit.probe_sub_shape);
    a.fraction.total_cmp(&b.fraction).then(b.depth.total_cmp(&a.depth)).then(ids(a).cmp(&ids(b)))
}

type Predicate<'a> = &'a (dyn Fn(Body<'_>) -> bool + Sync);
type PartPredicate<'a> = &'a (dyn Fn(Body<'_>, SubShapeId) -> bool + Sync);

/// Which bodies a query may find. By default all but sensors, disabled bodies and those in no layer.
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
/// # let player = world.create_body(&Shape::new_sphere(0.5)?, &BodySettings::new_dynamic())?;
/// const ENEMIES: u32 = 1 << 3;
/// let awake = |body: Body| body.is_active();
/// let filter = QueryFilter::new().layers(ENEMIES).exclude_body(player).predicate(&awake);
/// let hit = world.cast_ray(&RayCast::new(RVec3::ZERO, Vec3::X * 100.0), &filter)?;
/// # assert_eq!(hit, None);
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct QueryFilter<'a> {
    /// See [`layers`](Self::layers()).
    pub layers: u32,
    /// See [`include_sensors`](Self::include_sensors()).
    pub include_sensors: bool,
    /// See [`include_layerless`](Self::include_layerless()).
    pub include_layerless: bool,
    /// See [`exclude_body`](Self::exclude_body()).
    pub exclude_body: Option<BodyId>,
    /// See [`exclude_bodies`](Self::exclude_bodies()).
    pub exclude_bodies: &'a [BodyId],
    /// See [`back_faces`](Self::back_faces()).
    pub back_faces: bool,
    /// See [`margin`](Self::margin()).
    pub margin: f32,
    predicate: Option<Predicate<'a>>,
    part_predicate: Option<PartPredicate<'a>>,
}

impl<'a> QueryFilter<'a> {
    /// The default filter.
    pub const fn new() -> Self {
        Self {
            layers: u32::MAX,
            include_sensors: false,
            include_layerless: false,
            exclude_body: None,
            exclude_bodies: &[],
            back_faces: true,
            margin: 0.0,
            predicate: None,
            part_predicate: None,
        }
    }

    builders! {
        /// Finds only bodies and parts whose [`layer`](crate::BodySettings::layer) has one of these bits.
        layers: u32,
        /// Whether to find sensors and sensor parts too.
        include_sensors: bool,
        /// Whether to find bodies whose layer is 0 too, which collide with nothing.
        include_layerless: bool,
        /// Leaves out one body, usually the one that asks. A second call replaces the first.
        exclude_body: BodyId,
        /// Leaves out these bodies as well.
        exclude_bodies: &'a [BodyId],
        /// Whether triangles are also hit from behind. Those of a two-sided mesh always are.
        /// Default: `true`.
        back_faces: bool,
        /// Grows what is cast or overlapped by this many metres all round, so that a ray becomes a ball.
        /// Queries for a point or for bounds do not use it. Default: 0.
        margin: f32,
    }

    /// Finds only bodies that `predicate` accepts. It is asked about those that pass the rest of the
    /// filter and are near. If it panics, the panic resumes once the query has ended.
    #[must_use]
    pub fn predicate(self, predicate: &'a (dyn Fn(Body<'_>) -> bool + Sync)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    /// Finds only the parts and triangles that `predicate` accepts, and looks on behind the others. It is
    /// asked about hits that pass the rest of the filter, and may pass the id to [`Shape::surface`] or
    /// [`Shape::part_at`]. Queries for bounds do not use it.
    #[must_use]
    pub fn part_predicate(
        self,
        predicate: &'a (dyn Fn(Body<'_>, SubShapeId) -> bool + Sync),
    ) -> Self {
        Self { part_predicate: Some(predicate), ..self }
    }

    fn checked_margin(&self) -> Verdict<Checked<Reach>> {
        Reach("margin", self.margin).checked()
    }

    fn probe<'s>(&self, shape: &'s Shape, pose: Pose) -> Verdict<Probe<'s>> {
        Ok(Probe::new(Some(shape.raw()), &check_probe(shape, pose)?, self.checked_margin()?))
    }

    fn looks_at_bodies(&self) -> bool {
        self.exclude_body.is_some() || !self.exclude_bodies.is_empty() || self.predicate.is_some()
    }

    pub(crate) fn excludes(&self, id: BodyId) -> bool {
        self.exclude_body == Some(id) || self.exclude_bodies.contains(&id)
    }

    fn accepts(&self, body: Body) -> bool {
        !self.excludes(body.id()) && self.predicate.is_none_or(|predicate| predicate(body))
    }

    /// The rule that the shim applies in a world.
    pub(crate) fn finds(&self, layer: u32, is_sensor: bool) -> bool {
        let in_layers = if layer == 0 { self.include_layerless } else { layer & self.layers != 0 };
        in_layers && (self.include_sensors || !is_sensor)
    }

    pub(crate) fn check_without_world(&self) -> Verdict {
        self.checked_margin()?;
        let is_plain = self.predicate.is_none() && self.part_predicate.is_none();
        require(is_plain, "the filter's predicate", "set", "left out for a snapshot")
    }
}

impl Default for QueryFilter<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for QueryFilter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("QueryFilter");
        fields
            .field("layers", &self.layers)
            .field("include_sensors", &self.include_sensors)
            .finish_non_exhaustive()
    }
}
