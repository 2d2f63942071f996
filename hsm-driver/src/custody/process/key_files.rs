//! Keeps the network process from the two files that would let it copy keys: it could read the
//! master key, or name itself the backup recipient and take a backup.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus,
    path_beneath_rules,
};
use rustix::fs::{Mode, StatVfsMountFlags, statvfs};
use rustix::process::geteuid;
use serde::{Deserialize, Serialize};

use crate::custody::{Config, Protection};

/// Where the files are, and what is beside them by right.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct KeyFiles {
    master_key: PathBuf,
    backup_recipient: PathBuf,
    pin: Option<PathBuf>,
}

/// The directory that was given up, by its real path, or what stood in the way.
pub(super) type GivenUp = io::Result<PathBuf>;

impl KeyFiles {
    pub(super) fn of(config: &Config) -> Self {
        let absolute = |path: &PathBuf| {
            // A frame carries paths as text.
            let absolute = path::absolute(path).ok().filter(|it| it.to_str().is_some());
            absolute.unwrap_or_else(|| path.clone())
        };
        let pin = config.token.as_ref().and_then(|it| it.pin_file.as_ref());
        Self {
            master_key: absolute(&config.master_key_file),
            backup_recipient: absolute(&config.backup_recipient),
            pin: pin.map(absolute),
        }
    }

    /// Has this thread, and those that it starts, give up the master key's directory for good,
    /// unless that would cost them one of the directories `in_use`.
    ///
    /// Landlock can only allow, so this allows whatever is beside the way down to that directory. A
    /// file that is later put right on the way, as by an atomic replacement, is out of reach too.
    pub(super) fn give_up(&self, in_use: &[PathBuf]) -> GivenUp {
        let directory = fs::canonicalize(self.master_key.parent().unwrap_or(Path::new("/")))?;
        self.require_no_other_file_in(&directory)?;
        for used in in_use {
            let used = nearest_existing(&path::absolute(used)?)?;
            if used.starts_with(&directory) || directory.starts_with(&used) {
                let problem = format!("{CURE}, apart from {used:?}");
                return Err(io::Error::other(problem));
            }
        }

        let mut beside = Vec::new();
        for (below, ancestor) in directory.ancestors().zip(directory.ancestors().skip(1)) {
            for entry in fs::read_dir(ancestor)? {
                let entry = entry?;
                // A rule for a link would allow its target, which may be on the way.
                if entry.path() != below && entry.file_type().is_ok_and(|it| !it.is_symlink()) {
                    beside.push(entry.path());
                }
            }
        }
        let access = AccessFs::from_all(ABI::V3) & !AccessFs::ReadDir;
        let restrict = || {
            let ruleset = Ruleset::default().handle_access(access)?.create()?;
            (ruleset.add_rules(path_beneath_rules(beside, access))?).restrict_self()
        };
        match restrict().map_err(io::Error::other)?.ruleset {
            RulesetStatus::NotEnforced => Err(io::Error::other("this kernel has no Landlock")),
            _ => Ok(directory),
        }
    }

    /// What this process can still do to the files, found by trying, or could after a `chmod`.
    pub(super) fn protections(&self, given_up: Option<&GivenUp>) -> [Protection; 2] {
        let Self {
            master_key,
            backup_recipient: recipient,
            ..
        } = self;
        let obstacle = given_up.and_then(|it| it.as_ref().err());
        let obstacle = obstacle.map_or(String::new(), |cause| format!("; {cause}"));
        let given_up = given_up.and_then(|it| it.as_deref().ok());
        let can_grant = |path: &Path, rights| can_grant_itself(path, rights, given_up);

        // What lies behind a closed directory cannot be tried, so it is taken to be in reach.
        let is_readable = File::open(master_key).is_ok()
            || can_grant(master_key, Mode::RUSR)
            || any_step(master_key, |_, directory| can_grant(directory, Mode::XUSR));
        let unread = match is_readable {
            true => Err(format!(
                "the network process can read {master_key:?}{obstacle}"
            )),
            false => Ok("the network process cannot read the master key file"),
        };
        let is_writable = File::options().write(true).open(recipient).is_ok()
            || can_grant(recipient, Mode::WUSR)
            || any_step(recipient, |step, directory| {
                can_replace(step, directory) || can_grant(directory, Mode::WUSR | Mode::XUSR)
            });
        let unwritten = match is_writable {
            true => Err(format!(
                "the network process can write or replace {recipient:?}"
            )),
            false => Ok("the network process cannot choose who can open backups"),
        };
        [
            Protection::new("master-key-file", unread),
            Protection::new("backup-recipient", unwritten),
        ]
    }

