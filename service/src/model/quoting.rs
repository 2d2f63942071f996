//! How a message repeats what someone typed, and guesses what they meant.

/// Someone's text, cut short and escaped, to go in a message.
pub(crate) fn quoted(text: &str) -> String {
    let end = text.floor_char_boundary(MAX_QUOTE_LEN);
    format!(
        "{:?}{}",
        &text[..end],
        if end < text.len() { "..." } else { "" }
    )
}

/// "; did you mean ...?" if one of `known` is close to `text`, and otherwise nothing.
pub(crate) fn suggestion<S: AsRef<str>>(text: &str, known: impl IntoIterator<Item = S>) -> String {
    let text = &text[..text.floor_char_boundary(MAX_QUOTE_LEN)];
    let likeness = |name: &S| strsim::normalized_damerau_levenshtein(text, name.as_ref());
    let closest = known
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let closest = closest.filter(|name| likeness(name) >= 0.5);
    closest.map_or_else(String::new, |name| {
        format!("; did you mean {}?", name.as_ref())
    })
}

const MAX_QUOTE_LEN: usize = 80;
