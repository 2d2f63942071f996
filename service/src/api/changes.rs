//! The calls that change a key.

use std::time::Duration;

use kemd_formats::KeyName;
use kemd_proto::v1;

use super::app::App;
use super::call::Call;
use super::fields;
use crate::keys::{Added, Source, Step, Update};
use crate::model::error::{Reason, Result};
use crate::model::labels;
use crate::model::record::KeyRecord;
use crate::model::time::in_days;

impl App {
    pub(crate) async fn create_key(
        &self,
        call: &Call,
        request: v1::CreateKeyRequest,
    ) -> Result<v1::Key> {
        let name = call.key(&request.name)?;
        let author = call.author(&request.request_id, request.dry_run)?;
        let algorithm = fields::algorithm(&request.algorithm)?.unwrap_or_default();
        fields::consent_to(algorithm, request.allow_weak)?;
        let key = KeyRecord {
            rotation_period: fields::rotation_period(request.rotation_period)?.flatten(),
            use_budget: request.use_budget,
            labels: labels::parse(request.labels.iter().map(String::as_str))?,
            description: labels::description(&request.description)?,
            ..self.blank_key(call, name, &request.purpose, &request.placement)?
        };
        let source = Source::Generate(Some(algorithm));
        let added = self.keys.lifecycle.create(&key, &source, &author).await?;
        Ok(noted(call, added))
    }

    pub(crate) async fn import_key(
        &self,
        call: &Call,
        request: v1::ImportKeyRequest,
    ) -> Result<v1::Key> {
        let (name, lifecycle) = (call.key(&request.name)?, &self.keys.lifecycle);
        let author = call.author(&request.request_id, request.dry_run)?;
        let algorithm = fields::algorithm(&request.algorithm)?;
        let source = (lifecycle.inspect(request.private_key, algorithm, &author)).await?;
        fields::consent_to(source.algorithm().unwrap_or_default(), request.allow_weak)?;

        let added = if !request.new_version {
            let key = self.blank_key(call, name, &request.purpose, &request.placement)?;
            lifecycle.create(&key, &source, &author).await?
        } else if request.purpose.is_empty() && request.placement.is_empty() {
            lifecycle.extend(&name, &source, false, &author).await?
        } else {
            return Err(Reason::InvalidArgument.because(
                "a key's purpose and placement are fixed; leave them out with newVersion",
            ));
        };
        Ok(noted(call, added))
    }

    pub(crate) async fn rotate_key(
        &self,
        call: &Call,
        request: v1::RotateKeyRequest,
    ) -> Result<v1::Key> {
        let (name, lifecycle) = (call.key(&request.name)?, &self.keys.lifecycle);
        let author = call.author(&request.request_id, request.dry_run)?;
        let algorithm = fields::algorithm(&request.algorithm)?;
        if let Some(algorithm) = algorithm {
            fields::consent_to(algorithm, request.allow_weak)?;
        }
        let (source, promote) = (Source::Generate(algorithm), !request.staged);
        let added = lifecycle.extend(&name, &source, promote, &author).await?;
        Ok(noted(call, added))
    }

    pub(crate) async fn update_key(
        &self,
        call: &Call,
        request: v1::UpdateKeyRequest,
    ) -> Result<v1::Key> {
        let (name, lifecycle) = (call.key(&request.name)?, &self.keys.lifecycle);
        let author = call.author("", request.dry_run)?;
        let removed = request.remove_labels.iter().map(|name| labels::word(name));
        let update = Update {
            rotation_period: fields::rotation_period(request.rotation_period)?,
            use_budget: request.use_budget,
            set_labels: labels::parse(request.set_labels.iter().map(String::as_str))?,
            remove_labels: removed.collect::<Result<_>>()?,
            description: request
                .description
                .as_deref()
                .map(labels::description)
                .transpose()?,
            ..Update::default()
        };
        if update == Update::default() {
            return Err(Reason::InvalidArgument.because(
                "give rotationPeriod, useBudget, setLabels, removeLabels or description",
            ));
        }
        Ok(lifecycle.update(&name, &update, &author).await?.into())
    }

