//! Use counts, gathered in memory so that no decapsulation waits for the store.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use kemd_formats::KeyName;
use parking_lot::Mutex;

use super::repository::Repository;
use crate::model::record::KeyRecord;
use crate::model::time::Time;
use crate::store::Usage;

pub(crate) struct UsageMeter {
    repository: Arc<Repository>,
    counts: Mutex<HashMap<(KeyName, u32), Uses>>,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    usage: Usage,
    /// 0 for none.
    budget: u64,
}

impl UsageMeter {
    pub(super) fn new(repository: Arc<Repository>) -> Self {
        Self {
            repository,
            counts: Mutex::default(),
        }
    }

    pub(crate) fn count(&self, key: &KeyRecord, version: u32, count: u64) {
        let budget = if version == key.primary_version {
            key.use_budget
        } else {
            0
        };
        self.add(
            (key.name.clone(), version),
            Uses {
                usage: Usage {
                    count,
                    last: Some(Time::now()),
                },
                budget,
            },
        );
    }

    /// Moves the counts to the store, and returns the primary versions that have spent their budget.
    /// What cannot be written is kept for the next time.
    pub(crate) async fn flush(&self) -> Vec<(KeyName, u32)> {
        let mut counts: Vec<_> = mem::take(&mut *self.counts.lock()).into_iter().collect();
        // Every replica locks rows in the same order, so none can deadlock with another.
        counts.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        let mut spent = Vec::new();
        for (index, chunk) in counts.chunks(ROWS_PER_COMMIT).enumerate() {
            let rows: Vec<_> = chunk
                .iter()
                .map(|((name, version), uses)| (name.as_str(), *version, uses.usage))
                .collect();
            let Ok(totals) = self.repository.add_usage(&rows).await else {
                counts[index * ROWS_PER_COMMIT..]
                    .iter()
                    .for_each(|(id, uses)| self.add(id.clone(), *uses));
                break;
            };
            let over = chunk
                .iter()
                .zip(totals)
                .filter(|((_, uses), total)| (1..=*total).contains(&uses.budget));
            spent.extend(over.map(|((id, _), _)| id.clone()));
        }
        spent
    }

    fn add(&self, id: (KeyName, u32), uses: Uses) {
        let mut counts = self.counts.lock();
        let total = counts.entry(id).or_default();
        total.usage.count += uses.usage.count;
        total.usage.last = total.usage.last.max(uses.usage.last);
        total.budget = uses.budget;
    }
}

const ROWS_PER_COMMIT: usize = 500;
