// Tells a seam in a flat surface from a real edge.
//
// A body sinks a little into a floor, and looks a little ahead. So it meets the rim and the side of the next
// piece, as if there were a step. Where it also lies on a face, and the piece does not rise above that face's
// plane, the surface goes on. This needs no neighbours in a mesh, and so holds across parts and bodies.
#pragma once

#include "ground_hits.h"

#include <optional>

namespace ferrojolt {

class Seams {
public:
    explicit Seams(const GroundHits &found);

    // If the hit is on a seam: the normal of the surface, and in `face` the piece's share of it.
    std::optional<JPH::Vec3> SurfaceAt(const GroundHits::Hit &hit, GroundHits::Face &face) const;
    // Whether the body reaches further below a floor that hides the hit than it is in that floor. It hangs into a gap.
    bool Dips(const GroundHits::Hit &hit) const;

private:
    using Hit = GroundHits::Hit;
    // Of a face that the body lies on.
    struct Floor {
        float HeightOf(JPH::Vec3Arg point) const { return (point - hit->on_piece).Dot(hit->face_normal); }

        const Hit *hit;
        // How far the body reaches below it.
        float sunk;
    };

    float Lowest(const Floor &floor, const Hit &hit) const;
    bool Rises(const Floor &floor, const JPH::Vec3 *corners, size_t count) const;
    bool Hides(const Floor &floor, const Hit &hit) const;

    const GroundHits &found;
    JPH::StaticArray<Floor, 8> floors;
};

} // namespace ferrojolt
