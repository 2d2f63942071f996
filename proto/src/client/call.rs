//! The table of calls: each request's reply, and whether sending it twice is safe.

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

/// `by FIELD` names the request id that makes a call idempotent.
macro_rules! calls {
    ($($method:ident($request:ident) -> $reply:ident: $effect:ident $(by $id:ident)?;)*) => {$(
        impl Sealed for v1::$request {}

        impl Call for v1::$request {
            type Reply = v1::$reply;

            fn prepare(&mut self) -> Effect {
                $(if self.$id.is_empty() {
                    let Some(id) = request_id() else { return Effect::Changes };
                    self.$id = id;
                })?
                Effect::$effect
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

calls! {
    create_key(CreateKeyRequest) -> Key: Idempotent by request_id;
    import_key(ImportKeyRequest) -> Key: Idempotent by request_id;
    get_key(GetKeyRequest) -> Key: Reads;
    list_keys(ListKeysRequest) -> ListKeysResponse: Reads;
    update_key(UpdateKeyRequest) -> Key: Changes;
    rotate_key(RotateKeyRequest) -> Key: Idempotent by request_id;
    promote_version(PromoteVersionRequest) -> Key: Changes;
    get_version(GetVersionRequest) -> KeyVersion: Reads;
    list_versions(ListVersionsRequest) -> ListVersionsResponse: Reads;
    disable_version(DisableVersionRequest) -> KeyVersion: Changes;
    enable_version(EnableVersionRequest) -> KeyVersion: Changes;
    destroy_version(DestroyVersionRequest) -> KeyVersion: Changes;
    restore_version(RestoreVersionRequest) -> KeyVersion: Changes;
    list_key_events(ListKeyEventsRequest) -> ListKeyEventsResponse: Reads;
    get_public_key(GetPublicKeyRequest) -> PublicKey: Reads;
    encapsulate(EncapsulateRequest) -> EncapsulateResponse: Reads;
    decapsulate(DecapsulateRequest) -> DecapsulateResponse: Reads;
    batch_decapsulate(BatchDecapsulateRequest) -> BatchDecapsulateResponse: Reads;
    open(OpenRequest) -> OpenResponse: Reads;
    batch_open(BatchOpenRequest) -> BatchOpenResponse: Reads;
    rewrap(RewrapRequest) -> RewrapResponse: Reads;
    list_algorithms(ListAlgorithmsRequest) -> ListAlgorithmsResponse: Reads;
    who_am_i(WhoAmIRequest) -> WhoAmIResponse: Reads;
    get_status(GetStatusRequest) -> GetStatusResponse: Reads;
    get_master_key_status(GetMasterKeyStatusRequest) -> MasterKeyStatus: Reads;
    rotate_master_key(RotateMasterKeyRequest) -> MasterKeyStatus: Changes;
    rewrap_records(RewrapRecordsRequest) -> RewrapRecordsResponse: Idempotent;
}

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
    ListKeysRequest,
    ListVersionsRequest,
    ListKeyEventsRequest,
    RewrapRecordsRequest
);

fn request_id() -> Option<String> {
    random().map(|id| format!("{id:032x}"))
}

pub(super) fn random() -> Option<u128> {
    let mut bytes = [0; 16];
    SystemRandom.fill(&mut bytes).ok()?;
    Some(u128::from_le_bytes(bytes))
}
