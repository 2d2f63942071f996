//! `kemctl open`.

use anyhow::Result;
use clap::Args;
use kemd_formats::sealed_file::DataKey;
use kemd_proto::connection::Connection;

use super::input::{Pipe, Sealed, copy, with_progress};
use crate::console::Console;
use crate::files::{Access, Output};

#[derive(Args)]
pub(crate) struct Open {
    #[command(flatten)]
    pipe: Pipe,
}

impl Open {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        let sealed = Sealed::read(&self.pipe.input, &self.pipe.context)?;
        let mut output = Output::create(&self.pipe.out, Access::Private)?;
        let plaintext = connection
            .client()?
            .open(&sealed.envelope, &sealed.aad)
            .await?;
        let Some(body) = sealed.body else {
            return output.finish_with(&plaintext);
        };
        let body = with_progress(body, &output, console);
        copy(
            DataKey::from_plaintext(&plaintext)?.open_body(body),
            &mut output,
        )?;
        output.commit()
    }
}
