#include "manifold_points.h"

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// The number of the first point with the highest score.
template <class Score> uint Best(const ContactPoints &points, const Score &score) {
    uint chosen = 0;
    float highest = -FLT_MAX;
    for (uint i = 0; i < points.size(); ++i)
        if (const float value = score(i); value > highest) highest = value, chosen = i;
    return chosen;
}

} // namespace

void KeepFour(ContactManifold &manifold) {
    ContactPoints &ours = manifold.mRelativeContactPointsOn1, &theirs = manifold.mRelativeContactPointsOn2;
    if (ours.size() <= 4) return;
    const Vec3 normal = manifold.mWorldSpaceNormal;
    Vec3 middle = Vec3::sZero();
    for (const Vec3 &point : ours) middle += point / float(ours.size());
    const auto depth = [&](uint i) { return (ours[i] - theirs[i]).Dot(normal); };
    const uint first = Best(ours, [&](uint i) { return depth(i) + 0.02f * (ours[i] - middle).Length(); });
    const uint far = Best(ours, [&](uint i) { return depth(i) + (ours[i] - ours[first]).Length(); });
    const Vec3 side = (ours[far] - ours[first]).Cross(normal).NormalizedOr(Vec3::sZero());
    const uint left = Best(ours, [&](uint i) { return depth(i) + side.Dot(ours[i]); });
    const uint right = Best(ours, [&](uint i) { return depth(i) - side.Dot(ours[i]); });

    StaticArray<uint, 4> chosen;
    StaticArray<Vec3, 4> kept[2];
    for (const uint i : {first, left, far, right}) {
        if (std::find(chosen.begin(), chosen.end(), i) != chosen.end()) continue;
        chosen.push_back(i);
        kept[0].push_back(ours[i]);
        kept[1].push_back(theirs[i]);
    }
    ours = kept[0];
    theirs = kept[1];
}

float DepthAt(const ContactManifold &manifold, Vec3Arg point) {
    const ContactPoints &ours = manifold.mRelativeContactPointsOn1, &theirs = manifold.mRelativeContactPointsOn2;
    const Vec3 normal = manifold.mWorldSpaceNormal;
    const auto depth = [&](uint i) { return (ours[i] - theirs[i]).Dot(normal); };
    const auto flat = [&](Vec3Arg to) { return (to - ours[0]) - normal * normal.Dot(to - ours[0]); };
    const uint far = Best(ours, [&](uint i) { return flat(ours[i]).LengthSq(); });
    const Vec3 line = flat(ours[far]), own = flat(point);
    if (!(line.LengthSq() > 1.0e-10f)) return depth(0);
    const Vec3 slope = line * ((depth(far) - depth(0)) / line.LengthSq());
    const Vec3 left = line.Cross(normal), side = left.Dot(own) < 0 ? -left : left;
    const uint wide = Best(ours, [&](uint i) { return flat(ours[i]).Dot(side); });
    const float width = flat(ours[wide]).Dot(side), along = depth(0) + slope.Dot(own);
    if (!(width > 1.0e-3f * line.LengthSq())) return along;
    return along + (depth(wide) - depth(0) - slope.Dot(flat(ours[wide]))) * min(own.Dot(side) / width, 2.0f);
}

void KeepInReach(ContactPoints &on_first, const ContactPoints &on_second, Vec3Arg normal, float depth, float reach) {
    float excess = 0;
    for (uint i = 0; i < on_first.size(); ++i)
        excess = max(excess, (on_first[i] - on_second[i]).Dot(normal) - depth - 0.8f * reach);
    for (Vec3 &point : on_first) point -= excess * normal;
}

} // namespace ferrojolt
