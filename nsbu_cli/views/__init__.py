"""Results as rich renderables, Markdown and JSON. Users' text is never markup."""
