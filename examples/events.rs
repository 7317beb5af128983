//! A ball is thrown up through a one-way ledge and a sensor, lands, sleeps and is removed.

use ferrojolt::prelude::{math::*, *};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    let at_height = |y| BodySettings::new_static().position(RVec3::new(0.0, y, 0.0));
    let slab = Shape::new_box(Vec3::new(2.0, 0.1, 2.0))?;
    world.create_body(&slab, &at_height(2.0).contact_hook(true))?;
    world.create_body(&slab, &at_height(4.0).sensor(true))?;
    let thrown = BodySettings::new_dynamic()
        .linear_velocity(Vec3::Y * 9.0)
        .mass(0.5)
        .restitution(0.3)
        .report_contacts(true)
        .report_sleep(true);
    let ball = world.create_body(&Shape::new_sphere(0.25)?, &thrown)?;

    let mut story = Vec::new();
    for tick in 1..=300 {
        if tick == 300 {
            let support = world.body(ball)?.support().ok_or("the ball is not on the ledge")?;
            println!(
                "the ball rests on a surface with normal {:.1}, and is removed",
                support.normal
            );
            world.remove_body(ball)?;
        }
        // The ledge comes first in its contacts, so an upward normal means that the ball is on top.
        world.step_with_hook(1.0 / 60.0, |pending| {
            let contact = pending.contact();
            if contact.normal.y < 0.7 || contact.relative_velocity.y > 0.1 {
                pending.reject();
            }
        })?;
        for event in world.events() {
            let (verb, detail) = match event {
                PhysicsEvent::ContactBegan(hit) => {
                    ("lands", format!(" with {:.2} N·s", hit.impulse))
                }
                PhysicsEvent::ContactEnded(_) => ("parts", " from the ledge".into()),
                PhysicsEvent::SensorEntered { sensor, .. } => {
                    ("enters", format!(" sensor {sensor}"))
                }
                PhysicsEvent::SensorLeft { sensor, .. } => ("leaves", format!(" sensor {sensor}")),
                PhysicsEvent::Slept(_) => ("sleeps", String::new()),
                _ => continue,
            };
            println!("{:.2} s: the ball {verb}{detail}", f64::from(tick) / 60.0);
            story.push(verb);
        }
    }
    assert!(story.starts_with(&["enters", "leaves", "lands", "parts"]));
    assert!(story.ends_with(&["lands", "sleeps", "parts"]));
    Ok(())
}
