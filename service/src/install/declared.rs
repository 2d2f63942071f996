//! The file of keys that `kemctl apply` reads and `kemctl export` writes.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use anyhow::Result;
use kemd_core::Algorithm;
use kemd_formats::KeyName;
use kemd_proto::v1;
use serde::Deserialize;
use toml::Spanned;

use super::toml_file::TomlFile;
use crate::model::labels;
use crate::model::placement::Placement;
use crate::model::quoting::quoted;
use crate::model::record::Purpose;
use crate::model::time::{in_days, parse_duration};

/// One key of the file, spelt as the service spells it. What is absent is left as it is.
#[allow(missing_docs, reason = "they are the fields of `v1::Key`")]
pub struct DeclaredKey {
    pub line: usize,
    pub name: String,
    pub algorithm: Option<String>,
    pub allow_weak: bool,
    pub purpose: Option<String>,
    pub placement: Option<String>,
    pub rotation_period: Option<Duration>,
    pub use_budget: Option<u64>,
    pub labels: Option<Vec<String>>,
    pub description: Option<String>,
}

impl DeclaredKey {
    /// Every key of a file, or its first mistake.
    pub fn parse_all(text: &str) -> Result<Vec<Self>> {
        let toml = TomlFile::new(text);
        let (file, mut lines): (File, _) = (toml.parse(NAMES)?, HashMap::new());
        let key = |entry: Entry| {
            let key = entry.check(&toml)?;
            match lines.insert(key.name.clone(), key.line) {
                Some(line) => Err(toml.blame(
                    &entry.name,
                    format!("key {} is on line {line} too", key.name),
                )),
                None => Ok(key),
            }
        };
        file.key.into_iter().map(key).collect()
    }

    /// The entry that describes `key` in full.
    pub fn write(key: &v1::Key) -> Result<String> {
        let text = |value: &str| toml::Value::from(value);
        let period = key.rotation_period.map(Duration::try_from).transpose()?;
        let pairs = key.labels.iter().filter_map(|label| label.split_once('='));
        let labels: toml::Table = pairs
            .map(|(name, value)| (name.into(), text(value)))
            .collect();
        let fields: [(&str, &dyn Display); 8] = [
            ("name", &text(&key.name)),
            ("algorithm", &text(&key.algorithm)),
            ("purpose", &text(&key.purpose)),
            ("placement", &text(&key.placement)),
            (
                "rotation_period",
                &text(&period.map_or("0".into(), in_days)),
            ),
            ("use_budget", &key.use_budget),
            ("labels", &toml::Value::from(labels)),
            ("description", &text(&key.description)),
        ];
        let lines = fields.map(|(name, value)| format!("{name} = {value}\n"));
        Ok(format!("[[key]]\n{}", lines.concat()))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    key: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Spanned<String>,
    algorithm: Option<Spanned<String>>,
    #[serde(default)]
    allow_weak: bool,
    purpose: Option<Spanned<String>>,
    placement: Option<Spanned<String>>,
    rotation_period: Option<Spanned<String>>,
    use_budget: Option<u64>,
    labels: Option<Spanned<BTreeMap<String, String>>>,
    description: Option<Spanned<String>>,
}

impl Entry {
    fn check(&self, toml: &TomlFile<'_>) -> Result<DeclaredKey> {
        let labels = |table: &BTreeMap<String, String>| {
            labels::parse(labels::written(table).iter().map(String::as_str))
                .map(|it| labels::written(&it))
        };
        Ok(DeclaredKey {
            line: toml.line_of(&self.name),
            name: spelt::<KeyName>(self.name.get_ref())
                .map_err(|why| toml.blame(&self.name, why))?,
            algorithm: read(toml, &self.algorithm, |text| spelt::<Algorithm>(text))?,
            allow_weak: self.allow_weak,
            purpose: read(toml, &self.purpose, |text| spelt::<Purpose>(text))?,
            placement: read(toml, &self.placement, |text| spelt::<Placement>(text))?,
            rotation_period: read(toml, &self.rotation_period, |text| period(text))?,
            use_budget: self.use_budget,
            labels: read(toml, &self.labels, labels)?,
            description: read(toml, &self.description, |text| labels::description(text))?,
        })
    }
}

fn read<T, U, E: Display>(
    toml: &TomlFile<'_>,
    field: &Option<Spanned<T>>,
    check: impl Fn(&T) -> Result<U, E>,
) -> Result<Option<U>> {
    let read = |field: &Spanned<T>| check(field.get_ref()).map_err(|why| toml.blame(field, why));
    field.as_ref().map(read).transpose()
}

fn spelt<T: FromStr + Display>(text: &str) -> Result<String, T::Err> {
    text.trim().parse().map(|value: T| value.to_string())
}

fn period(text: &str) -> Result<Duration, String> {
    parse_duration(text).ok_or_else(|| {
        format!(
            "{} is not a period such as \"90d\", or \"0\" for none",
            quoted(text)
        )
    })
}

const NAMES: &[&str] = &[
    "key",
    "name",
    "algorithm",
    "allow_weak",
    "purpose",
    "placement",
    "rotation_period",
    "use_budget",
    "labels",
    "description",
];
