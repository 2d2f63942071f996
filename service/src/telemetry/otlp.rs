//! Sends spans to a collector, and logs when that starts and stops failing.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use opentelemetry_otlp::{WithExportConfig, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::{OTelSdkError, OTelSdkResult};
use opentelemetry_sdk::trace::{SpanData, SpanExporter};
use tonic::transport::ClientTlsConfig;

use crate::install::{files, settings};

#[derive(Debug)]
pub(super) struct Exporter {
    otlp: opentelemetry_otlp::SpanExporter,
    is_failing: AtomicBool,
}

impl Exporter {
    /// Contacts nothing until the first export.
    pub(super) fn new(settings: &settings::Traces) -> Result<Option<Self>> {
        let Some(endpoint) = &settings.endpoint else {
            return Ok(None);
        };
        // The library would repeat them in its errors, and does not send them.
        ensure!(
            !endpoint.contains('@'),
            "traces.endpoint takes no user or password; set OTEL_EXPORTER_OTLP_HEADERS"
        );
        ensure!(
            settings.ca.is_none() || endpoint.to_ascii_lowercase().starts_with("https://"),
            "traces.ca is set, so traces.endpoint must start with https://"
        );
        let roots = files::read_roots(settings.ca.as_deref())?;
        let otlp = opentelemetry_otlp::SpanExporter::builder()
            .with_tonic()
            .with_endpoint(endpoint)
            .with_tls_config(ClientTlsConfig::new().trust_anchors(roots.roots))
            .build();
        Ok(Some(Self {
            otlp: otlp.context("traces.endpoint is not a URL such as https://collector:4317")?,
            is_failing: AtomicBool::new(false),
        }))
    }
}

impl SpanExporter for Exporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let outcome = self.otlp.export(batch).await;
        let was_failing = self.is_failing.swap(outcome.is_err(), Ordering::Relaxed);
        match &outcome {
            Ok(()) if was_failing => tracing::info!("traces are being exported again"),
            Err(error) if !was_failing => {
                let cause = match error {
                    OTelSdkError::InternalFailure(cause) => cause.clone(),
                    other => other.to_string(),
                };
                tracing::warn!(
                    cause,
                    "cannot export traces; check traces.endpoint and traces.ca"
                );
            }
            _ => {}
        }
        outcome
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.otlp.set_resource(resource);
    }
}
