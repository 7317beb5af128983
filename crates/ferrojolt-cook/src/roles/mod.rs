//! Decides what becomes of each part: by authored colliders, then by names, then by patterns.

mod detail;
mod marks;
mod role;
mod unreal;

pub(crate) use role::Role;

use crate::collider::Form;
use crate::error::Result;
use crate::model::{Model, Part};
use crate::naming::{self, Mark};
use crate::{CookOptions, ShapeType};
use glob::{MatchOptions, Pattern};
use role::inherit;

/// The role of each of the model's parts.
pub(crate) fn of(
    model: &Model,
    options: &CookOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Role>> {
    let mut roles = by_colliders(model, options, warnings);
    let mut owners = vec![None; roles.len()];
    if !options.ignore_names {
        let unwanted = inherit(&model.nodes, |_, node| {
            (naming::mark(&node.name) == Some(Mark::NotImported))
                .then(|| marks::refusal(&node.name))
        });
        for (part, role) in model.parts.iter().zip(&mut roles) {
            *role = part.node.and_then(|node| unwanted[node].clone()).or(role.take());
        }
        owners = marks::apply(model, &mut roles, warnings);
    }
    let mut roles: Vec<Role> = roles.into_iter().map(|role| role.unwrap_or(Role::Plain)).collect();

    let [include, exclude] = options.patterns()?;
    let left_out = Role::nothing("no pattern of --include matches");
    let matches = [&include, &exclude].map(|list| first_matches(model, &owners, list));
    for ((role, included), excluded) in roles.iter_mut().zip(&matches[0]).zip(&matches[1]) {
        match excluded {
            _ if matches!(role, Role::Nothing(_)) => {}
            Some(pattern) => *role = Role::nothing(format_args!("--exclude {pattern:?} matches")),
            None if included.is_none() && !include.is_empty() => *role = left_out.clone(),
            None => {}
        }
    }
    Ok(roles)
}

/// For each part, a pattern that matches its name, that of a node above it, or that of its `owner`.
fn first_matches<'a>(
    model: &Model,
    owners: &[Option<String>],
    patterns: &'a [Pattern],
) -> Vec<Option<&'a str>> {
    let any_case = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    let find = |name: &str| {
        let object = if model.joins_names { naming::without_mesh(name) } else { name };
        let fits =
            |it: &&Pattern| [name, object].iter().any(|name| it.matches_with(name, any_case));
        patterns.iter().find(fits).map(Pattern::as_str)
    };
    let above = inherit(&model.nodes, |_, node| find(&node.name));
    let of_part = |(part, owner): (&Part, &Option<String>)| {
        model.names_of(part).chain(owner.as_deref()).find_map(find).or_else(|| above[part.node?])
    };
    model.parts.iter().zip(owners).map(of_part).collect()
}

/// `None` where the file's colliders leave it open.
fn by_colliders(
    model: &Model,
    options: &CookOptions,
    warnings: &mut Vec<String>,
) -> Vec<Option<Role>> {
    let first = |trigger| {
        let is_one = |part: &&Part| part.collider.as_ref().is_some_and(|it| it.trigger == trigger);
        model.parts.iter().find(is_one).filter(|_| !options.ignore_colliders).map(Part::name)
    };
    let for_show = match options.triggers {
        true => Some(Role::nothing("--triggers takes only triggers")),
        false => first(false)
            .map(|name| Role::nothing(format_args!("the file has colliders, such as {name:?}"))),
    };
    if let Some(name) = first(true).filter(|_| !options.triggers) {
        warnings.push(format!(
            "triggers, such as {name:?}, are left out; --triggers cooks them, for a sensor"
        ));
    }
    let in_trigger = inherit(&model.nodes, |_, node| {
        (node.is_trigger && !options.ignore_colliders)
            .then(|| Role::nothing(format_args!("{:?} is a trigger", node.name)))
    });
    let role = |part: &Part| {
        let Some(collider) = &part.collider else {
            return for_show.clone().or_else(|| in_trigger[part.node?].clone());
        };
        Some(match &collider.form {
            _ if options.ignore_colliders => Role::nothing("--ignore-colliders is given"),
            _ if options.triggers && !collider.trigger => return for_show.clone(),
            _ if collider.trigger && !options.triggers => Role::nothing("triggers need --triggers"),
            Form::Mesh => Role::Plain,
            Form::Hull => Role::Piece(ShapeType::ConvexHull),
            Form::Primitive(placed) => Role::Primitive(placed.became()),
        })
    };
    model.parts.iter().map(role).collect()
}
