//! The three calls of KMS v2.
//!
//! The API server takes at most 1,024 bytes of ciphertext, which is less than an envelope. So the
//! ciphertext is only the envelope's end, and its header and KEM ciphertext go in an annotation.

use std::sync::Arc;

use bytes::Bytes;
use kemd_proto::client::Error;
use tonic::{Code, Request, Response, Status};
use zeroize::Zeroizing;

use crate::key::{Key, Primary};
use crate::monitoring::Monitoring;
use crate::v2::key_management_service_server::KeyManagementService;
use crate::v2::{
    DecryptRequest, DecryptResponse, EncryptRequest, EncryptResponse, StatusRequest, StatusResponse,
};

pub(crate) struct Plugin {
    key: Key,
    monitoring: Arc<Monitoring>,
}

#[tonic::async_trait]
impl KeyManagementService for Plugin {
    async fn status(&self, _: Request<StatusRequest>) -> Result<Response<StatusResponse>, Status> {
        let check = async { fitting(self.key.refresh().await) };
        let primary = self.monitoring.observe("status", check).await;
        self.monitoring
            .set_version(primary.as_ref().ok().map(|it| it.recipient.version()));
        Ok(Response::new(StatusResponse {
            version: "v2".into(),
            healthz: "ok".into(),
            key_id: primary?.id.clone(),
        }))
    }

    async fn encrypt(
        &self,
        request: Request<EncryptRequest>,
    ) -> Result<Response<EncryptResponse>, Status> {
        let reply = self.seal(request.into_inner());
        self.monitoring
            .observe("encrypt", reply)
            .await
            .map(Response::new)
    }

    async fn decrypt(
        &self,
        request: Request<DecryptRequest>,
    ) -> Result<Response<DecryptResponse>, Status> {
        let reply = self.open(request.into_inner());
        self.monitoring
            .observe("decrypt", reply)
            .await
            .map(Response::new)
    }
}

impl Plugin {
    pub(crate) fn new(key: Key, monitoring: Arc<Monitoring>) -> Self {
        Self { key, monitoring }
    }

    async fn seal(&self, request: EncryptRequest) -> Result<EncryptResponse, Status> {
        let plaintext = Zeroizing::new(Vec::from(request.plaintext));
        let len = plaintext.len() + TAG_LEN;
        if len > MAX_CIPHERTEXT {
            return Err(Status::invalid_argument("a plaintext may have 1,008 bytes"));
        }
        // The API server drops a reply whose id is not the one that Status gave it.
        let primary = fitting(self.key.primary().await)?;
        let mut head = Bytes::from(primary.seal(&plaintext).map_err(status)?);
        Ok(EncryptResponse {
            ciphertext: head.split_off(head.len() - len),
            key_id: primary.id.clone(),
            annotations: [(ANNOTATION.into(), head)].into(),
        })
    }

    async fn open(&self, request: DecryptRequest) -> Result<DecryptResponse, Status> {
        let DecryptRequest {
            ciphertext,
            uid,
            key_id,
            annotations,
        } = request;
        if !self.key.owns(&key_id) {
            return Err(Status::invalid_argument(
                "the key_id is not of this plugin's key",
            ));
        }
        let head = annotations.get(ANNOTATION).ok_or_else(|| {
            Status::invalid_argument(format!(
                "the annotation {ANNOTATION} is missing; another plugin or a later release wrote this"
            ))
        })?;
        let envelope = [&head[..], &ciphertext].concat().into();
        let plaintext = self
            .key
            .open(&key_id, envelope, &uid)
            .await
            .map_err(status)?;
        Ok(DecryptResponse { plaintext })
    }
}

fn fitting(primary: Result<Arc<Primary>, Error>) -> Result<Arc<Primary>, Status> {
    let primary = primary.map_err(status)?;
    let algorithm = primary.recipient.key().algorithm();
    if algorithm.info().ciphertext_len > MAX_KEM_CIPHERTEXT {
        return Err(Status::failed_precondition(format!(
            "a ciphertext of {algorithm} is too large for Kubernetes; rotate to ml-kem-768"
        )));
    }
    Ok(primary)
}

fn status(error: Error) -> Status {
    let code = match &error {
        Error::Refused(refusal) => refusal.code.unwrap_or(Code::Unknown),
        Error::DeadlineExceeded => Code::DeadlineExceeded,
        _ if error.is_retryable() => Code::Unavailable,
        _ => Code::FailedPrecondition,
    };
    Status::new(code, format!("kemd: {error}"))
}

/// It must look like a domain name. The number is the version of this format.
const ANNOTATION: &str = "v1.envelope.kemd";
const TAG_LEN: usize = 16;
const MAX_CIPHERTEXT: usize = 1024;
/// Annotations may have 32 KiB, with their names and the envelope's header.
const MAX_KEM_CIPHERTEXT: usize = 32_000;
