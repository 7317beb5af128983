//! Our changes to Jolt, made to the copy in the build folder.
//!
//! A patch is the last resort, for what cannot be guarded from outside. `docs/safety.md` lists each
//! with its regression test. Helper code goes in `patch_support.h`, which all of Jolt can see.

use crate::Result;
use crate::source::Tree;
use crate::speed_patches::SPEED_PATCHES;

/// Changes every occurrence of `find` in `files`, which are relative to `Jolt/`.
pub struct Patch {
    pub files: &'static [&'static str],
    pub find: &'static str,
    /// `$0` stands for the text found.
    pub replace: &'static str,
}

const PATCHES: &[Patch] = &[
    // Hair needs a GPU and is not compiled.
    Patch {
        files: &["RegisterTypes.cpp"],
        find: "JPH_DECLARE_RTTI_WITH_NAMESPACE_FOR_FACTORY(JPH_EXPORT, JPH, HairSettings)",
        replace: "",
    },
    // Bounded tree depth: lopsided input makes these two builders outgrow fixed stacks.
    Patch {
        files: &[
            "Physics/Collision/BroadPhase/QuadTree.cpp",
            "Physics/Collision/Shape/StaticCompoundShape.cpp",
        ],
        find: "new_stack.mChildIdx = -1;",
        replace: "$0 const bool split_evenly = ferrojolt::SplitEvenlyWhenDeep(top, low, high, new_stack.mSplit);",
    },
    Patch {
        files: &["Physics/Collision/BroadPhase/QuadTree.cpp"],
        find: "sPartition4(ioNodeIDs, centers, low,",
        replace: "if (!split_evenly) $0",
    },
    Patch {
        files: &["Physics/Collision/Shape/StaticCompoundShape.cpp"],
        find: "sPartition4(body_idx, bounds, low,",
        replace: "if (!split_evenly) $0",
    },
    // A mesh's boxes hold its vertices as they were before rounding, so a ray can pass between two leaves.
    // Widening the stored boxes instead makes queries on a regular grid a tenth slower.
    Patch {
        files: &["AABBTree/NodeCodec/NodeCodecQuadTreeHalfFloat.h"],
        find: "int num_results = ioVisitor.VisitNodes(",
        replace: "ferrojolt::WidenByRounding(bounds_minx, bounds_maxx, inTriangleContext.mScaleX); \
            ferrojolt::WidenByRounding(bounds_miny, bounds_maxy, inTriangleContext.mScaleY); \
            ferrojolt::WidenByRounding(bounds_minz, bounds_maxz, inTriangleContext.mScaleZ); $0",
    },
    Patch {
        files: &["AABBTree/TriangleCodec/TriangleCodecIndexed8BitPackSOA4Flags.h"],
        find: "private:",
        replace: "public:",
    },
    // Triangles without a usable normal make no contacts. Rounding can flatten any triangle.
    Patch {
        files: &[
            "Physics/Collision/CollideConvexVsTriangles.cpp",
            "Physics/Collision/CollideSphereVsTriangles.cpp",
            "Physics/Collision/CastConvexVsTriangles.cpp",
        ],
        find: "(v1 - v0).Cross(v2 - v0);",
        replace: "$0 if (triangle_normal.IsNearZero()) return;",
    },
    // A denormal inverse effective mass inverts to infinity.
    Patch {
        files: &[
            "Physics/Constraints/ConstraintPart/AngleConstraintPart.h",
            "Physics/Constraints/ConstraintPart/AngularFrictionConstraintPart.h",
            "Physics/Constraints/ConstraintPart/AxisConstraintPart.h",
            "Physics/Constraints/ConstraintPart/ContactConstraintPart.h",
            "Physics/Constraints/ConstraintPart/GearConstraintPart.h",
            "Physics/Constraints/ConstraintPart/IndependentAxisConstraintPart.h",
            "Physics/Constraints/ConstraintPart/RackAndPinionConstraintPart.h",
        ],
        find: "inv_effective_mass == 0.0f",
        replace: "ferrojolt::IsImmovable(inv_effective_mass)",
    },
    // A correction about a lever that is only rounding turns a body by millions of radians, whose
    // sine is NaN. The top speed turns it by 1,000 in a step.
    Patch {
        files: &["Physics/Body/Body.inl"],
        find: "len > 1.0e-6f",
        replace: "$0 && len < 2000.0f",
    },
    // Likewise for a position, where the correction of joints that fight can overflow.
    Patch {
        files: &["Physics/Body/Body.h"],
        find: "mMotionProperties->LockTranslation(inLinearVelocityTimesDeltaTime)",
        replace: "ferrojolt::ZeroIfWild($0)",
    },
    // Projecting onto a face that lies nearly along the axis puts a contact point anywhere.
    Patch {
        files: &["Physics/Collision/ManifoldBetweenTwoFaces.cpp"],
        find: "distance * penetration_axis_len < inMaxContactDistance",
        replace: "$0 && distance * penetration_axis_len > -1.0e4f",
    },
    // A pulley must take a kinematic body for immovable, as the other joints do.
    Patch {
        files: &["Physics/Constraints/ConstraintPart/IndependentAxisConstraintPart.h"],
        find: "if (!inBody1.IsStatic())",
        replace: "mR1xN1 = inR1.Cross(inN1); if (inBody1.IsDynamic())",
    },
    Patch {
        files: &["Physics/Constraints/ConstraintPart/IndependentAxisConstraintPart.h"],
        find: "if (!inBody2.IsStatic())",
        replace: "mRatioR2xN2 = inRatio * inR2.Cross(inN2); if (inBody2.IsDynamic())",
    },
    // Locked axes can leave one swing axis of a motor with nothing to turn. The other must still work.
    Patch {
        files: &["Physics/Constraints/SwingTwistConstraint.cpp"],
        find: "if (mMotorConstraintPart[1].IsActive())",
        replace: "if (mMotorConstraintPart[1].IsActive() || mMotorConstraintPart[2].IsActive())",
    },
    Patch {
        files: &["Physics/Constraints/SwingTwistConstraint.cpp"],
        find: "JPH_ASSERT(mMotorConstraintPart[2].IsActive());",
        replace: "",
    },
    // The speed limits square the velocity, which can overflow.
    Patch {
        files: &["Physics/Body/MotionProperties.inl"],
        find: "len_sq = mLinearVelocity.LengthSq()",
        replace: "len_sq = ferrojolt::TameAndSquare(mLinearVelocity)",
    },
    Patch {
        files: &["Physics/Body/MotionProperties.inl"],
        find: "len_sq = mAngularVelocity.LengthSq()",
        replace: "len_sq = ferrojolt::TameAndSquare(mAngularVelocity)",
    },
    // A scale reaches a rotated child exactly, as `src/shape/scale.rs` assumes when it checks it.
    Patch {
        files: &["Physics/Collision/Shape/ScaleHelpers.h"],
        find: "r.Multiply3x3LeftTransposed(r.PostScaled(inScale)).GetDiagonal3()",
        replace: "ferrojolt::ScaleAlongAxes(r, inScale)",
    },
    Patch {
        files: &["Physics/Collision/Shape/ScaleHelpers.h"],
        find: "SWIZZLE_X>().IsClose(inScale, cScaleToleranceSq",
        replace: "$0 * inScale.LengthSq()",
    },
    // A changed or new body starts without the impulses cached for its slot, and so does a contact
    // that overflowed, whose cached impulses were never written.
    Patch {
        files: &["Physics/Constraints/ContactConstraintManager.cpp"],
        find: "old_manifold_kv = mReadCache->Find(key, key_hash);",
        replace: "$0 if (old_manifold_kv != nullptr && ferrojolt::StartsCold(inBody1, inBody2, old_manifold_kv->GetValue())) old_manifold_kv = nullptr;",
    },
    // An impulse that diverged must not start the next step's solver. A snapshot could not hold it either.
    Patch {
        files: &["Physics/Constraints/ContactConstraintManager.cpp"],
        find: "= constraint.mAngularFrictionConstraint.GetTotalLambda();",
        replace: "$0 ferrojolt::ForgetWildImpulses(cached_manifold);",
    },
    // A penetration search can end on a sliver, whose barycentric coordinates are never set.
    Patch {
        files: &["Geometry/EPAConvexHullBuilder.h"],
        find: "mCentroid = (y0 + y1 + y2) / 3.0f;",
        replace: "$0 mLambda[0] = mLambda[1] = 1.0f / 3.0f; mLambdaRelativeTo0 = true;",
    },
    // A cast that gives up must not take its contact points from the support point it just rejected.
    Patch {
        files: &["Geometry/GJKClosestPoint.h"],
        find: "if (!allow_restart)",
        replace: "if (!allow_restart && mNumPoints > 1) --mNumPoints; $0",
    },
    // Continuous collision needs a positive inner radius. Cones, triangles and mirrored shapes have none.
    Patch {
        files: &["Physics/Collision/Shape/ScaledShape.h"],
        find: "mScale.ReduceMin()",
        replace: "mScale.Abs().ReduceMin()",
    },
    Patch {
        files: &["Physics/PhysicsSystem.cpp"],
        find: "body.GetShape()->GetInnerRadius()",
        replace: "max($0, 1.0e-4f)",
    },
    // Which body a sweep stops at must not depend on the broad phase's history.
    Patch {
        files: &["Physics/PhysicsSystem.cpp"],
        find: "mBroadPhase->CastAABoxNoLock({ shape_cast.mShapeWorldBounds, shape_cast.mDirection }, bp_collector, broadphase_layer_filter, object_layer_filter);",
        replace: "struct Gather : CastShapeBodyCollector { void AddHit(const BroadPhaseCastResult &hit) override { hits.push_back(hit); } \
            Array<BroadPhaseCastResult, STLLocalAllocator<BroadPhaseCastResult, 32>> hits; } gather; \
            const AABoxCast swept { shape_cast.mShapeWorldBounds, shape_cast.mDirection }; \
            mBroadPhase->CastAABoxNoLock(swept, gather, broadphase_layer_filter, object_layer_filter); \
            ferrojolt::OfferInOrder(gather.hits, bp_collector, [&](BodyID id) { AABox box = mBodyManager.GetBody(id).GetWorldSpaceBounds(); \
            box.ExpandBy(swept.mBox.GetExtent()); \
            return RayAABox(swept.mBox.GetCenter(), RayInvDirection(swept.mDirection), box.mMin, box.mMax); });",
    },
    // The shim saves and restores the exact state of these, part of which Jolt's own records lack.
    Patch {
        files: &[
            "Physics/Body/MotionProperties.h",
            "Physics/Constraints/ConstraintPart/AngleConstraintPart.h",
            "Physics/Constraints/ConstraintPart/AxisConstraintPart.h",
            "Physics/Constraints/PathConstraint.h",
            "Physics/SoftBody/SoftBodyMotionProperties.h",
            "Physics/Vehicle/VehicleCollisionTester.h",
            "Physics/Vehicle/VehicleConstraint.h",
            "Physics/Vehicle/VehicleEngine.h",
            "Physics/Vehicle/VehicleTransmission.h",
        ],
        find: "private:",
        replace: "public:",
    },
    Patch {
        files: &[
            "Physics/Vehicle/MotorcycleController.h",
            "Physics/Vehicle/Wheel.h",
            "Physics/Vehicle/WheeledVehicleController.h",
        ],
        find: "protected:",
        replace: "public:",
    },
    // A gear must pass on torque by its ratio. Without that, ratios below a half diverge.
    Patch {
        files: &["Physics/Constraints/ConstraintPart/GearConstraintPart.h"],
        find: "Square(inRatio));",
        replace: "$0 mInvI2_B *= inRatio;",
    },
    // Pressure in a flattened soft body, or a stiff one that is torn, can fling a vertex to infinity.
    Patch {
        files: &["Physics/SoftBody/SoftBodyMotionProperties.cpp"],
        find: "v.mVelocity *= linear_damping;",
        replace: "$0 ferrojolt::LimitSpeed(v.mVelocity, GetMaxLinearVelocity());",
    },
    Patch {
        files: &["Physics/SoftBody/SoftBodyMotionProperties.cpp"],
        find: "float v_sq = v.mVelocity.LengthSq();",
        replace: "ferrojolt::RecallIfLost(v.mPosition); float v_sq = ferrojolt::TameAndSquare(v.mVelocity);",
    },
    // A tetrahedron that is turned inside out must be pushed back, and not on without end.
    Patch {
        files: &["Physics/SoftBody/SoftBodyMotionProperties.cpp"],
        find: "float c = abs(x1x2",
        replace: "float c = (x1x2",
    },
    // Which of two equally deep bodies a vertex meets must not depend on the broad phase's history.
    Patch {
        files: &["Physics/SoftBody/SoftBodyMotionProperties.cpp"],
        find: "mNumSensors = uint(",
        replace: "std::sort(mCollidingShapes.begin(), mCollidingShapes.end(), [](const auto &a, const auto &b) { return a.mBodyID < b.mBodyID; }); $0",
    },
    // If a thread fails to start, the list must not count it.
    Patch {
        files: &["Core/JobSystemThreadPool.cpp"],
        find: "[this, i] { ThreadMain(i); }",
        replace: "thread($0)",
    },
];

pub fn apply(tree: &mut Tree) -> Result<()> {
    for patch in PATCHES.iter().chain(SPEED_PATCHES) {
        for file in patch.files {
            let text =
                tree.get_mut(&format!("Jolt/{file}")).filter(|text| text.contains(patch.find));
            let text =
                text.ok_or_else(|| format!("Jolt/{file} has no `{}` to patch.", patch.find))?;
            *text = text.replace(patch.find, &patch.replace.replace("$0", patch.find));
        }
    }
    let support = [include_str!("patch_support.h"), include_str!("speed_support.h")];
    tree.entry("Jolt/Jolt.h".into()).or_default().extend(support);
    Ok(())
}
