#include "joint_block.h"

#include "jolt/src/finite.h"
#include "shim_joint.h"

namespace {

// Less of a row than this is rounding.
constexpr float LEAST_SHARE_LEFT = 1.0e-11f;
// In metres or radians.
constexpr float ERROR_TO_IGNORE = 2.0e-6f;
// The share of the way to its limit that a motor covers in a step, once it could reach it in one.
constexpr float TAKE_UP = 0.2f;
// A motor with the default strength has more.
constexpr float BOUNDLESS_FORCE = 1.0e14f;

// The velocities of both bodies, or small steps of their poses.
struct Twist {
    Vec3 linear[2], angular[2];

    JPH_INLINE static Twist of(const Body *const bodies[2]) {
        return {{bodies[0]->GetLinearVelocity(), bodies[1]->GetLinearVelocity()},
                {bodies[0]->GetAngularVelocity(), bodies[1]->GetAngularVelocity()}};
    }
    JPH_INLINE float along(const JointRow &row) const {
        return (row.linear * (linear[1] - linear[0]) + row.angular[1] * angular[1] - row.angular[0] * angular[0])
            .ReduceSum();
    }
    JPH_INLINE void push(const JointRow &row, const Vec3 inverse_masses[2], float impulse) {
        const Vec3 size = Vec3::sReplicate(impulse), force = size * row.linear;
        linear[0] -= inverse_masses[0] * force;
        linear[1] += inverse_masses[1] * force;
        angular[0] -= size * row.turn[0];
        angular[1] += size * row.turn[1];
    }
    JPH_INLINE void push(const JointPin &pin, const Vec3 inverse_masses[2], Vec3Arg impulse) {
        linear[0] -= inverse_masses[0] * impulse;
        linear[1] += inverse_masses[1] * impulse;
        angular[0] -= pin.turn(0, impulse);
        angular[1] += pin.turn(1, impulse);
    }
    JPH_INLINE bool is_finite() const { return !((linear[0] + linear[1] + angular[0] + angular[1]) * 0.0f).IsNaN(); }
    // Joints that fight can overflow. The impulses show it, and the joint then starts cold.
    JPH_INLINE void give_to(Body *const bodies[2]) const {
        if (!is_finite()) return;
        for (int end = 0; end < 2; ++end) {
            if (!bodies[end]->IsDynamic()) continue;
            bodies[end]->GetMotionProperties()->ApplyLinearVelocityStep(linear[end]);
            bodies[end]->GetMotionProperties()->ApplyAngularVelocityStep(angular[end]);
        }
    }
};

// How the two bodies give way to an impulse.
struct Mobility {
    Vec3 linear[2];
    Mat44 angular[2];
    bool has_locked_axes = false;

    JPH_INLINE explicit Mobility(const Body *const bodies[2]) {
        measure(0, *bodies[0]);
        measure(1, *bodies[1]);
    }

    JPH_INLINE void measure(int end, const Body &body) {
        if (!body.IsDynamic()) {
            linear[end] = Vec3::sZero();
            angular[end] = Mat44::sZero();
            return;
        }
        const MotionProperties &motion = *body.GetMotionProperties();
        linear[end] = Vec3::sReplicate(motion.GetInverseMass());
        const Mat44 axes = Mat44::sRotation(body.GetRotation() * motion.GetInertiaRotation());
        angular[end] = axes.Multiply3x3RightTransposed(axes.PreScaled(motion.GetInverseInertiaDiagonal()));
        if (motion.GetAllowedDOFs() == EAllowedDOFs::All) return;
        has_locked_axes = true;
        linear[end] = motion.LockTranslation(linear[end]);
        for (uint axis = 0; axis < 3; ++axis) {
            const bool turns = motion.LockAngular(Vec3::sOne())[axis] != 0;
            angular[end].SetColumn3(axis, turns ? motion.LockAngular(angular[end].GetColumn3(axis)) : Vec3::sZero());
        }
    }

    JPH_INLINE float coupling(const JointRow &a, const JointRow &b) const {
        return (a.linear * b.linear * (linear[0] + linear[1]) + a.angular[0] * b.turn[0] + a.angular[1] * b.turn[1])
            .ReduceSum();
    }

    JPH_INLINE void aim(JointRow &row, Vec3Arg axis, bool is_angular, const Vec3 arms[2]) const {
        row.linear = is_angular ? Vec3::sZero() : axis;
        for (int end = 0; end < 2; ++end) {
            row.angular[end] = is_angular ? axis : arms[end].Cross(axis);
            row.turn[end] = angular[end].Multiply3x3(row.angular[end]);
        }
    }

