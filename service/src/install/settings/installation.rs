//! The flags that say where a server's settings and files are, shared by `kemd` and `kemctl`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::tables::Settings;

/// A server's files, found as `kemd` finds them: from these flags, `KEMD_*` variables and defaults.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Installation {
    /// The server's settings file [env: KEMD_CONFIG]
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
    /// The server's data directory [env: KEMD_DATA_DIR] [default: kemd-data]
    #[arg(long, value_name = "DIR", global = true)]
    data_dir: Option<PathBuf>,
    /// The server's master key file [env: KEMD_MASTER_KEY_FILE] [default: DIR/master.key]
    #[arg(long, value_name = "FILE", global = true)]
    master_key_file: Option<PathBuf>,
}

impl Installation {
    pub(crate) fn settings_with(&self, mut flags: Vec<(&str, String)>) -> Result<Settings> {
        for (name, path) in [
            ("data_dir", &self.data_dir),
            ("master_key.file", &self.master_key_file),
        ] {
            if let Some(path) = path {
                flags.push((
                    name,
                    path.to_str()
                        .with_context(|| format!("{} is not valid UTF-8", path.display()))?
                        .into(),
                ));
            }
        }
        Settings::load(self.config.as_deref(), &flags)
    }

    pub(crate) fn settings(&self) -> Result<Settings> {
        self.settings_with(Vec::new())
    }
}
