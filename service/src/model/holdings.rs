//! The three things that quotas count.

/// What an owner has in the store, may have, or gains by a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Holdings {
    pub(crate) keys: i64,
    pub(crate) versions: i64,
    pub(crate) bytes: i64,
}

#[cfg(test)]
impl Holdings {
    pub(crate) const UNLIMITED: Self = Self {
        keys: i64::MAX,
        versions: i64::MAX,
        bytes: i64::MAX,
    };
}
