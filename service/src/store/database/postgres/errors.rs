//! PostgreSQL's errors, sorted by kind and put into words.

use std::error::Error as _;
use std::io;

use rustls::CertificateError;
use tokio_postgres::error::SqlState;

use crate::store::database::failure::{Failure, Kind};

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        if let Some(refusal) = error.as_db_error() {
            // Not its detail, which can quote a row.
            return kind(refusal.code()).because(refusal.message());
        }
        let cause = error.source();
        let io = cause.and_then(|cause| cause.downcast_ref::<io::Error>());
        if let Some(tls) = io.and_then(|io| io.get_ref()?.downcast_ref()) {
            return Kind::Other.because(explained(tls));
        }
        let kind = match io.is_some() || error.is_closed() {
            true => Kind::Down,
            false => Kind::Other,
        };
        match cause {
            Some(cause) => kind.because(format!("{error}: {cause}")),
            None => kind.because(error),
        }
    }
}

fn kind(state: &SqlState) -> Kind {
    match *state {
        SqlState::ADMIN_SHUTDOWN
        | SqlState::CANNOT_CONNECT_NOW
        | SqlState::CRASH_SHUTDOWN
        | SqlState::TOO_MANY_CONNECTIONS => Kind::Down,
        SqlState::LOCK_NOT_AVAILABLE | SqlState::T_R_DEADLOCK_DETECTED => Kind::Locked,
        SqlState::READ_ONLY_SQL_TRANSACTION => Kind::Standby,
        SqlState::DISK_FULL => Kind::Full,
        SqlState::INSUFFICIENT_PRIVILEGE | SqlState::INVALID_SCHEMA_NAME => Kind::Denied,
        SqlState::UNDEFINED_COLUMN | SqlState::UNDEFINED_TABLE => Kind::Missing,
        _ => Kind::Other,
    }
}

fn explained(error: &rustls::Error) -> String {
    match error {
        rustls::Error::InvalidCertificate(
            CertificateError::UnknownIssuer | CertificateError::BadSignature,
        ) => "the server's certificate is not from a trusted CA; name its CA in sslrootcert".into(),
        rustls::Error::InvalidCertificate(CertificateError::NotValidForName) => {
            "the server's certificate is not for the URL's host; use a name that it holds, \
             or sslmode=verify-ca with sslrootcert"
                .into()
        }
        rustls::Error::InvalidCertificate(CertificateError::Revoked) => {
            "the server's certificate is revoked in sslcrl".into()
        }
        rustls::Error::General(words) => words.clone(),
        _ => format!("TLS failed: {error}"),
    }
}
