//! Each of transit's operations, as a call of `kem.v1`.

use kemd_proto::v1;
use kemd_proto::v1::open_result::Outcome;

use super::replies::{self, Answer};
use super::request::{Body, Item};
use super::route::{Action, Route};
use crate::api::{App, Call};
use crate::front::exchange::WASTED_BYTES_PER_UNIT;
use crate::front::reply::Reply;
use crate::model::error::{Reason, Result};

pub(super) async fn answer(app: &App, call: &Call, route: Route, body: Body) -> Result<Reply> {
    let Route { action, key: name } = route;
    let answers = match action {
        Action::Encrypt => encrypt(app, call, name, &body).await?,
        Action::Decrypt => decrypt(app, call, &name, &body).await?,
        Action::Rewrap => rewrap(app, call, &name, &body).await?,
        Action::DataKey { is_wrapped } => {
            let request = v1::GenerateDataKeyRequest {
                name,
                aad: body.items[0].aad()?,
                length: body.data_key_len,
                without_plaintext: is_wrapped,
            };
            let key = app.generate_data_key(call, request).await?;
            vec![Ok(Answer {
                plaintext: (!is_wrapped).then_some(key.plaintext),
                sealed: Some((key.version, key.envelope)),
            })]
        }
        Action::Read => {
            return Ok(replies::key(
                &app.get_key(call, v1::GetKeyRequest { name }).await?,
            ));
        }
        Action::Rotate => {
            let request = v1::RotateKeyRequest {
                name,
                ..Default::default()
            };
            return Ok(replies::key(&app.rotate_key(call, request).await?));
        }
    };
    replies::answers(&body, answers)
}

type Answers = Result<Vec<Result<Answer>>>;

async fn encrypt(app: &App, call: &Call, name: String, body: &Body) -> Answers {
    let (good, faults) = sort(call, body, |item| {
        Ok(v1::SealItem {
            plaintext: item.plaintext()?,
            aad: item.aad()?,
        })
    })?;
    let mut results = Vec::new();
    if !good.is_empty() {
        let request = v1::BatchSealRequest {
            name,
            items: good,
            version: body.version,
            ..Default::default()
        };
        results = app.batch_seal(call, request).await?.results;
    }
    Ok(merge(faults, results.into_iter().map(sealed)))
}

async fn decrypt(app: &App, call: &Call, name: &str, body: &Body) -> Answers {
    let (good, faults) = sort(call, body, |item| {
        Ok(v1::OpenItem {
            envelope: item.envelope(name)?,
            aad: item.aad()?,
            ..Default::default()
        })
    })?;
    let mut results = Vec::new();
    if !good.is_empty() {
        let request = v1::BatchOpenRequest {
            name: name.into(),
            items: good,
        };
        results = app.batch_open(call, request).await?.results;
    }
    Ok(merge(faults, results.into_iter().map(opened)))
}

async fn rewrap(app: &App, call: &Call, name: &str, body: &Body) -> Answers {
    let (good, faults) = sort(call, body, |item| {
        Ok(v1::RewrapItem {
            envelope: item.envelope(name)?,
            aad: item.aad()?,
        })
    })?;
    let mut results = Vec::new();
    if !good.is_empty() {
        let request = v1::BatchRewrapRequest {
            items: good,
            ..Default::default()
        };
        results = app.batch_rewrap(call, request).await?.results;
    }
    Ok(merge(faults, results.into_iter().map(sealed)))
}

/// The items that can be sent on, and for every item whether it is among them.
fn sort<T>(
    call: &Call,
    body: &Body,
    read: impl Fn(&Item) -> Result<T>,
) -> Result<(Vec<T>, Vec<Result<()>>)> {
    let mut good = Vec::new();
    let faults = Vec::from_iter(
        body.items
            .iter()
            .map(|item| read(item).map(|item| good.push(item))),
    );
    let refused = Vec::from_iter(
        faults
            .iter()
            .filter_map(|it| Some(it.as_ref().err()?.reason)),
    );
    if !refused.is_empty() {
        call.owe((body.len / WASTED_BYTES_PER_UNIT) as u64);
        call.refuse_items(&refused)?;
    }
    Ok((good, faults))
}

fn merge(
    faults: Vec<Result<()>>,
    mut answers: impl Iterator<Item = Result<Answer>>,
) -> Vec<Result<Answer>> {
    let mut next = |()| answers.next().expect("one result for each item sent");
    faults
        .into_iter()
        .map(|fault| fault.and_then(&mut next))
        .collect()
}

fn sealed(result: v1::EnvelopeResult) -> Result<Answer> {
    match result.error {
        Some(error) => Err(error.into()),
        None => Ok(Answer {
            plaintext: None,
            sealed: Some((result.version, result.envelope)),
        }),
    }
}

fn opened(result: v1::OpenResult) -> Result<Answer> {
    match result.outcome {
        Some(Outcome::Plaintext(bytes)) => Ok(Answer {
            plaintext: Some(bytes),
            sealed: None,
        }),
        Some(Outcome::Error(error)) => Err(error.into()),
        None => Err(Reason::Internal.because("an item has no result")),
    }
}
