// What lies around a character, as convex pieces, and how far it is from each.
//
// Boxes, hulls and cylinders have sharp edges here, as for rays, so that flush ones leave no groove. Distances are
// exact, and a sweep is Newton's method on them: it gives the true normal, and never catches on a seam.
#pragma once

#include "world.h"

#include <Jolt/Physics/Collision/Shape/ConvexShape.h>

#include <optional>

namespace walking {

// In metres. How far into the padding a move may graze something without being stopped by it.
constexpr float GRAZE = 2.5e-4f;

// The character against one piece. All places are relative to where the character began.
struct Touch {
    Vec3 place;  // Of the character.
    Vec3 point;  // On the piece.
    Vec3 normal; // Out of the piece.
    float gap;   // Beyond the padding.
    const Body *body;
    SubShapeID leaf;
    bool on_triangle;
    // The hook wants it neither pushed nor weighed on.
    bool spared;
};

struct RayHit {
    float distance;
    Vec3 normal;
    const Body *body;
    SubShapeID part;
};

// What a sweep passes through, because `first_shove` has dealt with it or because it carries the character.
enum class Passing : uint8 { Nothing, Shovers, ShoversAndGround };

class Surroundings {
public:
    // `move` gives the body, its rotation and padding, its ground and the other riders of that.
    Surroundings(const FjWorld &world, const FjCharacterMove &move, const Shape &shape);

    // Looks up at once what a move within `places` will need.
    void cover(const AABox &places);

    // The first thing in the way.
    std::optional<Touch> sweep(Vec3Arg from, Vec3Arg way, Passing passing = Passing::Nothing);
    // The first moving body that it would have met, had it gone from the start to `goal` during the step.
    std::optional<Touch> first_shove(Vec3Arg goal);
    // Calls `visit` with each touch whose gap is at most `gap`.
    template <class Visit> void within(Vec3Arg place, float gap, const Visit &visit) {
        cover({place, place});
        for (Piece &piece : pieces)
            if (piece.may_reach({place, place}, gap) && piece.least_gap(place) <= gap && !ferrojolt::OutOfWork() &&
                measure(piece, place).gap <= gap)
                visit(piece.last);
    }
    // A ray that begins inside a solid hits at distance 0.
    std::optional<RayHit> ray(Vec3Arg from, Vec3Arg direction, float length) const;
    SubShapeID part_at(const Touch &touch) const;

    // How far the shape reaches from its origin along a direction, without the padding.
    float reach(Vec3Arg direction) const;

    const RVec3 origin;
    const float padding;
    // How deep in its padding it has to put up with things, where there is no room for it.
    float squeeze = 0;
    // Sweeps pass out through those parts of this body that it is inside of.
    const Body *escaping = nullptr;

private:
    struct Part {
        Mat44 transform;
        AABox bounds;
        SubShapeID id;
        const ConvexShape::Support *support = nullptr;
        ConvexShape::SupportBuffer buffer;
    };

    // A convex bit of the world, paired with one part of the character.
    struct Piece {
        enum class Kind : uint8 { Polygon, Box, Convex, Plane };

        // The places of the character at which their bounds overlap.
        AABox places;
        // The latest measurement. Both are convex, so its plane parts them wherever the character goes.
        Touch last;
        bool measured;
        Kind kind;
        uint32_t part, leaf, first_corner, corners;

        bool may_reach(AABox box, float gap) const {
            box.ExpandBy(Vec3::sReplicate(max(gap, 0.0f)));
            return places.Overlaps(box);
        }
        float least_gap(Vec3Arg place) const {
            return measured ? last.gap + last.normal.Dot(place - last.place) : -FLT_MAX;
        }
    };

    struct Leaf {
        Mat44 transform;
        Vec3 scale;
        const Shape *shape;
    };

    void add_leaf(const TransformedShape &leaf, const AABox &region);
    void add_triangles(const TransformedShape &leaf, const AABox &region, Piece piece);
    void add_piece(Piece piece, const AABox &bounds);
    bool collides(const Part &part, const Body &body, SubShapeID id) const;
    bool ask_hook(Piece &piece);
    const Touch &measure(Piece &piece, Vec3Arg place);
    std::optional<float> distance_to(Piece &piece, Vec3Arg from, Vec3Arg direction, float length, float before);
    bool rides_along(const Body &body) const;
    Vec3 shift_of(const Body &body) const;

    const FjWorld &world;
    const FjCharacterMove &move;
    const Shape &own_shape;
    Array<Part> parts;
    // The bodies and pieces that the hook has let it pass through, sorted.
    Array<std::pair<BodyID, uint32_t>> passed;
    AABox bounds, covered;
    Array<Leaf> leaves;
    Array<Vec3> corners;
    Array<Piece> pieces;
};

} // namespace walking
