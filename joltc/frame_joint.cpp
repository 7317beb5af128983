#include "frame_joint.h"

#include "gear_train.h"

namespace {

constexpr int ALONG_X = 0, ABOUT_X = 3, ABOUT_Y = 4, ABOUT_Z = 5;
constexpr uint32_t TRANSLATION = 0b000'111, ROTATION = 0b111'000, SWING = 0b110'000;
// A cone that is narrower is a lock, and limits that come as close to half a turn both ways are none.
constexpr float HALF_A_DEGREE = DegreesToRadians(0.5f);
// Of a path that a body follows without lagging, in metres.
constexpr float TIGHTEST_BEND = 0.1f;
// In metres or radians. A joint that is off by less is corrected once in a step.
constexpr float ONE_PASS_ERROR = 1.0e-3f;

// Where each axis keeps its impulses among a kind's values. Snapshots store them so.
struct Slots {
    uint8_t limit[6], motor[6];
};

const Slots &slots_of(uint32_t kind, uint32_t locked) {
    constexpr uint8_t NO = UNKEPT;
    static constexpr Slots KINDS[] = {
        {{3, 4, 5, 0, 1, 2}, {NO, NO, NO, NO, NO, NO}},      // Fixed
        {{0, 1, 2, NO, NO, NO}, {NO, NO, NO, NO, NO, NO}},   // Point
        {{0, NO, NO, NO, NO, NO}, {NO, NO, NO, NO, NO, NO}}, // Distance
        {{3, 4, 5, 6, 1, 2}, {NO, NO, NO, 0, NO, NO}},       // Hinge
        {{6, 1, 2, 3, 4, 5}, {0, NO, NO, NO, NO, NO}},       // Slider
        {{0, 1, 2, NO, 3, NO}, {NO, NO, NO, NO, NO, NO}},    // Cone
        {{0, 1, 2, 5, 3, 4}, {NO, NO, NO, 6, 7, 8}},         // Swing and twist
        {{0, 1, 2, 8, 6, 7}, {12, 13, 14, 15, 16, 17}},      // Six axes
        {{3, 1, 2, NO, 4, 5}, {0, NO, NO, NO, NO, NO}},      // Path
    };
    static constexpr Slots FOLLOWED_PATH = {{3, 1, 2, 6, 7, 8}, {0, NO, NO, NO, NO, NO}};
    return kind == FJ_JOINT_PATH && (locked & ROTATION) == ROTATION ? FOLLOWED_PATH : KINDS[kind];
}

uint32_t axes_locked_by(const FjJointDesc &desc) {
    switch (desc.kind) {
    case FJ_JOINT_FIXED: return TRANSLATION | ROTATION;
    case FJ_JOINT_HINGE: return TRANSLATION | SWING;
    case FJ_JOINT_SLIDER: return 0b110 | ROTATION;
    case FJ_JOINT_DISTANCE:
    case FJ_JOINT_SIX_DOF: return 0;
    case FJ_JOINT_PATH:
        return 0b110 | (desc.path_rotation == FJ_PATH_FREE ? 0 : SWING) |
               (desc.path_rotation == FJ_PATH_FOLLOW ? ROTATION : 0);
    default: return TRANSLATION;
    }
}

bool is_driven(const FjJointAxis &axis) { return axis.motor != 0 || axis.friction > 0 || axis.spring.strength > 0; }
bool has_target(const FjJointAxis &axis) { return (axis.motor & FJ_MOTOR_POSITION) != 0; }

// Within half a turn of zero.
float wrapped(float angle) { return angle - (angle > JPH_PI ? 2 * JPH_PI : angle < -JPH_PI ? -2 * JPH_PI : 0); }

} // namespace

