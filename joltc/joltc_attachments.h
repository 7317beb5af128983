/* The part of joltc.h for joints, characters, vehicles and soft bodies. Include that file, not this one. */

/* ---- Joints. Like bodies, they are named by slot. A body must outlive its joints. ---- */

#define FJ_NO_BODY 0xffffffff

#define FJ_JOINT_FIXED 0
#define FJ_JOINT_POINT 1
#define FJ_JOINT_DISTANCE 2
#define FJ_JOINT_HINGE 3
#define FJ_JOINT_SLIDER 4
#define FJ_JOINT_CONE 5
#define FJ_JOINT_SWING_TWIST 6
#define FJ_JOINT_SIX_DOF 7
#define FJ_JOINT_PATH 8
#define FJ_JOINT_GEAR 9
#define FJ_JOINT_RACK_AND_PINION 10
#define FJ_JOINT_PULLEY 11

#define FJ_MOTOR_VELOCITY 1
#define FJ_MOTOR_POSITION 2

#define FJ_PATH_FREE 0
#define FJ_PATH_ROLL 1
#define FJ_PATH_YAW 2
#define FJ_PATH_FOLLOW 3

/* All zero is rigid. */
typedef struct FjSpring {
    float strength; /* A frequency, or a stiffness. */
    float damping;
    bool by_frequency;
} FjSpring;

typedef struct FjJointAxis {
    float min, max;
    bool limited;
    FjSpring spring;
    float friction;
    uint32_t motor; /* FJ_MOTOR_ flags. */
    float target_position;
    float target_velocity;
    float max_force;
    FjSpring motor_spring;
} FjJointAxis;

typedef struct FjPathPoint {
    float position[3], tangent[3], normal[3];
} FjPathPoint;

typedef struct FjJointDesc {
    uint32_t kind;
    uint32_t bodies[2]; /* The first may be FJ_NO_BODY. */
    FjPose frames[2];   /* In each body's frame, or the world's. X is the joint's main axis. */
    FjJointAxis axes[6]; /* Along X, Y and Z, then about them. */
    float ratio;
    double pulleys[2][3];
    const FjPathPoint *path;
    size_t path_count;
    bool looping;
    uint32_t path_rotation;
    uint32_t velocity_iterations;
    uint32_t position_iterations;
    bool enabled;
    bool collide;
} FjJointDesc;

#define FJ_MOST_GEAR_LEAD 1.0f

/* The impulses of the last step, and directions that a joint falls back on. After that of a gear or a pinion comes the
 * angle by which it is ahead. */
typedef struct FjJointState {
    float values[18];
} FjJointState;

typedef struct FjJointLayout {
    uint32_t impulses;
    uint32_t angular;    /* A bit for each impulse that is. */
    uint32_t directions; /* They follow, with three values each. */
} FjJointLayout;

/* What the values of a state are, by kind. */
extern const FjJointLayout fj_joint_layouts[FJ_JOINT_PULLEY + 1];

/* Makes the joint, in place of any in that slot. Without a state it starts cold. */
void fj_joint_set(FjWorld *world, uint32_t joint, const FjJointDesc *desc, const FjJointState *state) FJ_NOEXCEPT;
void fj_joint_remove(FjWorld *world, uint32_t joint) FJ_NOEXCEPT;
void fj_joint_state(const FjWorld *world, uint32_t joint, FjJointState *out_state) FJ_NOEXCEPT;
/* For a path joint: the place on the path that is nearest to the second body. */
float fj_joint_path_position(const FjWorld *world, uint32_t joint) FJ_NOEXCEPT;

/* ---- Characters. One is a kinematic body, and Jolt keeps nothing else between moves. ---- */

#define FJ_ON_GROUND 0
#define FJ_ON_STEEP_GROUND 1
#define FJ_IN_AIR 2

/* Another character on the same ground, which has yet to be carried. */
typedef struct FjRider {
    uint32_t body;
    float carry[3];
} FjRider;

typedef struct FjCharacterContact {
    uint32_t body, sub_shape;
    double point[3];
    float normal[3];
} FjCharacterContact;

#define FJ_PASS_THROUGH 1
#define FJ_DO_NOT_PUSH 2

