//! SPIFFE ids, as the SPIFFE-ID standard spells them.

pub(crate) const SCHEME: &str = "spiffe://";

/// The trust domain of a workload's id, or what is wrong with the id.
pub(crate) fn trust_domain(id: &str) -> Result<&str, &'static str> {
    let rest = id
        .strip_prefix(SCHEME)
        .ok_or("it does not start with spiffe://")?;
    let (domain, path) = rest.split_once('/').ok_or("it has no path")?;
    let is_plain = |part: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || ".-_".contains(c);
        !part.is_empty() && part.chars().all(is_allowed)
    };
    if !is_plain(domain) || domain.contains(|c: char| c.is_ascii_uppercase()) {
        return Err("its trust domain must be of a-z 0-9 . - _");
    }
    if !(path.split('/')).all(|segment| is_plain(segment) && !matches!(segment, "." | "..")) {
        return Err("each segment of its path must be of A-Z a-z 0-9 . - _, and not . or ..");
    }
    Ok(domain)
}
