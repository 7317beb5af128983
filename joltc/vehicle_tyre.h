// How hard a tyre pulls on the ground, in one direction.
#pragma once

#include "convert.h"

#include <algorithm>

namespace vehicles {

inline float value_at(const FjCurve &curve, float x) {
    if (!(x > curve.points[0][0])) return curve.points[0][1];
    for (uint32_t i = 1; i < curve.count; ++i) {
        const float *from = curve.points[i - 1], *to = curve.points[i];
        if (x < to[0]) return from[1] + (to[1] - from[1]) * (x - from[0]) / (to[0] - from[0]);
    }
    return curve.points[curve.count - 1][1];
}

// Up to its peak, grip is solved together with the slip that causes it, so it holds at any rate and from a
// standstill. Beyond the peak that would have several answers, and the slip at the start of the step decides.
class Tyre {
public:
    Tyre() = default;
    // The curve is over the ratio of the speed of slipping to that of rolling, or over the angle with that tangent.
    Tyre(const FjCurve &curve, bool over_angle) : curve(curve) {
        constexpr float MAX_ANGLE = 1.55f;
        for (uint32_t i = 0; i < curve.count; ++i) {
            const auto [x, y] = curve.points[i];
            if (i > 0 && y <= peak()) continue;
            rise[rise_count++] = {over_angle ? Tan(min(x, MAX_ANGLE)) : x, y, std::sqrt(y)};
            slip_at_peak = x;
        }
    }

    float peak() const { return rise[rise_count - 1].friction; }

    void begin_step(float slip, float speed_of_rolling, float ground_friction) {
        limit = std::sqrt(max(0.0f, slip > slip_at_peak ? value_at(curve, slip) : peak()));
        rolling = speed_of_rolling;
        ground = std::sqrt(ground_friction);
    }

    // The most that it passes on in this step, under the impulse `load`.
    float grip(float load) const { return limit * ground * load; }

    // The impulse, if the tread would slip at `speed` without any, and each unit of it takes `inverse_mass` off that.
    double impulse(double speed, double inverse_mass, float load) const {
        const double scale = double(ground) * load, give = inverse_mass * scale;
        if (!(give > 0)) return 0;
        return std::copysign(scale * min(root_of_friction(std::abs(speed), give), double(limit)), speed);
    }

private:
    struct Point {
        float slip, friction, root;
    };

    // Solves `speed = rolling * slip + give * root` along the rising part of the curve.
    double root_of_friction(double speed, double give) const {
        const auto speed_at = [&](const Point &point) { return double(rolling) * point.slip + give * point.root; };
        if (speed <= speed_at(rise[0])) return min(speed / give, double(rise[0].root));
        for (uint32_t i = 1; i < rise_count; ++i) {
            const Point &from = rise[i - 1], &to = rise[i];
            if (speed >= speed_at(to)) continue;
            const double slope = double(rolling) * (to.slip - from.slip) / (double(to.friction) - from.friction);
            const double rest = speed - double(rolling) * from.slip + slope * from.friction;
            return 2 * rest / (give + std::sqrt(give * give + 4 * slope * rest));
        }
        return rise[rise_count - 1].root;
    }

    FjCurve curve{};
    Point rise[std::extent_v<decltype(FjCurve::points)>]{};
    uint32_t rise_count = 0;
    float slip_at_peak = 0;
    float limit = 0, rolling = 0, ground = 0;
};

} // namespace vehicles