    /// Any other file may be one that a library opens by itself, such as a database's CA.
    fn require_no_other_file_in(&self, directory: &Path) -> io::Result<()> {
        let own = [&self.master_key, &self.backup_recipient];
        let own = Vec::from_iter(own.into_iter().chain(&self.pin).map(|it| it.file_name()));
        for entry in fs::read_dir(directory)? {
            let name = entry?.file_name();
            // Kubernetes keeps a volume's contents under names that start with dots.
            if !own.contains(&Some(&name)) && !name.as_encoded_bytes().starts_with(b".") {
                return Err(io::Error::other(CURE));
            }
        }
        Ok(())
    }
}

/// Whether `test` holds for any file, directory or link on the way to `path`, given with the
/// directory that it is in. A way that has no end counts too.
fn any_step(path: &Path, test: impl Fn(&Path, &Path) -> bool) -> bool {
    let mut ways = vec![path.to_owned()];
    for _ in 0..=MAX_LINKS {
        let Some(way) = ways.pop() else { return false };
        for (step, directory) in way.ancestors().zip(way.ancestors().skip(1)) {
            if test(step, directory) {
                return true;
            }
            if let (Ok(target), Ok(real)) = (fs::read_link(step), fs::canonicalize(directory)) {
                ways.push(real.join(target));
            }
        }
    }
    true
}

/// Whether the mode of `path` withholds any of `rights` from this process, which can change it.
fn can_grant_itself(path: &Path, rights: Mode, given_up: Option<&Path>) -> bool {
    let (Ok(real), Ok(metadata)) = (fs::canonicalize(path), fs::metadata(path)) else {
        return false;
    };
    // Landlock allows a `chmod`, but nothing comes of one in that directory or on the way to it.
    let is_given_up = given_up.is_some_and(|it| real.starts_with(it) || it.starts_with(&real));
    metadata.uid() == geteuid().as_raw()
        && !Mode::from_raw_mode(metadata.mode()).contains(rights)
        && !is_given_up
        && !statvfs(path).is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::RDONLY))
}

fn can_replace(entry: &Path, directory: &Path) -> bool {
    !entry.ends_with("..")
        && tempfile::tempfile_in(directory).is_ok()
        && !is_stuck(entry, directory)
}

/// Whether the sticky bit keeps this process from replacing `entry`, as it does in `/tmp`.
fn is_stuck(entry: &Path, directory: &Path) -> bool {
    let (Ok(entry), Ok(directory)) = (fs::symlink_metadata(entry), fs::metadata(directory)) else {
        return false;
    };
    let may_replace = [0, entry.uid(), directory.uid()].contains(&geteuid().as_raw());
    Mode::from_raw_mode(directory.mode()).contains(Mode::SVTX) && !may_replace
}

fn nearest_existing(path: &Path) -> io::Result<PathBuf> {
    let mut existing = path.ancestors().flat_map(fs::canonicalize);
    existing.next().ok_or(ErrorKind::NotFound.into())
}