// Measures a joint.
class FrameJoint::Survey {
public:
    // With a `delta_time` of zero, motors and friction are left out.
    JPH_INLINE Survey(const FrameJoint &joint, float delta_time)
        : joint(joint), axes(joint.axes), slots(slots_of(joint.kind, joint.locked)), delta_time(delta_time) {
        const bool has_frames = joint.kind != FJ_JOINT_POINT && joint.kind != FJ_JOINT_DISTANCE;
        for (int end = 0; end < 2; ++end) {
            const Quat rotation = joint.RotationOf(end);
            pose.arms[end] = rotation * joint.anchors[end];
            frames[end] = has_frames ? rotation * joint.frames[end] : rotation;
        }
        gap = Vec3(joint.CenterOf(1) - joint.CenterOf(0)) + pose.arms[1] - pose.arms[0];
    }

    float place_on_path() const { return joint.path->nearest_to(frames[0].InverseRotate(gap)); }
    // Of a distance joint. With no length, it is the last one that it had.
    Vec3 direction() const { return unit_or(gap, to_vec3(joint.values + 1)); }

    JPH_INLINE JointPose &measure() {
        // A pin keeps its impulses side by side, which a slider that is shut does not.
        const bool has_pin = (joint.locked & TRANSLATION) == TRANSLATION && slots.limit[1] == slots.limit[0] + 1;
        if (has_pin) measure_pin();
        else if (joint.path != nullptr) measure_path();
        else if (joint.kind == FJ_JOINT_DISTANCE) measure_distance();
        else measure_translation();
        if (joint.kind == FJ_JOINT_POINT || joint.kind == FJ_JOINT_DISTANCE) return pose;

        const uint32_t swing = joint.locked & SWING;
        if ((joint.locked & ROTATION) == ROTATION && axes[ABOUT_X].min == 0) measure_weld();
        else if (swing == SWING) measure_hinge();
        else if (swing != 0) measure_universal(swing == 1 << ABOUT_Z ? ABOUT_Y : ABOUT_Z);
        else if (matters(ABOUT_X) || matters(ABOUT_Y) || matters(ABOUT_Z)) measure_ball();
        return pose;
    }

private:
    bool is_locked(int axis) const { return (joint.locked >> axis & 1) != 0; }
    bool matters(int axis) const { return axes[axis].limited || (delta_time > 0 && is_driven(axes[axis])); }

    void lock(int axis, Vec3Arg direction, float error) {
        pose.locked.push_back({direction, axis >= ABOUT_X, slots.limit[axis], UNKEPT, error});
    }

    Coordinate &add_free(int axis, Vec3Arg direction, float value) {
        const FjJointAxis &own = axes[axis];
        pose.free.push_back({direction, axis >= ABOUT_X, slots.limit[axis], slots.motor[axis], value, own.min, own.max,
                             is_driven(own) ? &own : nullptr, value - own.target_position, own.target_velocity});
        return pose.free.back();
    }

    void add(int axis, Vec3Arg direction, float value) {
        if (is_locked(axis)) lock(axis, direction, value - axes[axis].min);
        else if (matters(axis)) add_free(axis, direction, value);
    }

    // An angle counts from the middle of its limits, so that the nearer one holds it and a motor goes between them.
    void add_angle(int axis, Vec3Arg direction, float angle) {
        const FjJointAxis &own = axes[axis];
        const float middle = own.limited ? 0.5f * (own.min + own.max) : own.target_position;
        add(axis, direction, middle + wrapped(angle - middle));
    }

    JPH_INLINE void measure_pin() {
        const Vec3 fixed_at(axes[0].min, axes[1].min, axes[2].min);
        const Vec3 offset = fixed_at == Vec3::sZero() ? fixed_at : frames[0] * fixed_at;
        pose.arms[0] += offset;
        pose.pinned = true;
        pose.pin_error = gap - offset;
        pose.pin_slot = slots.limit[ALONG_X];
    }

    void measure_translation() {
        pose.arms[0] += gap;
        const Mat44 first = Mat44::sRotation(frames[0]);
        for (int axis = 0; axis < 3; ++axis) add(axis, first.GetColumn3(axis), gap.Dot(first.GetColumn3(axis)));
    }

    void measure_distance() {
        pose.arms[0] += gap;
        add(ALONG_X, direction(), gap.Length());
    }

