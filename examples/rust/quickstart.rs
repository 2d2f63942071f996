//! Seals a message here, and has kemd rewrap and open it: `cargo run --example quickstart KEY`.

use std::env;
use std::error::Error;

use kemd_proto::Client;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let key = env::args().nth(1).ok_or("usage: quickstart KEY")?;
    let client = Client::builder(setting("KEMCTL_SERVER", "https://localhost:8443"))
        .credentials_dir(setting("KEMCTL_CREDENTIALS", "kemd-data/admin"))
        .connect()
        .await?;

    // Sealing needs only the public key, which the client caches.
    let envelope = client.seal(&key, b"row 7", b"hello from Rust").await?;

    // The envelope names its key version, so it outlives a rotation.
    client.rotate_key(&key).await?;
    let envelope = client.rewrap(&envelope, b"row 7").await?;

    let plaintext = client.open(&envelope, b"row 7").await?;
    println!("{}", str::from_utf8(&plaintext)?);
    Ok(())
}

fn setting(name: &str, default: &str) -> String {
    env::var(name).unwrap_or_else(|_| default.to_owned())
}
