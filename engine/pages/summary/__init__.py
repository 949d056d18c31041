"""The first page of a report. It stands alone, for a reader who knows no statistics."""
