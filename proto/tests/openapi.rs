//! The OpenAPI document agrees with the routes and with the JSON that the messages really have.

use std::collections::HashSet;

use kemd_proto::{ROUTES, openapi, v1};
use serde_json::{Value, json};

#[test]
fn every_route_is_described_once() {
    let document: Value = serde_json::from_str(openapi()).unwrap();
    let mut ids = HashSet::new();
    for route in ROUTES {
        let operation = &document["paths"][route.path][route.method.to_lowercase()];
        assert!(ids.insert(operation["operationId"].as_str().unwrap()));
        let parameters = operation["parameters"].as_array().unwrap().iter();
        let in_path = parameters.filter(|parameter| parameter["in"] == "path");
        assert_eq!(in_path.count(), route.path.matches('{').count());
    }
}

#[test]
fn every_reference_resolves_and_every_description_has_text() {
    let document: Value = serde_json::from_str(openapi()).unwrap();
    for rest in openapi().split(r##""$ref":"#"##).skip(1) {
        let (pointer, _) = rest.split_once('"').unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
    assert!(openapi().contains("$ref") && !openapi().contains(r#""description":"""#));
}

#[test]
fn a_schema_matches_its_messages_json() {
    let document: Value = serde_json::from_str(openapi()).unwrap();
    let properties = &document["components"]["schemas"]["KeyVersion"]["properties"];
    let message = json!(v1::KeyVersion {
        create_time: Some(Default::default()),
        ..Default::default()
    });
    for (name, value) in message.as_object().unwrap() {
        let kind = match value {
            Value::Bool(_) => "boolean",
            Value::Number(_) => "integer",
            _ => "string",
        };
        assert_eq!(properties[name]["type"], kind, "{name}");
    }
}
