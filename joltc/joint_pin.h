// The three rows that hold two points together, as one 3×3 block. Most joints have them, and row by row they
// would cost twice as much.
#pragma once

#include "convert.h"

#include "jolt/src/finite.h"

class JointPin {
public:
    // Returns false where the inverse would lose too many digits, as for a small body on a long arm.
    JPH_INLINE bool set_up(float inverse_mass, const Mat44 inverse_inertias[2], const Vec3 new_arms[2]) {
        if (ferrojolt::IsImmovable(inverse_mass)) return false;
        Vec3 columns[3] = {Vec3::sZero(), Vec3::sZero(), Vec3::sZero()};
        for (int end = 0; end < 2; ++end) {
            const Vec3 arm = arms[end] = new_arms[end];
            const Vec4 x = arm.SplatX(), y = arm.SplatY(), z = arm.SplatZ();
            const Mat44 &inertia = inverse_inertias[end];
            const Vec4 a = inertia.GetColumn4(0), b = inertia.GetColumn4(1), c = inertia.GetColumn4(2);
            turns[end] = {{Vec3(z * b - y * c), Vec3(x * c - z * a), Vec3(y * a - x * b)}};
            for (int axis = 0; axis < 3; ++axis) columns[axis] += turns[end].columns[axis].Cross(arm);
        }
        // In units of the inverse mass, so that no eigenvalue is below one.
        const float unit = 1 / inverse_mass;
        const Vec3 x = unit * columns[0] + Vec3::sAxisX(), y = unit * columns[1] + Vec3::sAxisY(),
                   z = unit * columns[2] + Vec3::sAxisZ();
        if (!(x.GetX() + y.GetY() + z.GetZ() < MAX_TRACE)) return false;
        const Vec3 first = y.Cross(z), scale = Vec3::sReplicate(unit / x.Dot(first));
        mass = {{scale * first, scale * z.Cross(x), scale * x.Cross(y)}};
        return true;
    }

    // Of the second point from the first, for the bodies' angular velocities alone.
    JPH_INLINE Vec3 speed_of_turning(Vec3Arg first, Vec3Arg second) const {
        return second.Cross(arms[1]) - first.Cross(arms[0]);
    }
    JPH_INLINE Vec3 impulse_for(Vec3Arg speed) const { return mass * speed; }
    JPH_INLINE Vec3 torque(int end, Vec3Arg impulse) const { return arms[end].Cross(impulse); }
    JPH_INLINE Vec3 turn(int end, Vec3Arg impulse) const { return turns[end] * impulse; }

private:
    static constexpr float MAX_TRACE = 100;

    struct Matrix {
        Vec3 columns[3];

        JPH_INLINE Vec3 operator*(Vec3Arg v) const {
            return columns[0] * Vec3(v.SplatX()) + columns[1] * Vec3(v.SplatY()) + columns[2] * Vec3(v.SplatZ());
        }
    };

    Vec3 arms[2];
    Matrix turns[2], mass;
};
