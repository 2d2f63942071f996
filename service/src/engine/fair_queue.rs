//! Deficit round robin: flows take turns, and each gets the same amount of work, not of jobs.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

pub(super) struct FairQueue<K, T> {
    /// The work that a flow earns with each turn.
    quantum: u64,
    /// The flows that have jobs, next first.
    turns: VecDeque<K>,
    flows: HashMap<K, Flow<T>>,
}

struct Flow<T> {
    credit: u64,
    jobs: VecDeque<(u64, T)>,
}

impl<K: Clone + Eq + Hash, T> FairQueue<K, T> {
    pub(super) fn new(quantum: u64) -> Self {
        Self {
            quantum,
            turns: VecDeque::new(),
            flows: HashMap::new(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    /// The job that has waited longest in a flow.
    pub(super) fn oldest(&self, key: &K) -> Option<&T> {
        self.flows.get(key)?.jobs.front().map(|(_, job)| job)
    }

    pub(super) fn push(&mut self, key: &K, work: u64, job: T) {
        let flow = self.flows.entry(key.clone()).or_insert_with(|| {
            self.turns.push_back(key.clone());
            Flow {
                credit: self.quantum,
                jobs: VecDeque::new(),
            }
        });
        flow.jobs.push_back((work, job));
    }

    /// The only job in the whole queue, if it is of this flow and `wanted` takes it.
    pub(super) fn pop_lone(
        &mut self,
        key: &K,
        wanted: impl FnOnce(u64, &T) -> bool,
    ) -> Option<(u64, T)> {
        let jobs = &self.flows.get(key)?.jobs;
        let (work, job) = jobs.front()?;
        let is_lone = self.turns.len() == 1 && jobs.len() == 1;
        (is_lone && wanted(*work, job)).then(|| self.pop())?
    }

    pub(super) fn pop(&mut self) -> Option<(u64, T)> {
        loop {
            let key = self.turns.front()?;
            let flow = self.flows.get_mut(key)?;
            let Some((work, job)) = flow.jobs.pop_front_if(|(work, _)| *work <= flow.credit) else {
                flow.credit += self.quantum;
                self.turns.rotate_left(1);
                continue;
            };
            flow.credit -= work;
            if flow.jobs.is_empty() {
                self.flows.remove(key);
                self.turns.pop_front();
            }
            return Some((work, job));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flows_share_work_however_costly_their_jobs_are() {
        let mut queue = FairQueue::new(100);
        (0..50).for_each(|_| queue.push(&"costly", 250, "costly"));
        (0..5000).for_each(|_| queue.push(&"cheap", 1, "cheap"));

        let mut done: HashMap<_, u64> = HashMap::new();
        for _ in 0..5000 {
            let (work, flow) = queue.pop().unwrap();
            *done.entry(flow).or_default() += work;
        }
        assert!(done["costly"].abs_diff(done["cheap"]) <= 350, "{done:?}");
        assert_eq!(std::iter::from_fn(|| queue.pop()).count(), 50);
        assert!(queue.is_empty());
    }
}
