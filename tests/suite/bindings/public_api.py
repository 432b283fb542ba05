"""The functions that the public headers mark with RM_API."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Function:
    returns: str
    parameters: list[str]  # as declared, but without a callback's own parameters, "void" or "..."


def read_functions() -> dict[str, Function]:
    text = "".join(map(Path.read_text, sorted(ROOT.glob("include/resmgr/*.h"))))
    functions = {}
    for declaration in re.findall(r"^RM_API\s+(.*?);", text, re.MULTILINE | re.DOTALL):
        parts = re.fullmatch(r"(.*?)\b(rm_\w+)\((.*?)\)(?:\s+RM_PRINTF\(.*\))?", declaration, re.DOTALL)
        assert parts, f"can't read the declaration {declaration}"
        parameters = [word.strip() for word in re.sub(r"\)\([^()]*\)", ")", parts[3]).split(",")]
        functions[parts[2]] = Function(parts[1].strip(), [word for word in parameters if word not in ("void", "...")])
    return functions


FUNCTIONS = read_functions()
