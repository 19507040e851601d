#!/usr/bin/env python3
"""Makes the README's pictures from what the binary prints for the files of this folder.

    hack/pictures/make.py STILE

CHROMIUM names the browser, if it is not `chromium` on the PATH.
"""

import contextlib
import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
IMAGES = HERE.parent.parent / "docs" / "images"
# The styles of cli/src/output.rs, by their escape codes.
STYLES = {
    "0": "",
    "1": ' font-weight="bold"',
    "2": ' fill="#8b949e"',
    "31": ' fill="#ff7b72"',
    "32": ' fill="#7ee787"',
    "33": ' fill="#e3b341"',
    "36": ' fill="#79c0ff"',
}
ESCAPE = re.compile(r"\x1b\[([0-9;]+)m")
COLUMNS, COLUMN_WIDTH, LINE_HEIGHT, MARGIN = 108, 8.5, 19, 16


def start(stile: Path, command: str, stdout: int) -> subprocess.Popen[bytes]:
    """Starts a command with none of the user's settings, so that it finds no cluster."""
    return subprocess.Popen([stile, *command.split()], cwd=HERE, stdout=stdout, env={"KUBECONFIG": os.devnull})


def expect_denial(process: subprocess.Popen[bytes]) -> None:
    if process.wait() != 1:
        sys.exit(f"error: {process.args!r} exited with {process.returncode}, and not with the 1 of a denial")


def in_terminal(stile: Path, command: str) -> str:
    reader, writer = os.openpty()
    process = start(stile, command, writer)
    os.close(writer)
    printed = b""
    # Linux reports the end of a terminal as an error.
    with contextlib.suppress(OSError):
        while chunk := os.read(reader, 4096):
            printed += chunk
    expect_denial(process)
    return printed.decode()


def rows(line: str) -> list[str]:
    """Gives the markup of a line, wrapped as a terminal would."""
    wrapped, column = [""], 0
    parts = ["0", *ESCAPE.split(line)]
    for style, text in zip(parts[::2], parts[1::2]):
        while text:
            if column == COLUMNS:
                wrapped.append("")
                column = 0
            shown, text = text[: COLUMNS - column], text[COLUMNS - column :]
            wrapped[-1] += f"<tspan{STYLES[style]}>{html.escape(shown)}</tspan>"
            column += len(shown)
    return wrapped


def explain(stile: Path) -> None:
    command = "explain manifests/web.yaml -p policies"
    lines = [f"\x1b[2m$\x1b[0m stile {command}", *in_terminal(stile, command).splitlines()]
    shown = [row for line in lines for row in rows(line)]
    width, height = COLUMNS * COLUMN_WIDTH + 2 * MARGIN, len(shown) * LINE_HEIGHT + 2 * MARGIN
    texts = "".join(
        f'<text x="{MARGIN}" y="{MARGIN + 14 + number * LINE_HEIGHT}" xml:space="preserve">{row}</text>\n'
        for number, row in enumerate(shown)
        if row
    )
    (IMAGES / "explain.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height}" viewBox="0 0 {width:g} {height}" fill="#e6edf3"'
        ' font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n{texts}</svg>\n',
        encoding="utf-8",
    )


def scan(stile: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "scan.html"
        with page.open("wb") as file:
            expect_denial(start(stile, "scan manifests -p policies -o html", file.fileno()))
        flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --hide-scrollbars"
        # Chromium does not start as root with its sandbox.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        picture = [f"--user-data-dir={folder}/profile", "--window-size=1060,745", f"--screenshot={IMAGES / 'scan.png'}"]
        subprocess.run([os.environ.get("CHROMIUM", "chromium"), *flags.split(), *as_root, *picture, page.as_uri()], check=True)


if len(sys.argv) != 2:
    sys.exit(__doc__)
for make in explain, scan:
    make(Path(sys.argv[1]).resolve())
