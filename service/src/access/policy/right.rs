//! What a rule can grant or deny.

use serde::Deserialize;
use strum::{Display, IntoStaticStr, VariantArray};

use crate::model::words;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Display, IntoStaticStr, VariantArray,
)]
#[serde(try_from = "String")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Right {
    /// Every other right.
    All,
    Read,
    ReadPolicy,
    PublicKey,
    Encapsulate,
    Decapsulate,
    Seal,
    Open,
    Rewrap,
    Rescue,
    Session,
    Create,
    Import,
    Rotate,
    ChangeState,
    Destroy,
    Status,
    Backup,
    MasterKey,
}

impl TryFrom<String> for Right {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        words::parse("right", &text)
    }
}

impl Right {
    /// Whether it concerns the service as a whole, and so counts only when granted on every key.
    pub(crate) fn is_global(self) -> bool {
        matches!(self, Self::Status | Self::Backup | Self::MasterKey)
    }

    pub(super) fn is_among(self, rights: &[Self]) -> bool {
        rights.contains(&self) || rights.contains(&Self::All)
    }
}
