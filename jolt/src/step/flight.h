// What happens to an awake body apart from its constraints: the forces before them, and the notes for the sweeps after.
#pragma once

#include "scene.h"
#include "solver_body.h"

namespace ferrojolt {

class Flight {
public:
    Flight(const Scene &scene, JPH::uint32 most_bodies) : scene(scene) {
        gains.reserve(most_bodies), fast_numbers.reserve(most_bodies);
    }

    // Bodies that wake later in the step get no forces.
    void BeginForces() { gains.resize(scene.AwakeCount()); }
    // Changes its velocities as for a whole step in which nothing holds it.
    void ApplyForces(JPH::Body &body, bool precesses);
    // By how much.
    Screw GainOf(const JPH::Body &body) const {
        const JPH::uint32 index = body.GetIndexInActiveBodiesInternal();
        return index < gains.size() ? gains[index] : Screw{JPH::Vec3::sZero(), JPH::Vec3::sZero()};
    }

    void BeginTravel() { fast_numbers.resize(scene.AwakeCount()), fast_count.Set(0); }
    // For a body that the solver has not moved.
    void Fly(JPH::Body &body);
    // Call once a body has been moved that far.
    void Land(JPH::Body &body, const Screw &travel);

    // By the place in the active list: counts the bodies that need a sweep, and is -1 for the others.
    JPH::Array<int> fast_numbers;
    Shared<JPH::uint32> fast_count;

private:
    const Scene &scene;
    JPH::Array<Screw> gains;
};

} // namespace ferrojolt
