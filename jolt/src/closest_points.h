// The closest points of two polytopes, by GJK. It leaves out all that Jolt's does for curved, long and overlapping
// shapes, and takes a third of the time.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

class ClosestPoints {
public:
    enum class Outcome : JPH::uint8 { Near, Far, Unknown };

    // A point of each shape.
    struct Corner {
        JPH::Vec3 on_first, on_second;
    };

    // `support(axis)` gives the first shape's farthest point along the axis, and the second's against it. Shapes that
    // are nearer than `least` are `Unknown`, and those that prove further than `most` are `Far`.
    template <class Support> Outcome Find(const Support &support, const Corner &start, float least, float most) {
        firsts[0] = start.on_first, axis = spans[0] = start.on_second - start.on_first;
        count = 1, shares[0] = 1;
        for (int iteration = 0; iteration < MOST_ITERATIONS; ++iteration) {
            const float length_sq = axis.LengthSq();
            if (!(length_sq > least * least)) break;
            const Corner next = support(axis);
            const JPH::Vec3 span = next.on_second - next.on_first;
            const float gap = span.Dot(axis);
            if (gap > 0 && gap * gap > most * most * length_sq)
                return distance = gap / JPH::Sqrt(length_sq), Outcome::Far;
            const float slack = length_sq - gap;
            if (slack * slack <= ROUNDING_SQ * length_sq * span.LengthSq() || slack <= 0)
                return distance = JPH::Sqrt(length_sq), distance > most ? Outcome::Far : Outcome::Near;
            if (!Add(next.on_first, span) || !(axis.LengthSq() < length_sq)) break;
        }
        return Outcome::Unknown;
    }

    JPH::Vec3 OnFirst() const {
        JPH::Vec3 sum = shares[0] * firsts[0];
        for (int at = 1; at < count; ++at) sum += shares[at] * firsts[at];
        return sum;
    }

    // From the first shape to the second, and as long as the distance if they are `Near`.
    JPH::Vec3 axis;
    // For shapes that are `Far`, it may be too low.
    float distance;

private:
    static constexpr int MOST_ITERATIONS = 12;
    static constexpr float ROUNDING_SQ = 1.0e-5f * 1.0e-5f;

    // The nearest point of a simplex that has the newest corner, which takes what is left of the shares.
    struct Nearest {
        JPH::Vec3 point;
        int others, corners[2];
        float shares[2];
    };

    JPH_INLINE Nearest OnEdge(JPH::Vec3Arg newest, int other) const {
        const JPH::Vec3 edge = spans[other] - newest;
        const float along = -newest.Dot(edge);
        if (!(along > 0)) return {newest, 0, {}, {}};
        const float share = JPH::min(along / edge.LengthSq(), 1.0f);
        return {newest + share * edge, 1, {other, 0}, {share, 0}};
    }

    JPH_INLINE Nearest OnTriangle(JPH::Vec3Arg newest, int b, int c) const {
        const JPH::Vec3 to_b = spans[b] - newest, to_c = spans[c] - newest, normal = to_b.Cross(to_c);
        const float area_sq = normal.LengthSq();
        const JPH::Vec3 across = normal.Cross(newest);
        const float towards_b = -across.Dot(to_c), towards_c = across.Dot(to_b);
        if (towards_b > 0 && towards_c > 0 && towards_b + towards_c <= area_sq) {
            const float inverse = 1 / area_sq;
            return {normal.Dot(newest) * inverse * normal, 2, {b, c}, {towards_b * inverse, towards_c * inverse}};
        }
        const Nearest one = OnEdge(newest, b), other = OnEdge(newest, c);
        return one.point.LengthSq() <= other.point.LengthSq() ? one : other;
    }

    // Returns false if the shapes overlap.
    JPH_INLINE bool Add(JPH::Vec3Arg on_first, JPH::Vec3Arg newest) {
        Nearest best{};
        if (count == 1) {
            best = OnEdge(newest, 0);
        } else if (count == 2) {
            best = OnTriangle(newest, 0, 1);
        } else {
            // The origin is beyond a side where the volume that it spans with it has the other sign.
            const JPH::Vec3 normal = (spans[1] - spans[0]).Cross(spans[2] - spans[0]);
            const float whole = normal.Dot(newest - spans[0]);
            float least_sq = FLT_MAX;
            for (int b = 2, c = 0; c < 3; b = c++) {
                if (spans[b].Cross(spans[c]).Dot(newest) * whole > 0) continue;
                const Nearest side = OnTriangle(newest, b, c);
                if (side.point.LengthSq() < least_sq) least_sq = side.point.LengthSq(), best = side;
            }
            if (least_sq == FLT_MAX) return false;
        }
        const JPH::Vec3 kept[] = {firsts[best.corners[0]], spans[best.corners[0]], firsts[best.corners[1]],
                                  spans[best.corners[1]]};
        firsts[0] = on_first, spans[0] = newest;
        firsts[1] = kept[0], spans[1] = kept[1], firsts[2] = kept[2], spans[2] = kept[3];
        shares[0] = 1 - best.shares[0] - best.shares[1], shares[1] = best.shares[0], shares[2] = best.shares[1];
        count = 1 + best.others;
        axis = best.point;
        return true;
    }

    // A span leads from a point of the first shape to one of the second.
    JPH::Vec3 firsts[3], spans[3];
    float shares[3];
    int count;
};

} // namespace ferrojolt
