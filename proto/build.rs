//! Generates everything that `kem.proto` defines, without a system `protoc`: the types, the gRPC
//! stubs, and the tables of calls, routes and fields.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use heck::{ToSnakeCase, ToUpperCamelCase};
use protox::Compiler;
use protox::prost_reflect::{FieldDescriptor, FileDescriptor, MethodDescriptor, Value};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=kem");
    let mut compiler = Compiler::new(["."])?;
    compiler
        .include_imports(true)
        .include_source_info(true)
        .open_file(FILE)?;
    let file = (compiler.descriptor_pool().get_file_by_name(FILE)).ok_or("no file was compiled")?;
    let service = file.services().next().ok_or("there is no service")?;
    let calls: Vec<_> = service.methods().map(Call::new).collect::<Result<_>>()?;

    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let descriptor = compiler.encode_file_descriptor_set();
    fs::write(out_dir.join("descriptor.bin"), descriptor)?;
    fs::write(out_dir.join("routes.rs"), routes(&calls)?)?;
    let tables = with_calls(&calls)? + &with_messages(&file)?;
    fs::write(out_dir.join("tables.rs"), tables)?;

    tonic_prost_build::configure()
        .build_server(false)
        .bytes(".")
        .compile_well_known_types(true)
        .extern_path(".google.protobuf", "::pbjson_types")
        .skip_debug(MESSAGES_WITH_SECRETS.map(|message| format!(".kem.v1.{message}")))
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

/// A method with its options.
struct Call {
    method: MethodDescriptor,
    /// Each an HTTP method and a path.
    routes: Vec<(String, String)>,
    /// A variant of `v1::Idempotency`.
    idempotency: String,
}

impl Call {
    fn new(method: MethodDescriptor) -> Result<Self> {
        let (pool, options) = (method.parent_pool(), method.options());
        let option = |name| {
            let extension = pool.get_extension_by_name(name)?;
            Some(options.get_extension(&extension).into_owned())
        };
        let route = |value: &Value| {
            let (method, path) = value.as_str()?.split_once(' ')?;
            matches!(method, "GET" | "POST").then(|| (method.into(), path.into()))
        };
        let routes = || {
            option("kem.v1.route")?
                .as_list()?
                .iter()
                .map(route)
                .collect()
        };
        let idempotency = || {
            let number = option("kem.v1.idempotency")?.as_enum_number()?;
            let value = (pool.get_enum_by_name("kem.v1.Idempotency")?).get_value(number)?;
            let name = value.name().strip_prefix("IDEMPOTENCY_")?;
            (number != 0).then(|| name.to_upper_camel_case())
        };
        match (routes(), idempotency()) {
            (Some(routes), Some(idempotency)) => Ok(Self {
                method,
                routes,
                idempotency,
            }),
            _ => Err(format!("{} has a wrong route, or no idempotency", method.name()).into()),
        }
    }

    fn is_in_a_path(&self, field: &FieldDescriptor) -> bool {
        let variable = format!("{{{}}}", field.name());
        self.routes.iter().any(|(_, path)| path.contains(&variable))
    }
}

fn routes(calls: &[Call]) -> Result<String> {
    let mut rows = String::new();
    for call in calls {
        let (rpc, idempotency) = (call.method.name(), &call.idempotency);
        for (method, path) in &call.routes {
            writeln!(
                rows,
                "Route {{ method: {method:?}, path: {path:?}, rpc: {rpc:?}, idempotency: Idempotency::{idempotency} }},"
            )?;
        }
    }
    Ok(format!("[\n{rows}]"))
}

/// A macro that hands another one `unary { ROWS } streaming { ROWS }`. A row has the fields that a
/// path can fill after the request:
///
/// ```text
/// GetVersion get_version(GetVersionRequest, name, version) -> KeyVersion, ReadOnly;
/// ```
fn with_calls(calls: &[Call]) -> Result<String> {
    let (mut unary, mut streaming) = (String::new(), String::new());
    for call in calls {
        let (method, request) = (&call.method, call.method.input());
        let in_path = request.fields().filter(|field| call.is_in_a_path(field));
        let in_path: String = in_path.map(|field| format!(", {}", field.name())).collect();
        let is_streaming = method.is_client_streaming() || method.is_server_streaming();
        writeln!(
            if is_streaming {
                &mut streaming
            } else {
                &mut unary
            },
            "{} {}({}{in_path}) -> {}, {};",
            method.name(),
            method.name().to_snake_case(),
            request.name(),
            method.output().name(),
            call.idempotency
        )?;
    }
    let table = format!("unary {{\n{unary}}} streaming {{\n{streaming}}}");
    Ok("#[doc(hidden)]\n#[macro_export]\n".to_owned() + &table_macro("with_calls", &table))
}

/// A macro that hands another one a row for each message: whether it holds secrets, its fields
/// with their JSON names, and its oneofs.
///
/// ```text
/// OpenResult true { } outcome open_result::Outcome { Plaintext plaintext "plaintext", };
/// ```
fn with_messages(file: &FileDescriptor) -> Result<String> {
    let names = |field: &FieldDescriptor| format!("{} {:?},", field.name(), field.json_name());
    let mut rows = String::new();
    for message in file.messages() {
        let name = message.name();
        write!(rows, "{name} {} {{", MESSAGES_WITH_SECRETS.contains(&name))?;
        for field in message.fields() {
            // An `optional` field is alone in a synthetic oneof.
            if (field.containing_oneof()).is_none_or(|oneof| oneof.is_synthetic()) {
                rows += &names(&field);
            }
        }
        rows += "}";
        for oneof in message.oneofs().filter(|oneof| !oneof.is_synthetic()) {
            let (module, kind) = (name.to_snake_case(), oneof.name().to_upper_camel_case());
            write!(rows, " {} {module}::{kind} {{", oneof.name())?;
            for field in oneof.fields() {
                write!(
                    rows,
                    "{} {}",
                    field.name().to_upper_camel_case(),
                    names(&field)
                )?;
            }
            rows += "}";
        }
        rows += ";\n";
    }
    Ok(table_macro("with_messages", &rows))
}

fn table_macro(name: &str, table: &str) -> String {
    format!("macro_rules! {name} {{ ($then:ident) => {{ $then! {{\n{table}\n}} }}; }}\n")
}

const FILE: &str = "kem/v1/kem.proto";

/// These get the `Debug` of `src/redact.rs`, which shows no field, and their base64 is decoded in
/// constant time.
const MESSAGES_WITH_SECRETS: [&str; 11] = [
    "ImportKeyRequest",
    "EncapsulateResponse",
    "DecapsulateResponse",
    "DecapsulateResult",
    "StreamDecapsulateResponse",
    "OpenResponse",
    "OpenResult",
    "SealRequest",
    "SealItem",
    "DataKey",
    "ExportSecretResponse",
];
