//! The section of ignored pairs, and of the parts and soft bodies that touch.

use super::record::record;
use super::stream::{Input, Output};
use super::values::{Id, load_list, store_rows};
use crate::check::{Verdict, require};
use crate::event;
use crate::id::BodyId;
use crate::pairs::{SavedPairs, check_ignored_count, parts, soft};
use crate::world::ledger::SavedLedger;

record!(PartId for event::PartId { body: Id, user_data: u64, sub_shape: u32 });
record!(PartTouch for parts::PartTouch { parts: [PartId; 2], sensors: [bool; 2] });
record!(SoftTouch for soft::SoftTouch { soft_body: Id, body: Id });

pub(crate) fn write(pairs @ SavedPairs { ignored, parts, soft }: &SavedPairs, out: &mut Output) {
    if *pairs != SavedPairs::default() {
        store_rows::<_, [u32; 2]>(
            (0, "ignored"),
            &Vec::from_iter(ignored.iter()),
            |&pair| pair,
            out,
        );
        store_rows::<_, PartTouch>((1, "touching parts"), parts, |touch| touch.key(), out);
        let slots = |touch: &soft::SoftTouch| [touch.soft_body.slot, touch.body.slot];
        store_rows::<_, SoftTouch>((2, "touching soft body"), soft, slots, out);
    }
}

pub(super) fn read(input: &mut Input, ledger: &SavedLedger) -> Verdict<SavedPairs> {
    let ignored: Vec<[u32; 2]> = load_list::<_, [u32; 2]>(input, "the ignored pairs")?;
    let mut pairs = SavedPairs {
        parts: load_list::<_, PartTouch>(input, "the parts that touch")?,
        soft: load_list::<_, SoftTouch>(input, "the soft bodies that touch")?,
        ..SavedPairs::default()
    };
    check_ignored_count(ignored.len())?;
    for (number, &pair) in ignored.iter().enumerate() {
        let in_order = pair[0] < pair[1] && (number == 0 || ignored[number - 1] < pair);
        let are_bodies = pair.iter().all(|&slot| ledger.bodies.get(slot).is_some());
        let (field, value) = (format_args!("ignored[{number}]"), format_args!("{pair:?}"));
        require(in_order && are_bodies, field, value, "two bodies, in order")?;
        pairs.ignored.set(pair, true);
    }
    let mut last = None;
    for (number, touch) in pairs.parts.iter().enumerate() {
        let (key, bodies): (_, [BodyId; 2]) = (touch.key(), touch.parts.map(|part| part.body));
        let in_order = key[0] < key[1] && last.replace((key, touch)) < Some((key, touch));
        require(
            in_order && bodies.iter().all(|&id| super::read::may_touch(ledger, id)),
            format_args!("parts[{number}]"),
            format_args!("of {} and {}", bodies[0], bodies[1]),
            "of two bodies of this world, in order",
        )?;
        let field = format_args!("parts[{number}].sensors");
        require(touch.sensors != [true; 2], field, "both set", "set for one at most")?;
    }
    let in_order = pairs.soft.is_sorted_by(|a, b| a < b);
    require(in_order, "the soft bodies that touch", "out of order", "ascending")?;
    Ok(pairs)
}
