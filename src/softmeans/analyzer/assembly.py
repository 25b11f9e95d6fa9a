"""From what the user chose to parts that fit together."""

from collections.abc import Mapping
from itertools import permutations
from typing import Any

from softmeans import parts
from softmeans.analyzer.search.start import Search
from softmeans.analyzer.sweep import PLAIN, Cycle
from softmeans.parts import functions
from softmeans.parts.base import Part

KINDS: dict[str, tuple[type, type]] = {
    "init": (parts.Init, functions.InitFunction),
    "fuzzifier": (parts.Fuzzifier, functions.FuzzifierFunction),
    "center_rule": (parts.CenterRule, functions.CenterFunction),
    "distance": (parts.Distance, functions.DistanceFunction),
    "membership_rule": (parts.MembershipRule, functions.MembershipFunction),
}
NAMED: dict[str, dict[str, Any]] = {
    "init": {
        "auto": Search(),
        "k-means++": parts.KMeansPlusPlus(),
        "random-centers": parts.RandomCenters(),
        "random-partition": parts.RandomPartition(),
    },
    "distance": {
        "euclidean": PLAIN.distance,
        "manhattan": parts.Manhattan(),
        "cosine": parts.Cosine(),
    },
}


def assemble(choices: Mapping[str, Any]) -> Cycle:
    """Parts left as None follow the others, or else are those of fuzzy c-means."""
    chosen = {name: as_part(name, choice) for name, choice in choices.items() if choice is not None}
    if all(part is getattr(PLAIN, name) for name, part in chosen.items()):
        return PLAIN
    for part in list(chosen.values()):
        chosen = part.partners() | chosen
    chosen = {name: getattr(PLAIN, name) for name in KINDS if name != "init"} | chosen
    for (name, part), (other_name, other) in permutations(chosen.items(), 2):
        if not isinstance(other, functions.Function) and not part.fits(other):
            raise ValueError(
                f"{name}={part!r} does not fit {other_name}={other!r}: together they would "
                "minimize nothing. Change one, or leave it unset so that it follows the other."
            )
    return Cycle(**chosen)


def as_part(name: str, choice: Any) -> Any:
    """The part that a name, a function or, for `init`, an array of centers stands for."""
    kind, adapter = KINDS[name]
    named = NAMED.get(name, {})
    if isinstance(choice, str) and choice in named:
        return named[choice]
    if isinstance(choice, kind):
        return choice
    if isinstance(choice, type):
        raise ValueError(f"{name} got the class {choice.__name__}. Call it: {choice.__name__}().")
    if isinstance(choice, Part | parts.Init):
        place = next((place for place in KINDS if isinstance(choice, KINDS[place][0])), "no")
        raise ValueError(f"{name}={choice!r} is another kind of part. Pass it as {place}.")
    if callable(choice):
        return adapter(choice)
    if name == "init" and not isinstance(choice, str) and hasattr(choice, "__len__"):
        return parts.GivenCenters(choice)
    options = [*map(repr, named), *(["k×d centers"] if name == "init" else []), "a function"]
    raise ValueError(
        f"{name}={choice!r} is unknown. Give {', '.join(options)}, or a part from softmeans.parts."
    )