    // Also turns the frames, so that the rotation is measured against the path's own.
    void measure_path() {
        const JointPath &path = *joint.path;
        const float fraction = place_on_path();
        const JointPath::Place place = path.at(fraction);
        const Vec3 tangent = frames[0] * place.tangent, normal = frames[0] * place.normal, side = tangent.Cross(normal);
        const Vec3 off = gap - frames[0] * place.position;
        pose.arms[0] += gap;
        lock(1, normal, off.Dot(normal));
        lock(2, side, off.Dot(side));

        Coordinate &along = add_free(ALONG_X, tangent, off.Dot(tangent));
        along.past_target = fraction - axes[ALONG_X].target_position;
        if (path.loops()) along.past_target -= path.end() * std::round(along.past_target / path.end());
        else along.min = -place.behind, along.max = place.ahead;

        frames[0] = Mat44(Vec4(tangent, 0), Vec4(normal, 0), Vec4(side, 0), Vec4(0, 0, 0, 1)).GetQuaternion();
        if (joint.path_rotation != FJ_PATH_YAW) return;
        const Quat x_to_y(0.5f, 0.5f, 0.5f, 0.5f);
        for (Quat &frame : frames) frame = frame * x_to_y;
    }

    Quat relative_rotation() const { return (frames[0].Conjugated() * frames[1]).EnsureWPositive(); }

    void measure_weld() {
        const Vec3 error = 2 * (frames[1] * frames[0].Conjugated()).EnsureWPositive().GetXYZ();
        lock(ABOUT_X, Vec3::sAxisX(), error.GetX());
        lock(ABOUT_Y, Vec3::sAxisY(), error.GetY());
        lock(ABOUT_Z, Vec3::sAxisZ(), error.GetZ());
    }

    void measure_hinge() {
        Quat swing, twist;
        relative_rotation().GetSwingTwist(swing, twist);
        const Mat44 first = Mat44::sRotation(frames[0]);
        lock(ABOUT_Y, first.GetAxisY(), 2 * swing.GetY());
        lock(ABOUT_Z, first.GetAxisZ(), 2 * swing.GetZ());
        if (matters(ABOUT_X)) add_angle(ABOUT_X, first.GetAxisX(), 2 * ATan2(twist.GetX(), twist.GetW()));
    }

    // It swings about one axis alone, through any angle.
    void measure_universal(int free_axis) {
        const Mat44 first = Mat44::sRotation(frames[0]), second = Mat44::sRotation(frames[1]);
        const Vec3 pin = first.GetColumn3(free_axis - ABOUT_X), turned_pin = second.GetColumn3(free_axis - ABOUT_X);
        const Vec3 rest = first.GetAxisX(), limb = second.GetAxisX();
        lock(ABOUT_Y + ABOUT_Z - free_axis, unit_or(limb.Cross(pin), rest), limb.Dot(pin));
        add_angle(ABOUT_X, limb, ATan2(pin.Cross(turned_pin).Dot(limb), pin.Dot(turned_pin)));
        add_angle(free_axis, pin, ATan2(rest.Cross(limb).Dot(pin), rest.Dot(limb)));
    }

