//! Gathers settings from a TOML file, then `KEMD_*` variables, then flags; the last one wins.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use config::{Config, FileFormat};
use serde_json::Value;

use super::tables::Settings;
use crate::install::files;
use crate::model::quoting::{quoted, suggestion};

impl Settings {
    /// `flags` pairs the dotted names of settings with their values.
    pub(crate) fn load(file: Option<&Path>, flags: &[(&str, String)]) -> Result<Self> {
        let defaults = defaults();
        let mut layers = Config::builder();

        let from_variable = env::var_os(CONFIG_VARIABLE)
            .filter(|path| !path.is_empty())
            .map(PathBuf::from);
        if let Some(path) = file.or(from_variable.as_deref()) {
            let text = files::read_text(path)?;
            check_names(&text, &defaults).with_context(|| format!("in {}", path.display()))?;
            layers = layers.add_source(config::File::from_str(&text, FileFormat::Toml));
        }

        let flags = flags
            .iter()
            .map(|(name, value)| ((*name).to_owned(), value.clone()));
        for (name, value) in variables(&defaults)?.into_iter().chain(flags) {
            layers = match defaults.get(&name) {
                _ if name == "jwt.issuers" => {
                    let issuers: Vec<config::Value> = serde_json::from_str(&value)
                        .context("KEMD_JWT_ISSUERS must be a list in JSON")?;
                    layers.set_override(name, issuers)
                }
                Some(Value::Array(_)) => {
                    layers.set_override(name, value.split(',').map(str::trim).collect::<Vec<_>>())
                }
                _ => layers.set_override(name, value.trim()),
            }?;
        }

        let settings: Self = layers.build()?.try_deserialize().context("bad setting")?;
        settings.validate()?;
        Ok(settings)
    }
}

/// The default of every setting, by its dotted name.
pub(crate) fn defaults() -> BTreeMap<String, Value> {
    flatten(
        "",
        serde_json::to_value(Settings::default()).expect("the defaults are plain data"),
    )
}

fn flatten(name: &str, value: Value) -> BTreeMap<String, Value> {
    let Value::Object(table) = value else {
        return [(name.to_owned(), value)].into();
    };
    let dot = if name.is_empty() { "" } else { "." };
    table
        .into_iter()
        .flat_map(|(key, value)| flatten(&format!("{name}{dot}{key}"), value))
        .collect()
}

fn check_names(text: &str, defaults: &BTreeMap<String, Value>) -> Result<()> {
    // The parser's own message would quote the line, which may hold a database password.
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count();
        anyhow!("line {line}: {}", error.message())
    })?;
    for name in flatten("", serde_json::to_value(table)?).keys() {
        if !defaults.contains_key(name) {
            // A top-level setting written below a table's heading lands in that table.
            let bare = name
                .rsplit('.')
                .next()
                .filter(|bare| defaults.contains_key(*bare));
            let hint = match bare {
                Some(bare) => format!("; {bare} belongs above the first [table]"),
                None => suggestion(&name.to_lowercase(), defaults.keys()),
            };
            bail!("unknown setting {}{hint}", quoted(name));
        }
    }
    Ok(())
}

/// The settings in the environment. An empty variable counts as unset.
fn variables(defaults: &BTreeMap<String, Value>) -> Result<Vec<(String, String)>> {
    let known: BTreeMap<String, &String> = defaults
        .keys()
        .map(|name| (variable_of(name), name))
        .collect();
    let mut settings = Vec::new();
    for (variable, value) in env::vars_os() {
        let variable = variable.to_string_lossy();
        if !variable.starts_with("KEMD_") || variable == CONFIG_VARIABLE || value.is_empty() {
            continue;
        }
        match known.get(&*variable) {
            Some(&name) => {
                let value = value
                    .into_string()
                    .map_err(|_| anyhow!("{variable} is not valid UTF-8"))?;
                settings.push((name.clone(), value));
            }
            None if is_service_link(&variable, &value.to_string_lossy()) => {}
            None => bail!(
                "unknown variable {}{}",
                quoted(&variable),
                suggestion(&variable, known.keys())
            ),
        }
    }
    Ok(settings)
}

/// Kubernetes sets KEMD_PORT, KEMD_PORT_8443_TCP_ADDR, KEMD_SERVICE_HOST and more for each Service
/// whose name starts with kemd.
fn is_service_link(variable: &str, value: &str) -> bool {
    variable.contains("_SERVICE_")
        || [("_TCP", "tcp://"), ("_UDP", "udp://"), ("_SCTP", "sctp://")]
            .iter()
            .any(|(protocol, scheme)| variable.contains(protocol) || value.starts_with(scheme))
}

fn variable_of(name: &str) -> String {
    format!("KEMD_{}", name.replace('.', "_").to_uppercase())
}

const CONFIG_VARIABLE: &str = "KEMD_CONFIG";
