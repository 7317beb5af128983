//! Characters: bodies that walk.

mod attachment;
mod hook;
mod riding;

pub(crate) use attachment::Characters;
pub use hook::PendingCharacterContact;

use crate::body::{Body, BodyMut, BodySettings, BodyView};
use crate::check::{Check, Checked, Verdict, require};
use crate::desc::body::MotionType;
use crate::desc::character::{
    CharacterContact, CharacterRecord, CharacterSettings, Ground, GroundState, Ride, Stride,
};
use crate::desc::world::DeltaTime;
use crate::error::BodyError;
use crate::ffi::{Arrival, Passage};
use crate::id::BodyId;
use crate::limits::rules;
use crate::math::{Aabb, Pose, Quat, RVec3, Vec3, to_vec3};
use crate::shape::{Mobility, Shape, ShapeKind};
use crate::view::{lend, view};
use crate::world::PhysicsWorld;
use crate::world::ledger::Build;
use std::ops::Deref;

/// Each part of a character is swept on its own.
const MAX_PARTS: u32 = 64;

/// In seconds. Where no time is given, ground that has moved further than it can in this was teleported.
const SLOW_STEP: f32 = 1.0 / 30.0;

/// What a move touched, and how fast a ceiling that it hit rises.
type Moved = (Vec<CharacterContact>, Option<f32>);

type Hook<'a> = Option<&'a dyn Fn(&mut PendingCharacterContact)>;

view! {
    /// A character, borrowed from its world: a kinematic body that moves by sliding along what it meets.
    ///
    /// Call [`update`](Self::update) once after each step. It walks up stairs and slopes, sticks to
    /// the floor, rides platforms, falls, and pushes dynamic bodies. Rays, sensors and other characters
    /// see its body, which is also where to teleport or turn it.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// # world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 100.0)?, &BodySettings::new_static())?;
    /// let shape = Shape::new_standing_capsule(1.8, 0.3)?;
    /// let player = world.create_character(&shape, &BodySettings::new_kinematic(), &CharacterSettings::default())?;
    /// for _ in 0..60 {
    ///     world.step(1.0 / 60.0)?;
    ///     world.character_mut(player)?.update(1.0 / 60.0, Vec3::X * 3.0)?;
    /// }
    /// let player = world.character(player)?;
    /// assert!(player.is_on_ground() && (player.position().x - 3.0).abs() < 0.01);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    CharacterView, Character from character, CharacterMut from character_mut
}

impl Shape {
    /// An upright capsule, `height` metres tall in all, with its origin at its foot. A character that
    /// changes between two of these crouches with its feet on the ground.
    pub fn new_standing_capsule(height: f32, radius: f32) -> Result<Self, crate::ShapeError> {
        rules::SIZE.check("radius", radius)?;
        require(
            rules::SIZE.check("height", height)? > 2.0 * radius,
            "height",
            height,
            "above twice the radius",
        )?;
        Self::new_rotated_translated(
            &Self::new_capsule(0.5 * height - radius, radius)?,
            Vec3::Y * 0.5 * height,
            Quat::IDENTITY,
        )
    }
}

pub(crate) fn check_character_body(build: &Build) -> Verdict {
    fn can_be_swept(shape: &Shape) -> bool {
        !matches!(shape.kind(), ShapeKind::Empty | ShapeKind::OffsetCenterOfMass)
            && shape.children().all(|child| can_be_swept(child.shape))
    }
    let (facts, motion_type) = (build.shape.facts(), build.properties.motion_type);
    require(
        motion_type == MotionType::Kinematic,
        "motion_type",
        format_args!("{motion_type:?}"),
        "Kinematic for a character",
    )?;
    let rule = "more than sensor parts, for a character";
    require(!facts.parts.only_sensors, "shape", format_args!("{:?}", build.shape.kind()), rule)?;
    let suits = facts.mobility == Mobility::Dynamic
        && facts.nesting.expanded <= MAX_PARTS
        && can_be_swept(&build.shape);
    let rule = format_args!(
        "convex or of up to {MAX_PARTS} convex parts, with no offset centre of mass, for a character"
    );
    require(suits, "shape", format_args!("{:?}", build.shape.kind()), rule)
}

