//! The names by which artists mark collision for Godot and Unreal, and levels of detail.

use crate::ShapeType;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mark<'a> {
    /// Godot's `-noimp`, which holds for all below it.
    NotImported,
    /// Godot's `-navmesh` and `-occonly`.
    NotSolid,
    /// Godot's `-col` and `-colonly`.
    Mesh,
    /// `Stone_Col`, which is a mark beside an object of this name and otherwise a column.
    MeshBeside(&'a str),
    /// Godot's `-convcol` and `-convcolonly`.
    Convex,
    /// Godot's `-rigid`.
    Rigid,
    /// Unreal's prefixes, and the rest of the name.
    Proxy(ShapeType, &'a str),
}

pub(crate) fn mark(name: &str) -> Option<Mark<'_>> {
    let suffixes = || name.match_indices(['-', '_', '$']).filter_map(|(at, _)| suffix(name, at));
    let proxy = |shape| Some(Mark::Proxy(shape, &name[4..]));
    match name.get(..4).unwrap_or_default().to_ascii_uppercase().as_str() {
        _ if suffixes().any(|mark| mark == Mark::NotImported) => Some(Mark::NotImported),
        "UCX_" => proxy(ShapeType::ConvexHull),
        "UBX_" => proxy(ShapeType::Box),
        "USP_" => proxy(ShapeType::Sphere),
        "UCP_" => proxy(ShapeType::Capsule),
        _ => suffixes().next_back(),
    }
}

/// The word after the separator at `at`. A duplicate's number may follow it, and then the name of
/// the mesh, which Blender joins on. The more ordinary the word, the less may follow.
fn suffix(name: &str, at: usize) -> Option<Mark<'_>> {
    let rest = &name[at + 1..];
    let (word, tail) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphabetic).count());
    let is = |known: &str| word.eq_ignore_ascii_case(known);
    let deliberate = !name[at..].starts_with('_');
    let after_number = tail.trim_start_matches(|c: char| c.is_ascii_digit() || ". ".contains(c));
    if !(after_number.is_empty() || after_number.starts_with('_')) {
        return None;
    }
    let is_last = || without_number(without_mesh(tail), '.').is_empty();
    Some(match () {
        () if is("noimp") => Mark::NotImported,
        () if is("occonly") => Mark::NotSolid,
        () if is("colonly") => Mark::Mesh,
        () if is("convcol") || is("convcolonly") => Mark::Convex,
        () if is("navmesh") && (deliberate || is_last() || !tail.contains(char::is_alphabetic)) => {
            Mark::NotSolid
        }
        () if is("rigid") && deliberate => Mark::Rigid,
        () if is("col")
            && deliberate
            && (word != "Col" || is_last() || after_number.is_empty()) =>
        {
            Mark::Mesh
        }
        () if word == "Col" && is_last() => Mark::MeshBeside(&name[..at]),
        () if is("col") && is_last() => Mark::Mesh,
        () => return None,
    })
}

/// `Wall_Cube.001` without the name that Blender gave its mesh.
pub(crate) fn without_mesh(name: &str) -> &str {
    const MESHES: [&str; 10] = [
        "Circle",
        "Cone",
        "Cube",
        "Cylinder",
        "Grid",
        "Icosphere",
        "Mesh",
        "Plane",
        "Sphere",
        "Torus",
    ];
    match name.rsplit_once('_') {
        Some((object, mesh)) if MESHES.contains(&without_number(mesh, '.')) => object,
        _ => name,
    }
}

pub(crate) fn without_number(name: &str, separator: char) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(separator).unwrap_or(name)
}

/// For `Rock_LOD1` and `LOD1_Rock`, `Rock` and 1.
pub(crate) fn level_of_detail(name: &str) -> Option<(&str, u32)> {
    const SEPARATORS: [char; 5] = ['_', '-', '.', ' ', ':'];
    name.match_indices(['l', 'L']).rev().find_map(|(at, _)| {
        let (before, word) = (&name[..at], name.get(at..at + 3)?);
        let follows_letter = before.ends_with(char::is_alphabetic);
        // `RockLOD1` has a level, and `Clod1` has none.
        let starts_word =
            !follows_letter || (word.starts_with('L') && before.ends_with(char::is_lowercase));
        if !(word.eq_ignore_ascii_case("lod") && starts_word) {
            return None;
        }
        let rest = name[at + 3..].trim_start_matches(['_', ' ']);
        let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let subject = match before {
            "" => without_number(without_mesh(after), '.'),
            _ => before,
        };
        let level = digits.parse().ok().filter(|_| !after.starts_with(char::is_alphabetic))?;
        Some((subject.trim_matches(SEPARATORS), level))
    })
}
