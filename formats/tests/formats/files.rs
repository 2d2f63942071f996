use std::fs;
use std::io::{self, ErrorKind};

use kemd_formats::files;

#[test]
fn a_read_is_whole_up_to_its_limit_and_refused_past_it() {
    let bytes: Vec<u8> = (0..=250).cycle().take(16385).collect();
    for len in [0, 1, 4095, 4096, 4097, 8192, 16384] {
        let read = files::read_from(&bytes[..len], 16384).unwrap();
        assert_eq!(*read, bytes[..len]);
    }
    let error = files::read_from(&bytes[..], 16384).unwrap_err();
    assert_eq!(error.to_string(), "it is larger than 16 KiB");
    let endless = files::read_from(io::repeat(0), 1 << 20).unwrap_err();
    assert_eq!(endless.kind(), ErrorKind::FileTooLarge);
}

#[test]
fn a_failed_replacement_leaves_the_old_file_and_nothing_else() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("secret");
    files::replace(&path, b"old", |_| Ok(())).unwrap();
    files::replace(&path, b"new", |_| Err(ErrorKind::Other.into())).unwrap_err();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}
