//! What is stored about a key and about each of its versions: JSON that the master key
//! authenticates byte for byte.

use std::ops::Not;
use std::str::FromStr;
use std::time::Duration;

use kemd_core::Algorithm;
use kemd_formats::{Fingerprint, KeyName};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};
use strum::{Display, IntoStaticStr, VariantArray};

use super::error::{Reason, Result};
use super::identity::Identity;
use super::labels::Labels;
use super::placement::Placement;
use super::time::Time;
use super::words;

#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KeyRecord {
    #[serde(with = "As::<DisplayFromStr>")]
    pub(crate) name: KeyName,
    pub(crate) purpose: Purpose,
    pub(crate) placement: Placement,
    pub(crate) owner: String,
    pub(crate) primary_version: u32,
    /// That of the primary version.
    #[serde(with = "As::<DisplayFromStr>")]
    pub(crate) algorithm: Algorithm,
    pub(crate) latest_version: u32,
    pub(crate) created: Time,
    pub(crate) updated: Time,
    pub(crate) rotation_period: Option<Duration>,
    pub(crate) next_rotation: Option<Time>,
    /// 0 for none.
    pub(crate) use_budget: u64,
    // Format 2 has the rest.
    #[serde(default, skip_serializing_if = "Labels::is_empty")]
    pub(crate) labels: Labels,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) description: String,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) disabled: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) archived: bool,
}

impl KeyRecord {
    /// A key that has no version yet.
    pub(crate) fn blank(name: KeyName, owner: &Identity, now: Time) -> Self {
        Self {
            name,
            purpose: Purpose::default(),
            placement: Placement::default(),
            owner: owner.to_string(),
            primary_version: 0,
            algorithm: Algorithm::default(),
            latest_version: 0,
            created: now,
            updated: now,
            rotation_period: None,
            next_rotation: None,
            use_budget: 0,
            labels: Labels::new(),
            description: String::new(),
            disabled: false,
            archived: false,
        }
    }

    /// Roughly, the memory of its labels and description.
    pub(crate) fn notes_len(&self) -> usize {
        self.description.len() + 256 * self.labels.len()
    }

    pub(crate) fn require_on(&self) -> Result<()> {
        match self.disabled {
            false => Ok(()),
            true => Err(Reason::KeyDisabled.because(format!(
                "key {0} is switched off; `kemctl key on {0}` undoes that",
                self.name
            ))),
        }
    }

    pub(crate) fn require_purpose(&self, purpose: Purpose) -> Result<()> {
        let cure = match self.purpose {
            own if own == purpose => return Ok(()),
            Purpose::Both => return Ok(()),
            Purpose::Decapsulate => "use encapsulate and decapsulate",
            Purpose::Envelope => "use seal and open",
        };
        Err(Reason::WrongPurpose.because(format!(
            "the purpose of key {} is {}; {cure}, or another key",
            self.name, self.purpose
        )))
    }

    pub(crate) fn require_version(&self, version: u32) -> Result<()> {
        if (1..=self.latest_version).contains(&version) {
            return Ok(());
        }
        Err(Reason::VersionNotFound.because(format!(
            "key {} has no version {version}; its versions run from 1 to {}",
            self.name, self.latest_version
        )))
    }

    /// Makes a version primary, and starts its term.
    pub(crate) fn promote(&mut self, version: &VersionRecord, now: Time) {
        self.primary_version = version.version;
        self.algorithm = version.algorithm;
        self.restart_schedule(now);
    }

