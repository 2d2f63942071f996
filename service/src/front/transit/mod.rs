//! Vault's transit API, as one more way to the calls of `kem.v1`.

mod calls;
mod replies;
mod request;
mod route;
mod values;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderValue, Method, Request};

#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use self::request::Body as TransitBody;
use self::route::Route;
use super::body::Prefix;
use super::exchange::Exchange;
use super::json;
use super::protocol::{Protocol, Work};
use super::reply::{self, Reply};
use crate::api::Operation;
use crate::install::settings::Settings;
use crate::model::error::{Reason, Result};

pub(super) struct Transit {
    route: Result<Route>,
    method: Method,
}

impl Transit {
    /// `None` unless the path is one of Vault's.
    pub(super) fn of<B>(request: &Request<B>, settings: &Settings) -> Option<Self> {
        let (mount, path) = request.uri().path().strip_prefix("/v1/")?.split_once('/')?;
        let is_from_vault = ["auth", "sys"].contains(&mount)
            || ["x-vault-request", "x-vault-token"]
                .iter()
                .any(|&name| request.headers().contains_key(name));
        let route = match (mount, settings.transit.enabled) {
            ("transit", true) => Route::find(request.method(), path),
            ("transit", false) => Err(Reason::RouteNotFound
                .because("this server does not answer Vault's transit API; set transit.enabled")),
            (_, true) if is_from_vault && !json::has_route(request.uri().path()) => {
                Err(Reason::RouteNotFound.because(
                    "of Vault's API kemd has only the mount transit/, with no login or renewal",
                ))
            }
            _ => return None,
        };
        Some(Self {
            route: route.and_then(|route| refuse_modifiers(request).and(Ok(route))),
            method: request.method().clone(),
        })
    }
}

impl Protocol for Transit {
    const NAME: &str = "transit";

    fn operation(&self) -> Operation {
        (self.route.as_ref()).map_or(Operation::Other, |route| route.action.operation())
    }

    /// Vault's clients insist on a token, so those with a certificate send a made-up one.
    fn authorization(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        let vault = headers.get("x-vault-token").map(HeaderValue::as_bytes);
        let bearer = (headers.get(AUTHORIZATION))
            .and_then(|value| value.as_bytes().rsplit(|&byte| byte == b' ').next());
        let token = vault
            .into_iter()
            .chain(bearer)
            .find(|token| is_jwt(token))?;
        HeaderValue::from_bytes(&[b"Bearer ", token].concat()).ok()
    }

    fn may_stream(&self) -> bool {
        false
    }

    async fn read(&self, exchange: &mut Exchange<'_>) -> Result<Work> {
        let route = self.route.clone()?;
        exchange.call.check_right_early(Some(&route.key))?;
        let body = exchange.read(&Prefix::NONE, Some(&route.key)).await?;
        let body = request::Body::parse(&body, route.action)?;
        let (app, call) = (exchange.app().clone(), exchange.call.clone());
        Ok(Box::pin(async move {
            call.settled(calls::answer(&app, &call, route, body).await)
        }))
    }

    fn respond(&self, result: Result<Reply>) -> Reply {
        let reply = result.unwrap_or_else(|error| replies::refusal(&error, self.operation()));
        reply::for_method(&self.method, reply)
    }
}

/// Whether it is meant as one. If so it must be valid, even beside a certificate.
fn is_jwt(token: &[u8]) -> bool {
    let header = token.split(|&byte| byte == b'.').next().unwrap_or_default();
    let is_object = |json: Vec<u8>| matches!(json.trim_ascii(), [b'{', .., b'}']);
    BASE64_URL_SAFE_NO_PAD.decode(header).is_ok_and(is_object)
}

/// Each of these changes what Vault would do, so none may be overlooked.
fn refuse_modifiers<B>(request: &Request<B>) -> Result<()> {
    let has = |name: &str, harmless: &[&str]| {
        let mut values = request.headers().get_all(name).iter();
        values.any(|value| !harmless.iter().any(|harmless| value == harmless))
    };
    let refusal = if has("x-vault-namespace", &["", "root", "root/"]) {
        "kemd has no namespaces; leave X-Vault-Namespace out, and give the keys a prefix"
    } else if has("x-vault-wrap-ttl", &["", "0"]) {
        "kemd does not wrap responses; leave X-Vault-Wrap-TTL out"
    } else if request.uri().query().is_some_and(|query| !query.is_empty()) {
        "transit takes its fields in the JSON body, not in the query"
    } else {
        return Ok(());
    };
    Err(Reason::InvalidArgument.because(refusal))
}
