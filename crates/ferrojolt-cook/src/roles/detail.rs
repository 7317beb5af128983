//! Leaves out all levels of detail but the finest.

use super::role::{Role, inherit};
use crate::model::Model;
use crate::naming::{self, Mark};
use std::collections::HashMap;
use std::mem::discriminant;

#[derive(Clone, Copy)]
struct Level<'a> {
    subject: &'a str,
    /// For a level that names no subject, the node that it is in.
    group: Option<usize>,
    number: u32,
    name: &'a str,
}

impl<'a> Level<'a> {
    fn of(name: &'a str, parent: Option<usize>) -> Option<Self> {
        let (subject, number) = naming::level_of_detail(name)?;
        Some(Self { subject, group: parent.filter(|_| subject.is_empty()), number, name })
    }
}

pub(super) fn keep_finest(model: &Model, marks: &[Option<Mark>], roles: &mut [Option<Role>]) {
    let above = inherit(&model.nodes, |_, node| match node.level {
        Some(number) => Some(Level { subject: "", group: node.parent, number, name: &node.name }),
        None => Level::of(&node.name, node.parent),
    });
    let levels: Vec<Level> = (model.parts.iter())
        .map(|part| {
            let named = model.names_of(part).find_map(|name| Level::of(name, None));
            // `Rock` is the finest level beside `Rock_LOD1`.
            let (name, subject) = (part.name(), naming::without_mesh(part.name()));
            let plain = Level { subject, group: None, number: 0, name };
            // The group `LOD1` of the object `Rock` is a level of that.
            let named = named.map(|level| match level.subject {
                "" if level.name != name => Level { subject, ..level },
                _ => level,
            });
            part.node.and_then(|node| above[node]).or(named).unwrap_or(plain)
        })
        .collect();
    if levels.iter().all(|level| level.number == 0) {
        return;
    }

    // A coarse level that is marked as collision does not yield to a fine one that is not.
    let key = |part: usize| {
        let Level { subject, group, .. } = levels[part];
        (subject.to_lowercase(), group, marks[part].as_ref().map(discriminant))
    };
    let open: Vec<usize> = (0..roles.len()).filter(|&part| roles[part].is_none()).collect();
    let mut finest = HashMap::new();
    for &part in &open {
        let best = finest.entry(key(part)).or_insert(levels[part]);
        if levels[part].number < best.number {
            *best = levels[part];
        }
    }
    for part in open {
        let Level { number, name, .. } = finest[&key(part)];
        if number < levels[part].number && !name.is_empty() {
            roles[part] = Some(Role::nothing(format_args!("{name:?} is a finer level of detail")));
        }
    }
}
