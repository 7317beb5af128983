// One body is cast in the frame of the other. A cast cannot turn, so a course that does is cut into slices.
// Each is a cast with the rotation of its start, and then a test of the pose at its end.
#include "sweep_cast.h"

#include "ground_hits.h"
#include "parts.h"
#include "thickness.h"
#include "work.h"

#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

using namespace JPH;

namespace ferrojolt {

namespace {

// Within this angle, a point of a turning body goes nearly straight.
constexpr float STRAIGHT_TURN = 0.25f;
// So many slices are as fine as the turning asks. The others share what is left of the step.
constexpr int FINE_SLICES = 8, MOST_SLICES = 24, MOST_CONTINUOUS_SLICES = 96;

// In the frame of a bat, a ball only moves. In that of the ball, the bat would swing.
bool IsCastInOwnFrame(const Course &own, const Course &other) {
    return other.body->IsRigidBody() && other.body->IsDynamic() && own.Swing() > other.Swing();
}

class Caster final : CastShapeCollector {
public:
    Caster(const Course &own, const Course &other, bool senses, const PhysicsSettings &settings, HitFinder &finder)
        : own(own), other(other), cast(IsCastInOwnFrame(own, other) ? other : own), frame(&cast == &own ? other : own),
          finder(finder), senses(senses), has_parts((MarksOf(*own.body, *other.body) & HAS_PARTS) != 0),
          is_continuous(IsContinuous(*own.body)), safe_depth(SafeDepth(*own.body, settings)),
          thickness(Thickness(*cast.body)), frame_turns(frame.Swing() > 0.5f * safe_depth) {}

    void Run(float start) {
        const int slices = is_continuous ? MOST_CONTINUOUS_SLICES : MOST_SLICES;
        end = start;
        for (int number = 0; end < finder.Before() && !OutOfWork(); ++number) {
            Slice(number < FINE_SLICES ? 0 : 1 / float(slices - number));
            const bool is_cleared = number == 0 && own.legs > 0 && (!other.body->IsDynamic() || other.body == own.met);
            const float speed = closing.Length() + cast.outline.arm * spin.Length();
            // The last hit has dealt with all that was within its reach.
            cleared_until =
                is_cleared && !senses ? own.since + 0.5f * ReachOf(*own.body, HIT_REACH) / max(speed, 1.0e-3f) : -1;

            const Shape &shape = *cast.body->GetShape();
            if (!turns || senses || closing.Length() * (end - begin) > 0.5f * safe_depth) Cast(shape);
            if (turns) TestEnd(shape);
            if ((swing > 0.5f * thickness || is_deep) && !senses) CastCore(shape);
        }
    }

private:
    // Moves on to the next slice, which takes at least that share of the time that is left.
    void Slice(float share) {
        begin = end;
        rotation = cast.RotationAt(begin);
        frame_rotation = frame.RotationAt(begin);
        frame_turn = frame_turns ? frame.outline.Shown(frame.turn, frame_rotation) : Vec3::sZero();
        spin = cast.outline.Shown(cast.turn - frame_turn, rotation);
        apart = cast.From(frame, begin);
        turns = cast.outline.Swing((1 - begin) * spin) > 0.5f * safe_depth;

        // Nothing so small that the step's contacts reach over it needs finer slices, unless it is continuous.
        float error = max(thickness, 0.02f);
        if (is_continuous) error = min(error, thickness + Thickness(*frame.body));
        const Vec3 travel = cast.travel - frame.travel;
        const float angle = frame_turn.Length(), bend = angle * (angle * apart.Length() + 2 * travel.Length()) / 8;
        float per_step = max(Sqrt(2 * bend / error), angle / STRAIGHT_TURN);
        if (turns) per_step = max(per_step, spin.Length() * max(cast.outline.arm / error, 1 / STRAIGHT_TURN));
        const float length = max(1 / max(per_step, 1.0f), max(share * (1 - begin), 1.0e-5f));
        end = share < 1 ? min(begin + length, 1.0f) : 1;

        const float time = end - begin;
        unturn = Turned(-time * frame_turn);
        closing = angle > 0 ? (unturn * (apart + time * travel) - apart) / time : travel;
        swing = turns ? cast.outline.Swing(time * spin) : 0;
        slack = swing + bend * Square(time);
    }

    template <class Settings> Settings Common() const {
        Settings settings;
        settings.mCollectFacesMode = ECollectFacesMode::CollectFaces;
        settings.mSharpShape2 = !senses;
        return settings;
    }

    Mat44 FrameTransform() const { return Mat44::sRotationTranslation(frame_rotation, -apart); }
    float LastFraction() const { return Clamp((finder.Before() - begin) / (end - begin), FLT_MIN, 1 + FLT_EPSILON); }

    void Cast(const Shape &shape) {
        auto settings = Common<ShapeCastSettings>();
        settings.mBackFaceModeConvex = EBackFaceMode::CollideWithBackFaces;
        if (senses) settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
        settings.mActiveEdgeMovementDirection = closing;
        settings.mUseShrunkenShapeAndConvexRadius = settings.mReturnDeepestPoint = true;
        ResetEarlyOutFraction(LastFraction());
        CollisionDispatch::sCastShapeVsShapeWorldSpace(
            ShapeCast(&shape, Vec3::sOne(), Mat44::sRotation(rotation), (end - begin) * closing), settings,
            frame.body->GetShape(), Vec3::sOne(), {}, FrameTransform(), {}, {}, *this);
    }

    void AddHit(const ShapeCastResult &result) override {
        Weigh(result, begin + result.mFraction * (end - begin));
        if (finder.Before() <= begin) ForceEarlyOut();
        else UpdateEarlyOutFraction(min(GetEarlyOutFraction(), LastFraction()));
    }