    // An angle with limits is driven and held as `position_on` gives it. A motor without turns the second frame's axis.
    void measure_ball() {
        const Quat rotation = relative_rotation();
        Quat swing, twist;
        rotation.GetSwingTwist(swing, twist);
        const Mat44 first = Mat44::sRotation(frames[0]), second = Mat44::sRotation(frames[1]);
        const Vec3 rest = first.GetAxisX(), limb = second.GetAxisX();
        const float half_sine = swing.GetXYZ().Length();
        const Vec4 angles =
            2 * Vec4::sATan2(Vec4(twist.GetX(), half_sine, 0, 0), Vec4(twist.GetW(), swing.GetW(), 1, 1));
        const Vec3 pin = half_sine > 1.0e-9f ? swing.GetXYZ() / half_sine : Vec3::sAxisY();
        const Vec3 swung = pin * angles.GetY();

        // How the swing's Y and Z change with the angular velocity. It and the twist lose their meaning at half a turn.
        const float stretch =
            half_sine > 1.0e-3f ? angles.GetY() / max(2 * half_sine * swing.GetW(), 0.1f * half_sine) : 1;
        const Vec3 along = first.Multiply3x3(pin), across = stretch * limb.Cross(along);
        const Vec3 rates[] = {(rest + limb) / max(1 + rest.Dot(limb), 0.02f), pin.GetY() * along - pin.GetZ() * across,
                              pin.GetZ() * along + pin.GetY() * across};

        const float share =
            joint.has_cone && axes[ABOUT_Y].motor == FJ_MOTOR_VELOCITY ? share_within_cone(swung, rates, second) : 1;
        const Vec3 past_target = delta_time > 0 ? turn_from_target(rotation, twist) : Vec3::sZero();
        for (int at = 0; at < 3; ++at) {
            const int axis = ABOUT_X + at;
            if (at == 0 && axes[axis].limited) {
                add_angle(axis, rates[0], angles.GetX());
            } else if (axes[axis].limited && !joint.has_cone) {
                add(axis, rates[at], swung[at]);
            } else if (delta_time > 0 && is_driven(axes[axis])) {
                pose.free.push_back({second.GetColumn3(at), true, UNKEPT, slots.motor[axis], 0, -FLT_MAX, FLT_MAX,
                                     &axes[axis], past_target[at], (at == 0 ? 1 : share) * axes[axis].target_velocity});
            }
        }
        if (joint.has_cone) add_cone(swung, rates);
    }

    Vec3 cone_radii() const { return Vec3(1, axes[ABOUT_Y].max, axes[ABOUT_Z].max); }

    // The cone stands between its tangents where the swing points at it, and opposite.
    void add_cone(Vec3Arg swung, const Vec3 rates[3]) {
        const Vec3 radii = cone_radii(), outward = unit_or(swung / radii, Vec3::sAxisY()) / radii;
        const float reach = 1 / outward.Length();
        const Vec3 normal = outward * reach;
        pose.free.push_back({normal.GetY() * rates[1] + normal.GetZ() * rates[2], true, slots.limit[ABOUT_Y], UNKEPT,
                             normal.Dot(swung), -reach, reach});
    }

    // How much of their speed takes the swing motors no further than the cone in this step.
    float share_within_cone(Vec3Arg swung, const Vec3 rates[3], Mat44Arg second) const {
        const Vec3 spin = second.Multiply3x3(Vec3(0, axes[ABOUT_Y].target_velocity, axes[ABOUT_Z].target_velocity));
        const Vec3 from = swung / cone_radii();
        const Vec3 way = Vec3(0, rates[1].Dot(spin), rates[2].Dot(spin)) * delta_time / cone_radii();
        const float square = way.LengthSq(), outward = from.Dot(way), room = 1 - from.LengthSq();
        if (!(square > 1.0e-20f)) return 1;
        return min(1.0f, (std::sqrt(outward * outward + square * (room > 1.0e-5f ? room : 0)) - outward) / square);
    }

    // About the axes of the second frame, for those motors that work about them.
    Vec3 turn_from_target(QuatArg rotation, QuatArg twist) const {
        const bool x = has_target(axes[ABOUT_X]), y = has_target(axes[ABOUT_Y]), z = has_target(axes[ABOUT_Z]);
        if (!x && !y && !z) return Vec3::sZero();
        const Vec3 swing(0, axes[ABOUT_Y].target_position, axes[ABOUT_Z].target_position);
        const bool twists = x && !axes[ABOUT_X].limited;
        const Quat target = Quat::sRotation(unit_or(swing, Vec3::sAxisY()), swing.Length()) *
                            (twists ? Quat::sRotation(Vec3::sAxisX(), axes[ABOUT_X].target_position) : twist);
        Quat turn = (rotation.Conjugated() * target).EnsureWPositive();
        // What no motor turns is left out.
        const Vec3 driven(x ? 1.0f : 0.0f, y ? 1.0f : 0.0f, z ? 1.0f : 0.0f);
        const int count = int(x) + int(y) + int(z);
        if (count == 1) turn = turn.GetTwist(driven);
        if (count == 2) turn = turn * turn.GetTwist(Vec3::sOne() - driven).Conjugated();
        return -2 * turn.GetXYZ();
    }

