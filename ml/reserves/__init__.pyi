from . import mack as mack
