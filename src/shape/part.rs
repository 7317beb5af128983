//! Parts: shapes with settings of their own.

use super::{CompoundChild, Definition, Shape, decorated};
use crate::check::{Check, Number, require};
use crate::desc::part::PartSettings;
use crate::error::ShapeError;
use crate::id::SubShapeId;
use glam::Vec3;

/// What the parts in a shape have between them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PartFacts {
    /// The bits that any has as its own.
    pub layer: u32,
    pub collides_with: u32,
    pub has_density: bool,
    pub has_layer: bool,
    pub has_sensors: bool,
    pub only_sensors: bool,
}

impl PartFacts {
    pub(super) fn beside(self, other: Self) -> Self {
        Self {
            layer: self.layer | other.layer,
            collides_with: self.collides_with | other.collides_with,
            has_density: self.has_density || other.has_density,
            has_layer: self.has_layer || other.has_layer,
            has_sensors: self.has_sensors || other.has_sensors,
            only_sensors: self.only_sensors && other.only_sensors,
        }
    }
}

impl Shape {
    /// `shape` with its own friction, restitution, density, layers, sensor flag or events, to be a
    /// child of a compound. Where parts lie within parts, the innermost value holds.
    ///
    /// # Errors
    /// Beside a value out of range: a `density`, if a part within `shape` has one.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// use ferrojolt::PartSettings;
    /// let steel = PartSettings::default().density(Some(7800.0));
    /// let head = Shape::new_part(&Shape::new_box(Vec3::splat(0.05))?, &steel)?;
    /// let handle = Shape::new_box(Vec3::new(0.2, 0.02, 0.02))?;
    /// let hammer = Shape::new_compound(&[
    ///     CompoundChild::new(&handle, Vec3::ZERO),
    ///     CompoundChild::new(&head, Vec3::X * 0.25),
    /// ])?;
    /// assert!(hammer.center_of_mass().x > 0.23);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn new_part(shape: &Shape, settings: &PartSettings) -> Result<Self, ShapeError> {
        let settings = settings.checked()?;
        let (children, mut facts) = decorated::wrap(&CompoundChild::new(shape, Vec3::ZERO))?;
        let inner = facts.parts;
        if let Some(density) = settings.density {
            let rule = "None, as a part within the shape has a density";
            require(!inner.has_density, "density", density.show(), rule)?;
        }
        facts.parts = PartFacts {
            layer: inner.layer | settings.layer.unwrap_or(0),
            collides_with: inner.collides_with | settings.collides_with.unwrap_or(0),
            has_density: inner.has_density || settings.density.is_some(),
            has_layer: inner.has_layer || settings.layer.is_some(),
            has_sensors: inner.has_sensors || settings.sensor,
            only_sensors: inner.only_sensors || settings.sensor,
        };
        let solid = &mut facts.solid;
        solid.mass *= f64::from(settings.mass_scale());
        solid.moment *= f64::from(settings.mass_scale());
        solid.volume = if settings.sensor { 0.0 } else { solid.volume };
        Ok(Self::parent(shape.raw().part(&settings)?, Definition::Part(settings), children, facts))
    }

    /// The settings of all [parts](Self::new_part) around the place that `id` leads to, with the
    /// innermost value of each. Outside any part they are the defaults.
    pub fn part_at(&self, id: SubShapeId) -> PartSettings {
        self.locate_part(id).0
    }

    /// Also the path to the shape without children that `id` leads into.
    pub(crate) fn locate_part(&self, id: SubShapeId) -> (PartSettings, SubShapeId) {
        let (mut shape, mut rest) = (self, id);
        let (mut settings, mut bits) = (PartSettings::default(), 0);
        while let Some((_, child, onward)) = shape.step_into(rest) {
            if let Definition::Part(own) = &shape.0.definition {
                settings = settings.around(own);
            }
            bits += super::compound::id_bits(&shape.0.children);
            (shape, rest) = (&child.shape, onward);
        }
        (settings, SubShapeId::from_bits(id.to_bits() | (u64::MAX << bits) as u32))
    }
}
