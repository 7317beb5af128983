/* The C interface between ferrojolt and Jolt Physics.
 *
 * The caller has checked every value: nothing here validates. Positions in the world are doubles in
 * every build. A body is named by its slot, which the caller allocates. Functions that take a const
 * world only read, and may run on many threads at once.
 *
 * After a change, run .ci/bindings to generate src/ffi/bindings.rs again. */
#ifndef JOLTC_H
#define JOLTC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Nothing may unwind into Rust. The C++ library throws when memory runs out, which then ends the process. */
#ifdef __cplusplus
#define FJ_NOEXCEPT noexcept
extern "C" {
#else
#define FJ_NOEXCEPT
#endif

/* Stored in file heads, for diagnosis. */
#define FJ_SHIM_VERSION 1

typedef struct FjShape FjShape;
typedef struct FjWorld FjWorld;

/* Takes results in runs, on the calling thread. Each function that takes a sink names the item type. */
typedef struct FjSink {
    void (*take)(void *context, const void *items, size_t count);
    void *context;
} FjSink;

typedef struct FjBytes {
    const uint8_t *data;
    size_t size;
} FjBytes;

/* Why Jolt refused something, as a C string. */
typedef struct FjMessage {
    uint8_t text[128];
} FjMessage;

typedef struct FjPose {
    double position[3];
    float rotation[4];
} FjPose;

/* Once per process, before anything else. */
void fj_init(void) FJ_NOEXCEPT;

/* ---- Shapes. A constructor returns one reference, or null and a message. Shapes never change. ---- */

#define FJ_SPHERE 0           /* radius */
#define FJ_BOX 1              /* half extent x, y, z, convex radius */
#define FJ_CAPSULE 2          /* half height, radius */
#define FJ_CYLINDER 3         /* half height, radius, convex radius */
#define FJ_TAPERED_CAPSULE 4  /* half height, top radius, bottom radius, density */
#define FJ_TAPERED_CYLINDER 5 /* half height, top radius, bottom radius, convex radius */
#define FJ_TRIANGLE 6         /* three corners */
#define FJ_PLANE 7            /* normal x, y, z, constant, half extent */
#define FJ_EMPTY 8

typedef struct FjChild {
    const FjShape *shape;
    float position[3];
    float rotation[4];
} FjChild;

typedef struct FjMeshTriangle {
    uint32_t corners[3];
    uint32_t material;
    uint32_t tag;
} FjMeshTriangle;

typedef struct FjMeshDesc {
    const float *vertices; /* Three floats each. */
    size_t vertex_count;
    const FjMeshTriangle *triangles;
    size_t triangle_count;
    float active_edge_cos;
    bool store_tags;
} FjMeshDesc;

/* A negative value is left to what the part or material belongs to. */
typedef struct FjGrip {
    float friction, restitution;
} FjGrip;

typedef struct FjPart {
    uint64_t name; /* Or zero. */
    FjGrip grip;
    float mass_scale;
    uint32_t layer, collides_with;
    bool has_layer, has_collides_with, sensor, reports;
} FjPart;

FjShape *fj_shape_new_primitive(uint32_t kind, const float *values, FjMessage *error) FJ_NOEXCEPT;
FjShape *fj_shape_new_mesh(const FjMeshDesc *desc, FjMessage *error) FJ_NOEXCEPT;
FjShape *fj_shape_new_compound(const FjChild *children, size_t count, FjMessage *error) FJ_NOEXCEPT;
FjShape *fj_shape_new_rotated_translated(const FjChild *child, FjMessage *error) FJ_NOEXCEPT;
FjShape *fj_shape_new_scaled(const FjShape *inner, const float *scale, FjMessage *error) FJ_NOEXCEPT;
FjShape *fj_shape_new_offset_center_of_mass(const FjShape *inner, const float *offset, FjMessage *error) FJ_NOEXCEPT;
FjShape *fj_shape_new_part(const FjShape *inner, const FjPart *part) FJ_NOEXCEPT;
/* Reads Jolt's record of a shape without children, given in consecutive parts. Jolt trusts all of it. */
FjShape *fj_shape_from_record(const FjBytes *parts, size_t count, FjMessage *error) FJ_NOEXCEPT;
/* For a new shape without children: one grip for each material, and a height field's material for each cell. */
void fj_shape_set_grips(FjShape *shape, const FjGrip *grips, size_t count, FjBytes cells, uint32_t cells_per_row) FJ_NOEXCEPT;
void fj_shape_release(const FjShape *shape) FJ_NOEXCEPT;

/* A mesh's tree or a height field's packed data, which lives as long as the shape. */
FjBytes fj_shape_buffer(const FjShape *shape) FJ_NOEXCEPT;
/* For a primitive or a hull. Sink: float[9]. */
void fj_shape_convex_triangles(const FjShape *shape, FjSink sink) FJ_NOEXCEPT;
/* Without children. */
size_t fj_shape_memory(const FjShape *shape) FJ_NOEXCEPT;

/* ---- Worlds ---- */

typedef struct FjWorldDesc {
    uint32_t max_bodies;
    /* What Jolt's solver sets aside. */
    uint32_t max_body_pairs;
    uint32_t max_contact_constraints;
    /* What our own step may grow to. */
    uint32_t pair_limit;
    uint32_t manifold_limit;
    uint32_t temp_allocator_size;
    uint32_t worker_threads;
    /* Asks, from any thread, for `count` calls of fj_world_help or fj_world_excuse. */
    void (*call_helpers)(const void *context, uint32_t count);
    const void *helpers_context;
} FjWorldDesc;

typedef struct FjSimulation {
    float gravity[3];
    uint32_t velocity_iterations;
    uint32_t position_iterations;
    float baumgarte;
    float speculative_distance;
    float penetration_slop;
    float min_bounce_speed;
    float time_before_sleep;
    float sleep_speed;
    bool allow_sleeping;
    bool uses_jolt_solver;
} FjSimulation;

typedef struct FjContact {
    uint32_t bodies[2];
    uint32_t sub_shapes[2];
    double points[4][3];
    uint32_t point_count;
    float normal[3];            /* From the first body to the second. */
    float relative_velocity[3]; /* Of the second body as seen from the first. */
    float depth;
    float impulse;
    uint32_t wheel; /* Counted from 1, if one of the first body's makes the contact. */
    bool sensor;
    /* Whose events it is for. With neither, it is for those of the second body, which is soft. */
    bool for_bodies, for_parts;
} FjContact;

typedef struct FjContactResponse {
    float friction;
    float restitution;
    float surface_velocity[3]; /* Of the second body as seen from the first. */
    float inverse_mass_scales[2]; /* With both zero, it is recorded and has no effect. */
    float wheel_grips[2];         /* Factors on the friction along and across. */
    bool enabled;
} FjContactResponse;

typedef struct FjStep {
    float delta_time;
    uint32_t collision_steps;
    /* Slots whose body is new, changed or gone. The cached contacts of the first `stale_count` no longer hold. */
    const uint32_t *changed_bodies;
    size_t changed_count, stale_count;
    /* Optional. Called on any of the world's threads, several at once. */
    void (*hook)(const void *context, const FjContact *contact, FjContactResponse *response);
    const void *hook_context;
    /* FjContact, where a body has FJ_BODY_RECORD_CONTACTS or a part asks for it: by collision step, otherwise unordered. */
    FjSink contacts;
    /* uint32_t, unordered: the bodies that woke or fell asleep since the step before. */
    FjSink toggled;
    /* uint32_t, unordered: the joints that were solved, and the vehicles whose wheels looked for the ground. */
    FjSink joints, vehicles;
    /* Optional. uint32_t: the place in FjStats::phase_seconds of each phase, as it begins. */
    FjSink phases;
} FjStep;

#define FJ_OVERFLOW_MANIFOLDS 1
#define FJ_OVERFLOW_BODY_PAIRS 2
#define FJ_OVERFLOW_CONSTRAINTS 4
#define FJ_OVERFLOW_WORK 8

/* Of the last step. */
typedef struct FjStats {
    uint32_t pairs, contacts, islands, swept;
    size_t bytes;
    /* Vehicles, contacts, islands, the solver, sweeps, sleep and soft bodies. */
    double phase_seconds[7];
    /* In loops that any number of threads can share. */
    double shared_seconds;
} FjStats;

FjWorld *fj_world_new(const FjWorldDesc *desc) FJ_NOEXCEPT;
/* Runs the world's jobs while there are some. This and the next may run beside any call but fj_world_free. */
void fj_world_help(const FjWorld *world) FJ_NOEXCEPT;
void fj_world_excuse(const FjWorld *world) FJ_NOEXCEPT;
/* No worker may be left. */
void fj_world_free(FjWorld *world) FJ_NOEXCEPT;
void fj_world_configure(FjWorld *world, const FjSimulation *simulation) FJ_NOEXCEPT;
/* Returns FJ_OVERFLOW_ flags. */
uint32_t fj_world_step(FjWorld *world, const FjStep *step) FJ_NOEXCEPT;
void fj_world_stats(const FjWorld *world, FjStats *out_stats) FJ_NOEXCEPT;
/* Lets waiting bodies into the broad phase. Of the other calls, only the next, fj_bodies_add and fj_body_head allow any to wait. */
void fj_world_admit(FjWorld *world) FJ_NOEXCEPT;
void fj_world_optimize(FjWorld *world) FJ_NOEXCEPT;
/* Calls `work` once for each of the world's threads, or once in all if they are taken, and waits. */
void fj_world_share(const FjWorld *world, void (*work)(const void *context), const void *context) FJ_NOEXCEPT;
void fj_world_shift(FjWorld *world, const uint32_t *bodies, size_t count, const double *offset) FJ_NOEXCEPT;

/* ---- Bodies ---- */

#define FJ_STATIC 0
#define FJ_KINEMATIC 1
#define FJ_DYNAMIC 2

#define FJ_BODY_ENABLED 1
#define FJ_BODY_MAY_SLEEP 2
#define FJ_BODY_SENSOR 4
#define FJ_BODY_CONTINUOUS 8
#define FJ_BODY_RECORD_CONTACTS 32
#define FJ_BODY_HOOK 64
#define FJ_BODY_DETECTS_ALL 16

/* Of two bodies' rules, the higher counts. */
#define FJ_COMBINE_USUAL 0
#define FJ_COMBINE_GEOMETRIC_MEAN 1
#define FJ_COMBINE_AVERAGE 2
#define FJ_COMBINE_MINIMUM 3
#define FJ_COMBINE_PRODUCT 4
#define FJ_COMBINE_MAXIMUM 5

/* What the caller decides about a body. */
typedef struct FjBodyProperties {
    const FjShape *shape;
    uint32_t motion_type;
    uint32_t flags;
    uint32_t free_axes; /* Bits 0 to 2: translation. Bits 3 to 5: rotation. */
    uint32_t layer;
    uint32_t collides_with;
    uint32_t layers_of_parts, collides_with_of_parts;
    uint32_t group;
    float friction;
    float restitution;
    uint32_t friction_rule, restitution_rule;
    float rolling_resistance;
    float linear_damping;
    float angular_damping;
    float gravity_scale;
    float max_linear_speed;
    float max_angular_speed;
    float inverse_mass;
    float inverse_inertia[3];
    float inertia_rotation[4];
    float surface_linear_velocity[3];
    float surface_angular_velocity[3];
} FjBodyProperties;

typedef struct FjBodyDesc {
    uint32_t body; /* A free slot below max_bodies. */
    FjBodyProperties properties;
    FjPose pose;
    float linear_velocity[3];
    float angular_velocity[3];
    bool active;
} FjBodyDesc;

typedef struct FjBodyState {
    FjPose pose;
    double center_of_mass[3];
    float linear_velocity[3];
    float angular_velocity[3];
    float bounds[2][3];
    bool active;
} FjBodyState;

typedef struct FjMovedBody {
    FjPose pose;
    float linear_velocity[3];
    float angular_velocity[3];
    uint32_t body;
} FjMovedBody;

typedef struct FjPush {
    float linear[3];
    float angular[3];
    double point[3];
    bool at_point; /* Otherwise `linear` acts on the centre of mass. */
    bool impulse;  /* Otherwise a force and a torque for the next step. */
} FjPush;

typedef struct FjBuoyancy {
    double surface_point[3];
    float surface_normal[3];
    float flow[3];
    float density_ratio; /* The fluid's over the body's. */
    float linear_drag;
    float angular_drag;
    float delta_time;
} FjBuoyancy;

void fj_bodies_add(FjWorld *world, const FjBodyDesc *descs, size_t count) FJ_NOEXCEPT;
/* The bodies must be distinct. */
void fj_bodies_remove(FjWorld *world, const uint32_t *bodies, size_t count) FJ_NOEXCEPT;
/* Wakes the bodies, and what touches them and can collide with them. */
void fj_bodies_wake_around(FjWorld *world, const uint32_t *bodies, size_t count) FJ_NOEXCEPT;
/* Keeps two distinct bodies from colliding, or takes one such call back. Do that before either is removed. */
void fj_bodies_part(FjWorld *world, uint32_t first, uint32_t second, bool apart) FJ_NOEXCEPT;
/* Sink: uint32_t, unordered. */
void fj_bodies_active(const FjWorld *world, FjSink sink) FJ_NOEXCEPT;
/* The active bodies and `extra`, by slot. Sink: their slots, or for the second FjMovedBody. */
void fj_bodies_moved(const FjWorld *world, const uint32_t *extra, size_t count, FjSink sink) FJ_NOEXCEPT;
void fj_bodies_motions(const FjWorld *world, const uint32_t *extra, size_t count, FjSink sink) FJ_NOEXCEPT;
/* Where its pose lies until it is removed: four coordinates in the build's precision, and four floats.
 * Null unless its centre of mass is its shape's origin. */
const void *fj_body_head(const FjWorld *world, uint32_t body) FJ_NOEXCEPT;
void fj_body_configure(FjWorld *world, uint32_t body, const FjBodyProperties *properties) FJ_NOEXCEPT;
FjPose fj_body_pose(const FjWorld *world, uint32_t body) FJ_NOEXCEPT;
void fj_body_state(const FjWorld *world, uint32_t body, FjBodyState *out_state) FJ_NOEXCEPT;
bool fj_body_is_active(const FjWorld *world, uint32_t body) FJ_NOEXCEPT;
void fj_body_set_pose(FjWorld *world, uint32_t body, const FjPose *pose) FJ_NOEXCEPT;
/* Does nothing to a static body. */
void fj_body_set_velocities(FjWorld *world, uint32_t body, const float *linear, const float *angular) FJ_NOEXCEPT;
/* Does nothing to a static or disabled body. */
void fj_body_set_active(FjWorld *world, uint32_t body, bool active) FJ_NOEXCEPT;
/* These two do nothing to a body that is not dynamic and enabled. */
void fj_body_push(FjWorld *world, uint32_t body, const FjPush *push) FJ_NOEXCEPT;
/* Returns the fraction of the body that is submerged. */
float fj_body_apply_buoyancy(FjWorld *world, uint32_t body, const FjBuoyancy *buoyancy) FJ_NOEXCEPT;

#include "joltc_attachments.h"

/* ---- Queries ---- */

/* The bodies of a world that pass a filter or, if `world` is null, one posed shape. */
typedef struct FjTarget {
    const FjWorld *world;
    uint32_t layers;
    bool sensors;
    /* Also bodies whose layer is 0. */
    bool layerless;
    /* The soft bodies, in place of the rigid ones. */
    bool soft;
    bool fronts_only;
    /* Optional. A batch calls them on several threads at once. */
    bool (*accept)(const void *context, uint32_t body);
    bool (*accept_part)(const void *context, uint32_t body, uint32_t sub_shape);
    const void *accept_context;
    const FjShape *shape;
    FjPose pose;
} FjTarget;

#define FJ_CLOSEST 0
#define FJ_ANY 1
#define FJ_ALL 2


typedef struct FjRay {
    double origin[3];
    float direction[3];
} FjRay;

/* A shape that moves along `direction` or stands, and looks `margin` beyond its surface. Null is a point. */
typedef struct FjProbe {
    const FjShape *shape;
    FjPose pose;
    float direction[3];
    float margin;
} FjProbe;

typedef struct FjHit {
    uint32_t body; /* Zero for a posed shape. */
    uint32_t sub_shape;
    uint32_t probe_sub_shape;
    float fraction;
    float depth;
    float normal[3]; /* Unit length, out of the target. */
    double point[3];
    double probe_point[3];
} FjHit;

/* Sink: FjHit, unordered. Each returns false if it ran out of work, and its hits then mean nothing. */
bool fj_cast_ray(const FjTarget *target, const FjRay *ray, uint32_t mode, FjSink sink) FJ_NOEXCEPT;
bool fj_cast_shape(const FjTarget *target, const FjProbe *probe, uint32_t mode, FjSink sink) FJ_NOEXCEPT;
bool fj_overlap(const FjTarget *target, const FjProbe *probe, uint32_t mode, FjSink sink) FJ_NOEXCEPT;
bool fj_collide_point(const FjTarget *target, const double *point, FjSink sink) FJ_NOEXCEPT;
/* The bodies of a world whose bounds are within `radius` of a box. Sink: uint32_t, unordered. */
void fj_overlap_bounds(const FjTarget *target, const double *min, const double *max, float radius, FjSink sink) FJ_NOEXCEPT;
/* The corners of the box around a posed shape, as two times three doubles. */
void fj_shape_bounds(const FjShape *shape, const FjPose *pose, double *out_bounds) FJ_NOEXCEPT;

/* ---- Snapshots ---- */

#define FJ_MOST_EFFORT 5120

/* What the simulation changes in a body, exactly. */
typedef struct FjBodyMotion {
    double center_of_mass[3];
    double sleep_origin[3];
    float rotation[4];
    float linear_velocity[3];
    float angular_velocity[3];
    float force[3];
    float torque[3];
    float sleep_spheres[3][4];
    float sleep_timer;
    uint16_t effort; /* How many sub-steps its island has lately needed. It is 0 in sleep. */
    bool active;
} FjBodyMotion;

void fj_bodies_save(const FjWorld *world, const uint32_t *bodies, size_t count, FjBodyMotion *out_motions) FJ_NOEXCEPT;
/* Only an enabled body that is not static may be active. */
void fj_bodies_restore(FjWorld *world, const uint32_t *bodies, size_t count, const FjBodyMotion *motions) FJ_NOEXCEPT;

/* Two bodies that were near in the last step, the lower slot first. */
typedef struct FjCachedPair {
    uint32_t bodies[2];
    float offset[3], rotation[3]; /* Of the second in the frame of the first. The rotation lacks its w. */
    uint32_t manifold_count;
} FjCachedPair;

typedef struct FjCachedManifold {
    uint32_t sub_shapes[2];
    uint32_t point_count;
    float normal[3];   /* In the frame of the second body. */
    float friction[3]; /* The impulses along two tangents, and about the normal. */
} FjCachedManifold;

typedef struct FjCachedPoint {
    float on_first[3], on_second[3]; /* From each body's centre of mass, in its frame. */
    float impulse;
} FjCachedPoint;

/* Each pair has the next of the manifolds, and each of those the next of the points. */
typedef struct FjContactCache {
    float delta_time;
    const FjCachedPair *pairs;
    size_t pair_count;
    const FjCachedManifold *manifolds;
    size_t manifold_count;
    const FjCachedPoint *points;
} FjContactCache;

/* What Jolt takes to cache each of those, and of temporary memory for each contact that there is room for. */
typedef struct FjContactSizes {
    uint32_t pair_bytes, manifold_bytes, point_bytes, step_bytes;
} FjContactSizes;

/* Data, so that it can be read before fj_init and on any CPU. */
extern const FjContactSizes fj_contact_sizes;

/* Returns the length of the last collision step. Sinks: the three above, sorted by their keys. */
float fj_contacts_save(const FjWorld *world, FjSink pairs, FjSink manifolds, FjSink points) FJ_NOEXCEPT;
/* Returns false, with nothing changed, if they do not fit. */
bool fj_contacts_restore(FjWorld *world, const FjContactCache *contacts) FJ_NOEXCEPT;

#ifdef __cplusplus
}
#endif
#endif