const CURE: &str = "give it a directory of its own";
/// As many as the kernel follows.
const MAX_LINKS: usize = 40;

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, chown, symlink};
    use std::thread;

    use rustix::process::Uid;
    use tempfile::TempDir;

    use super::*;

    fn layout() -> (TempDir, KeyFiles) {
        let root = TempDir::new().unwrap();
        let path = |name| root.path().join(name);
        for directory in ["keys", "data"] {
            fs::create_dir(path(directory)).unwrap();
        }
        fs::write(path("keys/master.key"), "secret").unwrap();
        symlink(path("keys"), path("link")).unwrap();
        let files = KeyFiles {
            master_key: path("keys/master.key"),
            backup_recipient: path("keys/recipient.pem"),
            pin: None,
        };
        (root, files)
    }

    fn in_force(files: &KeyFiles) -> [bool; 2] {
        files.protections(None).map(|it| it.in_force)
    }

    #[test]
    fn nothing_is_given_up_if_something_needed_would_go_too() {
        let (root, files) = layout();
        for used in ["", "keys", "link/below", "not-made-yet"] {
            let refusal = files.give_up(&[root.path().join(used)]).unwrap_err();
            assert!(refusal.to_string().contains("apart from"), "{used}");
        }
        fs::write(root.path().join("keys/database-ca.pem"), "").unwrap();
        assert!(files.give_up(&[]).is_err());
        assert_eq!(in_force(&files), [false; 2]);
    }

    #[test]
    #[ignore = "needs a kernel with Landlock"]
    fn the_key_directory_goes_and_its_neighbours_stay() {
        let (root, files) = layout();
        let path = |name| root.path().join(name);
        fs::write(&files.backup_recipient, "").unwrap();
        set_mode(&files.backup_recipient, 0o400);
        set_mode(&path("keys"), 0o500);
        let confined = || {
            let given_up = files.give_up(&[path("data")]);
            let protections = files.protections(Some(&given_up));
            assert_eq!(protections.map(|it| it.in_force), [true; 2]);
            // Whatever the modes, from here on.
            set_mode(&path("keys"), 0o700);
            assert!(fs::remove_file(&files.backup_recipient).is_err());
            assert!(fs::read(path("link/master.key")).is_err());
            assert!(fs::hard_link(path("keys/master.key"), path("data/copy")).is_err());
            assert!(fs::rename(path("keys"), path("data/keys")).is_err());
            fs::write(path("data/draft"), "text").unwrap();
            fs::rename(path("data/draft"), path("data/policy")).unwrap();
            fs::read(path("data/policy")).unwrap();
        };
        thread::scope(|scope| scope.spawn(confined).join().unwrap());
    }

    #[test]
    #[ignore = "needs root, to act as another user"]
    fn the_recipient_is_safe_only_if_nothing_on_the_way_to_it_can_be_replaced() {
        let (root, files) = layout();
        let path = |name| root.path().join(name);
        for name in ["data/keys", "sticky/theirs", "sticky/ours/keys"] {
            fs::create_dir_all(path(name)).unwrap();
        }
        for (name, mode) in [("", 0o755), ("keys", 0o755), ("sticky", 0o1777)] {
            set_mode(&path(name), mode);
        }
        for name in ["data", "sticky/ours"] {
            chown(path(name), Some(USER), None).unwrap();
        }
        set_mode(&path("sticky/ours"), 0o500);
        symlink("../data/recipient.pem", path("keys/out.pem")).unwrap();
        symlink("out.pem", path("keys/out-in-two.pem")).unwrap();
        symlink("../keys", path("data/back")).unwrap();
        symlink("loop.pem", path("keys/loop.pem")).unwrap();

        as_user(|| {
            for (name, is_safe) in [
                ("keys/recipient.pem", true),
                ("link/recipient.pem", true),
                ("data/../keys/recipient.pem", true),
                ("sticky/theirs/recipient.pem", true),
                ("data/keys/recipient.pem", false),
                ("data/back/recipient.pem", false),
                ("keys/out.pem", false),
                ("keys/out-in-two.pem", false),
                ("keys/loop.pem", false),
                ("sticky/recipient.pem", false),
                ("sticky/ours/keys/recipient.pem", false),
            ] {
                let files = KeyFiles {
                    backup_recipient: path(name),
                    ..files.clone()
                };
                assert_eq!(in_force(&files)[1], is_safe, "{name}");
            }
        });
    }

    #[test]
    #[ignore = "needs root, to act as another user"]
    fn a_mode_does_not_keep_out_the_owner() {
        // What is the user's, its mode, and whether each protection holds.
        for (owned, mode, expected) in [
            ("data", 0o000, [true, true]),
            ("keys/master.key", 0o000, [false, true]),
            ("keys/recipient.pem", 0o400, [true, false]),
            ("keys", 0o500, [true, false]),
            ("keys", 0o600, [false, false]),
            ("", 0o500, [true, false]),
            ("", 0o000, [false, false]),
        ] {
            let (root, direct) = layout();
            let path = |name| root.path().join(name);
            fs::write(&direct.backup_recipient, "").unwrap();
            symlink("keys/master.key", path("key-link")).unwrap();
            symlink("keys/recipient.pem", path("recipient-link")).unwrap();
            let linked = KeyFiles {
                master_key: path("key-link"),
                backup_recipient: path("recipient-link"),
                pin: None,
            };
            for (name, mode) in [
                ("", 0o755),
                ("keys", 0o755),
                ("keys/master.key", 0o600),
                ("keys/recipient.pem", 0o600),
                (owned, mode),
            ] {
                set_mode(&path(name), mode);
            }
            chown(path(owned), Some(USER), None).unwrap();
            let found = as_user(|| [&direct, &linked].map(in_force));
            assert_eq!(found, [expected; 2], "{owned:?}, {mode:o}");
        }
    }

    fn set_mode(path: &Path, mode: u32) {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }

    fn as_user<T: Send>(act: impl FnOnce() -> T + Send) -> T {
        let act = || {
            rustix::thread::set_thread_uid(Uid::from_raw(USER)).unwrap();
            act()
        };
        thread::scope(|scope| scope.spawn(act).join().unwrap())
    }

    const USER: u32 = 65532;
}
