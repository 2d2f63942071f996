//! The floor: plain tonic and rustls with mutual TLS, answering the three decapsulation calls with
//! no work at all. Its "secret" is the start of the ciphertext, so that its replies can be checked.

use std::convert::Infallible;
use std::fs;
use std::future::ready;

use anyhow::Result;
use bytes::Bytes;
use futures_util::TryStreamExt;
use kemd_proto::v1::{self, decapsulate_result, stream_decapsulate_response};
use tokio::net::TcpListener;
use tonic::body::Body;
use tonic::server::Grpc;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, Identity, Server, ServerTlsConfig};
use tonic::{Request, Response, Status, Streaming};
use tonic_prost::ProstCodec;
use tower::service_fn;

use crate::Pki;

/// Serves until it is dropped.
pub async fn serve(pki: &Pki, listener: TcpListener) -> Result<()> {
    let read = |name| fs::read(pki.server_file(name));
    let tls = ServerTlsConfig::new()
        .identity(Identity::from_pem(read("cert.pem")?, read("key.pem")?))
        .client_ca_root(Certificate::from_pem(read("ca.pem")?));
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    let server = Server::builder().tls_config(tls)?;
    Ok(server
        .serve_with_incoming(service_fn(route), incoming)
        .await?)
}

pub(crate) fn secret_of(ciphertext: &Bytes) -> Bytes {
    ciphertext.slice(..ciphertext.len().min(32))
}

/// What the generated server would do, without a stub for each of the other calls.
async fn route(request: http::Request<Body>) -> Result<http::Response<Body>, Infallible> {
    Ok(
        match request.uri().path().strip_prefix("/kem.v1.KemService/") {
            Some("Decapsulate") => {
                let handler = service_fn(|request: Request<_>| {
                    ready(Ok(Response::new(unary(request.get_ref()))))
                });
                Grpc::new(ProstCodec::default())
                    .unary(handler, request)
                    .await
            }
            Some("BatchDecapsulate") => {
                let handler = service_fn(|request: Request<_>| {
                    ready(Ok(Response::new(batch(request.get_ref()))))
                });
                Grpc::new(ProstCodec::default())
                    .unary(handler, request)
                    .await
            }
            Some("StreamDecapsulate") => {
                let handler = service_fn(|request: Request<Streaming<_>>| {
                    ready(Ok(Response::new(request.into_inner().map_ok(stream_item))))
                });
                Grpc::new(ProstCodec::default())
                    .streaming(handler, request)
                    .await
            }
            _ => Status::unimplemented("the floor only decapsulates").into_http(),
        },
    )
}

fn unary(request: &v1::DecapsulateRequest) -> v1::DecapsulateResponse {
    v1::DecapsulateResponse {
        version: request.version,
        shared_secret: secret_of(&request.ciphertext),
    }
}

fn batch(request: &v1::BatchDecapsulateRequest) -> v1::BatchDecapsulateResponse {
    let result = |item: &v1::DecapsulateItem| v1::DecapsulateResult {
        outcome: Some(decapsulate_result::Outcome::SharedSecret(secret_of(
            &item.ciphertext,
        ))),
    };
    v1::BatchDecapsulateResponse {
        results: request.items.iter().map(result).collect(),
    }
}

fn stream_item(request: v1::StreamDecapsulateRequest) -> v1::StreamDecapsulateResponse {
    let secret = secret_of(&request.ciphertext);
    v1::StreamDecapsulateResponse {
        id: request.id,
        outcome: Some(stream_decapsulate_response::Outcome::SharedSecret(secret)),
    }
}