    JPH_INLINE float take_out(JointRow &row, const JointRow &lock) const {
        const float share = coupling(row, lock) * lock.mass;
        row.linear -= share * lock.linear;
        for (int end = 0; end < 2; ++end) {
            row.angular[end] -= share * lock.angular[end];
            row.turn[end] -= share * lock.turn[end];
        }
        return share;
    }

    // Returns false if the locks leave the coordinate no way to change.
    JPH_INLINE bool make_row(JointRow &row, const Coordinate &coordinate, const Vec3 arms[2], const JointPin *pin,
                             const JointRow *locks, size_t count) const {
        aim(row, coordinate.axis, coordinate.angular, arms);
        const float whole = coupling(row, row);
        row.pin_share = Vec3::sZero();
        if (pin != nullptr) {
            const Vec3 share = row.pin_share = pin->impulse_for(pin->speed_of_turning(-row.turn[0], row.turn[1]));
            row.linear = -share;
            for (int end = 0; end < 2; ++end) {
                row.angular[end] -= pin->torque(end, share);
                row.turn[end] -= pin->turn(end, share);
            }
        }
        for (size_t lock = 0; lock < count; ++lock) row.shares[lock] = take_out(row, locks[lock]);
        row.inverse_mass = coupling(row, row);
        if (ferrojolt::IsImmovable(row.inverse_mass) || !(row.inverse_mass > LEAST_SHARE_LEFT * whole)) return false;
        row.mass = 1 / row.inverse_mass;
        row.slot = coordinate.slot;
        row.motor_slot = coordinate.motor_slot;
        return true;
    }
};

// Leaves out what the bodies' locked axes hold already. That is a matter of geometry, so it is judged with unit masses.
void drop_redundant(JointPose &pose, Mobility unit) {
    const auto ones_where_free = [](Vec3Arg v) {
        return Vec3::sAnd(Vec3::sOne(), Vec3(Vec3::sGreater(v, Vec3::sZero()).ReinterpretAsFloat()));
    };
    float lever = 0.01f;
    for (int end = 0; end < 2; ++end) {
        unit.linear[end] = ones_where_free(unit.linear[end]);
        unit.angular[end] = Mat44::sScale(ones_where_free(unit.angular[end].GetDiagonal3()));
        if (unit.angular[end].GetDiagonal3() != Vec3::sZero()) lever = max(lever, pose.arms[end].Length());
    }
    const Vec3 arms[2] = {pose.arms[0] / lever, pose.arms[1] / lever};

    JointRow rows[6];
    for (uint at = 0; at < pose.locked.size(); ++at)
        unit.aim(rows[at], pose.locked[at].axis, pose.locked[at].angular, arms);
    for (uint kept = 0; kept < pose.locked.size(); ++kept) {
        // The freest comes next, as one that barely moves would magnify its error.
        uint best = kept;
        for (uint at = kept; at < pose.locked.size(); ++at) {
            rows[at].inverse_mass = unit.coupling(rows[at], rows[at]);
            if (rows[at].inverse_mass > 1.01f * rows[best].inverse_mass) best = at;
        }
        if (!(rows[best].inverse_mass > LEAST_FREEDOM_SQUARED)) {
            pose.locked.resize(kept);
            break;
        }
        std::swap(rows[kept], rows[best]);
        std::swap(pose.locked[kept], pose.locked[best]);
        rows[kept].mass = 1 / rows[kept].inverse_mass;
        for (uint at = kept + 1; at < pose.locked.size(); ++at) unit.take_out(rows[at], rows[kept]);
    }

    uint kept = 0;
    for (const Coordinate &coordinate : pose.free) {
        JointRow row;
        if (unit.make_row(row, coordinate, arms, nullptr, rows, pose.locked.size()) &&
            row.inverse_mass > LEAST_FREEDOM_SQUARED)
            pose.free[kept++] = coordinate;
    }
    pose.free.resize(kept);
}

void turn_pin_into_rows(JointPose &pose) {
    const StaticArray<Coordinate, 6> angles = pose.locked;
    pose.locked.clear();
    for (uint axis = 0; axis < 3; ++axis)
        pose.locked.push_back(
            {Mat44::sIdentity().GetColumn3(axis), false, uint8_t(pose.pin_slot + axis), UNKEPT, pose.pin_error[axis]});
    for (const Coordinate &angle : angles) pose.locked.push_back(angle);
}

// Leaves in the pose what needs a row. Returns the pin, if that is solved as one.
JPH_INLINE const JointPin *prepare(JointPose &pose, const Mobility &mobility, JointPin &pin) {
    if (pose.pinned) {
        const float inverse_mass = (mobility.linear[0] + mobility.linear[1]).GetX();
        if (!mobility.has_locked_axes && pin.set_up(inverse_mass, mobility.angular, pose.arms)) return &pin;
        turn_pin_into_rows(pose);
    }
    if (mobility.has_locked_axes) drop_redundant(pose, mobility);
    return nullptr;
}

float beyond_limits(const Coordinate &coordinate) {
    return coordinate.value - Clamp(coordinate.value, coordinate.min, coordinate.max);
}

bool has_soft_limits(const Coordinate &coordinate) {
    return coordinate.drive != nullptr && coordinate.drive->spring.strength > 0;
}

// One implicit step of a spring, which is stable at any stiffness.
void set_spring(JointRow &row, const FjSpring &spring, float stretch, float delta_time) {
    const float rate = 2 * JPH_PI * spring.strength;
    const float stiffness = spring.by_frequency ? row.mass * rate * rate : spring.strength;
    const float damping = spring.by_frequency ? 2 * row.mass * rate * spring.damping : spring.damping;
    const float resistance = max(damping + delta_time * stiffness, 1.0e-24f);
    row.softness = 1 / (delta_time * resistance);
    row.target -= stiffness / resistance * stretch;
    row.stretch = stretch;
}

void set_idle(JointRow &row) {
    row.slowest = -FLT_MAX;
    row.fastest = FLT_MAX;
    row.target = row.softness = row.least = row.most = row.stretch = 0;
    row.runs = false;
}

void set_limits_and_motor(JointRow &row, const Coordinate &coordinate, float delta_time) {
    set_idle(row);
    // It may use up the room that it has, so no speed takes it past a limit.
    const float slowest = max(min(coordinate.min - coordinate.value, 0.0f), -1.0e30f) / delta_time;
    const float fastest = min(max(coordinate.max - coordinate.value, 0.0f), 1.0e30f) / delta_time;
    const bool soft = has_soft_limits(coordinate);
    if (!soft) row.slowest = slowest, row.fastest = fastest;
    if (coordinate.drive == nullptr) return;

    const FjJointAxis &drive = *coordinate.drive;
    row.most = (drive.motor != 0 ? drive.max_force : drive.friction) * delta_time;
    row.least = -row.most;
    if ((drive.motor & FJ_MOTOR_VELOCITY) != 0) row.target = coordinate.target_velocity;
    if ((drive.motor & FJ_MOTOR_POSITION) != 0)
        return set_spring(row, drive.motor_spring, coordinate.past_target, delta_time);
    // A spring would never stop a boundless motor.
    const float wanted = row.target;
    if (!soft || drive.max_force > BOUNDLESS_FORCE) row.target = Clamp(wanted, slowest, fastest);
    row.runs = wanted != 0 && row.target == wanted;
    if (soft || row.target == wanted) return;
    // It coasts up to the limit, and takes up a sag gently. All at once, an arm of several joints would shake.
    row.target *= TAKE_UP;
    (wanted > 0 ? row.least : row.most) = 0;
}

void set_soft_limit(JointRow &row, const Coordinate &coordinate, float delta_time) {
    set_idle(row);
    row.motor_slot = std::exchange(row.slot, UNKEPT);
    if (coordinate.value >= coordinate.max || coordinate.min == coordinate.max) row.least = -FLT_MAX;
    if (coordinate.value <= coordinate.min || coordinate.min == coordinate.max) row.most = FLT_MAX;
    set_spring(row, coordinate.drive->spring, beyond_limits(coordinate), delta_time);
}

// Finds the impulses of a row's motor and limit together, so they never fight. Returns by how much their sum grew.
JPH_INLINE float solve_free_row(JointRow &row, float speed, bool yielding) {
    const float before = row.motor_impulse, held = row.impulse;
    const float unlimited = speed - row.inverse_mass * held;
    float motor = before + row.motor_mass * (row.target - unlimited - row.softness * before);
    if (yielding && row.runs) {
        const float holding = before - row.mass * unlimited;
        if (row.target > 0) motor = min(motor, max(max(before, holding), 0.0f));
        else motor = max(motor, min(min(before, holding), 0.0f));
    }
    motor = Clamp(motor, row.least, row.most);
    const float reached = unlimited + row.inverse_mass * (motor - before);
    const float allowed = Clamp(reached, row.slowest, row.fastest);
    float limit = 0;
    if (allowed != reached) {
        if (row.softness > 0) motor = Clamp((row.target - allowed) / row.softness, row.least, row.most);
        limit = (allowed - unlimited) * row.mass - (motor - before);
    }
    row.motor_impulse = motor;
    row.impulse = limit;
    return (motor - before) + (limit - held);
}

} // namespace

