//! What is stored about a key and about each of its versions: JSON that the master key
//! authenticates byte for byte.

use std::time::Duration;

use kemd_core::Algorithm;
use kemd_formats::{Fingerprint, KeyName};
use kemd_hsm_driver::{Keyring, MasterKey};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::Placement;
use crate::model::error::{Reason, Result};
use crate::model::time::Time;
use crate::model::words::words;
use crate::store::Signed;

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KeyRecord {
    #[serde(with = "as_text")]
    pub(crate) name: KeyName,
    pub(crate) purpose: Purpose,
    pub(crate) placement: Placement,
    pub(crate) owner: String,
    pub(crate) primary_version: u32,
    /// That of the primary version.
    #[serde(with = "as_text")]
    pub(crate) algorithm: Algorithm,
    pub(crate) latest_version: u32,
    pub(crate) created: Time,
    pub(crate) updated: Time,
    pub(crate) rotation_period: Option<Duration>,
    pub(crate) next_rotation: Option<Time>,
    /// 0 for none.
    pub(crate) use_budget: u64,
}

impl KeyRecord {
    /// Makes a version primary, and starts its term.
    pub(crate) fn promote(&mut self, version: &VersionRecord) {
        self.primary_version = version.version;
        self.algorithm = version.algorithm;
        self.restart_schedule();
    }

    pub(crate) fn restart_schedule(&mut self) {
        self.next_rotation = self.rotation_period.map(|period| Time::now().after(period));
    }
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VersionRecord {
    #[serde(with = "as_text")]
    pub(crate) name: KeyName,
    pub(crate) version: u32,
    #[serde(with = "as_text")]
    pub(crate) algorithm: Algorithm,
    /// Ties the public key to this record.
    #[serde(with = "as_text")]
    pub(crate) fingerprint: Fingerprint,
    pub(crate) state: State,
    pub(crate) imported: bool,
    pub(crate) created: Time,
    /// When the private key will be, or was, erased.
    pub(crate) destruction: Option<Time>,
}

words! {
    enum State, "state" {
        Enabled = "enabled",
        Disabled = "disabled",
        DestructionScheduled = "destruction-scheduled",
        Destroyed = "destroyed",
    }
}

impl State {
    /// The state and the way out of it, for messages.
    pub(crate) fn explained(self) -> &'static str {
        match self {
            Self::Enabled => "enabled, and not scheduled for destruction",
            Self::Disabled => "disabled; enable it first",
            Self::DestructionScheduled => {
                "scheduled for destruction; restore it first, which leaves it disabled"
            }
            Self::Destroyed => "destroyed; only a backup can bring it back",
        }
    }
}

words! {
    #[derive(Default)]
    enum Purpose, "purpose" { Decapsulate = "decapsulate", Envelope = "envelope", #[default] Both = "both" }
}

/// A record as it is stored: `{"format":FORMAT,"record":{...}}`.
pub(crate) trait Record: Serialize + DeserializeOwned {
    /// The kind of record and its format version.
    const FORMAT: &str;

    fn sign(&self, master_key: &MasterKey) -> Signed {
        let record = serde_json::to_vec(&Framed {
            format: Self::FORMAT,
            record: self,
        })
        .expect("a record is plain data");
        Signed {
            tag: master_key.authenticate(&record),
            record,
        }
    }

    fn verify(signed: &Signed, keyring: &Keyring) -> Result<Self> {
        keyring.verify(&signed.record, &signed.tag)?;
        // The tag shows that kemd wrote this. If it cannot be read, a later release did, and
        // rewriting it would drop what that release added.
        let too_new = |_| {
            Reason::RecordTooNew
                .because("a later release of kemd wrote its record; upgrade this replica")
        };
        let framed: Framed<'_, serde_json::Value> =
            serde_json::from_slice(&signed.record).map_err(too_new)?;
        if kind_of(framed.format) != kind_of(Self::FORMAT) {
            return Err(Reason::RecordDamaged
                .because("its record was swapped for another; restore it from a backup"));
        }
        if framed.format != Self::FORMAT {
            return Err(too_new(serde::de::Error::custom("unknown format")));
        }
        serde_json::from_value(framed.record).map_err(too_new)
    }
}

impl Record for KeyRecord {
    const FORMAT: &str = "key/1";
}

impl Record for VersionRecord {
    const FORMAT: &str = "version/1";
}

#[derive(Deserialize, Serialize)]
struct Framed<'a, R> {
    format: &'a str,
    record: R,
}

fn kind_of(format: &str) -> Option<&str> {
    format.split('/').next()
}

mod as_text {
    use std::fmt::Display;
    use std::str::FromStr;

    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(super) fn serialize<S: Serializer>(
        value: &impl Display,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(de::Error::custom)
    }
}
