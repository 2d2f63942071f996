//! Keeps the reference tables in `docs/` true to the code.

use kemd_proto::ROUTES;

use crate::api::Operation;
use crate::install::settings;
use crate::model::error::Reason;

fn assert_has(page: &str, rows: impl IntoIterator<Item = String>) {
    let text = std::fs::read_to_string(format!("../docs/{page}")).unwrap();
    let missing: Vec<_> = rows.into_iter().filter(|row| !text.contains(row)).collect();
    assert!(missing.is_empty(), "{page} lacks {missing:#?}");
}

#[test]
fn every_setting_is_listed_with_its_default() {
    let row = |(name, default)| match default {
        serde_json::Value::Null | serde_json::Value::Array(_) => format!("| `{name}` | |"),
        serde_json::Value::String(text) => format!("| `{name}` | `{text}` |"),
        other => format!("| `{name}` | `{other}` |"),
    };
    assert_has(
        "configuration.md",
        settings::defaults().into_iter().map(row),
    );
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
    assert_has("api.md", ROUTES.iter().map(row));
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
    assert_has("api.md", Reason::ALL.iter().map(row));
}
