//! The names by which artists mark collision for Godot and Unreal.

use crate::ShapeType;
use crate::model::Part;
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mark<'a> {
    /// Godot's `-noimp`.
    Excluded,
    /// Godot's `-col` and `-colonly`.
    Mesh,
    /// Godot's `-convcol` and `-convcolonly`.
    Convex,
    /// Unreal's prefixes, and the rest of the name.
    Proxy(ShapeType, &'a str),
}

pub(crate) fn mark(name: &str) -> Option<Mark<'_>> {
    let prefix = name.get(..4).unwrap_or_default().to_ascii_uppercase();
    let proxy = |shape| Some(Mark::Proxy(shape, &name[4..]));
    // Like Godot, disregard a duplicate's number: `Wall-col.001`, `Wall-col2`.
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || ". _".contains(c));
    let suffix = stem.rsplit_once(['-', '_', '$']).unwrap_or_default().1.to_ascii_lowercase();
    match (prefix.as_str(), suffix.as_str()) {
        (_, "noimp") => Some(Mark::Excluded),
        ("UCX_", _) => proxy(ShapeType::ConvexHull),
        ("UBX_", _) => proxy(ShapeType::Box),
        ("USP_", _) => proxy(ShapeType::Sphere),
        ("UCP_", _) => proxy(ShapeType::Capsule),
        (_, "col" | "colonly") => Some(Mark::Mesh),
        (_, "convcol" | "convcolonly") => Some(Mark::Convex),
        _ => None,
    }
}

/// What becomes of a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// It is cooked with the others of this role, as the options say.
    Plain,
    /// It becomes one convex shape.
    Piece(ShapeType),
    VisualOnly,
}

/// The role of each part. Warns of Unreal pieces whose mesh is not in the file.
pub(crate) fn roles(parts: &[Part], warnings: &mut Vec<String>) -> Vec<Role> {
    let marks: Vec<Option<Mark>> = (parts.iter())
        .map(|part| match part.excluded {
            true => Some(Mark::Excluded),
            false => part.names.iter().find_map(|name| mark(name)),
        })
        .collect();
    let unmarked = parts.iter().zip(&marks).filter(|(_, mark)| mark.is_none());
    let meshes: HashSet<String> =
        unmarked.flat_map(|(part, _)| &part.names).map(|name| name.to_lowercase()).collect();

    let (mut replaced, mut stray) = (HashSet::new(), None);
    for mark in &marks {
        if let Some(Mark::Proxy(_, rest)) = mark {
            let whole = rest.to_lowercase();
            let original = without_number(&whole, '.');
            let owners = [&whole, original, without_number(original, '_')];
            match owners
                .into_iter()
                .find_map(|owner| meshes.get(owner).filter(|_| !owner.is_empty()))
            {
                Some(owner) => _ = replaced.insert(owner),
                None => stray = stray.or(Some(rest)),
            }
        }
    }
    if let Some(rest) = stray.filter(|_| !meshes.is_empty()) {
        warnings
            .push(format!("the collision piece for {rest:?} names no mesh, so it replaces none"));
    }

    // In Godot only what is marked collides.
    let godot = marks.iter().any(|mark| matches!(mark, Some(Mark::Mesh | Mark::Convex)));
    let is_replaced =
        |part: &Part| part.names.iter().any(|name| replaced.contains(&name.to_lowercase()));
    let role = |(part, mark): (&Part, &Option<Mark>)| match *mark {
        Some(Mark::Excluded) => Role::VisualOnly,
        Some(Mark::Convex) => Role::Piece(ShapeType::ConvexHull),
        Some(Mark::Proxy(shape, _)) => Role::Piece(shape),
        None if godot || is_replaced(part) => Role::VisualOnly,
        Some(Mark::Mesh) | None => Role::Plain,
    };
    parts.iter().zip(&marks).map(role).collect()
}

fn without_number(name: &str, separator: char) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(separator).unwrap_or(name)
}
