use std::fmt;

/// The secret that encapsulation and decapsulation agree on. Wiped on drop.
#[derive(Clone)]
pub struct SharedSecret {
    bytes: [u8; Self::MAX_LEN],
    len: u8,
}

impl SharedSecret {
    /// The longest secret of any algorithm, in bytes.
    pub const MAX_LEN: usize = 64;

    /// Wraps a secret computed elsewhere, such as on a device. `None` if it is too long.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        (bytes.len() <= Self::MAX_LEN).then(|| Self::new(bytes))
    }

    /// The secret itself.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }

    pub(crate) fn new(bytes: &[u8]) -> Self {
        let mut secret = Self {
            bytes: [0; Self::MAX_LEN],
            len: bytes.len() as u8,
        };
        secret.bytes[..bytes.len()].copy_from_slice(bytes);
        secret
    }
}

impl AsRef<[u8]> for SharedSecret {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl fmt::Debug for SharedSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedSecret").finish_non_exhaustive()
    }
}

impl Drop for SharedSecret {
    fn drop(&mut self) {
        crate::buffer::wipe(&mut self.bytes);
    }
}
