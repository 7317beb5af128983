//! Making shapes, and asking them things without a world.

use super::{Call, Done, Program};
use crate::cooked::use_shape;
use crate::sane::check;
use crate::shapes;
use ferrojolt::prelude::*;

pub const CALLS: &[Call] = &[
    ("shape: create", 5, create),
    ("shape: edit heights", 1, edit_heights),
    ("shape: query", 3, query),
    ("shape: read back", 1, read_back),
];

/// Larger ones only make a program slow.
const MOST_PARTS: usize = 24;

fn keep(program: &mut Program, shape: Shape) {
    if shapes::expanded_size(check(&shape)) <= MOST_PARTS {
        program.game.shapes.push(shape);
    }
}

pub fn create(program: &mut Program) -> Done {
    let shape = shapes::any(&mut program.dice, &program.game.shapes)?;
    keep(program, shape);
    Ok(())
}

fn edit_heights(program: &mut Program) -> Done {
    let field = program.game.shapes.iter().rfind(|shape| shape.kind() == ShapeKind::HeightField);
    let field = field.cloned().unwrap_or_else(|| program.shape());
    let edited = shapes::with_other_heights(&mut program.dice, &field)?;
    keep(program, edited);
    Ok(())
}

fn query(program: &mut Program) -> Done {
    let (shape, other) = (program.shape(), program.shape());
    use_shape::query(&mut program.dice, &shape, &other, program.tally);
    Ok(())
}

fn read_back(program: &mut Program) -> Done {
    let shape = program.shape();
    use_shape::inspect(&mut program.dice, &shape);
    Ok(())
}
