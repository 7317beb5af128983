//! The rules for a move of the player.

use super::super::game::{Controls, JUMP_SPEED};
use super::super::level::{Level, MACHINE_SPEED, SCENERY};
use super::super::{Outcome, Report};
use super::{GRAVITY, are_near, is_outside, is_parted};
use ferrojolt::Character;
use ferrojolt::prelude::{math::*, *};

/// In seconds. A jump from the highest place in the hall takes less.
const LONGEST_FLIGHT: f32 = 3.0;
/// In metres. It may stand up so deep in something, and then steps out of that.
const UNCROUCH: f32 = 0.006;

#[derive(Default)]
pub struct PlayerReferee {
    last: Option<Moment>,
    /// Seconds since it stood or jumped, and since it was asked to move.
    airborne: f32,
    idle: f32,
    /// What is left of the speed of its jump.
    rise: f32,
    /// The speed that it may have from the ground that it left.
    carried: f32,
    /// That of the fastest thing within reach after the step. A foot then stops what rolls under it.
    stirred: f32,
}

#[derive(Clone, Copy)]
struct Moment {
    feet: RVec3,
    stands: bool,
    height: f32,
    /// How far its round foot hangs below the edge that it stands on.
    hang: f32,
    /// The speed of the fastest thing within reach.
    stir: f32,
}

impl PlayerReferee {
    /// Call between a step and the player's move.
    pub fn look_round(&mut self, level: &Level, player: BodyId) -> Outcome {
        self.stirred = stir(level, level.world.character(player)?)?;
        Ok(())
    }

    pub fn judge(
        &mut self,
        level: &Level,
        player: Character,
        controls: Controls,
        delta_time: f32,
        report: &mut Report,
    ) -> Outcome {
        let (world, feet, stands) = (&level.world, player.position(), player.is_on_ground());
        let hang = player.ground().map_or(0.0, |ground| to_vec3(ground.point - feet).y.max(0.0));
        let height = player.body().shape().bounds().max.y;
        let now = Moment { feet, stands, height, hang, stir: stir(level, player)? };
        let Some(last) = self.last.replace(now) else { return Ok(()) };
        let (way, stride) = (to_vec3(feet - last.feet), controls.walk * delta_time);
        let mut fault = |what: &str| {
            report
                .fault(format_args!("the player {what} from {} by {way}, {controls:?}", last.feet))
        };
        let stir = now.stir.max(last.stir).max(self.stirred);
        self.carried = if last.stands { stir } else { self.carried.max(stir) };
        let (shape, undisturbed) = (player.body().shape(), self.carried == 0.0);

        // Falling through.
        let middle = to_rvec3(shape.center_of_mass());
        if is_outside(feet + middle) || is_parted(world, last.feet + middle, feet + middle)? {
            fault("passes through the level");
        }
        let overlaps = world.overlap_shape(shape, feet, &QueryFilter::new().layers(SCENERY))?;
        if overlaps.iter().any(|hit| hit.depth > UNCROUCH) {
            fault("sinks into the level");
        }

        // Speed from nowhere. A slide down a steep slope turns a fall aside.
        self.airborne = if last.stands { delta_time } else { self.airborne + delta_time };
        let fall = if last.stands && stands { 0.0 } else { GRAVITY * self.airborne + JUMP_SPEED };
        let slides = !is_clear(world, player, last.feet, way)?;
        let speed = controls.walk.length() + self.carried + if slides { fall } else { 0.0 };
        if way.with_y(0.0).length() > speed * delta_time + player.settings().padding + UNCROUCH {
            fault("speeds");
        }
        let launch = JUMP_SPEED * f32::from(controls.jump) + self.carried;
        self.rise = (self.rise - GRAVITY * delta_time).max(if last.stands { launch } else { 0.0 });
        let soars = !last.stands && !stands && way.y > self.rise * delta_time + 0.001;
        if soars && undisturbed && is_alone(world, player, last.feet, way)? {
            fault("flies too high");
        }
        let settings = player.settings();
        let climb = settings.step_height + speed * delta_time * settings.max_slope.tan();
        if way.y > last.hang + climb + 0.03 {
            fault("is thrown up");
        }

        // Shaking. One that stands up beside a wall may have to step out of its padding.
        let rests =
            stride == Vec3::ZERO && height == last.height && stands && last.stands && undisturbed;
        self.idle = if rests { self.idle + delta_time } else { 0.0 };
        if self.idle > 2.5 * delta_time && way.length() > 1e-4 {
            fault("shakes");
        }

        // Sticking.
        if !stands && self.airborne > LONGEST_FLIGHT {
            self.airborne = 0.0;
            fault("hangs in the air");
        }
        let lags = way.dot(stride) < 0.9 * stride.length_squared() - 1e-4 * stride.length();
        if lags && undisturbed && is_clear(world, player, last.feet, stride + way * Vec3::Y)? {
            fault("sticks");
        }
        Ok(())
    }
}

/// The speed of the fastest thing that is near enough to carry or push the player.
fn stir(level: &Level, player: Character) -> Outcome<f32> {
    let mut fastest = 0f32;
    for id in level.props.iter().map(|prop| prop.id).chain([level.car]).chain(level.machines) {
        let body = level.world.body(id)?;
        if are_near(body.bounds(), player.bounds(), 0.1) {
            let reach = to_vec3(body.bounds().max - body.bounds().min).length();
            let speed = body.linear_velocity().length() + body.angular_velocity().length() * reach;
            fastest = fastest.max(if level.machines.contains(&id) { MACHINE_SPEED } else { speed });
        }
    }
    Ok(fastest)
}

/// Whether nothing but gentle ground comes near the player anywhere along `way`.
fn is_clear(world: &PhysicsWorld, player: Character, from: RVec3, way: Vec3) -> Outcome<bool> {
    let gentle = player.settings().max_slope.cos() + 0.1;
    Ok(normals_near(world, player, from, way)?.iter().all(|normal| normal.y > gentle))
}

fn is_alone(world: &PhysicsWorld, player: Character, from: RVec3, way: Vec3) -> Outcome<bool> {
    Ok(normals_near(world, player, from, way)?.is_empty())
}

fn normals_near(
    world: &PhysicsWorld,
    player: Character,
    from: RVec3,
    way: Vec3,
) -> Outcome<Vec<Vec3>> {
    let (bounds, margin) = (player.body().shape().bounds(), 2.0 * player.settings().padding);
    let radius = bounds.max.x + margin + way.length() / 2.0;
    let around = Shape::new_capsule(bounds.max.y / 2.0 - bounds.max.x, radius)?;
    let middle = from + to_rvec3((way + Vec3::Y * bounds.max.y) / 2.0);
    let near =
        world.overlap_shape(&around, middle, &QueryFilter::new().exclude_body(player.id()))?;
    Ok(near.iter().map(|hit| hit.normal).collect())
}
