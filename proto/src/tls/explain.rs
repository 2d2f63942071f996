//! The TLS library's errors, in words.

use std::time::{Duration, UNIX_EPOCH};

use rustls::pki_types::UnixTime;
use rustls::{
    AlertDescription, CertificateError, Error, InvalidMessage, OtherError, PeerIncompatible,
};

/// Why TLS with `peer`, such as "the client", failed. The peer's own text is never repeated.
pub fn explain(error: &Error, peer: &str) -> String {
    let what = match error {
        Error::InvalidCertificate(flaw) => {
            return format!("the certificate of {peer} {}", explain_flaw(flaw));
        }
        Error::AlertReceived(alert) => match ALERTS.iter().find(|(known, _)| known == alert) {
            Some((_, meaning)) => meaning,
            None => return format!("{peer} gave up with TLS alert {}", u8::from(*alert)),
        },
        Error::NoCertificatesPresented => "sent no certificate",
        Error::NoApplicationProtocol => "offers neither HTTP/2 nor HTTP/1.1",
        Error::InvalidMessage(
            InvalidMessage::InvalidContentType | InvalidMessage::UnknownProtocolVersion,
        ) => "does not speak TLS; the API takes only https://",
        Error::PeerIncompatible(
            PeerIncompatible::SupportedVersionsExtensionRequired
            | PeerIncompatible::SignatureAlgorithmsExtensionRequired
            | PeerIncompatible::Tls12NotOffered
            | PeerIncompatible::Tls12NotOfferedOrEnabled,
        ) => "does not offer TLS 1.3",
        Error::PeerIncompatible(_) => "shares no cipher, key exchange or signature with this side",
        other => return format!("{peer} broke the TLS protocol ({other})"),
    };
    format!("{peer} {what}")
}

/// [`explain`] for an alert that HTTP/2, in passing it on, has turned into text.
pub fn explain_alert(text: &str, peer: &str) -> Option<String> {
    let mut alerts = ALERTS.iter().map(|&(alert, _)| Error::AlertReceived(alert));
    let alert = alerts.find(|alert| alert.to_string() == text)?;
    Some(explain(&alert, peer))
}

fn explain_flaw(flaw: &CertificateError) -> String {
    use CertificateError::*;
    match flaw {
        ExpiredContext { not_after, .. } => {
            return format!("or one of its CAs expired at {}", date(*not_after));
        }
        NotValidYetContext { not_before, .. } => {
            return format!("is not valid until {}; check the clocks", date(*not_before));
        }
        NotValidForNameContext { expected, .. } => {
            let name = expected.to_str();
            return format!("does not have {name} among its subject alternative names");
        }
        InvalidPurposeContext { required, .. } => {
            return format!("has an extended key usage that does not allow {required}");
        }
        Other(OtherError(cause)) => match cause.downcast_ref() {
            Some(cause) => return explain_rare_flaw(cause),
            None => return cause.to_string(),
        },
        Expired => "has expired",
        Revoked => "or one of its CAs is revoked",
        UnknownIssuer => "is not from a trusted CA, or came without its intermediate CA",
        UnknownRevocationStatus => "is from a CA whose revocation list cannot be verified",
        BadEncoding => "is malformed",
        BadSignature => {
            "has a signature that does not verify: it is from another CA of the same name, or a \
             key is RSA of fewer than 2048 bits"
        }
        UnsupportedSignatureAlgorithmContext { .. }
        | UnsupportedSignatureAlgorithmForPublicKeyContext { .. } => UNSUPPORTED_SIGNATURE,
        _ => return format!("is not acceptable ({flaw})"),
    }
    .into()
}

fn explain_rare_flaw(flaw: &webpki::Error) -> String {
    use webpki::Error::*;
    match flaw {
        UnsupportedCertVersion => {
            "is X.509 version 1; issue it again with extensions, such as a subject alternative name"
        }
        CaUsedAsEndEntity => {
            "is a CA's (CA:TRUE); issue it again with basicConstraints=CA:FALSE, or have that CA \
             sign another"
        }
        EndEntityUsedAsCa => "is signed by a certificate that is not a CA's",
        PathLenConstraintViolated | MaximumPathDepthExceeded => {
            "has more intermediate CAs than are allowed"
        }
        NameConstraintViolation => {
            "has a name that a CA's name constraints exclude, or that cannot be checked against \
             them, as a URI cannot"
        }
        UnsupportedCriticalExtension => "has a critical extension that is not understood",
        UnsupportedSignatureAlgorithmContext(_)
        | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => UNSUPPORTED_SIGNATURE,
        BadDer
        | BadDerTime
        | TrailingData(_)
        | MalformedExtensions
        | ExtensionValueInvalid
        | EmptyEkuExtension
        | InvalidCertValidity => "is malformed",
        _ => return format!("is not acceptable ({flaw})"),
    }
    .into()
}

fn date(time: UnixTime) -> humantime::Rfc3339Timestamp {
    // A certificate's years have four digits, as RFC 3339's do.
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(time.as_secs()))
}

const UNSUPPORTED_SIGNATURE: &str =
    "is signed with an algorithm that is not supported, such as one with SHA-1";

/// What a peer means by each.
const ALERTS: [(AlertDescription, &str); 10] = {
    use AlertDescription::*;
    [
        (
            UnknownCA,
            "does not trust the CA of this side's certificate",
        ),
        (
            CertificateExpired,
            "finds this side's certificate expired, or not valid yet",
        ),
        (
            CertificateRevoked,
            "finds this side's certificate, or one of its CAs, revoked",
        ),
        (CertificateRequired, "requires a client certificate"),
        (
            UnsupportedCertificate,
            "refuses this side's certificate for its key usage: a client's must allow clientAuth, \
             and a server's serverAuth",
        ),
        (
            BadCertificate,
            "finds this side's certificate malformed, untrusted or for another name",
        ),
        (
            CertificateUnknown,
            "refuses this side's certificate; its log may say why",
        ),
        (
            DecryptError,
            "cannot verify a signature by this side or by its CA",
        ),
        (ProtocolVersion, "shares no TLS version with this side"),
        (
            HandshakeFailure,
            "shares no cipher, key exchange or signature with this side",
        ),
    ]
};
