"""From weighted rows to centers."""
