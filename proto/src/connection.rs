//! The flags and variables by which kemctl and the plugins find the service.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::client::{Client, Error};

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Connection {
    /// The service; separate replicas with commas
    #[arg(long, global = true, env = "KEMCTL_SERVER", value_name = "URL")]
    #[arg(default_value = "https://localhost:8443")]
    pub server: String,

    /// The folder with ca.pem, cert.pem and key.pem, or a mounted Kubernetes TLS Secret
    #[arg(long, global = true, env = "KEMCTL_CREDENTIALS", value_name = "DIR")]
    #[arg(default_value = "./kemd-data/admin")]
    pub credentials: PathBuf,

    /// Send the JWT in this file in place of cert.pem
    #[arg(long, global = true, env = "KEMCTL_TOKEN_FILE", value_name = "FILE")]
    pub token_file: Option<PathBuf>,

    /// How long one call may take, retries included
    #[arg(long, global = true, env = "KEMCTL_TIMEOUT", value_name = "DURATION")]
    #[arg(default_value = "30s", value_parser = humantime::parse_duration)]
    timeout: Duration,
}

impl Connection {
    pub fn client(&self) -> Result<Client, Error> {
        let mut urls = self.server.split(',');
        let builder = Client::builder(urls.next().unwrap_or_default())
            .credentials_dir(&self.credentials)
            .timeout(self.timeout);
        let mut builder = urls.fold(builder, |builder, url| builder.replica(url));
        if let Some(path) = &self.token_file {
            builder = builder.token_file(path);
        }
        builder.connect_lazy().map_err(|error| {
            Error::Configuration(format!("check --server and --credentials: {error}"))
        })
    }
}
