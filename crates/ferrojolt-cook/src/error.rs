//! What was wrong with an input, and where.

use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) type Result<T> = std::result::Result<T, Error>;

macro_rules! fault {
    ($($message:tt)*) => { $crate::error::Error::new(format!($($message)*)) };
}
macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::error::fault!($($message)*)) };
}
pub(crate) use {bail, fault};

/// A place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// Counted from 1.
    Line(usize),
    /// In bytes, counted from 0.
    Offset(usize),
}

/// Why an input could not be read or cooked. It reads like `chair.obj: line 12: index 0 names no vertex`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    path: Option<PathBuf>,
    place: Option<Place>,
    cause: String,
    texture: bool,
}

impl Error {
    #[cold]
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            path: None,
            place: None,
            cause: cause.to_string(),
            texture: false,
        }))
    }

    /// The first place given stays, since it is the most exact.
    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    /// Says what was being read, such as `accessor 3`.
    pub(crate) fn within(mut self, owner: impl fmt::Display) -> Self {
        self.0.cause = format!("{owner}: {}", self.0.cause);
        self
    }

    pub(crate) fn advise(mut self, advice: Option<&str>) -> Self {
        self.0.cause.extend(advice.into_iter().flat_map(|advice| ["; ", advice]));
        self
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.path = Some(path.into());
        self
    }

    pub(crate) fn for_texture(mut self) -> Self {
        self.0.texture = true;
        self
    }

    /// The input, if it was a file.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// Where in the input the fault lies, if at one place.
    pub fn place(&self) -> Option<Place> {
        self.0.place
    }

    /// What is wrong, without the file and the place.
    pub fn message(&self) -> &str {
        &self.0.cause
    }

    /// Whether the input is more likely a texture than a height map: a picture in colour, or one
    /// of 8 bits that the options refuse.
    #[doc(hidden)]
    pub fn is_texture(&self) -> bool {
        self.0.texture
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(f, "{}: ", path.display())?;
        }
        match self.place() {
            Some(Place::Line(line)) => write!(f, "line {line}: ")?,
            Some(Place::Offset(offset)) => write!(f, "offset {offset}: ")?,
            None => {}
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

impl From<ferrojolt::ShapeError> for Error {
    fn from(error: ferrojolt::ShapeError) -> Self {
        Self::new(error)
    }
}

impl From<ferrojolt_streaming::PackError> for Error {
    fn from(error: ferrojolt_streaming::PackError) -> Self {
        Self::new(error)
    }
}

/// A word of the input for a message: short, and with control characters escaped.
pub(crate) fn quote(word: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&word[..word.len().min(40)]))
}