    pub(crate) async fn set_key_state(
        &self,
        call: &Call,
        request: v1::SetKeyStateRequest,
    ) -> Result<v1::Key> {
        let (name, lifecycle) = (call.key(&request.name)?, &self.keys.lifecycle);
        let author = call.author("", request.dry_run)?;
        let update = Update {
            disabled: request.disabled,
            archived: request.archived,
            ..Update::default()
        };
        if update == Update::default() {
            return Err(Reason::InvalidArgument.because("give disabled, archived or both"));
        }
        Ok(lifecycle.update(&name, &update, &author).await?.into())
    }

    pub(crate) async fn promote_version(
        &self,
        call: &Call,
        request: v1::PromoteVersionRequest,
    ) -> Result<v1::Key> {
        let name = call.key_version(&request.name, request.version)?;
        let (author, lifecycle) = (call.author("", request.dry_run)?, &self.keys.lifecycle);
        let key = lifecycle.promote(&name, request.version, &author).await?;
        Ok(key.into())
    }

    pub(crate) async fn disable_version(
        &self,
        call: &Call,
        request: v1::DisableVersionRequest,
    ) -> Result<v1::KeyVersion> {
        let allow_primary = request.allow_primary;
        let step = Step::Disable { allow_primary };
        (self.take_step(call, &request.name, request.version, request.dry_run, step)).await
    }

    pub(crate) async fn enable_version(
        &self,
        call: &Call,
        request: v1::EnableVersionRequest,
    ) -> Result<v1::KeyVersion> {
        let step = Step::Enable;
        (self.take_step(call, &request.name, request.version, request.dry_run, step)).await
    }

    pub(crate) async fn destroy_version(
        &self,
        call: &Call,
        request: v1::DestroyVersionRequest,
    ) -> Result<v1::KeyVersion> {
        call.key_version(&request.name, request.version)?;
        let least = self.settings.keys.min_destroy_delay.0;
        let delay = request.delay.map(|delay| fields::duration("delay", delay));
        let delay = (delay.transpose()?).unwrap_or(DEFAULT_DESTROY_DELAY.max(least));
        if delay < least {
            return Err(Reason::InvalidArgument.because(format!(
                "the delay must be at least {} (the server's keys.min_destroy_delay); \
                 the version stops working at once anyway",
                in_days(least)
            )));
        }
        let step = Step::Destroy {
            allow_primary: request.allow_primary,
            delay,
        };
        (self.take_step(call, &request.name, request.version, request.dry_run, step)).await
    }

    pub(crate) async fn restore_version(
        &self,
        call: &Call,
        request: v1::RestoreVersionRequest,
    ) -> Result<v1::KeyVersion> {
        let step = Step::Restore;
        (self.take_step(call, &request.name, request.version, request.dry_run, step)).await
    }

    async fn take_step(
        &self,
        call: &Call,
        name: &str,
        number: u32,
        dry_run: bool,
        step: Step,
    ) -> Result<v1::KeyVersion> {
        let (name, lifecycle) = (call.key_version(name, number)?, &self.keys.lifecycle);
        let author = call.author("", dry_run)?;
        let (key, version, usage) = lifecycle.take_step(&name, number, step, &author).await?;
        Ok(fields::describe_version(&key, &version, usage))
    }

    fn blank_key(
        &self,
        call: &Call,
        name: KeyName,
        purpose: &str,
        placement: &str,
    ) -> Result<KeyRecord> {
        Ok(KeyRecord {
            purpose: fields::or_default(purpose)?,
            placement: fields::or_default(placement)?,
            ..KeyRecord::blank(name, call.identity(), self.keys.lifecycle.clock.now())
        })
    }
}

fn noted(call: &Call, Added { key, made }: Added) -> v1::Key {
    if let Some(algorithm) = made {
        call.note_version(key.latest_version, algorithm);
    }
    key.into()
}

const DEFAULT_DESTROY_DELAY: Duration = Duration::from_hours(30 * 24);
