//! Choosing keys by prefix and label.

use std::pin::pin;

use anyhow::Result;
use clap::Args;
use futures_util::TryStreamExt;
use kemd_proto::{Client, v1};

use crate::exit::Exit;

#[derive(Args, Default)]
pub(crate) struct Selection {
    /// Only keys whose names start with this
    #[arg(long, value_name = "TEXT")]
    pub(crate) prefix: Option<String>,
    /// Only keys with this label; repeat it to ask for several at once
    #[arg(long = "label", value_name = "NAME=VALUE", value_delimiter = ',', value_parser = label)]
    pub(crate) labels: Vec<String>,
    /// Archived keys too
    #[arg(long)]
    pub(crate) archived: bool,
}

impl Selection {
    pub(crate) fn request(&self) -> v1::ListKeysRequest {
        // Only what is asked for is sent, so that the first release can answer the rest.
        v1::ListKeysRequest {
            prefix: self.prefix.clone().unwrap_or_default(),
            labels: self.labels.join(","),
            archived: (if self.archived { "include" } else { "" }).into(),
            page_size: PAGE_SIZE,
            ..Default::default()
        }
    }

    /// Hands over the keys a page at a time, and returns the names of those whose records are damaged.
    pub(crate) async fn for_each_page(
        &self,
        client: &Client,
        mut take: impl FnMut(Vec<v1::Key>) -> Result<()>,
    ) -> Result<Vec<String>> {
        let (mut pages, mut damaged) = (pin!(client.pages(self.request())), Vec::new());
        while let Some(mut page) = pages.try_next().await? {
            // A replica of the first release ignores the labels, and would select every key.
            page.keys.retain(|key| self.is_on(key));
            damaged.append(&mut page.damaged_keys);
            take(page.keys)?;
        }
        Ok(damaged)
    }

    pub(crate) async fn keys(&self, client: &Client) -> Result<(Vec<v1::Key>, Vec<String>)> {
        let mut keys = Vec::new();
        let take = |page| {
            keys.extend(page);
            Ok(())
        };
        self.for_each_page(client, take)
            .await
            .map(|damaged| (keys, damaged))
    }

    fn is_on(&self, key: &v1::Key) -> bool {
        self.labels.iter().all(|label| key.labels.contains(label))
    }
}

/// Whether someone has taken its primary version out of service, which a rotation would undo.
pub(crate) async fn is_retired(client: &Client, key: &v1::Key) -> Result<bool> {
    let (name, version) = (key.name.clone(), key.primary_version);
    Ok(client
        .call(v1::GetVersionRequest { name, version })
        .await?
        .state
        != "enabled")
}

/// An empty one, as from an unset variable, must not select every key.
fn label(text: &str) -> Result<String, &'static str> {
    text.contains('=')
        .then(|| normal(text))
        .ok_or("a label is NAME=VALUE")
}

/// A label as the service keeps it.
pub(crate) fn normal(label: &str) -> String {
    label.to_ascii_lowercase().replace(char::is_whitespace, "")
}

pub(crate) fn report_damaged(what: &str, damaged: &[impl ToString]) -> Result<()> {
    if damaged.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = damaged.iter().map(ToString::to_string).collect();
    let names = names.join(", ");
    Err(Exit::Damaged.because(format!(
        "these {what} are left out because their records are damaged: {names}"
    )))
}

pub(crate) const PAGE_SIZE: u32 = 1000;
