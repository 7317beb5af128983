//! PLY, in ASCII and both byte orders.

use super::input::Input;
use super::polygon::Polygons;
use super::text::{self, Lines, Words};
use crate::error::{Place, Result, bail, fault, quote};
use crate::limits::{MAX_TRIANGLES, MAX_VERTICES, at_most};
use crate::model::{Model, checked_position};
use ferrojolt::glam::DVec3;

#[derive(Clone, Copy)]
enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

impl Scalar {
    fn named(word: &[u8]) -> Result<Self> {
        Ok(match word {
            b"char" | b"int8" => Self::Signed(1),
            b"short" | b"int16" => Self::Signed(2),
            b"int" | b"int32" => Self::Signed(4),
            b"int64" => Self::Signed(8),
            b"uchar" | b"uint8" => Self::Unsigned(1),
            b"ushort" | b"uint16" => Self::Unsigned(2),
            b"uint" | b"uint32" => Self::Unsigned(4),
            b"uint64" => Self::Unsigned(8),
            b"float" | b"float32" => Self::Float(4),
            b"double" | b"float64" => Self::Float(8),
            _ => bail!("{} is not a type", quote(word)),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Coordinate(usize),
    Corners,
    Unused,
}

struct Property {
    /// For a list, the type of its length.
    length: Option<Scalar>,
    value: Scalar,
    meaning: Meaning,
}

struct Element {
    name: Vec<u8>,
    count: u64,
    line: usize,
    properties: Vec<Property>,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

fn is_invisible(character: char) -> bool {
    (character.is_control() || character.is_whitespace()) && !character.is_ascii_whitespace()
}

fn read_header(lines: &mut Lines) -> Result<(Encoding, Vec<Element>)> {
    let first = lines.find(|line| !line.trim_ascii().is_empty()).unwrap_or_default();
    let first = first.strip_prefix("\u{feff}".as_bytes()).unwrap_or(first);
    if !first.trim_ascii().eq_ignore_ascii_case(b"ply") {
        bail!("a PLY file must begin with \"ply\"");
    }
    let (mut encoding, mut elements) = (None, Vec::<Element>::new());
    loop {
        let Some(line) = lines.next() else { bail!("the file is cut short: expected end_header") };
        let words: Vec<Vec<u8>> = Words(line).take(6).map(<[u8]>::to_ascii_lowercase).collect();
        let words: Vec<&[u8]> = words.iter().map(Vec::as_slice).collect();
        let (length, value, name) = match words[..] {
            [b"comment" | b"obj_info", ..] => continue,
            _ if text::name(line).contains(is_invisible) => {
                bail!("{} holds a control character or an unusual space", quote(line))
            }
            [b"end_header"] => {
                return Ok((
                    encoding.ok_or_else(|| fault!("the header names no format"))?,
                    elements,
                ));
            }
            [b"format", name, ..] => {
                encoding = Some(match name {
                    b"ascii" => Encoding::Ascii,
                    b"binary_little_endian" => Encoding::LittleEndian,
                    b"binary_big_endian" => Encoding::BigEndian,
                    _ => bail!("the format {} is unknown", quote(name)),
                });
                continue;
            }
            [b"element", name, count] => {
                let count =
                    text::parse(count).ok_or_else(|| fault!("{} is not a count", quote(count)))?;
                elements.push(Element {
                    name: name.into(),
                    count,
                    line: lines.number,
                    properties: Vec::new(),
                });
                continue;
            }
            [b"property", b"list", length, value, name, ..] => {
                (Some(Scalar::named(length)?), value, name)
            }
            [b"property", value, name, ..] => (None, value, name),
            [b"element" | b"property", ..] => bail!("{} is incomplete", quote(line)),
            // Some exporters write comments without the keyword.
            _ => continue,
        };
        let Some(element) = elements.last_mut() else {
            bail!("a property comes before any element")
        };
        let meaning = match (&element.name[..], length, name) {
            (b"vertex", None, &[axis @ b'x'..=b'z']) => Meaning::Coordinate((axis - b'x').into()),
            (b"face", Some(_), b"vertex_indices" | b"vertex_index") => Meaning::Corners,
            _ => Meaning::Unused,
        };
        element.properties.push(Property { length, value: Scalar::named(value)?, meaning });
    }
}

impl Element {
    /// Returns the least number of bytes that it takes.
    fn check(&self, bytes_left: usize) -> Result<usize> {
        let once = |meaning| self.properties.iter().filter(|it| it.meaning == meaning).count() == 1;
        match &self.name[..] {
            _ if self.count == 0 => {}
            b"vertex" if !(0..3).map(Meaning::Coordinate).all(once) => {
                bail!("the vertices must have the properties x, y and z, once each")
            }
            b"face" if !once(Meaning::Corners) => {
                bail!("the faces must have one list vertex_indices")
            }
            b"vertex" => at_most("vertices", self.count, MAX_VERTICES)?,
            b"face" => at_most("faces", self.count, MAX_TRIANGLES)?,
            b"tristrips" => bail!("triangle strips are unsupported; export faces"),
            _ => {}
        }
        let values = self.count.saturating_mul(self.properties.len() as u64);
        if values > bytes_left as u64 {
            let (name, count) = (quote(&self.name), self.count);
            bail!("the file is cut short: {bytes_left} bytes cannot hold {count} of {name}");
        }
        Ok(values as usize)
    }
}

/// What follows the header.
struct Body<'a> {
    encoding: Encoding,
    /// For binary data, only `rest` is used.
    lines: Lines<'a>,
    words: Words<'a>,
    file_size: usize,
    /// The first line with more values than the header lists.
    long_line: Option<usize>,
}

impl Body<'_> {
    fn place(&self) -> Place {
        match self.encoding {
            Encoding::Ascii => Place::Line(self.lines.number),
            _ => Place::Offset(self.file_size - self.lines.rest.len()),
        }
    }

    fn next_line(&mut self) -> bool {
        let is_data = |line: &&[u8]| Words(line).next().is_some_and(|word| word != b"comment");
        self.lines.find(is_data).map(|line| self.words = Words(line)).is_some()
    }

    /// With `used` off, an ASCII value may be anything, such as `-1.#IND` for a normal.
    fn value(&mut self, scalar: Scalar, used: bool) -> Result<f64> {
        if self.encoding == Encoding::Ascii {
            let Some(word) = self.words.next() else {
                bail!("the line has fewer values than the header says")
            };
            return if used { text::number(word) } else { Ok(0.0) };
        }
        let (Scalar::Signed(size) | Scalar::Unsigned(size) | Scalar::Float(size)) = scalar;
        let Some(bytes) = self.lines.rest.split_off(..size) else { bail!("the file is cut short") };
        let shift_in = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = match self.encoding {
            Encoding::BigEndian => bytes.iter().fold(0, shift_in),
            _ => bytes.iter().rfold(0, shift_in),
        };
        Ok(match scalar {
            Scalar::Signed(_) => ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64,
            Scalar::Unsigned(_) => bits as f64,
            Scalar::Float(4) => f32::from_bits(bits as u32).into(),
            Scalar::Float(_) => f64::from_bits(bits),
        })
    }

    fn whole_number(&mut self, scalar: Scalar, what: &str, end: u64) -> Result<u32> {
        match self.value(scalar, true)? {
            value if value.fract() == 0.0 && (0.0..end as f64).contains(&value) => Ok(value as u32),
            value => bail!("{what} {value} is out of range: it must be a whole number below {end}"),
        }
    }

    /// Returns the record's position, if it is a vertex, and adds its face, if it is one.
    fn record(&mut self, element: &Element, vertices: u64, faces: &mut Polygons) -> Result<DVec3> {
        if self.encoding == Encoding::Ascii && !self.next_line() {
            bail!(
                "the file is cut short: the header promises {} of {}",
                element.count,
                quote(&element.name)
            );
        }
        let mut position = DVec3::ZERO;
        for &Property { length, value, meaning } in &element.properties {
            let length =
                length.map_or(Ok(1), |length| self.whole_number(length, "list length", 1 << 32))?;
            for _ in 0..length {
                match meaning {
                    Meaning::Coordinate(axis) => position[axis] = self.value(value, true)?,
                    Meaning::Corners => {
                        faces.add_corner(self.whole_number(value, "index", vertices)?)?
                    }
                    Meaning::Unused => _ = self.value(value, false)?,
                }
            }
            if meaning == Meaning::Corners {
                faces.close()?;
            }
        }
        if self.words.next().is_some() {
            self.long_line.get_or_insert(self.lines.number);
            self.words = Words::default();
        }
        checked_position(position)
    }
}

pub(super) fn read(Input { bytes, .. }: Input) -> Result<Model> {
    let is_binary = read_header(&mut Lines::new(bytes)).is_ok_and(|it| it.0 != Encoding::Ascii);
    let decoded = (!is_binary).then(|| text::decode(bytes));
    let text = decoded.as_deref().map_or(bytes, str::as_bytes);
    let mut lines = Lines::new(text);
    let (encoding, elements) =
        read_header(&mut lines).map_err(|error| error.at(Place::Line(lines.number)))?;
    if encoding != Encoding::Ascii && !is_binary {
        return Err(fault!("a binary PLY cannot be in UTF-16").at(Place::Line(1)));
    }
    // After a header whose lines end in CR alone, an LF is the first byte of binary data.
    let header = &text[..text.len() - lines.rest.len()];
    if header.ends_with(b"\r\n") && header.iter().filter(|&&byte| byte == b'\n').count() == 1 {
        lines.rest = &text[header.len() - 1..];
    }
    let is_vertex = |element: &Element| element.name == b"vertex";
    let vertices = elements
        .iter()
        .filter(|it| is_vertex(it))
        .fold(0u64, |sum, it| sum.saturating_add(it.count));
    let mut bytes_left = lines.rest.len();
    for element in &elements {
        bytes_left -=
            element.check(bytes_left).map_err(|error| error.at(Place::Line(element.line)))?;
    }
    at_most("vertices", vertices, MAX_VERTICES)?;

    let mut body =
        Body { encoding, lines, words: Words::default(), file_size: bytes.len(), long_line: None };
    let (mut positions, mut faces) = (Vec::with_capacity(vertices as usize), Polygons::default());
    for element in elements.iter().filter(|element| !element.properties.is_empty()) {
        for _ in 0..element.count {
            let position = body
                .record(element, vertices, &mut faces)
                .map_err(|error| error.at(body.place()))?;
            positions.extend(is_vertex(element).then_some(position));
        }
    }
    if encoding == Encoding::Ascii && body.next_line() {
        return Err(fault!("there are more lines than the header says").at(body.place()));
    }
    let mut triangles = Vec::with_capacity(faces.triangle_count());
    faces.triangulate(0..faces.len(), &positions, &mut triangles)?;
    let mut model = Model::of_one_part(positions, triangles);
    if encoding != Encoding::Ascii && !body.lines.rest.trim_ascii().is_empty() {
        model.warn(&format!("{} bytes after the last element are skipped", body.lines.rest.len()));
    }
    if let Some(line) = body.long_line {
        model.warn(&format!("line {line} has more values than the header lists; the extra ones are skipped, there and below"));
    }
    Ok(model)
}
