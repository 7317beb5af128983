//! Finds the mesh that each of Unreal's pieces replaces.

use super::role::{Role, inherit};
use crate::model::Model;
use crate::naming::{self, Mark, without_mesh, without_number};
use std::collections::HashMap;
use std::iter::successors;

/// The words that Blender may have joined to a piece's name.
const MAX_JOINED_WORDS: usize = 4;

/// The names that a piece may give for `name`, in lower case.
fn aliases(name: &str, joined: bool) -> impl Iterator<Item = String> {
    let object = if joined { without_mesh(name) } else { name };
    let subject = naming::level_of_detail(name).map(|(subject, _)| subject);
    [name, object].into_iter().chain(subject).filter(|it| !it.is_empty()).map(str::to_lowercase)
}

fn without_last_word(name: &str) -> Option<&str> {
    name.rsplit_once('_').filter(|(_, word)| word.contains(char::is_alphabetic)).map(|it| it.0)
}

/// Leaves out the meshes that are replaced. Returns for each piece the name of its mesh.
pub(super) fn replace_meshes(
    model: &Model,
    marks: &[Option<Mark>],
    roles: &mut [Option<Role>],
    warnings: &mut Vec<String>,
) -> Vec<Option<String>> {
    let (mut owners, joined) = (vec![None; marks.len()], model.joins_names);
    if !marks.iter().any(|mark| matches!(mark, Some(Mark::Proxy(..)))) {
        return owners;
    }
    let unmarked = || model.parts.iter().zip(marks).filter(|(_, mark)| mark.is_none());
    let mesh_names = || unmarked().flat_map(|(part, _)| model.names_of(part));
    let groups = model.nodes.iter().filter(|node| !node.has_mesh).map(|node| &*node.name);
    // By the name that a piece may give, the mesh's alias. `None` if that is ambiguous.
    let mut meshes = HashMap::<String, Option<String>>::new();
    for name in mesh_names().filter(|_| joined).map(str::to_lowercase) {
        if let Some(object) = without_last_word(&name) {
            let known = meshes.entry(object.into()).or_insert_with(|| Some(name.clone()));
            known.take_if(|known| *known != name);
        }
    }
    let exact = mesh_names().chain(groups).flat_map(|name| aliases(name, joined));
    meshes.extend(exact.map(|alias| (alias.clone(), Some(alias))));

    let (mut replaced, mut stray) = (HashMap::new(), None);
    for (number, part) in model.parts.iter().enumerate().filter(|(at, _)| roles[*at].is_none()) {
        let Some(Mark::Proxy(_, rest)) = marks[number] else { continue };
        let whole = rest.to_lowercase();
        let objects = successors(Some(&*whole), |name| without_last_word(name).filter(|_| joined));
        // Other groups may follow it in a list.
        let listed = whole.split_whitespace().next().filter(|_| joined);
        let mut guesses = objects.take(1 + MAX_JOINED_WORDS).chain(listed).flat_map(|name| {
            let original = without_number(name, '.');
            [name, original, without_number(original, '_')]
        });
        owners[number] = guesses.find_map(|guess| meshes.get(guess)?.clone());
        match &owners[number] {
            Some(owner) => {
                let role = || Role::nothing(format_args!("replaced by {:?}", part.name()));
                replaced.entry(owner.clone()).or_insert_with(role);
            }
            None => stray = stray.or(Some(rest)),
        }
    }
    if let Some(rest) = stray.filter(|_| unmarked().next().is_some()) {
        warnings
            .push(format!("the collision piece for {rest:?} names no mesh, so it replaces none"));
    }

    let find = |name: &str| aliases(name, joined).find_map(|alias| replaced.get(&alias).cloned());
    let above = inherit(&model.nodes, |_, node| find(&node.name).filter(|_| !node.has_mesh));
    for ((part, mark), role) in model.parts.iter().zip(marks).zip(roles) {
        if mark.is_none() && role.is_none() {
            *role = model.names_of(part).find_map(find).or_else(|| above[part.node?].clone());
        }
    }
    owners
}
