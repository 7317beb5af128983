// Moves a character, and lets it act on what it touches. Nothing is kept here from one move to the next.
#include "mover.h"

namespace walking {
namespace {

// A crouch may end this deep in something, in metres. The character is pushed out on its next move.
constexpr float FIT_TOLERANCE = 0.005f;
// A loose body bears at most this many times its own weight, which is what the solver can hold still.
constexpr float MAX_LOAD = 10;
// In newtons. Forces add up until the next step, and must stay finite.
constexpr float MAX_WEIGHT_AS_FORCE = 1.0e9f;
// Of the triangles that it touches, so many are looked up and reported.
constexpr size_t MAX_TRIANGLES = 32;

Vec3 velocity_at(const Body &body, RVec3Arg point) {
    return body.IsStatic() ? Vec3::sZero() : body.GetPointVelocity(point);
}

FjCharacterContact describe(const Surroundings &around, const Touch &touch) {
    FjCharacterContact contact{};
    contact.body = touch.body->GetID().GetIndex();
    contact.sub_shape = around.part_at(touch).GetValue();
    store(around.origin + touch.point, contact.point);
    store(touch.normal, contact.normal);
    return contact;
}

// On an edge, the ground is the face behind it.
FjCharacterContact describe_ground(const Surroundings &around, const Steps &steps, const Touch &touch, Vec3Arg up) {
    const float inset = 4 * GRAZE, lift = 20 * GRAZE;
    const std::optional<RayHit> face =
        around.ray(touch.point - steps.outward(touch) * inset + up * lift, -up, 2 * lift);
    if (!face || face->body != touch.body || face->distance <= 0 || !steps.is_walkable(face->normal))
        return describe(around, touch);
    Touch on_face = touch;
    on_face.normal = face->normal;
    on_face.leaf = face->part;
    on_face.on_triangle = false;
    return describe(around, on_face);
}

// The latest last, and one for each flat stretch of a mesh other than `ground`.
Array<FjCharacterContact> list_contacts(const Surroundings &around, const Mover &mover, const Touch *ground) {
    Array<FjCharacterContact> contacts;
    StaticArray<const Touch *, MAX_TRIANGLES> triangles;
    if (ground != nullptr && mover.terrain().is_walkable(ground->normal)) triangles.push_back(ground);
    for (const Touch &touch : mover.met) {
        const auto alike = [&](const Touch *seen) {
            return seen->body == touch.body && seen->normal.Dot(touch.normal) > 0.995f;
        };
        if (touch.on_triangle) {
            if (triangles.size() == MAX_TRIANGLES || std::any_of(triangles.begin(), triangles.end(), alike)) continue;
            triangles.push_back(&touch);
        }
        contacts.push_back(describe(around, touch));
    }
    return contacts;
}

// Brings each dynamic body in its way up to its speed, as far as its strength goes.
void push(FjWorld &world, const FjCharacterMove &move, const Surroundings &around, const Mover &mover) {
    const Vec3 up = to_vec3(move.up), frame = to_vec3(move.carry) / move.delta_time + to_vec3(move.belt);
    const Body *ground = mover.footing ? mover.footing->touch.body : nullptr;
    float strength = move.strength * move.delta_time;
    for (size_t i = 0; i < mover.run_into && strength > 0; ++i) {
        const Touch &touch = mover.met[i];
        const Body &body = *touch.body;
        if (!body.IsDynamic() || touch.spared || &body == ground || body.GetID().GetIndex() == move.ground ||
            mover.terrain().is_walkable(touch.normal))
            continue;
        const Vec3 direction = touch.normal.Dot(up) > 0 ? -mover.terrain().outward(touch) : -touch.normal;
        const RVec3 point = around.origin + touch.point;
        const float its_speed = (body.GetPointVelocity(point) - frame).Dot(direction);
        // What comes at the character is left to the step, which bounces it off and reports the hit.
        if (mover.comes_at_it(touch)) continue;
        const MotionProperties &motion = *body.GetMotionProperties();
        const Vec3 lever = Vec3(point - body.GetCenterOfMassPosition()).Cross(direction);
        const float inverse_mass = motion.GetInverseMass() * motion.LockTranslation(direction).LengthSq() +
                                   body.GetInverseInertia().Multiply3x3(lever).Dot(lever);
        const float lag = to_vec3(move.velocity).Dot(direction) - its_speed;
        if (!(lag > 0 && inverse_mass > 0)) continue;
        const float impulse = min(lag / inverse_mass, strength);
        strength -= impulse;
        world.bodies().AddImpulse(body.GetID(), direction * impulse, point);
        // A heavy body gathers speed so slowly that it would fall asleep.
        if (impulse > 0) world.bodies().ResetSleepTimer(body.GetID());
    }
}

// Shares its momentum with a light thing that it steps on, or one that it has just kicked would carry it off.
void tread_on(FjWorld &world, const FjCharacterMove &move, const Body &thing) {
    const Vec3 up = to_vec3(move.up), frame = to_vec3(move.carry) / move.delta_time + to_vec3(move.belt);
    const float inverse_mass = thing.GetMotionProperties()->GetInverseMass();
    const Vec3 lag = frame - thing.GetLinearVelocity();
    world.bodies().AddImpulse(thing.GetID(), (lag - up * lag.Dot(up)) / (inverse_mass + 1 / move.mass));
}

void weigh_on(FjWorld &world, const FjCharacterMove &move, const Body &ground, RVec3 point) {
    const Vec3 gravity = to_vec3(move.gravity);
    if (!ground.IsDynamic() || gravity.Dot(to_vec3(move.up)) >= 0) return;
    float mass = move.mass;
    const float inverse_mass = ground.GetMotionProperties()->GetInverseMass();
    if (world.extras[ground.GetID().GetIndex()].first_joint_end == NO_JOINT_END && mass * inverse_mass > 1) {
        if (move.stands && ground.GetID().GetIndex() != move.ground) tread_on(world, move, ground);
        mass = min(mass, MAX_LOAD / inverse_mass);
        // A foot covers debris, and keeps it from rolling.
        const float width = world.body(move.body).GetShape()->GetLocalBounds().GetSize().ReduceMin();
        if (ground.GetShape()->GetLocalBounds().GetSize().ReduceMax() < 1.5f * width) {
            point = ground.GetCenterOfMassPosition();
            world.bodies().SetAngularVelocity(ground.GetID(), Vec3::sZero());
        }
    }
    // A blow before each step would make the sub-steps of a light bridge ring. So as much as a step takes is a force.
    const Vec3 weight = mass * gravity;
    const float step_time =
        weight.Length() < MAX_WEIGHT_AS_FORCE ? world.previous_delta_time * float(move.collision_steps) : 0;
    world.bodies().AddImpulse(ground.GetID(), weight * max(move.delta_time - step_time, 0.0f), point);
    if (step_time > 0)
        world.body(ground.GetID().GetIndex()).AddForce(weight * min(move.delta_time / step_time, 1.0f), point);
}

} // namespace
} // namespace walking

