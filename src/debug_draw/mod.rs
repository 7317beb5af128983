//! Shows what the physics sees, through any renderer.

mod attachments;

use crate::body::{Body, BodyView};
use crate::check::Check;
use crate::desc::body::MotionType;
use crate::desc::builders;
use crate::error::QueryError;
use crate::geometry::bounds::Bounds;
use crate::math::{Aabb, RVec3, Vec3, narrow, widen};
use crate::shape::Shape;
use crate::world::PhysicsWorld;
use glam::{DAffine3, DVec3};

/// The length of a contact's normal as drawn, in metres.
const NORMAL_LENGTH: f64 = 0.2;

/// The most triangles of shapes in one drawing. A small file can repeat a mesh a million times.
const MAX_TRIANGLES: u64 = 1 << 25;
/// What it costs to look at a part of a shape, in triangles.
const TRIANGLES_PER_PART: u64 = 2;

/// What a line or triangle shows. A shape is drawn as the state of its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugItem {
    /// The shape of a static body.
    Static,
    /// The shape of a kinematic body that is awake.
    Kinematic,
    /// The shape of a dynamic body that is awake.
    Dynamic,
    /// The shape of a body that is asleep.
    Asleep,
    /// The shape of a sensor, or a sensor part.
    Sensor,
    /// An edge of a body's bounds.
    Bounds,
    /// From a contact point along its normal.
    Contact,
    /// From a centre of mass to where it will be in a second.
    LinearVelocity,
    /// From a centre of mass along the axis of spin, a metre for each rad/s.
    AngularVelocity,
    /// From each body of a joint to its anchor, along its axis, and along a rope or path.
    Joint,
    /// The rim and suspension of a vehicle's wheel.
    Wheel,
    /// A triangle of a soft body that is awake.
    SoftBody,
    /// The shape of a character, and a line along the normal of its ground.
    Character,
}

impl DebugItem {
    /// A colour that tells it from the others, in sRGB.
    pub const fn color(self) -> [u8; 3] {
        match self {
            Self::Static => [150, 150, 150],
            Self::Kinematic => [60, 200, 120],
            Self::Dynamic => [250, 170, 50],
            Self::Asleep => [80, 110, 200],
            Self::Sensor => [200, 90, 220],
            Self::Bounds => [240, 240, 240],
            Self::Contact => [240, 50, 50],
            Self::LinearVelocity => [250, 240, 70],
            Self::AngularVelocity => [70, 220, 240],
            Self::Joint => [255, 120, 170],
            Self::Wheel => [170, 230, 60],
            Self::SoftBody => [230, 200, 160],
            Self::Character => [40, 160, 160],
        }
    }
}

/// Takes the lines and triangles of [`PhysicsWorld::debug_draw`]. A closure that takes lines will do.
pub trait DebugRenderer {
    /// Draws a line.
    fn line(&mut self, from: RVec3, to: RVec3, item: DebugItem);

    /// Draws a triangle of a shape, counter-clockwise from outside. By default, as its three edges.
    fn triangle(&mut self, [a, b, c]: [RVec3; 3], item: DebugItem) {
        [(a, b), (b, c), (c, a)].into_iter().for_each(|(from, to)| self.line(from, to, item));
    }
}

impl<F: FnMut(RVec3, RVec3, DebugItem)> DebugRenderer for F {
    fn line(&mut self, from: RVec3, to: RVec3, item: DebugItem) {
        self(from, to, item);
    }
}

/// What [`PhysicsWorld::debug_draw`] draws. By default, all shapes and nothing else.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugDrawSettings {
    /// See [`region`](Self::region()).
    pub region: Option<Aabb>,
    /// See [`shapes`](Self::shapes()).
    pub shapes: bool,
    /// See [`bounds`](Self::bounds()).
    pub bounds: bool,
    /// See [`contacts`](Self::contacts()).
    pub contacts: bool,
    /// See [`velocities`](Self::velocities()).
    pub velocities: bool,
    /// See [`joints`](Self::joints()).
    pub joints: bool,
}

impl Default for DebugDrawSettings {
    fn default() -> Self {
        Self {
            region: None,
            shapes: true,
            bounds: false,
            contacts: false,
            velocities: false,
            joints: false,
        }
    }
}

impl DebugDrawSettings {
    builders! {
        /// Draws only what touches this box, which keeps a large level quick to draw.
        region: Aabb,
        /// Whether to draw shapes, each as the state of its body, and wheels and soft bodies.
        shapes: bool,
        /// Whether to draw the bounds of bodies.
        bounds: bool,
        /// Whether to draw the contacts that the last step solved.
        contacts: bool,
        /// Whether to draw the velocities of awake bodies.
        velocities: bool,
        /// Whether to draw enabled joints, those of ragdolls included.
        joints: bool,
    }
}