typedef struct FjCharacterMove {
    uint32_t body;
    uint32_t ground; /* What it stood on, or FJ_NO_BODY. */
    float carry[3];  /* How far that has moved it since or, in the air, how far it has drifted. */
    float belt[3];   /* How fast the surface of its ground moves it. */
    const FjRider *riders;
    size_t rider_count;
    float rotation[4];
    float up[3];
    float velocity[3]; /* Its own, on top of those two. */
    float gravity[3];
    float delta_time;
    uint32_t collision_steps; /* Of the world's steps. */
    float max_slope;
    float step_height;
    float snap_distance;
    float mass;
    float strength;
    float padding;
    bool stands; /* Whether it keeps to the ground, and takes steps. */
    /* Optional. Asked about each piece near the way, with the gap to it at the start. Returns those flags. */
    uint32_t (*hook)(const void *context, const FjCharacterContact *contact, float gap);
    const void *hook_context;
} FjCharacterMove;

typedef struct FjCharacterResult {
    double position[3];
    uint32_t ground_state;
    FjCharacterContact ground;
    float ground_velocity[3]; /* Without that of its surface, and before the character's weight acts. */
    float ceiling_speed;      /* Upwards. */
    bool hit_ceiling;
} FjCharacterResult;

/* Finds where the character ends up, and pushes what is in its way. The caller moves the body.
   Sink: FjCharacterContact, the latest last. Returns false, and changes nothing, if it ran out of work. */
bool fj_character_move(FjWorld *world, const FjCharacterMove *move, FjCharacterResult *out_result, FjSink touched) FJ_NOEXCEPT;
/* Whether the body would be clear of all that it collides with if it had this shape, once it has been
   carried. `velocity` is its drift. Returns false if it ran out of work. */
bool fj_character_fits(const FjWorld *world, const FjCharacterMove *move, const FjShape *shape, bool *out_fits) FJ_NOEXCEPT;
/* Keeps a character's body from blocking the ground that carries it. `ground` may be FJ_NO_BODY. */
void fj_character_set_ground(FjWorld *world, uint32_t body, uint32_t ground) FJ_NOEXCEPT;

/* ---- Vehicles. One is named by its body, which must be dynamic and outlive it. ---- */

#define FJ_VEHICLE_WHEELED 0
#define FJ_VEHICLE_TRACKED 1
#define FJ_VEHICLE_MOTORCYCLE 2

#define FJ_TEST_RAY 0
#define FJ_TEST_SPHERE 1
#define FJ_TEST_CYLINDER 2

typedef struct FjCurve {
    float points[8][2];
    uint32_t count;
} FjCurve;

typedef struct FjWheelDesc {
    float position[3];
    float suspension_direction[3];
    float radius, width;
    float min_length, max_length;
    FjSpring spring;
    float inertia, angular_damping;
    float max_steer_angle, max_brake_torque, max_hand_brake_torque;
    FjCurve longitudinal_friction, lateral_friction; /* A track takes their last values. */
    bool on_right_track;
} FjWheelDesc;

typedef struct FjDifferential {
    int32_t wheels[2]; /* Or -1. */
    float ratio, split, limited_slip, torque_share;
} FjDifferential;

typedef struct FjAntiRollBar {
    uint32_t wheels[2];
    float stiffness;
} FjAntiRollBar;

typedef struct FjVehicleDesc {
    uint32_t kind, tester;
    float up[3], forward[3];
    float max_tilt;
    const FjWheelDesc *wheels;
    size_t wheel_count;
    const FjDifferential *differentials;
    size_t differential_count;
    const FjAntiRollBar *anti_roll_bars;
    size_t anti_roll_bar_count;
    const float *gear_ratios; /* The forward gears, then the reverse ones. All are positive. */
    size_t forward_gear_count, reverse_gear_count;
    float max_torque, min_rpm, max_rpm, engine_inertia, engine_damping;
    FjCurve torque_curve;
    bool automatic;
    float shift_up_rpm, shift_down_rpm, shift_time, clutch_release_time, shift_delay, clutch_strength;
    float limited_slip;
    float track_inertia, track_damping, track_brake_torque, track_ratio;
    float max_lean, lean_stiffness, lean_damping; /* The last two are per unit of roll inertia. */
} FjVehicleDesc;

typedef struct FjVehicleState {
    float rpm;
    int32_t gear;
    float clutch;
    float shift_timers[3];
    float track_speeds[2];
    float previous_delta_time;
    float world_up[3], target_lean[3], tilt_axis[3];
    float tilt_impulse;
} FjVehicleState;

