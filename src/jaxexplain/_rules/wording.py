"""Small pieces of English."""


def listing(parts: list[str], most: int = 4) -> str:
    """`a, b and c`"""
    if len(parts) > most:
        return f"{', '.join(parts[:most])} and {len(parts) - most:,} more"
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(count: int, noun: str) -> str:
    """`1 row`, `3 rows`"""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
