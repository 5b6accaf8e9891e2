"""The one parser for typed lines: text -> tokens -> clauses -> requests with typed values.

Start with `lines.py`. The patterns that it matches are in `grammar.txt`.
"""
