"""The dates and times of SPSS, Stata and SAS: numbers whose display format says what they count."""

import re

import numpy as np
import pyarrow as pa

from engine.tables.table import SECONDS_PER_DAY

# What is counted, for each program's formats. The first that matches holds.
_COUNTS = {
    "SPSS": {
        "duration": r"[DM]?TIME\d",
        "second": r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)\d",
    },
    "Stata": {
        "millisecond duration": r"%-?t[cC]_?[Hh][Hh]?[:MmSs.!_AaPp]*$",
        "millisecond": r"%-?t[cC]",
        "day": r"%-?t?d",
        "week": r"%-?tw",
        "month": r"%-?tm",
        "quarter": r"%-?tq",
        "half-year": r"%-?th",
    },
    "SAS": {
        "second": r"DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|NLDATM|(E|B|IS)8601(D[NTZX]|LX)|[A-Z]{3}DFDT",
        "duration": r"TIME|TOD|HHMM|HOUR|MMSS|NLTIM|(E|B|IS)8601(T[MZX]|LZ)",
        "day": r"DATE|DAY\d*\.?$|DDMMYY|MMDDYY|YYMM|MMYY|YYQ|YYMON|YYWEEK|MONYY|MONNAME|MONTH\d*\.?$|QTR|DOWNAME|JULIAN"
        r"|JULDAY|WEEKDA|WEEK[UVW]|WORDDAT|YEAR\d*\.?$|NLDATE|(E|B|IS)8601DA|[A-Z]{3}DF(DD|DE|MY|WDX|WKX)",
    },
}
_SECONDS = {"second": 1, "duration": 1, "millisecond": 1e-3, "millisecond duration": 1e-3, "day": SECONDS_PER_DAY}
_MONTHS = {"month": 1, "quarter": 3, "half-year": 6}
_ORIGINS = {"SPSS": "1582-10-14", "Stata": "1960-01-01", "SAS": "1960-01-01"}
_LONGEST = 4e11  # Seconds. No calendar reaches further.


def as_times(column: pa.Array, display: str, program: str) -> pa.Array | None:
    """As timestamps or durations, or None if the format is neither."""
    count = next((count for count, pattern in _COUNTS[program].items() if re.match(pattern, display)), None)
    if count is None or not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        return None
    numbers = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
    is_missing, numbers = np.isnan(numbers), np.nan_to_num(numbers)
    if np.abs(numbers).max(initial=0) * _SECONDS.get(count, 7 * SECONDS_PER_DAY) > _LONGEST:
        return None
    if count in _SECONDS:
        spans = np.round(numbers * _SECONDS[count] * 1000).astype("timedelta64[ms]")
        return pa.array(spans if "duration" in count else np.datetime64(_ORIGINS[program]) + spans, mask=is_missing)
    whole = numbers.astype(np.int64)
    if count == "week":  # Stata's year has 52, and the first starts on 1 January.
        days = (np.datetime64("1960") + whole // 52).astype("datetime64[D]") + 7 * (whole % 52)
    else:
        days = np.datetime64("1960-01") + whole * _MONTHS[count]
    return pa.array(days.astype("datetime64[ms]"), mask=is_missing)
