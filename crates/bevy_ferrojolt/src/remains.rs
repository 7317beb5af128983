//! What it takes to spawn one of the plugin's own entities again.

use bevy::prelude::*;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

/// Inserts a copy of one component.
pub(crate) type ComponentCopy = Box<dyn Fn(&mut EntityWorldMut) + Send + Sync>;

/// The components that an entity had when it was despawned. They last as long as a snapshot that knows it.
#[derive(Clone, Default)]
pub(crate) struct Remains(Arc<Mutex<Arc<[ComponentCopy]>>>);

impl Remains {
    pub fn keep(&self, components: Arc<[ComponentCopy]>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = components;
    }

    pub fn insert_into(&self, entity: &mut EntityWorldMut) {
        // An observer of the insertion may despawn it again, which takes the lock.
        let components = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        components.iter().for_each(|insert| insert(entity));
    }
}

impl PartialEq for Remains {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Remains {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remains").finish_non_exhaustive()
    }
}
