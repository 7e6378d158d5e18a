"""Translators of any kind, behind one interface: `base.Translator`."""
