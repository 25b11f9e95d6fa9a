"""Objects of each kind to try the models on, made on the spot or from installed packages."""

import importlib
import inspect
import re
from collections import Counter

import numpy as np
import pandas as pd


def machine_log() -> pd.DataFrame:
    """Return two minutes of a made-up machine's sensors, as it idles, runs and rattles."""
    random = np.random.default_rng(0)
    states = np.repeat([0, 1, 0, 1, 2, 1, 0, 2], [700, 900, 500, 800, 700, 900, 800, 700])
    seconds = np.arange(len(states)) / 50
    hum = np.sin(2 * np.pi * 4 * seconds) * np.array([0.2, 1.0, 1.0])[states]
    rattle = random.normal(0, np.array([0.1, 0.15, 0.9])[states])
    current = random.normal(np.array([1.0, 3.0, 3.4])[states], 0.3)
    log = pd.DataFrame({"seconds": seconds, "vibration": hum + rattle, "current": current})
    return log.round(3)


def manual_pages() -> pd.Series:
    """Return the descriptions of SciPy's functions in four fields, by the functions' names."""
    pages = {}
    for field in ("linalg", "ndimage", "signal", "special"):
        module = importlib.import_module(f"scipy.{field}")
        for name in sorted(module.__all__)[:: len(module.__all__) // 150 + 1]:
            page = (inspect.getdoc(getattr(module, name)) or "").partition("\nExamples\n")[0]
            # Keep the sentences, and drop the signatures, formulas and lists of parameters.
            pages[f"{field}.{name}"] = [
                paragraph
                for paragraph in re.sub(r"\w+\n-+\n", "", page).split("\n\n")
                if re.fullmatch(r"[A-Z][^=\\|]+\.", paragraph) and " : " not in paragraph
            ]
    uses = Counter(paragraph for page in pages.values() for paragraph in page)
    own = {name: " ".join(each for each in page if uses[each] < 4) for name, page in pages.items()}
    return pd.Series({name: text for name, text in own.items() if len(text) > 100})
