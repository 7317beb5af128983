// The move nearest to a wish that passes through none of a few planes.
#pragma once

#include "convert.h"

#include <optional>

namespace walking {

// Allows the moves `x` with `normal · x >= least`.
struct HalfSpace {
    Vec3 normal;
    float least;

    float lack(Vec3Arg x) const { return least - normal.Dot(x); }
};

// Nearest to `wish` along the crease of two planes, within the first `count`.
inline std::optional<Vec3> along_crease(Vec3Arg wish, const HalfSpace &a, const HalfSpace &b, const HalfSpace *planes,
                                        size_t count, float tolerance) {
    const Vec3 cross = a.normal.Cross(b.normal);
    const float sine = cross.Length();
    if (sine < 1e-6f) return {};
    const Vec3 along = cross / sine, on_a = wish + a.normal * a.lack(wish);
    const Vec3 nearest = on_a + along.Cross(a.normal) * (b.lack(on_a) / sine);
    float low = -FLT_MAX, high = FLT_MAX;
    for (size_t i = 0; i < count; ++i) {
        const float rate = planes[i].normal.Dot(along), lack = planes[i].lack(nearest) - tolerance;
        if (rate > 1e-6f) low = max(low, lack / rate);
        else if (rate < -1e-6f) high = min(high, lack / rate);
        else if (lack > 0) return {};
    }
    if (low > high) return {};
    return nearest + along * Clamp(0.0f, low, high);
}

// Nothing if the planes leave no room. A plane that the best move so far breaks must hold the next best.
inline std::optional<Vec3> nearest_allowed(Vec3Arg wish, const HalfSpace *planes, size_t count) {
    float size = wish.Length();
    for (size_t i = 0; i < count; ++i) size = max(size, planes[i].least);
    // What rounding may leave of a move beyond a plane.
    const float tolerance = 2e-5f * size;
    Vec3 best = wish;
    for (size_t i = 0; i < count; ++i) {
        if (planes[i].lack(best) <= tolerance) continue;
        best = wish + planes[i].normal * planes[i].lack(wish);
        for (size_t j = 0; j < i; ++j) {
            if (planes[j].lack(best) <= tolerance) continue;
            const std::optional<Vec3> crease = along_crease(wish, planes[i], planes[j], planes, j, tolerance);
            if (!crease) return {};
            best = *crease;
        }
    }
    return best;
}

// The planes that one slide has met, each through the place where it met it.
class Planes {
public:
    void add(Vec3Arg normal, Vec3Arg place) {
        // The crease of two that are all but parallel would point anywhere.
        for (Met &each : met)
            if (each.normal.IsClose(normal, 1e-6f)) {
                each = {normal, place};
                return;
            }
        if (met.size() < CAPACITY) met.push_back({normal, place});
    }

    // The move from `from` that ends nearest to `goal`.
    std::optional<Vec3> slide(Vec3Arg from, Vec3Arg goal) const {
        StaticArray<HalfSpace, CAPACITY> planes;
        for (const Met &each : met) planes.push_back(each.seen_from(from));
        return nearest_allowed(goal - from, planes.data(), planes.size());
    }

    // The move that ends nearest to `goal` as seen from above. It rises or dips as far as that takes.
    std::optional<Vec3> walk(Vec3Arg from, Vec3Arg goal, Vec3Arg up) const {
        // Each floor's and ceiling's plane is scaled so that its normal rises or dips by 1.
        StaticArray<HalfSpace, CAPACITY> floors, ceilings;
        StaticArray<HalfSpace, CAPACITY * CAPACITY / 4 + CAPACITY> walls;
        for (const Met &each : met) {
            const HalfSpace plane = each.seen_from(from);
            const float rise = plane.normal.Dot(up), size = abs(rise);
            const Vec3 level = plane.normal - up * rise;
            if (size < 1e-3f) walls.push_back({level, plane.least});
            else (rise > 0 ? floors : ceilings).push_back({level / size, plane.least / size});
        }
        // Where a floor and a ceiling close in, they make a wall.
        for (const HalfSpace &floor : floors)
            for (const HalfSpace &ceiling : ceilings) {
                const Vec3 normal = floor.normal + ceiling.normal;
                const float length = normal.Length();
                if (length > 1e-3f) walls.push_back({normal / length, (floor.least + ceiling.least) / length});
            }
        const Vec3 wish = goal - from;
        const std::optional<Vec3> level = nearest_allowed(wish - up * wish.Dot(up), walls.data(), walls.size());
        if (!level) return {};
        float rise = 0;
        for (const HalfSpace &ceiling : ceilings) rise = min(rise, -ceiling.lack(*level));
        for (const HalfSpace &floor : floors) rise = max(rise, floor.lack(*level));
        return *level + up * rise;
    }

    // How far a pull of length 1 moves what rests against the planes at `place`.
    float give_way(Vec3Arg place, Vec3Arg pull, float touching) const {
        StaticArray<HalfSpace, CAPACITY> planes;
        for (const Met &each : met)
            if (each.seen_from(place).least > -touching) planes.push_back({each.normal, 0});
        return nearest_allowed(pull, planes.data(), planes.size()).value_or(Vec3::sZero()).Length();
    }

private:
    static constexpr size_t CAPACITY = 32;

    struct Met {
        Vec3 normal, place;

        HalfSpace seen_from(Vec3Arg from) const {
            const float least = normal.Dot(place - from);
            // Rounding must not make the place where it is a forbidden one.
            return {normal, least > 1e-5f ? least : min(least, 0.0f)};
        }
    };

    StaticArray<Met, CAPACITY> met;
};

} // namespace walking
