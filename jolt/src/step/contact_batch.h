// Manifolds, solved side by side, one in each lane.
//
// A manifold can do six things to its bodies, all at the middle of its patch: push, tilt about either tangent, rub
// along either, and twist. Its points share out the first three. The 6×6 response of the bodies is known, so the
// solver works within those six numbers, and goes back to the bodies only once.
#pragma once

#include "manifold.h"
#include "solver_body.h"

#include <Jolt/Physics/PhysicsSettings.h>

namespace ferrojolt {

struct ContactLink {
    Manifold *manifold;
    // Among the solver's bodies: the other one, which may be missing, and the owner, which is dynamic.
    JPH::uint32 bodies[2];
    JPH::Body *other;
};

class ContactBatch {
public:
    using Links = const ContactLink *[LANES];

    // With `is_on_ground`, no other body moves.
    void Prepare(const Links &links, JPH::uint count, bool is_on_ground, bool is_in_turn, const SolverBodies &solver,
                 const Pace &pace, const JPH::PhysicsSettings &settings);
    void WarmStart(Motion *motions);
    void SolveVelocities(Motion *motions);
    // The most by which a point is too fast or too slow.
    float SpeedError(Motion *motions);
    // Each sub-step needs one, if only to measure the gaps. Its last `ends_substep`, unless it `is_last` of the step.
    void SolvePositions(const SolverBodies &solver, const Pace &pace, const Links &links, bool ends_substep,
                        bool is_last);
    // Goes back to the impulses that the step began with.
    void Resume(const Links &links, const Pace &pace);
    // After a blow, the manifolds keep the impulses that they have.
    void Store(const Links &links, const Pace &pace, bool is_blow) const;

private:
    enum Way { PUSH, TILT_U, TILT_V, RUB_U, RUB_V, TWIST, WAYS };

    struct Side {
        // From the centre of mass to the middle of the patch.
        Wide3 arm;
        Wide3 inverse_mass;
        WideSymmetric inverse_inertia;
    };
    struct Point {
        // The tilts that come with a unit of push.
        Wide u, v;
        Wide mass, impulse;
        // The speed at which it may close. It is negative for a bounce.
        Wide allowance;
        // From the middle.
        Wide lever;
    };
    struct Survey;
    template <class Lanes> class Pass;

    template <class Run> void ForLanes(const Run &run);
    static constexpr int Entry(int a, int b) { return a < b ? b * (b + 1) / 2 + a : a * (a + 1) / 2 + b; }
    JPH_INLINE Wide &Response(int a, int b) { return response[Entry(a, b)]; }
    Wide MassAt(const Point &point, const Wide *its_response) const;
    // A point that bears a load touches, whatever small gap the solver's errors have left. If it could fall through
    // that, a stack would shake itself apart. The position iterations close it.
    JPH_INLINE Wide PlayAt(const Point &point) const { return (point.impulse > 0.0f) & play; }
    void ScaleImpulses(const Pace &pace);
    void PlacePoints(Survey &survey);
    void Weigh(const Survey &survey, const Pace &pace);
    void Aim(const Survey &survey, const SolverBodies &solver, const Pace &pace, float least_bounce_speed);

    LaneBodies bodies[2];
    JPH::uint8 lane_count, point_count;
    bool on_ground, in_turn, is_peculiar;
    // The normal leads from the other body to the owner.
    Wide3 normal, tangents[2];
    Side sides[2];
    Wide response[WAYS * (WAYS + 1) / 2];
    // The inverse of the response to rubbing, and of its larger eigenvalue.
    Wide rub_mass[3], slide_mass, twist_mass;
    // These weigh a twist against a rub while the patch slides.
    Wide slide_twist_mass, inverse_lever;
    Wide friction, rub[2], twist;
    Point points[Manifold::MOST_POINTS];

    // Where one body lies on another, a correction lifts the upper alone. Shared between them, it would take a stack
    // hundreds of steps. `yields` is 1 or 0 for each side, and the rest follows from that.
    Wide yields[2], lift_response[6], lift_masses[Manifold::MOST_POINTS];
    // On the ground: a mask of those that have several points, and are free to move along the normal.
    Wide rises;
    // As the step began.
    Wide gaps[Manifold::MOST_POINTS];
    // Of the thinner dynamic body. `height` is that of the owner's centre above the ground, where it is on that.
    Wide slop, play, thickness, height, most_correction;
    Wide exchanged;
    // Only if `is_peculiar`.
    Wide surface_speeds[3], rolling_lever, rolling_mass, rolling[2];
};

} // namespace ferrojolt
