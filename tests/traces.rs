//! Sending traces over TLS, and saying so when that fails.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo};
use parking_lot::Mutex;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use crate::harness::pki::Cert;
use crate::harness::{Kemd, eventually};

/// A stand-in for an OTLP/gRPC collector, which presents whatever `certificate` then holds.
async fn collect(certificate: Arc<Mutex<Cert>>, received: Arc<Mutex<Vec<u8>>>) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let export = hyper::service::service_fn(move |request: http::Request<Incoming>| {
        let received = received.clone();
        async move {
            let body = request.into_body().collect().await.unwrap().to_bytes();
            received.lock().extend(body);
            let ok = [("grpc-status".parse().unwrap(), "0".parse().unwrap())];
            let trailers = std::future::ready(Some(Ok(ok.into_iter().collect())));
            let empty_message = Full::new(&[0u8; 5][..]).with_trailers(trailers);
            Ok::<_, Infallible>(http::Response::new(empty_message))
        }
    });
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let pem = certificate.lock().with_key();
            let chain = vec![CertificateDer::from_pem_slice(pem.as_bytes()).unwrap()];
            let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).unwrap();
            let provider = rustls::crypto::aws_lc_rs::default_provider();
            let builder = ServerConfig::builder_with_provider(provider.into());
            let builder = builder.with_safe_default_protocol_versions().unwrap();
            let mut config = builder
                .with_no_client_auth()
                .with_single_cert(chain, key)
                .unwrap();
            config.alpn_protocols = vec![b"h2".into()];
            if let Ok(stream) = TlsAcceptor::from(Arc::new(config)).accept(socket).await {
                let server = http2::Builder::new(TokioExecutor::new());
                tokio::spawn(server.serve_connection(TokioIo::new(stream), export.clone()));
            }
        }
    });
    address
}

#[tokio::test]
async fn spans_reach_only_a_trusted_collector_and_a_failure_is_logged() {
    let root = Cert::root("root");
    let certificate = Arc::new(Mutex::new(Cert::root("other").issue("localhost")));
    let received = Arc::default();
    let address = collect(certificate.clone(), Arc::clone(&received)).await;
    let mut kemd = Kemd::new()
        .with(
            "traces.endpoint",
            format!("https://localhost:{}", address.port()),
        )
        .with("traces.sample_ratio", "1");
    kemd.set("traces.ca", kemd.write("collector-ca.pem", &root.pem));
    kemd.set_variable("OTEL_BSP_SCHEDULE_DELAY", "50");
    kemd.start();
    let logs = async |line: &str| {
        kemd.http().get("/v1/whoami").await;
        kemd.log().contains(line)
    };

    eventually("the failure shows", async || {
        logs("cannot export traces").await
    })
    .await;
    assert!(kemd.log().contains("certificate") && received.lock().is_empty());

    *certificate.lock() = root.issue("localhost");
    eventually("it recovers", async || logs("being exported again").await).await;
    assert!(String::from_utf8_lossy(&received.lock()).contains("who_am_i"));
    assert_eq!(kemd.log().matches("cannot export traces").count(), 1);
}
