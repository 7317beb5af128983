// Private state of Jolt's that the shim reaches. The patch access/private-state makes this struct a friend.
#pragma once

namespace JPH {

// `ShimAccess::mAngle(wheel)` is `wheel.mAngle`.
// NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration.
#define EXPOSE(member)                                                                                                 \
    template <class Owner> static auto &member(Owner &owner) { return owner.member; }
// NOLINTEND(bugprone-macro-parentheses)

struct ShimAccess {
    EXPOSE(mAllowSleeping)
    EXPOSE(mAngle)
    EXPOSE(mAngularVelocity)
    EXPOSE(mCache)
    EXPOSE(mCacheWriteIdx)
    EXPOSE(mClutchFriction)
    EXPOSE(mClutchReleaseTimeLeft)
    EXPOSE(mContactBody)
    EXPOSE(mContactBodyID)
    EXPOSE(mContactLateral)
    EXPOSE(mContactManager)
    EXPOSE(mContactNormal)
    EXPOSE(mContactPosition)
    EXPOSE(mContactSubShapeID)
    EXPOSE(mCurrentGear)
    EXPOSE(mCurrentRPM)
    EXPOSE(mForce)
    EXPOSE(mGearSwitchLatencyTimeLeft)
    EXPOSE(mGearSwitchTimeLeft)
    EXPOSE(mIsActive)
    EXPOSE(mLateralPart)
    EXPOSE(mLocalBounds)
    EXPOSE(mLocalPredictedBounds)
    EXPOSE(mLongitudinalPart)
    EXPOSE(mPitchRollPart)
    EXPOSE(mPitchRollRotationAxis)
    EXPOSE(mPreviousDeltaTime)
    EXPOSE(mPreviousStepDeltaTime)
    EXPOSE(mSkinState)
    EXPOSE(mSkinStatePreviousPositionValid)
    EXPOSE(mSleepTestSpheres)
    EXPOSE(mSleepTestTimer)
    EXPOSE(mSteerAngle)
    EXPOSE(mSuspensionLength)
    EXPOSE(mSuspensionMaxUpPart)
    EXPOSE(mSuspensionPart)
    EXPOSE(mTargetLean)
    EXPOSE(mTotalLambda)
    EXPOSE(mUp)
    EXPOSE(mWorldUp)
};

#undef EXPOSE

} // namespace JPH
