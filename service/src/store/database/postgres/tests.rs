//! How URLs are read. `tests/postgres` compares their effect with psql's, on real servers.

use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;

use super::{Cluster, password_file};

#[test]
fn each_form_names_its_role_hosts_and_database() {
    for (url, meaning) in [
        ("u:p@h/d", "u:p h:5432 d"),
        ("u:p@h:1,[::1]:2,i/d", "u:p h:1,::1:2,i:5432 d"),
        ("u:p@/d?host=/run/pg&port=7", "u:p /run/pg:7 d"),
        ("u:p@%2Frun%2Fpg/d", "u:p /run/pg:5432 d"),
        ("u:p@h/d?host=a,b&port=7&dbname=e", "u:p a:7,b:7 e"),
        ("u:p@h", "u:p h:5432 u"),
        ("u:a#b?c@h/d", "u:a#b?c h:5432 d"),
        ("u@server:a@b%2F%@h/d", "u@server:a@b/% h:5432 d"),
        ("u:YQ==@h/d", "u:YQ== h:5432 d"),
        (
            "h?user=u@server&password=a+b",
            "u@server:a+b h:5432 u@server",
        ),
        ("", "env:secret elsewhere:5432 env"),
    ] {
        let Cluster { login, hosts, .. } = read(url).unwrap();
        let hosts: Vec<_> = hosts
            .iter()
            .map(|host| format!("{}:{}", host.name, host.port))
            .collect();
        let (user, database) = (login.get_user().unwrap(), login.get_dbname().unwrap());
        let password = str::from_utf8(login.get_password().unwrap()).unwrap();
        assert_eq!(
            format!("{user}:{password} {} {database}", hosts.join(",")),
            meaning
        );
    }
}

#[test]
fn what_hosting_services_add_is_accepted() {
    for (query, ignored) in [
        (
            "sslmode=require&channel_binding=require&options=endpoint%3Dep-1",
            "",
        ),
        (
            "pgbouncer=true&connection_limit=1&schema=public",
            "connection_limit pgbouncer schema",
        ),
        ("sslmode=require&supa=base-pooler.x", "supa"),
        (
            "sslmode=verify-full&gssencmode=disable&target_session_attrs=read-write",
            "",
        ),
        ("ssl=true&connect_timeout=10&keepalives_idle=30&", ""),
        ("ssl-mode=VERIFY-CA&statement-cache-capacity=0", ""),
    ] {
        assert_eq!(
            read(&format!("h/d?{query}")).unwrap().ignored().join(" "),
            ignored
        );
    }
    let cluster = read("h/d?options=-c+a%3D1&options[b]=2%203").unwrap();
    assert_eq!(cluster.login.get_options(), Some("-c a=1 -c b=2\\ 3"));
}

#[test]
fn what_cannot_be_given_is_refused_by_name_alone() {
    for parameter in [
        "channel_binding=secret",
        "chanel_binding=secret",
        "connect_timeout=secret",
        "gssencmode=require",
        "hostaddr=secret",
        "password=secret%FF",
        "port=secret",
        "replication=database",
        "require_auth=gss",
        "requirepeer=secret",
        "service=secret",
        "ssl_max_protocol_version=TLSv1.1",
        "sslaccept=secret",
        "sslcert=secret",
        "sslcertmode=require",
        "sslcrldir=secret",
        "sslmode=secret",
        "sslnegotiation=direct",
        "sslrootcert=/secret",
        "ssmode=secret",
        "target_session_attrs=standby",
    ] {
        let refusal = format!(
            "{:#}",
            read(&format!("h/d?{parameter}")).err().expect(parameter)
        );
        let name = parameter.split('=').next().unwrap();
        assert!(
            refusal.contains(name) && !refusal.contains("secret"),
            "{refusal}"
        );
    }
    let refusal = read("u:secret/secret@h/d").err().unwrap().to_string();
    assert!(
        refusal.contains("%2F") && !refusal.contains("secret"),
        "{refusal}"
    );
}

#[test]
fn the_password_file_gives_its_first_match_if_it_is_private() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        "\u{feff}h:1:d:u:a\\:b\\\\\r\n# note\r\nh:1\r\n*:*:*:u:any\r\n",
    )
    .unwrap();
    let look_up = |host, user| {
        password_file::look_up(file.path(), [host, "1", "d", user]).map(|it| it.to_string())
    };
    assert_eq!(look_up("h", "u").as_deref(), Some("a:b\\"));
    assert_eq!(look_up("i", "u").as_deref(), Some("any"));
    assert_eq!(look_up("h", "v"), None);
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();
    assert_eq!(look_up("h", "u"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_url_panics(url in "([:@/?&=,%#é0a\\[\\]]|host=|port=|hostaddr=){0,16}") {
        let _ = read(&url);
    }
}

fn read(url: &str) -> anyhow::Result<Cluster> {
    let variables = [
        ("HOME", "/nonexistent"),
        ("PGUSER", "env"),
        ("PGPASSWORD", "secret"),
        ("PGHOST", "elsewhere"),
    ];
    Cluster::new(url, |name| {
        Some(variables.iter().find(|it| it.0 == name)?.1.into())
    })
}
