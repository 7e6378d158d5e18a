"""Anyone's translator, behind one interface."""
