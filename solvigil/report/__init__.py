"""What people read: the committee pack, its workbook, and the report on the published methods."""

import lazy_loader

# The modules named in __init__.pyi load at first use, so that exporting CSV never imports pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
