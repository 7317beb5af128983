//! What the readers of height maps give.

use crate::error::{Result, bail, fault};
use crate::{Channel, CookOptions};
use ferrojolt::glam::DVec2;

pub(in crate::import) struct Samples {
    pub size: [usize; 2],
    pub values: Vec<f32>,
    /// The value that stands for the full height, or 1 if the values are heights.
    pub white: f64,
    /// In metres, if the file says.
    pub spacing: Option<DVec2>,
}

impl Samples {
    pub fn new(size: [usize; 2], values: Vec<f32>, white: f64) -> Self {
        Self { size, values, white, spacing: None }
    }
}

/// Which of a picture's `channels` holds the heights.
pub(super) fn pick_channel(
    channels: usize,
    options: &CookOptions,
    is_grey: impl FnOnce() -> bool,
) -> Result<usize> {
    Ok(match options.channel {
        Some(Channel::Alpha) if channels % 2 == 1 => bail!("the picture has no alpha channel"),
        Some(Channel::Alpha) => channels - 1,
        _ if channels < 3 => 0,
        Some(colour) => colour as usize,
        None if is_grey() => 0,
        None => {
            let error = fault!(
                "the picture is in colour; pick the heights with --channel red, green or blue"
            );
            return Err(error.for_texture());
        }
    })
}
