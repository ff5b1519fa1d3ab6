"""What a cell of another lab's table stands for."""

import re
import unicodedata

NOTHING = {"", "n/a", "#n/a", "na", "<na>", "nan", "none", "null", "[]"}
# Excel writes truth values in its own language.
_ONE = {"1", "true", "wahr", "vrai", "verdadero", "vero", "waar", "yes", "correct"}
_ZERO = {"0", "false", "falsch", "faux", "falso", "onwaar", "no", "incorrect"}
_NUMERALS = str.maketrans("０１２３４５６７８９．，－−", "0123456789.,--")
_WHOLE = re.compile(r"\+?(-?\d+)[.,]0*")
_FAILED = re.compile(r"#\w.*[!?]|#N/A|[-+]?inf(inity)?|nan", re.IGNORECASE)
_NO_ANSWER = re.compile(
    r"-[\d.,]+|-+|\?|time[d _-]*out|miss(ed|ing)?|(too[ _-]?)?(slow|late)"
    r"|no[ _-]?(resp(onse)?|answer|key)|omi(ssion|tted)",
    re.IGNORECASE,
)


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.replace("\0", "")).strip()


def label(cell: str) -> str:
    """One spelling for 74, 74.0, 74,0 and ７４."""
    text = tidy(cell).translate(_NUMERALS)
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def as_binary(text: str) -> float | None:
    folded = text.casefold()
    return 1.0 if folded in _ONE else 0.0 if folded in _ZERO else None


def is_failed_calculation(text: str) -> bool:
    return bool(_FAILED.fullmatch(text))


def looks_like_no_answer(text: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(text)) or is_failed_calculation(text)
