//! Sends JSON over HTTP/2, with the same TLS as the gRPC calls.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::Result;
use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use tonic::body::Body;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tower::ServiceExt;

/// One connection, made when it is first used.
pub(super) struct JsonChannel(Channel);

impl JsonChannel {
    pub(super) fn new(address: SocketAddr, credentials: &Path) -> Result<Self> {
        let read = |name| fs::read(credentials.join(name));
        let tls = ClientTlsConfig::new()
            .identity(Identity::from_pem(read("cert.pem")?, read("key.pem")?))
            .ca_certificate(Certificate::from_pem(read("ca.pem")?));
        let endpoint = Endpoint::from_shared(format!("https://{address}"))?;
        Ok(Self(endpoint.tls_config(tls)?.connect_lazy()))
    }

    pub(super) async fn post(&self, path: &str, body: &Bytes) -> Result<Response<Bytes>> {
        let request = Request::post(path).header("content-type", "application/json");
        let request = request.body(Body::new(Full::new(body.clone())))?;
        let (head, body) = self.0.clone().oneshot(request).await?.into_parts();
        Ok(Response::from_parts(head, body.collect().await?.to_bytes()))
    }
}
