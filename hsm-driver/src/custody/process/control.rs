//! The socket between a process and its parent: one message a packet, some with a socket attached.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, Shutdown, SocketFlags, SocketType,
};
use serde::{Deserialize, Serialize};

use super::fault::Fault;
use super::frame::Frame;
use super::protocol::Description;
use super::wire::{List, Wiped};
use crate::custody::Config;

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// The first message to the supervisor.
    Supervise(Box<Config>),
    /// The first message to any other child.
    Start(Box<Start>),
    /// Asks for the attached socket to be served.
    Connect(Endpoint),
    Ready(Description),
    /// A child's last words.
    Failed(Fault),
    /// A child's heartbeat.
    Alive,
    RefusedPin(Wiped),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub(super) role: Role,
    pub(super) config: Config,
    pub(super) is_restart: bool,
    pub(super) device_key: Wiped,
    /// For the key process, which must be able to start while a device's process is down.
    pub(super) devices: List<(Role, Description)>,
    /// For the token's process.
    pub(super) refused_pin: Option<Wiped>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Role {
    Keys,
    Card,
    Token,
}

impl Role {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Keys => "key process",
            Self::Card => "card's process",
            Self::Token => "token's process",
        }
    }
}

/// What a connection leads to.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Endpoint {
    Custody(Role),
    /// The supervisor's key files.
    Files,
    /// The token's key that wraps the master keys.
    Protector,
}

pub(super) struct Control(OwnedFd);

impl Control {
    /// The parent's end, and the child's standard input.
    pub(super) fn pair() -> io::Result<(Self, OwnedFd)> {
        let (family, kind) = (AddressFamily::UNIX, SocketType::SEQPACKET);
        let (ours, theirs) = net::socketpair(family, kind, SocketFlags::CLOEXEC, None)?;
        Ok((Self::new(ours)?, theirs))
    }

    pub(super) fn to_parent() -> io::Result<Self> {
        Self::new(io::stdin().as_fd().try_clone_to_owned()?)
    }

    fn new(socket: OwnedFd) -> io::Result<Self> {
        set_socket_timeout(&socket, Timeout::Recv, Some(BEAT))?;
        set_socket_timeout(&socket, Timeout::Send, Some(BEAT))?;
        Ok(Self(socket))
    }

    /// A connection to `endpoint`. If that is down, it turns out to be closed.
    pub(super) fn dial(&self, endpoint: Endpoint) -> io::Result<UnixStream> {
        let (ours, theirs) = UnixStream::pair()?;
        self.send(&Message::Connect(endpoint), Some(&theirs))?;
        Ok(ours)
    }

    pub(super) fn send(&self, message: &Message, socket: Option<&UnixStream>) -> io::Result<()> {
        let mut frame = Frame::default();
        frame.encode(message)?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let sockets = Vec::from_iter(socket.map(AsFd::as_fd));
        let mut attached = SendAncillaryBuffer::new(&mut space);
        if !sockets.is_empty() {
            attached.push(SendAncillaryMessage::ScmRights(&sockets));
        }
        let packet = [IoSlice::new(frame.as_bytes())];
        retry_on_intr(|| net::sendmsg(&self.0, &packet, &mut attached, SendFlags::NOSIGNAL))?;
        Ok(())
    }

    /// The next message, or `None` after one [`BEAT`] of silence.
    pub(super) fn receive(&self) -> io::Result<Option<(Message, Option<UnixStream>)>> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        let mut frame = Frame::default();
        let received = frame.receive_packet(|packet| {
            let buffers = &mut [IoSliceMut::new(packet)];
            let flags = RecvFlags::CMSG_CLOEXEC;
            Ok(retry_on_intr(|| net::recvmsg(&self.0, buffers, &mut attached, flags))?.bytes)
        });
        match received {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
            received => received?,
        }
        let socket = attached.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut sockets) => sockets.next(),
            _ => None,
        });
        Ok(Some((frame.decode()?, socket.map(UnixStream::from))))
    }

    /// The first message from the parent.
    pub(super) fn orders(&self) -> io::Result<Message> {
        loop {
            if let Some((message, _)) = self.receive()? {
                return Ok(message);
            }
        }
    }

    /// Tells the child to end.
    pub(super) fn hang_up(&self) {
        // This fails only if the child has gone already.
        let _ = net::shutdown(&self.0, Shutdown::Write);
    }
}

/// Serves a connection on a thread of its own, or closes it if there are too many.
pub(super) fn attend(
    socket: UnixStream,
    serve: impl FnOnce(&UnixStream) -> io::Result<()> + Send + 'static,
) {
    static OPEN: LazyLock<Arc<()>> = LazyLock::new(Arc::default);
    if Arc::strong_count(&OPEN) > MAX_CONNECTIONS {
        return tracing::warn!("a key process has too many connections");
    }
    let counted = OPEN.clone();
    let spawned = thread::Builder::new().spawn(move || {
        let _counted = counted;
        if let Err(error) = serve(&socket)
            && error.kind() == ErrorKind::InvalidData
        {
            tracing::warn!(%error, "a key process closed a connection");
        }
    });
    if let Err(error) = spawned {
        tracing::warn!(%error, "a key process cannot start a thread");
    }
}

/// How often a child says that it is alive.
pub(super) const BEAT: Duration = Duration::from_millis(500);
/// Above the most workers that all the drivers can have.
const MAX_CONNECTIONS: usize = 4096;
