#include "sleep.h"

#include "access.h"
#include "frame_joint.h"
#include "jolt/src/step/scene.h"

namespace {

// A smaller body's turning counts as if it reached this far, in metres.
constexpr float LEAST_REACH = 0.1f;
// A speed that changes by less than this share of the speed for sleep in a second is steady.
constexpr float STEADY_RATE = 0.01f;
// Jitter does not gain speed in every step for this share of the wait.
constexpr float TREND_SHARE = 0.4f;
// A body that has just been stood on its edge rocks a little, which hides whether it gains speed. It may take
// this many waits to stop.
constexpr float PATIENCE = 4;
// A slow motor builds up its force slowly. It gets this many waits to shift a heavy load.
constexpr float STRAINING_WAITS = 40;
// With this many bodies and contacts, an island sways and creeps from the solver's own errors.
constexpr size_t PILE = 4;
// In m/s. The load of a belt that is slower than this, and than a tenth of the belt, is held back by something.
constexpr float STALLED_SPEED = 1.0e-3f;

// How a body's speed has gone. It lies in the radii of Jolt's three spheres, which waking zeroes and snapshots keep.
// Each time counts up while its trend lasts. Then it turns negative, and runs out.
struct Trend {
    float speed;
    // For how long the speed has grown in every step.
    float gaining;
    // For how long it has been slow, having done nothing but slow down since it was fast. It may yet swing back.
    float coasting;

    void follow(float new_speed, float damping, float limit, float trend_time, float delta_time) {
        // What has just woken may have been set going against a force.
        const bool was_fast = new_speed > limit || speed == 0;
        const float gain = new_speed - std::exchange(speed, new_speed), steady = STEADY_RATE * limit * delta_time;
        if (gain > steady) gaining = min(max(gaining, 0.0f) + delta_time, trend_time);
        else gaining = gaining > 0 ? -trend_time : min(gaining + delta_time, 0.0f);

        // Damping alone never turns a body round.
        const bool braked = -gain > steady + 1.5f * damping * speed * delta_time;
        if (was_fast) coasting = FLT_MIN;
        else if (coasting <= 0) coasting = min(coasting + delta_time, 0.0f);
        else if (braked) coasting = min(coasting + delta_time, trend_time);
        else coasting = coasting > 2 * delta_time ? -trend_time - 2 * delta_time : 0;
    }
};

float speed_of(const Body &body, float reach) {
    return std::sqrt(body.GetLinearVelocity().LengthSq() + body.GetAngularVelocity().LengthSq() * reach * reach);
}

JointEffort effort_of(const Constraint &constraint) {
    if (constraint.GetType() != EConstraintType::TwoBodyConstraint) return JointEffort::None;
    const auto &joint = static_cast<const TwoBodyConstraint &>(constraint);
    if (ferrojolt::IsMovingKinematic(*joint.GetBody1()) || ferrojolt::IsMovingKinematic(*joint.GetBody2()))
        return JointEffort::Moving;
    return joint.GetSubType() == FrameJoint::TYPE ? static_cast<const FrameJoint &>(joint).effort() : JointEffort::None;
}

// Starts the body's wait again if it has strayed further than `room` from where that began, and returns whether so.
bool restart_if_strayed(Body &body, Vec3Arg extent, float room) {
    MotionProperties &motion = *body.GetMotionProperties();
    const Sphere *spheres = ShimAccess::mSleepTestSpheres(motion);
    // Jolt's three points: the centre of mass, and one out along each of the two longest axes.
    const int shortest = extent.GetLowestComponentIndex(), axes[] = {shortest == 0 ? 1 : 0, shortest == 2 ? 1 : 2};
    const Mat44 rotation = Mat44::sRotation(body.GetRotation());
    const RVec3 center = body.GetCenterOfMassPosition();
    const RVec3 points[] = {center, center + extent[axes[0]] * rotation.GetColumn3(axes[0]),
                            center + extent[axes[1]] * rotation.GetColumn3(axes[1])};
#ifdef JPH_DOUBLE_PRECISION
    const RVec3 origin = motion.GetSleepTestOffset();
#else
    const RVec3 origin = RVec3::sZero();
#endif
    const Vec3 shift = Vec3(center - origin) - spheres[0].GetCenter();
    bool strayed = shift.LengthSq() > room * room;
    for (int at = 0; at < 2 && !strayed; ++at) {
        const Vec3 turned = Vec3(points[at + 1] - origin) - spheres[at + 1].GetCenter() - shift;
        // Far out, a small body's points are mostly rounding.
        const float reach = max(extent[axes[at]], max(1.0e-3f, 1.0e-5f * spheres[0].GetCenter().Abs().ReduceMax()));
        strayed = (shift + turned * max(1.0f, LEAST_REACH / reach)).LengthSq() > room * room;
    }
    if (strayed) motion.ResetSleepTestSpheres(points);
    return strayed;
}

} // namespace

Company SleepRules::company_of(size_t bodies, size_t contacts, size_t constraints) {
    if (min(bodies, contacts) >= PILE) return Company::Pile;
    return bodies == 1 && contacts > 0 && constraints == 0 ? Company::Ground : Company::Other;
}

