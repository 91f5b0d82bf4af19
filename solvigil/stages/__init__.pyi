from . import cluster as cluster
