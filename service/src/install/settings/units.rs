//! Values as people write them: `"30s"`, `"1h 30m"`, `"256MiB"`, `"ca.pem=*.example.org"`.

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use crate::model::quoting::quoted;
use crate::model::time::parse_duration;

/// At most ten years, so that adding one to the clock cannot overflow.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "Written", into = "String")]
pub(crate) struct Period(pub(crate) Duration);

impl Period {
    pub(super) const fn seconds(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }

    pub(super) const fn millis(millis: u64) -> Self {
        Self(Duration::from_millis(millis))
    }
}

impl TryFrom<Written> for Period {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let text = written.into_text();
        match parse_duration(&text) {
            Some(duration) if duration <= Duration::from_hours(10 * 366 * 24) => Ok(Self(duration)),
            Some(_) => Err(format!("{} is longer than ten years", quoted(&text))),
            None => Err(format!(
                "{} is not a duration with a unit, such as \"30s\" or \"5m\"",
                quoted(&text)
            )),
        }
    }
}

impl From<Period> for String {
    fn from(period: Period) -> Self {
        humantime::format_duration(period.0).to_string()
    }
}

/// A number of bytes.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "Written", into = "String")]
pub(crate) struct Size(pub(crate) u64);

impl Size {
    pub(super) const fn mebibytes(count: u64) -> Self {
        Self(count << 20)
    }
}

impl TryFrom<Written> for Size {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let text = written.into_text();
        let size = text.parse::<ByteSize>().map(|size| Self(size.0));
        size.map_err(|_| format!("{} is not a size such as \"64MiB\"", quoted(&text)))
    }
}

impl From<Size> for String {
    fn from(size: Size) -> Self {
        ByteSize(size.0)
            .display()
            .iec()
            .to_string()
            .replace(".0 ", "")
    }
}

/// A file of client CAs, and names that they may vouch for.
#[derive(Clone, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub(crate) struct ConfinedCa {
    pub(crate) file: PathBuf,
    pub(crate) names: String,
}

impl TryFrom<String> for ConfinedCa {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (file, names) = text.rsplit_once('=').unwrap_or_default();
        let (file, names) = (file.trim(), names.trim());
        if file.is_empty() || names.is_empty() {
            return Err(format!(
                "{} is not FILE=NAMES, such as \"partner.pem=spiffe://partner.example\"",
                quoted(&text)
            ));
        }
        Ok(Self {
            file: file.into(),
            names: names.into(),
        })
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a quantity with its unit, in quotes")]
enum Written {
    Number(u64),
    Text(String),
}

impl Written {
    fn into_text(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.trim().into(),
        }
    }
}

/// A web page's origin, in the form that browsers send.
#[derive(Clone, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub(crate) struct Origin(pub(crate) String);

impl TryFrom<String> for Origin {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
        let uri = origin.parse::<http::Uri>().unwrap_or_default();
        let usual_port = match (uri.scheme_str(), uri.authority()) {
            (_, Some(host))
                if !origin.ends_with(&format!("//{host}")) || origin.contains(['*', '@']) =>
            {
                None
            }
            (Some("https"), Some(_)) => Some(":443"),
            (Some("http"), Some(_)) => Some(":80"),
            _ => None,
        };
        let port = usual_port.ok_or_else(|| {
            format!(
                "{} is not an origin, such as https://shop.example.org",
                quoted(&text)
            )
        })?;
        Ok(Self(origin.strip_suffix(port).unwrap_or(&origin).into()))
    }
}
