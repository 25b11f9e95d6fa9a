from .base import Partition as Partition
from .base import Treatment as Treatment
from .regions import Regions as Regions
from .rows import LabelRows as LabelRows
from .segments import Segments as Segments
from .topics import Topics as Topics
