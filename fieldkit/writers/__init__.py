"""The one way out: result tables, the terminal, workbooks, plots and GIS files. All of it writes through the guard."""
