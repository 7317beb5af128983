//! The shapes of a delta, which leave out what its receiver has.
//!
//! A shape or material that both sides have is *lent*: it takes a record's number and no record. One
//! that only equals such a shape is its *twin*, whose record has no body. So the receiver ends up with
//! the same shapes shared and the same apart, and would write the same file.

use super::read::Catalogue;
use super::write::{RecordWriter, write_body};
use crate::check::Verdict;
use crate::error::{BinaryStateError, InvalidValue, ShapeError};
use crate::shape::{PhysicsMaterial, Shape};
use crate::stored::{Put, Reader};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use twox_hash::XxHash3_64;

/// A shorter body is not worth a twin's entry.
const LEAST_TWIN: usize = 32;

/// What has a record.
#[derive(Clone)]
pub(super) enum Part {
    Shape(Shape),
    Material(PhysicsMaterial),
}

impl Part {
    fn address(&self) -> usize {
        match self {
            Self::Shape(shape) => shape.address(),
            Self::Material(material) => material.address(),
        }
    }

    fn digest(&self) -> u64 {
        match self {
            Self::Shape(shape) => shape.digest(),
            Self::Material(material) => {
                let mut writer = RecordWriter::new(Vec::new());
                writer.add_material(material);
                XxHash3_64::oneshot(&writer.finish())
            }
        }
    }

    /// Those that its record names.
    fn links(&self) -> Vec<Self> {
        let Self::Shape(shape) = self else { return Vec::new() };
        let children = shape.children().map(|child| Self::Shape(child.shape.clone()));
        children.chain(shape.materials().iter().cloned().map(Self::Material)).collect()
    }
}

/// The distinct shapes and materials of a snapshot.
#[derive(Default)]
pub(crate) struct Inventory {
    /// Those with the same digest, in the order in which they were met.
    equals: HashMap<u64, Vec<Part>>,
    /// By address: the digest, and the place among its equals.
    names: HashMap<usize, (u64, u32)>,
}

impl Inventory {
    pub fn add(&mut self, shape: &Shape) {
        if !self.names.contains_key(&shape.address()) {
            self.add_part(Part::Shape(shape.clone()));
        }
    }

    fn add_part(&mut self, part: Part) {
        if let Entry::Vacant(name) = self.names.entry(part.address()) {
            let digest = part.digest();
            let equals = self.equals.entry(digest).or_default();
            name.insert((digest, equals.len() as u32));
            equals.push(part.clone());
            part.links().into_iter().for_each(|link| self.add_part(link));
        }
    }

    /// A base that was built apart may have fewer copies of a shape, which are as good.
    fn find(&self, digest: u64, place: u32) -> Verdict<&Part> {
        let found = self.equals.get(&digest).map(|equals| &equals[place as usize % equals.len()]);
        found.ok_or_else(|| InvalidValue::new("a shape's hash", digest, "one of the base"))
    }
}

/// Decides which of the base's shapes stands for each of a snapshot's own, and writes the others.
pub(crate) struct Lender<'a> {
    base: &'a Inventory,
    /// The address in the base, by that in the snapshot. No two have the same.
    pairs: HashMap<usize, usize>,
    taken: HashSet<usize>,
    /// By digest: how many of its equals have been tried.
    tried: HashMap<u64, usize>,
}

impl<'a> Lender<'a> {
    pub fn new(base: &'a Inventory, own: &Inventory) -> Self {
        let shared = own.names.keys().copied().filter(|address| base.names.contains_key(address));
        let taken: HashSet<usize> = shared.collect();
        let pairs = taken.iter().map(|&address| (address, address)).collect();
        Self { base, pairs, taken, tried: HashMap::new() }
    }

    /// Lets `of_base` stand for `own` if it can, and returns whether it does.
    pub fn pair(&mut self, own: &Shape, of_base: &Shape) -> bool {
        self.pair_parts(&Part::Shape(own.clone()), &Part::Shape(of_base.clone()))
    }

    fn pair_parts(&mut self, own: &Part, of_base: &Part) -> bool {
        if let Some(&address) = self.pairs.get(&own.address()) {
            return address == of_base.address();
        }
        let fits = !self.taken.contains(&of_base.address())
            && own.digest() == of_base.digest()
            && own.links().iter().zip(&of_base.links()).all(|(a, b)| self.pair_parts(a, b));
        if fits {
            self.pairs.insert(own.address(), of_base.address());
            self.taken.insert(of_base.address());
        }
        fits
    }

