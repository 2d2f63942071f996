//! `kemd probe`, for images that have no HTTP client.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

pub(super) fn run(mut address: SocketAddr) -> Result<()> {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    let ask = || {
        let mut socket = TcpStream::connect_timeout(&address, PATIENCE)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.write_all(b"GET /readyz HTTP/1.0\r\n\r\n")?;
        let mut status_line = [0; 12];
        socket.read_exact(&mut status_line).map(|()| status_line)
    };
    ensure!(
        ask()
            .with_context(|| format!("no answer from {address}"))?
            .ends_with(b" 200"),
        "not ready"
    );
    Ok(())
}

const PATIENCE: Duration = Duration::from_secs(2);
