// As many floats at a time as a register holds. No lane feels another, so every CPU gets the same bits.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

#ifdef JPH_USE_AVX

constexpr JPH::uint LANES = 8;

// A comparison gives one too, as a mask.
struct Wide {
    Wide() = default;
    JPH_INLINE Wide(float all) : lanes(_mm256_set1_ps(all)) {}
    JPH_INLINE Wide(__m256 lanes) : lanes(lanes) {}

    __m256 lanes;
};

JPH_INLINE Wide operator+(const Wide &a, const Wide &b) { return _mm256_add_ps(a.lanes, b.lanes); }
JPH_INLINE Wide operator-(const Wide &a, const Wide &b) { return _mm256_sub_ps(a.lanes, b.lanes); }
JPH_INLINE Wide operator*(const Wide &a, const Wide &b) { return _mm256_mul_ps(a.lanes, b.lanes); }
JPH_INLINE Wide operator/(const Wide &a, const Wide &b) { return _mm256_div_ps(a.lanes, b.lanes); }
JPH_INLINE Wide operator&(const Wide &a, const Wide &b) { return _mm256_and_ps(a.lanes, b.lanes); }
JPH_INLINE Wide operator|(const Wide &a, const Wide &b) { return _mm256_or_ps(a.lanes, b.lanes); }
JPH_INLINE Wide operator^(const Wide &a, const Wide &b) { return _mm256_xor_ps(a.lanes, b.lanes); }
JPH_INLINE Wide operator<(const Wide &a, const Wide &b) { return _mm256_cmp_ps(a.lanes, b.lanes, _CMP_LT_OQ); }
JPH_INLINE Wide Min(const Wide &a, const Wide &b) { return _mm256_min_ps(a.lanes, b.lanes); }
JPH_INLINE Wide Max(const Wide &a, const Wide &b) { return _mm256_max_ps(a.lanes, b.lanes); }
JPH_INLINE Wide Root(const Wide &a) { return _mm256_sqrt_ps(a.lanes); }
JPH_INLINE Wide Select(const Wide &mask, const Wide &set, const Wide &clear) {
    return _mm256_blendv_ps(clear.lanes, set.lanes, mask.lanes);
}
// A bit for each lane.
JPH_INLINE JPH::uint Bits(const Wide &mask) { return JPH::uint(_mm256_movemask_ps(mask.lanes)); }
// In every lane.
JPH_INLINE Wide Highest(const Wide &a) {
    __m256 most = _mm256_max_ps(a.lanes, _mm256_permute2f128_ps(a.lanes, a.lanes, 1));
    most = _mm256_max_ps(most, _mm256_permute_ps(most, 0x4e));
    return _mm256_max_ps(most, _mm256_permute_ps(most, 0xb1));
}
JPH_INLINE Wide LaneNumbers() { return _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7); }

#else

constexpr JPH::uint LANES = 4;

struct Wide {
    Wide() = default;
    JPH_INLINE Wide(float all) : lanes(JPH::Vec4::sReplicate(all)) {}
    JPH_INLINE Wide(JPH::Vec4Arg lanes) : lanes(lanes) {}

    JPH::Vec4 lanes;
};