impl PhysicsWorld {
    /// Adds a character, and returns the id of its body. Removing that body removes the character.
    ///
    /// `body` must be kinematic, and `shape` convex or made of convex parts.
    pub fn create_character(
        &mut self,
        shape: &Shape,
        body: &BodySettings,
        settings: &CharacterSettings,
    ) -> Result<BodyId, BodyError> {
        let settings = settings.checked()?;
        check_character_body(&Build::new(shape, body.properties)?)?;
        let flight = body.velocities().checked()?.linear;
        let id = self
            .create_body(shape, &body.linear_velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO))?;
        self.ledger.characters.insert(
            id.slot,
            CharacterRecord { settings, flight, drift: Vec3::ZERO, velocity: flight, ground: None },
        );
        Ok(id)
    }

    fn find_character(&self, id: BodyId) -> Result<u32, BodyError> {
        Some(self.ledger.find(id)?)
            .filter(|slot| self.ledger.characters.contains_key(slot))
            .ok_or(BodyError::NotACharacter(id))
    }

    /// A character, to read.
    pub fn character(&self, id: BodyId) -> Result<Character<'_>, BodyError> {
        Ok(CharacterView { slot: self.find_character(id)?, world: self })
    }

    /// A character, to read and move.
    pub fn character_mut(&mut self, id: BodyId) -> Result<CharacterMut<'_>, BodyError> {
        Ok(CharacterView { slot: self.find_character(id)?, world: self })
    }

    /// Every character, by [`BodyId::index`].
    pub fn character_ids(&self) -> impl Iterator<Item = BodyId> {
        self.ledger.characters.keys().map(|&slot| self.ledger.id(slot))
    }

    /// Takes a character off its ground. Does nothing to another body.
    pub(crate) fn note_character_teleport(&mut self, slot: u32) {
        let Some(character) = self.ledger.characters.get_mut(&slot) else { return };
        // A fall goes on, but no longer counts from the ground that it began on.
        let drift = std::mem::take(&mut character.drift);
        if character.ground.is_none_or(|ground| ground.steep) {
            character.flight = (character.flight + drift).clamp_length_max(riding::TOP_SPEED);
        }
        self.set_ground(slot, None);
    }

    /// Does nothing to a body that is no character.
    pub(crate) fn set_ground(&mut self, slot: u32, ground: Option<Ground>) {
        if let Some(character) = self.ledger.characters.get_mut(&slot) {
            character.ground = ground;
            self.raw.set_character_ground(slot, ground.map(|ground| ground.body.slot));
        }
    }
}

lend! {
    Character, CharacterMut:
    /// Its body.
    body(view) -> Body<'w> { BodyView::new(view.world, view.slot) }
}

impl<W: Deref<Target = PhysicsWorld>> CharacterView<W> {
    pub(crate) fn record(&self) -> &CharacterRecord {
        &self.world.ledger.characters[&self.slot]
    }

    /// The id of its body.
    pub fn id(&self) -> BodyId {
        self.world.ledger.id(self.slot)
    }

    /// Where its shape's origin is. On the ground, that is its [padding](CharacterSettings::padding) high.
    pub fn position(&self) -> RVec3 {
        self.reader().body().position()
    }

    /// A box in the world that holds it.
    pub fn bounds(&self) -> Aabb {
        self.reader().body().bounds()
    }

    /// How fast its last move really took it, the ground's motion included, in m/s. Its body's
    /// own velocity stays zero.
    pub fn linear_velocity(&self) -> Vec3 {
        self.record().velocity
    }

    /// What holds it up, as of its last move.
    pub fn ground_state(&self) -> GroundState {
        match self.record().ground {
            Some(Ground { steep: false, .. }) => GroundState::OnGround,
            Some(_) => GroundState::OnSteepGround,
            None => GroundState::InAir,
        }
    }

    /// Whether it is on ground that it can stand on.
    pub fn is_on_ground(&self) -> bool {
        self.ground_state() == GroundState::OnGround
    }

    /// What it stands or slides on, as of its last move.
    pub fn ground(&self) -> Option<Ground> {
        self.record().ground
    }

    /// Its settings.
    pub fn settings(&self) -> CharacterSettings {
        *self.record().settings
    }
}

