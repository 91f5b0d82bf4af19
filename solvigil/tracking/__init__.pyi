from . import failures as failures
from . import peers as peers
from . import reserves as reserves
from . import solvency as solvency
from . import store as store
from . import tracker as tracker

def warm_up() -> object: ...
