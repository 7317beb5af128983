//! Making, configuring and stepping a world.

use super::{Call, Done, Program, call, events};
use crate::dice::Dice;
use crate::ranges::*;
use crate::sane::check;
use crate::trace;
use ferrojolt::Solver;
use ferrojolt::limits::*;
use ferrojolt::prelude::{math::*, *};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub const CALLS: &[Call] = &[
    ("world: step", 24, step),
    ("world: step with a hook", 4, step_with_hook),
    ("world: set simulation", 2, |p| {
        Ok(call!(p.world, set_simulation(settings = simulation(&mut p.dice)))?)
    }),
    ("world: set gravity", 1, |p| Ok(call!(p.world, set_gravity(to = p.dice.vector(GRAVITY)))?)),
    ("world: optimize", 1, |p| {
        p.world.optimize_broad_phase();
        Ok(())
    }),
    ("world: shift origin", 1, shift_origin),
];

fn simulation(dice: &mut Dice) -> SimulationSettings {
    SimulationSettings::default()
        .gravity(if dice.bool() { Vec3::NEG_Y * 9.81 } else { dice.vector(GRAVITY) })
        .collision_steps(dice.count([1, 2], [1, MAX_COLLISION_STEPS]))
        .velocity_iterations(dice.count([2, 10], [2, 255]))
        .position_iterations(dice.count([1, 2], [0, 255]))
        .solver(if dice.one_in(4) { Solver::Jolt } else { Solver::Substepping })
        .baumgarte(dice.number(FRACTION))
        .speculative_distance(dice.number(CONTACT_DISTANCE))
        .penetration_slop(dice.number(CONTACT_DISTANCE))
        .min_bounce_speed(dice.number(SPEED))
        .time_before_sleep(dice.number(SLEEP_TIME))
        .sleep_speed(dice.number(SPEED) * dice.any([0.01, 1.0]))
        .allow_sleeping(!dice.one_in(8))
}

/// The greatest sizes take gigabytes, so these only go past them.
fn size(dice: &mut Dice, usual: u32, max: u32) -> u32 {
    if dice.wild() { dice.any([0, 1, 2, 5, 20, max + 1, u32::MAX]) } else { usual }
}

pub fn create(dice: &mut Dice) -> PhysicsWorld {
    loop {
        // Without a block of its own, each temporary array has AddressSanitizer's guards.
        let temporary = dice.any([0, 1 << 20]);
        let settings = WorldSettings::default()
            .max_bodies(size(dice, 24, MAX_BODIES))
            .max_body_pairs(size(dice, 512, MAX_BODY_PAIRS))
            .max_contact_constraints(size(dice, 512, MAX_CONTACT_CONSTRAINTS))
            .temp_allocator_size(size(dice, temporary, MAX_TEMP_ALLOCATOR_SIZE))
            .worker_threads(if dice.one_in(16) {
                dice.count([1, 3], [1, MAX_WORKER_THREADS])
            } else {
                0
            })
            .simulation(simulation(dice));
        let shares_threads = dice.one_in(8);
        trace!("PhysicsWorld::new({settings:?}), on rayon: {shares_threads}");
        let made = match shares_threads {
            true => PhysicsWorld::with_scheduler(settings, std::sync::Arc::new(ferrojolt::Rayon)),
            false => PhysicsWorld::new(settings),
        };
        if let Ok(world) = made {
            return world;
        }
    }
}

pub fn delta_time(dice: &mut Dice) -> f32 {
    if dice.bool() { 1.0 / 60.0 } else { dice.number(DELTA_TIME) }
}

pub fn after_step(program: &mut Program, report: StepReport) {
    if !report.is_complete() {
        program.unrepeatable = true;
        program.tally.note("steps that overflowed");
    }
    for id in program.world.body_ids() {
        trace!("        {:?}", program.world.body(id));
    }
    events::read(program);
}

pub fn step(program: &mut Program) -> Done {
    let report = call!(program.world, step(time = delta_time(&mut program.dice)))?;
    after_step(program, report);
    Ok(())
}

fn step_with_hook(program: &mut Program) -> Done {
    let dice = &mut program.dice;
    let (time, seed, wildness, panics) =
        (delta_time(dice), dice.u64(..), dice.wildness, dice.one_in(16));
    let hook = |pending: &mut PendingContact| {
        let [first, second] = check(pending.contact()).bodies.map(|id| u64::from(id.index()));
        let dice = &mut Dice::new(seed ^ first << 32 ^ second, wildness);
        _ = (pending.user_data(), pending.surfaces());
        _ = match dice.u32(..8) {
            0 if panics => resume_unwind(Box::new(())),
            1 => pending.set_friction(dice.number(FRICTION)),
            2 => pending.set_restitution(dice.number(FRACTION)),
            3 => pending.set_surface_velocity(dice.arrow(SPEED)),
            4 => pending.set_inverse_mass_scales(dice.number(FRICTION), dice.any([0.0, 1.0, 1e3])),
            5 => pending.set_wheel_grip(dice.number(FRICTION), dice.number(FRICTION)),
            6 => return pending.report_only(),
            _ => return pending.reject(),
        };
        check(&[pending.friction(), pending.restitution()][..]);
    };
    trace!("    for {time} s");
    match catch_unwind(AssertUnwindSafe(|| program.world.step_with_hook(time, hook))) {
        Ok(report) => after_step(program, report?),
        Err(panic) if panic.is::<()>() => {
            // The hook missed whichever contacts came later.
            program.unrepeatable = true;
            events::read(program);
        }
        Err(finding) => resume_unwind(finding),
    }
    Ok(())
}

fn shift_origin(program: &mut Program) -> Done {
    let origin = program.position();
    call!(program.world, shift_origin(origin = origin))?;
    program.game.center -= origin;
    Ok(())
}
