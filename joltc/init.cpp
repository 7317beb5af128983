// Process-wide set-up: static initialisers, memory, diagnostics and Jolt's type tables.
#include "convert.h"
#include "jolt/src/parts.h"

#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/PhysicsMaterial.h>
#include <Jolt/RegisterTypes.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

// See build/initialisers.rs.
#ifdef JPH_PLATFORM_WASM
extern "C" void fj_run_initialisers();
#elif defined(JOLTC_DEFERRED_INITIALISERS)
using Initialiser = void (*)();
#ifdef _MSC_VER
#pragma section(".fjinit$a", read)
#pragma section(".fjinit$z", read)
__declspec(allocate(".fjinit$a")) const Initialiser __start_fj_jolt_ini[1] = {};
__declspec(allocate(".fjinit$z")) const Initialiser __stop_fj_jolt_ini[1] = {};
#elif defined(_WIN32)
__attribute__((section(".CRT$XPL"), used)) Initialiser __start_fj_jolt_ini[1] = {};
__attribute__((section(".CRT$XPN"), used)) Initialiser __stop_fj_jolt_ini[1] = {};
#else
extern "C" __attribute__((visibility("hidden"))) const Initialiser __start_fj_jolt_ini[], __stop_fj_jolt_ini[];
#endif
#endif

namespace {

void run_deferred_initialisers() {
#ifdef JPH_PLATFORM_WASM
    fj_run_initialisers();
#elif defined(JOLTC_DEFERRED_INITIALISERS)
    const uintptr_t end = uintptr_t(__stop_fj_jolt_ini);
    for (uintptr_t entry = uintptr_t(__start_fj_jolt_ini); entry < end; entry += sizeof(Initialiser))
        if (const Initialiser run = *reinterpret_cast<const volatile Initialiser *>(entry)) run();
#endif
}

#ifdef JPH_PLATFORM_WASM

void install_allocator() {
    Allocate = [](size_t size) { return fj_host_allocate(size, alignof(max_align_t)); };
    Reallocate = [](void *block, size_t, size_t size) { return block == nullptr ? Allocate(size) : fj_host_reallocate(block, size); };
    AlignedAllocate = fj_host_allocate;
    Free = AlignedFree = fj_host_free;
}

// With nowhere to print, it is kept for a failure to report.
char last_trace[512];

void trace(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_trace, sizeof last_trace, format, arguments);
    va_end(arguments);
}

[[noreturn, maybe_unused]] void stop() { fj_host_fail(last_trace); }

#else

// Jolt never checks an allocation. Stop as Rust does, rather than write through null.
void *or_abort(void *block, size_t size) {
    if (block == nullptr && size > 0) {
        fprintf(stderr, "ferrojolt: memory allocation of %zu bytes failed\n", size);
        abort();
    }
    return block;
}

void install_allocator() {
    RegisterDefaultAllocator();
    static const AllocateFunction allocate = Allocate;
    static const ReallocateFunction reallocate = Reallocate;
    static const AlignedAllocateFunction aligned_allocate = AlignedAllocate;
    // Jolt asserts on an empty block, yet asks for one when a size that we give it is zero.
    Allocate = [](size_t size) { return or_abort(allocate(max<size_t>(size, 1)), size); };
    Reallocate = [](void *block, size_t old_size, size_t size) { return or_abort(reallocate(block, old_size, size), size); };
    AlignedAllocate = [](size_t size, size_t alignment) { return or_abort(aligned_allocate(max<size_t>(size, 1), alignment), size); };
}

void trace(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("Jolt: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

[[noreturn, maybe_unused]] void stop() { abort(); }

#endif

#ifdef JPH_ENABLE_ASSERTS
// Assertions on conditions that ferrojolt handles itself. docs/safety.md gives the reasons.
constexpr const char *HANDLED_ASSERTIONS[] = {
    "errors == EPhysicsUpdateError::None",
    "IsValidScale(",
    "IsUniformScale(",
    // A scaled tapered capsule's smaller radius less itself, which a fused multiply-add leaves a rounding off zero.
    "tr == 0.0f || br == 0.0f",
    "tr >= 0.0f && br >= 0.0f",
    // The solver overflowed. FiniteSpeedSquared zeroes such a velocity before anything moves by it.
    "!inLinearVelocity.IsNaN()",
    "!inAngularVelocity.IsNaN()",
};

bool assertion_failed(const char *expression, const char *message, const char *file, uint line) {
    for (const char *handled : HANDLED_ASSERTIONS)
        if (strstr(expression, handled) != nullptr) return false;
    trace("%s:%u: assertion failed: %s %s", file, line, expression, message != nullptr ? message : "");
    stop();
}
#endif

// Jolt cannot collide these with each other, and asserts if asked. Sensors and queries do ask.
void ignore_surface_pairs() {
    constexpr EShapeSubType surfaces[] = {EShapeSubType::Mesh, EShapeSubType::HeightField, EShapeSubType::Plane};
    for (EShapeSubType a : surfaces)
        for (EShapeSubType b : surfaces) {
            CollisionDispatch::sRegisterCollideShape(a, b,
                [](const Shape *, const Shape *, Vec3Arg, Vec3Arg, Mat44Arg, Mat44Arg, const SubShapeIDCreator &,
                   const SubShapeIDCreator &, const CollideShapeSettings &, CollideShapeCollector &, const ShapeFilter &) {});
            CollisionDispatch::sRegisterCastShape(a, b,
                [](const ShapeCast &, const ShapeCastSettings &, const Shape *, Vec3Arg, const ShapeFilter &, Mat44Arg,
                   const SubShapeIDCreator &, const SubShapeIDCreator &, CastShapeCollector &) {});
        }
}

} // namespace

void fj_init(void) noexcept {
    run_deferred_initialisers();
    install_allocator();
    Trace = trace;
    JPH_IF_ENABLE_ASSERTS(AssertFailed = assertion_failed;)
    Factory::sInstance = new Factory();
    RegisterTypes();
    ignore_surface_pairs();
    ferrojolt::PartShape::Register();
    // Other threads may still use the default material while the process runs its exit handlers.
    static const PhysicsMaterial *volatile kept = PhysicsMaterial::sDefault;
    kept->AddRef();
}
