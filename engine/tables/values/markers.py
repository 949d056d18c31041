"""The ways in which spreadsheets and databases say that a value is missing."""

# Excel's error values, in English and the commonest translations. Missing in a column of any kind.
ERROR_VALUE = (
    r"^#(N/A|N/D|N/B|NV|DIV/0!|¡?VALOR!|VALUE!|VALEUR!|VALORE!|WERT!|WAARDE!|¡?REF!|BEZUG!|NAME\?|NOM\?|¿NOMBRE\?"
    r"|NUM!|ZAHL!|NULL!|SPILL!|CALC!|ERROR!|Н/Д|##+)$"
)
# Missing among numbers and dates, in any case. Among categories most of these are honest labels.
MISSING_WORDS = frozenset(
    {"na", "n/a", "n.a.", "n.a", "nan", "nat", "<na>", "null", "none", "nil", "missing", "\\n", "k.a."}
    | {"-", "--", "–", "—", ".", "..", "?", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞"}
)
# Missing among categories too, in just these spellings.
MISSING_LABELS = ("N/A", "n/a", "NaN", "NULL", "<NA>", "\\N")
