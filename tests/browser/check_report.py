"""Opens reports in headless Chromium, and fails on any that a reader could not use.

Usage: python3 tests/browser/check_report.py DIR/report.html...

A report must hold every figure and table that lies beside it, with no text clipped or overlapping, at the width of a
screen and of a printed page. It must neither run a script nor refer to anything outside itself.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from html import escape
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

WIDTHS = {"screen": 1100, "print": 670}
ACTIVE_TAGS = {"script", "link", "iframe", "object", "embed", "form", "base", "foreignobject"}
ADDRESS_ATTRIBUTES = {"src", "srcset", "href", "xlink:href", "poster", "data", "action"}


class Markup(HTMLParser):
    """Finds the files that a page names, and whatever in it would run or be fetched."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.files: set[str] = set()
        self.faults: list[str] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ACTIVE_TAGS:
            self.faults.append(f"has a <{tag}> element")
        for name, value in ((name, value or "") for name, value in attrs):
            is_outside = name in ADDRESS_ATTRIBUTES and not value.startswith(("#", "data:image/png;"))
            if is_outside or name.startswith("on") or "url(" in value or (name, value) == ("http-equiv", "refresh"):
                self.faults.append(f'has <{tag} {name}="{value[:80]}">')
            if name == "data-file":
                self.files.add(value)

    def handle_data(self, data: str) -> None:
        if self.lasttag == "style" and ("url(" in data or "@import" in data):
            self.faults.append("has a style that fetches something")


def content_faults(report: Path, markup: Markup) -> list[str]:
    """Compares the page with the files beside it, and with the exhibits that the study lists."""
    folder = report.parent
    files = [*folder.glob("figures/*.svg"), *folder.glob("tables/*.csv")]
    on_disk = {file.relative_to(folder).as_posix() for file in files}
    exhibits = json.loads((folder / "results.json").read_text(encoding="utf-8"))["exhibits"]
    listed = {
        ("tables/{}.csv" if exhibit["content"]["kind"] == "table" else "figures/{}.svg").format(exhibit["name"])
        for exhibit in exhibits
    }
    faults = [f"does not show {name}" for name in sorted((listed | on_disk) - markup.files)]
    faults += [f"has no file {name}" for name in sorted(markup.files - on_disk)]
    for file in folder.glob("figures/*.svg"):
        faults += [f"{file.name} {fault}" for fault in Markup(file.read_text(encoding="utf-8")).faults]
    return faults


def layout_faults(page: str, chromium: str) -> list[str]:
    """Has Chromium lay the page out in a frame of each width, and measure it with `measure.js`."""
    media = {
        "screen": page,
        "print": page.replace("@media screen", "@media not all").replace("@media print", "@media all"),
    }
    frames = "".join(
        f'<iframe title="{medium}" width="{width}" height="800" srcdoc="{escape(media[medium])}"></iframe>'
        for medium, width in WIDTHS.items()
    )
    script = Path(__file__).with_name("measure.js").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        harness = Path(folder, "harness.html")
        harness.write_text(f'<!DOCTYPE html><meta charset="utf-8">{frames}<script>{script}</script>', encoding="utf-8")
        command = [chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
        command += ["--disable-background-networking", "--disable-component-update", "--hide-scrollbars"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        command += [f"--user-data-dir={folder}/profile", "--dump-dom", harness.as_uri()]
        run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180, check=False)
    _, found, rest = run.stdout.partition("<body>measured:")
    if not found:
        return [f"was not measured; Chromium said: {run.stderr[-2000:]}"]
    return [str(fault) for fault in json.loads(unquote(rest.partition("<")[0]))]


def main(reports: list[Path]) -> int:
    chromium = shutil.which("chromium")
    if not reports or chromium is None:
        print(__doc__ if chromium else "chromium is not on PATH", file=sys.stderr)
        return 2
    failed = False
    for report in reports:
        page = report.read_text(encoding="utf-8")
        markup = Markup(page)
        # A page that would fetch something is not opened.
        faults = (markup.faults or layout_faults(page, chromium)) + content_faults(report, markup)
        for line in faults or [f"{len(markup.files)} figures and tables, all clean"]:
            print(f"{report}: {line}")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main([Path(argument) for argument in sys.argv[1:]]))
