//! The command line.

use crate::failure;
use clap::{Args, Parser, Subcommand, ValueEnum};
use ferrojolt_cli::{CookOptions, Origin};
use std::path::PathBuf;

/// Of a preview, in pixels.
const MAX_SIDE: u32 = 4096;

/// The values of a flag, for the library's enum of the same name.
macro_rules! choices {
    ($($name:ident { $($(#[$meta:meta])* $variant:ident,)* })*) => {$(
        #[derive(Clone, Copy, ValueEnum)]
        enum $name {
            $($(#[$meta])* $variant,)*
        }

        impl From<$name> for ferrojolt_cli::$name {
            fn from(choice: $name) -> Self {
                match choice {
                    $($name::$variant => Self::$variant,)*
                }
            }
        }
    )*};
}

choices! {
    ShapeType {
        /// The triangles as they are, for static and kinematic bodies
        Mesh,
        /// One convex hull
        #[value(name = "hull")]
        ConvexHull,
        /// Several convex hulls, which leave hollows free
        Decomposition,
        /// A box, turned to fit
        Box,
        /// A sphere
        Sphere,
        /// A capsule, turned to fit
        Capsule,
        /// A cylinder, turned to fit
        Cylinder,
        /// A grid of heights; a model is sampled from above
        HeightField,
    }
    UpAxis {
        /// (x, y, z) becomes (-y, x, z)
        X,
        /// As in ferrojolt and glTF
        Y,
        /// (x, y, z) becomes (x, z, -y)
        Z,
    }
    SampleType {
        /// 0 to 255, for 0 to --height
        U8,
        /// 0 to 65535, for 0 to --height
        U16,
        /// Signed heights of 16 bits
        I16,
        /// Signed heights of 32 bits
        I32,
        /// Floating-point heights of 32 bits
        F32,
        /// Floating-point heights of 64 bits
        F64,
    }
    Channel {
        /// Red, or grey
        Red,
        /// Green, or grey
        Green,
        /// Blue, or grey
        Blue,
        /// Alpha
        Alpha,
    }
}

/// Cooks models and height maps into collision for ferrojolt, and inspects the results
#[derive(Parser)]
#[command(name = "ferrojolt", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Cook an OBJ, glTF, GLB, FBX, STL, PLY, PNG, TIFF, r16, raw or r32 file, or a folder of them
    Cook(Box<Cook>),
    /// Print the head and the contents of a cooked shape, a pack or a snapshot
    Info {
        /// The file
        file: PathBuf,
        /// List every part and tile, and not only the first
        #[arg(long)]
        all: bool,
    },
    /// Load cooked shapes, packs and snapshots, and exit with 0 only if all are whole
    Verify {
        /// The files
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Print the bodies and fields in which two snapshots differ, and exit with 0 only if there are none
    Diff {
        /// A snapshot
        first: PathBuf,
        /// Another
        second: PathBuf,
        /// List every difference, and not only the first
        #[arg(long)]
        all: bool,
    },
    /// Draw a cooked shape or a pack as a PNG, with one colour for each part
    Preview(Preview),
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Preview {
    /// A cooked shape or a pack; a model is cooked with the default options first
    pub file: PathBuf,
    /// The PNG to write
    #[arg(short, long)]
    pub output: PathBuf,
    /// The size in pixels, at most 4096 a side
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "800x600", value_parser = size)]
    pub size: [u32; 2],
    /// How far the camera has gone round from +Z towards +X, in degrees
    #[arg(long, default_value_t = 35.0)]
    pub yaw: f64,
    /// How far the camera looks down, in degrees
    #[arg(long, default_value_t = 25.0)]
    pub pitch: f64,
    /// Paint the backs of triangles magenta, and all else grey
    #[arg(long)]
    pub back_faces: bool,
    /// Draw the rims of holes in red, and all else grey
    #[arg(long)]
    pub holes: bool,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Cook {
    /// A file, or a folder to search
    pub input: PathBuf,
    /// The file to write, or for a folder the folder [default: beside the input]
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// Let a glTF read buffers from anywhere below this folder
    #[arg(long = "root", value_name = "FOLDER")]
    pub buffer_root: Option<PathBuf>,

    /// Print the report as one JSON object
    #[arg(long, help_heading = "Builds")]
    pub json: bool,
    /// Write the files that were read as a Makefile rule
    #[arg(long, value_name = "FILE", help_heading = "Builds")]
    pub depfile: Option<PathBuf>,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Builds")]
    pub jobs: Option<u16>,
    /// In a folder, cook unchanged files too
    #[arg(long, help_heading = "Builds")]
    pub force: bool,
    /// Let a file with a warning fail
    #[arg(long, help_heading = "Builds")]
    pub deny_warnings: bool,
    /// Disregard every ferrojolt.toml
    #[arg(long, help_heading = "Builds")]
    pub no_settings: bool,

    #[command(flatten)]
    pub flags: Flags,
}

// What a settings file can give too. A doc comment would replace that of the subcommand.
#[derive(Default, Parser)]
#[command(allow_negative_numbers = true)]
pub struct Flags {
    /// What to make [default: mesh for a model, height-field for a height map]
    #[arg(long, ignore_case = true)]
    shape: Option<ShapeType>,
    /// Metres per unit of the input: 0.01 for centimetres, 0.001 for millimetres
    #[arg(long)]
    scale: Option<f64>,
    /// The axis that points up in a model [default: y]
    #[arg(long, ignore_case = true)]
    up: Option<UpAxis>,
    /// The point that becomes the origin, after --scale and --up
    #[arg(long, value_name = "X,Y,Z|center", value_parser = origin, allow_hyphen_values = true)]
    origin: Option<Origin>,
    /// Write a pack for streaming, in tiles of this many metres
    #[arg(long, value_name = "SIZE")]
    pub tile: Option<f64>,
    /// Disregard the collision names of Godot and Unreal
    #[arg(long)]
    ignore_names: bool,
    /// Cook a glTF's render meshes in place of its authored colliders
    #[arg(long)]
    ignore_colliders: bool,
    /// Cook a glTF's triggers and nothing else, for a sensor
    #[arg(long)]
    triggers: bool,
    /// Cook only objects that match, such as "Wall*"; may be repeated
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Leave out objects that match; may be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// The reach of the largest convex shape that will touch a mesh; less keeps thinner triangles [default: 300]
    #[arg(long, value_name = "METRES")]
    max_convex_extent: Option<f32>,
    /// Let bodies pass through the back of a mesh
    #[arg(long)]
    one_sided: bool,
    /// Simplify a mesh, so that it stays within this distance of the source
    #[arg(long, value_name = "METRES")]
    simplify: Option<f64>,

    /// The most hulls, 4 to 1024 [default: 256]
    #[arg(long, help_heading = "Decomposition")]
    max_hulls: Option<u32>,
    /// Voxels along the longest side, 8 to 256; more keep narrower openings [default: 64]
    #[arg(long, help_heading = "Decomposition")]
    resolution: Option<u32>,
    /// The empty share of the model's hull that one part may enclose [default: 0.001]
    #[arg(long, help_heading = "Decomposition")]
    concavity: Option<f32>,

    /// The distance between samples [default: 1, or 1/256 of a model]
    #[arg(long, help_heading = "Heights")]
    spacing: Option<f64>,
    /// The height of white or 65535, or the factor on signed and float samples [default: 1]
    #[arg(long, help_heading = "Heights")]
    height: Option<f64>,
    /// The bits that a height is stored in, 1 to 16 [default: 16]
    #[arg(long = "bits", value_name = "BITS", help_heading = "Heights")]
    height_bits: Option<u32>,
    /// The samples of a raw map [default: a square]
    #[arg(long, value_name = "COLUMNSxROWS", value_parser = size, help_heading = "Heights")]
    raw_size: Option<[u32; 2]>,
    /// How a raw map stores a sample [default: f32 for r32, otherwise u16]
    #[arg(long, ignore_case = true, help_heading = "Heights")]
    sample_type: Option<SampleType>,
    /// The raw map is big-endian
    #[arg(long, help_heading = "Heights")]
    big_endian: bool,
    /// The first row lies at the far end of Z
    #[arg(long, help_heading = "Heights")]
    flip_rows: bool,
    /// The channel to take from a picture in colour
    #[arg(long, ignore_case = true, help_heading = "Heights")]
    channel: Option<Channel>,
    /// The stored value that stands for a hole
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = "Heights")]
    no_data: Option<f64>,
}

impl Command {
    /// Finds what is wrong with the command line whatever the files hold.
    pub fn check(&self) -> failure::Result<()> {
        match *self {
            Self::Cook(ref cook) => cook.flags.check(),
            Self::Preview(Preview { size: [width, height], .. })
                if width.max(height) > MAX_SIDE =>
            {
                Err(format!("--size is {width}x{height}, must be at most {MAX_SIDE} a side").into())
            }
            Self::Preview(Preview { yaw, pitch, .. })
                if !(yaw.is_finite() && pitch.is_finite()) =>
            {
                Err(format!("--yaw and --pitch are {yaw} and {pitch}, must be finite").into())
            }
            _ => Ok(()),
        }
    }
}

impl Flags {
    pub fn check(&self) -> failure::Result<()> {
        let options = self.over(CookOptions::default());
        Ok(self.tile.map_or_else(|| options.check(), |size| options.check_for_pack(size))?)
    }

    /// Whether they speak of a height map.
    pub fn give_heights(&self) -> bool {
        self.height.or(self.spacing).is_some() || self.channel.is_some()
    }

    /// Sets the options that were given, and leaves the others.
    pub fn over(&self, mut options: CookOptions) -> CookOptions {
        macro_rules! switch_on {
            ($($name:ident)*) => {$(
                if self.$name {
                    options = options.$name(true);
                }
            )*};
        }
        switch_on!(ignore_names ignore_colliders triggers one_sided big_endian flip_rows);
        if !self.include.is_empty() {
            options = options.include(self.include.clone());
        }
        if !self.exclude.is_empty() {
            options = options.exclude(self.exclude.clone());
        }
        macro_rules! set_if_given {
            ($($name:ident)*) => {$(
                if let Some(value) = &self.$name {
                    options = options.$name(value.to_owned().into());
                }
            )*};
        }
        set_if_given!(shape scale up origin sample_type max_convex_extent max_hulls resolution);
        set_if_given!(concavity spacing height height_bits raw_size channel no_data simplify);
        options
    }
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let (first, second) = text.split_once(['x', 'X']).unwrap_or((text, text));
    match [first, second].map(|side| side.trim().parse()) {
        [Ok(first @ 1..), Ok(second @ 1..)] => Ok([first, second]),
        _ => Err("must be two whole numbers above 0, such as 1025x513"),
    }
}

fn origin(text: &str) -> Result<Origin, &'static str> {
    let numbers: Vec<_> = text.split(',').map(|number| number.trim().parse::<f64>()).collect();
    match numbers[..] {
        [Ok(x), Ok(y), Ok(z)] => Ok(Origin::At([x, y, z].into())),
        _ if text == "center" => Ok(Origin::Center),
        _ => Err("must be three numbers, such as 500.5,0,-20, or center"),
    }
}
