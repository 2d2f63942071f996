//! `kemctl key`: the life of a key and its versions.

mod run;
mod tables;

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, Subcommand};

use crate::fleet::Selection;
use crate::public_key;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Create a key and its first version
    Create {
        #[command(flatten)]
        key: Target,
        #[command(flatten)]
        version: NewVersion,
        #[command(flatten)]
        traits: Traits,
        #[command(flatten)]
        schedule: Schedule,
        /// A label to select the key by; may be repeated
        #[arg(long = "label", value_name = "NAME=VALUE", value_delimiter = ',')]
        labels: Vec<String>,
        /// A line for people
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
    },
    /// Create a key from a private key file, or add the file to a key as a staged version
    Import {
        #[command(flatten)]
        key: Target,
        #[command(flatten)]
        version: NewVersion,
        /// A JWK, an age identity, PKCS#8 as PEM or DER or, with --algorithm, raw bytes, hex or base64
        #[arg(long = "in", short, value_name = "FILE", default_value = "-")]
        input: PathBuf,
        /// Add a version to an existing key; `key promote` then makes it primary
        #[arg(long, conflicts_with_all = ["purpose", "placement"])]
        new_version: bool,
        #[command(flatten)]
        traits: Traits,
    },
    /// List the keys that you may read
    List(Selection),
    /// Describe a key and its versions
    Show {
        /// The key's name
        name: String,
        /// Describe only this version
        #[arg(long, value_name = "N")]
        version: Option<u32>,
    },
    /// List who changed a key, how and when
    History {
        /// The key's name
        name: String,
    },
    /// Print a public key, which is all that a sender needs
    Public(public_key::Export),
    /// Change the schedule, labels or description of a key, or of many
    #[command(group(ArgGroup::new("change").required(true).multiple(true).args(CHANGES)))]
    Update {
        #[command(flatten)]
        keys: Targets,
        #[command(flatten)]
        schedule: Schedule,
        /// Add or change a label; may be repeated
        #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',')]
        set_label: Vec<String>,
        /// Take a label away; may be repeated
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        remove_label: Vec<String>,
        /// A line for people
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
    },
    /// Stop every version of a key from being used, until `key on`
    Off(Target),
    /// Let a key that was switched off be used again
    On(Target),
    /// Leave a key out of lists and reports; it goes on working unless it is off
    Archive(Target),
    /// Show an archived key in lists again
    Unarchive(Target),
    /// Add a version to a key, or to many, and make it primary; older versions keep working
    Rotate {
        #[command(flatten)]
        keys: Targets,
        #[command(flatten)]
        version: NewVersion,
        /// Leave the primary version as it is, until `key promote`
        #[arg(long)]
        staged: bool,
    },
    /// Make a version primary
    Promote(Version),
    /// Stop a version from being used, until `key enable`
    Disable(Retirement),
    /// Let a disabled version be used again
    Enable(Version),
    /// Stop a version from being used, and erase its private key after a delay
    Destroy {
        #[command(flatten)]
        retirement: Retirement,
        /// How long `key restore` remains possible [default: 30d]
        #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
        delay: Option<Duration>,
    },
    /// Cancel a scheduled destruction, leaving the version disabled
    Restore(Version),
}

#[derive(Args)]
pub(crate) struct Target {
    /// The key's name
    name: String,
    /// Check the request and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// One key by name, or a selection.
#[derive(Args)]
pub(crate) struct Targets {
    /// The key's name
    #[arg(required_unless_present_any = ["prefix", "labels"], conflicts_with_all = ["prefix", "labels", "archived"])]
    name: Option<String>,
    #[command(flatten)]
    selection: Selection,
    /// Check the request and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub(crate) struct NewVersion {
    /// A name from `kemctl algorithms` [default: the key's or the file's own, else ml-kem-768]
    #[arg(long, short, default_value = "", hide_default_value = true)]
    algorithm: String,
    /// Consent to an algorithm whose status is "weak"
    #[arg(long)]
    allow_weak: bool,
    /// Makes it safe to run the command again: a repeated id acts once
    #[arg(long, value_name = "ID", default_value = "", hide_default_value = true)]
    request_id: String,
}

#[derive(Args)]
pub(crate) struct Traits {
    /// What the key is for, for good: decapsulate, envelope or both [default: both]
    #[arg(long)]
    purpose: Option<String>,
    /// Where the key works, for good: software, card, sealed, pkcs11 or auto [default: software]
    #[arg(long)]
    placement: Option<String>,
}

#[derive(Args)]
pub(crate) struct Schedule {
    /// Rotate this often, such as 90d; 0 for never
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    rotation_period: Option<Duration>,
    /// Rotate once the primary version has been used this often; 0 for no limit
    #[arg(long, value_name = "COUNT")]
    use_budget: Option<u64>,
}

#[derive(Args)]
pub(crate) struct Version {
    #[command(flatten)]
    key: Target,
    /// The version's number
    #[arg(long, value_name = "N")]
    version: u32,
}

#[derive(Args)]
pub(crate) struct Retirement {
    #[command(flatten)]
    target: Version,
    /// Consent to retiring the primary version, which leaves senders without a public key
    #[arg(long)]
    allow_primary: bool,
}

const CHANGES: [&str; 5] = [
    "rotation_period",
    "use_budget",
    "set_label",
    "remove_label",
    "description",
];
