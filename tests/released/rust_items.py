"""Writes CRATE/tests/released.rs for each library crate: a program that uses every public item.

Usage: rust_items.py FOLDER, where FOLDER holds rustdoc's JSON (format 57) of the release.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any

CRATES = ["core", "formats", "hsm-driver", "proto"]

HEADER = """\
//! Compiles only while every released item of this crate keeps its path and its type.
//! Made from the release by `tests/released/rust_items.py`. Do not edit.
#![allow(warnings, clippy::all, clippy::unwrap_used)]
#![cfg_attr(rustfmt, rustfmt_skip)]
"""

NEEDS_ENCRYPTION = '#[cfg(feature = "encryption")]'

# Unstable, or not a promise to callers.
IGNORED_TRAITS = {"Drop", "Freeze", "Sealed", "StructuralPartialEq", "UnsafeUnpin"}

# rustdoc gives the module that defines a foreign item, which is often private.
FOREIGN_PATHS = [
    (r"(?:alloc|core|std)::(\w+)::(?:\w+::)*(\w+)", r"std::\1::\2"),
    (r"prost::encoding::(?:\w+::)*(\w+)", r"prost::encoding::\1"),
    (r"(bytes|pbjson_types|prost|serde)(?:_core)?::(?:\w+::)*(\w+)", r"\1::\2"),
    (r"futures_core::stream::Stream", r"futures_util::Stream"),
    (r"http::(?:\w+::)*(\w+)", r"tonic::codegen::http::\1"),
    (r"(?:http_body|tower_service)::(\w+)", r"tonic::codegen::\1"),
    (r"tonic::(?:request|response|status)::(\w+)", r"tonic::\1"),
    (r"tonic::(client|codec|transport)::\w+::(\w+)", r"tonic::\1::\2"),
]


def main() -> None:
    public_paths: dict[str, str] = {}
    for folder in CRATES:
        name = "kemd_" + folder.replace("-", "_")
        crate = Crate(json.loads(Path(sys.argv[1], f"{name}.json").read_text()), public_paths)
        Path(folder, "tests/released.rs").write_text(HEADER + "\n".join(crate.program()) + "\n")


class Crate:
    """One crate's items, as Rust that depends on each."""

    def __init__(self, document: Json, public_paths: dict[str, str]) -> None:
        self.index = {int(id): item for id, item in document["index"].items()}
        self.definitions = {int(id): "::".join(p["path"]) for id, p in document["paths"].items()}
        root = self.index[document["root"]]
        self.exports = sorted(self.exports_of(root, root["name"]))
        for path, id in self.exports:
            if id in self.index:
                public_paths.setdefault(self.definitions[id], path)
        self.syntax = Syntax(self.definitions, public_paths)

    def exports_of(self, module: Json, prefix: str) -> Iterator[tuple[str, int]]:
        for item in self.items(module["inner"]["module"]["items"]):
            if use := item["inner"].get("use"):
                yield f"{prefix}::{use['name']}", use["id"]
            elif "module" in item["inner"]:
                yield from self.exports_of(item, f"{prefix}::{item['name']}")
            else:
                yield f"{prefix}::{item['name']}", item["id"]

    def items(self, ids: list[int]) -> list[Json]:
        return [self.index[id] for id in ids]

    def program(self) -> Iterator[str]:
        for path, id in self.exports:
            yield ""
            if "::encryption::" in path:
                yield NEEDS_ENCRYPTION
            yield "const _: () = {"
            yield f"    use {path} as _;"
            if id in self.index:
                yield from (f"    {line}" for line in self.uses(path, self.index[id]))
            yield "};"

    def uses(self, path: str, item: Json) -> Iterator[str]:
        ((kind, body),) = item["inner"].items()
        match kind:
            case "function":
                yield from self.function(path, body)
            case "constant":
                yield f"const _: {self.syntax.type(body['type'])} = {path};"
            case "type_alias":
                yield f"const _: fn({path}) -> {self.syntax.type(body['type'])} = |it| it;"
            case "trait":
                yield from self.trait(path, body)
            case "struct" | "enum":
                yield from self.shape(path, item, body)
                for block in self.items(body["impls"]):
                    yield from self.implementation(block["inner"]["impl"])
            case _:
                sys.exit(f"{path}: cannot guard a {kind}")

    def function(self, path: str, function: Json, outer: Json = None, owner: str = "") -> list[str]:
        """Stores it in a pointer, which needs the exact type, or else calls it."""
        inputs, output = function["sig"]["inputs"], function["sig"]["output"]
        types = [self.syntax.type(type) for _, type in inputs]
        result = self.syntax.type(output) if output else "()"
        lifetimes = []
        # What is elided in a method's result is the lifetime of `self`.
        if inputs and inputs[0][0] == "self" and types[0].startswith("&"):
            borrowed = re.sub(r"&(?!')", "&'this ", result).replace("'_", "'this")
            if borrowed != result:
                lifetimes, types[0], result = ["'this"], "&'this " + types[0][1:], borrowed
        parameters, bounds = self.syntax.generics(outer, function["generics"])
        is_async, is_const = function["header"]["is_async"], function["header"]["is_const"]

        lines = []
        is_plain = not (parameters or is_async or "impl " in " ".join([*types, result]))
        if is_plain:
            binder = "for<'this> " if lifetimes else ""
            lines.append(f"const _: {binder}fn({', '.join(types)}) -> {result} = {path};")
        if is_const or not is_plain:
            arguments = ", ".join(f"a{n}: {type}" for n, type in enumerate(types))
            call = f"{path}({', '.join(f'a{n}' for n in range(len(types)))})"
            if is_async:
                # A caller can spawn the future. For tonic's stub, that depends on the transport.
                arguments = arguments.replace("impl ", "impl Send + ")
                result = f"impl Future<Output = {result}>" + " + Send" * ("::v1::" not in path)
            head = f"{'const ' * is_const}fn f<{', '.join(lifetimes + parameters)}>({arguments})"
            lines.append(f"{{ {head} -> {result}{bounds} {{ {call} }} }}")
        return [re.sub(r"\bSelf\b", owner, line) for line in lines]

    def trait(self, path: str, trait: Json) -> Iterator[str]:
        """Uses it, and unless it is sealed, implements it with the required methods alone."""
        if supertraits := self.syntax.bounds(trait["bounds"]):
            has = f"fn has<T: {supertraits}>() {{}}"
            yield f"{{ {has} fn f<T: {path}>() {{ has::<T>() }} }}"
        if trait["is_dyn_compatible"]:
            yield f"const _: Option<&dyn {path}> = None;"
        members = self.items(trait["items"])
        methods = [(m["name"], m["inner"]["function"]) for m in members if "function" in m["inner"]]
        for member in members:
            if "assoc_type" in member["inner"]:
                yield f"{{ fn f<T: {path}>(_: T::{member['name']}) {{}} }}"
        if not methods:
            return
        yield "struct Outside<T>(T);"
        yield f"impl<T: {supertraits}> {path} for Outside<T> {{"
        yield from (
            f"    type {m['name']} = String;" for m in members if "assoc_type" in m["inner"]
        )
        for name, method in methods:
            if not method["has_body"]:
                inputs, output = method["sig"]["inputs"], method["sig"]["output"]
                arguments = ", ".join(f"{n}: {self.syntax.type(type)}" for n, type in inputs)
                result = self.syntax.type(output) if output else "()"
                parameters, bounds = self.syntax.generics(method["generics"])
                head = f"fn {name}<{', '.join(parameters)}>({arguments})"
                body = "async { loop {} }" if result.startswith("impl std::future") else "loop {}"
                yield f"    {head} -> {result}{bounds} {{ {body} }}"
        yield "}"
        for name, method in methods:
            yield from self.function(f"<Self as {path}>::{name}", method, owner="Outside<()>")

    def shape(self, path: str, item: Json, body: Json) -> Iterator[str]:
        """Reads every field. Where callers may list all fields or variants, it does so too."""
        parameters, bounds = self.syntax.generics(body["generics"])
        names = ", ".join(parameter["name"] for parameter in body["generics"]["params"])
        head = f"fn f<{', '.join(parameters)}>(it: &{path}<{names}>){bounds}".replace("<>", "")

        def is_closed(item: Json) -> bool:
            return "non_exhaustive" not in item["attrs"] and "::v1::" not in path

        def arm(name: str, item: Json, kind: Json) -> str:
            ids: list[Json] = []
            is_whole = is_closed(item)
            if isinstance(kind, dict):
                ((_, fields),) = kind.items()
                ids = fields if isinstance(fields, list) else fields["fields"]
                is_whole &= None not in ids and (ids is fields or not fields["has_stripped_fields"])
            shown = self.items([id for id in ids if id is not None])
            patterns = [f"{field['name']}: a{n}" for n, field in enumerate(shown)]
            reads = "".join(
                f"let _: *const {self.syntax.type(field['inner']['struct_field'])} = a{n}; "
                for n, field in enumerate(shown)
            )
            return (
                f"    {name} {{ {', '.join(patterns + ['..'] * (not is_whole))} }} => {{ {reads}}}"
            )

        yield f"{{ {head} {{ match it {{"
        if "kind" in body:
            yield arm(path, item, body["kind"])
        else:
            for variant in self.items(body["variants"]):
                if "encryption" in str(variant["attrs"]):
                    yield f"    {NEEDS_ENCRYPTION}"
                kind = variant["inner"]["variant"]["kind"]
                yield arm(f"{path}::{variant['name']}", variant, kind)
            if body["has_stripped_variants"] or not (is_closed(item) and body["variants"]):
                yield "    _ => {}"
        yield "} } }"
        for variant in self.items(body.get("variants", [])):
            if number := variant["inner"]["variant"]["discriminant"]:
                yield f"assert!({path}::{variant['name']} as i64 == {number['value']});"

    def implementation(self, block: Json) -> Iterator[str]:
        if block["blanket_impl"] or block["is_negative"]:
            return
        owner, members = self.syntax.type(block["for"]), self.items(block["items"])
        if not block["trait"]:
            for member in members:
                path = f"<{owner}>::{member['name']}"
                if constant := member["inner"].get("assoc_const"):
                    type = self.syntax.type(constant["type"]).replace("Self", owner)
                    yield f"const _: {type} = {path};"
                else:
                    function = member["inner"]["function"]
                    yield from self.function(path, function, block["generics"], owner)
        elif block["trait"]["path"].split("::")[-1] not in IGNORED_TRAITS:
            types = [
                f"{member['name']} = {self.syntax.type(member['inner']['assoc_type']['type'])}"
                for member in members
                if "assoc_type" in member["inner"]
            ]
            trait = self.syntax.path(block["trait"], types)
            parameters, bounds = self.syntax.generics(block["generics"])
            head = f"<{', '.join(parameters)}>".replace("<>", "")
            if head or "&" in trait:
                trait = re.sub(r"&(?!')", "&'static ", trait)
                has = f"fn has<{', '.join([*parameters, f'It: {trait}'])}>(){bounds} {{}}"
                names = [p.split(":")[0] for p in parameters if not p.startswith("'")]
                call = f"has::<{', '.join([*names, owner])}>()"
                yield f"{{ {has} fn f{head}(){bounds} {{ {call} }} }}"
            else:
                yield f"{{ fn f() where {owner}: {trait} {{}} }}"