void JointBlock::set_up(Body *const bodies[2], JointPose &pose, const JointValues &impulses, float delta_time) {
    const Mobility mobility(bodies);
    inverse_masses[0] = mobility.linear[0];
    inverse_masses[1] = mobility.linear[1];
    clear();
    const JointPin *whole_pin = prepare(pose, mobility, pin);
    pinned = whole_pin != nullptr;
    pin_slot = pose.pin_slot;
    pin_impulse = to_vec3(impulses + pin_slot);
    const auto add = [&](const Coordinate &coordinate) {
        rows.resize(rows.size() + 1);
        if (mobility.make_row(rows.back(), coordinate, pose.arms, whole_pin, rows.data(), locks)) return true;
        rows.pop_back();
        return false;
    };
    // The impulses are kept as those of the plain rows, which do not change with the bodies' masses.
    const auto share_out = [&](const JointRow &row, float impulse) {
        pin_impulse += row.pin_share * impulse;
        for (size_t lock = 0; lock < locks; ++lock) rows[lock].impulse += row.shares[lock] * impulse;
    };
    const auto resume = [&](JointRow &row) {
        row.impulse = impulses[row.slot];
        row.motor_impulse = Clamp(impulses[row.motor_slot], row.least, row.most);
        row.driven = row.least != row.most;
        row.motor_mass = 1 / (row.inverse_mass + row.softness);
        share_out(row, row.impulse + row.motor_impulse);
    };

    for (const Coordinate &coordinate : pose.locked) {
        if (!add(coordinate)) continue;
        share_out(rows.back(), rows.back().impulse = impulses[coordinate.slot]);
        ++locks;
    }
    for (const Coordinate &coordinate : pose.free) {
        const bool soft = has_soft_limits(coordinate);
        if (!soft || coordinate.drive->motor != 0 || coordinate.drive->friction > 0) {
            if (!add(coordinate)) continue;
            if (soft) rows.back().slot = UNKEPT;
            set_limits_and_motor(rows.back(), coordinate, delta_time);
            resume(rows.back());
        }
        if (soft && (coordinate.value <= coordinate.min || coordinate.value >= coordinate.max) && add(coordinate)) {
            set_soft_limit(rows.back(), coordinate, delta_time);
            resume(rows.back());
        }
    }
}

