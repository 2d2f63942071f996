//! One message on a stream socket.
//!
//! ```text
//! frame = length (4, little-endian) ‖ the message, in postcard's encoding
//! ```
//!
//! Requests and replies alternate strictly, so one read usually takes in a whole frame, and a byte
//! past its end is an error.

use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use postcard::ser_flavors::Size;
use serde::{Deserialize, Serialize};

/// Room for one frame, which may hold secrets. It is reused, and wiped after each use.
#[derive(Default)]
pub(super) struct Frame {
    /// All zero from `len` on.
    bytes: Vec<u8>,
    len: usize,
}

impl Frame {
    pub(super) fn encode(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.wipe();
        let len = postcard::serialize_with_flavor(message, Size::default()).map_err(malformed)?;
        self.make_room(len)?;
        self.len = HEADER_LEN + len;
        let (header, body) = self.bytes.split_at_mut(HEADER_LEN);
        header.copy_from_slice(&(len as u32).to_le_bytes());
        postcard::to_slice(message, body).map_err(malformed)?;
        Ok(())
    }

    pub(super) fn decode<'a, T: Deserialize<'a>>(&'a self) -> io::Result<T> {
        let body = self.bytes.get(HEADER_LEN..self.len).unwrap_or_default();
        match postcard::take_from_bytes(body).map_err(malformed)? {
            (message, []) => Ok(message),
            _ => Err(malformed("it goes on past its message")),
        }
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub(super) fn send(&mut self, mut to: impl Write) -> io::Result<()> {
        let sent = to.write_all(self.as_bytes());
        self.wipe();
        sent
    }

    pub(super) fn receive(&mut self, mut from: impl Read) -> io::Result<()> {
        self.wipe();
        self.make_room(0)?;
        self.fill_to(HEADER_LEN, &mut from)?;
        let header = self.bytes.first_chunk().expect("there is room for one");
        let len = u32::from_le_bytes(*header) as usize;
        self.make_room(len)?;
        self.fill_to(HEADER_LEN + len, &mut from)?;
        if self.len > HEADER_LEN + len {
            return Err(malformed("another follows it out of turn"));
        }
        Ok(())
    }

    /// From a socket that keeps each message whole. One that it cuts short fails to decode.
    pub(super) fn receive_packet(
        &mut self,
        read: impl FnOnce(&mut [u8]) -> io::Result<usize>,
    ) -> io::Result<()> {
        self.wipe();
        self.make_room(MAX_PACKET_LEN)?;
        self.len = read(&mut self.bytes)?;
        self.fill_to(HEADER_LEN, &mut io::empty())
    }

    pub(super) fn wipe(&mut self) {
        wipe(&mut self.bytes[..self.len]);
        self.len = 0;
        if self.bytes.len() > LARGEST_KEPT {
            self.bytes = Vec::new();
        }
    }

    fn fill_to(&mut self, len: usize, from: &mut impl Read) -> io::Result<()> {
        while self.len < len {
            match from.read(&mut self.bytes[self.len..]) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(read) => self.len += read,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn make_room(&mut self, message_len: usize) -> io::Result<()> {
        if message_len > MAX_MESSAGE_LEN {
            return Err(malformed("it is larger than 64 MiB"));
        }
        if self.bytes.len() < HEADER_LEN + message_len {
            // Not by growing the vector, which could leave a copy behind.
            let mut larger = vec![0; (HEADER_LEN + message_len).next_multiple_of(STEP)];
            larger[..self.len].copy_from_slice(&self.bytes[..self.len]);
            wipe(&mut self.bytes[..self.len]);
            self.bytes = larger;
        }
        Ok(())
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        self.wipe();
    }
}

/// Answers each frame on `socket`, until it closes or one is malformed.
pub(super) fn answer_each(
    socket: &UnixStream,
    mut answer: impl FnMut(&Frame, &mut Frame) -> io::Result<()>,
) -> io::Result<()> {
    socket.set_write_timeout(Some(REPLY_TIME))?;
    let (mut request, mut reply) = (Frame::default(), Frame::default());
    loop {
        request.receive(socket)?;
        answer(&request, &mut reply)?;
        request.wipe();
        reply.send(socket)?;
    }
}

fn malformed(cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("a bad frame: {cause}"))
}

/// At the speed of `memset`; `Zeroize` goes byte by byte.
fn wipe(bytes: &mut [u8]) {
    bytes.fill(0);
    zeroize::optimization_barrier(bytes);
}

const HEADER_LEN: usize = 4;
const MAX_MESSAGE_LEN: usize = 64 << 20;
const MAX_PACKET_LEN: usize = 60 << 10;
const STEP: usize = 16 << 10;
const LARGEST_KEPT: usize = 512 << 10;
const REPLY_TIME: Duration = Duration::from_secs(60);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_arrives_in_any_pieces_and_leaves_nothing_behind() {
        let (message, mut frame, mut sent) = ("x".repeat(3 * STEP), Frame::default(), Vec::new());
        frame.encode(&message).unwrap();
        frame.send(&mut sent).unwrap();
        assert!(frame.bytes.iter().all(|&byte| byte == 0));
        for cut in [1, HEADER_LEN, HEADER_LEN + 1, STEP, sent.len() - 1] {
            let mut frame = Frame::default();
            frame.receive(sent[..cut].chain(&sent[cut..])).unwrap();
            assert_eq!(frame.decode::<&str>().unwrap(), message);
            assert!(frame.receive(&sent[..cut]).is_err());
        }
    }

    #[test]
    fn a_frame_that_is_too_large_or_goes_on_is_refused() {
        let mut frame = Frame::default();
        let refusal = frame.receive(&[1, 0, 0, 4][..]).unwrap_err();
        assert!(refusal.to_string().contains("64 MiB") && frame.bytes.len() == STEP);
        assert!(frame.receive(&[1, 0, 0, 0, 7, 7][..]).is_err());
        frame.receive(&[2, 0, 0, 0, 7, 7][..]).unwrap();
        assert!(frame.decode::<u8>().is_err());
    }
}
