"""Reserves: an independent estimate from claims triangles, and a warning of who will strengthen them.

`cells` has a row for each insurer, line, accident year and valuation, as the dbt model `triangles` gives it.
"""