bool fj_character_move(FjWorld *world, const FjCharacterMove *move, FjCharacterResult *out_result,
                       FjSink touched) noexcept {
    using namespace walking;
    const ferrojolt::QueryLimit work;
    Surroundings around(*world, *move, *world->body(move->body).GetShape());
    Mover mover(around, *move);
    mover.run();

    const Vec3 up = to_vec3(move->up);
    const Touch *ground = mover.footing ? &mover.footing->touch : mover.slope ? &*mover.slope : nullptr;
    Array<FjCharacterContact> contacts = list_contacts(around, mover, ground);
    FjCharacterResult result{};
    store(around.origin + mover.place, result.position);
    result.ground_state = mover.footing ? FJ_ON_GROUND : ground != nullptr ? FJ_ON_STEEP_GROUND : FJ_IN_AIR;
    if (ground != nullptr) {
        result.ground = describe_ground(around, mover.terrain(), *ground, up);
        store(velocity_at(*ground->body, around.origin + ground->point), result.ground_velocity);
        contacts.push_back(result.ground);
    }
    if (const std::optional<Touch> &ceiling = mover.ceiling) {
        const Vec3 velocity = ceiling->body->IsDynamic() ? to_vec3(move->carry) / move->delta_time
                                                         : velocity_at(*ceiling->body, around.origin + ceiling->point);
        result.hit_ceiling = true;
        result.ceiling_speed = velocity.Dot(up);
    }
    if (ferrojolt::OutOfWork()) return false;

    push(*world, *move, around, mover);
    if (ground != nullptr && !ground->spared) weigh_on(*world, *move, *ground->body, around.origin + ground->point);
    *out_result = result;
    give(touched, contacts.data(), contacts.size());
    return true;
}

bool fj_character_fits(const FjWorld *world, const FjCharacterMove *move, const FjShape *shape,
                       bool *out_fits) noexcept {
    using namespace walking;
    const ferrojolt::QueryLimit work;
    const Vec3 place = to_vec3(move->carry);
    // What has moved into it in the step is no reason to refuse, since it will step out of that either way.
    Surroundings present(*world, *move, *world->body(move->body).GetShape()), around(*world, *move, *to_jolt(shape));
    float intruded = -around.padding;
    present.within(place, intruded, [&](const Touch &touch) {
        if (!touch.body->IsStatic()) intruded = min(intruded, touch.gap);
    });
    const auto fits_at = [&](Vec3Arg at, float tolerated) {
        bool fits = true;
        around.within(at, -around.padding - FIT_TOLERANCE, [&](const Touch &touch) {
            fits &= !touch.body->IsStatic() && touch.gap >= tolerated - FIT_TOLERANCE;
        });
        return fits;
    };
    // In the air over a fast lift, it is yet to catch up.
    const Vec3 drifted = place + to_vec3(move->velocity) * world->previous_delta_time;
    *out_fits = fits_at(place, intruded) || (intruded < -around.padding && fits_at(drifted, -around.padding));
    return !ferrojolt::OutOfWork();
}

void fj_character_set_ground(FjWorld *world, uint32_t body, uint32_t ground) noexcept {
    if (std::exchange(world->extras[body].ground, ground) != ground) world->pipeline.pairs.Stir(body);
}
