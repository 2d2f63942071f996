//! What an identity and a short recipient both hold: the name of a key, and perhaps a version.

use kemd_proto::client::KeyName;

pub(crate) struct Address {
    pub(crate) name: KeyName,
    pub(crate) version: Option<u32>,
}

impl Address {
    /// The format's version, the key's version in four big-endian bytes or zero, and the name.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let version = self.version.unwrap_or_default().to_be_bytes();
        [&[FORMAT][..], &version, self.name.as_str().as_bytes()].concat()
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, String> {
        match *bytes {
            [FORMAT, a, b, c, d, ref name @ ..] => Ok(Self {
                name: (String::from_utf8_lossy(name).parse())
                    .map_err(|error| format!("{error}"))?,
                version: Some(u32::from_be_bytes([a, b, c, d])).filter(|&version| version > 0),
            }),
            [format, ..] if format > FORMAT => {
                Err(format!("it has format {format}; upgrade age-plugin-kemd"))
            }
            _ => Err("it names no key; make one with `age-plugin-kemd --identity NAME`".into()),
        }
    }
}

const FORMAT: u8 = 1;
