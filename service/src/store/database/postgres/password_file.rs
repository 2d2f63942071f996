//! libpq's password file, whose lines are `host:port:database:user:password`.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use zeroize::Zeroizing;

use crate::install::files;

/// The password on the first line whose other fields are each `*` or as `wanted`.
pub(super) fn look_up(path: &Path, wanted: [&str; 4]) -> Option<Zeroizing<String>> {
    if path.metadata().ok()?.permissions().mode() & 0o077 != 0 {
        tracing::warn!("ignoring the password file of the store, since its mode is not 0600");
        return None;
    }
    files::read_text(path).ok()?.lines().find_map(|line| {
        let mut fields = fields(line).into_iter();
        let mut matches =
            |wanted: &str| fields.next().is_some_and(|it| *it == "*" || *it == wanted);
        wanted
            .into_iter()
            .all(&mut matches)
            .then(|| fields.next())?
    })
}

/// A backslash makes the next character plain.
fn fields(line: &str) -> Vec<Zeroizing<String>> {
    let (mut fields, mut field) = (Vec::new(), Zeroizing::<String>::default());
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}
