#include "flight.h"

#include "gyroscope.h"
#include "jolt/src/backstop.h"
#include "jolt/src/sweeps.h"
#include "jolt/src/thickness.h"

using namespace JPH;

namespace ferrojolt {

void Flight::ApplyForces(Body &body, bool precesses) {
    Screw &gain = gains[body.GetIndexInActiveBodiesInternal()] = {body.GetLinearVelocity(), body.GetAngularVelocity()};
    if (body.IsDynamic()) {
        if (precesses) Precess(body, scene.delta_time);
        body.GetMotionProperties()->ApplyForceTorqueAndDragInternal(body.GetRotation(), scene.system.GetGravity(),
                                                                    scene.delta_time);
    }
    gain = {body.GetLinearVelocity() - gain.linear, body.GetAngularVelocity() - gain.angular};
}

void Flight::Fly(Body &body) {
    const Screw travel{body.GetLinearVelocity() * scene.delta_time, body.GetAngularVelocity() * scene.delta_time};
    body.AddRotationStep(travel.angular);
    body.AddPositionStep(travel.linear);
    Land(body, travel);
}

void Flight::Land(Body &body, const Screw &travel) {
    // A solver that has diverged has not moved it.
    const Screw true_travel{ZeroBeyond1000Km(travel.linear),
                            travel.angular.LengthSq() < 1.0e8f ? travel.angular : Vec3::sZero()};
    scene.system.mBackstop->Record(body, true_travel.linear, true_travel.angular);
    const float pushed_sq = (true_travel.linear - body.GetLinearVelocity() * scene.delta_time).LengthSq();
    if (pushed_sq > 0 && pushed_sq > Square(0.25f * Thickness(body))) Backstop::Doubt(body);
    const bool is_fast = IsFast(body, true_travel.linear, true_travel.angular, scene.Settings());
    fast_numbers[body.GetIndexInActiveBodiesInternal()] =
        is_fast ? int(fast_count.fetch_add(1, std::memory_order_relaxed)) : -1;
}

} // namespace ferrojolt
