// Tells a step from a wall or a steep slope. A round character meets both with a steep normal, so rays feel for
// the tread behind the edge and for the floor before it. Heights are those of the level, whatever the character's
// shape.
#pragma once

#include "surroundings.h"

namespace walking {

// In metres. By how much a step or a drop may exceed its setting.
constexpr float HEIGHT_TOLERANCE = 0.002f;

class Steps {
public:
    Steps(const Surroundings &around, const FjCharacterMove &move, float radius)
        : around(around), up(to_vec3(move.up)), step_height(move.step_height + HEIGHT_TOLERANCE),
          least_rise(Cos(move.max_slope + SLOPE_TOLERANCE)), spacing(min(MIN_TREAD, 0.15f * radius)),
          span(step_height / Tan(move.max_slope)), radius(radius) {}

    bool is_walkable(Vec3Arg normal) const { return normal.Dot(up) >= least_rise; }
    // Level and of unit length, out of what is touched.
    Vec3 outward(const Touch &touch) const { return unit_or(touch.normal - up * touch.normal.Dot(up), Vec3::sZero()); }

    // The height of the tread that `touch` leads to, if it can step there from ground at the height `floor`.
    std::optional<float> tread_above(const Touch &touch, float floor) const {
        // On a ramp or on steep stairs, the ground at the foot of the step is higher than where it stands.
        const float top = min(height(touch), floor + step_height);
        if (top > floor + HEIGHT_TOLERANCE) floor = max(floor, level_at(touch, spacing, top, floor).value_or(floor));
        // On a bevel, `floor` is the top that it has yet to reach. The same bevel leads to nothing higher.
        return tread_below(touch, min(floor, height(touch)) + step_height);
    }

    // The height of the tread that `touch` is the edge of.
    std::optional<float> tread_behind(const Touch &touch) const {
        return tread_below(touch, height(touch) + step_height);
    }

    // Whether `touch`, whose normal is walkable, is the edge of a ledge that is too high from `floor`.
    bool is_too_high(const Touch &touch, float floor) const {
        if (height(touch) <= floor + step_height) return false;
        const float before = 0.1f * spacing, slope = before * span / step_height;
        const float top = height(touch) + HEIGHT_TOLERANCE, lowest = height(touch) - step_height - slope;
        return !around.ray(above(touch, before, top), -up, top - lowest) &&
               !level_at(touch, spacing, top, height(touch) - step_height);
    }

    // Whether there is ground before the edge, no lower than `lowest`.
    bool has_floor_before(const Touch &touch, float lowest) const {
        const float reach = max(span, radius), stride = max(spacing, reach / MAX_SAMPLES);
        for (int i = 0; i < MAX_SAMPLES && spacing + float(i) * stride <= reach + stride; ++i)
            if (level_at(touch, spacing + float(i) * stride, height(touch) + HEIGHT_TOLERANCE, lowest)) return true;
        return false;
    }

    float height(const Touch &touch) const { return touch.point.Dot(up); }

private:
    // In metres. A narrower ledge is part of a wall.
    static constexpr float MIN_TREAD = 0.04f;
    // In radians, so that a slope of exactly the limit is not left to rounding.
    static constexpr float SLOPE_TOLERANCE = 0.002f;
    static constexpr int MAX_SAMPLES = 10;

    Vec3 above(const Touch &touch, float out, float at_height) const {
        return touch.point + outward(touch) * out + up * (at_height - height(touch));
    }

    // The height of walkable ground between `top` and `lowest`, `out` before the touch.
    std::optional<float> level_at(const Touch &touch, float out, float top, float lowest) const {
        if (top <= lowest) return {};
        const std::optional<RayHit> hit = around.ray(above(touch, out, top), -up, top - lowest);
        if (!hit || hit->distance <= 0 || !is_walkable(hit->normal)) return {};
        return top - hit->distance;
    }

    std::optional<float> tread_below(const Touch &touch, float limit) const {
        float top = height(touch);
        if (top > limit) return {};
        // A bevel as steep as it can just not stand on takes `span` to rise by a step.
        const float stride = max(spacing, span / MAX_SAMPLES), reach = spacing + span + stride;
        const std::optional<RayHit> wall = around.ray(above(touch, spacing, limit), -outward(touch), spacing + reach);
        const float clear = wall ? wall->distance - spacing : reach;
        for (int i = 0; i <= MAX_SAMPLES + 1; ++i) {
            const float in = spacing + float(i) * stride;
            if (in >= clear) break;
            const std::optional<RayHit> hit = around.ray(above(touch, -in, limit), -up, limit - top + spacing);
            // It is past a rail or a ridge.
            if (!hit) return top;
            if (hit->distance <= 0) break;
            top = max(top, limit - hit->distance);
            if (is_walkable(hit->normal)) return top;
        }
        return {};
    }

    const Surroundings &around;
    Vec3 up;
    float step_height, least_rise, spacing, span, radius;
};

} // namespace walking
