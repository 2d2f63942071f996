//! Fresh tokens, and an operator's own way in to them.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use cryptoki::context::Pkcs11;
use cryptoki::mechanism::Mechanism;
use cryptoki::object::{Attribute, ObjectClass, ObjectHandle};
use cryptoki::session::Session;
use kemd_hsm_driver::Error;
use kemd_hsm_driver::pkcs11::{Token, TokenConfig};
use parking_lot::{Mutex, MutexGuard};
use tempfile::TempDir;

pub(crate) const PIN: &str = "correct Horse 9";

pub(crate) struct Fixture {
    pub(crate) config: TokenConfig,
    pub(crate) directory: TempDir,
    /// A module has one state for the whole process.
    _turn: MutexGuard<'static, ()>,
}

impl Fixture {
    pub(crate) fn nss() -> Self {
        let mut fixture = Self::new("KEM_NSS_MODULE", "NSS Certificate DB");
        fs::create_dir(fixture.storage()).unwrap();
        let database = format!("sql:{}", fixture.storage().display());
        run(Command::new("certutil")
            .args(["-N", "-d", &database, "-f"])
            .arg(fixture.pin_file()));
        fixture.config.module_parameters = Some(format!("configdir='{database}'"));
        fixture
    }

    /// NSS behind a copy of quirky_module.c.
    pub(crate) fn quirky() -> Self {
        let mut fixture = Self::nss();
        fixture.config.module = fixture.directory.path().join("module.so");
        let built = env::var_os("KEM_QUIRKY_MODULE").unwrap();
        fs::copy(built, &fixture.config.module).unwrap();
        fixture
    }

    pub(crate) fn turn_on(&self, quirk: &str) {
        fs::write(self.config.module.with_added_extension(quirk), "").unwrap();
    }

    /// A token of its own, in the store that `SOFTHSM2_CONF` names.
    pub(crate) fn softhsm(label: &str) -> Self {
        env::var_os("SOFTHSM2_CONF").expect("SOFTHSM2_CONF names a scratch store");
        let fixture = Self::new("KEM_SOFTHSM_MODULE", label);
        let options = [
            "--init-token",
            "--free",
            "--label",
            label,
            "--pin",
            PIN,
            "--so-pin",
            PIN,
        ];
        run(Command::new("softhsm2-util").args(options));
        fixture
    }

    /// Resets the user PIN of a SoftHSM2 token, as its security officer.
    pub(crate) fn set_pin(&self, pin: &str) {
        let options = ["--init-pin", "--login", "--so-pin", PIN, "--new-pin", pin];
        let mut tool = Command::new("pkcs11-tool");
        tool.arg("--module").arg(&self.config.module).args(options);
        run(tool.arg("--token-label").args(&self.config.token));
    }

    pub(crate) fn open(&self) -> Result<Arc<Token>, Error> {
        Token::open(self.config.clone())
    }

    /// The message with which opening fails.
    pub(crate) fn refusal(&self) -> String {
        configuration_error(self.open())
    }

    pub(crate) fn pin_file(&self) -> PathBuf {
        self.directory.path().join("pin")
    }

    pub(crate) fn storage(&self) -> PathBuf {
        self.directory.path().join("nss")
    }

    /// Ends all sessions behind the driver's back, as a token's restart does.
    pub(crate) fn drop_sessions(&self) {
        Pkcs11::new(&self.config.module)
            .unwrap()
            .finalize()
            .unwrap();
    }

    /// A session beside those of the open token, which shares their login.
    pub(crate) fn session(&self) -> Session {
        let module = Pkcs11::new(&self.config.module).unwrap();
        let label = |slot| module.get_token_info(slot).unwrap().label().to_owned();
        let mut slots = module.get_slots_with_token().unwrap().into_iter();
        let slot = slots.find(|&slot| Some(label(slot)) == self.config.token);
        module.open_rw_session(slot.unwrap()).unwrap()
    }

    pub(crate) fn objects(&self, class: ObjectClass) -> Vec<ObjectHandle> {
        self.session()
            .find_objects(&[Attribute::Class(class)])
            .unwrap()
    }

    pub(crate) fn add_aes_key(&self, label: &str, may_decrypt: bool) {
        let template = [
            Attribute::Token(true),
            Attribute::Label(label.into()),
            Attribute::ValueLen(32.into()),
            Attribute::Sensitive(true),
            Attribute::Extractable(false),
            Attribute::Encrypt(true),
            Attribute::Decrypt(may_decrypt),
        ];
        self.session()
            .generate_key(&Mechanism::AesKeyGen, &template)
            .unwrap();
    }

    fn new(module_variable: &str, label: &str) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let directory = TempDir::new().unwrap();
        let pin_file = directory.path().join("pin");
        fs::write(&pin_file, format!("{PIN}\n")).unwrap();
        let mut config =
            TokenConfig::new(env::var_os(module_variable).expect(module_variable).into());
        config.token = Some(label.into());
        config.pin_file = Some(pin_file);
        config.sessions = 2;
        Self {
            config,
            directory,
            _turn: TURN.lock(),
        }
    }
}

pub(crate) fn configuration_error<T>(result: Result<T, Error>) -> String {
    match result.err() {
        Some(Error::Configuration(message)) => message,
        other => panic!("expected a configuration error, got {other:?}"),
    }
}

fn run(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
}