bool SleepRules::rests(Body &body, Company company, float delta_time) const {
    const PhysicsSettings &settings = system.GetPhysicsSettings();
    // A sensor that slept would no longer notice the bodies that do.
    if (!body.GetAllowSleeping() || body.IsSensor()) return false;
    MotionProperties &motion = *body.GetMotionProperties();
    Sphere *spheres = ShimAccess::mSleepTestSpheres(motion);
    const float limit = settings.mPointVelocitySleepThreshold, wait = settings.mTimeBeforeSleep;
    const Vec3 extent = body.GetShape()->GetLocalBounds().GetExtent();

    Trend trend{spheres[0].GetRadius(), spheres[1].GetRadius(), spheres[2].GetRadius()};
    const float trend_time = max(TREND_SHARE * wait, 1.5f * delta_time);
    trend.follow(speed_of(body, max(extent.ReduceMax(), LEAST_REACH)),
                 max(motion.GetLinearDamping(), motion.GetAngularDamping()), limit, trend_time, delta_time);
    const bool strayed =
        restart_if_strayed(body, extent, (company == Company::Pile ? 2.0f : 1.0f) * limit * max(wait, delta_time));
    const float kept[] = {trend.speed, trend.gaining, trend.coasting};
    for (int at = 0; at < 3; ++at) spheres[at] = Sphere(spheres[at].GetCenter(), kept[at]);

    if (strayed || motion.AccumulateSleepTime(delta_time, wait) != ECanSleep::CanSleep) return false;
    if (trend.gaining >= trend_time) return false;
    if (company == Company::Ground && trend.gaining != 0 && ShimAccess::mSleepTestTimer(motion) < PATIENCE * wait)
        return false;
    return company == Company::Pile || trend.coasting == 0 || trend.coasting == FLT_MIN;
}

bool SleepRules::carries(const Body &carrier, const Body &load) const {
    if (ferrojolt::IsMovingKinematic(carrier)) return true;
    const BodyExtra &extra = extras[carrier.GetID().GetIndex()];
    // A hook may make any contact a belt.
    if (!extra.has_surface_velocity && (extra.flags & FJ_BODY_HOOK) == 0) return false;
    const float belt =
        Vec3(extra.surface_linear_velocity).Length() + LEAST_REACH * Vec3(extra.surface_angular_velocity).Length();
    const float stalled = extra.has_surface_velocity ? min(0.1f * belt, STALLED_SPEED) : STALLED_SPEED;
    return max(speed_of(load, LEAST_REACH), speed_of(carrier, LEAST_REACH)) > stalled;
}

SleepRules::Verdict::Verdict(const SleepRules &rules, const BodyID *first_body, const BodyID *last_body,
                             Company company)
    : rules(rules) {
    const PhysicsSettings &settings = rules.system.GetPhysicsSettings();
    AABox velocities;
    float rested = FLT_MAX;
    for (const BodyID *id = first_body; id < last_body && settings.mAllowSleeping; ++id) {
        const Body &body = *rules.system.GetBodyLockInterfaceNoLock().TryGetBody(*id);
        rested = min(rested, ShimAccess::mSleepTestTimer(*body.GetMotionProperties()));
        velocities.Encapsulate(body.GetLinearVelocity());
    }
    // A pile has twice the room to sway in, but not to drift as a whole.
    sleeps = settings.mAllowSleeping && (company != Company::Pile || velocities.GetSqDistanceTo(Vec3::sZero()) <=
                                                                         Square(settings.mPointVelocitySleepThreshold));
    // What holds a single body back is static, and never gives way.
    may_give_way = last_body - first_body > 1 && rested < STRAINING_WAITS * settings.mTimeBeforeSleep;
}

void SleepRules::Verdict::consider(const Constraint &constraint) {
    sleeps &= effort_of(constraint) < (may_give_way ? JointEffort::Straining : JointEffort::Moving);
}

void SleepRules::Verdict::consider(const Body &first, const Body &second) {
    sleeps &= !rules.carries(first, second) && !rules.carries(second, first);
}

bool SleepRules::FallsAsleep(const IslandBuilder &islands, uint32 island, Constraint *const *constraints,
                             float delta_time) const {
    BodyID *first_body = nullptr, *last_body = nullptr;
    uint32 *first_contact = nullptr, *last_contact = nullptr, *first_joint = nullptr, *last_joint = nullptr;
    islands.GetBodiesInIsland(island, first_body, last_body);
    islands.GetContactsInIsland(island, first_contact, last_contact);
    islands.GetConstraintsInIsland(island, first_joint, last_joint);
    const Company company = company_of(last_body - first_body, last_contact - first_contact, last_joint - first_joint);

    islands_seen.fetch_add(1, std::memory_order_relaxed);
    bool all_rest = true;
    for (const BodyID *id = first_body; id < last_body; ++id)
        all_rest &= rests(*system.GetBodyLockInterfaceNoLock().TryGetBody(*id), company, delta_time);
    if (!all_rest) return false;
    Verdict verdict(*this, first_body, last_body, company);
    for (const uint32 *joint = first_joint; joint < last_joint && verdict.sleeps; ++joint)
        verdict.consider(*constraints[*joint]);
    for (const uint32 *contact = first_contact; contact < last_contact && verdict.sleeps; ++contact) {
        const Body *first = nullptr, *second = nullptr;
        ShimAccess::mContactManager(system).GetAffectedBodies(*contact, first, second);
        verdict.consider(*first, *second);
    }
    return verdict.sleeps;
}
