//! The way in to the frame parser, for the fuzz target and the property test.

use std::sync::{Arc, LazyLock};

use kemd_core::Backend;

use super::control::Message;
use super::fault::Fault;
use super::frame::Frame;
use super::protocol::{Description, Hello, NewBackup, Secrets, Tags};
use super::relay::{FileRequest, ProtectorRequest};
use super::server::Server;
use super::wire::Key;
use crate::Error;
use crate::custody::LocalCustody;

/// Reads `bytes` as a frame, and as the body of one, of every kind, and has a server answer it.
///
/// # Panics
///
/// If the server's reply is not one whole frame.
pub fn fuzz_frame(bytes: &[u8]) {
    static SERVER: LazyLock<Arc<Server>> = LazyLock::new(|| {
        let custody = LocalCustody::ephemeral(Backend::detect());
        Server::new(custody.expect("the random source works"), Vec::new(), None)
    });
    let (mut frame, mut reply) = (Frame::default(), Frame::default());
    drop(frame.receive(bytes));
    let framed = [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    frame.receive(&framed[..]).expect("its length is right");

    drop(frame.decode::<Message>());
    drop((
        frame.decode::<FileRequest>(),
        frame.decode::<ProtectorRequest<'_>>(),
    ));
    drop((
        frame.decode::<Description>(),
        frame.decode::<Secrets>(),
        frame.decode::<Key>(),
    ));
    drop((frame.decode::<Tags>(), frame.decode::<NewBackup>()));
    if let Ok(fault) = frame.decode::<Fault>() {
        assert!(!Error::from(&fault).to_string().contains(char::is_control));
    }

    let hello = frame.decode().unwrap_or(Hello {
        client: 0,
        active: None,
    });
    if let Ok(client) = SERVER.admit(&hello)
        && client.answer(&frame, &mut reply).is_ok()
    {
        frame.receive(reply.as_bytes()).expect("a reply is a frame");
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// Small bytes are the likeliest to be a request's number, a length or a count.
        #[test]
        fn frames(bytes in vec(prop_oneof![4 => 0..3u8, 2 => 0..16u8, 1 => any::<u8>()], 0..12)) {
            super::fuzz_frame(&bytes);
        }
    }
}