typedef struct FjWheelState {
    float angular_velocity, angle, steer_angle, suspension_length;
    float impulses[4]; /* Spring, hard stop, along, across. */
    float slips[2];
    uint32_t ground; /* Or FJ_NO_BODY, and then the rest is zero. */
    uint32_t ground_sub_shape;
    double point[3];
    float normal[3], lateral[3];
} FjWheelState;

/* Makes the vehicle, in place of any on that body. */
void fj_vehicle_set(FjWorld *world, uint32_t body, const FjVehicleDesc *desc) FJ_NOEXCEPT;
void fj_vehicle_remove(FjWorld *world, uint32_t body) FJ_NOEXCEPT;
/* `input` is throttle, steer, brake and hand brake. */
void fj_vehicle_drive(FjWorld *world, uint32_t body, const float *input) FJ_NOEXCEPT;
/* These two take one FjWheelState for each wheel. */
void fj_vehicle_save(const FjWorld *world, uint32_t body, FjVehicleState *out_state, FjWheelState *out_wheels) FJ_NOEXCEPT;
void fj_vehicle_restore(FjWorld *world, uint32_t body, const FjVehicleState *state, const FjWheelState *wheels) FJ_NOEXCEPT;

/* ---- Soft bodies. They have slots of their own. ---- */

#define FJ_MAX_SOFT_BODIES 1024

typedef struct FjSkinnedVertex {
    uint32_t vertex;
    uint32_t joints[4];
    float weights[4]; /* They sum to 1, and zeros come last. */
    float max_distance, back_stop;
} FjSkinnedVertex;

typedef struct FjSoftBodyDesc {
    const float *vertices; /* Three floats each, at rest. */
    const float *inverse_masses;
    size_t vertex_count;
    const uint32_t *triangles; /* Three indices each. */
    size_t triangle_count;
    const uint32_t *inner_edges; /* Two each. */
    size_t inner_edge_count;
    const uint32_t *tetrahedra; /* Four each. */
    size_t tetrahedron_count;
    const FjSkinnedVertex *skinned;
    size_t skinned_count;
    uint32_t joint_count;
    float stretch_compliance, bend_compliance, volume_compliance; /* FLT_MAX is no constraint. */
    bool tethered;
} FjSoftBodyDesc;

typedef struct FjSoftBodyProperties {
    uint32_t layer, collides_with, group, iterations;
    float friction, restitution, damping, gravity_scale, vertex_radius;
    float pressure_times_volume;
    bool may_sleep, record_contacts;
} FjSoftBodyProperties;

typedef struct FjSoftBodyState {
    double position[3]; /* All else is relative to this. */
    float predicted_bounds[2][3];
    float force[3];
    float sleep_timer;
    bool active;
    bool skin_moved;
} FjSoftBodyState;

typedef struct FjSoftVertex {
    float position[3], velocity[3];
} FjSoftVertex;

typedef struct FjSkinTarget {
    float previous[3], position[3], normal[3];
} FjSkinTarget;

/* The slot must be free. Configure and restore the soft body before anything else. */
void fj_soft_body_add(FjWorld *world, uint32_t soft_body, const FjSoftBodyDesc *desc) FJ_NOEXCEPT;
void fj_soft_body_remove(FjWorld *world, uint32_t soft_body) FJ_NOEXCEPT;
void fj_soft_body_configure(FjWorld *world, uint32_t soft_body, const FjSoftBodyProperties *properties) FJ_NOEXCEPT;
/* These two take one FjSoftVertex for each vertex, and one FjSkinTarget for each if any is skinned. */
void fj_soft_body_save(const FjWorld *world, uint32_t soft_body, FjSoftBodyState *out_state, FjSoftVertex *out_vertices, FjSkinTarget *out_targets) FJ_NOEXCEPT;
void fj_soft_body_restore(FjWorld *world, uint32_t soft_body, const FjSoftBodyState *state, const FjSoftVertex *vertices, const FjSkinTarget *targets) FJ_NOEXCEPT;
/* Sink, which may be all null: FjSoftVertex, in order. */
void fj_soft_body_read(const FjWorld *world, uint32_t soft_body, FjSoftBodyState *out_state, FjSink sink) FJ_NOEXCEPT;
/* Takes, for each joint, the pose that carries its vertices from rest into the world. */
void fj_soft_body_skin(FjWorld *world, uint32_t soft_body, const FjPose *poses, bool teleport) FJ_NOEXCEPT;
/* Adds a force for the next step, which may be zero, and wakes it and whatever rests on it. */
void fj_soft_body_push(FjWorld *world, uint32_t soft_body, const float *force) FJ_NOEXCEPT;