    pub(crate) fn restart_schedule(&mut self, now: Time) {
        self.next_rotation = self.rotation_period.map(|period| now.after(period));
    }
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VersionRecord {
    #[serde(with = "As::<DisplayFromStr>")]
    pub(crate) name: KeyName,
    pub(crate) version: u32,
    #[serde(with = "As::<DisplayFromStr>")]
    pub(crate) algorithm: Algorithm,
    /// Ties the public key to this record.
    #[serde(with = "As::<DisplayFromStr>")]
    pub(crate) fingerprint: Fingerprint,
    pub(crate) state: State,
    pub(crate) imported: bool,
    pub(crate) created: Time,
    /// When the private key will be, or was, erased.
    pub(crate) destruction: Option<Time>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Deserialize,
    Serialize,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum State {
    Enabled,
    Disabled,
    DestructionScheduled,
    Destroyed,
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

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Deserialize,
    Serialize,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Purpose {
    Decapsulate,
    Envelope,
    #[default]
    Both,
}

impl FromStr for Purpose {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        words::parse("purpose", text)
    }
}

/// A record as it is stored: `{"format":FORMAT,"record":{...}}`.
pub(crate) trait Record: Serialize + DeserializeOwned {
    /// The kind of record with each of its format versions, oldest first.
    const FORMATS: &[&str];

    /// The oldest format that can hold it, so that older replicas read all that they can obey.
    fn format(&self) -> &'static str {
        Self::FORMATS[0]
    }

    fn encode(&self) -> Vec<u8> {
        let framed = Framed {
            format: self.format(),
            record: self,
        };
        serde_json::to_vec(&framed).expect("a record is plain data")
    }

    /// Only for bytes whose tag has been verified.
    fn decode(bytes: &[u8]) -> Result<Self> {
        // The tag shows that kemd wrote this. If it cannot be read, a later release did, and
        // rewriting it would drop what that release added.
        let too_new = |_| {
            Reason::RecordTooNew
                .because("a later release of kemd wrote its record; upgrade this replica")
        };
        let framed: Framed<'_, serde_json::Value> =
            serde_json::from_slice(bytes).map_err(too_new)?;
        if kind_of(framed.format) != kind_of(Self::FORMATS[0]) {
            return Err(Reason::RecordDamaged
                .because("its record was swapped for another; restore it from a backup"));
        }
        if !Self::FORMATS.contains(&framed.format) {
            return Err(too_new(serde::de::Error::custom("unknown format")));
        }
        serde_json::from_value(framed.record).map_err(too_new)
    }
}

impl Record for KeyRecord {
    const FORMATS: &[&str] = &["key/1", "key/2"];

    fn format(&self) -> &'static str {
        Self::FORMATS[usize::from(self.notes_len() > 0 || self.disabled || self.archived)]
    }
}

impl Record for VersionRecord {
    const FORMATS: &[&str] = &["version/1"];
}

#[derive(Deserialize, Serialize)]
struct Framed<'a, R> {
    format: &'a str,
    record: R,
}

fn kind_of(format: &str) -> Option<&str> {
    format.split('/').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_takes_format_2_only_while_it_needs_it() {
        let plain = KeyRecord::blank("k".parse().unwrap(), &Identity::stranger(), Time(0));
        let stored = |key: &KeyRecord| String::from_utf8(key.encode()).unwrap();
        assert!(stored(&plain).starts_with(r#"{"format":"key/1""#));
        assert!(stored(&plain).ends_with(r#""use_budget":0}}"#));
        let changes: [fn(&mut KeyRecord); 4] = [
            |key| key.labels = [("a".into(), "b".into())].into(),
            |key| key.description = "text".into(),
            |key| key.disabled = true,
            |key| key.archived = true,
        ];
        for change in changes {
            let mut key = plain.clone();
            change(&mut key);
            assert!(stored(&key).starts_with(r#"{"format":"key/2""#));
            assert!(KeyRecord::decode(&key.encode()).is_ok_and(|read| read == key));
        }
    }

    /// The first release would call a sealed key's blob damaged, and leave it out of backups. It
    /// never gets that far, because it does not know the placement.
    #[test]
    fn a_sealed_key_is_marked_by_a_placement_and_an_unknown_one_is_too_new() {
        let mut key = KeyRecord::blank("k".parse().unwrap(), &Identity::stranger(), Time(0));
        key.placement = Placement::Sealed;
        let stored = String::from_utf8(key.encode()).unwrap();
        assert!(KeyRecord::decode(stored.as_bytes()).is_ok_and(|read| read == key));
        let later = stored.replace(r#""placement":"sealed""#, r#""placement":"later""#);
        assert!(
            KeyRecord::decode(later.as_bytes()).is_err_and(|it| it.reason == Reason::RecordTooNew)
        );
    }
}
