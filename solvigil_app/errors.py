"""One line for each fault that is not Solvigil's own, however deeply a library has wrapped it."""

from collections.abc import Iterator

from solvigil import UserError

# DuckDB, SQLite and dbt pass on the system's words, but not its error numbers.
_BY_WORDS = {
    ("No space left", "disk is full"): "The disk is full. Earlier results are whole; free some space and try again.",
    ("File too large",): "A file passed this account's size limit (ulimit -f). Earlier results are whole; raise it.",
    ("disk I/O error",): "Cannot write: the disk is full or failing, or `ulimit -f` is low. Earlier results are whole.",
    (
        "out-of-date database schema",
    ): "The MLflow database in settings.toml needs `mlflow db upgrade`. Back it up first.",
    ("Read-only file system",): "The home is read-only, so only `status` and `export` work. Copy it to make changes.",
}
_UNUSABLE_PATH = PermissionError | FileExistsError | NotADirectoryError | IsADirectoryError


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:  # Dagster's re-raising makes the chain a circle
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def explanation(error: BaseException) -> str | None:
    for cause in _causes(error):
        if isinstance(cause, UserError):
            return str(cause)
        if type(cause).__name__ in ("KeyboardInterrupt", "DagsterExecutionInterruptedError"):
            return "Stopped. Earlier results are whole."
        for signs, message in _BY_WORDS.items():
            if any(sign in str(cause) for sign in signs):
                return message
        if isinstance(cause, _UNUSABLE_PATH):
            return f"Cannot use {cause.filename}: {cause.strerror}."
    return None
