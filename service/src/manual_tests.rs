//! Keeps the reference tables in `docs/` true to the code.

use kemd_proto::ROUTES;

use crate::api::Operation;
use crate::install::settings;
use crate::model::error::Reason;

/// The page must have every row, and no other of three columns or more whose first cell `names_one`.
fn assert_lists(page: &str, rows: impl IntoIterator<Item = String>, names_one: fn(&str) -> bool) {
    let text = std::fs::read_to_string(format!("../docs/{page}")).unwrap();
    let rows = Vec::from_iter(rows);
    let missing = Vec::from_iter(rows.iter().filter(|&row| !text.contains(row)));
    assert!(missing.is_empty(), "{page} lacks {missing:#?}");

    let is_stale = |line: &&str| {
        let cell = line.strip_prefix("| `").and_then(|it| it.split_once("` |"));
        cell.is_some_and(|(name, _)| names_one(name))
            && !rows.iter().any(|row| line.starts_with(row))
    };
    let wide = text.lines().filter(|line| line.matches(" |").count() >= 3);
    let stale = Vec::from_iter(wide.filter(is_stale));
    assert!(stale.is_empty(), "{page} still has {stale:#?}");
}

#[test]
fn every_setting_is_listed_with_its_default() {
    let row = |(name, default)| match default {
        serde_json::Value::Null | serde_json::Value::Array(_) => format!("| `{name}` | |"),
        serde_json::Value::String(text) => format!("| `{name}` | `{text}` |"),
        other => format!("| `{name}` | `{other}` |"),
    };
    let rows = settings::defaults().into_iter().map(row);
    assert_lists("configuration.md", rows, |_| true);
}

#[test]
fn every_route_is_listed_with_its_right() {
    let row = |route: &kemd_proto::Route| {
        let right = Operation::from_rpc(route.rpc)
            .unwrap()
            .right()
            .map_or("none".into(), |right| format!("`{right}`"));
        format!(
            "| `{} {}` | `{}` | {right} |",
            route.method, route.path, route.rpc
        )
    };
    assert_lists("api.md", ROUTES.iter().map(row), |name| name.contains(" /"));
}

#[test]
fn every_reason_is_listed_with_its_statuses() {
    let row = |reason: &Reason| {
        let retry = if reason.is_retryable() { "yes" } else { "no" };
        format!(
            "| `{}` | {} | {:?} | {retry} |",
            reason.name(),
            reason.http_status().as_u16(),
            reason.grpc_code()
        )
    };
    assert_lists("api.md", Reason::ALL.iter().map(row), |name| {
        name.bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    });
}
