//! The calls of `kem.proto`, and the right that each needs. One that is added there does not
//! compile until it has a right here.

use kemd_proto::v1::Idempotency;

use crate::access::Right;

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
    (unary { $($unary:tt)* } streaming { $($streaming:tt)* }) => {
        operations! { $($unary)* $($streaming)* }
    };
    ($($rpc:ident $method:ident $_request:tt -> $_reply:ident, $idempotency:ident;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Operation {
            $($rpc,)*
            /// Reflection, the OpenAPI document and unknown paths: they touch no key.
            Other,
        }

        impl Operation {
            pub(crate) fn from_rpc(name: &str) -> Option<Self> {
                match name { $(stringify!($rpc) => Some(Self::$rpc),)* _ => None }
            }

            /// Its name in telemetry, and that of its method on `App`.
            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$rpc => stringify!($method),)* Self::Other => "other" }
            }

            fn idempotency(self) -> Idempotency {
                match self { $(Self::$rpc => Idempotency::$idempotency,)* Self::Other => Idempotency::ReadOnly }
            }
        }
    };
}
kemd_proto::with_calls!(operations);

impl Operation {
    /// `None` if any authenticated caller may.
    pub(crate) fn right(self) -> Option<Right> {
        Some(match self {
            Self::CreateKey => Right::Create,
            Self::ImportKey => Right::Import,
            Self::GetKey
            | Self::ListKeys
            | Self::GetVersion
            | Self::ListVersions
            | Self::ListKeyEvents
            | Self::GetReport => Right::Read,
            Self::GetKeyAccess => Right::ReadPolicy,
            Self::UpdateKey | Self::RotateKey | Self::PromoteVersion => Right::Rotate,
            Self::SetKeyState
            | Self::DisableVersion
            | Self::EnableVersion
            | Self::RestoreVersion => Right::ChangeState,
            Self::DestroyVersion => Right::Destroy,
            Self::GetPublicKey => Right::PublicKey,
            Self::Encapsulate => Right::Encapsulate,
            Self::Decapsulate | Self::BatchDecapsulate | Self::StreamDecapsulate => {
                Right::Decapsulate
            }
            Self::Open | Self::BatchOpen => Right::Open,
            Self::Seal | Self::BatchSeal | Self::GenerateDataKey => Right::Seal,
            Self::Rewrap | Self::BatchRewrap => Right::Rewrap,
            Self::Rescue => Right::Rescue,
            Self::ExportSecret => Right::Session,
            Self::GetStatus => Right::Status,
            Self::CreateBackup => Right::Backup,
            Self::GetMasterKeyStatus | Self::RotateMasterKey | Self::RewrapRecords => {
                Right::MasterKey
            }
            Self::ListAlgorithms | Self::WhoAmI | Self::Other => return None,
        })
    }

    pub(crate) fn kind(self) -> Kind {
        match (self.idempotency(), self.right()) {
            (
                Idempotency::ReadOnly,
                Some(
                    Right::Encapsulate
                    | Right::Decapsulate
                    | Right::Seal
                    | Right::Open
                    | Right::Rewrap
                    | Right::Rescue
                    | Right::Session,
                ),
            ) => Kind::Data,
            (Idempotency::ReadOnly, _) => Kind::Query,
            _ => Kind::Change,
        }
    }
}
