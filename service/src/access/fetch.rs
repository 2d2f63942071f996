//! Getting an issuer's keys over HTTPS, from a URL or by OIDC discovery.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, HOST, USER_AGENT};
use http::{Request, StatusCode, Uri};
use http_body_util::{BodyExt, Empty, Limited};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use kemd_formats::text::decode_text;
use rustls::ClientConfig;
use serde_json::Value;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_util::task::AbortOnDropHandle;
use zeroize::Zeroizing;

use super::signature::PROVIDER;
use crate::install::files;
use crate::install::settings::Issuer;
use crate::model::quoting::quoted;

/// One round of requests. The CA and the token are read afresh for each, as Kubernetes renews them.
pub(super) struct Fetcher<'a> {
    issuer: &'a Issuer,
    first: Uri,
    tls: TlsConnector,
    token: Option<Zeroizing<String>>,
}

impl<'a> Fetcher<'a> {
    /// Contacts nothing.
    pub(super) fn new(issuer: &'a Issuer) -> Result<Self> {
        let discovery = format!(
            "{}/.well-known/openid-configuration",
            issuer.issuer.trim_end_matches('/')
        );
        let config = ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(files::read_roots(issuer.ca.as_deref())?)
            .with_no_client_auth();
        Ok(Self {
            issuer,
            first: https(issuer.jwks_url.as_ref().unwrap_or(&discovery))?,
            tls: Arc::new(config).into(),
            token: issuer
                .token_file
                .as_deref()
                .map(files::read_text)
                .transpose()?,
        })
    }

    /// The text of the JWK set.
    pub(super) async fn keys(&self) -> Result<String> {
        let text = self.get(&self.first).await?;
        if self.issuer.jwks_url.is_some() {
            return Ok(text);
        }
        let document: Value =
            serde_json::from_str(&text).context("the discovery document is not JSON")?;
        let field = |name| document[name].as_str().unwrap_or_default();
        // OpenID Connect Discovery, section 4.3.
        ensure!(
            field("issuer") == self.issuer.issuer,
            "the discovery document is of the issuer {}",
            quoted(field("issuer"))
        );
        self.get(&https(field("jwks_uri"))?).await
    }

    async fn get(&self, url: &Uri) -> Result<String> {
        let exchange = async {
            let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
            let socket = TcpStream::connect((host, url.port_u16().unwrap_or(443))).await?;
            let stream = self
                .tls
                .connect(host.to_owned().try_into()?, socket)
                .await?;
            let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
            let _connection = AbortOnDropHandle::new(tokio::spawn(connection));

            let mut request = Request::get(url.path_and_query().map_or("/", |it| it.as_str()))
                .header(HOST, url.authority().map_or("", |it| it.as_str()))
                .header(USER_AGENT, "kemd")
                .header(ACCEPT, "application/jwk-set+json, application/json");
            if let Some(token) = &self.token {
                request = request.header(AUTHORIZATION, format!("Bearer {}", token.trim()));
            }
            let reply = sender
                .send_request(request.body(Empty::<Bytes>::new())?)
                .await?;
            let status = reply.status();
            ensure!(
                !status.is_redirection(),
                "it redirects; give the final address as jwks_url"
            );
            ensure!(status == StatusCode::OK, "it answered {status}");
            let body = Limited::new(reply.into_body(), MAX_LEN).collect().await;
            let body = body.map_err(|error| anyhow!("{error}; at most 1 MiB is read"))?;
            Ok(decode_text(&body.to_bytes())?.to_string())
        };
        exchange
            .await
            .with_context(|| format!("cannot get {}", quoted(&url.to_string())))
    }
}

fn https(url: &str) -> Result<Uri> {
    ensure!(
        !url.contains('@'),
        "a URL of keys takes no user or password; use token_file"
    );
    let parsed = url
        .trim()
        .parse::<Uri>()
        .ok()
        .filter(|url| url.scheme_str() == Some("https"));
    parsed.with_context(|| format!("{} is not an https:// URL", quoted(url)))
}

const MAX_LEN: usize = 1 << 20;
