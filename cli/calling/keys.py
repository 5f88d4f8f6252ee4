"""Which of a style's variables are set. No value leaves this module."""

from collections.abc import Mapping
from dataclasses import dataclass

from mediaconform.reference.core.style import read_api
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.safety.credentials import header_variables


@dataclass(frozen=True)
class Keys:
    present: tuple[str, ...]
    missing: tuple[str, ...]  # each is a name, or "A or B"
    optional: tuple[str, ...]

    def __str__(self) -> str:
        if self.missing:
            return f"missing: set {' and '.join(self.missing)}"
        if self.present:
            return f"ready: {', '.join(self.present)} {'is' if len(self.present) == 1 else 'are'} set"
        return "needs no key" + "".join(f" ({names} is optional)" for names in self.optional)


def keys_of(style: JsonObject, env: Mapping[str, str]) -> Keys:
    auth = style.get("auth")
    wanted = [([name], False) for name in dict.fromkeys(header_variables(read_api(style)))]
    present, missing, optional = list[str](), list[str](), list[str]()
    for names, is_optional in [(auth["env"], auth.get("optional")), *wanted] if auth else wanted:
        if found := [name for name in names if env.get(name, "").strip()]:
            present.append(found[0])
        else:
            (optional if is_optional else missing).append(" or ".join(names))
    return Keys(tuple(present), tuple(missing), tuple(optional))
