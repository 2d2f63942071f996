//! Generates the kem.v1 types, their JSON mapping and the gRPC stubs, without a system `protoc`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=kem");
    let descriptors = protox::compile(["kem/v1/kem.proto"], ["."])?;
    let encoded = descriptors.encode_to_vec();
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out_dir.join("descriptor.bin"), &encoded)?;

    tonic_prost_build::configure()
        .build_server(false)
        .bytes(".")
        .compile_well_known_types(true)
        .extern_path(".google.protobuf", "::pbjson_types")
        .skip_debug(MESSAGES_WITH_SECRETS.map(|message| format!(".kem.v1.{message}")))
        .compile_fds(descriptors)?;

    pbjson_build::Builder::new()
        .register_descriptors(&encoded)?
        .emit_fields()
        .build(&[".kem.v1"])?;
    Ok(())
}

/// These get the `Debug` of `src/redact.rs`, which shows no field.
const MESSAGES_WITH_SECRETS: [&str; 7] = [
    "ImportKeyRequest",
    "EncapsulateResponse",
    "DecapsulateResponse",
    "DecapsulateResult",
    "StreamDecapsulateResponse",
    "OpenResponse",
    "OpenResult",
];
