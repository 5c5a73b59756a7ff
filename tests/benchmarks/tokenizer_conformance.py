"""Compares Equant's token ids with those of the tokenizers package.

tokenizer_conformance.py TOKEN_IDS TOKENIZER.json...     TOKEN_IDS is the program that ./run build token_ids makes

The lines are the translated messages that this system has installed, in all their scripts, and some random characters.
"""

import gettext
import json
import random
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

from tokenizers import Tokenizer

LINES, RANDOM_LINES, PAIRS = 10_000, 500, 1000


def lines():
    found = set()
    for file in sorted(Path("/usr/share/locale").glob("*/LC_MESSAGES/*.mo")):
        with file.open("rb") as stream:
            try:
                found.update(gettext.GNUTranslations(stream)._catalog.values())
            except (OSError, ValueError, IndexError):
                continue
    return random.sample(sorted(found), LINES)


def odd_line(tokenizer):
    characters = [
        chr(random.choice([random.randrange(1, 0x3400), random.randrange(0x1F600, 0x1F640)])) for _ in range(12)
    ]
    old = [c for c in characters if unicodedata.ucd_3_2_0.category(c) != "Cn" or c > "\uffff"]
    special = [token.content for token in tokenizer.get_added_tokens_decoder().values()]
    return "".join(random.choices([*old, *random.choices(special, k=2), " ", " ", "  ", "\t", "\n", "'s", "the"], k=20))


def main():
    random.seed(0)
    natural = lines()
    scripts = {unicodedata.name(c, "?").split()[0] for line in natural for c in line if c.isalpha()}
    print(f"{len(natural)} lines in {len(scripts)} scripts")
    failed = False
    for file in sys.argv[2:]:
        tokenizer = Tokenizer.from_file(file)
        entries = [[line] for line in natural] + [[odd_line(tokenizer)] for _ in range(RANDOM_LINES)]
        entries += [random.sample(natural, 2) for _ in range(PAIRS)]
        with tempfile.NamedTemporaryFile("w") as texts:
            json.dump(entries, texts)
            texts.flush()
            ours = subprocess.check_output([sys.argv[1], file, texts.name], text=True).splitlines()
        theirs = [tokenizer.encode(*entry) for entry in entries]
        wrong = [e for e, a, b in zip(entries, ours, theirs, strict=True) if json.loads(a) != [b.ids, b.type_ids]]
        print(
            f"{file}: {len(wrong)} of {len(entries)} differ", *(ascii(entry)[:200] for entry in wrong[:2]), sep="\n  "
        )
        failed |= bool(wrong)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
