#!/usr/bin/env python3
"""Fails if the files of a Rust crate import each other in a circle.

Usage: scripts/check_imports.py [SRC]

A file imports the file that defines an item, through any re-exports on the way. That counts `use`
declarations, and paths in code such as `super::linux::trim`. Unit tests are left out.

A module and its own descendants may import each other, so a circle is allowed if it goes both down
into a descendant and up to an ancestor.
"""

import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

# A path as written, such as ("super", "table", "Terms").
Segments = tuple[str, ...]
# For each file, the files that it imports, each with one path that does so.
Graph = dict[Path, dict[Path, str]]

TOKEN = re.compile(
    r"""
      //[^\n]* | /\*.*?\*/                  # comments
    | b?r(?P<hashes>\#*)".*?"(?P=hashes)    # raw strings
    | "(?:\\.|[^"\\])*"                     # strings
    | '(?:\\.[^']*|[^'\\])'                 # characters
    | pub\(in\ [^)]*\)                      # visibility, which imports nothing
    | (?P<code>\w+ | :: | \S)
    """,
    re.VERBOSE | re.DOTALL,
)
TEST_ONLY = ["#", "[", "cfg", "(", "test", ")", "]"]
DEFINING_WORDS = {"struct", "enum", "union", "trait", "type", "fn", "const", "static"}


