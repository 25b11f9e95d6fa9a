from .presets import FuzzyCMeans as FuzzyCMeans
from .presets import FuzzyCMedoids as FuzzyCMedoids
from .presets import GathGeva as GathGeva
from .presets import GustafsonKessel as GustafsonKessel
from .presets import PossibilisticCMeans as PossibilisticCMeans
from .presets import PossibilisticFuzzyCMeans as PossibilisticFuzzyCMeans
from .search.selection import Selection as Selection
from .steps import Step as Step
