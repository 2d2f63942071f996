//! What the policy gives one caller.

use std::num::NonZero;

use kemd_formats::KeyName;

use super::right::Right;
use super::rule::Applied;
use crate::model::holdings::Holdings;
use crate::model::key_pattern::KeyPattern;

pub(crate) struct Permissions {
    pub(crate) grants: Vec<Applied>,
    pub(crate) denials: Vec<Applied>,
    pub(crate) work_per_second: Option<NonZero<u32>>,
    pub(crate) quota: Holdings,
}

impl Permissions {
    pub(crate) fn allows(&self, right: Right, key: &KeyName) -> bool {
        self.deciding_rule(right, Some(key))
            .is_some_and(|(is_allowed, _)| is_allowed)
    }

    /// Whether the caller has the right at all.
    pub(crate) fn has(&self, right: Right) -> bool {
        self.deciding_rule(right, None)
            .is_some_and(|(is_allowed, _)| is_allowed)
    }

    /// Whether the right is allowed, on `key` or else at all, and by the rule on which line.
    pub(crate) fn deciding_rule(
        &self,
        right: Right,
        key: Option<&KeyName>,
    ) -> Option<(bool, usize)> {
        // A right on the whole service needs every key, so a denial on any takes it away.
        let decides = |pattern: &KeyPattern, is_denial: bool| match key {
            _ if right.is_global() => is_denial || pattern.is_everything(),
            Some(key) => pattern.matches(key.as_str()),
            None => !is_denial || pattern.is_everything(),
        };
        let first = |rules: &[Applied], is_denial| {
            let mut rules = rules.iter().filter(|rule| right.is_among(&rule.rights));
            let rule = rules.find(|rule| rule.keys.iter().any(|it| decides(it, is_denial)))?;
            Some((!is_denial, rule.line))
        };
        first(&self.denials, true).or_else(|| first(&self.grants, false))
    }

    /// The names under `prefix` on which the caller has the right, as sorted ranges that do not
    /// overlap. Each is from its first name, and before its second.
    pub(crate) fn ranges(&self, right: Right, prefix: &str) -> Vec<[String; 2]> {
        // At each bound, how the number of grants and of denials changes.
        let mut bounds = vec![
            (String::new(), 0, 1),
            (prefix.into(), 0, -1),
            (format!("{prefix}~"), 0, 1),
        ];
        for (rules, grant, denial) in [(&self.grants, 1, 0), (&self.denials, 0, 1)] {
            let rules = rules.iter().filter(|rule| right.is_among(&rule.rights));
            for [from, to] in rules.flat_map(|rule| &rule.keys).map(KeyPattern::range) {
                bounds.extend([(from, grant, denial), (to, -grant, -denial)]);
            }
        }
        bounds.sort_unstable();
        let (mut ranges, mut grants, mut denials) = (Vec::new(), 0, 0);
        for [(from, grant, denial), (to, ..)] in bounds.array_windows() {
            (grants, denials) = (grants + grant, denials + denial);
            if from < to && grants > 0 && denials == 0 {
                ranges.push([from.clone(), to.clone()]);
            }
        }
        ranges
    }
}
