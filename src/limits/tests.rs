//! Tries every rule at its boundaries, and keeps `docs/limits.md` equal to the table.

use crate::Error;
use crate::check::{Number, Rule};

pub(super) trait Boundary: Number + 'static {
    /// The nearest values below and above, and any that are no numbers.
    fn neighbours(self) -> (Option<Self>, Self, Vec<Self>);
}

macro_rules! boundaries {
    (whole: $($whole:ty),*; fractional: $($fractional:ty),*) => {
        $(impl Boundary for $whole {
            fn neighbours(self) -> (Option<Self>, Self, Vec<Self>) {
                (self.checked_sub(1), self + 1, vec![])
            }
        })*
        $(impl Boundary for $fractional {
            fn neighbours(self) -> (Option<Self>, Self, Vec<Self>) {
                (Some(self.next_down()), self.next_up(), vec![Self::NAN, Self::INFINITY, Self::NEG_INFINITY])
            }
        })*
    };
}
boundaries!(whole: u32, usize; fractional: f32, f64);

pub(super) struct Row {
    #[cfg_attr(feature = "double-precision", expect(dead_code))]
    text: String,
    try_boundaries: Box<dyn Fn()>,
}

impl Row {
    pub fn new<T: Boundary>(
        doc: &'static str,
        name: &str,
        rule: Rule<T>,
        probe: fn(T) -> Result<(), Error>,
    ) -> Self {
        let try_boundaries = move || {
            let (below, above_min, not_numbers) = rule.min.neighbours();
            let (lowest, too_low) =
                if rule.min_allowed { (rule.min, below) } else { (above_min, Some(rule.min)) };
            // A value in range may still break another rule, but not this one.
            for value in [lowest, rule.max] {
                let refusal = probe(value).err().map(|error| error.to_string()).unwrap_or_default();
                assert!(
                    !refusal.contains(&format!("is {}, must be {rule}", value.show())),
                    "{doc}: {refusal}"
                );
            }
            for value in too_low.into_iter().chain([rule.max.neighbours().1]) {
                let refusal = probe(value).expect_err(doc).to_string();
                assert!(
                    refusal.contains(&format!("is {}, must be {rule}", value.show())),
                    "{doc}: {refusal}"
                );
            }
            not_numbers
                .into_iter()
                .for_each(|value| assert!(probe(value).is_err(), "{doc}: {}", value.show()));
        };
        Self {
            text: format!("| {doc} | {rule} | {name} |\n"),
            try_boundaries: Box::new(try_boundaries),
        }
    }
}

#[test]
fn every_limit_is_exact() {
    super::table().iter().for_each(|row| (row.try_boundaries)());
}

/// With `UPDATE_DOCS` set, this rewrites the table instead.
#[test]
#[cfg(not(feature = "double-precision"))]
fn the_manual_lists_every_limit() {
    const HEADING: &str = "| value | range | constant |\n|---|---|---|\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/limits.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let (before, rest) = page.split_once(HEADING).unwrap();
    let after = &rest[rest.find("\n#").unwrap()..];
    let rows: String = super::table().into_iter().map(|row| row.text).collect();
    let expected = format!("{before}{HEADING}{rows}{after}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, expected).unwrap();
    }
    assert_eq!(page, expected, "run this test with UPDATE_DOCS=1");
}

pub(super) mod probes {
    use crate::Error;
    use crate::check::Check;
    pub use crate::prelude::{math::*, *};

    type Outcome = Result<(), Error>;

    pub fn outcome<T>(result: Result<T, impl Into<Error>>) -> Outcome {
        result.map(drop).map_err(Into::into)
    }

    pub fn ball() -> Shape {
        Shape::new_sphere(0.5).unwrap()
    }

    pub fn materials(count: usize) -> Vec<PhysicsMaterial> {
        vec![PhysicsMaterial::new(0).unwrap(); count]
    }

    pub fn mesh(settings: MeshSettings) -> Outcome {
        outcome(Shape::new_mesh_with_settings(&Vec3::AXES, &[[0, 1, 2]], &settings))
    }

    pub fn field(settings: HeightFieldSettings) -> Outcome {
        outcome(Shape::new_height_field(9, &[0.0; 81], &settings))
    }

    fn small() -> WorldSettings {
        WorldSettings::default().max_bodies(1).worker_threads(0)
    }

    pub fn small_world() -> PhysicsWorld {
        PhysicsWorld::new(small()).unwrap()
    }

    pub fn world(change: impl Fn(WorldSettings) -> WorldSettings) -> Outcome {
        outcome(PhysicsWorld::new(change(small())))
    }

    /// Stops short of the world, which at these limits takes gigabytes.
    pub fn capacity(change: impl Fn(WorldSettings) -> WorldSettings) -> Outcome {
        outcome(change(small()).capacity().checked())
    }

    pub fn simulation(change: impl Fn(SimulationSettings) -> SimulationSettings) -> Outcome {
        outcome(small_world().set_simulation(change(SimulationSettings::default())))
    }

    pub fn body(change: impl Fn(BodySettings) -> BodySettings) -> Outcome {
        outcome(small_world().create_body(&ball(), &change(BodySettings::new_dynamic())))
    }

    pub fn changed_body(change: impl Fn(&mut BodyMut) -> Result<(), BodyError>) -> Outcome {
        let mut world = small_world();
        let id = world.create_body(&ball(), &BodySettings::new_dynamic())?;
        outcome(change(&mut world.body_mut(id)?))
    }
}