impl PhysicsWorld {
    /// Draws the enabled bodies. Nothing is kept for this, so it costs nothing until it is called.
    ///
    /// # Errors
    /// [`QueryError::TooMuchWork`], perhaps halfway, if the shapes to draw have over 2²⁵ triangles.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// world.create_body(&Shape::new_box(Vec3::ONE)?, &BodySettings::new_static())?;
    /// let mut lines = Vec::new();
    /// let mut renderer = |from, to, item: DebugItem| lines.push((from, to, item.color()));
    /// world.debug_draw(&DebugDrawSettings::default(), &mut renderer)?;
    /// assert_eq!(lines.len(), 12 * 3);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn debug_draw(
        &self,
        settings: &DebugDrawSettings,
        renderer: &mut impl DebugRenderer,
    ) -> Result<(), QueryError> {
        let region = settings.region.map(Check::check).transpose()?.map(widened);
        let mut canvas = Canvas { renderer, region, triangles_left: MAX_TRIANGLES };
        let bodies = self.ledger.slots().map(|slot| BodyView::new(self, slot));
        let shown: Vec<Body> =
            bodies.filter(|body| body.enabled() && canvas.shows(widened(body.bounds()))).collect();
        if settings.shapes {
            let parts = shown.iter().map(|body| u64::from(body.shape().facts().nesting.expanded));
            canvas.spend(TRIANGLES_PER_PART * parts.sum::<u64>())?;
        }
        for body in shown {
            canvas.draw_body(body, self.character(body.id()).is_ok(), settings)?;
        }
        self.draw_attachments(&mut canvas, settings);
        if settings.contacts {
            self.draw_contacts(&mut canvas);
        }
        Ok(())
    }

    fn draw_contacts(&self, canvas: &mut Canvas) {
        let cache = self.raw.save_contacts();
        let manifolds =
            cache.by_pair().flat_map(|pair| pair.manifolds().map(|own| (pair.head.bodies, own)));
        for (bodies, (manifold, points)) in manifolds {
            if bodies.iter().all(|&slot| {
                self.ledger.get(slot).is_some() && !self.ledger.disturbed.contains(slot)
            }) {
                let second = BodyView::new(self, bodies[1]);
                let (rotation, center) =
                    (second.rotation().as_dquat(), widen(second.center_of_mass()));
                for point in points
                    .iter()
                    .map(|point| center + rotation * Vec3::from(point.on_second).as_dvec3())
                {
                    canvas.line(
                        point,
                        rotation * Vec3::from(manifold.normal).as_dvec3() * NORMAL_LENGTH,
                        DebugItem::Contact,
                    );
                }
            }
        }
    }
}

fn widened(bounds: Aabb) -> Bounds {
    Bounds { min: widen(bounds.min), max: widen(bounds.max) }
}

struct Canvas<'a> {
    renderer: &'a mut dyn DebugRenderer,
    region: Option<Bounds>,
    triangles_left: u64,
}

impl Canvas<'_> {
    fn spend(&mut self, triangles: u64) -> Result<(), QueryError> {
        self.triangles_left =
            self.triangles_left.checked_sub(triangles).ok_or(QueryError::TooMuchWork)?;
        Ok(())
    }

    fn shows(&self, bounds: Bounds) -> bool {
        self.region.is_none_or(|region| region.overlaps(bounds))
    }

    fn line(&mut self, from: DVec3, path: DVec3, item: DebugItem) {
        if self.shows(Bounds::of([from, from + path])) {
            self.renderer.line(narrow(from), narrow(from + path), item);
        }
    }

    fn triangle(&mut self, corners: [DVec3; 3], item: DebugItem) {
        if self.shows(Bounds::of(corners)) {
            self.renderer.triangle(corners.map(narrow), item);
        }
    }

    fn draw_shape(
        &mut self,
        shape: &Shape,
        placed: DAffine3,
        item: DebugItem,
    ) -> Result<(), QueryError> {
        let parts = shape.facts().parts;
        if parts.has_sensors && !parts.only_sensors {
            let scaled = placed * DAffine3::from_scale(shape.scale().as_dvec3());
            return shape.children().try_for_each(|child| {
                let (turn, place) = (child.rotation.as_dquat(), child.position.as_dvec3());
                self.draw_shape(
                    child.shape,
                    scaled * DAffine3::from_rotation_translation(turn, place),
                    item,
                )
            });
        }
        for corners in shape.triangles_in(placed, self.region) {
            self.spend(1)?;
            self.triangle(corners, if parts.only_sensors { DebugItem::Sensor } else { item });
        }
        Ok(())
    }

    fn draw_body(
        &mut self,
        body: Body,
        is_character: bool,
        settings: &DebugDrawSettings,
    ) -> Result<(), QueryError> {
        if settings.shapes {
            let placed = DAffine3::from_rotation_translation(
                body.rotation().as_dquat(),
                widen(body.position()),
            );
            let item = if is_character { DebugItem::Character } else { state_of(body) };
            self.draw_shape(body.shape(), placed, item)?;
        }
        if settings.bounds {
            let bounds = widened(body.bounds());
            for axis in 0..3 {
                let [along, u, v] =
                    [0, 1, 2].map(|next| DVec3::AXES[(axis + next) % 3] * bounds.size());
                for start in [DVec3::ZERO, u, v, u + v] {
                    self.line(bounds.min + start, along, DebugItem::Bounds);
                }
            }
        }
        if settings.velocities && body.is_active() {
            let center = widen(body.center_of_mass());
            self.line(center, body.linear_velocity().as_dvec3(), DebugItem::LinearVelocity);
            self.line(center, body.angular_velocity().as_dvec3(), DebugItem::AngularVelocity);
        }
        Ok(())
    }
}

fn state_of(body: Body) -> DebugItem {
    match body.motion_type() {
        _ if body.sensor() => DebugItem::Sensor,
        MotionType::Static => DebugItem::Static,
        _ if !body.is_active() => DebugItem::Asleep,
        MotionType::Kinematic => DebugItem::Kinematic,
        MotionType::Dynamic => DebugItem::Dynamic,
    }
}
