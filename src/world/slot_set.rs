//! A set of body slots that allocates nothing once it has grown.

#[derive(Default)]
pub(crate) struct SlotSet {
    members: Vec<u32>,
    /// By slot: one more than its place in `members`, or 0.
    places: Vec<u32>,
}

impl SlotSet {
    pub fn insert(&mut self, slot: u32) {
        if !self.contains(slot) {
            self.places.resize(self.places.len().max(slot as usize + 1), 0);
            self.members.push(slot);
            self.places[slot as usize] = self.members.len() as u32;
        }
    }

    pub fn remove(&mut self, slot: u32) {
        if self.contains(slot) {
            let place = self.places[slot as usize];
            self.members.swap_remove(place as usize - 1);
            if let Some(&moved) = self.members.get(place as usize - 1) {
                self.places[moved as usize] = place;
            }
            self.places[slot as usize] = 0;
        }
    }

    pub fn contains(&self, slot: u32) -> bool {
        self.places.get(slot as usize).is_some_and(|&place| place > 0)
    }

    /// In no particular order, unless just sorted.
    pub fn members(&self) -> &[u32] {
        &self.members
    }

    pub fn to_sorted(&self) -> Vec<u32> {
        let mut members = self.members.clone();
        members.sort_unstable();
        members
    }

    pub fn sort(&mut self) {
        self.members.sort_unstable();
        self.members.iter().zip(1..).for_each(|(&slot, place)| self.places[slot as usize] = place);
    }

    pub fn clear(&mut self) {
        self.members.drain(..).for_each(|slot| self.places[slot as usize] = 0);
    }
}
