//! A caller's W3C trace context.

use http::{HeaderMap, HeaderValue};
use opentelemetry::propagation::Extractor;

/// The trace context headers of a request.
#[derive(Clone, Default)]
pub(crate) struct TraceParent {
    parent: Option<HeaderValue>,
    state: Option<HeaderValue>,
}

impl TraceParent {
    pub(crate) fn from_headers(headers: &HeaderMap) -> Self {
        match headers.get("traceparent") {
            Some(parent) => Self {
                parent: Some(parent.clone()),
                state: headers.get("tracestate").cloned(),
            },
            None => Self::default(),
        }
    }
}

impl Extractor for TraceParent {
    fn get(&self, key: &str) -> Option<&str> {
        let value = match key {
            "traceparent" => &self.parent,
            "tracestate" => &self.state,
            _ => &None,
        };
        value.as_ref()?.to_str().ok()
    }

    fn keys(&self) -> Vec<&str> {
        vec!["traceparent", "tracestate"]
    }
}
