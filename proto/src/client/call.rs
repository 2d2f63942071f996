//! Each request's reply, and whether sending it twice is safe, as `kem.proto` gives them.

use kemd_core::{Random, SystemRandom};
use tonic::{Request, Response, Status};

use super::RawClient;
use crate::v1;

/// A request message that [`Client::call`](crate::Client::call) can send.
pub trait Call: Clone + Send + Sync + Sealed {
    /// The service's answer.
    type Reply: Send;

    /// Gives the request an id if it takes one, and says what it does.
    #[doc(hidden)]
    fn prepare(&mut self) -> Effect;

    #[doc(hidden)]
    fn send(
        client: &mut RawClient,
        request: Request<Self>,
    ) -> impl Future<Output = Result<Response<Self::Reply>, Status>> + Send;
}

/// A request whose reply comes in pages; see [`Client::pages`](crate::Client::pages).
pub trait Paged: Call {
    /// The request for the page after `reply`, if there is one.
    #[doc(hidden)]
    fn after(self, reply: &Self::Reply) -> Option<Self>;
}

pub(super) use private::Effect;
use private::Sealed;

/// The traits above name these, but callers cannot.
mod private {
    pub trait Sealed {}

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Effect {
        /// Changes nothing.
        Reads,
        /// Has the same result however often it is sent.
        Idempotent,
        /// Could act twice, or be refused because it already acted.
        Changes,
    }
}

macro_rules! calls {
    (
        unary { $($_rpc:ident $method:ident($request:ident $(, $_path:ident)*) -> $reply:ident, $idempotency:ident;)* }
        streaming $_streaming:tt
    ) => {$(
        impl Sealed for v1::$request {}

        impl Call for v1::$request {
            type Reply = v1::$reply;

            fn prepare(&mut self) -> Effect {
                effect!($idempotency, self)
            }

            async fn send(
                client: &mut RawClient,
                request: Request<Self>,
            ) -> Result<Response<v1::$reply>, Status> {
                client.$method(request).await
            }
        }
    )*};
}

macro_rules! effect {
    (ReadOnly, $_request:ident) => {
        Effect::Reads
    };
    (Repeatable, $_request:ident) => {
        Effect::Idempotent
    };
    (ByRequestId, $request:ident) => {
        identify(&mut $request.request_id)
    };
    (None, $_request:ident) => {
        Effect::Changes
    };
}

with_calls!(calls);

macro_rules! paged {
    ($($request:ident),*) => {$(
        impl Paged for v1::$request {
            fn after(mut self, reply: &Self::Reply) -> Option<Self> {
                self.page_token.clone_from(&reply.next_page_token);
                (!self.page_token.is_empty()).then_some(self)
            }
        }
    )*};
}

paged!(
    GetReportRequest,
    ListKeysRequest,
    ListVersionsRequest,
    ListKeyEventsRequest,
    RewrapRecordsRequest
);

/// Makes up a request id if the caller gave none.
fn identify(request_id: &mut String) -> Effect {
    if request_id.is_empty() {
        let Some(id) = random() else {
            return Effect::Changes;
        };
        *request_id = format!("{id:032x}");
    }
    Effect::Idempotent
}

pub(super) fn random() -> Option<u128> {
    let mut bytes = [0; 16];
    SystemRandom.fill(&mut bytes).ok()?;
    Some(u128::from_le_bytes(bytes))
}
