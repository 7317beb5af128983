//! A snapshot as bytes. `docs/rollback.md` specifies them.

use super::sections::write_sections;
use super::slots::write_slots;
use super::{FORMAT, Snapshot, code};
use crate::error::BinaryStateError;
use crate::ffi::SHIM_VERSION;
use crate::math::widen;
use crate::shape::cooked::RecordWriter;
use crate::stored::Put;
use crate::world::ledger::Drive;
use crate::world::touching::Pair;

impl Snapshot {
    /// The snapshot with all its shapes, for a save game or a player who joins late. The bytes load
    /// with any features and in every later release.
    ///
    /// A world whose distinct shapes have over a hundred million parts or a billion scaled triangles
    /// between them is too much work to load. [`try_to_bytes`](Self::try_to_bytes) refuses it now.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (shapes, roots) = self.write_shapes();
        self.write_world(shapes.finish(), roots)
    }

    /// [`to_bytes`](Self::to_bytes), or the error that [`from_bytes`](Self::from_bytes) would give.
    pub fn try_to_bytes(&self) -> Result<Vec<u8>, BinaryStateError> {
        let (shapes, roots) = self.write_shapes();
        shapes.check_work()?;
        Ok(self.write_world(shapes.finish(), roots))
    }

    fn write_shapes(&self) -> (RecordWriter, Vec<u32>) {
        let ledger = &self.ledger;
        let mut shapes = RecordWriter::new(FORMAT.begin(SHIM_VERSION, 0));
        let roots =
            ledger.slots().map(|slot| shapes.add(&ledger.record(slot).build.shape)).collect();
        (shapes, roots)
    }

    fn write_world(&self, mut out: Vec<u8>, roots: Vec<u32>) -> Vec<u8> {
        let ledger = &self.ledger;
        out.put_list(roots).put(ledger.tag).put(self.sizes).put(*ledger.simulation);
        write_slots(&ledger.bodies, &mut out);
        out.put_list(
            (0..ledger.records.len() as u32).filter(|&slot| ledger.disturbed.contains(slot)),
        );
        for (slot, motion) in ledger.slots().zip(&self.motions) {
            let record = ledger.record(slot);
            out.put(*record.build.properties).put(record.user_data).put(record.was_active);
            match ledger.drive(slot) {
                Drive::Free => out.put(code::FREE),
                Drive::Towards(pose) => {
                    out.put(code::TOWARDS).put(widen(pose.position).to_array()).put(pose.rotation)
                }
                Drive::Arrived => out.put(code::ARRIVED),
            };
            motion.write(&mut out);
        }
        out.put(ledger.touching.iter().len() as u32);
        ledger.touching.iter().for_each(|(_, pair)| write_pair(pair, &mut out));
        out.put(self.contacts.delta_time).put_bytes(&self.contacts.record);
        write_sections(self, &mut out);
        FORMAT.finish(out)
    }
}

fn write_pair(pair: &Pair, out: &mut Vec<u8>) {
    out.put(pair.bodies.map(|id| [id.slot, id.generation]))
        .put(pair.kind as u8)
        .put(pair.contacts.len() as u32);
    for contact in &pair.contacts {
        out.put(contact.sub_shapes.map(|id| id.to_bits()))
            .put([contact.normal, contact.relative_velocity]);
        out.put([contact.depth, contact.impulse]);
        out.put_list(contact.points().iter().map(|&point| widen(point).to_array()));
    }
}
