//! The table of calls. Both protocols are generated from it, and a call cannot be listed without
//! saying which right it needs.

use crate::access::Right;

/// Hands the table to another macro. A row is: RPC, method and name in telemetry, request with the
/// fields that a URL's path can fill, reply, right, kind.
macro_rules! with_calls {
    ($then:ident) => {
        $then! {
            unary {
                CreateKey create_key(CreateKeyRequest) -> Key, Some(Right::Create), Change;
                ImportKey import_key(ImportKeyRequest, name) -> Key, Some(Right::Import), Change;
                GetKey get_key(GetKeyRequest, name) -> Key, Some(Right::Read), Query;
                ListKeys list_keys(ListKeysRequest) -> ListKeysResponse, Some(Right::Read), Query;
                UpdateKey update_key(UpdateKeyRequest, name) -> Key, Some(Right::Rotate), Change;
                RotateKey rotate_key(RotateKeyRequest, name) -> Key, Some(Right::Rotate), Change;
                PromoteVersion promote_version(PromoteVersionRequest, name, version) -> Key, Some(Right::Rotate), Change;
                GetVersion get_version(GetVersionRequest, name, version) -> KeyVersion, Some(Right::Read), Query;
                ListVersions list_versions(ListVersionsRequest, name) -> ListVersionsResponse, Some(Right::Read), Query;
                DisableVersion disable_version(DisableVersionRequest, name, version) -> KeyVersion, Some(Right::ChangeState), Change;
                EnableVersion enable_version(EnableVersionRequest, name, version) -> KeyVersion, Some(Right::ChangeState), Change;
                DestroyVersion destroy_version(DestroyVersionRequest, name, version) -> KeyVersion, Some(Right::Destroy), Change;
                RestoreVersion restore_version(RestoreVersionRequest, name, version) -> KeyVersion, Some(Right::ChangeState), Change;
                ListKeyEvents list_key_events(ListKeyEventsRequest, name) -> ListKeyEventsResponse, Some(Right::Read), Query;
                GetPublicKey get_public_key(GetPublicKeyRequest, name) -> PublicKey, Some(Right::PublicKey), Query;
                Encapsulate encapsulate(EncapsulateRequest, name) -> EncapsulateResponse, Some(Right::Encapsulate), Data;
                Decapsulate decapsulate(DecapsulateRequest, name) -> DecapsulateResponse, Some(Right::Decapsulate), Data;
                BatchDecapsulate batch_decapsulate(BatchDecapsulateRequest, name) -> BatchDecapsulateResponse, Some(Right::Decapsulate), Data;
                Open open(OpenRequest, name) -> OpenResponse, Some(Right::Open), Data;
                BatchOpen batch_open(BatchOpenRequest, name) -> BatchOpenResponse, Some(Right::Open), Data;
                Rewrap rewrap(RewrapRequest) -> RewrapResponse, Some(Right::Rewrap), Data;
                ListAlgorithms list_algorithms(ListAlgorithmsRequest) -> ListAlgorithmsResponse, None, Query;
                WhoAmI who_am_i(WhoAmIRequest) -> WhoAmIResponse, None, Query;
                GetStatus get_status(GetStatusRequest) -> GetStatusResponse, Some(Right::Status), Query;
                GetMasterKeyStatus get_master_key_status(GetMasterKeyStatusRequest) -> MasterKeyStatus, Some(Right::MasterKey), Query;
                RotateMasterKey rotate_master_key(RotateMasterKeyRequest) -> MasterKeyStatus, Some(Right::MasterKey), Change;
                RewrapRecords rewrap_records(RewrapRecordsRequest) -> RewrapRecordsResponse, Some(Right::MasterKey), Change;
            }
            streaming {
                StreamDecapsulate stream_decapsulate, Some(Right::Decapsulate), Data;
                CreateBackup create_backup, Some(Right::Backup), Query;
            }
        }
    };
}
pub(crate) use with_calls;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Uses keys, and is charged by the item.
    Data,
    /// Only reads.
    Query,
    /// Writes to the store. It runs to its end even if the caller goes away.
    Change,
}

macro_rules! operations {
    (
        unary { $($rpc:ident $method:ident $_request:tt -> $_reply:ident, $right:expr, $kind:ident;)* }
        streaming { $($streaming:tt)* }
    ) => {
        operations! { $($rpc $method, $right, $kind;)* $($streaming)* }
    };
    ($($rpc:ident $method:ident, $right:expr, $kind:ident;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Operation {
            $($rpc,)*
            /// Health, reflection, the OpenAPI document and unknown paths: they touch no key.
            Other,
        }

        impl Operation {
            pub(crate) fn from_rpc(name: &str) -> Option<Self> {
                match name { $(stringify!($rpc) => Some(Self::$rpc),)* _ => None }
            }

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$rpc => stringify!($method),)* Self::Other => "other" }
            }

            /// `None` if any authenticated caller may.
            pub(crate) fn right(self) -> Option<Right> {
                match self { $(Self::$rpc => $right,)* Self::Other => None }
            }

            pub(crate) fn kind(self) -> Kind {
                match self { $(Self::$rpc => Kind::$kind,)* Self::Other => Kind::Query }
            }
        }
    };
}
with_calls!(operations);
