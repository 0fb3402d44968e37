#!/usr/bin/env python3
"""Writes one source file of all C++ blocks in the given pages. Arguments: that file, and the pages.

A block becomes the body of a function, which sees the variables of Context.h. One that defines a kernel stays outside.
"""
import re
import sys
from pathlib import Path

INCLUDE = re.compile(r"^#include.*$", re.MULTILINE)


def main() -> None:
    includes = ['#include "docs/Context.h"']
    parts: list[str] = []
    for page in map(Path, sys.argv[2:]):
        text = page.read_text()
        for block in re.finditer(r"^```cpp\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            includes += INCLUDE.findall(block[1])
            line = text.count("\n", 0, block.start(1)) + 1
            code = f'#line {line} "{page}"\n{INCLUDE.sub("", block[1])}'
            parts.append(code if "__global__" in code else f"void block{len(parts)}() {{\n{code}}}")
    Path(sys.argv[1]).write_text("\n".join([*includes, "namespace docs {", *parts, "}\n"]))


if __name__ == "__main__":
    main()
