//! The JSON skin: `kemd_proto::ROUTES` over the application layer.

mod parse;

use std::sync::Arc;

use bytes::Bytes;
use futures_util::TryStreamExt;
use http::{Method, Request, Response};
use http_body::Frame;
use http_body_util::{Full, StreamBody};
use kemd_proto::{ROUTES, v1};
use tonic::body::Body;

#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use self::parse::parse_body;
use self::parse::{FromPath, parse};
use super::status;
use crate::api::{App, Call, Operation, with_calls};
use crate::model::error::{Reason, Result};
use crate::model::quoting::quoted;

pub(super) struct Router(matchit::Router<Vec<(Method, Operation)>>);

pub(super) struct Target {
    pub(super) operation: Operation,
    variables: Vec<(String, String)>,
}

impl Router {
    pub(super) fn new() -> anyhow::Result<Self> {
        let mut methods = std::collections::HashMap::from([(
            "/v1/openapi.json",
            vec![(Method::GET, Operation::Other)],
        )]);
        for route in ROUTES {
            let operation = Operation::from_rpc(route.rpc)
                .ok_or_else(|| anyhow::anyhow!("{} has no call", route.path))?;
            methods
                .entry(route.path)
                .or_default()
                .push((route.method.parse()?, operation));
        }
        let mut router = matchit::Router::new();
        methods
            .into_iter()
            .try_for_each(|(path, methods)| router.insert(path, methods))?;
        Ok(Self(router))
    }

    pub(super) fn find(&self, method: &Method, path: &str) -> Result<Target> {
        let unknown = |_| {
            Reason::RouteNotFound.because(format!(
                "there is no route {}; /v1/openapi.json lists them",
                quoted(path)
            ))
        };
        let found = self
            .0
            .at(path.strip_suffix('/').unwrap_or(path))
            .map_err(unknown)?;
        let Some(&(_, operation)) = found.value.iter().find(|(allowed, _)| allowed == method)
        else {
            let allowed: Vec<_> = found
                .value
                .iter()
                .map(|(allowed, _)| allowed.as_str())
                .collect();
            return Err(Reason::MethodNotAllowed.because(format!(
                "{} takes {}",
                quoted(path),
                allowed.join(" or ")
            )));
        };
        Ok(Target {
            operation,
            variables: found
                .params
                .iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        })
    }
}

macro_rules! implement {
    (unary { $($rpc:ident $method:ident($request:ident $(, $path:ident)*) -> $_reply:ident, $_right:expr, $_kind:ident;)* } streaming $_streaming:tt) => {
        #[allow(clippy::needless_update, reason = "some requests have no other field")]
        pub(super) async fn dispatch(app: &Arc<App>, call: &Arc<Call>, target: Target, request: Request<Bytes>) -> Result<Response<Body>> {
            let variable = |wanted: &str| target.variables.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str());
            match target.operation {
                $(Operation::$rpc => {
                    let message: v1::$request = parse(&request)?;
                    $(let message = v1::$request { $path: message.$path.or_path(stringify!($path), variable(stringify!($path)))?, ..message };)*
                    call.settled(Box::pin(app.$method(call, message)).await).map(|reply| status::json_reply(&reply))
                })*
                Operation::CreateBackup => {
                    parse::<v1::CreateBackupRequest>(&request)?;
                    let chunks = app.clone().create_backup(call.clone()).await?.map_ok(|message| Frame::data(message.chunk));
                    Ok(status::reply("application/octet-stream", Body::new(StreamBody::new(chunks))))
                }
                Operation::Other => call.settled(Ok(status::reply("application/json", Body::new(Full::from(kemd_proto::openapi()))))),
                Operation::StreamDecapsulate => Err(Reason::RouteNotFound.because("streams need gRPC")),
            }
        }
    };
}
with_calls!(implement);
