"""Formulas whose results LibreOffice Calc worked out. Run this module, with `soffice` installed, to record them."""

import json
import re
import tempfile
from datetime import datetime
from pathlib import Path

from tests.support import DATA

RECORDED = DATA / "formulas.json"
COLUMNS = {
    "a": [2.5, -2.5, 0, 1234.567, 1.005, -0.1, 7, 0.3],
    "b": [2, 3, 5, -4, 0, 10, 7, 0.1],
    "unit price": [10, 10.5, 3, 99, 11, 0.5, 12, 8],
    "s": ["EU", "eu west", "New  York", "o'neil-smith", "Zoë", "a*b", "x-12-y", "Straße 5"],
    "d": [
        "2024-02-29",
        "2023-12-31",
        "2021-01-03",
        "2020-01-31",
        "1999-07-04",
        "2024-12-30",
        "2000-03-01",
        "2019-10-06",
    ],
    "e": [f"2025-0{month}-28 {hour:02}:45:30" for month, hour in zip(range(1, 9), range(0, 24, 3))],
}
FORMULAS = """
[a]+[b]*2 | ([a]+[b])*2 | -[b]^2 | 2^3^2+[a] | [a]/[b] | [a]*10% | [a]-[b]-1 | 1e3*[a] | -[a]*-[b] | [a]^0.5 | [b]^-1
[a]>[b] | [a]<>[b] | [a]=[b]*3 | [a]>=0.1+0.2 | ([a]>0)*[b] | [s]="eu" | [s]<"n" | [a]&"x" | [s]&"-"&[b] | [a]+1&[b]
IF(AND([unit price]>10,[s]="EU WEST"),[b]*1.2,0) | IF(OR([a]<0,[b]=0),"bad","good") | IF([b],[a]/[b],-1) | NOT([a]>0)
IF([a]>0,IF([b]>2,1,2),3) | IFERROR([a]/[b],-9) | ISERROR(LN([a])) | ISBLANK([a]) | ISNUMBER([s]) | IF([a]>1,TRUE,FALSE)
IFS([a]>5,"high",[a]>0,"low") | SWITCH([b],2,"two",3,"three","other") | SWITCH([s],"EU",1,"Zoë",2) | AND([a],[b])
ROUND([a],0) | ROUND([a],2) | ROUND([a],-1) | ROUND([a]*100,0) | ROUNDUP([a],1) | ROUNDDOWN([a],1)
TRUNC([a]) | INT([a]) | ROUNDUP([a]/0.1,0)
 ROUNDDOWN([a]*10,0) | INT([a]/0.1) | MOD([a],[b]) | MOD([b],-3) | ABS([a]) | SIGN([a]) | SQRT([a])
POWER([b],2) | EXP([b]) | LN([a]) | LOG10([b]) | LOG([unit price]) | LOG([unit price],2) | PI()*[a]
MIN([a],[b],3) | MAX([a],[b]) | SUM([a],[b],1) | AVERAGE([a],[b])
LEFT([s],2) | LEFT([s]) | RIGHT([s],3) | RIGHT([s],0)&"." | MID([s],2,3) | LEN([s]) | LOWER([s]) | UPPER(LEFT([s],3))
PROPER([s]) | TRIM([s]) | CONCAT([s],"/",[a]) | CONCATENATE([b],[s]) | SUBSTITUTE([s],"e","33") | FIND("e",[s])
SEARCH("E",[s]) | SEARCH("e",[s],3) | SEARCH("n?w",[s]) | ISNUMBER(SEARCH("york",[s])) | EXACT([s],"eu") | LEN([a])
VALUE(RIGHT([s],1)) | LEFT([s],[b])&"." | TEXT([a],"0.00") | TEXT([a],"#,##0") | TEXT([b],"0%") | TEXT([d],"yyyy-mm")
TEXT([d],"mmm") | TEXT([d],"dddd") | LEFT([s],FIND("-",[s]&"-")-1)
YEAR([d]) | MONTH([d]) | DAY([d]) | HOUR([e]) | MINUTE([e]) | SECOND([e]) | WEEKDAY([d]) | WEEKDAY([d],2)
WEEKNUM([d]-5) | WEEKNUM([d]-5,2) | ISOWEEKNUM([d]) | [e]-[d] | [d]+30 | DAYS([d]+9,[d]) | DATE(2024,[b],31)
EDATE([d],1)
EDATE([d],-12) | EOMONTH([d],0) | EOMONTH([d],[b]) | DATEDIF([d],[e],"Y") | DATEDIF([d],[e],"M") | DATEDIF([d],[e],"D")
[d]>DATE(2021,1,3) | MAX([d],DATE(2021,1,1)) | DATEVALUE("2024-03-01")-[d] | INT([e])
"""
CASES = [formula.strip() for formula in re.split(r"[|\n]", FORMULAS) if formula.strip()]


def record():
    from tests.tables.calc import worked_out

    dates = {name: list(map(datetime.fromisoformat, COLUMNS[name])) for name in "de"}
    with tempfile.TemporaryDirectory() as folder:
        answers = worked_out(COLUMNS | dates, CASES, Path(folder))
    lines = (f"{json.dumps(formula)}: {json.dumps(values)}" for formula, values in zip(CASES, answers))
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    record()