void JointBlock::warm_start(Body *const bodies[2], float ratio) {
    Twist twist = Twist::of(bodies);
    if (pinned) twist.push(pin, inverse_masses, pin_impulse *= ratio);
    for (size_t at = 0; at < rows.size(); ++at) {
        JointRow &row = rows[at];
        row.impulse *= ratio;
        twist.push(row, inverse_masses, at < locks ? row.impulse : row.impulse + (row.motor_impulse *= ratio));
    }
    twist.give_to(bodies);
}

bool JointBlock::solve(Body *const bodies[2], bool yielding) {
    // The locks' impulses do not show in the other rows, so those need not wait for them.
    Twist twist = Twist::of(bodies), before = twist;
    bool changed = false;
    if (pinned) {
        const Vec3 impulse = pin.impulse_for(twist.linear[0] - twist.linear[1] -
                                             pin.speed_of_turning(twist.angular[0], twist.angular[1]));
        pin_impulse += impulse;
        twist.push(pin, inverse_masses, impulse);
        changed = impulse != Vec3::sZero();
    }
    JointRow *row = rows.data();
    for (const JointRow *end = row + locks; row < end; ++row) {
        const float impulse = -row->mass * before.along(*row);
        row->impulse += impulse;
        twist.push(*row, inverse_masses, impulse);
        changed |= impulse != 0;
    }
    for (const JointRow *end = rows.data() + rows.size(); row < end; ++row) {
        const float speed = before.along(*row);
        if (!row->driven && row->impulse == 0 && speed >= row->slowest && speed <= row->fastest) continue;
        const float impulse = solve_free_row(*row, speed, yielding);
        if (impulse == 0) continue;
        twist.push(*row, inverse_masses, impulse);
        before = twist;
        changed = true;
    }
    twist.give_to(bodies);
    return changed;
}