    void TestEnd(const Shape &shape) {
        struct Collector final : CollideShapeCollector {
            explicit Collector(Caster &caster) : caster(caster) {}
            void AddHit(const CollideShapeResult &result) override { caster.Weigh(result, caster.end); }
            Caster &caster;
        } collector(*this);
        const Mat44 pose = Mat44::sRotationTranslation(unturn * cast.RotationAt(end), (end - begin) * closing);
        CollisionDispatch::sCollideShapeVsShape(&shape, frame.body->GetShape(), Vec3::sOne(), Vec3::sOne(), pose,
                                                FrameTransform(), {}, {}, Common<CollideShapeSettings>(), collector);
    }

    // A slice that is coarse for the body can leave it astride a thin wall, where the nearest way out may lead
    // through. Its centre must stay on this side.
    void CastCore(const Shape &shape) {
        const AABox bounds = shape.GetLocalBounds();
        SphereShape core(max(0.5f * min(thickness, Vec3::sMin(-bounds.mMin, bounds.mMax).ReduceMin()), 1.0e-4f));
        core.SetEmbedded();
        casts_core = true;
        Cast(core);
        casts_core = false;
    }

    // Offers the hit if, at one of its points, the bodies close in by more than they may.
    void Weigh(const CollideShapeResult &result, float time) {
        if (has_parts) {
            const Part moving(*cast.body, casts_core ? last_part : result.mSubShapeID1);
            if (FitOf(moving, {*frame.body, result.mSubShapeID2}) != (senses ? Fit::Overlaps : Fit::Collides)) return;
        }
        const Vec3 normal = result.mPenetrationAxis.NormalizedOr(Vec3::sZero());
        if (!casts_core) last_part = result.mSubShapeID1, has_part = true;
        is_deep |= result.mPenetrationDepth > 0.5f * thickness;
        const bool swings = turns && !casts_core && !senses;
        if (!senses && !swings && !(normal.Dot(closing) * (1 - time) > safe_depth)) return;
        if (casts_core && !has_part) return;

        ContactManifold manifold;
        ContactPoints &ours = manifold.mRelativeContactPointsOn1, &theirs = manifold.mRelativeContactPointsOn2;
        ManifoldBetweenTwoFaces(result.mContactPointOn1, result.mContactPointOn2, normal, swing + 1.0e-3f,
                                result.mShape1Face, result.mShape2Face, ours, theirs);
        Hit found;
        found.time = swings ? NEVER : time;
        for (uint i = 0; swings && i < ours.size(); ++i) {
            const float turning = spin.Cross(ours[i] - (time - begin) * closing).Dot(normal);
            const float approach = normal.Dot(closing) + turning;
            if (!(approach > 0)) continue;
            const float touch = max(begin, time + (theirs[i] - ours[i]).Dot(normal) / approach), left = 1 - touch;
            const float sinking = normal.Dot(closing) * left + min(turning * left, cast.outline.most);
            if (touch <= end && touch > cleared_until && sinking > safe_depth) found.time = min(found.time, touch);
        }
        if (!((casts_core || found.time > cleared_until) && found.time < finder.Before())) return;

        if (ours.size() > 4) PruneContactPoints(normal.NormalizedOr(Vec3::sAxisY()), ours, theirs);
        const Quat onward = Turned((found.time - begin) * frame_turn);
        for (ContactPoints *points : {&ours, &theirs})
            for (Vec3 &point : *points) point = onward * (point + apart);
        manifold.mBaseOffset = frame.CenterAt(found.time);
        manifold.mWorldSpaceNormal = onward * normal.NormalizedOr(Vec3::sAxisY());
        manifold.mPenetrationDepth = result.mPenetrationDepth;
        manifold.mSubShapeID1 = last_part;
        manifold.mSubShapeID2 = result.mSubShapeID2;
        const Touch touch(cast.CenterAt(found.time), manifold.mBaseOffset, manifold);
        found.meeting = Meeting(*own.body, *other.body, &cast == &own ? touch : touch.Swapped());
        found.other = other.body;
        found.legs_of_other = other.legs;
        found.slack = slack;
        found.is_core = casts_core;
        finder.Offer(found);
    }

    const Course &own, &other, &cast, &frame;
    HitFinder &finder;
    const bool senses, has_parts, is_continuous;
    const float safe_depth, thickness;
    const bool frame_turns;

    // Of this slice. Places are from the cast body's centre of mass at its beginning, and rates for a whole step.
    float begin = 0, end = 0, swing = 0, slack = 0, cleared_until = -1;
    Quat rotation, frame_rotation, unturn;
    Vec3 apart, closing, spin, frame_turn;
    bool turns = false, casts_core = false, is_deep = false;
    // The core is no part of the shape, and borrows the name of one that has touched.
    SubShapeID last_part;
    bool has_part = false;
};

} // namespace

bool MoveFar(const Course &own, const Course &other, const PhysicsSettings &settings) {
    const Course &cast = IsCastInOwnFrame(own, other) ? other : own, &frame = &cast == &own ? other : own;
    const Vec3 frame_turn = frame.outline.Shown(frame.turn, frame.rotation);
    const Vec3 closing = cast.travel - frame.travel - frame_turn.Cross(cast.From(frame, own.since));
    const float swing = cast.outline.Swing(cast.outline.Shown(cast.turn - frame_turn, cast.rotation));
    return closing.Length() + swing >
           SafeTravel(*own.body, !other.body->IsDynamic() && !other.body->IsSensor(), settings);
}

void CastCourse(const Course &own, const Course &other, float start, bool senses, const PhysicsSettings &settings,
                HitFinder &finder) {
    Caster(own, other, senses, settings, finder).Run(start);
}

} // namespace ferrojolt