class Syntax:
    """Writes rustdoc's types as Rust, with paths that a caller can name."""

    def __init__(self, definitions: dict[int, str], public_paths: dict[str, str]) -> None:
        self.definitions, self.public_paths = definitions, public_paths

    def type(self, type: Json) -> str:
        ((kind, it),) = type.items()
        match kind:
            case "primitive" | "generic":
                return str(it)
            case "resolved_path":
                return self.path(it)
            case "borrowed_ref":
                lifetime = f"{it['lifetime']} " if it["lifetime"] else ""
                return f"&{lifetime}{'mut ' * it['is_mutable']}{self.type(it['type'])}"
            case "slice":
                return f"[{self.type(it)}]"
            case "array":
                return f"[{self.type(it['type'])}; {it['len']}]"
            case "tuple":
                return f"({', '.join(map(self.type, it))}{',' * (len(it) == 1)})"
            case "impl_trait":
                return f"impl {self.bounds(it)}"
            case "dyn_trait":
                return f"(dyn {' + '.join(self.path(one['trait']) for one in it['traits'])})"
            case "qualified_path":
                owner, trait = self.type(it["self_type"]), self.path(it["trait"])
                # rustdoc leaves out the arguments of a trait that the source does not spell out.
                trait += "<tonic::body::Body>" * trait.endswith("GrpcService")
                return f"<{owner} as {trait}>::{it['name']}"
        sys.exit(f"cannot write a {kind}")

    def path(self, path: Json, more: list[str] | None = None) -> str:
        name = self.definitions[path["id"]]
        name = self.public_paths.get(name, name)
        for pattern, public in FOREIGN_PATHS:
            if match := re.fullmatch(pattern, name):
                name = match.expand(public)
                break
        given = path["args"]["angle_bracketed"] if path["args"] else {}
        arguments = [a.get("lifetime") or self.type(a["type"]) for a in given.get("args", [])]
        for constraint in given.get("constraints", []):
            type = self.type(constraint["binding"]["equality"]["type"])
            arguments.append(f"{constraint['name']} = {type}")
        return f"{name}<{', '.join(arguments + (more or []))}>".removesuffix("<>")

    def bounds(self, bounds: list[Json]) -> str:
        words = []
        for bound in bounds:
            if "outlives" in bound:
                words.append(bound["outlives"])
            elif (trait := bound.get("trait_bound")) and trait["trait"]["path"] != "Sealed":
                words.append("?" * (trait["modifier"] == "maybe") + self.path(trait["trait"]))
        return " + ".join(words)

    def generics(self, *levels: Json) -> tuple[list[str], str]:
        """The parameters, lifetimes first, and the `where` clause."""
        parameters, clauses = [], []
        for generics in filter(None, levels):
            for parameter in generics["params"]:
                type = parameter["kind"].get("type", {})
                if not type.get("is_synthetic"):
                    bounds = self.bounds(type.get("bounds", []))
                    parameters.append(f"{parameter['name']}: {bounds}".removesuffix(": "))
            for predicate in generics["where_predicates"]:
                clause = predicate["bound_predicate"]
                clauses.append(f"{self.type(clause['type'])}: {self.bounds(clause['bounds'])}")
        parameters.sort(key=lambda parameter: not parameter.startswith("'"))
        return parameters, f" where {', '.join(clauses)}" if clauses else ""


if __name__ == "__main__":
    main()
