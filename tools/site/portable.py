"""A chapter in plain Markdown, which Colab and any Jupyter can show without an extension."""

import re
from collections.abc import Mapping

from sphinx.environment import BuildEnvironment

_OPENING = re.compile(r":{3,}\{(?:prf:)?(\w+)\} *(.*)")
_OPTION = re.compile(r":(\w+): *(.*)")
_ROLE = re.compile(r"\{(prf:ref|numref|doc|eq|ref)\}`(?:([^`<]*?) *<([^`>]+)>|([^`]+))`")
_EQUATION_LABEL = re.compile(r"\$\$ *\(([\w:-]+)\)$", re.MULTILINE)


def reference_names(env: BuildEnvironment) -> dict[str, str]:
    """What the site calls each theorem, figure, equation, section and page."""
    numbers = {
        anchor: ".".join(map(str, number))
        for kinds in env.toc_fignumbers.values()
        for anchors in kinds.values()
        for anchor, number in anchors.items()
    }
    names = {label: title for label, (*_, title) in env.domaindata["std"]["labels"].items()}
    for label, box in getattr(env, "proof_list", {}).items():
        names[label] = f"{box['realtype'].title()} {numbers.get(label, '')}".strip()
    for anchor, number in numbers.items():
        if anchor.startswith("fig-"):
            names[anchor] = f"Figure {number}"
        elif anchor.startswith("equation-"):
            names[f"eq:{anchor.removeprefix('equation-')}"] = number
    for page, title in env.titles.items():
        names[f"doc:{page.rsplit('/', 1)[-1]}"] = f"“{title.astext()}”"
    return names


def plain_markdown(text: str, names: Mapping[str, str]) -> str:
    """MyST with its boxes turned into quotations and its references spelled out."""

    def reference(found: re.Match[str]) -> str:
        role, words, target = found[1], found[2], found[3] or found[4]
        name = words or names.get(f"{role}:{target}") or names.get(target, target)
        return f"({name})" if role == "eq" else name

    def tag(found: re.Match[str]) -> str:
        return f"\\tag{{{names.get(f'eq:{found[1]}', found[1])}}} $$"

    return _unbox(_EQUATION_LABEL.sub(tag, _ROLE.sub(reference, text)), names)


def _heading(kind: str, title: str, name: str | None) -> str:
    if kind == "admonition":
        return f"**{title}**"
    return f"**{name or kind.title()}{f' ({title})' if title else ''}.**"


def _unbox(text: str, names: Mapping[str, str]) -> str:
    lines, made, depth = text.splitlines(), [], 0
    while lines:
        line = lines.pop(0)
        if opening := _OPENING.fullmatch(line):
            options = {}
            while lines and (option := _OPTION.fullmatch(lines[0])):
                options[option[1]] = option[2]
                lines.pop(0)
            depth += 1
            heading = _heading(opening[1], opening[2], names.get(options.get("label", "")))
            made += ["> " * depth + heading, "> " * depth]
        elif depth and re.fullmatch(r":{3,} *", line):
            depth -= 1
        else:
            made.append("> " * depth + line)
    return "\n".join(line.rstrip() for line in made)
