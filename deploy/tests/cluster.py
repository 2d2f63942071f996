"""A real Kubernetes control plane, and a stand-in for the kubelet that it lacks."""

import base64
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from containers import Launch, Mount, hosts_file
from harness import CHART, Word, attempt, background, run, wait_for

Object = dict[str, Any]

# These take any fields, so they show that the kinds install and not that the fields are right.
OPERATOR_KINDS = [
    ("monitoring.coreos.com", "ServiceMonitor"),
    ("monitoring.coreos.com", "PrometheusRule"),
    ("cert-manager.io", "Certificate"),
]


@contextmanager
def api_server(folder: Path, *options: str) -> Iterator[Path]:
    """Yields its kubeconfig. Its etcd keeps what an earlier one stored in `folder`."""
    token, key, config = secrets.token_hex(), folder / "accounts.key", folder / "kubeconfig"
    run("openssl", "genrsa", "-out", key, "2048")
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    server = {
        "server": "https://127.0.0.1:6443",
        "certificate-authority": f"{folder}/apiserver.crt",
    }
    access = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    config.touch(0o600)
    config.write_text(json.dumps(access))
    with (
        background("etcd", "--data-dir", folder / "etcd"),
        background(
            "kube-apiserver",
            "--etcd-servers=http://127.0.0.1:2379",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--service-account-issuer=https://127.0.0.1:6443",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            f"--token-auth-file={folder}/tokens.csv",
            f"--cert-dir={folder}",
            *options,
        ),
    ):
        ready: list[Word] = [*_kubectl(config), "get", "--raw=/readyz"]
        wait_for("the API", lambda: attempt(*ready).returncode == 0)
        yield config


@contextmanager
def control_plane(folder: Path) -> Iterator[Path]:
    """An API server that knows the operators' kinds."""
    with api_server(folder) as config:
        kubectl = _kubectl(config)
        for group, kind in OPERATOR_KINDS:
            run(*kubectl, "create", "-f", "-", stdin=json.dumps(_definition(group, kind)))
        run(*kubectl, "wait", "--for=condition=Established", "crd", "--all", "--timeout=2m")
        yield config


def _kubectl(config: Path) -> list[Word]:
    return ["kubectl", "--kubeconfig", config, "--cache-dir", config.parent]


def _definition(group: str, kind: str) -> Object:
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


class Namespace:
    """One that enforces the restricted Pod Security profile, for a release named kemd."""

    def __init__(self, kubeconfig: Path, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self.env = {"KUBECONFIG": str(kubeconfig), "KUBECACHEDIR": str(kubeconfig.parent)}
        self.kubectl("create", "namespace", name)
        labels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        self.kubectl("label", "namespace", name, *labels)
        self.kubectl("create", "serviceaccount", "default")

    def kubectl(self, *arguments: Word, stdin: str = "") -> str:
        options = ["--namespace", self.name, "--warnings-as-errors"]
        return run("kubectl", *options, *arguments, stdin=stdin, **self.env)

    def get(self, kind: str, name: str = "kemd") -> Any:
        return json.loads(self.kubectl("get", kind, name, "--output=json"))

    def add_secret(self, name: str, source: Word) -> None:
        self.kubectl("create", "secret", "generic", name, f"--from-file={source}")

    def helm(self, *arguments: Word, stdin: str = "") -> str:
        """Fails on a warning, which is all that Helm makes of a Pod Security violation."""
        result = attempt("helm", "--namespace", self.name, *arguments, stdin=stdin, **self.env)
        assert result.returncode == 0, result.stderr
        # It also remarks on a rollback to a volume that was kept.
        assert all("not in original release" in line for line in result.stderr.splitlines()), (
            result.stderr
        )
        return result.stdout

    def deploy(self, verb: str, values: Object, hooks: bool = False) -> str:
        """With `hooks`, it waits for whoever stands in for the kubelet to run them."""
        options = ["--values", "-", f"--no-hooks={not hooks}"]
        return self.helm(verb, "kemd", CHART, *options, stdin=json.dumps(values))

    def launch(self, pod: Object, kind: str = "containers") -> Launch:
        """Writes a pod's volumes, or updates them, and returns how to start its one container of
        that kind."""
        [container] = pod[kind]
        security = pod["securityContext"] | container["securityContext"]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert not container.keys() & {"args", "envFrom"}, "not simulated"
        volumes = {each["name"]: self._volume(each, security) for each in pod.get("volumes", [])}
        mounts = [
            Mount(volumes[mount["name"]], mount["mountPath"], not mount.get("readOnly"))
            for mount in container.get("volumeMounts", [])
        ]
        services = json.loads(self.kubectl("get", "services", "--output=json"))["items"]
        names = [f"{service['metadata']['name']}.{self.name}.svc" for service in services]
        return Launch(
            command=container.get("command"),
            env={variable["name"]: variable["value"] for variable in container.get("env", [])},
            mounts=[*mounts, hosts_file(self.folder, *names)],
            user=f"{security['runAsUser']}:{security['runAsGroup']}",
        )

    def _volume(self, volume: Object, security: Object) -> Path:
        folder = Path(self.folder, "volumes", volume["name"])
        folder.mkdir(parents=True, exist_ok=True)
        files, mode = self._files(volume)
        for name, contents in files.items():
            staged = folder / f".{name}"
            staged.write_bytes(contents)
            os.chown(staged, 0, security["fsGroup"])
            staged.chmod(mode)
            staged.replace(folder / name)
        os.chown(folder, 0, security["fsGroup"])
        folder.chmod(0o2775)
        return folder

    def _files(self, volume: Object) -> tuple[dict[str, bytes], int]:
        if "emptyDir" in volume:
            return {}, 0
        if claim := volume.get("persistentVolumeClaim"):
            self.get("pvc", claim["claimName"])
            return {}, 0
        if source := volume.get("configMap"):
            data = self.get("configmap", source["name"])["data"]
            return {name: text.encode() for name, text in data.items()}, source["defaultMode"]
        files = {}
        for source in volume["projected"]["sources"]:
            data = self.get("secret", source["secret"]["name"])["data"]
            for item in source["secret"]["items"]:
                files[item["path"]] = base64.b64decode(data[item["key"]])
        return files, volume["projected"]["defaultMode"]
