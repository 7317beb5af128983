// What `InternalEdgeRemovingCollector` remembers of the hits between two shapes. Ordinary contacts allocate nothing.
#pragma once

#include <Jolt/Jolt.h>
#include <Jolt/Core/STLLocalAllocator.h>
#include <Jolt/Physics/Collision/CollideShape.h>

namespace ferrojolt {

// An array with room for `N` items in itself.
template <class T, size_t N> struct LocalArray : JPH::Array<T, JPH::STLLocalAllocator<T, N>> {
    LocalArray() { this->reserve(N); }
};

// Vertices, each of one sub-shape, which count as the same within a tolerance.
class VertexSet {
public:
    explicit VertexSet(float tolerance_sq) : tolerance_sq(tolerance_sq) {}

    bool Contains(JPH::SubShapeID owner, JPH::Vec3Arg position) const {
        if (!buckets.empty()) return IsInGrid(owner, position);
        for (const Vertex &vertex : vertices)
            if (Matches(vertex, owner, position)) return true;
        return false;
    }

    void Insert(JPH::SubShapeID owner, JPH::Vec3Arg position) {
        if (Contains(owner, position)) return;
        Vertex &vertex = vertices.emplace_back();
        position.StoreFloat3(&vertex.position);
        vertex.owner = owner;
        if (vertices.size() > FEW) AddLastToGrid();
    }

    void clear() {
        vertices.clear();
        buckets.clear();
    }

private:
    // So many are searched one by one. More go into a hash table by their cell in a grid.
    static constexpr size_t FEW = 128;

    struct Vertex {
        // Loaded as four floats, so it cannot be last.
        JPH::Float3 position;
        JPH::SubShapeID owner;
    };

    bool Matches(const Vertex &vertex, JPH::SubShapeID owner, JPH::Vec3Arg position) const {
        return vertex.owner == owner && position.IsClose(JPH::Vec3::sLoadFloat3Unsafe(vertex.position), tolerance_sq);
    }
    bool IsInGrid(JPH::SubShapeID owner, JPH::Vec3Arg position) const;
    void AddLastToGrid();

    float tolerance_sq;
    LocalArray<Vertex, FEW> vertices;
    // The last vertex of each bucket, and for each vertex the one before it in its bucket.
    JPH::Array<JPH::uint32> buckets, before;
};

// Hits, without the unused room of their faces, which is nine tenths of a `CollideShapeResult`.
class HitList {
public:
    size_t size() const { return hits.size(); }
    float Depth(size_t index) const { return hits[index].depth; }
    JPH::CollideShapeResult operator[](size_t index) const;
    void push_back(const JPH::CollideShapeResult &result);

    void clear() {
        hits.clear();
        corners.clear();
    }

private:
    static constexpr size_t FEW = 32;
    // The largest face of a hull, and a triangle.
    static constexpr size_t USUAL_CORNERS = 16 + 3;

    struct Hit {
        JPH::Float3 points[2], axis;
        float depth;
        JPH::SubShapeID sub_shapes[2];
        JPH::BodyID body;
        JPH::uint32 first_corner;
        JPH::uint8 corner_counts[2];
    };

    LocalArray<Hit, FEW> hits;
    LocalArray<JPH::Float3, FEW * USUAL_CORNERS> corners;
};

} // namespace ferrojolt
