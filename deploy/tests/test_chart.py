"""The chart on a real API server, and its pods' containers under runc."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from cluster import Namespace
from harness import (
    CHART,
    PATIENCE,
    PROGRAMS,
    ROOT,
    assert_decapsulates,
    attempt,
    get,
    kemctl,
    run,
    wait_for,
    wait_until_ready,
)

LEAST = {"masterKey": {"existingSecret": "kemd-master-key"}, "tls": {"existingSecret": "kemd-tls"}}
PRODUCTION = yaml.safe_load((ROOT / "deploy/production.yaml").read_text())
EVERYTHING = PRODUCTION | {
    "tokenIssuers": [
        {"name": "here", "issuer": "https://localhost", "audience": "kemd", "inCluster": True},
        {"name": "other", "issuer": "https://localhost:1", "audience": "kemd"},
    ],
    "tls": {
        "crlSecret": "kemd-crl",
        "clientCaSecret": "clients",
        "certManager": {"issuerRef": {"name": "kemd-ca"}},
    },
    "autoscaling": {"enabled": True},
    "card": {"resource": "example.com/kem-card", "devices": ["/dev/uio0", "/dev/uio1"]},
    "settings": {"limits": {"queued_work": 2_000_000}},
    "networkPolicy": {"clients": [{"podSelector": {}}], "egress": [{"ports": [{"port": 4317}]}]},
    "image": {"digest": f"sha256:{'0' * 64}", "pullSecrets": [{"name": "pull"}]},
    "podLabels": {"team": "platform"},
    "podAnnotations": {"note": "true"},
    "nodeSelector": {"pool": "kem"},
    "tolerations": [{"operator": "Exists"}],
    "extraEnv": [{"name": "PGSSLMODE", "value": "verify-full"}],
    "extraVolumes": [{"name": "jwks", "configMap": {"name": "jwks"}}],
    "extraVolumeMounts": [{"name": "jwks", "mountPath": "/etc/kemd/jwks"}],
}
SEPARATE = {"keyProcess": {"separate": True}}
STATUS_GRANT = '[[grant]]\ncallers = ["cert:kemd-backup"]\nkeys = ["*"]\nrights = ["status"]\n'


def render(values) -> subprocess.CompletedProcess[str]:
    return attempt("helm", "template", "kemd", CHART, "--values", "-", stdin=json.dumps(values))


@pytest.mark.parametrize("values", [LEAST, PRODUCTION, EVERYTHING, EVERYTHING | SEPARATE])
def test_it_renders_the_same_twice_and_makes_no_secret(values):
    run("helm", "lint", "--strict", CHART, "--values", "-", stdin=json.dumps(values))
    first = render(values).stdout
    assert first == render(values).stdout
    kinds = {document["kind"] for document in yaml.safe_load_all(first) if document}
    assert "Deployment" in kinds
    assert "Secret" not in kinds


@pytest.mark.parametrize("values", [LEAST, PRODUCTION, LEAST | {"backup": PRODUCTION["backup"]}])
def test_every_claim_is_mounted_by_a_pod_made_at_install(values):
    """`helm install --wait` waits for each claim, and late-binding storage waits for a pod."""
    waited_for = [
        document
        for document in yaml.safe_load_all(render(values).stdout)
        if document and "helm.sh/hook" not in document["metadata"].get("annotations", {})
    ]
    claims = {d["metadata"]["name"] for d in waited_for if d["kind"] == "PersistentVolumeClaim"}
    pods = [d["spec"]["template"]["spec"] for d in waited_for if d["kind"] in ("Deployment", "Job")]
    mounted = {
        volume["persistentVolumeClaim"]["claimName"]
        for pod in pods
        for volume in pod["volumes"]
        for container in pod["containers"]
        for mount in container["volumeMounts"]
        if "persistentVolumeClaim" in volume and mount["name"] == volume["name"]
    }
    assert claims
    assert claims == mounted


def test_an_upgrade_never_changes_a_jobs_pod():
    def job(values):
        documents = yaml.safe_load_all(render(values).stdout)
        [job] = [document for document in documents if document and document["kind"] == "Job"]
        return job["metadata"]["name"]

    assert job(PRODUCTION) == job(PRODUCTION | {"replicas": 5})
    assert job(PRODUCTION) != job(PRODUCTION | {"image": {"tag": "next"}})


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({}, "never generates a master key"),
        (LEAST | {"tls": {}}, "set one of tls.existingSecret"),
        (LEAST | {"replicas": 2}, "only one pod can use"),
        (LEAST | {"autoscaling": {"enabled": True}}, "only one pod can use"),
        (LEAST | {"backup": {"enabled": True}}, "needs backup.recipientSecret"),
        (LEAST | {"monitoring": {"prometheusRule": True}}, "needs monitoring.serviceMonitor"),
        (LEAST | {"settings": {"timeouts": {"drain": "1h"}}}, "managed by the chart"),
        (LEAST | {"settings": {"store": {"url": "postgres://db"}}}, "put the URL in a Secret"),
        (PRODUCTION | {"settings": {"audit": {"sink": "file"}}}, "no data directory"),
        (PRODUCTION | {"autoscaling": {"enabled": True, "maxReplicas": 2}}, "is above"),
        (LEAST | {"replicaCount": 3}, "replicaCount"),
        (LEAST | {"service": {"port": 70000}}, "/service/port"),
        (LEAST | {"administrators": ["kemd-admin"]}, "/administrators/0"),
    ],
)
def test_it_refuses_values_that_cannot_work(values, reason):
    result = render(values)
    assert result.returncode != 0
    assert reason in result.stderr


def test_a_pod_security_warning_would_be_noticed(kubeconfig, tmp_path):
    namespace = Namespace(kubeconfig, "lax", tmp_path)
    with pytest.raises(AssertionError, match="would violate PodSecurity"):
        namespace.deploy("install", LEAST | {"podSecurityContext": {"runAsNonRoot": False}})


def test_every_option_installs_and_uninstalling_keeps_the_volumes(kubeconfig, tmp_path):
    namespace = Namespace(kubeconfig, "everything", tmp_path)
    namespace.deploy("install", LEAST)
    namespace.deploy("upgrade", EVERYTHING)

    [container] = server_pod(namespace)["containers"]
    env = {variable["name"]: variable["value"] for variable in container["env"]}
    assert container["resources"]["limits"] == {"example.com/kem-card": "2", "memory": "1Gi"}
    assert env["KEMD_CARD_DEVICES"] == "mmap:/dev/uio0,mmap:/dev/uio1"
    assert env["KEMD_LIMITS_QUEUED_WORK"] == "2000000"
    here, other = json.loads(env["KEMD_JWT_ISSUERS"])
    assert (here["token_file"], other) == ("/etc/kemd/cluster/token", EVERYTHING["tokenIssuers"][1])
    assert {"name": "cluster", "mountPath": "/etc/kemd/cluster", "readOnly": True} in container[
        "volumeMounts"
    ]
    assert namespace.get("hpa")["spec"]["minReplicas"] == 3
    assert "kemd-headless.everything.svc" in namespace.get("certificate")["spec"]["dnsNames"]

    monitor = namespace.get("servicemonitor")["spec"]
    labels = ",".join(map("=".join, monitor["selector"]["matchLabels"].items()))
    assert namespace.kubectl("get", "service", "-l", labels, "-oname") == "service/kemd-headless\n"
    job = monitor["endpoints"][0]["relabelings"][0]["replacement"]
    rules = namespace.get("prometheusrule")["spec"]
    assert all(f'job="{job}"' in rule["expr"] for rule in rules["groups"][0]["rules"])
    run("promtool", "check", "rules", "/dev/stdin", stdin=json.dumps(rules))
    assert json.loads(namespace.get("configmap", "kemd-dashboard")["data"]["kemd.json"])["panels"]

    namespace.helm("rollback", "kemd", "1")
    assert namespace.get("deployment")["spec"]["strategy"] == {"type": "Recreate"}
    namespace.helm("uninstall", "kemd")
    assert len(namespace.kubectl("get", "pvc", "-oname").split()) == 2


def test_on_sqlite(kubeconfig, image, secrets, tmp_path):
    namespace = Namespace(kubeconfig, "sqlite", tmp_path)
    run(ROOT / "deploy/new-secrets", secrets, "kemd", namespace.name)
    install(namespace, secrets, LEAST)
    live_through_a_release(namespace, image, secrets, LEAST, "sqlite")


def test_on_postgresql_with_backups(kubeconfig, image, secrets, postgres, tmp_path):
    namespace = Namespace(kubeconfig, "kemd", tmp_path)
    recovery_key, recipient = secrets / "recovery.key", secrets / "backup-recipient.pem"
    kemctl(secrets, "backup", "recovery-key", "--out", recovery_key, "--recipient", recipient)
    (secrets / "url").write_text(postgres)
    namespace.add_secret("kemd-postgresql", secrets / "url")
    namespace.add_secret("kemd-backup-recipient", recipient)
    namespace.add_secret("kemd-backup", secrets / "backup")
    install(namespace, secrets, PRODUCTION)
    assert namespace.get("deployment")["spec"]["replicas"] == 3
    assert namespace.get("pdb")["spec"]["maxUnavailable"] == 1
    live_through_a_release(namespace, image, secrets, PRODUCTION, "postgresql")

    job = namespace.get("cronjob", "kemd-backup")["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    backup, folder = namespace.launch(job), tmp_path / "volumes/backups"
    old = [folder / f"kemd-200001{day:02}T000000Z.backup" for day in range(1, 16)]
    for file in old:
        file.touch()
    assert image.complete(backup) != 0
    assert sorted(folder.iterdir()) == old
    with image.start(namespace.launch(server_pod(namespace))) as server:
        wait_until_ready(server.process, 9464)
        assert image.complete(backup) == 0
    *kept, new = sorted(folder.iterdir())
    assert kept == old[2:]
    assert (
        int(kemctl(secrets, "backup", "verify", new, "--recovery-key", recovery_key)["keys"]) == 1
    )


def test_the_key_container_gets_the_cards():
    documents = yaml.safe_load_all(render(EVERYTHING | SEPARATE).stdout)
    [deployment] = [each for each in documents if each and each["kind"] == "Deployment"]
    pod = deployment["spec"]["template"]["spec"]
    limits = [pod[kind][0]["resources"]["limits"] for kind in ("initContainers", "containers")]
    assert [each.get("example.com/kem-card") for each in limits] == [2, None]


def test_only_the_key_container_has_the_master_key(kubeconfig, image, secrets, tmp_path):
    namespace, admin = Namespace(kubeconfig, "separate", tmp_path), secrets / "admin"
    install(namespace, secrets, LEAST | SEPARATE)
    pod = server_pod(namespace)
    assert pod["initContainers"][0]["restartPolicy"] == "Always"
    keys, network = namespace.launch(pod, "initContainers"), namespace.launch(pod)
    assert keys.user != network.user
    assert not [mount for mount in network.mounts if (mount.source / "master.key").exists()]

    with image.start(network) as server:
        with image.start(keys) as sidecar:
            wait_until_ready(server.process, 9464)
            in_force = {
                p["name"] for p in kemctl(admin, "status")["protections"] if p.get("inForce")
            }
            assert in_force >= {"key-process", "seccomp", "master-key-file", "backup-recipient"}
            kemctl(admin, "key", "create", "demo")
            sample = kemctl(admin, "encapsulate", "demo")
            sidecar.terminate()
            assert sidecar.process.wait(PATIENCE) == 0
        wait_for("the loss to show", lambda: get(9464, "/readyz")[0] == 503)
        with image.start(keys):
            wait_until_ready(server.process, 9464)
            assert_decapsulates(admin, "demo", sample)


def test_kemctl_makes_the_secrets_and_its_revocations_reach_the_pod(kubeconfig, image, tmp_path):
    namespace, folder = Namespace(kubeconfig, "kemctl", tmp_path), tmp_path / "production"
    credentials = [PROGRAMS / "kemctl", "--yes", "credentials"]
    release = ["--data-dir", folder, "--namespace", namespace.name]
    run(*credentials, "init", *release)
    namespace.kubectl(
        "create", "-f", "-", stdin=run(*credentials, "secrets", *release, "--with-master-key")
    )
    namespace.deploy("install", LEAST | {"tls": LEAST["tls"] | {"crlSecret": "kemd-crl"}})
    run(*credentials, "issue", "shop", "--data-dir", folder, "--out", tmp_path / "shop")
    whoami = [PROGRAMS / "kemctl", "--credentials", tmp_path / "shop", "whoami"]

    with image.start(namespace.launch(server_pod(namespace))) as server:
        wait_until_ready(server.process, 9464)
        run(*whoami)
        run(*credentials, "revoke", "--name", "shop", "--data-dir", folder)
        secrets = run(*credentials, "secrets", *release)
        assert "master.key" not in secrets
        namespace.kubectl("replace", "-f", "-", stdin=secrets)
        namespace.launch(server_pod(namespace))
        wait_for("the revocation", lambda: "revoked" in attempt(*whoami).stderr)
        kemctl(folder / "admin", "key", "create", "demo")


def test_a_broken_policy_fails_the_upgrade(kubeconfig, image, secrets, tmp_path):
    namespace = Namespace(kubeconfig, "policy", tmp_path)
    install(namespace, secrets, LEAST)

    def upgrade(policy):
        def hook():
            pods = json.loads(namespace.kubectl("get", "pods", "--output=json"))["items"]
            return [pod for pod in pods if pod["status"]["phase"] == "Pending"]

        with ThreadPoolExecutor() as pool:
            helm = pool.submit(namespace.deploy, "upgrade", LEAST | {"policy": policy}, hooks=True)
            [pod] = wait_for("the hook", hook)
            phase = "Failed" if image.complete(namespace.launch(pod["spec"])) else "Succeeded"
            status = ["--subresource=status", "-p", json.dumps({"status": {"phase": phase}})]
            namespace.kubectl("patch", "pod", pod["metadata"]["name"], *status)
            helm.result()

    def in_force():
        return namespace.get("configmap", "kemd-policy")["data"]["policy.toml"]

    upgrade(STATUS_GRANT)
    assert STATUS_GRANT in in_force()
    # With the same policy there is no hook to wait for.
    namespace.deploy("upgrade", LEAST | {"policy": STATUS_GRANT}, hooks=True)
    with pytest.raises(AssertionError, match="pre-upgrade hooks failed"):
        upgrade(STATUS_GRANT.replace("status", "statsu"))
    assert STATUS_GRANT in in_force()


def server_pod(namespace):
    return namespace.get("deployment")["spec"]["template"]["spec"]


def install(namespace, secrets, values):
    namespace.add_secret("kemd-master-key", secrets / "master.key")
    namespace.add_secret("kemd-tls", secrets / "server")
    assert "cert:kemd-admin" in namespace.deploy("install", values)


def live_through_a_release(namespace, image, secrets, values, store):
    """Probes, `helm test`, an upgrade and its rollback, a drain and a restart."""
    pod, admin = server_pod(namespace), secrets / "admin"
    [container] = pod["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}

    def probe(kind):
        request = container[f"{kind}Probe"]["httpGet"]
        return get(ports[request["port"]], request["path"])[0]

    outsider = secrets / "backup"

    def outsider_is_denied():
        result = attempt(PROGRAMS / "kemctl", "--credentials", outsider, "status")
        assert result.returncode == 0 or "PERMISSION_DENIED" in result.stderr, result.stderr
        return result.returncode != 0

    hook = namespace.helm("get", "hooks", "kemd")
    admitted = namespace.kubectl("create", "--dry-run=server", "-ojson", "-f", "-", stdin=hook)
    assert json.loads(admitted)["metadata"]["annotations"]["helm.sh/hook"] == "test"
    helm_test = namespace.launch(yaml.safe_load(hook)["spec"])
    assert image.complete(helm_test) != 0

    launch = namespace.launch(pod)
    with image.start(launch) as server:
        wait_until_ready(server.process, 9464)
        assert [probe(kind) for kind in ("startup", "readiness", "liveness")] == [200] * 3
        assert image.complete(helm_test) == 0
        assert kemctl(admin, "status")["store"] == store
        kemctl(admin, "key", "create", "demo")
        sample = kemctl(admin, "encapsulate", "demo")
        assert outsider_is_denied()

        namespace.deploy("upgrade", values | {"policy": STATUS_GRANT})
        assert namespace.launch(server_pod(namespace)) == launch
        wait_for("the new policy", lambda: not outsider_is_denied())
        namespace.helm("rollback", "kemd", "1")
        assert namespace.launch(server_pod(namespace)) == launch
        wait_for("the old policy", outsider_is_denied)

        server.terminate()
        wait_for("the drain", lambda: probe("readiness") != 200)
        assert (probe("readiness"), probe("liveness")) == (503, 200)
        assert server.process.wait(PATIENCE) == 0

    drain = [launch.env[f"KEMD_TIMEOUTS_{name}"] for name in ("DRAIN_DELAY", "DRAIN")]
    assert pod["terminationGracePeriodSeconds"] > sum(int(time[:-1]) for time in drain) + 3

    with image.start(launch) as server:
        wait_until_ready(server.process, 9464)
        assert_decapsulates(admin, "demo", sample)
