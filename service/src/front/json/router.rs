//! Which call a method and a path stand for.

use std::collections::HashMap;
use std::sync::LazyLock;

use http::{HeaderValue, Method};
use kemd_proto::ROUTES;
use percent_encoding::percent_decode_str;

use crate::api::Operation;
use crate::model::error::{Error, Reason, Result};
use crate::model::quoting::quoted;

pub(super) struct Target {
    pub(super) operation: Operation,
    variables: Vec<(String, String)>,
}

impl Target {
    pub(super) fn variable(&self, wanted: &str) -> Option<&str> {
        let variable = self.variables.iter().find(|(name, _)| name == wanted);
        variable.map(|(_, value)| value.as_str())
    }
}

pub(super) fn find(method: &Method, path: &str) -> Result<Target> {
    let found = lookup(path).ok_or_else(|| no_route(path))?;
    let Some(&(_, operation)) = found.value.iter().find(|(allowed, _)| method == allowed) else {
        let message = format!("{} takes {}", quoted(path), names(found.value, " or "));
        return Err(Reason::MethodNotAllowed.because(message));
    };
    let variable = |(name, value): (&str, _)| {
        (
            name.into(),
            percent_decode_str(value).decode_utf8_lossy().into(),
        )
    };
    Ok(Target {
        operation,
        variables: found.params.iter().map(variable).collect(),
    })
}

pub(in crate::front) fn has_route(path: &str) -> bool {
    lookup(path).is_some()
}

/// The `Allow` header of a path.
pub(super) fn allowed(path: &str) -> Option<HeaderValue> {
    names(lookup(path)?.value, ", ").try_into().ok()
}

type Methods = Vec<(&'static str, Operation)>;

fn lookup(path: &str) -> Option<matchit::Match<'static, '_, &'static Methods>> {
    static ROUTER: LazyLock<matchit::Router<Methods>> = LazyLock::new(router);
    ROUTER.at(path.strip_suffix('/').unwrap_or(path)).ok()
}

fn router() -> matchit::Router<Methods> {
    let calls = ROUTES.iter().map(|route| {
        let operation = Operation::from_rpc(route.rpc).expect("both come from kem.proto");
        (route.method, route.path, operation)
    });
    let mut paths = HashMap::<_, Methods>::new();
    for (method, path, operation) in calls.chain([("GET", "/v1/openapi.json", Operation::Other)]) {
        let methods = paths.entry(path).or_default();
        methods.push((method, operation));
        if method == "GET" {
            methods.push(("HEAD", operation));
        }
    }
    let mut router = matchit::Router::new();
    for (path, methods) in paths {
        (router.insert(path, methods)).expect("a test checks that no routes collide");
    }
    router
}

fn names(methods: &Methods, separator: &str) -> String {
    let names: Vec<_> = methods.iter().map(|&(name, _)| name).collect();
    names.join(separator)
}

fn no_route(path: &str) -> Error {
    if path.starts_with("/kem.v1.KemService/") || path.starts_with("/grpc.") {
        return Reason::UnsupportedEncoding.because(
            "this path takes the content type application/grpc; /v1/openapi.json lists those for JSON",
        );
    }
    Reason::RouteNotFound.because(format!(
        "there is no route {}; /v1/openapi.json lists them",
        quoted(path)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_route_leads_to_its_own_call() {
        for route in ROUTES {
            let path = route
                .path
                .replace("{name}", "a%2Db")
                .replace("{version}", "7");
            let target = find(&route.method.parse().unwrap(), &path).unwrap();
            assert!(
                Some(target.operation) == Operation::from_rpc(route.rpc),
                "{path}"
            );
            assert_eq!(
                target.variable("name"),
                route.path.contains("{name}").then_some("a-b")
            );
        }
    }
}
