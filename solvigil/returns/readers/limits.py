"""How large a file may be."""

from solvigil import UserError

MAX_FILE_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_CELLS = 100_000_000
MAX_INSURERS = 50_000


def check_cells(file: str, cells: int) -> None:
    """`cells` is a sheet's rows times its columns, filled or not."""
    if cells > MAX_CELLS:
        raise UserError(
            f"{file} spans over the limit of {MAX_CELLS:,} cells. Delete empty rows and columns, or split it by period."
        )