    const FrameJoint &joint;
    const FjJointAxis *axes;
    const Slots &slots;
    float delta_time;
    Quat frames[2];
    // From the first anchor to the second.
    Vec3 gap;
    JointPose pose;
};

FrameJoint::FrameJoint(const FjJointDesc &desc, const JointEnd &first, const JointEnd &second,
                       const WorldConstraints &world)
    : ShimJoint(desc.kind, first, second), kind(desc.kind), path_rotation(desc.path_rotation), world(world) {
    std::copy_n(desc.axes, 6, axes);
    if (kind == FJ_JOINT_PATH) path = std::make_unique<JointPath>(desc);
    if (fj_joint_layouts[kind].directions > 0) store(Vec3::sAxisY(), values + fj_joint_layouts[kind].impulses);
    if (kind == FJ_JOINT_CONE) axes[ABOUT_Z] = axes[ABOUT_Y];
    if (kind == FJ_JOINT_SWING_TWIST) axes[ABOUT_Y].friction = axes[ABOUT_Z].friction = axes[ABOUT_X].friction;

    const bool conical = kind == FJ_JOINT_CONE || kind == FJ_JOINT_SWING_TWIST;
    size_t rows = kind == FJ_JOINT_PATH ? 1 : 0;
    for (int at = 0; at < 6; ++at) {
        FjJointAxis &axis = axes[at];
        const bool narrow = conical && at >= ABOUT_Y && axis.limited && axis.max < HALF_A_DEGREE;
        if (narrow || (axes_locked_by(desc) >> at & 1) != 0) axis = {0, 0, true, {}, 0, 0, 0, 0, 0, {}};
        if (at >= ABOUT_X && min(-axis.min, axis.max) > JPH_PI - HALF_A_DEGREE) axis.limited = false;
        if (!axis.limited) axis.min = -FLT_MAX, axis.max = FLT_MAX;
        const bool soft = axis.spring.strength > 0;
        if (axis.min == axis.max && !soft) locked |= 1 << at;
        if (!soft || kind != FJ_JOINT_SIX_DOF) axis.target_position = Clamp(axis.target_position, axis.min, axis.max);
        rows += size_t(axis.limited || is_driven(axis)) + size_t(soft);
    }
    // A rope's ends may pass each other.
    if (kind == FJ_JOINT_DISTANCE && axes[ALONG_X].min == 0 && axes[ALONG_X].max > 0) axes[ALONG_X].min = -FLT_MAX;

    has_cone = conical && (locked & SWING) == 0 && (axes[ABOUT_Y].limited || axes[ABOUT_Z].limited);
    if (has_cone) {
        FjJointAxis &y = axes[ABOUT_Y], &z = axes[ABOUT_Z];
        y.max = min(y.max, JPH_PI);
        z.max = min(z.max, JPH_PI);
        const float excess = max(1.0f, Vec3(0, y.target_position / y.max, z.target_position / z.max).Length());
        y.target_position /= excess;
        z.target_position /= excess;
        ++rows;
    }
    // The pin mostly stands for three.
    block.reserve((locked & TRANSLATION) == TRANSLATION && kind != FJ_JOINT_PATH ? rows - 3 : rows);
    is_weld = (locked & ROTATION) == ROTATION;
    const auto is_passive = [](const FjJointAxis &axis) { return axis.motor == 0 && !(axis.spring.strength > 0); };
    if (kind == FJ_JOINT_POINT) form = ferrojolt::JointForm::Pin;
    if ((kind == FJ_JOINT_HINGE || conical) && locked == axes_locked_by(desc) &&
        std::all_of(axes, axes + 6, is_passive))
        form = ferrojolt::JointForm::Limb;
    pin_slot = slots_of(kind, locked).limit[ALONG_X];
}

