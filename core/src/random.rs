use zeroize::Zeroizing;

use crate::Error;

/// A source of cryptographically secure random bytes.
pub trait Random {
    /// Fills `out`, as one request: known-answer generators depend on where requests end.
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error>;

    /// Makes a request whose bytes nobody reads. Only a repeatable generator needs to honour it.
    fn skip(&mut self, len: usize) -> Result<(), Error> {
        self.fill(&mut vec![0; len])
    }
}

/// The operating system's generator.
#[derive(Clone, Copy, Debug, Default)]
pub struct SystemRandom;

impl Random for SystemRandom {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        getrandom::fill(out).map_err(|error| Error::Random(error.to_string()))
    }

    fn skip(&mut self, _: usize) -> Result<(), Error> {
        Ok(())
    }
}

/// One request for `len` secret bytes: `rand(len)` in the specifications.
pub(crate) fn draw(random: &mut dyn Random, len: usize) -> Result<Zeroizing<Vec<u8>>, Error> {
    let mut bytes = Zeroizing::new(vec![0; len]);
    random.fill(&mut bytes)?;
    Ok(bytes)
}

/// Hands out bytes that were drawn before.
pub(crate) struct Replay<'a>(pub(crate) &'a [u8]);

impl Random for Replay<'_> {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        let bytes = self.0.split_off(..out.len());
        out.copy_from_slice(bytes.ok_or_else(|| Error::Random("the vector ran out".into()))?);
        Ok(())
    }
}
