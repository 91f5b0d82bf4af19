from . import launch as launch