ferrojolt::Limb FrameJoint::AsLimb() const {
    const Slots &slots = slots_of(kind, locked);
    const bool is_hinge = kind == FJ_JOINT_HINGE;
    const uint8_t *swings = is_hinge ? slots.limit : slots.motor;
    return {is_hinge,
            axes[ABOUT_X].min,
            axes[ABOUT_X].max,
            {has_cone ? axes[ABOUT_Y].max : 0, has_cone ? axes[ABOUT_Z].max : 0},
            axes[ABOUT_X].friction,
            {slots.limit[ABOUT_X], swings[ABOUT_Y], swings[ABOUT_Z], has_cone ? slots.limit[ABOUT_Y] : UNKEPT,
             slots.motor[ABOUT_X]}};
}

float FrameJoint::place_on_path() const { return Survey(*this, 0).place_on_path(); }

float FrameJoint::share_within_limits(Vec3Arg way) const {
    const int axis = kind == FJ_JOINT_HINGE ? ABOUT_X : ALONG_X;
    if (!axes[axis].limited || axes[axis].spring.strength > 0) return 1;
    Survey survey(*this, 0);
    const JointPose &pose = survey.measure();
    if (pose.free.empty()) return 0;
    const Coordinate &own = pose.free[0];
    const float change = own.axis.Dot(way), room = max(0.0f, change > 0 ? own.max - own.value : own.value - own.min);
    return std::abs(change) > max(room, 0.5f * way.Length()) ? room / std::abs(change) : 1;
}

void FrameJoint::SetupVelocityConstraint(float delta_time) {
    Survey survey(*this, delta_time);
    JointPose &pose = survey.measure();
    for (Coordinate &coordinate : pose.free)
        if (coordinate.drive != nullptr && coordinate.drive->motor == FJ_MOTOR_VELOCITY)
            coordinate.target_velocity = speed_within_geared_limits(world, *this, coordinate, delta_time);
    is_aligned = false;
    KeepImpulses();
    is_solving = true;
    block.set_up(bodies, pose, values, delta_time);
    std::fill_n(values, fj_joint_layouts[kind].impulses, 0.0f);
    if (kind == FJ_JOINT_DISTANCE) store(survey.direction(), values + 1);
    // A motor that met an obstacle would push harder in every iteration, and leave the door off its pin. It
    // stops halfway, so that all else settles.
    const uint own_iterations = iterations > 0 ? iterations : GetNumVelocityStepsOverride();
    pushing_iterations = int((own_iterations > 0 ? own_iterations : world.velocity_iterations()) + 1) / 2;
}

bool FrameJoint::SolvePositionConstraint(float delta_time, float baumgarte) {
    if (is_aligned) return false;
    Survey survey(*this, 0);
    JointPose &pose = survey.measure();
    const Vec3 turns[] = {bodies[0]->GetAngularVelocity() * delta_time, bodies[1]->GetAngularVelocity() * delta_time};
    const float bend = (turns[1] - turns[0]).LengthSq();
    // A cone is met from any side, so a whole step may lie beyond it.
    JointDrift drift{0, turns[0].Cross(turns[1]).Length(), has_cone ? std::sqrt(bend) : bend};
    for (int end = 0; end < 2; ++end) drift.linear += pose.arms[end].Length() * turns[end].LengthSq();
    if ((locked & TRANSLATION) != TRANSLATION) {
        const Vec3 slide = bodies[1]->GetPointVelocityCOM(pose.arms[1]) - bodies[0]->GetPointVelocityCOM(pose.arms[0]);
        drift.linear += slide.Length() * delta_time;
        // Nothing else turns a cart with its track.
        if (path != nullptr) drift.locked_angle += slide.Length() * delta_time / TIGHTEST_BEND;
    }
    const float error = JointBlock::correct(bodies, pose, baumgarte, drift);
    is_aligned = error < ONE_PASS_ERROR;
    return error > 0;
}

void FrameJoint::KeepImpulses() {
    if (std::exchange(is_solving, false)) block.store(values);
}
