//! A URL's parameters, as libpq reads them. No message here repeats a value: any may be a secret,
//! or a piece of one that lacked its percent-encoding.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use percent_encoding::percent_decode_str;

use crate::model::quoting::quoted;

/// Each is taken out by the code that acts on it, so what remains is unknown.
pub(super) struct Parameters(BTreeMap<String, String>);

impl Parameters {
    /// Reads what follows `postgres://`. The `PG*` variables fill in what it leaves out.
    pub(super) fn parse(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let mut parameters = Self(BTreeMap::new());
        for (name, key) in VARIABLES {
            if let Some(value) = variable(key).filter(|value| !value.is_empty()) {
                parameters.0.insert(name.to_string(), value);
            }
        }
        let (credentials, rest) = split_credentials(url);
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = hosts.split(',').map(split_port).unzip();
        for (name, value) in [
            ("user", user),
            ("password", password),
            ("host", &hosts.join(",")),
            ("port", &ports.join(",")),
            ("dbname", database),
        ] {
            parameters.set(name, value)?;
        }
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            parameters.add(&decoded("a parameter's name", name)?, value)?;
        }
        Ok(parameters)
    }

    pub(super) fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    pub(super) fn list(&mut self, name: &str) -> Vec<String> {
        let items = |list: String| list.split(',').map(|item| item.trim().into()).collect();
        self.take(name).map_or_else(Vec::new, items)
    }

    pub(super) fn number<T: FromStr>(&mut self, name: &str) -> Result<Option<T>> {
        let parse = |text: String| text.trim().parse().ok();
        self.take(name)
            .map(|text| parse(text).with_context(|| format!("{name} must be a whole number")))
            .transpose()
    }

    pub(super) fn choice<T: Copy>(
        &mut self,
        name: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>> {
        let Some(value) = self.take(name) else {
            return Ok(None);
        };
        match choices
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(value.trim()))
        {
            Some((_, choice)) => Ok(Some(*choice)),
            None => {
                let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
                bail!("for kemd, {name} must be one of: {}", words.join(", "))
            }
        }
    }

    /// The names that remain. Hosting services add some for other clients, so they are refused only
    /// if they seem to ask for protection.
    pub(super) fn take_unknown(&mut self) -> Result<Vec<String>> {
        let is_protection = |name: &&String| {
            let is_close = |known: &&str| strsim::damerau_levenshtein(name, known) <= 2;
            ["ssl", "tls", "require"]
                .iter()
                .any(|word| name.contains(word))
                || ["sslmode", "sslrootcert", "channel_binding"]
                    .iter()
                    .any(is_close)
        };
        if let Some(name) = self.0.keys().find(is_protection) {
            bail!(
                "kemd does not know the parameter {}, so it cannot give the protection that it asks for",
                quoted(name)
            );
        }
        Ok(std::mem::take(&mut self.0).into_keys().collect())
    }

    /// Sets a parameter of the query, which other clients spell in other ways.
    fn add(&mut self, name: &str, value: &str) -> Result<()> {
        let name = name.trim().to_ascii_lowercase();
        let setting = name
            .strip_prefix("options[")
            .and_then(|it| it.strip_suffix(']'));
        let option = match (name.as_str(), setting) {
            // Form encoders write a space as '+', and no option starts with one.
            ("options", _) => decoded("options", &value.replace('+', " "))?,
            (_, Some(setting)) => {
                let value = decoded("options", &value.replace('+', " "))?;
                format!(
                    "-c {setting}={}",
                    value.replace('\\', "\\\\").replace(' ', "\\ ")
                )
            }
            ("ssl-mode", _) => return self.set("sslmode", value),
            ("ssl-root-cert" | "ssl-ca", _) => return self.set("sslrootcert", value),
            ("ssl-cert", _) => return self.set("sslcert", value),
            ("ssl-key", _) => return self.set("sslkey", value),
            _ => return self.set(&name, value),
        };
        let options = self.0.entry("options".into()).or_default();
        *options = format!("{options} {option}").trim_start().into();
        Ok(())
    }

    fn set(&mut self, name: &str, encoded: &str) -> Result<()> {
        if !encoded.is_empty() {
            self.0.insert(name.into(), decoded(name, encoded)?);
        }
        Ok(())
    }
}

/// A password may hold a bare `@`, `#` or `?`, and so may the query.
fn split_credentials(url: &str) -> (&str, &str) {
    let before_path = url.split('/').next().unwrap_or_default();
    let query = before_path.find('?').unwrap_or(before_path.len());
    let end = before_path[query..]
        .find('=')
        .map_or(before_path.len(), |at| query + at);
    match before_path[..end].rfind('@') {
        Some(at) => (&url[..at], &url[at + 1..]),
        None => ("", url),
    }
}

fn split_port(address: &str) -> (&str, &str) {
    match address
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
    {
        Some((host, port)) => (host, port.strip_prefix(':').unwrap_or(port)),
        None => address.split_once(':').unwrap_or((address, "")),
    }
}

fn decoded(name: &str, encoded: &str) -> Result<String> {
    let text = percent_decode_str(encoded).decode_utf8();
    let text = text.map_err(|_| anyhow!("{name} is not UTF-8; write a percent sign as %25"))?;
    ensure!(!text.contains('\0'), "{name} holds %00");
    Ok(text.into())
}

const VARIABLES: &[(&str, &str)] = &[
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("gssencmode", "PGGSSENCMODE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("requiressl", "PGREQUIRESSL"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslsni", "PGSSLSNI"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("user", "PGUSER"),
];