JPH_INLINE Wide operator+(const Wide &a, const Wide &b) { return a.lanes + b.lanes; }
JPH_INLINE Wide operator-(const Wide &a, const Wide &b) { return a.lanes - b.lanes; }
JPH_INLINE Wide operator*(const Wide &a, const Wide &b) { return a.lanes * b.lanes; }
JPH_INLINE Wide operator/(const Wide &a, const Wide &b) { return a.lanes / b.lanes; }
JPH_INLINE Wide operator&(const Wide &a, const Wide &b) { return JPH::Vec4::sAnd(a.lanes, b.lanes); }
JPH_INLINE Wide operator|(const Wide &a, const Wide &b) { return JPH::Vec4::sOr(a.lanes, b.lanes); }
JPH_INLINE Wide operator^(const Wide &a, const Wide &b) { return JPH::Vec4::sXor(a.lanes, b.lanes); }
JPH_INLINE Wide operator<(const Wide &a, const Wide &b) {
    return JPH::Vec4::sLess(a.lanes, b.lanes).ReinterpretAsFloat();
}
JPH_INLINE Wide Root(const Wide &a) { return a.lanes.Sqrt(); }
JPH_INLINE Wide Select(const Wide &mask, const Wide &set, const Wide &clear) {
    return JPH::Vec4::sSelect(clear.lanes, set.lanes, mask.lanes.ReinterpretAsInt());
}
JPH_INLINE JPH::uint Bits(const Wide &mask) { return JPH::uint(mask.lanes.ReinterpretAsInt().GetTrues()); }
JPH_INLINE Wide Highest(const Wide &a) { return a.lanes.ReduceMax(); }
JPH_INLINE Wide LaneNumbers() { return JPH::Vec4(0, 1, 2, 3); }
#ifdef JPH_USE_SSE
JPH_INLINE Wide Min(const Wide &a, const Wide &b) { return JPH::Vec4(_mm_min_ps(a.lanes.mValue, b.lanes.mValue)); }
JPH_INLINE Wide Max(const Wide &a, const Wide &b) { return JPH::Vec4(_mm_max_ps(a.lanes.mValue, b.lanes.mValue)); }
#else
// As on x86, a NaN or two zeros give the second.
JPH_INLINE Wide Min(const Wide &a, const Wide &b) { return Select(a < b, a, b); }
JPH_INLINE Wide Max(const Wide &a, const Wide &b) { return Select(b < a, a, b); }
#endif

#endif

JPH_INLINE Wide operator>(const Wide &a, const Wide &b) { return b < a; }
JPH_INLINE Wide operator-(const Wide &a) { return a ^ -0.0f; }
JPH_INLINE Wide &operator+=(Wide &a, const Wide &b) { return a = a + b; }
JPH_INLINE Wide &operator-=(Wide &a, const Wide &b) { return a = a - b; }
JPH_INLINE Wide &operator*=(Wide &a, const Wide &b) { return a = a * b; }
JPH_INLINE Wide Abs(const Wide &a) { return a ^ (a & -0.0f); }
JPH_INLINE Wide Confine(const Wide &a, const Wide &least, const Wide &most) { return Max(Min(a, most), least); }

JPH_INLINE float Lane(const Wide &wide, JPH::uint lane) {
    float value;
    memcpy(&value, reinterpret_cast<const char *>(&wide) + lane * sizeof value, sizeof value);
    return value;
}
JPH_INLINE void SetLane(Wide &wide, JPH::uint lane, float value) {
    memcpy(reinterpret_cast<char *>(&wide) + lane * sizeof value, &value, sizeof value);
}

struct Wide3 {
    Wide x, y, z;
};