void JointBlock::store(JointValues &impulses) const {
    float shared[6] = {};
    Vec3 pin_shared = Vec3::sZero();
    for (size_t at = rows.size(); at-- > 0;) {
        const JointRow &row = rows[at];
        float impulse = impulses[row.slot] = at < locks ? row.impulse - shared[at] : row.impulse;
        if (at >= locks) impulse += impulses[row.motor_slot] = row.motor_impulse;
        for (size_t lock = 0; lock < min(at, locks); ++lock) shared[lock] += row.shares[lock] * impulse;
        pin_shared += row.pin_share * impulse;
    }
    if (pinned) ::store(pin_impulse - pin_shared, impulses + pin_slot);
    impulses[UNKEPT] = 0;
}

JointEffort JointBlock::effort(const Body *const bodies[2]) const {
    const Twist twist = Twist::of(bodies);
    JointEffort effort = JointEffort::None;
    for (const JointRow *row = rows.data() + locks; row < rows.data() + rows.size(); ++row) {
        const float speed = twist.along(*row), stretch = std::abs(row->stretch), target = std::abs(row->target);
        if (row->runs && speed * Sign(row->target) > min(0.01f * target, 1.0e-3f)) return JointEffort::Moving;
        if (row->runs && std::abs(row->motor_impulse) < row->most) effort = JointEffort::Straining;
        // A spring that is half a millimetre from its goal has arrived, and so has one that would take minutes.
        if (stretch > 5.0e-4f && -speed * Sign(row->stretch) > max(min(stretch, 0.2f) / 200, 1.0e-4f))
            return JointEffort::Moving;
    }
    return effort;
}

float JointBlock::correct(Body *const bodies[2], JointPose &pose, float baumgarte, const JointDrift &drift) {
    float worst = pose.pinned ? pose.pin_error.Abs().ReduceMax() : 0;
    for (const Coordinate &coordinate : pose.locked) worst = max(worst, std::abs(coordinate.value));
    uint broken = 0;
    for (Coordinate &coordinate : pose.free) {
        coordinate.value = beyond_limits(coordinate);
        if (coordinate.value == 0 || has_soft_limits(coordinate)) continue;
        worst = max(worst, std::abs(coordinate.value));
        pose.free[broken++] = coordinate;
    }
    pose.free.resize(broken);
    if (!(worst > ERROR_TO_IGNORE)) return 0;

    const Mobility mobility(bodies);
    JointPin pin;
    const JointPin *whole_pin = prepare(pose, mobility, pin);
    Twist step{{Vec3::sZero(), Vec3::sZero()}, {Vec3::sZero(), Vec3::sZero()}};
    Vec3 pin_change = Vec3::sZero();
    if (whole_pin != nullptr) {
        const Vec3 most = Vec3::sReplicate(drift.linear), whole = Vec3::sClamp(pose.pin_error, -most, most);
        pin_change = -whole - baumgarte * (pose.pin_error - whole);
        step.push(pin, mobility.linear, pin.impulse_for(pin_change));
    }
    JointRow rows[7];
    float changes[6];
    size_t count = 0;
    // What the row has to change by, beyond what the locks' own changes bring.
    const auto change_of = [&](const Coordinate &coordinate, float angular_drift) {
        const float most = coordinate.angular ? angular_drift : drift.linear,
                    whole = Clamp(coordinate.value, -most, most);
        // Turning a link about one pin pulls it off its next, and an overloaded chain had better bend than part.
        float change = -whole - (coordinate.angular ? 0.5f : 1.0f) * baumgarte * (coordinate.value - whole);
        for (size_t lock = 0; lock < count; ++lock) change -= rows[count].shares[lock] * changes[lock];
        return change - rows[count].pin_share.Dot(pin_change);
    };
    for (const Coordinate &coordinate : pose.locked) {
        if (!mobility.make_row(rows[count], coordinate, pose.arms, whole_pin, rows, count)) continue;
        changes[count] = change_of(coordinate, drift.locked_angle);
        step.push(rows[count], mobility.linear, rows[count].mass * changes[count]);
        ++count;
    }
    for (const Coordinate &coordinate : pose.free) {
        if (!mobility.make_row(rows[count], coordinate, pose.arms, whole_pin, rows, count)) continue;
        const float change = change_of(coordinate, drift.limited_angle) - step.along(rows[count]);
        if (change * coordinate.value < 0) step.push(rows[count], mobility.linear, rows[count].mass * change);
    }
    if (!step.is_finite()) return 0;
    for (int end = 0; end < 2; ++end) {
        if (!bodies[end]->IsDynamic()) continue;
        bodies[end]->AddPositionStep(step.linear[end]);
        bodies[end]->AddRotationStep(step.angular[end]);
    }
    return worst;
}
