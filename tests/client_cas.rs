//! What client CAs may vouch for, and what their revocation lists take back.

use rcgen::{
    CrlDistributionPoint, CrlIssuingDistributionPoint, GeneralSubtree, KeyUsagePurpose,
    NameConstraints,
};

use crate::harness::pki::{Cert, alternative_name, as_ca, in_days};
use crate::harness::{Http, Kemd, eventually};
use crate::start_up::check;

/// A server with its local certificate, which trusts `cas` for clients.
fn trusting(cas: &[&Cert], lists: &[String]) -> Kemd {
    let mut kemd = Kemd::new();
    let bundle: String = cas.iter().map(|ca| ca.pem.as_str()).collect();
    kemd.set("tls.client_ca", kemd.write("ca.pem", bundle));
    if !lists.is_empty() {
        kemd.set("tls.crl", kemd.write("ca.crl", lists.concat()));
    }
    kemd
}

/// The client's identity, or why it was refused.
async fn whoami(kemd: &Kemd, client: &Cert) -> Result<String, String> {
    let http = Http::new(kemd.api, &client.credentials(kemd));
    match http.send("GET", "/v1/whoami", "").await {
        Ok(reply) if reply.status == 200 => Ok(reply.json()["identity"].as_str().unwrap().into()),
        Ok(reply) => Err(reply.message()),
        Err(_) => Err("the handshake failed".into()),
    }
}

async fn admits<const N: usize>(kemd: &Kemd, clients: [&Cert; N]) -> [bool; N] {
    let mut admitted = [false; N];
    for (admitted, client) in admitted.iter_mut().zip(clients) {
        *admitted = whoami(kemd, client).await.is_ok();
    }
    admitted
}

#[tokio::test]
async fn the_newest_list_wins_wherever_it_stands() {
    let root = Cert::root("root");
    let [held, revoked, good] = ["held", "revoked", "good"].map(|name| root.issue(name));
    let (old, new) = (root.list(1, &[&held]), root.list(2, &[&revoked]));
    for lists in [[old.clone(), new.clone()], [new, old]] {
        let kemd = trusting(&[&root], &lists).started();
        assert_eq!(
            admits(&kemd, [&held, &revoked, &good]).await,
            [true, false, true]
        );
    }
}

#[tokio::test]
async fn lists_that_do_not_replace_each_other_all_count() {
    let root = Cert::root("root");
    let [a, b, c, d, good] = ["a", "b", "c", "d", "good"].map(|name| root.issue(name));
    let lists = [
        root.list(5, &[&a]),
        root.list(5, &[&b]),
        // The CA's counter was reset.
        root.list_with(1, &[&c], |list| list.this_update = in_days(-1)),
        root.list_with(1, &[&d], |list| {
            list.issuing_distribution_point = Some(CrlIssuingDistributionPoint {
                distribution_point: CrlDistributionPoint {
                    uris: vec!["http://ca.example/shard-2.crl".into()],
                },
                scope: None,
            });
        }),
    ];
    let kemd = trusting(&[&root], &lists).started();
    let admitted = admits(&kemd, [&a, &b, &c, &d, &good]).await;
    assert_eq!(admitted, [false, false, false, false, true]);
}

#[tokio::test]
async fn a_list_belongs_to_the_key_that_signed_it() {
    let root = Cert::root("root");
    let [old, new, retired] = ["issuing"; 3].map(|name| root.sub_ca(name));
    let (of_old, of_new) = (old.issue("a"), new.issue("b"));
    let (good_of_old, good_of_new) = (old.issue("c"), new.issue("d"));
    let lists = [
        retired.list(9, &[&good_of_old]),
        old.list(1, &[&of_old, &good_of_new]),
        new.list(2, &[&of_new]),
    ];
    for cas in [&[&root][..], &[&old, &new]] {
        let kemd = trusting(cas, &lists).started();
        let admitted = admits(&kemd, [&of_old, &of_new, &good_of_old, &good_of_new]).await;
        assert_eq!(admitted, [false, false, true, true]);
    }
}

