// The limits that hold a motor back from across gears and racks.
#pragma once

#include "constraints.h"
#include "joint_block.h"

// Returns as much of `speed` as takes no hinge or slider that is geared to the motor past its limits in this step.
// The solver alone would leave the motor and such a limit to fight, and the gears between them would slip.
float speed_within_geared_limits(const WorldConstraints &constraints, const TwoBodyConstraint &motor,
                                 const Coordinate &driven, float delta_time);
