//! Simulated cards with device secrets, enrolled as an operator would enrol them.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, os};

use crate::harness::Kemd;

/// A card's files, which are in the scratch directory of the server that `kemctl` was run for.
pub struct Board {
    directory: PathBuf,
    program: PathBuf,
}

impl Board {
    pub fn new(office: &Kemd, name: &str) -> Self {
        Self::of("KEM_CARD_SIMULATOR", office, name)
    }

    pub fn with_matrix(office: &Kemd, name: &str) -> Self {
        Self::of("KEM_CARD_MATRIX", office, name)
    }

    fn of(variable: &str, office: &Kemd, name: &str) -> Self {
        let directory = office.path(name);
        let program = directory.join("kemd-card-sim");
        let simulator = env::var(variable).expect("set by hsm-driver/rtl/check");
        fs::create_dir(&directory).unwrap();
        os::unix::fs::symlink(simulator, &program).unwrap();
        fs::write(program.with_extension("secret"), format!("{name:32}")).unwrap();
        Self { directory, program }
    }

    /// Makes the domain, if it is new, and this card's ticket for it.
    pub fn enrolled(self, office: &Kemd, domain: &str) -> Self {
        if !office.path(domain).exists() {
            office.ctl(&format!("card domain --out {domain}"));
        }
        let identity = self.file("identity.pem").display().to_string();
        let read = office.ctl(&format!("card identity {} --out {identity}", self.device()));
        office.ctl(&format!(
            "card ticket --domain {domain} --identity {identity} --fingerprint {} --out {}",
            read["fingerprint"].as_str().unwrap(),
            self.ticket().display(),
        ));
        self
    }

    /// From now on, all that crosses the bus is kept for `transcript`.
    pub fn tapped(mut self) -> Self {
        let (draft, tap) = (self.file("draft"), self.file("tap"));
        let program = self.program.display();
        let script = format!("#!/bin/sh\ntee -a \"$0.in\" | '{program}' | tee -a \"$0.out\"\n");
        fs::write(&draft, script).unwrap();
        // A file that this process has had open for writing might not run.
        let copied = Command::new("install").arg(draft).arg(&tap).status();
        assert!(copied.unwrap().success());
        self.program = tap;
        self
    }

    pub fn transcript(&self) -> Vec<u8> {
        (["tap.in", "tap.out"].map(|name| fs::read(self.file(name)).unwrap())).concat()
    }

    pub fn device(&self) -> String {
        format!("sim:{}", self.program.display())
    }

    pub fn ticket(&self) -> PathBuf {
        self.file("ticket.pem")
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }
}

/// A server with these cards and their tickets, not yet started.
pub fn fitted(kemd: Kemd, boards: &[&Board]) -> Kemd {
    let list =
        |item: fn(&Board) -> String| Vec::from_iter(boards.iter().map(|it| item(it))).join(",");
    kemd.with("card.timeout", "20s")
        .with("card.devices", list(Board::device))
        .with("card.tickets", list(|it| it.ticket().display().to_string()))
}
