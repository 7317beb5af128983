//! Jolt's physics system: its life and its step.

use super::callback::{Guarded, PendingPanic, sink};
use super::helpers::{self, Helpers};
use super::spans::PhaseSpans;
use super::warm_start::WarmStart;
use super::{ContactRoom, soft_body, sys, vehicle};
use crate::check::Checked;
use crate::desc::action::ContactChanges;
use crate::desc::joint::JointKind;
use crate::desc::world::{Capacity, DeltaTime, SimulationSettings, Solver};
use crate::error::WorldError;
use crate::scheduler::Scheduler;
use crate::world::journal::Journal;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::{Arc, Once};

/// Owns a shim world. Bodies are named by slot.
pub(crate) struct World {
    pub(super) pointer: NonNull<sys::FjWorld>,
    capacity: Checked<Capacity>,
    helpers: Helpers,
    collision_steps: u32,
    /// Incomplete while new bodies wait to enter the broad phase.
    admission: Once,
    /// The shim trusts slots, and that a body outlives what points at it. The rest lets a breach stop here.
    pub(super) occupied: Vec<bool>,
    pub(super) dynamic: Vec<bool>,
    /// Of the bodies whose centre of mass is their shape's origin.
    pub(super) heads: Vec<Option<NonNull<super::poses::Head>>>,
    pub(super) joints: Vec<Option<(JointKind, Option<u32>, u32)>>,
    /// By a joint's slot.
    pub(super) may_break: Vec<bool>,
    pub(super) joint_counts: BTreeMap<u32, u32>,
    pub(super) vehicles: BTreeMap<u32, vehicle::Counts>,
    pub(super) soft_bodies: BTreeMap<u32, soft_body::Counts>,
    /// The bodies whose motion was set, which may leave them asleep.
    pub journal: Journal,
    pub(super) warm_start: WarmStart,
    solved_joints: Vec<u32>,
    stepped_vehicles: Vec<u32>,
}

// SAFETY: a shim world is tied to no thread, and its helpers have no jobs between calls.
unsafe impl Send for World {}
// SAFETY: every method on `&self` passes a const pointer, through which the shim only reads, but for
// two changes. That in `as_ptr` is over before any of them gets the pointer. That in `share` is to the
// job pool, which has its own locks, and an atomic flag that lets one caller use it at a time.
unsafe impl Sync for World {}

impl Drop for World {
    fn drop(&mut self) {
        self.helpers.close();
        // SAFETY: `self` owns the world, no helper can enter it, and the pointer is not used again.
        unsafe { sys::fj_world_free(self.pointer.as_ptr()) }
    }
}

pub(crate) type Hook<'a> = &'a (
        dyn Fn(&sys::FjContact, &sys::FjContactResponse) -> Option<Checked<ContactChanges>> + Sync
    );

type Work<'a> = &'a (dyn Fn() + Sync);

pub(crate) struct Step<'a> {
    pub delta_time: Checked<DeltaTime>,
    /// Slots whose body is new, changed or gone.
    pub changed: &'a [u32],
    /// How many at the start of those have cached contacts that no longer hold.
    pub stale_count: usize,
    pub hook: Option<Hook<'a>>,
    /// Gets the contacts of the bodies that record theirs.
    pub contacts: &'a mut Vec<sys::FjContact>,
    /// Gets the bodies that woke or fell asleep since the step before, some of which may be gone.
    pub toggled: &'a mut dyn FnMut(&[u32]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Overflow {
    pub body_pairs: bool,
    pub constraints: bool,
    pub work: bool,
}

