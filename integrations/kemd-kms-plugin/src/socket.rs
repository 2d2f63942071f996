//! The socket. Whoever can call it can decrypt the cluster's Secrets.

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, PermissionsExt};
use std::path::Path;

use anyhow::{Result, ensure};
use tokio::net::{UnixListener, UnixSocket, UnixStream};

pub(crate) async fn bind(path: &Path) -> Result<UnixListener> {
    if let Some(folder) = path.parent() {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)?;
    }
    if let Ok(found) = fs::symlink_metadata(path) {
        ensure!(
            found.file_type().is_socket(),
            "something else has that name"
        );
        ensure!(
            UnixStream::connect(path).await.is_err(),
            "another plugin is listening there"
        );
        fs::remove_file(path)?;
    }
    let socket = UnixSocket::new_stream()?;
    socket.bind(path)?;
    // Nobody can connect until it listens.
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    Ok(socket.listen(16)?)
}
