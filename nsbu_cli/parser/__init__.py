"""The one parser for typed lines: text -> tokens -> clauses -> requests with typed values.

Start with `lines.py`. The patterns that it matches are in `grammar.txt`, and the values in
their slots are read by the modules in `readers`.
"""
