//! Keys, versions and events as tables.

use kemd_proto::v1;
use serde::Serialize;

use crate::table::{Table, duration, or_dash, time};

/// A reply that can be shown by itself.
pub(super) trait Describe: Serialize {
    fn describe(&self) -> Table;
}

impl Describe for v1::Key {
    fn describe(&self) -> Table {
        let mut table = Table::fields(&[
            ("Name", &self.name),
            ("Algorithm", &self.algorithm),
            ("Primary version", &self.primary_version),
            ("Latest version", &self.latest_version),
            ("Purpose", &self.purpose),
            ("Placement", &self.placement),
            ("Owner", &self.owner),
            ("Created", &time(self.create_time)),
        ]);
        if self.rotation_period.is_some() {
            table.field("Rotates every", duration(self.rotation_period));
            table.field("Next rotation", time(self.next_rotation_time));
        }
        if self.use_budget != 0 {
            table.field("Use budget", self.use_budget);
        }
        for (name, value) in [
            ("State", key_state(self)),
            ("Labels", self.labels.join(", ")),
            ("Description", self.description.clone()),
        ] {
            if !value.is_empty() {
                table.field(name, value);
            }
        }
        table
    }
}

impl Describe for v1::KeyVersion {
    fn describe(&self) -> Table {
        Table::fields(&[
            ("Name", &self.name),
            ("Version", &self.version),
            ("Algorithm", &self.algorithm),
            ("State", &state(self)),
            ("Fingerprint", &self.fingerprint),
            ("Created", &time(self.create_time)),
            ("Uses", &self.use_count),
            ("Last use", &time(self.last_use_time)),
            ("Destruction", &time(self.destroy_time)),
        ])
    }
}

pub(super) fn keys(keys: &[v1::Key]) -> Table {
    let mut table = Table::new(&[
        "name",
        "algorithm",
        "primary",
        "latest",
        "purpose",
        "placement",
        "next rotation",
        "notes",
    ]);
    for key in keys {
        let notes = format!("{} {}", key_state(key), key.labels.join(","));
        table.row(&[
            &key.name,
            &key.algorithm,
            &key.primary_version,
            &key.latest_version,
            &key.purpose,
            &key.placement,
            &time(key.next_rotation_time),
            &notes.trim(),
        ]);
    }
    table
}

pub(super) fn versions(versions: &[v1::KeyVersion]) -> Table {
    let mut table = Table::new(&[
        "version",
        "algorithm",
        "state",
        "created",
        "uses",
        "last use",
        "destruction",
    ]);
    for version in versions {
        table.row(&[
            &version.version,
            &version.algorithm,
            &state(version),
            &time(version.create_time),
            &version.use_count,
            &time(version.last_use_time),
            &time(version.destroy_time),
        ]);
    }
    table
}

pub(super) fn events(events: &[v1::KeyEvent]) -> Table {
    let mut table = Table::new(&["time", "actor", "action", "version", "detail"]);
    for event in events {
        let version = or_dash((event.version != 0).then_some(event.version));
        table.row(&[
            &time(event.time),
            &event.actor,
            &event.action,
            &version,
            &event.detail,
        ]);
    }
    table
}

fn key_state(key: &v1::Key) -> String {
    let states = [
        key.disabled.then_some("off"),
        key.archived.then_some("archived"),
    ];
    Vec::from_iter(states.into_iter().flatten()).join(",")
}

fn state(version: &v1::KeyVersion) -> String {
    let primary = if version.primary { ", primary" } else { "" };
    let imported = if version.imported { ", imported" } else { "" };
    format!("{}{primary}{imported}", version.state)
}
