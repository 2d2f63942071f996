//! The parameters of a statement, and the rows of its result.

use super::failure::{Kind, Outcome};

pub(crate) enum Value {
    Null,
    Integer(i64),
    Text(String),
    Blob(Vec<u8>),
}

/// The values of `$1`, `$2` and so on.
macro_rules! values {
    ($($value:expr),* $(,)?) => { vec![$($crate::store::database::Value::from($value)),*] };
}
pub(crate) use values;

/// `($1, $2), ($3, $4)`, for `count` values in rows of `width`.
pub(crate) fn placeholders(count: usize, width: usize) -> String {
    let names: Vec<_> = (1..=count).map(|index| format!("${index}")).collect();
    let rows: Vec<_> = names.chunks(width).map(|row| row.join(", ")).collect();
    format!("({})", rows.join("), ("))
}

/// A row of a result, whose columns are taken from left to right.
pub(crate) struct Row(std::vec::IntoIter<Value>);

impl Row {
    pub(super) fn new(columns: Vec<Value>) -> Self {
        Self(columns.into_iter())
    }

    /// Whether the next column is NULL, as when an outer join found nothing.
    pub(crate) fn is_at_null(&self) -> bool {
        matches!(self.0.as_slice(), [Value::Null, ..])
    }

    pub(crate) fn integer(&mut self) -> Outcome<i64> {
        match self.0.next() {
            Some(Value::Integer(integer)) => Ok(integer),
            _ => Err(Kind::Other.because("a column holds no integer")),
        }
    }

    pub(crate) fn text(&mut self) -> Outcome<String> {
        match self.0.next() {
            Some(Value::Text(text)) => Ok(text),
            _ => Err(Kind::Other.because("a column holds no text")),
        }
    }

    pub(crate) fn blob(&mut self) -> Outcome<Vec<u8>> {
        match self.0.next() {
            Some(Value::Blob(blob)) => Ok(blob),
            _ => Err(Kind::Other.because("a column holds no bytes")),
        }
    }
}

impl Value {
    /// Roughly what it takes to send.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Null | Self::Integer(_) => 8,
            Self::Text(text) => text.len(),
            Self::Blob(blob) => blob.len(),
        }
    }
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<u32> for Value {
    fn from(integer: u32) -> Self {
        Self::Integer(integer.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<&Vec<u8>> for Value {
    fn from(blob: &Vec<u8>) -> Self {
        Self::Blob(blob.clone())
    }
}
