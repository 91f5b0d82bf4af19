from . import clustering as clustering
from . import dtw as dtw
from . import fusion as fusion
from . import naming as naming
from . import network as network
from . import scaling as scaling
from . import window as window