impl World {
    /// It sets `capacity` aside. Our own solver's contacts need no room, and go up to those of `most`.
    pub fn new(
        capacity: Checked<Capacity>,
        most: Checked<Capacity>,
        scheduler: Arc<dyn Scheduler>,
    ) -> Result<Self, WorldError> {
        if !super::start() {
            return Err(WorldError::InitFailed);
        }
        let [contacts, limit] = [&capacity, &most].map(|sizes| ContactRoom::of(sizes).with_slack());
        let helpers = Helpers::new(scheduler);
        let desc = sys::FjWorldDesc {
            max_bodies: capacity.max_bodies,
            max_body_pairs: contacts.pairs,
            max_contact_constraints: contacts.constraints,
            pair_limit: limit.pairs,
            manifold_limit: limit.constraints,
            temp_allocator_size: capacity.temp_allocator_size,
            worker_threads: capacity.worker_threads,
            call_helpers: Some(helpers::call),
            helpers_context: helpers.context(),
        };
        // SAFETY: Jolt has started, the sizes were checked, and the helpers outlive the world.
        let pointer = NonNull::new(unsafe { sys::fj_world_new(&desc) }).expect("it aborts instead");
        // SAFETY: what we return owns the pointer, and closes the helpers before it frees it.
        unsafe { helpers.open(pointer) };
        Ok(Self {
            pointer,
            capacity,
            helpers,
            collision_steps: 1,
            admission: Once::new(),
            occupied: Vec::new(),
            dynamic: Vec::new(),
            heads: Vec::new(),
            joints: Vec::new(),
            may_break: Vec::new(),
            joint_counts: BTreeMap::new(),
            vehicles: BTreeMap::new(),
            soft_bodies: BTreeMap::new(),
            journal: Journal::default(),
            warm_start: WarmStart::default(),
            solved_joints: Vec::new(),
            stepped_vehicles: Vec::new(),
        })
    }

    pub fn scheduler(&self) -> Arc<dyn Scheduler> {
        self.helpers.scheduler()
    }

    /// First lets the bodies that were added since the last call into the broad phase, all at once.
    #[inline]
    pub(super) fn as_ptr(&self) -> *const sys::FjWorld {
        // SAFETY: no other call is in the shim. Renewing `admission` took `&mut self`, and every call
        // since then waits here.
        self.admission.call_once(|| unsafe { sys::fj_world_admit(self.pointer.as_ptr()) });
        self.pointer.as_ptr()
    }

    pub(super) fn as_mut_ptr(&mut self) -> *mut sys::FjWorld {
        self.as_ptr().cast_mut()
    }

    /// For the calls that allow bodies to wait.
    pub(super) fn as_unadmitted_ptr(&mut self) -> *mut sys::FjWorld {
        self.admission = Once::new();
        self.pointer.as_ptr()
    }

    pub fn capacity(&self) -> &Capacity {
        &self.capacity
    }

    #[inline]
    pub(super) fn live(&self, slot: u32) -> u32 {
        assert!(self.occupied[slot as usize], "slot {slot} holds no body");
        slot
    }

    pub(super) fn all_live(&self, slots: &[u32]) -> *const u32 {
        slots.iter().for_each(|&slot| _ = self.live(slot));
        slots.as_ptr()
    }

    pub fn configure(&mut self, settings: &Checked<SimulationSettings>) {
        self.collision_steps = settings.collision_steps;
        let simulation = sys::FjSimulation {
            gravity: settings.gravity.into(),
            uses_jolt_solver: settings.solver == Solver::Jolt,
            velocity_iterations: settings.velocity_iterations,
            position_iterations: settings.position_iterations,
            baumgarte: settings.baumgarte,
            speculative_distance: settings.speculative_distance,
            penetration_slop: settings.penetration_slop,
            min_bounce_speed: settings.min_bounce_speed,
            time_before_sleep: settings.time_before_sleep,
            sleep_speed: settings.sleep_speed,
            allow_sleeping: settings.allow_sleeping,
        };
        // SAFETY: we hold the world alone, and the settings were checked.
        unsafe { sys::fj_world_configure(self.as_mut_ptr(), &simulation) }
    }

