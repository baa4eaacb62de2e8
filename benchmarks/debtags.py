"""Make a multi-label set for tags.py: Debian's package descriptions, with the topics that Debtags gives them.

    apt-get update -o Acquire::Languages=en
    python benchmarks/debtags.py DATA /var/lib/apt/lists/*_Packages* /var/lib/apt/lists/*_Translation-en*

It writes DATA/tags/debtags.csv.gz. The descriptions and the tags are the work of Debian's contributors.
"""

import argparse
import csv
import gzip
import re
import subprocess
import zlib
from collections import Counter
from pathlib import Path

#: The facets that say what a package is about. The others say how it is built.
TOPICAL = ("field", "game", "hardware", "mail", "security", "sound", "use", "works-with")
FEWEST_PACKAGES = 5


def paragraphs(path):
    """The records of one of apt's lists, however it is compressed."""
    text = subprocess.run(
        ["/usr/lib/apt/apt-helper", "cat-file", path], check=True, capture_output=True
    ).stdout
    for paragraph in text.decode().split("\n\n"):
        yield dict(re.findall(r"^(\S+): (.*(?:\n .*)*)", paragraph, re.MULTILINE))


def packages(paths):
    """A description and its tags for each source package, whose binary packages are described nearly alike."""
    records = [record for path in paths for record in paragraphs(path)]
    descriptions = {r["Description-md5"]: r["Description-en"] for r in records if "Description-en" in r}
    found = {}
    for record in records:
        tags = [tag for tag in re.split(r",\s*", record.get("Tag", "")) if tag.split("::")[0] in TOPICAL]
        tags = [tag for tag in tags if not tag.endswith("TODO")]
        if tags and record["Description-md5"] in descriptions:
            source = record.get("Source", record["Package"]).split()[0]
            if len(tags) > len(found.get(source, ("", []))[1]):
                found[source] = " ".join(descriptions[record["Description-md5"]].split()), tags
    return found


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("lists", nargs="+")
    arguments = parser.parse_args()
    found = packages(arguments.lists)
    uses = Counter(tag for _, tags in found.values() for tag in tags)
    (arguments.data / "tags").mkdir(parents=True, exist_ok=True)
    with gzip.open(arguments.data / "tags" / "debtags.csv.gz", "wt", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["part", "text", "tags"])
        for source, (text, tags) in sorted(found.items()):
            if kept := [tag for tag in tags if uses[tag] >= FEWEST_PACKAGES]:
                part = "test" if zlib.crc32(source.encode()) % 4 == 0 else "train"
                writer.writerow([part, text, ",".join(kept)])


if __name__ == "__main__":
    main()
