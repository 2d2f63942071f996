//! One OpenTelemetry span a call, continuing the caller's W3C trace context.

use std::time::{Duration, SystemTime};

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Span, SpanKind, Status, Tracer, TracerProvider};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{Sampler, SdkTracer, SdkTracerProvider};

use super::otlp::Exporter;
use super::report::{Report, outcome_name};
use crate::install::settings;

pub(super) struct Traces {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
}

impl Traces {
    pub(super) fn start(settings: &settings::Traces) -> anyhow::Result<Option<Self>> {
        let Some(exporter) = Exporter::new(settings)? else {
            return Ok(None);
        };
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(exporter)
            .with_sampler(Sampler::ParentBased(Box::new(Sampler::TraceIdRatioBased(
                settings.sample_ratio,
            ))))
            .with_resource(Resource::builder().with_service_name("kemd").build())
            .build();
        Ok(Some(Self {
            tracer: provider.tracer("kemd"),
            provider,
        }))
    }

    pub(super) fn record(&self, report: &Report<'_>) {
        let end = SystemTime::now();
        let parent = TraceContextPropagator::new()
            .extract_with_context(&Context::new(), report.trace_parent);
        let builder = self
            .tracer
            .span_builder(report.operation)
            .with_kind(SpanKind::Server);
        let mut span = builder
            .with_start_time(end - report.duration)
            .start_with_context(&self.tracer, &parent);
        if span.is_recording() {
            let items: u64 = report.tallies.iter().map(|tally| tally.items).sum();
            span.set_attributes([
                KeyValue::new("kemd.protocol", report.protocol),
                KeyValue::new("kemd.request_id", report.request_id.to_owned()),
                KeyValue::new("kemd.items", items as i64),
                KeyValue::new("kemd.outcome", outcome_name(report.outcome)),
            ]);
            if let Err(reason) = report.outcome {
                span.set_status(Status::error(reason.name()));
            }
        }
        span.end_with_timestamp(end);
    }

    pub(super) fn flush(&self, patience: Duration) {
        if let Err(error) = self.provider.shutdown_with_timeout(patience) {
            tracing::warn!(%error, "some spans were not exported");
        }
    }
}
