"""Holds the C headers to released_api.txt: what is listed there may not go or change, and anything may be added.

With --record, which a release runs, it also adds what is new to the list.
"""

import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

RECORD = Path(__file__).with_name("released_api.txt")
HEADERS = Path(__file__).resolve().parents[2] / "include" / "resmgr"
PREFACE = "# What each header has released. check_api.py --record adds lines; none is ever changed or removed.\n"
CHANGING_MACROS = ("RM_VERSION_", "RM_PRINTF", "RM_DECLARE_HANDLE")  # only their names and arguments stay


def without_parameter_names(declaration: str) -> str:
    if "(" not in declaration:
        return declaration
    start, rest = declaration.split("(", 1)
    rest = re.sub(r"\(\*\w+\)", "(*)", rest)
    own_name, rest = re.match(r"(\*\w+\))?(.*)", rest).groups("")
    return f"{start}({own_name}" + re.sub(r"(?: |(?<=\w \*)|(?<=\*\*))\w+(?=[,)\[])", "", rest)


def macros(code: str) -> Iterator[str]:
    for name, value in re.findall(r"^#define (RM_\w+(?:\(.*?\))?)(.*)", code, re.MULTILINE):
        yield f"#define {name}" if name.startswith(CHANGING_MACROS) else f"#define {name} {value.strip()}"


def enumerators(name: str, body: str) -> Iterator[str]:
    start, steps = "0", -1
    for enumerator, given in re.findall(r"(\w+)(?: = ([^,]+))?", body):
        start, steps = (given.strip(), 0) if given else (start, steps + 1)
        value = int(start) + steps if re.fullmatch(r"-?\d+", start) else f"({start}) + {steps}"
        yield f"enum {name}: {enumerator} = {value}"


def fields(name: str, body: str) -> Iterator[str]:
    each = []
    for declaration in filter(None, map(str.strip, body.split(";"))):
        if "(" in declaration:
            each.append(without_parameter_names(declaration))
        else:
            kind, names = re.fullmatch(r"(.*?) (\**\w+(?:\[.*\])?(?:, .*)?)", declaration).groups()
            each += [f"{kind} {one}" for one in names.split(", ")]
    for place, field in enumerate(each):
        yield f"struct {name}, field {place}: {field}"


def declarations(code: str) -> Iterator[str]:
    code = re.sub(r'^(#.*|extern "C" \{|\})$', lambda line: ";" if line[0] == "}" else "", code, flags=re.MULTILINE)
    code = re.sub(r"^\{\n(?: .*\n)*", "", code, flags=re.MULTILINE)  # the body of an inline function
    for statement in re.findall(r"(?:[^;{]|\{[^}]*\})+", " ".join(code.split())):
        statement = re.sub(r"^static inline | RM_PRINTF\(.*", "", statement.strip())
        if compound := re.fullmatch(r"typedef (struct|enum) \w+ \{(.*)\} (\w+)", statement):
            yield from (fields if compound[1] == "struct" else enumerators)(compound[3], compound[2])
        elif re.search(r"\brm_", statement) and not re.search(r"\brmi_", statement):
            yield without_parameter_names(statement)


@functools.cache
def code_of(header: str) -> str:
    text = (HEADERS / header).read_text() if (HEADERS / header).exists() else ""
    return re.sub(r" */\*.*?\*/", "", text, flags=re.DOTALL).replace("\\\n", "")


def own_lines(header: str) -> list[str]:
    return list(dict.fromkeys([*macros(code_of(header)), *declarations(code_of(header))]))


def offered_by(header: str) -> set[str]:
    """What including a header gives, so a declaration may move to one that it includes."""
    reached = [header]
    for each in reached:
        always = re.sub(r"#ifdef RM_.*?#endif", "", code_of(each), flags=re.DOTALL)
        reached += sorted(set(re.findall(r"#include <resmgr/(.*)>", always)) - set(reached))
    return {line for each in reached for line in own_lines(each)}


def read_record() -> dict[str, list[str]]:
    sections = (section.splitlines() for section in RECORD.read_text().split("\n\n")[1:])
    return {title.strip("[]"): lines for title, *lines in sections}


def write_record(record: dict[str, list[str]]) -> None:
    known = {line for lines in record.values() for line in lines}
    for header in sorted(path.name for path in HEADERS.glob("*.h")):
        record.setdefault(header, []).extend(line for line in own_lines(header) if line not in known)
    sections = ("\n".join(["", f"[{header}]", *lines, ""]) for header, lines in sorted(record.items()) if lines)
    RECORD.write_text(PREFACE + "".join(sections))


def main() -> int:
    record = read_record()
    faults = []
    for header, lines in record.items():
        offered = offered_by(header)
        faults += [f"{header} no longer has: {line}" for line in lines if line not in offered]
    if faults:
        print(*faults, "Programs rely on these. Put them back, and add what is new beside or after them.", sep="\n")
        return 1
    if sys.argv[1:] == ["--record"]:
        write_record(record)
    count = sum(map(len, record.values()))
    print(f"{count} released declarations are unchanged")
    return 0 if count else 1


if __name__ == "__main__":
    sys.exit(main())
