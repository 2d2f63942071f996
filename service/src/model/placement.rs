//! Where a key is used.

use super::words::words;

words! {
    /// Only `auto` moves: from the card to software.
    #[derive(Default)]
    enum Placement, "placement" { #[default] Software = "software", Card = "card", Pkcs11 = "pkcs11", Auto = "auto" }
}
