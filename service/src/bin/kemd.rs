//! The service.

fn main() -> std::process::ExitCode {
    kemd::main()
}
