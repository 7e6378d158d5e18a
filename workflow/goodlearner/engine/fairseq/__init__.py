"""The thin shell through which fairseq's trainer makes our updates."""