#[tokio::test]
async fn a_revoked_ca_admits_nobody_even_if_it_is_trusted() {
    let root = Cert::root("root");
    let (revoked, good) = (root.sub_ca("revoked"), root.sub_ca("good"));
    let below = revoked.sub_ca("below");
    let clients = [&revoked, &below, &good].map(|ca| ca.issue("app"));
    for cas in [&[&root][..], &[&below, &revoked, &root], &[&revoked, &good]] {
        let kemd = trusting(cas, &[root.list(1, &[&revoked])]).started();
        assert_eq!(
            admits(&kemd, clients.each_ref()).await,
            [false, false, true]
        );
        assert_eq!(kemd.log().contains("a client CA is revoked"), cas.len() > 1);
    }
}

#[tokio::test]
async fn an_appended_list_reaches_an_open_connection() {
    let root = Cert::root("root");
    let middle = root.sub_ca("middle");
    let kemd = trusting(&[&root, &middle], &[root.list(1, &[])]).started();
    let client = kemd
        .client_as(&middle.issue("app").credentials(&kemd))
        .await;
    let call = async || client.call(kemd_proto::v1::WhoAmIRequest {}).await;
    call().await.unwrap();
    kemd.write("ca.crl", root.list(1, &[]) + &root.list(2, &[&middle]));
    eventually("the caller is told", async || {
        call()
            .await
            .is_err_and(|error| error.to_string().contains("is revoked"))
    })
    .await;
}

#[tokio::test]
async fn a_list_with_a_damaged_signature_is_not_passed_over() {
    let root = Cert::root("root");
    let middle = root.sub_ca("middle");
    let damaged = |ca: &Cert| {
        let mut blocks = kemd_formats::text::pem_blocks(ca.list(1, &[]).as_bytes()).unwrap();
        *blocks[0].contents.last_mut().unwrap() ^= 1;
        kemd_formats::text::encode_pem("X509 CRL", &blocks[0].contents).to_string()
    };
    let (passed, said) = check(&trusting(&[&root], &[damaged(&root)]));
    assert!(
        !passed && said.contains("ca.crl") && said.contains("does not verify"),
        "{said}"
    );

    // Only a handshake shows this CA's key.
    let kemd = trusting(&[&root], &[damaged(&middle)]).started();
    assert_eq!(
        admits(&kemd, [&middle.issue("a"), &root.issue("b")]).await,
        [false, true]
    );
}

#[tokio::test]
async fn a_spiffe_id_must_be_that_of_a_leaf_svid() {
    const ID: &str = "spiffe://example.org/shop/API_v1.2";
    let root = Cert::root("root");
    let kemd = trusting(&[&root], &[]).started();
    let also = |name| {
        root.issue_with(ID, |params| {
            params.subject_alt_names.push(alternative_name(name))
        })
    };
    let with_usage = |usage| root.issue_with(ID, |params| params.key_usages = vec![usage]);
    assert_eq!(
        whoami(&kemd, &also("api.shop")).await,
        Ok(format!("cert:{ID}"))
    );
    for (client, cause) in [
        (also("https://example.org"), "no other URI"),
        (also("spiffe://example.org/b"), "no other URI"),
        (with_usage(KeyUsagePurpose::KeyCertSign), "keyCertSign"),
        (with_usage(KeyUsagePurpose::CrlSign), "cRLSign"),
        (root.issue_with(ID, as_ca), "handshake"),
        (root.issue("spiffe://example.org"), "no path"),
        (root.issue("spiffe://example.org/"), "segment"),
        (root.issue("spiffe://example.org/a/../admin"), "segment"),
        (root.issue("spiffe://example.org/a?b"), "segment"),
        (root.issue("spiffe://example.org/%61"), "segment"),
        (root.issue("spiffe://user@example.org/a"), "trust domain"),
        (root.issue("spiffe://example.org:443/a"), "trust domain"),
        (root.issue("spiffe://Example.org/a"), "trust domain"),
    ] {
        let refusal = whoami(&kemd, &client).await.unwrap_err();
        assert!(refusal.contains(cause), "{cause}: {refusal}");
    }
    let issue = "credentials issue spiffe://example.org --out x";
    crate::cli::fails(&kemd, issue, 1, "it has no path");
}

