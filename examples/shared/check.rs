//! How an example says what happened, and fails if that is wrong.

pub const DT: f32 = 1.0 / 60.0;

pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Prints a figure, and fails unless it lies in the range.
pub fn expect(what: &str, value: f32, range: std::ops::RangeInclusive<f32>) -> Outcome {
    println!("{what}: {value:.3}");
    if range.contains(&value) {
        Ok(())
    } else {
        Err(format!("{what} should lie in {range:?}").into())
    }
}
