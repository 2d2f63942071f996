//! `grpc.health.v1`, answering what `/readyz` does.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::Health;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use crate::api::App;

#[derive(Clone)]
pub(super) struct Readiness {
    pub(super) app: Arc<App>,
    /// Ends a watch when its connection starts to close.
    pub(super) closing: CancellationToken,
}

impl Readiness {
    fn of(&self, service: &str) -> ServingStatus {
        match service {
            "" | "kem.v1.KemService" if self.app.is_ready() => ServingStatus::Serving,
            "" | "kem.v1.KemService" => ServingStatus::NotServing,
            _ => ServingStatus::ServiceUnknown,
        }
    }
}

#[tonic::async_trait]
impl Health for Readiness {
    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match self.of(&request.get_ref().service) {
            ServingStatus::ServiceUnknown => {
                Err(Status::not_found("the only service is kem.v1.KemService"))
            }
            status => Ok(Response::new(HealthCheckResponse {
                status: status.into(),
            })),
        }
    }

    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let HealthCheckRequest { service } = request.into_inner();
        let next_change = |(readiness, service, last): (Self, String, _)| async move {
            let status = loop {
                match readiness.of(&service) {
                    status if Some(status) == last => tokio::time::sleep(WATCH_INTERVAL).await,
                    status => break status,
                }
            };
            Some((
                Ok(HealthCheckResponse {
                    status: status.into(),
                }),
                (readiness, service, Some(status)),
            ))
        };
        let changes = stream::unfold((self.clone(), service, None), next_change);
        Ok(Response::new(
            changes
                .take_until(self.closing.clone().cancelled_owned())
                .boxed(),
        ))
    }
}

const WATCH_INTERVAL: Duration = Duration::from_millis(250);
