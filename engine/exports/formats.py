"""The file endings that Foldwise writes, with their names. Free of heavy imports, for the window and the flags."""

TABLE_FORMATS = {".xlsx": "Excel workbook", ".csv": "CSV", ".tsv": "Tab-separated text", ".parquet": "Parquet"}
PAGE_FORMATS = {".html": "Web page", ".pdf": "PDF", ".xlsx": "Excel workbook"}
REPORT_FORMATS = PAGE_FORMATS | {".py": "Python script"}
PROJECT_SUFFIX = ".foldwise"
