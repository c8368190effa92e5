#!/usr/bin/env python3
"""Compares the facade's public API, as `cargo doc --workspace` has written it, with public-api.txt.

It also fails if a signature names a type of an inner crate that the facade does not export.
"""

import argparse
import difflib
import html
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SNAPSHOT = Path(__file__).resolve().with_name("public-api.txt")
DOCS = Path(os.environ.get("CARGO_TARGET_DIR", SNAPSHOT.parent.parent / "target")) / "doc" / "radiomics"

SIGNATURE = re.compile(r'<pre class="rust item-decl">(.*?)</pre>|<h([34]) class="code-header">(.*?)</h\2>', re.DOTALL)
# What follows these headings is implied by what comes before them.
IMPLIED = re.compile(r'<h2 id="(synthetic-implementations|blanket-implementations)"')
TRAITS = '<h2 id="trait-implementations"'
INNER_TYPE = re.compile(r'href="[./]*radiomics_\w+/[^"]*" title="(?:struct|enum|trait|type) ([\w:]+)"')


def signatures(page: str) -> Iterator[str]:
    """An item's declaration, its own methods, and the traits that it implements without theirs, as HTML."""
    own, _, traits = IMPLIED.split(page)[0].partition(TRAITS)
    yield from (declaration or header for declaration, _, header in SIGNATURE.findall(own))
    yield from (header for _, level, header in SIGNATURE.findall(traits) if level == "3")


def plain(markup: str) -> str:
    """A signature on one line."""
    text = re.sub(r"<summary.*?</summary>", "", markup).replace('<div class="where">', " ")
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", text)).replace("ⓘ", "").split())


def describe(name: str, found: list[str]) -> Iterator[str]:
    """The lines of one item, with the traits that have no parameters gathered in the last."""
    yield name
    traits = []
    for signature in map(plain, found):
        if simple := re.fullmatch(r"impl(?:<[^>]*>)? (\w+)(?:<'de>)? for \w+(?:<[^>]*>)?", signature):
            traits.append(simple[1])
        elif not re.fullmatch(r"impl \w+", signature):
            yield f"    {signature}"
    if traits:
        yield f"    impl {', '.join(sorted(set(traits) - {'StructuralPartialEq'}))}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="write the snapshot instead of comparing with it")
    update = parser.parse_args().update

    lines: list[str] = []
    unexported: set[str] = set()
    for link in sorted(re.findall(r'<li><a href="([^"#]+)"', (DOCS / "all.html").read_text(encoding="utf-8"))):
        found = list(signatures((DOCS / link).read_text(encoding="utf-8")))
        lines.extend(describe(re.sub(r"\w+\.(\w+)\.html$", r"\1", link).replace("/", "::"), found))
        unexported.update(INNER_TYPE.findall("".join(found)))
    if update:
        SNAPSHOT.write_text("\n".join([*lines, ""]), encoding="utf-8")

    faults = list(difflib.unified_diff(SNAPSHOT.read_text(encoding="utf-8").splitlines(), lines, lineterm="", n=1))
    faults.extend(f"{name} is in a signature, but the facade does not export it" for name in sorted(unexported))
    print("\n".join(faults) or "The public API is as recorded.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
