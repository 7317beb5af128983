//! The world's statistics, in Bevy's diagnostics.

use crate::physics::Physics;
use crate::schedule::{AddStage, Stage, TickSchedule};
use bevy::diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy::prelude::*;
use ferrojolt::WorldStats;
use std::time::Duration;

/// Measures each step, under the paths that are its constants.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsDiagnosticsPlugin;

macro_rules! measures {
    ($($(#[$doc:meta])* $name:ident = $path:literal, $unit:literal, $read:expr;)*) => {
        impl PhysicsDiagnosticsPlugin {
            $($(#[$doc])* pub const $name: DiagnosticPath = DiagnosticPath::const_new($path);)*
        }

        const MEASURES: &[(DiagnosticPath, &str, fn(&WorldStats) -> f64)] = &[$((PhysicsDiagnosticsPlugin::$name, $unit, $read)),*];
    };
}

measures! {
    /// The whole step, in milliseconds.
    STEP_TIME = "physics/step_time", "ms", |stats| milliseconds(stats.times.total);
    /// Finding and colliding pairs, in milliseconds.
    CONTACT_TIME = "physics/contact_time", "ms", |stats| milliseconds(stats.times.contacts);
    /// Solving contacts and joints, in milliseconds.
    SOLVER_TIME = "physics/solver_time", "ms", |stats| milliseconds(stats.times.solver);
    /// Following fast bodies, in milliseconds.
    SWEEP_TIME = "physics/sweep_time", "ms", |stats| milliseconds(stats.times.sweeps);
    /// Soft bodies, in milliseconds.
    SOFT_BODY_TIME = "physics/soft_body_time", "ms", |stats| milliseconds(stats.times.soft_bodies);
    /// The number of bodies.
    BODIES = "physics/bodies", "", |stats| stats.bodies as f64;
    /// The number of those that are awake.
    AWAKE_BODIES = "physics/awake_bodies", "", |stats| stats.awake_bodies as f64;
    /// The number of patches of contact that were solved.
    CONTACTS = "physics/contacts", "", |stats| stats.contacts as f64;
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl Plugin for PhysicsDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for (path, unit, _) in MEASURES {
            app.register_diagnostic(Diagnostic::new(path.clone()).with_suffix(*unit));
        }
    }

    /// By now `FerrojoltPlugin` has been added, in whichever order.
    fn finish(&self, app: &mut App) {
        if app.world().contains_resource::<TickSchedule>() {
            app.add_stage(Stage::Measure, measure);
        }
    }
}

fn measure(physics: Res<Physics>, mut diagnostics: Diagnostics) {
    let stats = physics.stats();
    MEASURES.iter().for_each(|(path, _, read)| diagnostics.add_measurement(path, || read(&stats)));
}
