"""Tests of anyone's translator for the faults that the thesis found."""