    /// Sorts a part and all below it into those that are lent and those that are new, children first.
    fn sort(&mut self, part: Part, seen: &mut HashSet<usize>, lent_and_new: &mut [Vec<Part>; 2]) {
        if !seen.insert(part.address()) {
            return;
        }
        let digest = part.digest();
        let equals = self.base.equals.get(&digest).map_or(&[][..], Vec::as_slice);
        while !self.pairs.contains_key(&part.address()) {
            let tried = self.tried.entry(digest).or_default();
            let Some(equal) = equals.get(std::mem::replace(tried, *tried + 1)) else {
                part.links().into_iter().for_each(|link| self.sort(link, seen, lent_and_new));
                return lent_and_new[1].push(part);
            };
            self.pair_parts(&part, equal);
        }
        lent_and_new[0].push(part);
    }

    /// Returns the bytes from which [`read_lent_shapes`] makes `roots`, and how much it copies for that.
    pub fn write(mut self, roots: &[Shape]) -> (Vec<u8>, usize) {
        let (mut seen, mut sorted) = (HashSet::new(), [Vec::new(), Vec::new()]);
        roots.iter().for_each(|root| self.sort(Part::Shape(root.clone()), &mut seen, &mut sorted));
        let ([lent, new], mut head) = (sorted, Vec::new());
        let mut writer = RecordWriter::new(Vec::new());
        head.put(lent.len() as u32);
        for part in &lent {
            let (digest, place) = self.base.names[&self.pairs[&part.address()]];
            head.put(digest).put(place);
            writer.skip(part.address());
        }
        let (mut twins, mut copies) = (Vec::new(), Copies::default());
        for part in &new {
            let Part::Shape(shape) = part else { continue };
            let mut is_twin = false;
            let number = writer.add_with(shape, |shape, body| {
                let (start, kind) = (body.len(), write_body(shape, body));
                if body.len() - start >= LEAST_TWIN
                    && self.base.equals.contains_key(&shape.digest())
                {
                    copies.note(shape.digest(), body.len() - start);
                    is_twin = true;
                    body.truncate(start);
                }
                kind
            });
            twins.extend(is_twin.then(|| [number.into(), shape.digest()]));
        }
        head.put_list(twins).put_list(roots.iter().map(|root| writer.add(root)));
        head.extend(writer.finish());
        (head, copies.size)
    }
}

/// The bytes of twins, beyond one copy of each shape.
#[derive(Default)]
struct Copies {
    seen: HashSet<u64>,
    size: usize,
}

impl Copies {
    fn note(&mut self, digest: u64, size: usize) -> usize {
        let further = if self.seen.insert(digest) { 0 } else { size };
        self.size += further;
        further
    }
}

/// Asks `afford` before it copies more than the base holds.
pub(crate) fn read_lent_shapes(
    mut reader: Reader,
    base: &Inventory,
    mut afford: impl FnMut(usize) -> Verdict,
) -> Result<Vec<Shape>, ShapeError> {
    let lent = (0..reader.get::<u32>("the lent shapes")?)
        .map(|_| base.find(reader.get("a shape's hash")?, reader.get("its place")?).cloned());
    let lent = lent.collect::<Verdict<Vec<Part>>>()?;
    let (mut bodies, mut copies) = (Vec::new(), Copies::default());
    for [number, digest] in reader.list::<[u64; 2]>("the twins")? {
        let mut body = Vec::new();
        if let Part::Shape(shape) = base.find(digest, 0)? {
            write_body(shape, &mut body);
        }
        afford(copies.note(digest, body.len()))?;
        bodies.push((number, body));
    }
    let roots: Vec<u32> = reader.list("the bodies' shapes")?.collect();
    let mut catalogue = Catalogue::read_after(lent, &mut reader)?;
    reader.end()?;
    for (number, body) in &bodies {
        let missing = || BinaryStateError::Rejected(format!("twin {number} has no record"));
        *catalogue.body_mut(*number).ok_or_else(missing)? = Reader(body);
    }
    catalogue.build(&roots)
}
