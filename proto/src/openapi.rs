//! The OpenAPI document, made from the descriptor, its comments and the routes.

use std::collections::HashMap;
use std::sync::LazyLock;

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet};
use serde_json::{Map, Value, json};

use crate::DESCRIPTOR;
use crate::routes::{ROUTES, Route};

/// The OpenAPI 3.1 description of the JSON API, as JSON.
pub fn openapi() -> &'static str {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| {
        let set = FileDescriptorSet::decode(DESCRIPTOR).expect("the build wrote this descriptor");
        let file = set.file.last().expect("kem.v1 follows its imports");
        Api::new(file).document().to_string()
    });
    &DOCUMENT
}

struct Api<'a> {
    file: &'a FileDescriptorProto,
    /// By the path of field numbers and indexes that leads to a declaration.
    comments: HashMap<&'a [i32], &'a str>,
}

impl<'a> Api<'a> {
    fn new(file: &'a FileDescriptorProto) -> Self {
        let locations = file.source_code_info.iter().flat_map(|info| &info.location);
        let comments = locations.map(|place| (&place.path[..], place.leading_comments()));
        Self {
            file,
            comments: comments.collect(),
        }
    }

    fn document(&self) -> Value {
        let mut paths = json!({});
        for route in ROUTES {
            paths[route.path][route.method.to_ascii_lowercase()] = self.operation(route);
        }
        let schemas: Map<_, _> = (self.file.message_type.iter())
            .filter(|message| !message.name().starts_with("Stream"))
            .filter(|message| !is_request(message) && message.name() != BACKUP_CHUNK)
            .map(|message| (message.name().to_owned(), self.object(message, |_| true)))
            .collect();
        let error = json!({"type": "object", "properties": {"error": reference("Error")}});
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "kemd",
                "version": env!("CARGO_PKG_VERSION"),
                "description": self.comment(&[SERVICE, 0]),
            },
            "paths": paths,
            "security": [{"certificate": []}, {"token": []}],
            "components": {
                "schemas": schemas,
                "responses": {"Error": {"description": "The call failed.", "content": as_json(error)}},
                "securitySchemes": {
                    "certificate": {"type": "mutualTLS"},
                    "token": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"},
                },
            },
        })
    }

    fn operation(&self, route: &Route) -> Value {
        let mut methods = (0..).zip(&self.file.service[0].method);
        let (index, method) = (methods.find(|(_, method)| method.name() == route.rpc))
            .expect("each route was written on a method");
        let (_, request) = self.message(method.input_type());
        let in_path =
            |field: &FieldDescriptorProto| route.path.contains(&format!("{{{}}}", field.name()));

        let parameters: Vec<_> = (self.fields(request))
            .filter(|(field, _)| in_path(field) || route.method == "GET")
            .map(|(field, description)| {
                json!({
                    "name": field.json_name(),
                    "in": if in_path(field) { "path" } else { "query" },
                    "required": in_path(field),
                    "description": description,
                    "schema": schema(field),
                })
            })
            .collect();
        let reply = if method.server_streaming() {
            json!({"application/octet-stream": {}})
        } else {
            as_json(reference(method.output_type()))
        };
        // Open has two routes, and an operation's id must be unique.
        let is_second_route = ROUTES.iter().find(|first| first.rpc == route.rpc) != Some(route);
        let mut operation = json!({
            "operationId": format!("{}{}", route.rpc, if is_second_route { "Envelope" } else { "" }),
            "description": self.comment(&[SERVICE, 0, METHOD, index]),
            "x-idempotency": route.idempotency.as_str_name(),
            "parameters": parameters,
            "responses": {
                "200": {"description": "The call succeeded.", "content": reply},
                "default": {"$ref": "#/components/responses/Error"},
            },
        });
        if route.method == "POST" {
            let body = self.object(request, |field| !in_path(field));
            operation["requestBody"] = json!({"content": as_json(body)});
        }
        operation
    }

    fn object(
        &self,
        message: &'a DescriptorProto,
        keep: impl Fn(&FieldDescriptorProto) -> bool,
    ) -> Value {
        let mut properties = Map::new();
        for (field, description) in self.fields(message).filter(|(field, _)| keep(field)) {
            let mut schema = schema(field);
            schema["description"] = description.into();
            properties.insert(field.json_name().to_owned(), schema);
        }
        let (index, _) = self.message(message.name());
        json!({"type": "object", "description": self.comment(&[MESSAGE, index]), "properties": properties})
    }

    /// Each field with its comment.
    fn fields(
        &self,
        message: &'a DescriptorProto,
    ) -> impl Iterator<Item = (&'a FieldDescriptorProto, String)> {
        let (at, _) = self.message(message.name());
        let fields = (0..).zip(&message.field);
        fields.map(move |(index, field)| (field, self.comment(&[MESSAGE, at, FIELD, index])))
    }

    fn message(&self, name: &str) -> (i32, &'a DescriptorProto) {
        let mut messages = (0..).zip(&self.file.message_type);
        (messages.find(|(_, message)| message.name() == short(name))).expect("kem.v1 is one file")
    }

    fn comment(&self, path: &[i32]) -> String {
        let comment = self.comments.get(path).copied().unwrap_or_default();
        comment.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// The proto3 JSON mapping of a field's type.
fn schema(field: &FieldDescriptorProto) -> Value {
    let item = match (field.r#type(), field.type_name()) {
        (Type::Bool, _) => json!({"type": "boolean"}),
        (Type::String | Type::Enum, _) => json!({"type": "string"}),
        (Type::Bytes, _) => {
            json!({"type": "string", "format": "byte", "contentEncoding": "base64"})
        }
        (Type::Double | Type::Float, _) => json!({"type": "number"}),
        (Type::Uint32 | Type::Fixed32, _) => {
            json!({"type": "integer", "minimum": 0, "maximum": u32::MAX})
        }
        (Type::Int32 | Type::Sint32 | Type::Sfixed32, _) => {
            json!({"type": "integer", "format": "int32"})
        }
        (Type::Uint64 | Type::Fixed64, _) => json!({"type": "string", "format": "uint64"}),
        (Type::Int64 | Type::Sint64 | Type::Sfixed64, _) => {
            json!({"type": "string", "format": "int64"})
        }
        (_, ".google.protobuf.Timestamp") => json!({"type": "string", "format": "date-time"}),
        (_, ".google.protobuf.Duration") => {
            json!({"type": "string", "pattern": r"^-?\d+(\.\d+)?s$"})
        }
        (Type::Message | Type::Group, name) => reference(name),
    };
    match field.label() {
        Label::Repeated => json!({"type": "array", "items": item}),
        Label::Optional | Label::Required => item,
    }
}

/// A request is spread over its operation's parameters and body, so it has no schema of its own.
fn is_request(message: &DescriptorProto) -> bool {
    message.name().ends_with("Request")
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{}", short(name))})
}

fn as_json(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

fn short(name: &str) -> &str {
    name.trim_start_matches(".kem.v1.")
}

/// Over HTTP, a backup is the file itself.
const BACKUP_CHUNK: &str = "CreateBackupResponse";

// Field numbers in descriptor.proto.
const MESSAGE: i32 = 4;
const SERVICE: i32 = 6;
const FIELD: i32 = 2;
const METHOD: i32 = 2;
