// Private state of Jolt's that the shim reaches. The patch access/private-state makes this struct a friend.
#pragma once

namespace JPH {

// `ShimAccess::mForce(motion)` is `motion.mForce`.
// NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration.
#define EXPOSE(member)                                                                                                 \
    template <class Owner> static auto &member(Owner &owner) { return owner.member; }
// NOLINTEND(bugprone-macro-parentheses)

struct ShimAccess {
    EXPOSE(mAllowSleeping)
    EXPOSE(mBodyManager)
    EXPOSE(mCache)
    EXPOSE(mCacheWriteIdx)
    EXPOSE(mContactManager)
    EXPOSE(mForce)
    EXPOSE(mLocalBounds)
    EXPOSE(mLocalPredictedBounds)
    EXPOSE(mPreviousStepDeltaTime)
    EXPOSE(mSkinState)
    EXPOSE(mSkinStatePreviousPositionValid)
    EXPOSE(mSleepTestSpheres)
    EXPOSE(mSleepTestTimer)

    template <class System, class Context> static void StartSoftBodyJobs(System &system, Context &context) {
        system.JobSoftBodyPrepare(&context, &context.mSteps[0]);
    }
};

#undef EXPOSE

} // namespace JPH
