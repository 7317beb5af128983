//! A scene as the words that `peers/jolt/main.cpp` reads.

use compare::Vec3;
use compare::scenes::{Body, Joint, Primitive, STEPS, SWING, Scene, Shape, TWIST};

pub fn describe(scene: &Scene) -> String {
    let (contacts, temporary) = (compare::MAX_CONTACTS, compare::TEMPORARY_BYTES);
    let mut lines = vec![format!("{STEPS} {} {contacts} {temporary}", compare::STEP)];
    lines.extend(scene.shapes.iter().map(|shape| match shape {
        Shape::Primitive(Primitive::Box(half, radius)) => format!("box {half} {radius}"),
        Shape::Primitive(Primitive::Ball(radius)) => format!("ball {radius}"),
        Shape::Primitive(Primitive::Capsule(half, radius)) => format!("capsule {half} {radius}"),
        Shape::Hull(points) => format!("hull {}", counted(points)),
        Shape::Mesh(vertices, triangles) => {
            format!("mesh {} {} {triangles:?}", counted(vertices), triangles.len())
        }
    }));
    lines.extend(scene.bodies.iter().map(|&Body { shape, moves, position, rotation }| {
        format!("body {shape} {} {position} {rotation}", u8::from(moves))
    }));
    lines.extend(scene.joints.iter().map(|Joint { bodies, anchor, axis }| match axis {
        Some(axis) => format!("joint {bodies:?} {anchor} {axis} {SWING} {TWIST}"),
        None => format!("pin {bodies:?} {anchor}"),
    }));
    lines.join("\n").replace(['[', ']', ','], " ")
}

fn counted(points: &[Vec3]) -> String {
    format!("{} {}", points.len(), points.iter().map(Vec3::to_string).collect::<String>())
}
