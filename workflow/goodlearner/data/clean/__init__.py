"""From rows to splits that do not leak."""
