//! Where each call lives in the JSON API.

/// An HTTP route. Its request message is made from the body (POST) or the query (GET), and from
/// the `{name}` and `{version}` of the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// `GET` or `POST`.
    pub method: &'static str,
    /// The path, with its variables in braces.
    pub path: &'static str,
    /// The `KemService` method that it calls.
    pub rpc: &'static str,
}

/// Every route. `StreamDecapsulate` has none, and `CreateBackup` replies with the file itself.
pub const ROUTES: &[Route] = &[
    post("/v1/keys", "CreateKey"),
    get("/v1/keys", "ListKeys"),
    get("/v1/keys/{name}", "GetKey"),
    post("/v1/keys/{name}/import", "ImportKey"),
    post("/v1/keys/{name}/update", "UpdateKey"),
    post("/v1/keys/{name}/rotate", "RotateKey"),
    get("/v1/keys/{name}/events", "ListKeyEvents"),
    get("/v1/keys/{name}/versions", "ListVersions"),
    get("/v1/keys/{name}/versions/{version}", "GetVersion"),
    post(
        "/v1/keys/{name}/versions/{version}/promote",
        "PromoteVersion",
    ),
    post(
        "/v1/keys/{name}/versions/{version}/disable",
        "DisableVersion",
    ),
    post("/v1/keys/{name}/versions/{version}/enable", "EnableVersion"),
    post(
        "/v1/keys/{name}/versions/{version}/destroy",
        "DestroyVersion",
    ),
    post(
        "/v1/keys/{name}/versions/{version}/restore",
        "RestoreVersion",
    ),
    get("/v1/keys/{name}/public-key", "GetPublicKey"),
    post("/v1/keys/{name}/encapsulate", "Encapsulate"),
    post("/v1/keys/{name}/decapsulate", "Decapsulate"),
    post("/v1/keys/{name}/batch-decapsulate", "BatchDecapsulate"),
    post("/v1/keys/{name}/open", "Open"),
    post("/v1/keys/{name}/batch-open", "BatchOpen"),
    post("/v1/envelopes/open", "Open"),
    post("/v1/envelopes/rewrap", "Rewrap"),
    get("/v1/algorithms", "ListAlgorithms"),
    get("/v1/whoami", "WhoAmI"),
    get("/v1/status", "GetStatus"),
    post("/v1/backup", "CreateBackup"),
    get("/v1/master-key", "GetMasterKeyStatus"),
    post("/v1/master-key/rotate", "RotateMasterKey"),
    post("/v1/master-key/rewrap", "RewrapRecords"),
];

const fn get(path: &'static str, rpc: &'static str) -> Route {
    Route {
        method: "GET",
        path,
        rpc,
    }
}

const fn post(path: &'static str, rpc: &'static str) -> Route {
    Route {
        method: "POST",
        path,
        rpc,
    }
}
