"""The models: arrays and frames in, frames out."""


class NotEnoughData(Exception):
    """A model cannot be fitted to this market. The message is the reason, in a user's words."""
