//! Generates the server's side of `kms.proto`, without a system `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=kms.proto");
    tonic_prost_build::configure()
        .build_client(false)
        .bytes(".")
        .skip_debug([".v2.EncryptRequest", ".v2.DecryptResponse"])
        .compile_fds(protox::compile(["kms.proto"], ["."])?)?;
    Ok(())
}