#[tokio::test]
async fn a_ca_keeps_to_its_own_name_constraints_and_trust_domain() {
    let root = Cert::root("root");
    let shop = root.sub_ca_with("shop", |params| {
        params.name_constraints = Some(NameConstraints {
            permitted_subtrees: vec![GeneralSubtree::DnsName("shop.example".into())],
            excluded_subtrees: Vec::new(),
        });
    });
    let spire = root.sub_ca_with("spire", |params| {
        params.subject_alt_names = vec![alternative_name("spiffe://a.example")];
    });
    let clients = [
        shop.issue("api.shop.example"),
        shop.issue("kemd-admin"),
        shop.issue("spiffe://a.example/x"),
        spire.issue("spiffe://a.example/x"),
        spire.sub_ca("nested").issue("spiffe://b.example/x"),
    ];
    for cas in [&[&root][..], &[&shop, &spire]] {
        let kemd = trusting(cas, &[]).started();
        let admitted = admits(&kemd, clients.each_ref()).await;
        assert_eq!(admitted, [true, false, false, true, false]);
    }
}

#[tokio::test]
async fn a_confined_ca_vouches_only_for_its_names() {
    let (root, partner) = (Cert::root("root"), Cert::root("partner"));
    let (team, partners_own) = (root.sub_ca("team"), partner.sub_ca("issuing"));
    let mut kemd = trusting(&[&root, &partners_own], &[]);
    let [partner_file, team_file] = [("partner.pem", &partner), ("team.pem", &team)]
        .map(|(name, ca)| kemd.write(name, &ca.pem).display().to_string());
    kemd.set(
        "tls.confined_cas",
        format!("{partner_file}=spiffe://p.example, {partner_file} = *.P.example,{team_file}=s*"),
    );
    kemd.start();
    for (ca, name, admitted) in [
        (&partner, "spiffe://p.example/billing", true),
        (&partner, "api.p.example", true),
        (&partner, "kemd-admin", false),
        (&partner, "spiffe://p.example.org/billing", false),
        (&partner, "spiffe://ours.example/api.p.example", false),
        (&partners_own, "api.p.example", true),
        (&partners_own, "kemd-admin", false),
        (&team, "shop", true),
        (&team, "spiffe://ours.example/shop", false),
        (&team.sub_ca("below"), "kemd-admin", false),
        (&root, "kemd-admin", true),
    ] {
        match whoami(&kemd, &ca.issue(name)).await {
            Ok(_) => assert!(admitted, "{name}"),
            Err(why) => assert!(
                !admitted && why.contains("tls.confined_cas"),
                "{name}: {why}"
            ),
        }
    }
    kemd.set("tls.confined_cas", team_file);
    assert!(matches!(check(&kemd), (false, said) if said.contains("FILE=NAMES")));
}

#[test]
fn an_expired_ca_is_reported_but_does_not_hold_the_gauge() {
    let expiring = |days| {
        Cert::new("root", None, |params| {
            as_ca(params);
            params.not_after = in_days(days);
        })
    };
    let (expired, next, last) = (expiring(-5), expiring(30), expiring(60));
    for (cas, days) in [(&[&last, &expired, &next][..], 30), (&[&expired], -5)] {
        let kemd = trusting(cas, &[]).started();
        let expiry = kemd.metric("kemd_certificate_expiry_timestamp_seconds", &["client_ca"]);
        assert!((expiry as i64 - in_days(days).unix_timestamp()).abs() < 3600);
        assert!(kemd.log().contains("a client CA has expired"));
        assert!(matches!(check(&kemd), (true, said) if said.contains("a client CA has expired")));
    }
}
