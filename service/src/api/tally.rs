//! How a call's items fared, in few enough lines that a batch cannot multiply into its audit.

use std::collections::HashMap;

use crate::telemetry::{Outcome, Subject, Tally};

/// One item of a call.
pub(super) struct Fared<'a> {
    pub(super) subject: &'a Subject,
    pub(super) outcome: Outcome,
    /// The length of its ciphertext.
    pub(super) len: usize,
}

/// Items that had the same subject and fared alike share a line. Past the first few lines, a
/// refused item that is smaller than a line loses its version, and any key but the first.
pub(super) fn count<'a>(items: impl IntoIterator<Item = Fared<'a>>, tallies: &mut Vec<Tally>) {
    // Most calls have one line, and never need the map.
    let mut lines = HashMap::new();
    for Fared {
        subject,
        outcome,
        len,
    } in items
    {
        let is_its_line =
            |tally: &&mut Tally| tally.outcome == outcome && tally.subject == *subject;
        if let Some(tally) = tallies.last_mut().filter(is_its_line) {
            tally.items += 1;
            continue;
        }
        let known = tallies.iter().enumerate().skip(lines.len());
        lines.extend(known.map(|(line, tally)| ((tally.subject.clone(), tally.outcome), line)));

        let mut id = (subject.clone(), outcome);
        let is_cheap = outcome.is_err() && len < LINE_LEN;
        if is_cheap && tallies.len() >= FREE_LINES && !lines.contains_key(&id) {
            id.0.version = None;
            id.0.key
                .take_if(|key| Some(&*key) != tallies[0].subject.key.as_ref());
        }
        match lines.get(&id) {
            Some(&line) => tallies[line].items += 1,
            None => tallies.push(Tally {
                subject: id.0,
                outcome,
                items: 1,
            }),
        }
    }
}

const FREE_LINES: usize = 4;
/// Above a usual audit line, and below every algorithm's ciphertexts.
const LINE_LEN: usize = 512;
