//! What a part of a shape may have of its own.

use super::settings::settings;
use crate::check::{Check, Verdict};
use crate::limits::rules;

settings! {
    /// What a [part](crate::Shape::new_part) has in place of its body's settings. `None` leaves a value
    /// to the part around it, and in the end to the body.
    PartSettings;

    /// As for a [body](crate::BodySettings::friction). A material's own friction goes before it.
    friction: Option<f32> = None,
    /// As for a [body](crate::BodySettings::restitution). A material's own restitution goes before it.
    restitution: Option<f32> = None,
    /// In kg/m³. The rest of the shape counts as 1,000, and a `mass` or another `density` on the body
    /// scales all in proportion.
    density: Option<f32> = None,
    /// As for a [body](crate::BodySettings::layer).
    layer: Option<u32> = None,
    /// As for a [body](crate::BodySettings::collides_with).
    collides_with: Option<u32> = None,
    /// A sensor part stops nothing, and sends [events](crate::PhysicsEvent::PartEntered). It has no
    /// volume, and no mass unless it has a `density`. Default: `false`.
    sensor: bool = false,
    /// Whether it sends [events](crate::PhysicsEvent::PartContactBegan) for each part that it touches,
    /// and each sensor that it enters. Default: `false`.
    report_contacts: bool = false,
    /// Yours, such as a collider's entity. Unless it is 0, it [names](crate::PartId) the part in events.
    /// Default: 0.
    user_data: u64 = 0,
}

impl PartSettings {
    /// What holds in a part of `inner` settings that lies within this one.
    pub(crate) fn around(self, inner: &Self) -> Self {
        Self {
            friction: inner.friction.or(self.friction),
            restitution: inner.restitution.or(self.restitution),
            density: inner.density.or(self.density),
            layer: inner.layer.or(self.layer),
            collides_with: inner.collides_with.or(self.collides_with),
            sensor: inner.sensor || self.sensor,
            report_contacts: inner.report_contacts || self.report_contacts,
            user_data: if inner.user_data == 0 { self.user_data } else { inner.user_data },
        }
    }

    pub(crate) fn grip(&self) -> Grip {
        Grip { friction: self.friction, restitution: self.restitution }
    }

    /// The factor on the mass that its shape would have.
    pub(crate) fn mass_scale(&self) -> f32 {
        let usual = if self.sensor { 0.0 } else { 1.0 };
        self.density.map_or(usual, |density| density / crate::geometry::solid::DEFAULT_DENSITY)
    }
}

impl Check for PartSettings {
    fn check(self) -> Verdict<Self> {
        let Grip { friction, restitution } = self.grip().check()?;
        self.density.map(|density| rules::DENSITY.check("density", density)).transpose()?;
        Ok(Self { friction, restitution, ..self })
    }
}

/// The friction and restitution of a part or a material.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Grip {
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
}

impl Check for Grip {
    fn check(self) -> Verdict<Self> {
        rules::FRICTION.check("friction", self.friction.unwrap_or_default())?;
        rules::FRACTION.check("restitution", self.restitution.unwrap_or_default())?;
        // Equal values are compared by their bits, so -0 becomes 0.
        let [friction, restitution] =
            [self.friction, self.restitution].map(|value| value.map(|value| value + 0.0));
        Ok(Self { friction, restitution })
    }
}
