use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, Request};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore};
use serde_json::Value;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

/// A plain HTTPS client that makes a connection for each request.
#[derive(Clone)]
pub struct Http {
    address: SocketAddr,
    config: ClientConfig,
    headers: Vec<(&'static str, String)>,
}

pub struct Reply {
    pub status: u16,
    /// Trailers included.
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// "OK" or the reason for the refusal, on either protocol.
    pub fn reason(&self) -> String {
        match tonic::Status::from_header_map(&self.headers) {
            Some(status) if status.code() != tonic::Code::Ok => super::reason::<()>(Err(status)),
            _ if self.status == 200 => "OK".into(),
            _ => self.json()["error"]["reason"].as_str().unwrap().into(),
        }
    }

    pub fn message(&self) -> String {
        self.json()["error"]["message"].as_str().unwrap().into()
    }
}

impl Http {
    /// Trusts the folder's `ca.pem`, and presents its `cert.pem` if it has one.
    pub fn new(address: SocketAddr, credentials: &Path) -> Self {
        let certificates = |name| {
            Some(
                CertificateDer::pem_file_iter(credentials.join(name))
                    .ok()?
                    .map(Result::unwrap)
                    .collect::<Vec<_>>(),
            )
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates("ca.pem").unwrap());
        let builder = ClientConfig::builder_with_provider(Arc::new(
            rustls::crypto::aws_lc_rs::default_provider(),
        ));
        let builder = builder
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots);
        let mut config = match certificates("cert.pem") {
            Some(chain) => builder
                .with_client_auth_cert(
                    chain,
                    PrivateKeyDer::from_pem_file(credentials.join("key.pem")).unwrap(),
                )
                .unwrap(),
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"http/1.1".into()];
        Self {
            address,
            config,
            headers: Vec::new(),
        }
    }

    pub fn http2(mut self) -> Self {
        self.config.alpn_protocols = vec![b"h2".into()];
        self
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "").await.unwrap()
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body.to_string()).await.unwrap()
    }

    /// A gRPC call of `kem.v1.KemService` with any bytes as its one message.
    pub async fn grpc(&self, rpc: &str, message: &[u8]) -> io::Result<Reply> {
        let body = [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat();
        let client = self
            .clone()
            .http2()
            .header("content-type", "application/grpc");
        client
            .send("POST", &format!("/kem.v1.KemService/{rpc}"), body)
            .await
    }

    pub async fn send(
        &self,
        method: &str,
        path: &str,
        body: impl Into<Bytes>,
    ) -> io::Result<Reply> {
        let request = self.headers.iter().fold(
            Request::builder().method(method),
            |request, (name, value)| request.header(*name, value),
        );
        let (socket, body) = (TokioIo::new(self.connect().await?), Full::new(body.into()));
        let exchange = async {
            let response = if self.config.alpn_protocols == [b"h2"] {
                let (mut sender, connection) =
                    http2::handshake(TokioExecutor::new(), socket).await?;
                tokio::spawn(connection);
                sender
                    .send_request(
                        request
                            .uri(format!("https://localhost{path}"))
                            .body(body)
                            .unwrap(),
                    )
                    .await?
            } else {
                let (mut sender, connection) = http1::handshake(socket).await?;
                tokio::spawn(connection);
                sender
                    .send_request(
                        request
                            .uri(path)
                            .header("host", "localhost")
                            .body(body)
                            .unwrap(),
                    )
                    .await?
            };
            let (mut parts, body) = response.into_parts();
            let body = body.collect().await?;
            parts
                .headers
                .extend(body.trailers().cloned().unwrap_or_default());
            Ok::<_, hyper::Error>(Reply {
                status: parts.status.as_u16(),
                headers: parts.headers,
                body: body.to_bytes(),
            })
        };
        exchange.await.map_err(io::Error::other)
    }

    pub async fn connect(&self) -> io::Result<TlsStream<TcpStream>> {
        let socket = TcpStream::connect(self.address).await?;
        socket.set_nodelay(true)?;
        TlsConnector::from(Arc::new(self.config.clone()))
            .connect("localhost".try_into().unwrap(), socket)
            .await
    }
}