impl CharacterMut<'_> {
    pub(crate) fn record_mut(&mut self) -> &mut CharacterRecord {
        self.world
            .ledger
            .characters
            .get_mut(&self.slot)
            .expect("the slot was found to be a character")
    }

    /// Its body, to turn or teleport it. A teleport does not end a fall; `launch(Vec3::ZERO)` does.
    pub fn body_mut(&mut self) -> BodyMut<'_> {
        BodyView::new(self.world, self.slot)
    }

    /// Changes its settings, such as which way is up.
    pub fn set_settings(&mut self, settings: &CharacterSettings) -> Result<(), BodyError> {
        self.record_mut().settings = settings.checked()?;
        Ok(())
    }

    /// Moves it for `delta_time` seconds: with the ground, by `walk_velocity`, and by gravity or a jump.
    ///
    /// `walk_velocity` is in m/s, relative to the ground. Its part along the up direction is ignored.
    ///
    /// Returns what it touched on the way, the ground included, by body and part. These send no events.
    pub fn update(
        &mut self,
        delta_time: f32,
        walk_velocity: Vec3,
    ) -> Result<Vec<CharacterContact>, BodyError> {
        self.walk(delta_time, walk_velocity, None)
    }

    /// [`update`](Self::update), with `hook` deciding on each convex shape and triangle near its way.
    ///
    /// It may be asked about one several times, and about some that the character then does not touch. If
    /// it panics, the character stays where it was, and the panic resumes here.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// # let shape = Shape::new_standing_capsule(1.8, 0.3)?;
    /// # let player = world.create_character(&shape, &BodySettings::new_kinematic(), &CharacterSettings::default())?;
    /// const LEDGE: u64 = 1;
    /// // It jumps up through a ledge, and lands on it.
    /// world.character_mut(player)?.update_with_hook(1.0 / 60.0, Vec3::ZERO, |pending| {
    ///     if pending.user_data() == LEDGE && (pending.contact().normal.y < 0.7 || pending.gap() < 0.0) {
    ///         pending.reject();
    ///     }
    /// })?;
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn update_with_hook(
        &mut self,
        delta_time: f32,
        walk_velocity: Vec3,
        hook: impl Fn(&mut PendingCharacterContact<'_>),
    ) -> Result<Vec<CharacterContact>, BodyError> {
        self.walk(delta_time, walk_velocity, Some(&hook))
    }

    fn walk(
        &mut self,
        delta_time: f32,
        walk_velocity: Vec3,
        hook: Hook,
    ) -> Result<Vec<CharacterContact>, BodyError> {
        rules::SPEED.check_length("walk_velocity", walk_velocity)?;
        let (CharacterRecord { settings, flight, .. }, body) = (*self.record(), self.body());
        let up = settings.up;
        let gravity = -up * self.world.gravity().length() * body.gravity_scale();
        let stands = self.is_on_ground() && flight.dot(up) <= 0.0;
        let mut flight = if stands { Vec3::ZERO } else { flight + gravity * delta_time };
        let velocity = (walk_velocity.reject_from_normalized(up) + flight)
            .clamp_length_max(body.max_linear_speed());
        let mut drift = self.drift(delta_time);
        let Some((touched, ceiling)) =
            self.stride(delta_time, velocity, drift, gravity, stands, hook)?
        else {
            return Ok(Vec::new());
        };

        if let Some(speed) = ceiling {
            flight -= up * ((flight + drift).dot(up) - speed).max(0.0);
        }
        if let Some(ground) = self.ground().filter(|ground| !ground.steep) {
            // A jump goes on if it only brushes the ground, and counts from that ground then.
            let from_ground = flight + drift - ground.velocity;
            let rises = flight.dot(up) > 0.0 && from_ground.dot(up) > 0.0;
            flight = if rises { from_ground } else { Vec3::ZERO };
            drift = ground.velocity;
        }
        self.set_flight(flight, drift);
        Ok(touched)
    }

    /// Moves it with the ground and by `velocity`, with no gravity, for flying, swimming or a fall of
    /// your own. It sticks to the floor unless `velocity` points up. Returns what it touched.
    ///
    /// Once it has left moving ground, it keeps moving with that for as long as it is above it.
    pub fn move_and_slide(
        &mut self,
        delta_time: f32,
        velocity: Vec3,
    ) -> Result<Vec<CharacterContact>, BodyError> {
        self.slide(delta_time, velocity, None)
    }

    /// [`move_and_slide`](Self::move_and_slide), with a hook as for [`update_with_hook`](Self::update_with_hook).
    pub fn move_and_slide_with_hook(
        &mut self,
        delta_time: f32,
        velocity: Vec3,
        hook: impl Fn(&mut PendingCharacterContact<'_>),
    ) -> Result<Vec<CharacterContact>, BodyError> {
        self.slide(delta_time, velocity, Some(&hook))
    }

    fn slide(
        &mut self,
        delta_time: f32,
        velocity: Vec3,
        hook: Hook,
    ) -> Result<Vec<CharacterContact>, BodyError> {
        let stands = self.is_on_ground() && velocity.dot(self.settings().up) <= 0.0;
        let drift =
            if self.is_on_ground() { self.drift(delta_time) } else { self.drift_above_ground() };
        let Some((touched, _)) =
            self.stride(delta_time, velocity, drift, Vec3::ZERO, stands, hook)?
        else {
            return Ok(Vec::new());
        };
        let ground = self.ground().filter(|ground| !ground.steep);
        self.set_flight(Vec3::ZERO, ground.map_or(drift, |ground| ground.velocity));
        Ok(touched)
    }

    fn set_flight(&mut self, flight: Vec3, drift: Vec3) {
        let state = self.record_mut();
        [state.flight, state.drift] =
            [flight, drift].map(|each| each.clamp_length_max(riding::TOP_SPEED));
    }

    /// Makes it jump at `speed` m/s in its next update, if it is on the ground. Returns whether it is.
    pub fn jump(&mut self, speed: f32) -> Result<bool, BodyError> {
        rules::SPEED.check("speed", speed)?;
        if self.is_on_ground() {
            self.launch(self.settings().up * speed)?;
        }
        Ok(self.is_on_ground())
    }

    /// Throws it, wherever it is: for a double jump or a blast. The velocity replaces that of any
    /// fall, is added to its walk and to the velocity of the ground that it left, and lasts until it
    /// stands on the ground, so from there it needs an upward part.
    pub fn launch(&mut self, velocity: Vec3) -> Result<(), BodyError> {
        rules::SPEED.check_length("velocity", velocity)?;
        self.record_mut().flight = velocity;
        Ok(())
    }

    /// Gives it another shape if there is room for that where it stands, and returns whether there is.
    /// For crouching, and standing up again.
    pub fn try_set_shape(&mut self, shape: &Shape) -> Result<bool, BodyError> {
        check_character_body(&Build::new(shape, self.body().settings().properties)?)?;
        // The step may have moved its ground, and its next move will catch up.
        let ride = self.ride(SLOW_STEP).map(|(ride, _)| ride).unwrap_or_default();
        let velocity = if ride.ground.is_some() { Vec3::ZERO } else { self.record().drift };
        let stride =
            Stride { rotation: self.body().rotation(), ride, velocity, ..Stride::default() }
                .checked()?;
        let fits = self.world.raw.character_fits(
            self.slot,
            &self.record().settings,
            &stride,
            shape.raw(),
        )?;
        if fits {
            BodyView::new(&mut *self.world, self.slot).set_shape(shape)?;
        }
        Ok(fits)
    }

    /// `None` if there was no move to make.
    fn stride(
        &mut self,
        delta_time: f32,
        velocity: Vec3,
        drift: Vec3,
        gravity: Vec3,
        stands: bool,
        hook: Hook,
    ) -> Result<Option<Moved>, BodyError> {
        rules::SPEED.check_length("velocity", velocity)?;
        if delta_time == 0.0 {
            return Ok(None);
        }
        let (time, start) = (DeltaTime(delta_time).checked()?, self.body().pose().checked()?);
        if !self.body().enabled() {
            return Ok(None);
        }
        let (ride, rotation) = match self.ride(delta_time) {
            Some((ride, turn)) => (ride, (turn * start.rotation.as_dquat()).normalize().as_quat()),
            None if stands => (Ride::default(), start.rotation),
            None => (Ride { way: drift * delta_time, ..Ride::default() }, start.rotation),
        };
        let collision_steps = self.world.simulation().collision_steps;
        let stride =
            Stride { rotation, ride, velocity, gravity, stands, collision_steps }.checked()?;
        let settings = self.record().settings;
        let (PhysicsWorld { raw, ledger, .. }, mut touched) = (&mut *self.world, Vec::new());
        let ask = |slot, sub_shape, point, normal, gap| {
            let contact = CharacterContact { body: ledger.id(slot), sub_shape, point, normal };
            let mut pending =
                PendingCharacterContact { contact, gap, ledger, passage: Passage::Blocked };
            hook.inspect(|hook| hook(&mut pending));
            pending.passage
        };
        let arrival = raw.move_character(
            self.slot,
            &settings,
            &stride,
            time,
            hook.and(Some(&ask)),
            |slot, sub_shape, point, normal| {
                touched.push(CharacterContact { body: ledger.id(slot), sub_shape, point, normal })
            },
        )?;
        touched.sort_by_key(|contact| (contact.body, contact.sub_shape));
        touched.dedup_by_key(|contact| (contact.body, contact.sub_shape));

        // At the edge of the world it stops.
        let end: Checked<Pose> = Pose::new(arrival.position, rotation).checked().unwrap_or(start);
        self.world.raw.set_pose(self.slot, &end);
        self.world.raw.set_active(self.slot, true);
        self.world.note_teleport(self.slot);
        self.record_mut().velocity = to_vec3(end.position - start.position) / delta_time;
        let ground = self.ground_at(&arrival);
        self.world.set_ground(self.slot, ground);
        Ok(Some((touched, arrival.ceiling)))
    }

    fn ground_at(&self, arrival: &Arrival) -> Option<Ground> {
        let &Arrival { state, ground, sub_shape, point, normal, .. } = arrival;
        let body = (state != GroundState::InAir).then(|| BodyView::new(&*self.world, ground))?;
        let velocity = arrival.ground_velocity + riding::surface_velocity(body, point);
        let steep = state == GroundState::OnSteepGround;
        Some(Ground {
            body: body.id(),
            sub_shape,
            point,
            normal,
            velocity,
            steep,
            pose: body.pose(),
        })
    }
}
