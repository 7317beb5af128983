//! The section of disturbed bodies whose contacts came with a state.

use super::slots::read_by_body;
use super::stream::{Input, Output};
use crate::check::{Verdict, require};
use crate::world::ledger::SavedLedger;
use std::collections::BTreeSet;

pub(crate) fn write(slots: &BTreeSet<u32>, out: &mut Output) {
    slots.iter().for_each(|&slot| out.slot_row(slot));
}

pub(super) fn read(input: &mut Input, ledger: &SavedLedger) -> Verdict<BTreeSet<u32>> {
    let slots = read_by_body(input, &ledger.bodies, |_, slot, _| {
        let is_disturbed = ledger.disturbed.binary_search(&slot).is_ok();
        require(is_disturbed, "a body's slot", slot, "disturbed").map(|()| slot)
    });
    slots.map(BTreeSet::from_iter)
}
