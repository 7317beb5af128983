//! The patches that only save time. `docs/benchmarks.md` lists them.

use crate::patches::Patch;

pub const SPEED_PATCHES: &[Patch] = &[
    // We choose every slot, so Jolt's list of free ones is never read. Searching it is quadratic.
    Patch {
        files: &["Physics/Body/BodyManager.cpp"],
        find: "if (idx == idx_start)",
        replace: "if (true)",
    },
    // Bodies lie in `joltc/body_memory.h`, at the address that comes as their user data.
    Patch {
        files: &["Physics/Body/BodyManager.cpp"],
        find: "new BodyWithMotionProperties;",
        replace: "::new (reinterpret_cast<void *>(uintptr_t(inBodyCreationSettings.mUserData))) BodyWithMotionProperties; \
            static_assert(sizeof(*bmp) <= ferrojolt::BodyBytes<Body, MotionProperties>);",
    },
    Patch {
        files: &["Physics/Body/BodyManager.cpp"],
        find: "delete static_cast<BodyWithMotionProperties *>(inBody);",
        replace: "static_cast<BodyWithMotionProperties *>(inBody)->~BodyWithMotionProperties();",
    },
    // The shim sets a new body's mass and inertia, which Rust has worked out once for equal bodies.
    Patch {
        files: &["Physics/Body/Body.cpp"],
        find: "mp->SetMassProperties(inBodyCreationSettings.mAllowedDOFs, inBodyCreationSettings.GetMassProperties());",
        replace: "mp->mAllowedDOFs = inBodyCreationSettings.mAllowedDOFs;",
    },
    // These sort bodies by tree, and we have two trees.
    Patch {
        files: &["Physics/Collision/BroadPhase/BroadPhaseQuadTree.cpp"],
        find: "QuickSort(io",
        replace: "ferrojolt::SortTwoRanks(io",
    },
    // The fences are for bodies that are added during a query or a step, which Rust rules out.
    Patch {
        files: &[
            "Physics/Collision/BroadPhase/QuadTree.cpp",
            "Physics/Collision/BroadPhase/QuadTree.h",
        ],
        find: "atomic<",
        replace: "ferrojolt::Released<",
    },
    // Queries on several threads contend for this lock. It guards against freeing an old tree, which
    // happens as a step begins and in optimising. Rust allows no query then: the world is borrowed
    // mutably, or every call waits for `admission`.
    Patch {
        files: &["Physics/Collision/BroadPhase/BroadPhaseQuadTree.cpp"],
        find: "shared_lock lock(mQueryLocks[mQueryLockIdx]);",
        replace: "",
    },
    // Within a step, the next job mostly comes sooner than a thread can fall asleep and wake.
    Patch {
        files: &["Core/Semaphore.cpp"],
        find: "int old_value = mCount.fetch_sub(",
        replace: "ferrojolt::SpinUntil(mCount, int(inNumber)); $0",
    },
    // Threads meet half as often to share out a large island.
    Patch {
        files: &["Physics/LargeIslandSplitter.h"],
        find: "cBatchSize = 16",
        replace: "cBatchSize = 32",
    },
    // The other threads wait while one sorts a large island's contacts. The order is the same.
    Patch {
        files: &["Physics/Constraints/ContactConstraintManager.cpp"],
        find: "QuickSort(ioConstraintOffsetBegin, inConstraintOffsetEnd,",
        replace: "ferrojolt::SortByHash(ioConstraintOffsetBegin, inConstraintOffsetEnd, \
            [this](uint32 offset) { return reinterpret_cast<const ContactConstraintBase *>(mConstraints + offset)->mSortKey; },",
    },
    // The solver's three dot products share one sum across lanes.
    Patch {
        files: &["Physics/Constraints/ConstraintPart/ContactConstraintPart.h"],
        find: "float jv;",
        replace: "Vec3 linear = Vec3::sZero(), turning = Vec3::sZero(); \
            if constexpr (Type1 != EMotionType::Static) \
                linear = inLinearVelocity1, turning = Vec3::sLoadFloat3Unsafe(this->mR1PlusUxAxis) * inAngularVelocity1; \
            if constexpr (Type2 != EMotionType::Static) \
                linear -= inLinearVelocity2, turning -= Vec3::sLoadFloat3Unsafe(this->mR2xAxis) * inAngularVelocity2; \
            return this->mTotalLambda + this->mEffectiveMass * ((inWorldSpaceAxis * linear + turning).ReduceSum() - mBias); $0",
    },
    Patch {
        files: &["Physics/Collision/Shape/ConvexHullShape.cpp"],
        find: "for (Vec3 point : mPoints)",
        replace: "return ferrojolt::FarthestAlong(mPoints, inDirection); $0",
    },
];
