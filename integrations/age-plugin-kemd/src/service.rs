//! The service, as age's blocking exchanges use it.

use std::io;

use anyhow::{Result, ensure};
use kemd_proto::Client;
use kemd_proto::connection::Connection;
use tokio::runtime::{Builder, Runtime};

pub(crate) struct Service {
    connection: Connection,
    runtime: Runtime,
}

impl Service {
    pub(crate) fn new(connection: Connection) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        Ok(Self {
            connection,
            runtime,
        })
    }

    /// Connects only now, so that files for other identities need no service.
    pub(crate) fn run<T>(&self, work: impl AsyncFnOnce(&Client) -> Result<T>) -> Result<T, String> {
        let connected = async {
            let Connection {
                credentials,
                token_file,
                ..
            } = &self.connection;
            // age starts us in the shared temporary directory, where anyone could plant a CA.
            ensure!(
                credentials.is_absolute() && token_file.iter().all(|file| file.is_absolute()),
                "set KEMCTL_CREDENTIALS, and KEMCTL_TOKEN_FILE if you use it, to an absolute path"
            );
            work(&self.connection.client()?).await
        };
        let result = self.runtime.block_on(connected);
        result.map_err(|error| format!("{error:#}").replace(char::is_control, "?"))
    }
}
