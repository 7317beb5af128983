use oxijolt::Shape;

/// Only for what this process has just saved.
pub fn restore_own(bytes: &[u8]) -> Shape {
    // SAFETY: the one caller passes the unchanged result of `save_binary_state`.
    unsafe { Shape::restore_binary_state(bytes) }.unwrap()
}
