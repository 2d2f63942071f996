"""Prints the public names of the Python and Go packages, one a line.

Usage: packages.py, at the root of a checkout, with the Python package importable and Go on PATH.
"""

import importlib
import inspect
import re
import subprocess
from collections.abc import Iterator


def main() -> None:
    print(*sorted({*python_names(), *go_names()}), sep="\n")


def python_names() -> Iterator[str]:
    """Each class with its fields and methods, and each method's parameters."""
    package = importlib.import_module("kemd")
    for name in package.__all__:
        item = getattr(package, name)
        yield f"python {name}"
        ours = [base for base in item.__mro__ if base.__module__.startswith("kemd")]
        for base in ours:
            for member in {*vars(base), *inspect.get_annotations(base)}:
                if member == "__init__" or not member.startswith("_"):
                    yield from python_member(f"python {name}.{member}", getattr(item, member, None))


def python_member(path: str, member: object) -> Iterator[str]:
    yield path
    if inspect.isfunction(member) or inspect.ismethod(member):
        for place, parameter in enumerate(inspect.signature(member).parameters.values()):
            by_name = parameter.kind == parameter.KEYWORD_ONLY
            yield f"{path} {'*' if by_name else place} {parameter.name}"


def go_names() -> Iterator[str]:
    """Each declaration, and each line of a struct, an interface or a group."""
    text = subprocess.check_output(["go", "-C", "clients/go", "doc", "-all"], text=True)
    group = ""
    for line in text.splitlines():
        code = " ".join(line.split("//")[0].split())
        if re.match(r"(func|type|const|var) ", line):
            group = f"{code} " if code.endswith(("{", "(")) else ""
            yield f"go {code}"
        elif line in ("}", ")"):
            group = ""
        elif group and code:
            yield f"go {group}{code}"


if __name__ == "__main__":
    main()
