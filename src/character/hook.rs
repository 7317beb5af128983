//! Deciding what a character bumps into.

use crate::desc::character::CharacterContact;
use crate::ffi::Passage;
use crate::shape::Surface;
use crate::world::ledger::Ledger;
use std::fmt;

/// A convex shape or a triangle near a character's way, on which a
/// [hook](crate::CharacterView::update_with_hook) decides for this move.
pub struct PendingCharacterContact<'a> {
    pub(super) contact: CharacterContact,
    pub(super) gap: f32,
    pub(super) ledger: &'a Ledger,
    pub(super) passage: Passage,
}

impl PendingCharacterContact<'_> {
    /// The body and part, with its point that is nearest to the character at the start of the move.
    pub fn contact(&self) -> &CharacterContact {
        &self.contact
    }

    /// How far the character's shape is from that point, in metres. Negative if it is inside.
    pub fn gap(&self) -> f32 {
        self.gap
    }

    /// The user data of the body.
    pub fn user_data(&self) -> u64 {
        self.ledger.record(self.contact.body.slot).user_data
    }

    /// The material and user data of the part.
    pub fn surface(&self) -> Surface {
        let shape = &self.ledger.record(self.contact.body.slot).build.shape;
        shape.surface(self.contact.sub_shape).unwrap_or_default()
    }

    /// Lets the character pass through it.
    pub fn reject(&mut self) {
        self.passage = Passage::Through;
    }

    /// Lets it stop or carry the character, who neither pushes it nor weighs on it.
    pub fn do_not_push(&mut self) {
        if self.passage != Passage::Through {
            self.passage = Passage::WithoutPushing;
        }
    }
}

impl fmt::Debug for PendingCharacterContact<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PendingCharacterContact");
        fields.field("contact", &self.contact).field("gap", &self.gap).finish_non_exhaustive()
    }
}
