"""Turning a file's bytes into text."""

from charset_normalizer import from_bytes


def decode(content: bytes, name: str) -> str:
    """Read UTF-8, UTF-16 with a byte-order mark, or Windows-1252. `name` is for the error."""
    # Take the first encoding that fits. Judging by how natural the text looks would turn down
    # tables, which are mostly digits and punctuation.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise ValueError(
            f"{name} holds zero bytes, or is otherwise not text in UTF-8, UTF-16 or Windows-1252. "
            "Check that it is the right file, or save it as UTF-8."
        )
    return text.removeprefix("\ufeff")
