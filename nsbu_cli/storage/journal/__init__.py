"""The table's log: its entries, atomic commits, crash recovery, undo and statistics."""
