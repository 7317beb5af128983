// Conversions between the C interface's types and Jolt's.
#pragma once

#include "joltc.h"

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/Shape/Shape.h>
#include <Jolt/Physics/StateRecorder.h>

using namespace JPH;

inline Vec3 to_vec3(const float *v) { return Vec3(v[0], v[1], v[2]); }
inline Float3 to_float3(const float *v) { return {v[0], v[1], v[2]}; }
inline RVec3 to_rvec3(const double *v) { return RVec3(Real(v[0]), Real(v[1]), Real(v[2])); }
inline Quat to_quat(const float *q) { return Quat(q[0], q[1], q[2], q[3]); }

template <class Vector, class Number> inline void store(const Vector &v, Number *out) {
    out[0] = Number(v.GetX());
    out[1] = Number(v.GetY());
    out[2] = Number(v.GetZ());
}

inline void store(const Quat &q, float *out) {
    store(q.GetXYZ(), out);
    out[3] = q.GetW();
}

inline const Shape *to_jolt(const FjShape *shape) { return reinterpret_cast<const Shape *>(shape); }

inline RVec3 center_of_mass(const Shape &shape, const FjPose &pose) {
    return to_rvec3(pose.position) + to_quat(pose.rotation) * shape.GetCenterOfMass();
}

// Jolt's normals can be zero, NaN or of any length.
inline Vec3 unit_or(Vec3Arg v, Vec3Arg fallback) {
    const float length_squared = v.LengthSq();
    return length_squared > 1.0e-30f && length_squared < 1.0e30f ? v / std::sqrt(length_squared) : fallback;
}

template <class T> inline void give(FjSink sink, const T *items, size_t count) {
    if (count > 0) sink.take(sink.context, items, count);
}

// Jolt streams its state a float or a vector at a time, which a call to memcpy would take most of the time for.
inline void copy_bytes(void *out, const void *in, size_t size) {
    if (size == 4) memcpy(out, in, 4);
    else if (size == 12) memcpy(out, in, 12);
    else memcpy(out, in, size);
}

// Reads consecutive byte ranges as one stream, straight from the caller's memory.
class PartsReader final : public StateRecorder {
public:
    PartsReader(const FjBytes *parts, size_t count) : next(parts), end(parts + count) {}

    void ReadBytes(void *out, size_t size) override {
        uint8_t *target = static_cast<uint8_t *>(out);
        while (size > 0) {
            if (current.size == 0 && next == end) {
                failed = true;
                memset(target, 0, size);
                return;
            }
            if (current.size == 0) {
                current = *next++;
                continue;
            }
            const size_t run = min(size, current.size);
            copy_bytes(target, current.data, run);
            current = {current.data + run, current.size - run};
            target += run;
            size -= run;
        }
    }
    void WriteBytes(const void *, size_t) override {}
    bool IsEOF() const override { return failed; }
    bool IsFailed() const override { return failed; }

private:
    const FjBytes *next, *end;
    FjBytes current{};
    bool failed = false;
};

// Hands each write to a function.
template <class Function> class CallbackWriter final : public StateRecorder {
public:
    explicit CallbackWriter(Function on_write) : on_write(on_write) {}

    void WriteBytes(const void *data, size_t size) override { on_write(static_cast<const uint8_t *>(data), size); }
    void ReadBytes(void *, size_t) override {}
    bool IsEOF() const override { return false; }
    bool IsFailed() const override { return false; }

private:
    Function on_write;
};