@dataclass(eq=False)
class Module:
    """One file, or a `mod name { ... }` inside one."""

    file: Path
    parent: "Module | None"
    children: dict[str, "Module"] = field(default_factory=dict)
    definitions: set[str] = field(default_factory=set)
    # What each name that a `use` brings in stands for.
    aliases: dict[str, Segments] = field(default_factory=dict)
    globs: list[Segments] = field(default_factory=list)
    paths: list[Segments] = field(default_factory=list)

    def root(self) -> "Module":
        return self.parent.root() if self.parent else self

    def is_within(self, other: "Module") -> bool:
        return self.file == other.file or (self.parent is not None and self.parent.is_within(other))

    def walk(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.walk()


def load(file: Path, parent: Module | None, folder: Path) -> Module:
    """Reads a file and its child modules, whose files are in `folder`."""
    matches = TOKEN.finditer(file.read_text(encoding="utf-8"))
    module = Module(file, parent)
    read_items(module, deque(match["code"] for match in matches if match["code"]), folder)
    return module


def read_items(module: Module, tokens: deque[str], folder: Path) -> None:
    """Reads to the end of the file, or to the brace that closes an inline module."""
    depth = 0
    while tokens and depth >= 0:
        if list(islice(tokens, len(TEST_ONLY))) == TEST_ONLY:
            skip_item(tokens)
            continue
        token = tokens.popleft()
        following = tokens[0] if tokens else ""
        if token in ("{", "}"):
            depth += 1 if token == "{" else -1
        elif token == "mod":
            read_child(module, tokens, folder)
        elif token == "use" and following != "<":
            read_use_tree(module, tokens, ())
        elif token in DEFINING_WORDS and depth == 0:
            module.definitions.add(following)
        elif token.isidentifier() and following == "::":
            tokens.appendleft(token)
            module.paths.append(read_path(tokens, ()))


def skip_item(tokens: deque[str]) -> None:
    depth = 0
    while tokens:
        token = tokens.popleft()
        depth += (token in "{[(") - (token in "}])")
        if depth == 0 and token in ";}":
            return


def read_child(module: Module, tokens: deque[str], folder: Path) -> None:
    name = tokens.popleft()
    if tokens.popleft() == "{":
        module.children[name] = Module(module.file, module)
        read_items(module.children[name], tokens, folder / name)
    else:
        flat = folder / f"{name}.rs"
        file = flat if flat.exists() else folder / name / "mod.rs"
        module.children[name] = load(file, module, folder / name)


def read_path(tokens: deque[str], prefix: Segments) -> Segments:
    """Reads `a::b::c`, or `a::b::` before a brace, a star or type arguments."""
    path = prefix
    while tokens[0].isidentifier():
        path += (tokens.popleft(),)
        if tokens[0] != "::":
            break
        tokens.popleft()
    return path


def read_use_tree(module: Module, tokens: deque[str], prefix: Segments) -> None:
    if tokens[0] == "::":
        # `use ::name` is of another crate, whatever this one calls its modules.
        prefix = (tokens.popleft(),)
    path = read_path(tokens, prefix)
    if tokens[0] == "{":
        tokens.popleft()
        while tokens[0] != "}":
            read_use_tree(module, tokens, path)
            if tokens[0] == ",":
                tokens.popleft()
        tokens.popleft()
        return
    if tokens[0] == "*":
        tokens.popleft()
        module.globs.append(path)
    else:
        if path[-1] == "self":
            path = path[:-1]
        name = path[-1]
        if tokens[0] == "as":
            tokens.popleft()
            name = tokens.popleft()
        module.aliases[name] = path
    module.paths.append(path)


def resolve(
    start: Module, path: Segments, seen: frozenset[tuple[Module, Segments]] = frozenset()
) -> Module | None:
    """The module that is or defines what `path` names in `start`. `None` for another crate's."""
    if (start, path) in seen:
        return None
    seen |= {(start, path)}
    if not path:
        return start
    name, rest = path[0], path[1:]
    if alias := start.aliases.get(name):
        # `use paint::paint` and `use smallvec::smallvec` give a function or a macro the name of its
        # module or crate. Only the module or crate has members.
        names_a_module_too = name in start.children or alias[0] == name
        if not (rest and names_a_module_too):
            return resolve(start, alias + rest, seen)
    modules = {"crate": start.root(), "super": start.parent, "self": start, **start.children}
    if inner := modules.get(name):
        # An item that a macro defines is not found by name, but it is in that module.
        return resolve(inner, rest, seen) or inner
    if name in start.definitions:
        return start
    sources = (resolve(start, glob, seen) for glob in start.globs)
    found = (resolve(source, path, seen) for source in sources if source)
    return next(filter(None, found), None)


def imports(root: Module, is_left_out: Callable[[Module, Module], bool]) -> Graph:
    graph: Graph = {module.file: {} for module in root.walk()}
    for module in root.walk():
        for path in module.paths:
            target = resolve(module, path)
            if target and not is_left_out(module, target):
                graph[module.file].setdefault(target.file, "::".join(path))
    return graph


def goes_up(importer: Module, imported: Module) -> bool:
    return importer.is_within(imported)


def goes_down(importer: Module, imported: Module) -> bool:
    return imported.is_within(importer)


def shortest_circle(graph: Graph, start: Path) -> list[Path] | None:
    trails, reached = deque([[start]]), set()
    while trails:
        trail = trails.popleft()
        for file in graph[trail[-1]]:
            if file == start:
                return trail
            if file not in reached:
                reached.add(file)
                trails.append([*trail, file])
    return None


def circles(source: Path) -> list[str]:
    """Describes the shortest circle through each file of the library and of each program."""
    roots = [*source.glob("lib.rs"), *source.glob("bin/*.rs"), *source.glob("bin/*/main.rs")]
    if not roots:
        sys.exit(f"{source} holds no lib.rs and no programs")
    described: dict[frozenset[Path], str] = {}
    crates = [load(root, None, root.parent) for root in sorted(roots)]
    for graph in (imports(crate, way) for crate in crates for way in (goes_up, goes_down)):
        for start in sorted(graph):
            if circle := shortest_circle(graph, start):
                steps = zip(circle, [*circle[1:], start], strict=True)
                lines = [f"  {file} imports {to} ({graph[file][to]})" for file, to in steps]
                described.setdefault(frozenset(circle), "\n".join(lines))
    return list(described.values())


if __name__ == "__main__":
    found = circles(Path(sys.argv[1] if len(sys.argv) > 1 else "src"))
    for description in found:
        print(f"These files import each other in a circle:\n{description}", file=sys.stderr)
    sys.exit(1 if found else 0)
