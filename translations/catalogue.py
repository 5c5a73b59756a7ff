"""Keeps the Qt Linguist catalogues in step with the texts of the studio, the core and the targets.

update   rewrite each catalogue for today's texts; new ones are left unfinished
todo     print the unfinished texts as a JSON object with empty values
fill     read such an object from standard input, with the values filled in
check    fail if a text is missing, unfinished, or has other placeholders than its source
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
LITERAL = r'"(?:[^"\\]|\\.)*"'
TEXT = rf"(?:{LITERAL}\s*)+"
MESSAGE = re.compile(rf"\bMessage\s*\w*\s*\{{\s*{LITERAL}\s*,\s*({TEXT})(?:,\s*({TEXT}))?")
LABEL = re.compile(rf"\bLabel\s*\{{\s*({TEXT}),\s*({TEXT})")
PLACEHOLDER = re.compile(r"%\d")

Key = tuple[str, str]  # context and source text


def core_texts() -> Iterator[str]:
    for file in sorted(file for part in ("core", "ui") for file in (ROOT / part).rglob("*.[ch]*")):
        for texts in MESSAGE.findall(file.read_text()) + LABEL.findall(file.read_text()):
            for text in texts:
                yield "".join(json.loads(part) for part in re.findall(LITERAL, text))
    for file in sorted((ROOT / "resources" / "targets").glob("*.json")):
        # Rule files may hold comments, so they are not plain JSON. Their usage is code, and stays as it is.
        for text in re.findall(rf'"(?:title|description|evidence)"\s*:\s*({LITERAL})', file.read_text()):
            yield json.loads(text)


def read(file: Path) -> dict[Key, str]:
    """An unfinished translation reads as empty."""
    entries: dict[Key, str] = {}
    for context in ElementTree.parse(file).iter("context"):
        for message in context.iter("message"):
            finished = message.find("translation[@type]") is None
            key = (context.findtext("name", ""), message.findtext("source", ""))
            entries[key] = message.findtext("translation", "") if finished else ""
    return entries


def current_keys() -> list[Key]:
    lupdate = shutil.which("lupdate", path="/usr/lib/qt6/bin") or "lupdate"
    with tempfile.TemporaryDirectory() as folder:
        found = Path(folder) / "found.ts"
        subprocess.run([lupdate, "-silent", "-I", ROOT, ROOT / "ui", "-ts", found], check=True)
        return sorted({*read(found), *(("Core", text) for text in core_texts() if text)})


def write(file: Path, entries: dict[Key, str]) -> None:
    root = ElementTree.Element("TS", version="2.1", language=file.stem.removeprefix("equant_"), sourcelanguage="en")
    contexts: dict[str, ElementTree.Element] = {}
    for (name, source), text in entries.items():
        if name not in contexts:
            contexts[name] = ElementTree.SubElement(root, "context")
            ElementTree.SubElement(contexts[name], "name").text = name
        message = ElementTree.SubElement(contexts[name], "message")
        ElementTree.SubElement(message, "source").text = source
        ElementTree.SubElement(message, "translation", {} if text else {"type": "unfinished"}).text = text
    ElementTree.indent(root)
    draft = file.with_suffix(".part")
    body = ElementTree.tostring(root, encoding="unicode")
    draft.write_text(f'<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE TS>\n{body}\n', encoding="utf-8")
    draft.replace(file)


def faults(keys: list[Key], entries: dict[Key, str]) -> Iterator[str]:
    for key in keys:
        if not entries.get(key):
            yield f"not translated: {key[1]}"
        elif set(PLACEHOLDER.findall(key[1])) != set(PLACEHOLDER.findall(entries[key])):
            yield f"other placeholders: {key[1]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["update", "todo", "fill", "check"])
    parser.add_argument("language", nargs="?", default="zh_CN", help="for todo and fill (default: zh_CN)")
    arguments = parser.parse_args()
    keys = current_keys()
    every = arguments.command in {"update", "check"}
    problems: list[str] = []
    for file in sorted(HERE.glob("*.ts")) if every else [HERE / f"equant_{arguments.language}.ts"]:
        stored = read(file) if file.exists() else {}
        # A text that has moved to another class keeps its translation.
        known = {source: text for (_, source), text in stored.items() if text}
        given: dict[str, str] = json.load(sys.stdin) if arguments.command == "fill" else {}
        entries = {key: given.get(key[1]) or stored.get(key) or known.get(key[1], "") for key in keys}
        if arguments.command == "check":
            problems += [f"{file.name}: {fault}" for fault in faults(keys, stored)]
        elif arguments.command == "todo":
            print(json.dumps({key[1]: "" for key in keys if not entries[key]}, ensure_ascii=False, indent=0))
        else:
            write(file, entries)
    if problems:
        print(*problems, "See Translations in docs/studio.md.", sep="\n", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
