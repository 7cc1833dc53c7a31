"""Usage: manual_test.py SOURCE_FOLDER BIN_FOLDER. Checks the manual's links, flags and quoted sources."""

import re
import subprocess
import sys
from pathlib import Path

root, programs = Path(sys.argv[1]), Path(sys.argv[2])
pages = [root / "README.md", *sorted(root.glob("docs/*.md")), *sorted(root.glob("examples/*/README.md"))]

# Those of cmake, ctest and docker.
OTHER_FLAGS = {"--build", "--install", "--prefix", "--preset", "--test-dir"}


def help_of(*command):
    text = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True).stdout
    listed = text.partition("Subcommands:")[2]
    return text + "".join(help_of(*command, name) for name in re.findall(r"^  ([a-z][\w-]*)", listed, re.M))


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*[a-z]\b", text))


def without_indents(text):
    return "\n".join(line.strip() for line in text.splitlines())


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def faults_of(page, known_flags):
    text = page.read_text()
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"```.*?```", "", text, flags=re.S)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"the link {link} leads nowhere"
    for flag in sorted(flags_in(re.sub(r"```cpp.*?```", "", text, flags=re.S)) - known_flags):
        yield f"no program has the flag {flag}"
    quotes = re.findall(r"^<!-- (\S+) -->\n```\w+\n(.*?)\n```", text, re.M | re.S)
    for source, snippet in quotes:
        if without_indents(snippet) not in without_indents((root / source).read_text()):
            yield f"{source} does not have the snippet that starts: {snippet.splitlines()[0]}"
    if page.name == "tutorial.md" and len(quotes) != len(re.findall(r"^```(?:cpp|proto|cmake)", text, re.M)):
        yield "a snippet does not name its source"


names = ["mayfly", "mayfly-server", "mayfly-bench", "arena-server", "arena-client", "arena-worker", "market-client"]
flags = OTHER_FLAGS.union(*(flags_in(help_of(programs / name)) for name in names))
faults = [f"{page.relative_to(root)}: {fault}" for page in pages for fault in faults_of(page, flags)]
sys.exit("\n".join(faults) or None)