    pub fn step(&mut self, mut step: Step) -> (Overflow, PendingPanic) {
        self.settle_contacts();
        let hook = Guarded::new(step.hook);
        let mut take_contacts =
            |contacts: &[sys::FjContact]| step.contacts.extend_from_slice(contacts);
        let world = self.as_mut_ptr();
        self.solved_joints.clear();
        self.stepped_vehicles.clear();
        let mut take_joints = |slots: &[u32]| self.solved_joints.extend_from_slice(slots);
        let mut take_vehicles = |slots: &[u32]| self.stepped_vehicles.extend_from_slice(slots);
        let spans = PhaseSpans::new();
        let mut enter_phase = |phases: &[u32]| phases.iter().for_each(|&phase| spans.enter(phase));
        let desc = sys::FjStep {
            delta_time: step.delta_time.0,
            collision_steps: self.collision_steps,
            changed_bodies: step.changed.as_ptr(),
            changed_count: step.changed.len(),
            stale_count: step.stale_count.min(step.changed.len()),
            hook: step.hook.and(Some(call_hook)),
            hook_context: (&raw const hook).cast(),
            contacts: sink(&mut take_contacts),
            toggled: sink::<u32, _>(&mut step.toggled),
            joints: sink(&mut take_joints),
            vehicles: sink(&mut take_vehicles),
            phases: sink(&mut enter_phase),
        };
        // SAFETY: we hold the world alone, the sinks have the header's types, and everything that
        // `desc` points to outlives the call. The shim looks each changed slot up before it uses it.
        let flags = unsafe { sys::fj_world_step(world, &desc) };
        let overflow = Overflow {
            body_pairs: flags & sys::FJ_OVERFLOW_BODY_PAIRS != 0,
            constraints: flags & (sys::FJ_OVERFLOW_MANIFOLDS | sys::FJ_OVERFLOW_CONSTRAINTS) != 0,
            work: flags & sys::FJ_OVERFLOW_WORK != 0,
        };
        (overflow, hook.finish().or(spans.finish()).or(self.helpers.take_panic()))
    }

    pub fn stats(&self) -> sys::FjStats {
        let mut stats = sys::FjStats::default();
        // SAFETY: the world is only read.
        unsafe { sys::fj_world_stats(self.as_ptr(), &mut stats) };
        stats
    }

    /// The joints that the last step solved, in no fixed order.
    pub fn solved_joints(&self, only_breakable: bool) -> impl Iterator<Item = &u32> {
        let counts = move |slot: &&u32| !only_breakable || self.may_break[**slot as usize];
        self.solved_joints.iter().filter(counts)
    }

    /// The vehicles that the last step changed, in no fixed order.
    pub fn stepped_vehicles(&self) -> &[u32] {
        &self.stepped_vehicles
    }

    /// Runs `work` on as many of the world's threads as are free, and at least once.
    pub fn share(&self, work: Work) {
        let work = Guarded::new(work);
        // SAFETY: the world is only read, and `work` outlives the call, which waits for all threads.
        unsafe { sys::fj_world_share(self.as_ptr(), Some(call_work), (&raw const work).cast()) };
        work.finish().or(self.helpers.take_panic()).resume();
    }

    pub fn optimize(&mut self) {
        // SAFETY: we hold the world alone.
        unsafe { sys::fj_world_optimize(self.as_unadmitted_ptr()) }
    }
}

unsafe extern "C" fn call_work(context: *const c_void) {
    // SAFETY: `context` is the local of `World::share`, which is `Sync`.
    unsafe { &*context.cast::<Guarded<Work>>() }.run(|work| work());
}

unsafe extern "C" fn call_hook(
    context: *const c_void,
    contact: *const sys::FjContact,
    response: *mut sys::FjContactResponse,
) {
    // SAFETY: `context` is the local of `World::step`, which is `Sync`. The other two are locals of
    // the calling thread in the shim.
    let (hook, contact, response) =
        unsafe { (&*context.cast::<Guarded<Option<Hook>>>(), &*contact, &mut *response) };
    if let Some(Some(changes)) = hook.run(|hook| hook.and_then(|hook| hook(contact, response))) {
        response.friction = changes.friction.unwrap_or(response.friction);
        response.restitution = changes.restitution.unwrap_or(response.restitution);
        response.surface_velocity =
            changes.surface_velocity.map_or(response.surface_velocity, Into::into);
        response.inverse_mass_scales = changes.inverse_mass_scales.unwrap_or([1.0; 2]);
        response.wheel_grips = changes.wheel_grips.unwrap_or([1.0; 2]);
        response.enabled = !changes.rejected;
    }
}
