"""The packages, installed outside the checkout."""

import shutil
import sys

import pytest

from rig import ROOT, run

PIP = sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"
OFFLINE = "--no-deps", "--no-index", "--no-build-isolation"
PYTHON = """
import sys, pathlib, kemd
assert pathlib.Path(kemd.__file__).resolve().with_name("py.typed").samefile("site/kemd/py.typed")
client = kemd.Client.from_environment()
print(client.open(client.seal(sys.argv[1], b"hello")))
"""
GO = """package main

import ("context"; "fmt"; "os"; kemd "kemd/clients/go")

func main() {
    client, _ := kemd.New(kemd.ConfigFromEnv())
    envelope, _ := client.Seal(context.Background(), os.Args[1], []byte("hello"), nil)
    plaintext, err := client.Open(context.Background(), envelope, nil)
    fmt.Println(string(plaintext), err)
}
"""


def wheel(folder):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT / "clients/python")
    return next(folder.glob("kemd-*.whl"))


def git_url(folder):
    """A repository of its own, so that the test covers the files as they are now."""
    shutil.copytree(ROOT / "clients/python", folder / "clients/python")
    shutil.copy(ROOT / ".gitignore", folder)
    author = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "test"]):
        run("git", *step, cwd=folder)
    return f"git+{folder.as_uri()}#subdirectory=clients/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_python_package_installs(service, key, tmp_path, source):
    run(*PIP, "install", *OFFLINE, "--target", "site", source(tmp_path / "source"), cwd=tmp_path)
    output = run(sys.executable, "-c", PYTHON, key, cwd=tmp_path, PYTHONPATH="site", **service.env)
    assert output == "b'hello'\n"


def test_the_go_module_builds_from_another(service, key, tmp_path):
    (tmp_path / "main.go").write_text(GO)
    replace = f"kemd/clients/go={ROOT}/clients/go"
    for step in (["init", "example.org/app"], ["edit", "-replace", replace], ["tidy"]):
        run("go", "mod", *step, cwd=tmp_path)
    assert run("go", "run", ".", key, cwd=tmp_path, **service.env) == "hello <nil>\n"
