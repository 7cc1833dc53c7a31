"""Usage: manual_test.py SOURCE_FOLDER BIN_FOLDER. Checks the manual's links, flags and examples."""

import re
import subprocess
import sys
from pathlib import Path

root, programs = Path(sys.argv[1]), Path(sys.argv[2])
pages = [root / "README.md", *sorted(root.glob("docs/*.md")), *sorted(root.glob("examples/*/README.md"))]

# Those of cmake, ctest, docker, dotnet and protoc.
OTHER_FLAGS = {"--build", "--config", "--install", "--plugin", "--prefix", "--preset", "--source", "--test-dir", "--toolchain"}
# Those of ./run and the conformance driver.
OTHER_FLAGS |= {"--browser", "--update"}
# Those of esbuild.
OTHER_FLAGS |= {"--bundle", "--format", "--outdir", "--servedir"}

# These are about the command line, so their first example may be a command. So may that of a README.
COMMAND_PAGES = {"cells.md", "cluster.md", "conformance.md", "inspector.md", "installing.md", "performance.md", "store-files.md",
                 "tools.md", "websocket.md", "windows.md"}
# These describe the repository, and have nothing to run.
PAGES_WITHOUT_EXAMPLE = {"docs/architecture.md", "examples/manual/README.md"}
# About a screen: room to say what the thing is for, and no more.
MOST_LINES_BEFORE_EXAMPLE = 20
COMPILED_LANGUAGES = {"c", "cpp", "csharp", "js", "proto", "ts", "cmake"}

FENCED_BLOCK = re.compile(r"^(?:<!-- (?P<source>\S+) -->\n)? *```(?P<language>\S*)\n(?P<snippet>.*?)\n *```", re.M | re.S)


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


def faults_of_snippets(text):
    for block in FENCED_BLOCK.finditer(text):
        source, first_line = block["source"], block["snippet"].partition("\n")[0]
        if not source:
            if block["language"] in COMPILED_LANGUAGES:
                yield f"no source is named for the snippet that starts: {first_line}"
        elif not (root / source).is_file():
            yield f"the source {source} does not exist"
        elif without_indents(block["snippet"]) not in without_indents((root / source).read_text()):
            yield f"{source} does not have the snippet that starts: {first_line}"


def faults_of_opening(page, text):
    if page.relative_to(root).as_posix() in PAGES_WITHOUT_EXAMPLE:
        return
    takes_command = page.name == "README.md" or page.name in COMMAND_PAGES
    near_top = (b for b in FENCED_BLOCK.finditer(text) if text.count("\n", 0, b.start()) <= MOST_LINES_BEFORE_EXAMPLE)
    if not any(block["source"] or (takes_command and block["language"] == "sh") for block in near_top):
        wanted = "command or quoted example" if takes_command else "quoted example"
        yield f"there is no {wanted} in the first {MOST_LINES_BEFORE_EXAMPLE} lines"


def faults_of(page, known_flags):
    text = page.read_text()
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"```.*?```", "", text, flags=re.S)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"the link {link} leads nowhere"
    for flag in sorted(flags_in(re.sub(r"```(c|cpp|csharp)\n.*?```", "", text, flags=re.S)) - known_flags):
        yield f"no program has the flag {flag}"
    yield from faults_of_snippets(text)
    yield from faults_of_opening(page, text)


names = ["mayfly", "mayfly-server", "mayfly-bench", "arena-server", "arena-client", "arena-worker", "market-client"]
flags = OTHER_FLAGS.union(*(flags_in(help_of(programs / name)) for name in names))
faults = [f"{page.relative_to(root)}: {fault}" for page in pages for fault in faults_of(page, flags)]
sys.exit("\n".join(faults) or None)
