from .base import Partition as Partition
from .base import Treatment as Treatment
from .rows import LabelRows as LabelRows
