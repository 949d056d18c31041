"""Ways of writing a column. Each draws some values, and gives them with their cells."""

import datetime as dt

import numpy as np

EPOCH = dt.datetime(1970, 1, 1)


def _swapped(text):
    return text.translate(str.maketrans(",.", ".,"))


def _amounts(write, low=-9_999, high=9_999, decimals=2):
    def style(random, rows):
        values = np.round(random.uniform(low, high, rows), decimals)
        return "number", values.tolist(), [write(value) for value in values]

    return style


def _scaled(currency, thousand, million):
    def style(random, rows):
        digits, powers = random.integers(10, 9_999, rows) / 10, random.permutation(np.arange(rows) % 3)
        cells = [f"{currency}{digit:g}{('', thousand, million)[power]}" for digit, power in zip(digits, powers)]
        return "number", (digits * 1000.0**powers).tolist(), cells

    return style


def _durations(write):
    def style(random, rows):
        seconds = random.integers(1, 10 ** random.integers(3, 7, rows)).tolist()
        return "number", seconds, [write(value // 3600, value // 60 % 60, value % 60) for value in seconds]

    return style


def _dates(write, step=60, start=lambda moment: moment, none=None):
    def style(random, rows):
        offsets = random.integers(0, 20 * 365 * 86_400 // step, rows) * step
        moments = [start(dt.datetime(2004, 1, 1) + dt.timedelta(seconds=int(offset))) for offset in offsets]
        values, cells = [moment.isoformat().removesuffix("T00:00:00") for moment in moments], list(map(write, moments))
        for row in range(0, rows, 4) if none else ():
            values[row], cells[row] = None, none
        return "date", values, cells

    return style


def _labels(*choices):
    def style(random, rows):
        cells = [choices[position] for position in random.permutation(np.arange(rows) % len(choices))]
        return "category", cells, cells

    return style


def _days(form, **settings):
    return _dates(lambda moment: moment.strftime(form), 86_400, **settings)


def _quarter(moment):
    return dt.datetime(moment.year, (moment.month - 1) // 3 * 3 + 1, 1)


STYLES = {
    "decimal comma": _amounts(lambda value: _swapped(f"{value:.3f}"), 0.1, 4, 3),
    "thousands point": _amounts(lambda value: _swapped(f"{value:,.0f}"), 1_000, 1_500_000, 0),
    "thousands comma": _amounts(lambda value: f"{value:,.0f}", 1_000, 1_500_000, 0),
    "guarded minus": _amounts(lambda value: f"'{value:.2f}" if value < 0 else f"{value:.2f}"),
    "DR and CR": _amounts(lambda value: f"{abs(value):,.2f} {'DR' if value < 0 else 'CR'}"),
    "Dr in front": _amounts(lambda value: f"{'Dr' if value < 0 else 'Cr'} {abs(value):.2f}"),
    "CR alone": _amounts(lambda value: f"${abs(value):.2f}{'CR' if value < 0 else ''}"),
    "DR alone": _amounts(lambda value: f"{abs(value):.2f}{' DR' if value < 0 else ''}"),
    "percent": _amounts(lambda value: f"{100 * value:.0f}%", 0, 1),
    "kilograms": _amounts(lambda value: f"{value:.2f} kg", 1, 99),
    "metres": _amounts(lambda value: f"{value:.2f}m", 1, 99),
    "kelvin": _amounts(lambda value: f"{value:.2f} K", 200, 399),
    "k and M": _scaled("", "k", "M"),
    "pounds k and m": _scaled("£", "k", "m"),
    "words for scales": _scaled("", " thousand", " million"),
    "h:mm:ss": _durations(lambda hours, minutes, seconds: f"{hours}:{minutes:02}:{seconds:02}"),
    "pandas duration": _durations(lambda h, m, s: f"{h // 24} days {h % 24:02}:{m:02}:{s:02}"),
    "ISO duration": _durations(lambda hours, minutes, seconds: f"PT{hours}H{minutes}M{seconds}S"),
    "spoken duration": _durations(lambda h, m, s: f"{h}h {m}m {s}s".removeprefix("0h ")),
    "day first": _days("%d/%m/%Y"),
    "month first": _days("%m/%d/%y"),
    "Hungarian": _days("%Y. %m. %d."),
    "month": _days("%b-%y", start=lambda moment: moment.replace(day=1)),
    "Eurostat month": _days("%YM%m", start=lambda moment: moment.replace(day=1)),
    "week": _days("%G-W%V", start=lambda moment: moment - dt.timedelta(moment.weekday())),
    "quarter": _dates(lambda moment: f"Q{moment.month // 3 + 1} {moment.year}", start=_quarter),
    "SAS": _dates(lambda moment: moment.strftime("%d%b%y:%H:%M:%S").upper()),
    "Oracle": _dates(lambda moment: moment.strftime("%d-%b-%y %I.%M.%S.000000 %p").upper()),
    "offset": _dates(lambda moment: f"{moment.isoformat()}{'+11:00' if moment.month < 4 else '-0330'}"),
    "zone name": _dates(lambda moment: moment.strftime("%a %b %d %H:%M:%S CEST %Y")),
    "never": _days("%Y-%m-%d", none="9999-12-31"),
    "SQL Server's first day": _days("%Y-%m-%d", none="1753-01-01 00:00:00"),
    "Excel's first day": _days("%d.%m.%Y", none="01.01.1900"),
    "MySQL's zeros": _days("%Y-%m-%d", none="0000-00-00"),
    "ticked answers": _labels("1", "2", "3", "1,2", "2,3", "1,2,3"),
    "ticked pairs": _labels("1", "4", "1,2", "2,3", "1,3", "1,4", "3,4"),
    "parts": _labels("7E10", "12E3", "4410", "31E2"),
    "seats": _labels("12", "14", "15", "16", "17", "18", "12A"),
    "top class": _labels("0", "1", "2", "0", "1", "2", "3+"),
    "below the limit": _labels("0.7", "1.5", "2.25", "3.5", "4.5", "5.5", "<0.5"),
    "studio": _labels("1", "2", "3", "1", "2", "3", "Studio"),
    "months among years": _labels("1", "2", "3", "4", "5", "7", "6 months"),
    "bare among percentages": _labels("12%", "14%", "20%", "25%", "30%", "15"),
    "North America": _labels("NA", "EU", "APAC"),
    "padded codes": _labels("007", "12", "250"),
}
