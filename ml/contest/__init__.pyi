from . import binned as binned