JPH_INLINE Wide3 operator+(const Wide3 &a, const Wide3 &b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
JPH_INLINE Wide3 operator-(const Wide3 &a, const Wide3 &b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
JPH_INLINE Wide3 operator-(const Wide3 &a) { return {-a.x, -a.y, -a.z}; }
JPH_INLINE Wide3 operator*(const Wide3 &a, const Wide3 &b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
JPH_INLINE Wide3 operator*(const Wide &a, const Wide3 &b) { return {a * b.x, a * b.y, a * b.z}; }
JPH_INLINE Wide3 &operator+=(Wide3 &a, const Wide3 &b) { return a = a + b; }
JPH_INLINE Wide3 &operator-=(Wide3 &a, const Wide3 &b) { return a = a - b; }
JPH_INLINE Wide Dot(const Wide3 &a, const Wide3 &b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
JPH_INLINE Wide3 Cross(const Wide3 &a, const Wide3 &b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
JPH_INLINE Wide3 Select(const Wide &mask, const Wide3 &set, const Wide3 &clear) {
    return {Select(mask, set.x, clear.x), Select(mask, set.y, clear.y), Select(mask, set.z, clear.z)};
}
JPH_INLINE Wide3 ZeroWide3() { return {0.0f, 0.0f, 0.0f}; }
JPH_INLINE JPH::Vec3 Lane(const Wide3 &a, JPH::uint lane) {
    return {Lane(a.x, lane), Lane(a.y, lane), Lane(a.z, lane)};
}

// A quaternion, or any four floats that lie side by side.
struct Wide4 {
    Wide3 xyz;
    Wide w;
};

JPH_INLINE Wide4 Conjugated(const Wide4 &a) { return {-a.xyz, a.w}; }
JPH_INLINE Wide4 operator*(const Wide4 &a, const Wide4 &b) {
    return {a.w * b.xyz + b.w * a.xyz + Cross(a.xyz, b.xyz), a.w * b.w - Dot(a.xyz, b.xyz)};
}

// From `place(lane)`, which need not be aligned.
template <class Place> JPH_INLINE Wide4 Gather(const Place &place) {
    const auto at = [&](JPH::uint lane) { return static_cast<const float *>(static_cast<const void *>(place(lane))); };
#ifdef JPH_USE_AVX
    const auto row = [&](JPH::uint lane) {
        return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(at(lane))), _mm_loadu_ps(at(lane + 4)), 1);
    };
    const __m256 a = row(0), b = row(1), c = row(2), d = row(3);
    const __m256 ab_xy = _mm256_unpacklo_ps(a, b), cd_xy = _mm256_unpacklo_ps(c, d), ab_zw = _mm256_unpackhi_ps(a, b),
                 cd_zw = _mm256_unpackhi_ps(c, d);
    return {{_mm256_shuffle_ps(ab_xy, cd_xy, 0x44), _mm256_shuffle_ps(ab_xy, cd_xy, 0xee),
             _mm256_shuffle_ps(ab_zw, cd_zw, 0x44)},
            _mm256_shuffle_ps(ab_zw, cd_zw, 0xee)};
#else
    const auto row = [&](JPH::uint lane) {
        JPH::Vec4 value;
        memcpy(static_cast<void *>(&value), at(lane), sizeof value);
        return value;
    };
    const JPH::Mat44 all = JPH::Mat44(row(0), row(1), row(2), row(3)).Transposed();
    return {{all.GetColumn4(0), all.GetColumn4(1), all.GetColumn4(2)}, all.GetColumn4(3)};
#endif
}

#ifdef JPH_USE_AVX
template <class Place> JPH_INLINE void PutHalves(const Place &place, JPH::uint lane, __m256 row) {
    place(lane)->mValue = _mm256_castps256_ps128(row);
    place(lane + 4)->mValue = _mm256_extractf128_ps(row, 1);
}
#endif

// To the `Vec3` at `place(lane)`.
template <class Place> JPH_INLINE void Scatter(const Wide3 &value, const Place &place) {
#ifdef JPH_USE_AVX
    const __m256 xy_ab = _mm256_unpacklo_ps(value.x.lanes, value.y.lanes),
                 xy_cd = _mm256_unpackhi_ps(value.x.lanes, value.y.lanes), z = value.z.lanes;
    PutHalves(place, 0, _mm256_shuffle_ps(xy_ab, z, 0x04));
    PutHalves(place, 1, _mm256_shuffle_ps(xy_ab, z, 0x5e));
    PutHalves(place, 2, _mm256_shuffle_ps(xy_cd, z, 0xa4));
    PutHalves(place, 3, _mm256_shuffle_ps(xy_cd, z, 0xfe));
#else
    const JPH::Mat44 all = JPH::Mat44(value.x.lanes, value.y.lanes, value.z.lanes, value.z.lanes).Transposed();
    for (JPH::uint lane = 0; lane < LANES; ++lane) *place(lane) = all.GetColumn3(lane);
#endif
}

// To the `Quat` at `place(lane)`.
template <class Place> JPH_INLINE void Scatter(const Wide4 &value, const Place &place) {
    const Wide3 &v = value.xyz;
#ifdef JPH_USE_AVX
    const __m256 xy_ab = _mm256_unpacklo_ps(v.x.lanes, v.y.lanes), xy_cd = _mm256_unpackhi_ps(v.x.lanes, v.y.lanes),
                 zw_ab = _mm256_unpacklo_ps(v.z.lanes, value.w.lanes),
                 zw_cd = _mm256_unpackhi_ps(v.z.lanes, value.w.lanes);
    PutHalves(place, 0, _mm256_shuffle_ps(xy_ab, zw_ab, 0x44));
    PutHalves(place, 1, _mm256_shuffle_ps(xy_ab, zw_ab, 0xee));
    PutHalves(place, 2, _mm256_shuffle_ps(xy_cd, zw_cd, 0x44));
    PutHalves(place, 3, _mm256_shuffle_ps(xy_cd, zw_cd, 0xee));
#else
    const JPH::Mat44 all = JPH::Mat44(v.x.lanes, v.y.lanes, v.z.lanes, value.w.lanes).Transposed();
    for (JPH::uint lane = 0; lane < LANES; ++lane) place(lane)->mValue = all.GetColumn4(lane);
#endif
}

struct WideRotation {
    WideRotation() = default;
    JPH_INLINE explicit WideRotation(const Wide4 &quaternion) {
        const Wide3 &v = quaternion.xyz, twice = v + v, turn = quaternion.w * twice, square = v * twice;
        const Wide xy = v.x * twice.y, xz = v.x * twice.z, yz = v.y * twice.z;
        x = {1.0f - square.y - square.z, xy + turn.z, xz - turn.y};
        y = {xy - turn.z, 1.0f - square.z - square.x, yz + turn.x};
        z = {xz + turn.y, yz - turn.x, 1.0f - square.x - square.y};
    }
    JPH_INLINE Wide3 operator*(const Wide3 &v) const { return v.x * x + v.y * y + v.z * z; }

    // Its columns.
    Wide3 x, y, z;
};

struct WideSymmetric {
    // With these eigenvectors and eigenvalues.
    JPH_INLINE static WideSymmetric Along(const WideRotation &axes, const Wide3 &values) {
        const Wide3 x = values.x * axes.x, y = values.y * axes.y, z = values.z * axes.z;
        const auto entry = [&](Wide Wide3::*row, Wide Wide3::*column) {
            return x.*row * axes.x.*column + y.*row * axes.y.*column + z.*row * axes.z.*column;
        };
        return {entry(&Wide3::x, &Wide3::x), entry(&Wide3::x, &Wide3::y), entry(&Wide3::x, &Wide3::z),
                entry(&Wide3::y, &Wide3::y), entry(&Wide3::y, &Wide3::z), entry(&Wide3::z, &Wide3::z)};
    }
    JPH_INLINE Wide3 operator*(const Wide3 &v) const {
        return {xx * v.x + xy * v.y + xz * v.z, xy * v.x + yy * v.y + yz * v.z, xz * v.x + yz * v.y + zz * v.z};
    }
    // For an inverse inertia: how an impulse at the end of that arm moves it, by turning the body.
    JPH_INLINE WideSymmetric Across(const Wide3 &r) const {
        const Wide3 x{xy * r.z - xz * r.y, yy * r.z - yz * r.y, yz * r.z - zz * r.y};
        const Wide3 y{xz * r.x - xx * r.z, yz * r.x - xy * r.z, zz * r.x - xz * r.z};
        return {r.z * x.y - r.y * x.z, r.x * x.z - r.z * x.x,
                r.y * x.x - r.x * x.y, r.x * y.z - r.z * y.x,
                r.y * y.x - r.x * y.y, r.y * (xx * r.y - xy * r.x) - r.x * (xy * r.y - yy * r.x)};
    }

    Wide xx, xy, xz, yy, yz, zz;
};

} // namespace ferrojolt
